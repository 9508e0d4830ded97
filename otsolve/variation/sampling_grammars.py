"""Sampling grammars: each output comes from a ranking drawn at random (Riggle 2010, §4.4)."""

from abc import abstractmethod
from collections import Counter, abc
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, groupby
from math import inf
from operator import mul
from typing import Self, TypeAlias

from otsolve.core.candidates import CandidateTable
from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import Ranking
from otsolve.core.rcd import is_consistent, run_rcd
from otsolve.grammars.grammar import Grammar
from otsolve.languages.typology_problem import group_ercs, possible_groups
from otsolve.logic.antimatroids import order_type
from otsolve.runtime.limits import checkpoint
from otsolve.utils.errors import InputError
from otsolve.utils.numerals import printable
from otsolve.utils.records import Record
from otsolve.variation.counted_rates import CountedRates, stacked
from otsolve.variation.stratified_rates import StratifiedRates

Rankings: TypeAlias = abc.Iterable[Ranking | str] | abc.Mapping[Ranking | str, float]
"""Total orders, whose repeats count, or a weight for each."""

_LARGEST_TO_COUNT = 12


class SamplingGrammar(Grammar, Record):
    """A probability distribution over total orders of the constraints.

    Its JSON is what :func:`grammar_from_json` needs in order to rebuild it.
    """

    needs, theory = "ot", "sampling"

    @abstractmethod
    def shares(self, table: CandidateTable) -> tuple[int, list[Fraction]]:
        """The number of distinct rankings, and the probability that each group of rows wins."""

    def probabilities(self, table: CandidateTable) -> list[Fraction]:
        return row_probabilities(table, self.shares(table)[1])


def row_probabilities(table: CandidateTable, shares: list[Fraction]) -> list[Fraction]:
    """Each group's share, divided equally among its rows."""
    return [shares[group] / len(table.group_rows[group]) for group in table.group_of]


@dataclass(frozen=True)
class ERCGrammar(SamplingGrammar):
    """A grammar in which all the rankings that satisfy some ERCs are equally likely.

    Strata and partial orders are special cases.

    Examples
    --------
    >>> table = CandidateTable.stack([[[0, 1, 0], [0, 0, 1]]], 3)
    >>> ERCGrammar(ERCSet(["WLe"])).probabilities(table)
    [Fraction(2, 3), Fraction(1, 3)]
    """

    json_fields = "erc_sets"

    ercs: ERCSet
    """The ERCs."""
    given: ERCSet | None = None
    """Further ERCs to satisfy. Large strata are quicker to count if these are kept apart."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "constraints", self.ercs.constraints)
        if not is_consistent(self.ercs + (self.given or [])):
            raise InputError("no ranking satisfies the grammar, so none can be drawn from it")

    @property
    def erc_sets(self) -> list[tuple[str, ...]]:
        """The text of all its ERCs, as one set."""
        return [(self.ercs + (self.given or [])).informative().texts]

    def shares(self, table: CandidateTable) -> tuple[int, list[Fraction]]:
        given = self.given or self.ercs.with_rows([])
        ercs, input_of = self.ercs + given, table.merged.input_of.tolist()
        possible = possible_groups(table, ercs)
        by_input = (list(own) for _, own in groupby(possible, input_of.__getitem__))
        contests = [own for own in by_input if len(own) > 1]
        varying = list(chain.from_iterable(contests))
        # A group that beats all those that can win beats the rest too.
        rivals = CandidateTable.stack([table.merged.violations[own] for own in contests], ercs.size)
        conditions = (group_ercs(rivals, group) for group in range(len(varying)))
        levels = run_rcd(self.ercs).rounds
        if ercs.size > _LARGEST_TO_COUNT and levels[1:] and order_type(self.ercs) == "weak order":
            # The general counter would reduce the ERCs of these strata again for each variant.
            total, *counts = StratifiedRates(conditions, given).counts(levels)
        else:
            free = stacked([()], ercs.size)
            total, *counts = CountedRates(conditions, ercs).counts(free)[0].tolist()
        winning = dict.fromkeys(possible, total) | dict(zip(varying, counts, strict=True))
        shares = (Fraction(winning.get(group, 0), total) for group in range(len(input_of)))
        return printable(total), list(map(printable, shares))


@dataclass(frozen=True)
class DisjointUnion(SamplingGrammar):
    """A grammar that draws equally from the rankings of several ERC sets that share none.

    The analyses of data with hidden structure are such sets.

    Examples
    --------
    >>> either = DisjointUnion((ERCGrammar(ERCSet(["WLL"])), ERCGrammar(ERCSet(["LWe"]))))
    >>> either.shares(CandidateTable.stack([[[0, 1, 0], [1, 0, 0]]], 3))
    (5, [Fraction(2, 5), Fraction(3, 5)])
    """

    json_fields = "erc_sets"

    parts: tuple[ERCGrammar, ...]
    """The grammar of each set."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "constraints", self.parts[0].constraints)

    @property
    def erc_sets(self) -> list[tuple[str, ...]]:
        """The text of each part's ERCs."""
        return [part.erc_sets[0] for part in self.parts]

    def shares(self, table: CandidateTable) -> tuple[int, list[Fraction]]:
        sizes, shares = zip(*(part.shares(table) for part in self.parts), strict=True)
        total = sum(sizes)
        by_group = (Fraction(sum(map(mul, sizes, own)), total) for own in zip(*shares, strict=True))
        return printable(total), list(map(printable, by_group))


class RankingMultiset(SamplingGrammar):
    """A grammar that draws from listed total orders, in proportion to their weights.

    Parameters
    ----------
    rankings : list or dict
        Rankings or their text, whose repeats count, or a weight for each.
    constraints : Constraints

    Examples
    --------
    >>> grammar = RankingMultiset({"C1 >> C2": 3, "C2 >> C1": 1}, Constraints.numbered(2))
    >>> grammar.probabilities(CandidateTable.stack([[[0, 1], [1, 0]]], 2))
    [Fraction(3, 4), Fraction(1, 4)]
    """

    json_fields = "rankings"

    weights: dict[Ranking, Fraction]
    """The weight of each distinct ranking."""

    def __init__(self, rankings: Rankings, constraints: Constraints) -> None:
        self.constraints, self.weights = constraints, {}
        for text, weight in Counter([rankings] if isinstance(rankings, str) else rankings).items():
            ranking = Ranking.parse(str(text), constraints)
            if len(ranking.levels) < len(constraints):
                raise InputError(f"a ranking in a set cannot have ties, as {ranking} has")
            if not 0 <= weight < inf:
                raise InputError(f"the weight of {ranking} must be from 0 up, not {weight}")
            self.weights[ranking] = self.weights.get(ranking, 0) + Fraction(str(weight))
        if not any(self.weights.values()):
            raise InputError("the set has no ranking to draw")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RankingMultiset) and self.weights == other.weights

    def __hash__(self) -> int:
        return hash(frozenset(self.weights.items()))

    @property
    def rankings(self) -> dict[str, Fraction]:
        """The weight of each distinct ranking, by its text."""
        return {str(ranking): weight for ranking, weight in self.weights.items()}

    def satisfying(self, given: ERCSet) -> Self:
        """This grammar, after checking that each of its rankings satisfies the given ERCs."""
        for ranking in self.weights:
            if broken := ranking.failures(given):
                raise InputError(f"{ranking} breaks the given {given.with_rows(broken).origins[0]}")
        return self

    def shares(self, table: CandidateTable) -> tuple[int, list[Fraction]]:
        shares, total = [Fraction(0)] * len(table.merged), sum(self.weights.values())
        for ranking, weight in self.weights.items():
            checkpoint()
            for group in table.merged.optimal(ranking.order):
                shares[group] += weight / total
        return len(self.weights), shares
