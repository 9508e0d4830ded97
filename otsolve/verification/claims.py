"""The kinds of claim that ``verify`` can judge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal, Self

from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import Ranking
from otsolve.grammars import Grammar, StrictRanking

Quantity = Literal["rankings", "volume", "languages", "inventories"]


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A statement about some data, with a label for messages and notes on how it was read."""

    label: str = ""
    notes: tuple[str, ...] = ()

    @property
    def uses_winners(self) -> bool:
        """Whether the verdict on it depends on the observed winners."""
        return True


@dataclass(frozen=True)
class GrammarClaim(Claim):
    """The claim that a grammar fits the data."""

    grammar: Grammar
    weights: Sequence[Any] | None = None
    """The weights that the grammar was made from, if any."""
    framework: str | None = None
    """The name of the theory of those weights."""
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
    sampled: Grammar | None = None
    """The sampling grammar that was fitted as these strata. It is the claim where data vary."""

    @classmethod
    def from_ranking(cls, ranking: Ranking, **fields: Any) -> Self:
        """The claim that these strata fit."""
        return cls(StrictRanking(ranking), **fields)

    @classmethod
    def from_grammar(cls, grammar: Grammar) -> Self:
        """The claim that this grammar fits, with any weights that it has."""
        weights = grammar.as_weights()
        return cls(grammar) if weights is None else cls(grammar, tuple(weights), grammar.theory)

    def for_data(self, varies: bool) -> Self:
        """The claim with its sampling grammar in place of its strata, if the data vary."""
        return replace(self, grammar=self.sampled) if varies and self.sampled else self

    @property
    def uses_winners(self) -> bool:
        return self.outputs is None


@dataclass(frozen=True)
class NoRankingClaim(Claim):
    """The claim that no ranking fits the data."""


@dataclass(frozen=True)
class CountClaim(Claim):
    """A claimed number of fitting rankings, r-volume, or number of languages or inventories."""

    figures: Mapping[Quantity, Fraction]

    @property
    def uses_winners(self) -> bool:
        return not self.figures.keys() <= {"languages", "inventories"}


@dataclass(frozen=True)
class LanguagesClaim(Claim):
    """The claim that these are all the languages of the typology."""

    languages: tuple[Mapping[str, str], ...]
    """Each language's output for each input, among any other columns of its row."""
    in_ot: tuple[bool, ...]
    """For each, whether a ranking is said to give it, and not only Harmonic Grammar's weights."""
    uses_winners = False


@dataclass(frozen=True)
class BasisClaim(Claim):
    """The claim that these ERCs allow exactly the rankings that fit the data."""

    ercs: ERCSet
    partial: bool = False
    """Whether they are a partial ranking, which claims only that the rankings they allow fit."""
