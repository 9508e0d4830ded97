"""Consistency, conflicts, entailment, bases and antimatroids."""
