"""Many tableaux as one array, and the ways in which a learner picks a winner in each."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.errors import InputError
from otsolve.core.jit import bare_kernel
from otsolve.counting.walk import Columns, Visits

Violations = NDArray[np.float64]
Indices = NDArray[np.int64]
Orders = NDArray[np.int32]
Words = NDArray[np.uint64]

OPEN = -1
"""In place of a winner: the rankings disagree."""

_FIRST_INEXACT = 2**53
_ROUNDING = 1e-12
"""Sums this near tie, as 0.1 + 0.2 and 0.3 must."""


class Batch(NamedTuple):
    """A sequence of tableaux. Tableau t owns the rows ``starts[t]:starts[t + 1]``.

    Methods answer for each tableau listed in ``which``, counting candidates from its first.
    Of candidates with equal violations they name the first.
    """

    violations: Violations
    starts: Indices
    which: Indices

    @classmethod
    def of(cls, tableaux: Sequence[NDArray[Any]], size: int) -> "Batch":
        violations = np.concatenate([np.empty((0, size)), *tableaux])
        if np.abs(violations).max(initial=0) >= _FIRST_INEXACT:
            raise InputError(f"online learners take violations below {_FIRST_INEXACT:,}")
        starts = np.cumsum([0, *map(len, tableaux)])
        return cls(np.ascontiguousarray(violations), starts, np.arange(len(tableaux)))

    def part(self, positions: slice | NDArray[Any]) -> "Batch":
        return Batch(self.violations, self.starts, self.which[positions])

    def tableau(self, position: int) -> Violations:
        number = self.which[position]
        return self.violations[self.starts[number] : self.starts[number + 1]]

    def distinct(self) -> tuple[list[Violations], Indices]:
        """The tableaux listed, each once, and the place among them of each listing."""
        _, firsts, places = np.unique(self.which, return_index=True, return_inverse=True)
        return list(map(self.tableau, firsts)), places

    @property
    def most_candidates(self) -> int:
        return int((self.starts[self.which + 1] - self.starts[self.which]).max())

    def optimal(self, orders: Orders) -> Indices:
        """The winners under one total ranking, or under one for each tableau."""
        winners = np.empty_like(self.which)
        _optimal(*self, orders, winners)
        return winners

    def pooled(self, values: Indices, rng: np.random.Generator) -> Indices:
        """Two winners of each tableau if constraints of equal value add up their violations.

        The first is drawn by lot. The second has other violations, unless no such one ties.
        """
        winners = np.empty((len(self.which), 2), np.int64)
        _pooled(*self, values, (-values).argsort(), rng.random(len(winners)), winners)
        return winners

    def settled(self, columns: Columns) -> Indices:
        """The winners on which all rankings that satisfy the rows agree, and otherwise OPEN."""
        if len(self.which) >= len(self.starts):  # Some are listed more than once.
            each_once = self._replace(which=np.arange(len(self.starts) - 1))
            return each_once.settled(columns)[self.which]
        winners = np.empty_like(self.which)
        size, width = columns.w.shape
        order, waiting = np.arange(size, dtype=np.int32), np.empty(size, np.int32)
        _settled(*self, *columns, order, waiting, np.zeros(width, np.uint64), winners)
        return winners

    def elected(self, polls: Iterable[Visits]) -> Indices:
        """The first candidate that wins under most rankings of its tableau's own walk."""
        votes = np.zeros((len(self.which), self.most_candidates), np.int64)
        for visits in polls:
            _vote(*self, *visits, votes)
        return votes.argmax(axis=1)

    def first_mistake(self, guesses: Indices, winners: Indices) -> tuple[int, int]:
        """The position and row of the first guess whose violations are not the winner's.

        A tableau may have several guesses. If all are right, the position is the batch's length.
        """
        return _first_mistake(*self, guesses.reshape(len(self.which), -1), winners)


@bare_kernel
def _differ(one: Violations, other: Violations) -> bool:
    same = 0
    while same < len(one) and one[same] == other[same]:
        same += 1
    return same < len(one)


@bare_kernel
def _best(violations: Violations, first: int, end: int, order: Orders) -> int:
    best = first
    for rival in range(first + 1, end):
        for constraint in order:
            if violations[rival, constraint] != violations[best, constraint]:
                if violations[rival, constraint] < violations[best, constraint]:
                    best = rival
                break
    return best - first


@bare_kernel
def _optimal(
    violations: Violations, starts: Indices, which: Indices, orders: Orders, winners: Indices
) -> None:
    for position, tableau in enumerate(which):
        order = orders[min(position, len(orders) - 1)]
        winners[position] = _best(violations, starts[tableau], starts[tableau + 1], order)


@bare_kernel
def _vote(
    violations: Violations,
    starts: Indices,
    which: Indices,
    orders: Orders,
    walks: Indices,
    repeats: Indices,
    votes: Indices,
) -> None:
    for visit, position in enumerate(walks):
        tableau = which[position]
        winner = _best(violations, starts[tableau], starts[tableau + 1], orders[visit])
        votes[position, winner] += repeats[visit]


@bare_kernel
def _excess(rival: Violations, best: Violations, values: Indices, order: Indices) -> float:
    """How many more violations the rival has in the highest stratum where the sums differ."""
    excess = scale = 0.0
    for place, constraint in enumerate(order):
        difference = rival[constraint] - best[constraint]
        excess, scale = excess + difference, scale + abs(difference)
        if place + 1 == len(order) or values[constraint] != values[order[place + 1]]:
            if abs(excess) > _ROUNDING * scale:
                return excess
            excess = scale = 0.0
    return 0.0


@bare_kernel
def _pooled(
    violations: Violations,
    starts: Indices,
    which: Indices,
    values: Indices,
    order: Indices,
    lots: NDArray[np.float64],
    winners: Indices,
) -> None:
    for position, tableau in enumerate(which):
        best, tied = starts[tableau], 1
        for rival in range(best + 1, starts[tableau + 1]):
            excess = _excess(violations[rival], violations[best], values, order)
            if excess < 0:
                best, tied = rival, 1
            tied += excess == 0
        chosen = best
        for _ in range(int(lots[position] * tied)):
            chosen += 1
            while _excess(violations[chosen], violations[best], values, order):
                chosen += 1
        winners[position, 0] = winners[position, 1] = chosen - starts[tableau]
        for rival in range(best, starts[tableau + 1] if tied > 1 else best):
            if _differ(violations[rival], violations[chosen]) and not _excess(
                violations[rival], violations[chosen], values, order
            ):
                winners[position, 1] = rival - starts[tableau]


@bare_kernel
def _place_free(
    w: Words, l: Words, waiting: Orders, placed: int, end: int, satisfied: Words
) -> int:
    """One sweep of the closure: move the free constraints of ``waiting[placed:end]`` forward."""
    for place in range(placed, end):
        constraint = waiting[place]
        blocked = np.uint64(0)
        for word in range(len(satisfied)):
            blocked |= l[constraint, word] & ~satisfied[word]
        if not blocked:
            waiting[place], waiting[placed] = waiting[placed], constraint
            placed += 1
            for word in range(len(satisfied)):
                satisfied[word] |= w[constraint, word]
    return placed


@bare_kernel
def _can_lose(
    winner: Violations,
    rival: Violations,
    w: Words,
    l: Words,
    order: Orders,
    waiting: Orders,
    satisfied: Words,
) -> bool:
    """Whether some L of the comparison can be placed while its Ws are withheld."""
    end = 0
    for constraint in order:
        waiting[end] = constraint
        end += winner[constraint] >= rival[constraint]
    for word in range(len(satisfied)):
        satisfied[word] = 0
    before, placed = -1, 0
    while placed > before:
        before, placed = placed, _place_free(w, l, waiting, placed, end, satisfied)
        for place in range(before, placed):
            if winner[waiting[place]] > rival[waiting[place]]:
                return True
    return False


@bare_kernel
def _settled(
    violations: Violations,
    starts: Indices,
    which: Indices,
    w: Words,
    l: Words,
    order: Orders,
    waiting: Orders,
    satisfied: Words,
    winners: Indices,
) -> None:
    # Any ranking that fits names the only candidate that could win under them all.
    before, placed = -1, 0
    while placed > before:
        before, placed = placed, _place_free(w, l, order, placed, len(order), satisfied)
    for position, tableau in enumerate(which):
        first, end = starts[tableau], starts[tableau + 1]
        winners[position] = _best(violations, first, end, order)
        best = first + winners[position]
        for rival in range(first, end):
            if rival != best and _can_lose(
                violations[best], violations[rival], w, l, order, waiting, satisfied
            ):
                winners[position] = OPEN
                break


@bare_kernel
def _first_mistake(
    violations: Violations, starts: Indices, which: Indices, guesses: Indices, winners: Indices
) -> tuple[int, int]:
    for position, tableau in enumerate(which):
        first, winner = starts[tableau], winners[position]
        for guess in guesses[position]:
            if guess != winner and _differ(violations[first + guess], violations[first + winner]):
                return position, guess
    return len(which), OPEN
