"""A module for each theory, which joins its kind of grammar to its engines."""
