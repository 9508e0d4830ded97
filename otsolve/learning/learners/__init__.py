"""Online learners, which see one tableau at a time and learn from their mistakes."""
