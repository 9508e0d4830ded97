"""The r-volume of a small ERC set as a function of weights on its constraints.

This is recursion (9) of Riggle (2010), "Sampling Rankings". Choose the top constraint among those
that have a W or an L. If it has no L, remove the ERCs in which it has a W, and recur on the rest.
"""

from collections.abc import Callable
from math import prod
from typing import Any

from otsolve.core.ercs import ERCSet
from otsolve.core.rcd import all_rows
from otsolve.logic.bases import most_informative_basis
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import members


class VolumeRecursion:
    """The recursion for one consistent ERC set, expanded once and evaluated with any weights.

    A constraint is ranked next with probability proportional to its weight, such as its number
    of copies. Weights may be fractions, symbols, or arrays that hold many choices at once.

    >>> VolumeRecursion(ERCSet(["WL"])).volume(lambda marked: [3, 1])
    0.75
    """

    def __init__(self, ercs: ERCSet) -> None:
        self._ercs = most_informative_basis(ercs)
        self.steps: dict[int, tuple[list[int], list[tuple[list[int], list[int]]]]] = {}
        """For each connected set of ERCs, subsets first: its marked constraints and its branches.

        A branch lists the marked constraints that lead to it, and the sets of ERCs that remain.
        """
        self._parts = self._expand(all_rows(self._ercs))

    def _expand(self, live: int) -> list[int]:
        ercs, parts = self._ercs, self._connected(live)
        for rows, mask in parts.items():
            if rows not in self.steps:
                checkpoint()
                marked = list(members(mask))
                leaving: dict[int, list[int]] = {}
                for place, c in enumerate(marked):
                    if not ercs.l_rows[c] & rows:
                        leaving.setdefault(rows & ~ercs.w_rows[c], []).append(place)
                branches = [(places, self._expand(left)) for left, places in leaving.items()]
                self.steps[rows] = marked, branches
        return list(parts)

    def _connected(self, live: int) -> dict[int, int]:
        """Split ERCs into sets that share no constraint, each with its marked constraints."""
        parts: dict[int, int] = {}
        for index in members(live):
            rows, marked = 1 << index, self._ercs.rows[index].w | self._ercs.rows[index].l
            for other in [other for other in parts if parts[other] & marked]:
                rows, marked = rows | other, marked | parts.pop(other)
            parts[rows] = marked
        return parts

    @property
    def terms(self) -> int:
        """The number of fractions in the formula, written out."""
        terms: dict[int, int] = {}
        for rows, (_, branches) in self.steps.items():
            terms[rows] = sum(1 + sum(terms[part] for part in left) for _, left in branches)
        return sum(terms[part] for part in self._parts)

    def volume(self, weigh: Callable[[list[int]], Any]) -> Any:
        """The r-volume, where ``weigh`` maps a list of constraints to their weights."""
        volumes: dict[int, Any] = {}
        for rows, (marked, branches) in self.steps.items():
            weights = weigh(marked)
            ways = sum(
                prod((volumes[part] for part in left), start=sum(weights[p] for p in places))
                for places, left in branches
            )
            volumes[rows] = ways / sum(weights)
        return prod(volumes[part] for part in self._parts)
