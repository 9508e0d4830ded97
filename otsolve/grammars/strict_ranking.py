"""Classical OT: one ranking, under strict domination."""

from dataclasses import dataclass
from fractions import Fraction

from otsolve.core.candidates import CandidateTable, Indices
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Observation
from otsolve.grammars.grammar import Grammar, equal_shares


@dataclass(frozen=True)
class StrictRanking(Grammar):
    """A ranking as a grammar. Constraints that share a stratum apply in column order.

    Examples
    --------
    >>> from otsolve import Constraints
    >>> grammar = StrictRanking(Ranking.parse("NoCoda >> Max", Constraints(["Max", "NoCoda"])))
    >>> grammar.probabilities(CandidateTable.stack([[[1, 0], [0, 1]]], 2))
    [Fraction(1, 1), Fraction(0, 1)]
    """

    ranking: Ranking
    """The strata."""
    needs = theory = "ot"
    is_categorical = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "constraints", self.ranking.constraints)

    def __str__(self) -> str:
        return str(self.ranking)

    def as_ranking(self) -> Ranking:
        return self.ranking

    def most_probable(self, table: CandidateTable) -> Indices:
        return table.optimal(self.ranking.order)

    def probabilities(self, table: CandidateTable) -> list[Fraction]:
        return equal_shares(table, self.most_probable(table))


def best_parse(observation: Observation, ranking: Ranking) -> int:
    """The row of the parse that beats an observed form's others, with ties in column order."""
    marks, order = observation.tableau.violations, list(ranking.order)
    return min(observation.parses, key=lambda row: marks[row, order].tolist())
