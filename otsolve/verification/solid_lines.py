"""Where a tableau may have a solid line: between constraints whose ranking the data force."""

from collections.abc import Sequence
from itertools import pairwise

from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.logic.analyses import AnalysisSearch
from otsolve.utils.bits import members
from otsolve.verification.refinements import dominations, forced_dominations


def forced_within(ranking: Ranking, problem: Problem) -> tuple[int, ...]:
    """For each constraint, those below it here that are below it in every ranking that fits.

    The data must be consistent. If their analyses are too many to list, only the rankings that
    follow before any choice of parses are found.
    """
    search, below = AnalysisSearch(problem), dominations(ranking)
    sets = [analysis.ercs for analysis in search.listed() or ()] or [search.forced]
    return tuple(forced & below[c] for c, forced in enumerate(forced_dominations(*sets)))


def arranged(ranking: Ranking, solid: Sequence[int], shown: int) -> Ranking:
    """A refinement in which constraints that get a solid line are neighbours, where they can be.

    Only the constraints of the set ``shown`` are moved.

    >>> from otsolve import Constraints
    >>> print(arranged(Ranking.parse("{A, B} >> C", Constraints("ABC")), [0b100, 0, 0], 0b111))
    B >> A >> C
    """
    strata = [list(members(level)) for level in ranking.levels]
    visible = [stratum for stratum in strata if any(shown >> c & 1 for c in stratum)]
    first = None  # The constraint that was moved to the front of the upper stratum.
    for upper, lower in pairwise(visible):
        highs = [c for c in reversed(upper) if shown >> c & 1]
        highs = [c for c in highs if c != first] or highs
        pairs = ((high, low) for high in highs for low in lower if (solid[high] & shown) >> low & 1)
        last, first = next(pairs, (None, None))
        if last is not None and first is not None:
            upper.append(upper.pop(upper.index(last)))
            lower.insert(0, lower.pop(lower.index(first)))
    return Ranking.from_order((c for stratum in strata for c in stratum), ranking.constraints)
