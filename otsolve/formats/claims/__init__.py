"""Readers for what other programs, or papers, say of some data: rankings, counts and bases."""

from otsolve.formats.claims.sources import ClaimSource, read_claims, read_ranking

__all__ = ["ClaimSource", "read_claims", "read_ranking"]
