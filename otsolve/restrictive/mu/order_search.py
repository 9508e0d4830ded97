"""What the engines know of the best order of Fs, which a limit leaves intact."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from otsolve.answers.best import Best
from otsolve.core.rcd import all_rows, run_rcd
from otsolve.restrictive.mu.presolve import ReducedProblem


@dataclass
class OrderSearch:
    """A search for the order of Fs that has the least score, or a score of at most ``goal``."""

    reduced: ReducedProblem
    best: Best[tuple[int, ...]]
    """The best order offered. Its cost is lower than its score if a heuristic did better."""
    goal: int | None = None

    @classmethod
    def start(
        cls, reduced: ReducedProblem, columns: Iterable[int], goal: tuple[int, int] | None = None
    ) -> Self:
        """Begin from an order of the original problem's columns."""
        measure, total = reduced.measure, sum(reduced.weights)
        # Each M that is left needs at least one F above it, and at most all of them.
        nothing = Best((), total * reduced.price(-1) + 1, total * sum(measure.coefficients))
        search = cls(reduced, nothing, None if goal is None else measure.greatest_score(goal))
        depth = {column: i for i, column in enumerate(columns)}
        search.offer(sorted(range(reduced.fs), key=lambda f: depth[reduced.columns[f]]))
        return search

    @property
    def settled(self) -> bool:
        """Whether the optimum is proved, or known to be on one side of the goal."""
        best = self.best
        return best.proved if self.goal is None else not best.bound <= self.goal < best.cost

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
        if score < self.best.cost:
            self.best = Best(tuple(fs), score, self.best.bound)

    def prove(self, bound: int) -> None:
        """Record that no order scores less than ``bound``."""
        if bound > self.best.bound:
            self.best = replace(self.best, bound=bound)

    def __str__(self) -> str:
        measure = self.reduced.measure
        name = "specific count" if measure.specifics and measure.specific_first else "μ_PT"
        lower, upper = measure.cost(self.best.bound), measure.cost(self.best.cost)
        return f"Least {name}: between {lower.value} and {upper.value}"
