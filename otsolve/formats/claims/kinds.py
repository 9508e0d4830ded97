"""The things that another program, or a paper, can say of some data."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from math import isfinite
from typing import Literal, Self

from otsolve.core.bits import mask_of
from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.errors import InputError
from otsolve.core.rankings import Ranking

Quantity = Literal["rankings", "volume", "languages", "inventories"]


@dataclass(frozen=True, kw_only=True)
class Claim:
    label: str = ""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class RankingClaim(Claim):
    """These strata fit the data."""

    ranking: Ranking
    values: tuple[float, ...] | None = None
    """The ranking value of each column, where the strata were read from those."""
    stochastic: bool = False
    """Whether the values were learned for evaluation with noise."""
    arguments: ERCSet | None = None
    """The ranking arguments printed with the strata."""
    outputs: tuple[str, ...] | None = None
    """What the ranking is said to give for each input, if not the observed winners."""

    @classmethod
    def from_values(
        cls, named: Iterable[tuple[str, float]], constraints: Constraints, stochastic: bool = False
    ) -> Self:
        """Higher values dominate, and equal ones share a stratum."""
        values: dict[int, float] = {}
        strata: dict[float, list[int]] = {}
        for name, value in named:
            position = constraints.position(name)
            if position in values:
                raise InputError(f"{name!r} has two ranking values")
            if not isfinite(value):
                raise InputError(f"the ranking value of {name!r} is {value}")
            values[position] = value
            strata.setdefault(value, []).append(position)
        levels = tuple(mask_of(strata[value]) for value in sorted(strata, reverse=True))
        by_column = tuple(values[position] for position in sorted(values))
        return cls(Ranking(levels, constraints), by_column, stochastic)


@dataclass(frozen=True)
class NoRankingClaim(Claim):
    """No ranking fits the data."""


@dataclass(frozen=True)
class CountClaim(Claim):
    """The data have so many fitting rankings, this r-volume, or so many languages."""

    figures: Mapping[Quantity, Fraction]


@dataclass(frozen=True)
class BasisClaim(Claim):
    """These rows say all that the data say, and no more."""

    ercs: ERCSet
