"""The kinds of claim that ``verify`` can judge."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, Self

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.errors import InputError
from otsolve.core.rankings import Ranking
from otsolve.grammars import Grammar, RankingValues, StrictRanking

Quantity = Literal["rankings", "volume", "languages", "inventories"]


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A statement about some data, with a label for messages and notes on how it was read."""

    label: str = ""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class GrammarClaim(Claim):
    """The claim that a grammar fits the data."""

    grammar: Grammar
    stochastic: bool = False
    """Whether it has ranking values that were learned for evaluation with noise."""
    unlabelled: bool = False
    """Whether it has numbers that do not say whether they are ranking values or weights."""
    arguments: ERCSet | None = None
    """The ranking arguments printed with the strata."""
    outputs: tuple[str, ...] | None = None
    """What the grammar is said to give for each input, if not the observed winners."""

    @classmethod
    def from_ranking(cls, ranking: Ranking, **fields: Any) -> Self:
        """The claim that these strata fit."""
        return cls(StrictRanking(ranking), **fields)

    @classmethod
    def from_values(
        cls, named: Iterable[tuple[str, float]], constraints: Constraints, **fields: Any
    ) -> Self:
        """The claim that these ranking values fit. Every constraint needs exactly one."""
        values: dict[int, float] = {}
        for name, value in named:
            if (position := constraints.position(str(name))) in values:
                raise InputError(f"{name!r} has two ranking values")
            values[position] = float(value)
        order = Ranking.from_order(sorted(values), constraints).order  # Refuses any left out.
        return cls(RankingValues(tuple(values[c] for c in order), constraints), **fields)


@dataclass(frozen=True)
class NoRankingClaim(Claim):
    """The claim that no ranking fits the data."""


@dataclass(frozen=True)
class CountClaim(Claim):
    """A claimed number of fitting rankings, r-volume, or number of languages or inventories."""

    figures: Mapping[Quantity, Fraction]

    @property
    def is_typological(self) -> bool:
        """Whether it counts languages or inventories, and so does not depend on the winners."""
        return self.figures.keys() <= {"languages", "inventories"}


@dataclass(frozen=True)
class BasisClaim(Claim):
    """The claim that these ERCs allow exactly the rankings that fit the data."""

    ercs: ERCSet
