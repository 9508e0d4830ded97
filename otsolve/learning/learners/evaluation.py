"""Compiled evaluation of many tableaux at once, in each way that a learner can predict a winner.

An ``order`` lists constraints from the top. The kernels write their answers to ``winners``, as rows
counted from the first of each tableau.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import CandidateTable, Indices
from otsolve.core.rcd_kernels import compiler, place_free
from otsolve.counting.walk import MarkedRows, Visits
from otsolve.utils.arrays import Floats, Words
from otsolve.utils.errors import InputError

Violations = Floats
Orders = NDArray[np.int32]

UNDECIDED = -1
"""Stands in place of a winner where the rankings disagree."""

_FIRST_INEXACT = 2**53
_ROUNDING = 1e-12
"""Sums with a smaller relative difference count as equal, such as 0.1 + 0.2 and 0.3."""


class TableauBatch(NamedTuple):
    """A sequence of tableaux from one candidate table, in which a tableau may occur many times.

    Each method gives one answer for each tableau of the sequence. A candidate is named by its row
    within its tableau, and of candidates with equal violations the first is named.

    >>> batch = TableauBatch.of(CandidateTable.stack([[[0, 1], [1, 0]]], 2)).part([0, 0])
    >>> batch.optimal(np.int32([[0, 1], [1, 0]])).tolist()
    [0, 1]
    """

    violations: Violations
    """The table's, as floats so that each kernel is compiled only once."""
    starts: Indices
    inputs: Indices
    """The number in the table of each tableau of the sequence."""

    @classmethod
    def of(cls, table: CandidateTable) -> "TableauBatch":
        """Every tableau of the table, once and in order."""
        violations = np.ascontiguousarray(table.violations, np.float64)
        if np.abs(violations).max(initial=0) >= _FIRST_INEXACT:
            raise InputError(f"online learners take violations below {_FIRST_INEXACT:,}")
        return cls(violations, table.starts, np.arange(table.input_count))

    def part(self, positions: slice | NDArray[Any]) -> "TableauBatch":
        """The tableaux at these positions of the sequence."""
        return TableauBatch(self.violations, self.starts, self.inputs[positions])

    def tableau(self, position: int) -> Violations:
        """The violations of the tableau at this position."""
        number = self.inputs[position]
        return self.violations[self.starts[number] : self.starts[number + 1]]

    def optimal(self, orders: Orders) -> Indices:
        """The winners under one total ranking, or under a separate ranking for each tableau."""
        winners = np.empty_like(self.inputs)
        _optimal(self, orders, winners)
        return winners

    def pooled_winners(self, values: Indices, rng: np.random.Generator) -> Indices:
        """Two winners for each tableau when violations are summed within each stratum.

        The first is a random one of the candidates that tie for best. The second is a tied
        candidate with different violations if there is one, and otherwise the first again.
        """
        winners = np.empty((len(self.inputs), 2), np.int64)
        draws = rng.random(len(winners))
        _pooled_winners(self, values, (-values).argsort(), draws, winners)
        return winners

    def unanimous_winners(self, columns: MarkedRows) -> Indices:
        """The winners on which all rankings that satisfy the ERCs agree, or else UNDECIDED."""
        if len(self.inputs) >= len(self.starts):  # Decide repeated tableaux only once.
            each_once = self._replace(inputs=np.arange(len(self.starts) - 1))
            return each_once.unanimous_winners(columns)[self.inputs]
        winners = np.empty_like(self.inputs)
        size, width = columns.w.shape
        order, waiting = np.arange(size, dtype=np.int32), np.empty(size, np.int32)
        rcd = _Demotion(*columns, order, waiting, np.zeros(width, np.uint64))
        _unanimous_winners(self, rcd, winners)
        return winners

    def majority_winners(self, samples: Iterable[Visits]) -> Indices:
        """The candidate that wins under most of the rankings sampled for its tableau."""
        votes = np.zeros((len(self.inputs), np.diff(self.starts).max()), np.int64)
        for visits in samples:
            _vote(self, visits, votes)
        return votes.argmax(axis=1)

    def first_mistake(self, guesses: Indices, winners: Indices) -> tuple[int, int]:
        """The position and row of the first guess whose violations differ from the winner's.

        A tableau may have several guesses. If all are right, the position is the batch's length.
        """
        return _first_mistake(self, guesses.reshape(len(self.inputs), -1), winners)


class _Demotion(NamedTuple):
    """ERCs as in ``MarkedRows``, with room to run RCD on them."""

    w: Words
    l: Words
    order: Orders
    waiting: Orders
    satisfied: Words


@compiler.bare_kernel
def _differ(one: Violations, other: Violations) -> bool:
    same = 0
    while same < len(one) and one[same] == other[same]:
        same += 1
    return same < len(one)


@compiler.bare_kernel
def _best(violations: Violations, first: int, end: int, order: Orders) -> int:
    """The first optimal candidate among the rows ``first:end``, counted from ``first``."""
    best = first
    for rival in range(first + 1, end):
        for constraint in order:
            if violations[rival, constraint] != violations[best, constraint]:
                if violations[rival, constraint] < violations[best, constraint]:
                    best = rival
                break
    return best - first


@compiler.bare_kernel
def _optimal(batch: TableauBatch, orders: Orders, winners: Indices) -> None:
    violations, starts, inputs = batch
    for position, tableau in enumerate(inputs):
        order = orders[min(position, len(orders) - 1)]
        winners[position] = _best(violations, starts[tableau], starts[tableau + 1], order)


@compiler.bare_kernel
def _vote(batch: TableauBatch, visits: Visits, votes: Indices) -> None:
    """Add ``repeats[i]`` votes for the winner under ``orders[i]`` of tableau ``walks[i]``."""
    (violations, starts, inputs), (orders, walks, repeats) = batch, visits
    for visit, position in enumerate(walks):
        tableau = inputs[position]
        winner = _best(violations, starts[tableau], starts[tableau + 1], orders[visit])
        votes[position, winner] += repeats[visit]


@compiler.bare_kernel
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


@compiler.bare_kernel
def _pooled_winners(
    batch: TableauBatch, values: Indices, order: Indices, draws: Floats, winners: Indices
) -> None:
    """``values`` are ranking values, and ``draws`` numbers in [0, 1) that break the ties."""
    violations, starts, inputs = batch
    for position, tableau in enumerate(inputs):
        best, tied = starts[tableau], 1
        for rival in range(best + 1, starts[tableau + 1]):
            excess = _excess(violations[rival], violations[best], values, order)
            if excess < 0:
                best, tied = rival, 1
            tied += excess == 0
        chosen = best
        for _ in range(int(draws[position] * tied)):
            chosen += 1
            while _excess(violations[chosen], violations[best], values, order):
                chosen += 1
        winners[position, 0] = winners[position, 1] = chosen - starts[tableau]
        for rival in range(best, starts[tableau + 1] if tied > 1 else best):
            if _differ(violations[rival], violations[chosen]) and not _excess(
                violations[rival], violations[chosen], values, order
            ):
                winners[position, 1] = rival - starts[tableau]


@compiler.bare_kernel
def _can_lose(winner: Violations, rival: Violations, rcd: _Demotion) -> bool:
    """Whether the rival beats the winner under some ranking that satisfies the ERCs.

    It does if RCD, run without the constraints that prefer the winner, places one that prefers
    the rival.
    """
    w, l, order, waiting, satisfied = rcd
    end = 0
    for constraint in order:
        waiting[end] = constraint
        end += winner[constraint] >= rival[constraint]
    for word in range(len(satisfied)):
        satisfied[word] = 0
    before, placed = -1, 0
    while placed > before:
        before, placed = placed, place_free(w, l, waiting, placed, end, satisfied)
        for place in range(before, placed):
            if winner[waiting[place]] > rival[waiting[place]]:
                return True
    return False


@compiler.bare_kernel
def _unanimous_winners(batch: TableauBatch, rcd: _Demotion, winners: Indices) -> None:
    (violations, starts, inputs), (w, l, order, _, satisfied) = batch, rcd
    # A candidate that wins under every fitting ranking wins under the one that RCD finds.
    before, placed = -1, 0
    while placed > before:
        before, placed = placed, place_free(w, l, order, placed, len(order), satisfied)
    for position, tableau in enumerate(inputs):
        first, end = starts[tableau], starts[tableau + 1]
        winners[position] = _best(violations, first, end, order)
        best = first + winners[position]
        for rival in range(first, end):
            if rival != best and _can_lose(violations[best], violations[rival], rcd):
                winners[position] = UNDECIDED
                break


@compiler.bare_kernel
def _first_mistake(batch: TableauBatch, guesses: Indices, winners: Indices) -> tuple[int, int]:
    violations, starts, inputs = batch
    for position, tableau in enumerate(inputs):
        first, winner = starts[tableau], winners[position]
        for guess in guesses[position]:
            if guess != winner and _differ(violations[first + guess], violations[first + winner]):
                return position, guess
    return len(inputs), UNDECIDED
