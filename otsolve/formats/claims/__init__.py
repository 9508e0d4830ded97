"""Readers for claims: the grammars, counts and bases that other programs or papers report."""

from otsolve.formats.claims.reading import ClaimSource, read_claims, read_grammar, read_ranking

__all__ = ["ClaimSource", "read_claims", "read_grammar", "read_ranking"]
