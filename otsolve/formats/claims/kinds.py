"""The kinds of claim that ``verify`` can judge."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from sys import float_info
from typing import Any, Literal, Self

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import Ranking
from otsolve.formats.claims.r_names import names_by_r_spelling
from otsolve.grammars import Grammar, RankingValues, StrictRanking
from otsolve.utils.errors import InputError

Quantity = Literal["rankings", "volume", "languages", "inventories"]
SEVERAL_ANALYSES = (
    "this has only what several analyses of hidden structure share, which is no basis of the data"
)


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
    """Whether it has numbers that do not say whether they are ranking values or weights, or
    weights that name no theory."""
    may_be_strata: bool = False
    """Whether its numbers run 1, 2, 3, and so could as well count strata from the top."""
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
        what = "numbers" if fields.get("unlabelled") else "ranking values"
        values = tuple(map(float, by_column(named, constraints, what)))
        return cls(RankingValues(values, constraints), **fields)


def by_column(
    named: Iterable[tuple[str, Any]], constraints: Constraints, what: str
) -> tuple[Any, ...]:
    """Named numbers in column order. Every constraint needs exactly one of ``what`` they are."""
    numbers: dict[int, Any] = {}
    from_r = names_by_r_spelling(constraints)
    for name, number in named:
        if (position := constraints.position(from_r.get(str(name), str(name)))) in numbers:
            raise InputError(f"{name!r} has two {what}")
        if not abs(number) <= float_info.max:
            cause = number if isinstance(number, float) else "too large"
            raise InputError(f"the number for {name!r} is {cause}")
        numbers[position] = number if isinstance(number, Fraction) else float(number)
    if missing := [name for c, name in enumerate(constraints.names) if c not in numbers]:
        raise InputError(f"the list of {what} leaves out {', '.join(map(repr, missing))}")
    return tuple(numbers[c] for c in range(len(constraints)))


@dataclass(frozen=True)
class SamplingClaim(Claim):
    """The JSON of a fitted sampling grammar, which only a higher layer can evaluate."""

    fields: Mapping[str, Any]
    strata: GrammarClaim | None
    """Its strata, if it has any. They are the claim where each input has one winner."""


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
class LanguagesClaim(Claim):
    """The claim that these are all the languages of the typology."""

    languages: tuple[Mapping[str, str], ...]
    """Each language's output for each input, among any other columns of its row."""
    in_ot: tuple[bool, ...]
    """For each, whether a ranking is said to give it, and not only Harmonic Grammar's weights."""


@dataclass(frozen=True)
class BasisClaim(Claim):
    """The claim that these ERCs allow exactly the rankings that fit the data."""

    ercs: ERCSet
    partial: bool = False
    """Whether they are a partial ranking, which claims only that the rankings they allow fit."""
