"""Count and list every optimal arrangement of the Fs among the Ms."""

from collections.abc import Iterator
from itertools import islice

from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import Ranking
from otsolve.restrictive.measures import PLAIN_MU, Measure
from otsolve.restrictive.mu import a_star
from otsolve.restrictive.mu.beam import beam_engine
from otsolve.restrictive.mu.order_search import OrderSearch
from otsolve.restrictive.mu.presolve import presolve
from otsolve.restrictive.strata import stratify
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import members
from otsolve.utils.errors import CheckFailed

MOST_LISTED = 10_000
"""n Fs that each free one M have n! arrangements, so beyond this they are only counted."""


def optimal_arrangements(
    ercs: ERCSet, best: Ranking, measure: Measure = PLAIN_MU
) -> tuple[int, tuple[Ranking, ...]]:
    """Count and list the arrangements that cost as much as ``best``, which must be optimal.

    Two rankings have the same arrangement if they put the same Fs above each M.

    >>> ercs = ERCSet(["WWL"], ["Max", "Dep", "NoCoda"])
    >>> count, listed = optimal_arrangements(ercs, Ranking.from_order([0, 2, 1], ercs.constraints))
    >>> count, [str(ranking) for ranking in listed]
    (2, ['Max >> NoCoda >> Dep', 'Dep >> NoCoda >> Max'])
    """
    reduced = presolve(ercs, measure, keep_ties=True)
    search = OrderSearch.start(reduced, best.order)
    beam = beam_engine(search)
    steps = beam.optimal_steps() if beam else a_star.optimal_steps(search)
    listed = []
    for order in islice(_orders(steps), MOST_LISTED):
        checkpoint("Listing the optima")
        listed.append(stratify(ercs, (reduced.columns[f] for f in order)))
    if {measure.score(ranking) for ranking in listed} != {measure.score(best)}:
        raise CheckFailed(
            f"listing the optima does not confirm the least score, {search.best.cost}"
        )
    ways: dict[int, int] = {}
    for placed in sorted(steps, key=int.bit_count, reverse=True):
        ways[placed] = sum(ways[after] for after in steps[placed]) or 1
    return ways[0], tuple(listed)


def _orders(steps: a_star.OptimalSteps) -> Iterator[tuple[int, ...]]:
    """Yield the order of the constraints along each path of optimal steps."""
    stack: list[tuple[int, tuple[int, ...]]] = [(0, ())]
    while stack:
        placed, order = stack.pop()
        if not steps[placed]:
            yield order
        for after in sorted(steps[placed], reverse=True):
            stack.append((after, (*order, *members(after & ~placed))))
