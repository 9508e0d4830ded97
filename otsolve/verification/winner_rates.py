"""Compare what a grammar predicts with the observed winners: their rates, or who beats them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import CandidateTable
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.problems import Problem, counted_tableaux
from otsolve.core.tableaux import Observation
from otsolve.grammars import Grammar
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import to_matrix
from otsolve.verification.verdicts import Failure, comparison
from otsolve.weights.likelihood import Frequencies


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
) -> tuple[list[Rate], dict[int, Failure]]:
    """Each winner's rate and, by position if it fails, its pair with the loser most in excess.

    A rate is that of an overt form. A winner that is too rare only because other forms tie with
    it does not fail, since it is among the winners often enough.

    >>> from otsolve.formats.loading import load
    >>> from otsolve.grammars import RankingValues
    >>> problem = load(["WL"])
    >>> grammar = RankingValues([100.1, 100], problem.constraints, noise=2)
    >>> round(winner_rates(problem, grammar, 0.05)[0][0].rate, 1)
    0.5
    """
    if isinstance(data := problem.data, ERCSet) and grammar.as_ranking():
        # Each ERC is a tableau whose winner violates the Ls and whose loser violates the Ws.
        marks = to_matrix([mask for erc in data for mask in (erc.l, erc.w)], data.size)
        wins = list(map(float, grammar.probabilities(_in_pairs(marks.view(np.int8)))[::2]))
        rates = [
            Rate(label, 1.0, chance if erc.l else 1.0)
            for label, erc, chance in zip(data.origins, data, wins, strict=True)
        ]
        return rates, {
            position: _failure(rate.winner, erc, 1 - rate.rate)
            for position, (rate, erc) in enumerate(zip(rates, data, strict=True))
            if rate.falls_short(tolerance)
        }
    heard = tuple(tableau for tableau in problem.tableaux if tableau.observed)
    frequencies = Frequencies.of(replace(problem.tableaux, tableaux=heard))
    table, outcome_of = frequencies.table, frequencies.outcome_of
    chances = np.array(grammar.probabilities(table), float)
    predicted = frequencies.by_outcome(chances)
    observed = frequencies.counts / frequencies.tokens[frequencies.input_of]
    positions = dict.fromkeys(each.position for each in problem.tableaux.observations)
    spans = dict(zip(positions, map(table.rows, range(len(heard))), strict=True))
    rates, failures = [], {}
    for position, each in enumerate(observations_for(problem, grammar)):
        rows = spans[each.position]
        own = outcome_of[rows[each.winner]]
        label = f"{each.input}: {each.overt}" if each.parses[1:] else str(each)
        rates.append(Rate(label, float(observed[own]), float(predicted[own])))
        if not rates[-1].falls_short(tolerance):
            continue
        groups, outcomes = table.group_of[rows], outcome_of[rows]
        tied = np.isin(groups, groups[outcomes == own])
        together = Rate("", observed[np.unique(outcomes[tied])].sum(), chances[rows][tied].sum())
        if together.falls_short(tolerance):
            likelihood = list(zip(chances[rows].round(9), each.tableau.candidates, strict=True))
            excess = (predicted[outcomes] - observed[outcomes]).round(9)
            loser = max(
                np.flatnonzero(~tied).tolist(), key=lambda row: (excess[row], *likelihood[row])
            )
            winner = max(each.parses, key=likelihood.__getitem__)
            erc = comparison(each.tableau, winner, loser)
            failures[position] = _failure(str(erc.origin), erc, predicted[outcomes[loser]])
    return rates, failures


def lost_forms(problem: Problem, grammar: Grammar) -> list[int]:
    """The positions of the observations for which a categorical grammar picks some loser."""
    table = problem.observed_table
    starts = zip(problem.observations, table.starts.tolist(), strict=False)
    parses = [start + row for each, start in starts for row in each.parses]
    picked = grammar.most_probable(table)
    losers = picked[~np.isin(table.group_of[picked], table.group_of[parses])]
    return np.unique(table.input_of[losers]).tolist()


def lost_contests(observation: Observation, grammar: Grammar) -> Iterator[Failure]:
    """The pairs whose loser wins, or would beat or tie with the form's best parse by itself.

    >>> from otsolve import read
    >>> from otsolve.grammars import HarmonicGrammar
    >>> data = read({"in": {"☞ a": {"A": 2}, "b": {"B": 1}}})
    >>> next(lost_contests(data.observations[0], HarmonicGrammar([2, 3], data.constraints))).reason
    "the winner's harmony is -4, and the loser's -3"
    """
    checkpoint()
    tableau, parses = observation.tableau, list(observation.parses)
    marks, rows = tableau.violations, np.arange(len(tableau.candidates))
    best = parses[
        grammar.most_probable(CandidateTable(marks[parses], np.array([0, len(parses)])))[0]
    ]
    contests = _in_pairs(marks[np.column_stack([np.full_like(rows, best), rows]).ravel()])
    picked = np.zeros((len(rows), 2), bool)
    picked.flat[grammar.most_probable(contests)] = True
    picked[grammar.most_probable(tableau.table), 1] = True
    scores = grammar.candidate_values(tableau.table)
    for row in np.flatnonzero(picked[:, 1]).tolist():
        if not (marks[parses] == marks[row]).all(axis=1).any():
            erc = comparison(tableau, best, row)
            yield Failure(str(erc.origin), _why_lost(scores, best, row, picked[row, 0]), erc)


def _why_lost(scores: Mapping[str, Sequence[float]], winner: int, loser: int, ties: bool) -> str:
    """The reason for a failure, by the first column of numbers that the grammar prints."""
    for title, column in scores.items():
        name, ours, theirs = title.lower(), f"{column[winner]:.10g}", f"{column[loser]:.10g}"
        if ties:
            return f"they tie, with a {name} of {ours}"
        return f"the winner's {name} is {ours}, and the loser's {theirs}"
    return "they tie" if ties else "the loser wins"


def observations_for(problem: Problem, grammar: Grammar) -> tuple[Observation, ...]:
    """The observed forms that a grammar must give."""
    return (problem if grammar.is_categorical else counted_tableaux(problem)).observations


def _failure(pair: str, erc: ERC, chance: float) -> Failure:
    return Failure(pair, f"the loser wins {chance:.1%} of the time", erc)


def _in_pairs(marks: NDArray[Any]) -> CandidateTable:
    """A table in which each two rows are the candidates of one input."""
    return CandidateTable(marks, np.arange(0, len(marks) + 1, 2))
