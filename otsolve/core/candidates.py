"""All the candidates of all the tableaux as one array: the form that engines compute on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Final, Literal, Self

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]

CandidateSet = Literal["ot", "hg", "maxent"]
"""Which candidates tableaux have: those that a ranking lets win, those that weights do, or all.

Each set includes the one before, and is named for the first theory that needed it.
"""
ALL: Final = "maxent"


@dataclass(frozen=True, eq=False)
class CandidateTable:
    """A row for each candidate. Input ``i`` owns the rows ``starts[i]:starts[i + 1]``.

    The rows of one input that have equal violations form a *group*, and win or lose together.
    Inputs, groups and overt forms are numbered in the order in which they first appear.

    >>> table = CandidateTable.stack([[[0, 1], [1, 0], [0, 1]], [[0, 0], [2, 0]]], 2)
    >>> table.input_of.tolist(), table.group_of.tolist()
    ([0, 0, 0, 1, 1], [0, 1, 0, 2, 3])
    >>> table.optimal([0, 1]).tolist()
    [0, 2, 3]
    """

    violations: NDArray[Any]
    """By row and constraint; integers unless some count is fractional."""
    starts: Indices
    overt: Sequence[str] = ()
    """What is heard of each row. Empty for tableaux of numbers alone."""

    @classmethod
    def stack(cls, tableaux: Sequence[Any], size: int, overt: Iterable[str] = ()) -> Self:
        """The table of these violation matrices, each with ``size`` columns."""
        violations = np.concatenate([np.empty((0, size), np.int64), *tableaux])
        return cls(violations, np.cumsum([0, *map(len, tableaux)], dtype=np.int64), tuple(overt))

    def __len__(self) -> int:
        return len(self.violations)

    @property
    def input_count(self) -> int:
        return len(self.starts) - 1

    def rows(self, input: int) -> range:
        return range(self.starts[input], self.starts[input + 1])

    @cached_property
    def input_of(self) -> Indices:
        """For each row, the number of its input."""
        return np.repeat(np.arange(self.input_count), np.diff(self.starts))

    @cached_property
    def forms(self) -> tuple[str, ...]:
        """The distinct overt forms."""
        return tuple(dict.fromkeys(self.overt))

    @cached_property
    def form_of(self) -> Indices:
        """For each row, the position of its overt form in :attr:`forms`."""
        return _numbered(self.overt)

    @cached_property
    def group_of(self) -> Indices:
        """For each row, the number of its group."""
        keys = np.ascontiguousarray(np.column_stack([self.input_of, self.violations]))
        return _numbered(keys.view(f"V{keys.shape[1] * keys.itemsize}").ravel().tolist())

    @cached_property
    def group_rows(self) -> tuple[tuple[int, ...], ...]:
        """For each group, its rows."""
        rows = self.group_of.argsort(kind="stable").tolist()
        ends = np.bincount(self.group_of).cumsum().tolist()
        return tuple(tuple(rows[start:end]) for start, end in pairwise([0, *ends]))

    @cached_property
    def merged(self) -> "CandidateTable":
        """The table with one row for each group, so that row ``g`` there is group ``g`` here."""
        first_rows = np.unique(self.group_of, return_index=True)[1]
        return CandidateTable(self.violations[first_rows], first_rows.searchsorted(self.starts))

    @cached_property
    def ranks(self) -> Indices:
        """By row and constraint, how many different smaller counts the row's tableau has.

        Under strict ranking these small integers pick the same winners as the violations.
        """
        ranks = np.empty(self.violations.shape, np.int64)
        for constraint, column in enumerate(self.violations.T):
            order = np.lexsort((column, self.input_of))
            ascending = column[order]
            steps = np.append(0, ascending[1:] != ascending[:-1])[: len(self)].cumsum()
            ranks[order, constraint] = steps - steps[self.starts[self.input_of]]
        return ranks

    def optimal(self, order: Iterable[int]) -> Indices:
        """The rows that win under a total order of columns: one group for each input."""
        rows, inputs = np.arange(len(self)), np.arange(self.input_count)
        for constraint in order:
            if len(rows) == len(inputs):
                break
            marks, owners = self.violations[rows, constraint], self.input_of[rows]
            rows = rows[marks == np.minimum.reduceat(marks, owners.searchsorted(inputs))[owners]]
        return rows


def _numbered(keys: Sequence[Any]) -> Indices:
    numbers: dict[Any, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)
