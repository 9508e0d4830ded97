"""Count the rankings that fit data which may have hidden structure.

Analyses share no ranking, so their counts add. Where they are too many to list, the search of
:mod:`otsolve.counting.overt_search` counts without telling them apart.
"""

from typing import NamedTuple

from otsolve.core.problems import Problem, distinct_parses
from otsolve.counting.exact import count_rankings
from otsolve.counting.model_counting import count_models
from otsolve.counting.overt_search import OvertSearch
from otsolve.encoding.cnf import SelectorEncoding
from otsolve.encoding.sat import SATSolver
from otsolve.logic.analyses import Analysis, AnalysisSearch
from otsolve.utils.numerals import printable


class Counts(NamedTuple):
    """The number of rankings that fit, and how they divide among the analyses."""

    rankings: int
    by_analysis: list[tuple[Analysis, int]] | None
    """Each analysis with its rankings, or None if there are too many analyses to list."""


def count_fitting(data: Problem | AnalysisSearch) -> Counts:
    """Return the number of rankings under which some parse of every observed form is optimal."""
    search = AnalysisSearch(data) if isinstance(data, Problem) else data
    if (analyses := search.listed()) is None:
        return Counts(OvertSearch(search).rankings, None)
    counts = [(analysis, count_rankings(analysis.ercs)) for analysis in analyses]
    return Counts(printable(sum(rankings for _, rankings in counts)), counts)


def count_by_sat(problem: Problem) -> int:
    """Return the same number by SAT solving alone, which also finds the analyses."""
    if not problem.choices:
        return count_models(problem.certain)
    encoding = SelectorEncoding(problem)
    solver, rankings = SATSolver(encoding.formula()), 0
    while (model := solver.model()) is not None:
        ercs, chosen = list(problem.given), []
        for each, selectors in zip(problem.observations, encoding.selectors, strict=True):
            for row, selector in zip(distinct_parses(each), selectors, strict=True):
                if selector in model:
                    ercs += each.tableau.ercs(row)
                    chosen.append(selector)
        rankings += count_models(problem.given.with_rows(ercs))
        solver.add([-selector for selector in chosen])
    return printable(rankings)
