"""Initial ranking values for the update rules: reading them, and listing the restrictive ones."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from numbers import Real
from typing import NamedTuple, TypeAlias

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.tableaux import Tableaux
from otsolve.restrictive.heuristics import generalisations
from otsolve.utils.bits import mask_of, members
from otsolve.utils.errors import InputError

Initial: TypeAlias = "str | Sequence[float] | Mapping[str, float] | Iterable[str] | None"
"""Values for markedness, positional and other faithfulness, such as ``(4, 2, 0)`` or
``"4,2,0"``; values by name, such as ``{"Agree": 7}`` or ``"Agree=7"``; or several texts."""

MAX_VALUE = 10**6
_MISTAKES_BEFORE_GIVING_UP = 10_000


class ConstraintClasses(NamedTuple):
    """Bit sets of the markedness, positional faithfulness and other faithfulness constraints."""

    markedness: int
    positional: int
    general: int

    @classmethod
    def of(cls, constraints: Constraints, positional: int) -> "ConstraintClasses":
        if wrong := constraints.names_of(positional & constraints.markedness):
            raise InputError(f"{wrong[0]!r} is not faithfulness, so it cannot be positional")
        return cls(constraints.markedness, positional, constraints.faithfulness & ~positional)


def positional_constraints(data: Tableaux | ERCSet) -> int:
    """The bit set of the faithfulness constraints that are more specific than another."""
    general = generalisations(data)
    return mask_of(f for f in general if any(not general[g] >> f & 1 for g in members(general[f])))


def initial_vector(
    initial: Initial, constraints: Constraints, classes: ConstraintClasses, default: Sequence[float]
) -> tuple[float, ...]:
    """A value for each constraint: the one given for its name, or else the one for its class.

    >>> constraints = Constraints(["Max", "Dep", "NoCoda"])
    >>> initial_vector("Dep=1", constraints, ConstraintClasses.of(constraints, 0), (4, 2, 0))
    (0, 1, 4)
    """
    levels, named = default, {}
    items = [initial] if isinstance(initial, str) else [] if initial is None else list(initial)
    if isinstance(initial, Mapping):
        named = dict(initial)
    elif not all(isinstance(item, str) for item in items):
        levels = items  # type: ignore[assignment]
    else:
        for text in map(str, items):
            name, equals, value = text.rpartition("=")
            if equals:
                named[name.strip()] = value
            else:
                levels = text.replace(",", " ").split()  # type: ignore[assignment]
    if len(levels) != len(classes):
        raise InputError(
            "an initial vector is three values, for markedness, positional and other "
            "faithfulness, such as 4,2,0, or the value of one constraint, such as Agree=7"
        )
    values = {
        c: _value(v) for group, v in zip(classes, levels, strict=True) for c in members(group)
    }
    values |= {constraints.position(name): _value(value) for name, value in named.items()}
    return tuple(values[constraint] for constraint in range(len(constraints)))


def _value(given: Real | float | str) -> float:
    fault = InputError(f"a ranking value is a number within ±{MAX_VALUE:,}, not {given!r}")
    try:
        value = float(given)
    except (TypeError, ValueError):
        raise fault from None
    if not abs(value) <= MAX_VALUE:
        raise fault
    return int(value) if value.is_integer() else value


def restrictive_vectors(classes: ConstraintClasses, highest: int) -> Iterator[tuple[int, ...]]:
    """Every restrictive vector of integers from 0 to ``highest``, lowest maximum first.

    A vector is restrictive if all markedness is above all positional faithfulness, and that above
    other faithfulness. Adding a constant changes no run, so only vectors with a 0 are listed.

    >>> list(restrictive_vectors(ConstraintClasses(0b100, 0, 0b011), 2))
    [(0, 0, 1), (0, 0, 2), (0, 1, 2), (1, 0, 2)]
    """
    rising = [list(members(group)) for group in reversed(classes) if group]
    columns = [constraint for group in rising for constraint in group]

    def stacked(above: list[list[int]], low: int, top: int) -> Iterator[tuple[int, ...]]:
        if not above:
            yield ()
            return
        group, *rest = above
        for values in product(range(low, top + 1 - len(rest)), repeat=len(group)):
            if (low or 0 in values) and (rest or top in values):
                yield from (values + more for more in stacked(rest, max(values) + 1, top))

    for top in range(highest + 1):
        for values in stacked(rising, 0, top):
            yield tuple(value for _, value in sorted(zip(columns, values, strict=True)))


def mistake_limit(initial: Sequence[float]) -> int:
    """The mistakes to allow a learner that may never converge: more if its values start apart."""
    spread = max(initial, default=0) - min(initial, default=0)
    return _MISTAKES_BEFORE_GIVING_UP + int(len(initial) * spread)
