"""Find the smallest inventory, the minimal ones and all the optima, under any analysis."""

from collections.abc import Iterator
from dataclasses import replace

from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.logic.analyses import AnalysisSearch
from otsolve.restrictive import inventories
from otsolve.restrictive.inventories import Inventory, SmallestInventory
from otsolve.restrictive.inventories.smallest import check_base
from otsolve.restrictive.mu.arrangements import MOST_LISTED, optimal_arrangements
from otsolve.restrictive.optima import Optimum, minimise
from otsolve.utils.bits import members
from otsolve.utils.errors import CheckFailed, Stopped


def smallest_inventory(
    data: Problem | AnalysisSearch, seed: int | None = None
) -> SmallestInventory:
    """Return the smallest inventory under any analysis of consistent data."""
    search = AnalysisSearch(data) if isinstance(data, Problem) else data
    best, unavoidable, analyses = None, set(search.problem.tableaux.table.forms), 0
    try:
        for analysis in search:
            analyses += 1
            found = inventories.smallest_inventory(analysis.problem, seed=seed)
            if best is None or _size_and_mu(found) < _size_and_mu(best):
                best, parsed = found, analysis.problem
            unavoidable.intersection_update(found.unavoidable)
            if found.stopped and search.has_choices:
                raise Stopped(found.stopped)
    except Stopped as stop:
        if best is None:
            raise
        # Of the analyses not reached, all that is known is that they have the observed forms.
        heard_as = search.problem.tableaux.heard_as
        observed = len({heard_as.get(o.overt, o.overt) for o in search.problem.observations})
        return SmallestInventory(best.inventory, observed, 0, (), stop.reason)
    assert best
    best = replace(best, unavoidable=tuple(f for f in best.unavoidable if f in unavoidable))
    if not (lengths := parsed.tableaux.base_lengths):
        return best
    length = max(lengths.values())
    # A shorter base might favour another analysis, so checking this one would prove nothing.
    if analyses > 1 or best.stopped:
        return replace(best, base=inventories.BaseCheck(length))
    return replace(best, base=check_base(parsed, best.inventory, length, seed))


def _size_and_mu(found: SmallestInventory) -> tuple[int, int]:
    return len(found.inventory.forms), found.inventory.ranking.mu


def minimal_inventories(search: AnalysisSearch) -> Iterator[Inventory]:
    """Yield each inventory, under any analysis, that has no other properly inside it."""
    if search.first and not search.has_choices:  # Each is then final as soon as it is found.
        yield from inventories.minimal_inventories(search.first.problem)
        return
    found = {
        frozenset(inventory.forms): inventory
        for analysis in search
        for inventory in inventories.minimal_inventories(analysis.problem)
    }
    yield from (found[forms] for forms in found if not any(other < forms for other in found))


def all_optima(search: AnalysisSearch, best: Optimum) -> tuple[int | None, tuple[Ranking, ...]]:
    """Count and list the optimal arrangements of the Fs among the Ms, under any analysis.

    Several analyses can have the same arrangement, so their counts do not add. If they have too
    many to list, the count is None.
    """
    listed: dict[frozenset[tuple[int, int]], Ranking] = {}
    is_complete, counts = True, []
    for analysis in search:
        own = minimise(analysis.ercs, best.measure) if search.has_choices else best
        assert own
        if own.stopped:
            raise Stopped(own.stopped)
        if own.cost < best.cost:
            raise CheckFailed(f"an analysis costs {tuple(own.cost)}, which is below the optimum")
        if own.cost == best.cost:
            count, rankings = optimal_arrangements(analysis.ercs, own.value, best.measure)
            is_complete &= count == len(rankings)
            counts.append(count)
            listed |= {_arrangement(ranking): ranking for ranking in rankings}
    total = len(listed) if is_complete else counts[0] if len(counts) == 1 else None
    return total, tuple(listed.values())[:MOST_LISTED]


def _arrangement(ranking: Ranking) -> frozenset[tuple[int, int]]:
    """Each M with the set of the Fs above it."""
    faithfulness, above, pairs = ranking.constraints.faithfulness, 0, set()
    for level in ranking.levels:
        pairs |= {(m, above) for m in members(level & ~faithfulness)}
        above |= level & faithfulness
    return frozenset(pairs)
