"""Experiments that count the mistakes of learners on many random targets."""
