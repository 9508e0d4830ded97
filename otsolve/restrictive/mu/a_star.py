"""A* search (Hart, Nilsson and Raphael 1968) over sets of placed Fs, in plain Python.

A state is a set of Fs, with every M placed that they free. A step adds one F, and each M still
unplaced pays the rise in the set's price. The cheapest path to a state that leaves no M is the
best order. Unlike the beam search this takes any measure, and needs no compiled code.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from heapq import heappop, heappush

from otsolve.core.rcd import all_rows, run_rcd
from otsolve.restrictive.mu.order_search import OrderSearch
from otsolve.restrictive.mu.presolve import ReducedProblem
from otsolve.runtime.limits import checkpoint

OptimalSteps = dict[int, set[int]]
"""For each set of Fs in some optimal order, the sets that the next block of Fs can make of it."""


@dataclass(slots=True)
class _State:
    fs: int
    waiting: int
    """The Ms still unplaced."""
    weight: int
    """Their total weight."""
    live: int
    """The rows not yet satisfied."""
    price: int
    score: int
    """Of the cheapest known paths to here."""
    parents: list["_State"]
    """The states before this one on those paths."""


def is_small(reduced: ReducedProblem) -> bool:
    """Whether this search alone is likely to finish before the beam search could load Numba.

    With specific Fs the beam search has more to do, and needs this search afterwards too.
    """
    return reduced.fs <= (16 if reduced.measure.specifics else 13)


def solve(search: OrderSearch, allowed: Callable[[int], bool] | None = None) -> None:
    """Prove the best order, or raise ``Stopped``. Only ``allowed`` sets of Fs are tried."""
    if state := next(_final_states(search, search.best.cost - 1, allowed), None):
        order = []
        while state.parents:
            order.append((state.fs ^ state.parents[0].fs).bit_length() - 1)
            state = state.parents[0]
        search.offer(reversed(order))
    search.prove(search.best.cost)


def optimal_steps(
    search: OrderSearch, allowed: Callable[[int], bool] | None = None
) -> OptimalSteps:
    """Return the steps of every order that scores ``search.best.cost``, which must be the least."""
    ends = list(_final_states(search, search.best.cost, allowed))
    steps: OptimalSteps = {end.fs: set() for end in ends}
    # Walk back from the end of each block, through the states that leave the same Ms.
    stack = [(end.fs, parent) for end in ends for parent in end.parents]
    seen = set()
    while stack:
        checkpoint("Counting the optima")
        block_end, state = stack.pop()
        if (block_end, state.fs) in seen:
            continue
        seen.add((block_end, state.fs))
        if not state.fs:
            steps.setdefault(0, set()).add(block_end)
        for parent in state.parents:
            if parent.waiting == state.waiting:
                stack.append((block_end, parent))
            else:
                steps.setdefault(state.fs, set()).add(block_end)
                stack.append((state.fs, parent))
    return steps


def _final_states(
    search: OrderSearch, limit: int, allowed: Callable[[int], bool] | None
) -> Iterator[_State]:
    """Yield the states that leave no M and score at most ``limit``, the cheapest first."""
    reduced, ercs = search.reduced, search.reduced.ercs
    least_rise = reduced.measure.coefficients[1]
    start = _State(0, ercs.constraints.markedness, sum(reduced.weights), all_rows(ercs), 0, 0, [])
    states, heap, expanded = {0: start}, [(least_rise * start.weight, 0)], 0
    while heap:
        bound, fs = heappop(heap)
        state = states[fs]
        if bound > state.score + least_rise * state.weight:
            continue  # A cheaper path has been found since.
        search.prove(min(bound, search.best.cost))
        if (expanded := expanded + 1) % 256 == 0:
            checkpoint(str(search))
        if not state.waiting:
            yield state
            continue
        for f in range(reduced.fs):
            if not ercs.w_rows[f] & state.live or ercs.l_rows[f] & state.live:
                continue
            if (after := states.get(more := fs | 1 << f)) is None:
                if allowed and not allowed(more):
                    continue
                _, freed, live = run_rcd(ercs, state.waiting, state.live & ~ercs.w_rows[f])
                left, weight = state.waiting & ~freed, state.weight - reduced.weight(freed)
                after = _State(more, left, weight, live, reduced.price(more), limit + 1, [])
                states[more] = after
            score = state.score + state.weight * (after.price - state.price)
            if score == after.score:
                after.parents.append(state)
            elif score < after.score and (bound := score + least_rise * after.weight) <= limit:
                after.score, after.parents = score, [state]
                heappush(heap, (bound, more))
