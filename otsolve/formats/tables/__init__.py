"""Tableaux from a grid of cells.

``columns`` and ``rows`` give each column and row a role, with the vocabulary of ``titles``.
``derived`` finds the columns that are worked out from others, and ``reader`` builds the tableaux.
"""
