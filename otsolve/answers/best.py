"""The best that a search has found, with what it has proved."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from otsolve.utils.errors import Stop

T = TypeVar("T", covariant=True)


@dataclass(frozen=True)
class Best(Generic[T]):
    """The best that a search has found, and a bound on the best that there is.

    >>> Best("A >> B", cost=3, bound=2, stopped=Stop.TIME).proved
    False
    """

    value: T
    """What was found."""
    cost: Any
    """What the search minimises: a number, or a tuple of them to be compared in order."""
    bound: Any
    """Nothing costs less than this."""
    stopped: Stop | None = None
    """Why the search ended early, if it did."""

    @property
    def proved(self) -> bool:
        """Whether nothing costs less than ``value``."""
        return bool(self.cost <= self.bound)
