"""Constraints, tableaux, ERC sets and rankings as immutable data; errors and limits."""
