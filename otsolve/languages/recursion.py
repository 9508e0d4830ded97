"""Riggle's recursion (9) for a few rows, unrolled once and then run with any weights."""

from collections.abc import Callable, Iterator
from typing import Any

from otsolve.core.bits import members
from otsolve.core.ercs import ERCSet
from otsolve.core.limits import checkpoint
from otsolve.core.rcd import all_rows
from otsolve.logic.reduction import most_informative_basis


class Recursion:
    """The chance that consistent rows hold, where constraints come next in proportion to weights.

    Copies of constraints are such weights, and so are strata. The weights may be fractions,
    symbols, or arrays with an entry for each of many choices.
    """

    def __init__(self, ercs: ERCSet) -> None:
        self._ercs = most_informative_basis(ercs)
        self.steps: dict[int, tuple[list[int], list[tuple[list[int], list[int]]]]] = {}
        """For sets of rows, subsets first: who is marked, who may go next and what is then left."""
        self._parts = self._unroll(all_rows(self._ercs))

    def _unroll(self, live: int) -> list[int]:
        ercs, parts = self._ercs, list(self._connected(live))
        for rows, mask in parts:
            if rows not in self.steps:
                checkpoint()
                marked = list(members(mask))
                leaving: dict[int, list[int]] = {}
                for place, c in enumerate(marked):
                    if not ercs.l_rows[c] & rows:
                        leaving.setdefault(rows & ~ercs.w_rows[c], []).append(place)
                branches = [(places, self._unroll(left)) for left, places in leaving.items()]
                self.steps[rows] = marked, branches
        return [rows for rows, _ in parts]

    def _connected(self, live: int) -> Iterator[tuple[int, int]]:
        parts: dict[int, int] = {}
        for index in members(live):
            rows, marked = 1 << index, self._ercs.rows[index].w | self._ercs.rows[index].l
            for other in [other for other in parts if parts[other] & marked]:
                rows, marked = rows | other, marked | parts.pop(other)
            parts[rows] = marked
        return iter(parts.items())

    @property
    def terms(self) -> int:
        """The number of fractions in the formula, written out."""
        terms: dict[int, int] = {}
        for rows, (_, branches) in self.steps.items():
            terms[rows] = sum(1 + sum(terms[part] for part in left) for _, left in branches)
        return sum(terms[part] for part in self._parts)

    def volume(self, weigh: Callable[[list[int]], Any]) -> Any:
        """``weigh`` gives the weights of the constraints that are still marked."""
        volumes: dict[int, Any] = {}

        def product(value: Any, parts: list[int]) -> Any:
            for part in parts:
                value = value * volumes[part]
            return value

        for rows, (marked, branches) in self.steps.items():
            weights = weigh(marked)
            ways = sum(product(sum(weights[p] for p in places), left) for places, left in branches)
            volumes[rows] = ways / sum(weights)
        return product(1, self._parts)
