"""Data from a grid of cells, by the rules that ``docs/tables.md`` states.

``layouts`` finds the headers, and passes tables of W and L to ``erc_tables``. A table of tableaux
goes through three steps, which share the vocabulary of ``titles``:

1. ``forms`` gives a role to each column of words: input, candidate, parse or label.
2. ``rows`` gives a role to each row: candidate, input, weights, caption and so on.
3. ``numbers`` gives a role to each other column: frequency, constraint or derived.

``reader`` then builds the tableaux, and ``joining`` makes one set of those of several tables.
"""
