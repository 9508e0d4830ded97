"""Lower bounds for the beam search, from lists of the best sets of k Fs for each k.

μ_PT is the sum over k of the Ms that the first k Fs leave unplaced. Suppose that every set of
three Fs that leaves fewer than five Ms is listed. Then a set of two that is in none of them must
leave at least five at stage 3. Adding this up over the later stages bounds its cost.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.threads import StopFlag, map_in_threads
from otsolve.restrictive.mu.best_sets import best_sets
from otsolve.restrictive.mu.need_graph import NeedGraph

_MOST_SETS = 2**16
"""The most sets listed for one stage, since every state of the search is compared with them."""


@dataclass
class _Stage:
    """Every set of ``size`` Fs that leaves less than ``threshold``, best first."""

    size: int
    sets: NDArray[np.uint8]
    """A row of 0s and 1s for each set, with a column for each F."""
    stride: int
    """How far to raise the threshold next."""
    lefts: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    """The weight of the Ms that each set leaves."""
    threshold: int = 0
    steps: int = 1
    """The steps of branch and bound that the last listing took."""
    full: bool = False
    """Whether a higher threshold would list too many sets."""

    @property
    def minimum(self) -> int:
        return int(self.lefts[0]) if len(self.lefts) else self.threshold

    def extend(self, graph: NeedGraph, effort: int, stop: StopFlag) -> None:
        """Raise ``threshold`` for as long as a listing takes about ``effort`` steps or fewer."""
        total, room = int(graph.weights.sum()), min(4 * effort, _MOST_SETS)
        sets, freed = np.empty((room, graph.fs), np.uint8), np.empty(room, np.int64)
        while (
            self.threshold <= total and 2 * self.steps <= effort and not self.full and not stop[0]
        ):
            threshold = min(self.threshold + self.stride, total + 1)
            count, steps = best_sets(
                graph, self.size, total - threshold + 1, 4 * effort, sets, freed, stop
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
                self.threshold, self.steps = threshold, steps


class BoundTable(NamedTuple):
    """The stages in the form that :func:`~otsolve.restrictive.mu.blocks.tighten_bounds` takes."""

    containing: NDArray[np.int64]
    """For each F, a bit for each listed set that contains it; by stage, and then best first."""
    lefts: NDArray[np.int64]
    """For each listed set, the weight of the Ms that it leaves."""
    first_word: NDArray[np.int64]
    """For each stage, the word of ``containing`` at which its sets begin."""
    threshold: NDArray[np.int64]
    """For each stage, the least that an unlisted set leaves."""


class StageBounds:
    """The list of best sets for each stage. The lists start empty, and grow on request."""

    def __init__(self, graph: NeedGraph) -> None:
        self._graph, self._total = graph, int(graph.weights.sum())
        nothing = np.zeros((0, graph.fs), np.uint8)
        self._stages = [_Stage(k, nothing, -(-self._total // 16)) for k in range(graph.fs)]

    @property
    def bound(self) -> int:
        """A bound on μ_PT: each stage leaves at least its own minimum, and any later one's."""
        minimums = [stage.minimum for stage in self._stages[:0:-1]]
        return self._total + int(np.maximum.accumulate(minimums, dtype=np.int64).sum())

    def end_before(self, size: int) -> None:
        """Forget the stages from ``size`` on, where some set is known to leave nothing."""
        del self._stages[size:]

    def extend(self, effort: int, progress: str) -> None:
        """Lengthen every list as far as about ``effort`` steps allow."""
        graph, stages = self._graph, self._stages[1:]
        map_in_threads(lambda stage, stop: stage.extend(graph, effort, stop), stages, progress)

    def table(self) -> BoundTable:
        """The lists as they stand, packed for the kernel."""
        first_word = np.cumsum([0, *(-(-len(stage.sets) // 64) for stage in self._stages)])
        sets = np.zeros((self._graph.fs, 64 * first_word[-1]), np.uint8)
        lefts = np.zeros(64 * first_word[-1], np.int64)
        for stage, begin in zip(self._stages, 64 * first_word, strict=False):
            sets[:, begin : begin + len(stage.sets)] = stage.sets.T
            lefts[begin : begin + len(stage.sets)] = stage.lefts
        containing = np.packbits(sets, axis=1, bitorder="little").view("<i8")
        thresholds = np.array([stage.threshold for stage in self._stages])
        return BoundTable(containing, lefts, first_word, thresholds)
