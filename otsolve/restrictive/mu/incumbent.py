"""The best order of Fs found so far and a bound on the optimum, which a limit leaves intact."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from otsolve.core.rcd import all_rows, run_rcd
from otsolve.restrictive.mu.presolve import ReducedProblem


@dataclass
class Incumbent:
    """The least score lies between ``lower`` and ``upper``.

    ``order`` is the best order of Fs offered. It attains ``upper``, unless a heuristic set that.
    """

    reduced: ReducedProblem
    lower: int
    upper: int
    goal: int | None = None
    order: tuple[int, ...] = ()
    effort: int = 0
    """The steps that the beam search last gave to the list of each stage, if it made lists."""

    @classmethod
    def start(
        cls, reduced: ReducedProblem, columns: Iterable[int], goal: tuple[int, int] | None = None
    ) -> Self:
        """Begin from an order of the original problem's columns."""
        measure, total = reduced.measure, sum(reduced.weights)
        # Each M that is left needs at least one F above it, and at most all of them.
        lower, upper = total * sum(measure.coefficients), total * reduced.price(-1) + 1
        known = cls(reduced, lower, upper, None if goal is None else measure.greatest_score(goal))
        depth = {column: i for i, column in enumerate(columns)}
        known.offer(sorted(range(reduced.fs), key=lambda f: depth[reduced.columns[f]]))
        return known

    @property
    def settled(self) -> bool:
        """Whether the optimum is proved, or known to be on one side of the goal."""
        if self.goal is None:
            return self.lower >= self.upper
        return not self.lower <= self.goal < self.upper

    def offer(self, order: Iterable[int]) -> None:
        """Place the Fs of ``order``, the first free one each time, and keep that if it is best."""
        reduced, ercs = self.reduced, self.reduced.ercs
        waiting, live = ercs.constraints.markedness, all_rows(ercs)
        queue, fs, placed, score = [node for node in order if node < reduced.fs], [], 0, 0
        while waiting:
            fs.append(f := next(f for f in queue if not ercs.l_rows[f] & live))
            queue.remove(f)
            placed |= 1 << f
            _, freed, live = run_rcd(ercs, waiting, live & ~ercs.w_rows[f])
            waiting &= ~freed
            if freed:
                score += reduced.weight(freed) * reduced.price(placed)
        if score < self.upper:
            self.upper, self.order = score, tuple(fs)

    def prove(self, bound: int) -> None:
        """Record that no order scores less than ``bound``."""
        self.lower = max(self.lower, bound)

    def __str__(self) -> str:
        measure = self.reduced.measure
        name = "specific count" if measure.specifics and measure.specific_first else "μ_PT"
        lower, upper = measure.cost(self.lower), measure.cost(self.upper)
        return f"Least {name}: between {lower.value} and {upper.value}"
