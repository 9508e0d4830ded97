"""Verdicts on what other learners claim."""
