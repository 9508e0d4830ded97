"""Lower bounds for the beam search, from lists of the best sets of k Fs for each k.

μ_PT is the sum over k of the Ms that the first k Fs leave unplaced. Suppose that every set of
three Fs that leaves fewer than five Ms is listed. Then a set of two that is in none of them must
leave at least five at stage 3. :mod:`chains` makes of this a bound on all the later stages.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from otsolve.restrictive.mu.beam.best_sets import Listing
from otsolve.restrictive.mu.beam.need_graph import NeedGraph
from otsolve.runtime.threads import StopFlag, map_in_threads
from otsolve.utils.arrays import Integers


@dataclass
class Stage:
    """Every set of ``size`` Fs that leaves less than ``threshold``."""

    size: int
    sets: NDArray[np.uint8]
    """A row of 0s and 1s for each set, with a column for each F."""
    stride: int
    """How far to raise the threshold next."""
    lefts: Integers = field(default_factory=lambda: np.zeros(0, np.int64))
    """The weight of the Ms that each set leaves."""
    threshold: int = 0
    steps: int = 1
    """The steps of branch and bound that the last listing took."""
    full: bool = False
    """Whether a higher threshold would list too many sets."""
    unfinished: Listing | None = None
    """The listing for the next threshold, if it ran out of steps."""

    @property
    def minimum(self) -> int:
        return int(self.lefts.min()) if len(self.lefts) else self.threshold

    def extend(self, graph: NeedGraph, effort: int, stop: StopFlag) -> None:
        """Raise ``threshold`` as far as ``effort`` more steps allow."""
        total = int(graph.weights.sum())
        while self.threshold <= total and effort > 0 and not self.full and not stop[0]:
            threshold = min(self.threshold + self.stride, total + 1)
            listing = self.unfinished or Listing(graph, self.size, total - threshold + 1)
            self.unfinished, before = None, listing.steps
            # A long stride may overshoot by far, so it is given up early.
            complete = listing.run(effort if self.stride == 1 else 4 * self.steps + 64, stop)
            effort -= listing.steps - before
            if not complete and self.stride == 1:
                self.full, self.unfinished = listing.full, None if listing.full else listing
                return
            if not complete or listing.steps > 2 * self.steps + 16:
                self.stride = max(1, self.stride // 2)
            if complete:
                self.sets, freed = listing.take_sets()
                if listing.steps <= 1.1 * self.steps and (listing.steps > 1 or len(freed)):
                    self.stride *= 2  # Heavy Ms leave long gaps between one weight and the next.
                self.lefts, self.threshold, self.steps = total - freed, threshold, listing.steps


class StageBounds:
    """The list of best sets for each stage. The lists start empty, and grow on request."""

    def __init__(self, graph: NeedGraph) -> None:
        self._graph, self.fs, self._total = graph, graph.fs, int(graph.weights.sum())
        nothing = np.zeros((0, graph.fs), np.uint8)
        self.stages = [Stage(k, nothing, -(-self._total // 16)) for k in range(graph.fs)]

    @property
    def minimums(self) -> Integers:
        """What each stage leaves at least: its own minimum, and any later one's."""
        minimums = [self._total, *(stage.minimum for stage in self.stages[1:])]
        return np.maximum.accumulate(minimums[::-1], dtype=np.int64)[::-1]

    def extend(self, effort: int, progress: str) -> None:
        """Lengthen every list as far as about ``effort`` steps allow."""
        graph, stages = self._graph, self.stages[1:]

        def extend(stage: Stage, stop: StopFlag) -> None:
            # The beam soon has the true cost of the first stages, so their lists matter least.
            stage.extend(graph, effort // 8 if 5 * stage.size < len(stages) else effort, stop)

        map_in_threads(extend, stages, progress)
