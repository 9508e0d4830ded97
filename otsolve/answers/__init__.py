"""What all answers share: their common fields, and the remarks on their data."""
