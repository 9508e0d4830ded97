"""The best sets of each stage, which bound what any set of Fs can go on to free.

μ_PT is the sum over k of the Ms that the first k Fs leave. A set of Fs that lies in none of the
best sets of a later stage is bound to leave more there than they do.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.limits import cores, supervise
from otsolve.restrictive.mu.best_sets import best_sets
from otsolve.restrictive.mu.need_graph import NeedGraph

_MOST_SETS = 2**16
"""To a stage. Every state of the search is compared with them."""


@dataclass
class _Stage:
    """Every set of ``size`` Fs that leaves less than ``beyond``, best first."""

    size: int
    sets: NDArray[np.uint8]
    stride: int
    lefts: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    beyond: int = 0
    steps: int = 1
    """What the last listing took."""
    full: bool = False

    @property
    def floor(self) -> int:
        return int(self.lefts[0]) if len(self.lefts) else self.beyond

    def deepen(self, graph: NeedGraph, effort: int, stop: NDArray[np.int64]) -> None:
        """Raise ``beyond`` for as long as a listing takes about ``effort`` steps or fewer."""
        total, room = int(graph.weights.sum()), min(4 * effort, _MOST_SETS)
        sets, freed = np.empty((room, graph.fs), np.uint8), np.empty(room, np.int64)
        while self.beyond <= total and 2 * self.steps <= effort and not self.full and not stop[0]:
            beyond = min(self.beyond + self.stride, total + 1)
            count, steps = best_sets(
                graph, self.size, total - beyond + 1, 4 * effort, sets, freed, stop
            )
            if count < 0 and self.stride == 1:
                self.full, self.steps = room == _MOST_SETS and steps < 4 * effort, steps // 2
                return
            if count < 0 or steps > 2 * self.steps:
                self.stride = max(1, self.stride // 2)
            elif steps <= 1.1 * self.steps and (steps > 1 or count):
                self.stride *= 2  # Heavy Ms leave long gaps between one weight and the next.
            if count >= 0:
                best = np.argsort(-freed[:count])
                self.sets, self.lefts = sets[best], total - freed[best]
                self.beyond, self.steps = beyond, steps


class BoundTable(NamedTuple):
    """The stages in the form that :func:`~otsolve.restrictive.mu.blocks.look_ahead` takes."""

    holders: NDArray[np.int64]
    lefts: NDArray[np.int64]
    first_word: NDArray[np.int64]
    beyond: NDArray[np.int64]


class StageBounds:
    """What is known of each stage. At first that is nothing."""

    def __init__(self, graph: NeedGraph) -> None:
        self._graph, self._total = graph, int(graph.weights.sum())
        nothing = np.zeros((0, graph.fs), np.uint8)
        self._stages = [_Stage(k, nothing, -(-self._total // 16)) for k in range(graph.fs)]

    @property
    def bound(self) -> int:
        """A bound on μ_PT: each stage leaves no less than its floor, or than a later one's."""
        floors = [stage.floor for stage in self._stages[:0:-1]]
        return self._total + int(np.maximum.accumulate(floors, dtype=np.int64).sum())

    def end_before(self, size: int) -> None:
        """Forget the stages from ``size`` on, where some set is known to leave nothing."""
        del self._stages[size:]

    def deepen(self, effort: int, progress: str) -> None:
        waiting, stop = iter(self._stages[1:]), np.zeros(1, np.int64)

        def work() -> None:
            for stage in waiting:
                stage.deepen(self._graph, effort, stop)

        supervise([work] * cores(), lambda: stop.fill(1), lambda: progress)

    def table(self) -> BoundTable:
        first_word = np.cumsum([0, *(-(-len(stage.sets) // 64) for stage in self._stages)])
        sets = np.zeros((self._graph.fs, 64 * first_word[-1]), np.uint8)
        lefts = np.zeros(64 * first_word[-1], np.int64)
        for stage, begin in zip(self._stages, 64 * first_word, strict=False):
            sets[:, begin : begin + len(stage.sets)] = stage.sets.T
            lefts[begin : begin + len(stage.sets)] = stage.lefts
        holders = np.packbits(sets, axis=1, bitorder="little").view("<i8")
        return BoundTable(holders, lefts, first_word, np.array([s.beyond for s in self._stages]))
