"""Time budgets for commands, such as ``verify``, that ask several NP-hard questions."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf

from otsolve.runtime.limits import limits, seconds_left
from otsolve.utils.errors import Stop, Stopped

_SHORTEST_LIMIT = 1e-6


class TimeBudget:
    """Gives each question its time, and records those that were not answered in it.

    If the user set no time limit, each question gets a few seconds, and running out of them only
    leaves that question unproved. If the user set one, the questions share it, and running out
    stops the whole result.
    """

    def __init__(self) -> None:
        self.unproved: list[str] = []
        self.stopped: Stop | None = None
        self.limited = seconds_left() < inf

    @contextmanager
    def allot(self, question: str, seconds: float = inf, share: float = 1) -> Iterator[None]:
        """Allow the block so many seconds or, under a time limit, this share of what is left."""
        if self.limited:
            seconds = max(share * seconds_left(), _SHORTEST_LIMIT)
        try:
            with limits(seconds) if self.limited else limits(working_limit=seconds):
                yield
        except Stopped as stop:
            self.unproved.append(question)
            if self.limited or stop.reason in (Stop.INTERRUPT, Stop.MEMORY):
                self.stopped = stop.reason
