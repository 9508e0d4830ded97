"""A verdict must arrive soon, though some of its parts are NP-hard."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf

from otsolve.core.errors import Stop, Stopped
from otsolve.core.limits import limits, seconds_left

_AN_INSTANT = 1e-6


class Patience:
    """Gives each hard question its time, and records those that went unanswered.

    Without a time limit each gets a few seconds, and running out of those is no fault of the
    verdict. With one, they share it, and the verdict counts as stopped.
    """

    def __init__(self) -> None:
        self.unproved: list[str] = []
        self.stopped: Stop | None = None
        self.limited = seconds_left() < inf

    @contextmanager
    def asking(self, field: str, seconds: float = inf, share: float = 1) -> Iterator[None]:
        """Allow so many seconds or, under a time limit, this share of what is left."""
        if self.limited:
            seconds = max(share * seconds_left(), _AN_INSTANT)
        try:
            with limits(seconds) if self.limited else limits(working_limit=seconds):
                yield
        except Stopped as stop:
            self.unproved.append(field)
            if self.limited or stop.reason in (Stop.INTERRUPT, Stop.MEMORY):
                self.stopped = stop.reason
