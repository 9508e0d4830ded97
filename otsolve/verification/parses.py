"""Compare strata with observed forms that have several parses."""

from collections.abc import Iterator
from dataclasses import replace

from otsolve.core.ercs import ERC
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Observation
from otsolve.grammars.strict_ranking import best_parse
from otsolve.runtime.limits import checkpoint
from otsolve.verification import refinements
from otsolve.verification.verdicts import Failure, comparison


def failures(ranking: Ranking, problem: Problem) -> tuple[Failure, ...]:
    """Each loser that beats all the observed parses in some refinement, and any broken given row.

    Different refinements may pick different parses, so no one parse need win in them all.

    >>> from otsolve import Tableau, Tableaux
    >>> marks = [[0, 1], [1, 0], [1, 1]]
    >>> tableau = Tableau("x", ["(a)b", "a(b)", "c"], marks, [1, 1, 0], ["ab", "ab", "c"])
    >>> from otsolve.formats.loading import load
    >>> problem = load(Tableaux([tableau], "AB"))
    >>> failures(Ranking.parse("{A, B}", problem.constraints), problem)
    ()
    """
    pairs = [erc for each in problem.observations for erc in _lost_pairs(ranking, each)]
    return refinements.failures(ranking, problem.given.with_rows([*pairs, *problem.given]))


def _lost_pairs(ranking: Ranking, observation: Observation) -> Iterator[ERC]:
    """The observed form's best parse against each loser that can beat every parse."""
    checkpoint()
    tableau, parses = observation.tableau, observation.parses
    best = best_parse(observation, ranking)
    safe = {tableau.violations[row].tobytes() for row in parses}
    rivals = (row for row in range(len(tableau.candidates)) if row != best)
    for row, erc in zip(rivals, tableau.ercs(best), strict=True):
        if not ranking.satisfies(erc) and tableau.violations[row].tobytes() not in safe:
            against = (comparison(tableau, row, parse) for parse in parses)
            if refinements.fitting_refinement(ranking, refinements.within_strata(ranking, against)):
                yield erc


def among_refinements(ranking: Ranking, problem: Problem) -> Problem:
    """The problem that only the refinements of these strata can fit."""
    return replace(problem, given=problem.given + ranking.ercs())
