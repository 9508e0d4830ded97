"""Simulated annealing over fitting rankings, for a small inventory where a proof is far off."""

from typing import Any

import numpy as np

from otsolve.core.jit import atomic_read
from otsolve.core.limits import supervise
from otsolve.restrictive.inventories.packing import Packed, inlined, keep_best, kernel, marks_any
from otsolve.restrictive.inventories.rich_base import Order

_MOVES_PER_PAIR = 50
_MOST_WORK = 10**8
"""Moves times rows."""
_FIRST_HEAT = 0.25
"""As a share of the square root of the number of forms."""


def anneal(base: Packed, start: Order, seed: int, progress: str) -> list[int]:
    """The order with the fewest forms on a walk that moves one constraint at a time."""
    best, stop = np.array(start, np.int64), np.zeros(1, np.int64)
    pairs = len(best) ** 2
    moves = min(_MOVES_PER_PAIR * pairs, _MOST_WORK // (len(base.contests) + pairs))
    heat = _FIRST_HEAT * len(base.certain) ** 0.5
    supervise(
        [lambda: _walk(base, best, moves, heat, seed % 2**32, stop)],
        lambda: stop.fill(1),
        lambda: progress,
    )
    return best.tolist()


@inlined
def _make_fit(base: Packed, order: Any, live: Any) -> None:
    """At each place in turn, put the first constraint that no unsatisfied ERC marks L."""
    for word in range(len(live)):
        live[word] = ~np.uint64(0)
    for place in range(len(order)):
        at = place
        while marks_any(base.l_rows[order[place]], live):
            at += 1
            order[place], order[at] = order[at], order[place]
        for word in range(len(live)):
            live[word] &= ~base.w_rows[order[place], word]


@inlined
def _count_forms(base: Packed, order: Any, rivals: Any, seen: Any) -> int:
    total = begin = 0
    for form in range(len(seen)):
        seen[form] = base.certain[form]
        total += seen[form]
    while begin < len(base.contests):
        end = begin + 1 + base.contests[begin]
        count = keep_best(base.marks[order[0]], base.contests, begin + 1, end, rivals, 0)
        for place in range(1, len(order)):
            if count == 1:
                break
            count = keep_best(base.marks[order[place]], rivals, 0, count, rivals, 0)
        for at in range(count):
            total += not seen[base.forms[rivals[at]]]
            seen[base.forms[rivals[at]]] = True
        begin = end
    return total


@kernel
def _walk(base: Packed, best: Any, moves: int, heat: float, seed: int, stop: Any) -> None:
    np.random.seed(seed)  # Numba's own generator, and this thread's alone.
    size, order, trial = len(best), best.copy(), best.copy()
    live, seen = np.empty(base.w_rows.shape[1], np.uint64), base.certain.copy()
    rivals = np.empty(len(base.forms), np.uint32)
    fewest = current = len(seen) + 1
    for move in range(moves):
        if atomic_read(stop, 0):
            return
        for at in range(size):
            trial[at] = order[at]
        at, to = np.random.randint(size), np.random.randint(size)
        while at != to:
            beside = at + 1 if at < to else at - 1
            trial[at], trial[beside] = trial[beside], trial[at]
            at = beside
        _make_fit(base, trial, live)
        count = _count_forms(base, trial, rivals, seen)
        if count <= current - heat * (1 - move / moves) * np.log(np.random.random()):
            order, trial, current = trial, order, count
            if count < fewest:
                fewest = count
                for at in range(size):
                    best[at] = order[at]
