"""Compare the probability that a grammar gives each winner with its share in the data."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from otsolve.core.bits import to_matrix
from otsolve.core.candidates import CandidateTable
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.problems import Problem
from otsolve.core.tableaux import Observation
from otsolve.grammars import Grammar
from otsolve.verification.verdicts import Failure, comparison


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
    """Each winner's rate and, for each that falls short, the pair with the loser most in excess.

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
    observations, rates, failures = observations_for(problem, grammar), [], []
    tableaux = {each.position: each.tableau for each in observations}
    table = CandidateTable.stack(
        [t.violations for t in tableaux.values()], len(problem.constraints)
    )
    spans = dict(zip(tableaux, pairwise(table.starts.tolist()), strict=True))
    chance_of, group_of = list(grammar.group_probabilities(table)), table.group_of.tolist()
    heard: dict[int, list[Observation]] = {}
    for each in problem.tableaux.observations:
        heard.setdefault(each.position, []).append(each)
    for each in observations:
        rows, forms = slice(*spans[each.position]), heard[each.position]
        chances, groups = chance_of[rows], group_of[rows]
        own = {groups[row]: chances[row] for row in each.parses}
        total = sum(form.frequency for form in forms)
        shares = [(form.frequency / total, {groups[row] for row in form.parses}) for form in forms]
        observed = sum(share for share, its in shares if not its.isdisjoint(own))
        rates.append(Rate(str(each), observed, sum(own.values())))
        if rates[-1].falls_short(tolerance):
            loser = max(
                (row for row, group in enumerate(groups) if group not in own),
                key=lambda row: chances[row] - sum(n for n, its in shares if groups[row] in its),
            )
            erc = comparison(each.tableau, max(each.parses, key=chances.__getitem__), loser)
            failures.append(_failure(str(erc.origin), erc, chances[loser]))
    return rates, failures


def takes_variation(problem: Problem, grammar: Grammar) -> bool:
    """Whether the data vary, and the grammar is to be held to all the variants."""
    return bool(problem.varying) and problem.variation == "refuse" and not grammar.is_categorical


def observations_for(problem: Problem, grammar: Grammar) -> tuple[Observation, ...]:
    """The observed forms that a grammar must give."""
    return (problem.tableaux if takes_variation(problem, grammar) else problem).observations


def _failure(pair: str, erc: ERC, chance: float) -> Failure:
    return Failure(pair, f"the loser wins {chance:.1%} of the time", erc)


def _as_table(ercs: ERCSet) -> CandidateTable:
    """Each ERC as a tableau whose winner violates the Ls and whose loser violates the Ws."""
    marks = to_matrix([mask for erc in ercs for mask in (erc.l, erc.w)], ercs.size)
    return CandidateTable(marks.view(np.int8), np.arange(0, len(marks) + 1, 2))
