"""Dijkstra's search over sets of placed Fs, which answers for a few Fs before a solver loads."""

from heapq import heappop, heappush

from otsolve.core.rcd import all_rows, closure
from otsolve.restrictive.mu.presolve import Reduced

MOST_FS = 13
"""At most 2^13 sets, which take less time than importing Numba."""


def best_first(reduced: Reduced) -> tuple[int, tuple[int, ...]]:
    """The least μ_PT, and an order of Fs that attains it."""
    ercs, seen = reduced.ercs, set()
    start = ercs.constraints.markedness, sum(reduced.weights), all_rows(ercs)
    # An entry's cost already includes its next F, which pays for every M still waiting.
    heap: list[tuple[int, tuple[int, ...], int, tuple[int, int, int]]] = [(start[1], (), 0, start)]
    while True:
        cost, order, placed, (waiting, weight, live) = heappop(heap)
        if not waiting:
            return cost, order
        for f in range(reduced.fs):
            after = placed | 1 << f
            # The first path to a set is its cheapest, as the last step's price is already counted.
            if after in seen or not ercs.w_rows[f] & live or ercs.l_rows[f] & live:
                continue
            seen.add(after)
            _, freed, rows = closure(ercs, waiting, live & ~ercs.w_rows[f])
            left = weight - reduced.weight(freed)
            heappush(heap, (cost + left, (*order, f), after, (waiting & ~freed, left, rows)))
