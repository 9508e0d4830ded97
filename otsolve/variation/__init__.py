"""Sampling grammars and their fit to frequencies."""
