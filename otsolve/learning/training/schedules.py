"""How a learner of ranking values is trained: its noise, its plasticities and how many data."""

from collections.abc import Iterable, Iterator
from numbers import Integral, Real
from typing import NamedTuple, TypeAlias

from otsolve.learning.initial_vectors import MAX_VALUE
from otsolve.utils.errors import InputError
from otsolve.utils.options import option

Plasticity: TypeAlias = "str | float | Iterable[float] | None"
"""The size of a change in each stage, such as ``(2, 0.2)`` or ``"2,0.2"``, or one for them all."""

# These are Praat's defaults.
_NOISE = 2.0
_PLASTICITIES = (1.0, 0.1, 0.01, 0.001)
_TABLEAUX = 400_000


class Schedule(NamedTuple):
    """Stages of equal length, each with its own plasticity."""

    noise: float
    plasticities: tuple[float, ...]
    tableaux: int

    @classmethod
    def of(
        cls, learner: str, noise: float | None, plasticity: Plasticity, tableaux: int | None
    ) -> "Schedule":
        """Check the options and fill in the defaults. EDCD has no noise, and steps of 1.

        >>> list(Schedule.of("gla", None, "2,0.2", 5).stages())
        [(2.0, 2), (0.2, 3)]
        """
        if noise is None:
            noise = _NOISE if learner == "gla" else 0
        if not (isinstance(noise, Real) and 0 <= noise <= MAX_VALUE):
            raise InputError(f"{option('noise', noise)} must be from 0 to {MAX_VALUE:,}")
        tableaux = _TABLEAUX if tableaux is None else tableaux
        if not isinstance(tableaux, Integral) or tableaux < 1:
            raise InputError(f"{option('tableaux', tableaux)} must be a whole number from 1 up")
        if plasticity is None:
            plasticity = _PLASTICITIES if learner == "gla" else 1
        return cls(float(noise), _plasticities(plasticity), int(tableaux))

    def stages(self) -> Iterator[tuple[float, int]]:
        """Each plasticity, with the number of tableaux that are shown under it."""
        count, total = len(self.plasticities), self.tableaux
        for stage, plasticity in enumerate(self.plasticities):
            yield plasticity, total * (stage + 1) // count - total * stage // count


def _plasticities(given: str | float | Iterable[float]) -> tuple[float, ...]:
    items = given.replace(",", " ").split() if isinstance(given, str) else given
    try:
        steps = tuple(map(float, items if isinstance(items, Iterable) else [items]))
    except (TypeError, ValueError):
        steps = ()
    if not steps or not all(0 < step <= MAX_VALUE for step in steps):
        raise InputError(
            f"{option('plasticity', given)} must be numbers above 0 and up to {MAX_VALUE:,}, "
            "such as 2,0.2,0.02"
        )
    return steps
