"""R-volumes and random rankings."""
