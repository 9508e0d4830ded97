"""What is known of the least μ_PT while an engine works, so that a limit loses nothing."""

from collections.abc import Iterable
from dataclasses import dataclass

from otsolve.core.rcd import all_rows, closure
from otsolve.restrictive.mu.presolve import Reduced


@dataclass
class Knowledge:
    """The optimum lies between ``lower`` and ``upper``.

    ``order`` attains ``upper``, as Fs of the reduced problem, unless that came from elsewhere.
    """

    reduced: Reduced
    lower: int
    upper: int
    goal: int | None = None
    order: tuple[int, ...] | None = None

    @property
    def settled(self) -> bool:
        """Whether the optimum is proved, or known to be on one side of the goal."""
        if self.goal is not None and not self.lower <= self.goal < self.upper:
            return True
        return self.lower >= self.upper

    def offer(self, order: Iterable[int]) -> None:
        """Place the Fs of ``order``, the first free one each time, and keep that if it is best."""
        reduced, ercs = self.reduced, self.reduced.ercs
        waiting, live = ercs.constraints.markedness, all_rows(ercs)
        queue, fs, cost = [node for node in order if node < reduced.fs], [], 0
        while waiting:
            fs.append(f := next(f for f in queue if not ercs.l_rows[f] & live))
            queue.remove(f)
            cost += reduced.weight(waiting)
            _, freed, live = closure(ercs, waiting, live & ~ercs.w_rows[f])
            waiting &= ~freed
        if cost < self.upper:
            self.upper, self.order = cost, tuple(fs)

    def prove(self, bound: int) -> None:
        self.lower = max(self.lower, bound)

    def __str__(self) -> str:
        return f"Least μ_PT: between {self.lower} and {self.upper}"
