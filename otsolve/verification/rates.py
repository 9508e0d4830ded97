"""Compare the probability that a grammar gives each winner with its share in the data."""

from dataclasses import dataclass

import numpy as np

from otsolve.core.bits import to_matrix
from otsolve.core.candidates import CandidateTable
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.problems import Problem
from otsolve.core.tableaux import Observation
from otsolve.grammars import Grammar
from otsolve.verification.verdicts import Failure


@dataclass(frozen=True)
class Rate:
    """How often a winner occurs in the data, and how often the grammar gives it."""

    winner: str
    """The label of the winner, or of a row of an ERC table."""
    observed: float
    """Its share of its input's frequency."""
    rate: float
    """Its probability under the grammar."""

    def falls_short(self, tolerance: float) -> bool:
        """Whether the rate is more than ``tolerance`` below the observed share."""
        return round(self.observed - self.rate, 9) > tolerance


def winner_rates(
    problem: Problem, grammar: Grammar, tolerance: float
) -> tuple[list[Rate], list[Failure]]:
    """Each winner's rate and, for each that falls short, the pair with its likeliest loser.

    Candidates with equal violations count as one.

    >>> from otsolve.formats.loading import load
    >>> from otsolve.grammars import RankingValues
    >>> problem = load(["WL"])
    >>> grammar = RankingValues([100.1, 100], problem.constraints, noise=2)
    >>> round(winner_rates(problem, grammar, 0.05)[0][0].rate, 1)
    0.5
    """
    if isinstance(data := problem.data, ERCSet) and grammar.as_ranking():
        chances = list(map(float, grammar.probabilities(_as_table(data))[::2]))
        rates = [
            Rate(label, 1.0, chance if erc.l else 1.0)
            for label, erc, chance in zip(data.origins, data, chances, strict=True)
        ]
        return rates, [
            _failure(rate.winner, erc, 1 - rate.rate)
            for rate, erc in zip(rates, data, strict=True)
            if rate.falls_short(tolerance)
        ]
    table, rates, failures = problem.observed_table, [], []
    by_input = np.split(np.array(grammar.group_probabilities(table)), table.starts[1:-1])
    for each, own in zip(problem.observations, by_input, strict=False):
        rates.append(Rate(str(each), _observed_share(each), own[each.winner].item()))
        if rates[-1].falls_short(tolerance):
            losers = zip(each.ercs(), np.delete(own, each.winner).tolist(), strict=True)
            erc, chance = max(losers, key=lambda loser: loser[1] * bool(loser[0].w | loser[0].l))
            failures.append(_failure(str(erc.origin), erc, chance))
    return rates, failures


def _observed_share(observation: Observation) -> float:
    tableau = observation.tableau
    marks = tableau.violations[observation.winner].tobytes()
    equals = (row for row in tableau.observed if tableau.violations[row].tobytes() == marks)
    return sum(tableau.frequencies[row] for row in equals) / sum(tableau.frequencies)


def _failure(pair: str, erc: ERC, chance: float) -> Failure:
    return Failure(pair, f"the loser wins {chance:.1%} of the time", erc)


def _as_table(ercs: ERCSet) -> CandidateTable:
    """Each ERC as a tableau whose winner violates the Ls and whose loser violates the Ws."""
    marks = to_matrix([mask for erc in ercs for mask in (erc.l, erc.w)], ercs.size)
    return CandidateTable(marks.view(np.int8), np.arange(0, len(marks) + 1, 2))
