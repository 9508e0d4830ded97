"""What each kind of grammar predicts."""
