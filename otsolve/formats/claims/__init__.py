"""Readers for claims: the grammars, counts and bases that other programs or papers report."""
