"""A second exact counter, for large dense problems."""
