"""Online learners and their simulation."""
