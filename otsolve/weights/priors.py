"""Gaussian priors on MaxEnt weights, from options or from the rows of a table."""

from collections.abc import Iterable, Mapping, Sequence
from math import inf
from numbers import Real
from typing import NamedTuple, TypeAlias

from otsolve.core.constraints import Constraints
from otsolve.core.tableaux import Tableaux
from otsolve.utils.bits import members
from otsolve.utils.errors import InputError
from otsolve.utils.options import option

ByConstraint: TypeAlias = float | Mapping[str, float] | Iterable[float] | None
"""One number for all the constraints, one for each in order, or some by name or prefix."""

_LARGEST_MU = 1e6
_LEAST_SIGMA = 1e-6


class Prior(NamedTuple):
    """A normal distribution for each weight, which subtracts Σ (w − μ)² / 2σ²."""

    mu: Sequence[float]
    """The weight that each constraint is drawn towards."""
    sigma: Sequence[float]
    """How far it is expected to stray; ``inf`` for a weight that has no prior."""


def prior_of(tableaux: Tableaux, mu: ByConstraint, sigma: ByConstraint) -> Prior | None:
    """The prior that these options give, with the file's own μ and σ where they are silent.

    >>> prior_of(Tableaux([], ["Max", "Dep", "NoCoda"]), {"NoCoda": 5}, {"*": 10, "Max": 1})
    Prior(mu=(0.0, 0.0, 5.0), sigma=(1.0, 10.0, 10.0))
    """
    constraints, values = tableaux.constraints, tableaux.values
    mus = _spread("mu", mu, values.get("mu") or [0.0] * len(constraints), constraints)
    sigmas = _spread("sigma", sigma, values.get("sigma") or [inf] * len(constraints), constraints)
    named = constraints.matching(set(mu) - {"*"}) if isinstance(mu, Mapping) else 0
    for column, name in enumerate(constraints.names):
        mean, deviation = mus[column], sigmas[column]
        needs_sigma = named >> column & 1 or (mu is not None and sigma is None)
        if not abs(mean) <= _LARGEST_MU:
            cause = f"the μ of {name!r} must lie within ±{_LARGEST_MU:g}, not {mean}"
        elif not deviation >= _LEAST_SIGMA:
            cause = f"the σ of {name!r} must be at least {_LEAST_SIGMA:g}, not {deviation}"
        elif needs_sigma and mean and deviation == inf:
            cause = f"{name!r} has a μ but no σ; give {option('sigma')} too"
        else:
            continue
        raise InputError(cause, file=tableaux.file)
    return Prior(mus, sigmas) if min(sigmas, default=inf) < inf else None


def _spread(
    keyword: str, given: ByConstraint, defaults: Sequence[float], constraints: Constraints
) -> tuple[float, ...]:
    """A number for each constraint. Where names or prefixes overlap, the last counts."""
    numbers: list[object] = list(defaults)
    if isinstance(given, Mapping):
        for pattern, number in given.items():
            if not (matched := constraints.matching(pattern)):
                raise InputError(f"no constraint's name begins as {pattern!r} does")
            for column in members(matched):
                numbers[column] = number
    elif isinstance(given, Iterable):
        numbers = list(given)
    elif given is not None:
        numbers = [given] * len(constraints)
    checked = [float(number) for number in numbers if isinstance(number, Real)]
    if not len(checked) == len(numbers) == len(constraints):
        raise InputError(
            f"{keyword} is a number, {len(constraints)} numbers, or numbers by constraint, "
            f"not {given!r}"
        )
    return tuple(checked)
