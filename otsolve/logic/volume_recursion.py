"""The share of the rankings that meet some conditions, as a function of weights on constraints.

This is recursion (9) of Riggle (2010), "Sampling Rankings". Choose the top constraint among those
that matter to some condition. Unless it fails one, recur on the conditions that it leaves. For
ERCs, those that matter have a W or an L, an L fails, and a W removes its ERC.
"""

from collections.abc import Callable, Sequence
from math import factorial, prod
from typing import Any, Self, TypeAlias

from otsolve.core.ercs import ERCSet
from otsolve.logic.bases import most_informative_basis
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import members, union

Unmet: TypeAlias = frozenset[int]
"""The numbers of the conditions that the top of a ranking has not yet met."""


class VolumeRecursion:
    """The recursion, expanded once and evaluated with any weights.

    For each condition, ``active`` has the bit set of the constraints that matter to it, and
    ``fatal`` of those that fail it. ``after`` gives what is unmet once another is ranked next.

    A constraint is ranked next with probability proportional to its weight, such as its number
    of copies. Weights may be fractions, symbols, or arrays that hold many choices at once.

    >>> VolumeRecursion.of_ercs(ERCSet(["WL"])).volume(lambda marked: [3, 1])
    0.75
    """

    def __init__(
        self,
        start: Unmet,
        active: Sequence[int],
        fatal: Sequence[int],
        after: Callable[[Unmet, int], Unmet],
    ) -> None:
        self._active, self._fatal, self._after = active, fatal, after
        self.steps: list[tuple[tuple[int, ...], dict[tuple[int, ...], tuple[int, ...]]]] = []
        """For each connected set of conditions: its active constraints, and its branches.

        A branch maps the earlier steps that remain to the places of the constraints leaving them.
        """
        self._numbers: dict[Unmet, int] = {}
        self._first = self._steps_of(start)

    @classmethod
    def of_ercs(cls, ercs: ERCSet) -> Self:
        """The recursion for a consistent ERC set."""
        basis = most_informative_basis(ercs)
        met = [frozenset(members(rows)) for rows in basis.w_rows]
        active, fatal = [row.w | row.l for row in basis], [row.l for row in basis]
        return cls(frozenset(range(len(basis))), active, fatal, lambda unmet, c: unmet - met[c])

    def _steps_of(self, unmet: Unmet) -> tuple[int, ...]:
        """The step for each independent part of these conditions. New ones are expanded."""
        if unmet in self._numbers:
            return (self._numbers[unmet],)
        found = []
        for part, active in self._parts(unmet):
            if part not in self._numbers:
                checkpoint(f"Counting: {len(self.steps):,} states")
                marked, fatal = tuple(members(active)), union(map(self._fatal.__getitem__, part))
                branches: dict[tuple[int, ...], tuple[int, ...]] = {}
                for place, constraint in enumerate(marked):
                    if not fatal >> constraint & 1:
                        left = self._steps_of(self._after(part, constraint))
                        branches[left] = (*branches.get(left, ()), place)
                self._numbers[part] = len(self.steps)
                self.steps.append((marked, branches))
            found.append(self._numbers[part])
        return tuple(sorted(found))

    def _parts(self, unmet: Unmet) -> list[tuple[Unmet, int]]:
        """Split conditions into sets that share no active constraint, each with its active ones."""
        parts = []
        while unmet:
            active, before = self._active[min(unmet)], 0
            while active != before:
                before = active
                for own in map(self._active.__getitem__, unmet):
                    if own & active:
                        active |= own
            part = frozenset([number for number in unmet if self._active[number] & active])
            parts.append((part, active))
            unmet -= part
        return parts

    @property
    def terms(self) -> int:
        """The number of fractions in the formula, written out."""
        terms: list[int] = []
        for _, branches in self.steps:
            terms.append(sum(1 + sum(terms[step] for step in left) for left in branches))
        return sum(terms[step] for step in self._first)

    def volume(self, weigh: Callable[[list[int]], Any]) -> Any:
        """The r-volume, where ``weigh`` maps a list of constraints to their weights."""
        volumes: list[Any] = []
        for marked, branches in self.steps:
            weights = weigh(list(marked))
            ways = sum(
                prod((volumes[step] for step in left), start=sum(weights[p] for p in places))
                for left, places in branches.items()
            )
            volumes.append(ways / sum(weights))
        return prod(volumes[step] for step in self._first)

    def counter(self, size: int) -> Callable[[Unmet], int]:
        """A function from conditions that were reached to how many of the ``size``! orders fit."""
        total = factorial(size)
        counts: list[int] = []

        def together(steps: tuple[int, ...]) -> int:
            count = total
            for step in steps:
                count = count * counts[step] // total
            return count

        for marked, branches in self.steps:
            ways = sum(len(places) * together(left) for left, places in branches.items())
            counts.append(ways // len(marked))
        return lambda unmet: together(self._steps_of(unmet))
