"""Count and draw the rankings that fit data which may have hidden structure.

Analyses share no ranking, so their counts add. Where they are too many to list, the search of
:mod:`otsolve.counting.overt_search` counts without telling them apart.
"""

from bisect import bisect_right
from collections import Counter
from itertools import accumulate
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.problems import Problem, distinct_parses
from otsolve.counting.exact import count_rankings
from otsolve.counting.model_counting import count_models
from otsolve.counting.overt_search import OvertSearch
from otsolve.encoding.cnf import SelectorEncoding
from otsolve.encoding.sat import SATSolver
from otsolve.logic.analyses import Analysis, AnalysisSearch
from otsolve.runtime.limits import checkpoint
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


class AnalysisSampler:
    """Draws fitting rankings uniformly: an analysis by its share, then one of its rankings."""

    def __init__(self, analyses: list[Analysis]) -> None:
        self._analyses = analyses
        self._totals = list(accumulate(count_rankings(each.ercs) for each in analyses))
        self.rankings = printable(self._totals[-1])

    def draw(self, n: int, rng: np.random.Generator) -> NDArray[np.int64]:
        """Return ``n`` rankings, each a row of column positions from the top."""
        from otsolve.counting.uniform import UniformSampler

        random = Random(int(rng.integers(2**63)))  # Unlike NumPy's, it draws integers of any size.
        picks = [bisect_right(self._totals, random.randrange(self.rankings)) for _ in range(n)]
        orders, picked = np.empty((n, self._analyses[0].ercs.size), np.int64), np.array(picks)
        for pick, times in Counter(picks).items():
            checkpoint()
            orders[picked == pick] = UniformSampler(self._analyses[pick].ercs).draw(times, rng)
        return orders


def sampler_of(search: AnalysisSearch) -> AnalysisSampler | OvertSearch:
    """Return an exactly uniform sampler of the rankings that fit consistent data."""
    analyses = search.listed()
    return OvertSearch(search) if analyses is None else AnalysisSampler(analyses)
