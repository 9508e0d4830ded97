"""The options of one learner's training, with their defaults."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, NamedTuple, TypeAlias

from otsolve.learning.initial_vectors import MAX_VALUE, Initial
from otsolve.learning.learners.names import name_of
from otsolve.utils.errors import InputError
from otsolve.utils.options import option

if TYPE_CHECKING:
    from otsolve.learning.learners.protocol import MakeLearner

Noise = Annotated[float, f"a number from 0 to {MAX_VALUE:,}", lambda x: 0 <= x <= MAX_VALUE]
Plasticity: TypeAlias = "str | float | Iterable[float] | None"
"""The size of a change in each stage, such as ``(2, 0.2)`` or ``"2,0.2"``, or one for them all."""

# These are Praat's defaults.
_NOISE = 2.0
_PLASTICITIES = (1.0, 0.1, 0.01, 0.001)
_TABLEAUX = 400_000


class Training(NamedTuple):
    """A learner, and the options of :func:`otsolve.learn` that say how to train it."""

    learner: "str | MakeLearner"
    trace: bool
    shuffle: bool
    initial: Initial
    max_mistakes: int | None
    noise: float | None
    plasticity: Plasticity
    tableaux: int | None
    seed: int

    @property
    def name(self) -> str:
        return name_of(self.learner)

    @property
    def noise_sd(self) -> float:
        """The evaluation noise on drawn data. By default EDCD has none."""
        return _NOISE * (self.learner == "gla") if self.noise is None else float(self.noise)

    def stages(self) -> list[tuple[float, int]]:
        """Each plasticity, with the number of drawn data to show under it. EDCD's default is 1."""
        default = _PLASTICITIES if self.learner == "gla" else 1
        steps = _plasticities(default if self.plasticity is None else self.plasticity)
        count, total = len(steps), self.tableaux or _TABLEAUX
        return [
            (step, total * (i + 1) // count - total * i // count) for i, step in enumerate(steps)
        ]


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
