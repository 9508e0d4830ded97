"""Branch and bound over rankings from the top, for rich bases with no structure to exploit.

The first few constraints decide many inputs, whose forms surface whatever follows. Each undecided
input whose surviving candidates share no form with those, or with each other's, adds one more.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from otsolve.core.jit import atomic_read
from otsolve.core.limits import cores, supervise
from otsolve.restrictive.inventories.packing import Packed, inlined, keep_best, kernel, marks_any

# What is kept for each depth: where its contests end on the stack, the forms that have surfaced,
# μ_PT so far, the Ms still to place, and the next constraint to try.
_END, _FORMS, _MU, _MS, _NEXT = range(5)
_SHARED_DEPTH = 5


class Sweep(NamedTuple):
    order: list[int] | None
    """The best ranking that was met below the limit."""
    work: int
    complete: bool
    """Whether that is the best there is below the limit."""


def sweep(base: Packed, limit: tuple[int, int], patience: int, progress: str) -> Sweep:
    """Look for a fitting ranking whose number of forms and μ_PT, in that order, is below ``limit``.

    Work is counted in the rows that are looked at, and each core gives up after ``patience``.
    """
    shares, stop = cores(), np.zeros(1, np.int64)
    orders = np.zeros((shares, len(base.marks)), np.int64)
    jobs = [
        partial(_explore, base, *limit, share, shares, patience, orders[share], stop)
        for share in range(shares)
    ]
    results = supervise(jobs, lambda: stop.fill(1), lambda: progress)
    best, order = min((result[:2], o) for result, o in zip(results, orders.tolist(), strict=True))
    work = max(result[2] for result in results)
    return Sweep(order if best < limit else None, work, work <= patience)


@inlined
def _narrow(
    base: Packed, marks: Any, stack: Any, begin: int, end: int, seen: Any, trail: Any, forms: int
) -> tuple[int, int, bool]:
    """Apply a constraint to the contests in ``stack[begin:end]``, and stack those still open.

    Returns their end, the forms now on the trail, and whether any candidate lost.
    """
    top, active = end, False
    while begin < end:
        rivals = stack[begin]
        kept = keep_best(marks, stack, begin + 1, begin + 1 + rivals, stack, top + 1)
        active |= kept < rivals
        begin += 1 + rivals
        if kept == 1:
            trail[forms] = form = base.forms[stack[top + 1]]
            forms += not seen[form]
            seen[form] = True
        else:
            harmless = True
            for at in range(top + 1, top + 1 + kept):
                harmless &= seen[base.forms[stack[at]]]
            stack[top] = kept
            top += 0 if harmless else 1 + kept
    return top, forms, active


@inlined
def _apart(
    base: Packed, stack: Any, begin: int, end: int, seen: Any, taken: Any, stamp: int
) -> int:
    """Count contests that share no form with each other or with those seen, the pairs first."""
    count = 0
    for pairs in (True, False):
        last = begin
        while last < end:
            first, last = last + 1, last + 1 + stack[last]
            if (last - first == 2) == pairs:
                apart = True
                for at in range(first, last):
                    form = base.forms[stack[at]]
                    apart &= (not seen[form]) & (taken[form] != stamp)
                if apart:
                    count += 1
                    for at in range(first, last):
                        taken[base.forms[stack[at]]] = stamp
    return count


@inlined
def _tied(base: Packed, stack: Any, begin: int, end: int, seen: Any, taken: Any, stamp: int) -> int:
    """Count the new forms of contests that no constraint decides."""
    count = 0
    while begin < end:
        first, begin = begin + 1, begin + 1 + stack[begin]
        for at in range(first, begin):
            form = base.forms[stack[at]]
            count += (not seen[form]) & (taken[form] != stamp)
            taken[form] = stamp
    return count


@kernel
def _explore(
    base: Packed,
    most_forms: int,
    most_mu: int,
    share: int,
    shares: int,
    patience: int,
    best: Any,
    stop: Any,
) -> tuple[int, int, int]:
    """Write ever better orders to ``best``; return the last one's forms and μ_PT, and the work."""
    size, length = len(best), len(base.contests)
    stack = np.empty((size + 1) * length, np.uint32)
    for at in range(length):
        stack[at] = base.contests[at]
    seen, taken = base.certain.copy(), np.zeros(len(base.certain), np.int64)
    trail = np.empty(len(seen) + 1, np.uint32)
    order, placed = np.zeros(size, np.int64), np.zeros(size, np.bool_)
    live = np.full((size + 1, base.w_rows.shape[1]), ~np.uint64(0))
    states = np.zeros((size + 1, _NEXT + 1), np.int64)
    states[0, _END], states[0, _FORMS], states[0, _MS] = (
        length,
        seen.sum(),
        base.is_markedness.sum(),
    )
    depth, work, forms = 0, 0, states[0, _FORMS]
    while work <= patience and not atomic_read(stop, 0):
        state = states[depth]
        c = state[_NEXT]
        while c < size and (placed[c] or marks_any(base.l_rows[c], live[depth])):
            c += 1
        if c == size:
            if depth == 0:
                break
            depth -= 1
            placed[order[depth]] = False
            continue
        state[_NEXT], order[depth] = c + 1, c
        if depth == min(_SHARED_DEPTH, size - 1) and order[: depth + 1].sum() % shares != share:
            continue
        for at in range(state[_FORMS], forms):
            seen[trail[at]] = False
        begin, end = states[depth - 1, _END] if depth else 0, state[_END]
        work += size + end - begin
        top, forms, active = _narrow(
            base, base.marks[c], stack, begin, end, seen, trail, state[_FORMS]
        )
        price = 0 if base.is_markedness[c] else state[_MS]
        if not active and price == 0:
            state[_NEXT] = size  # It costs nothing and can only free others, so it may come next.
        elif not active and not marks_any(base.w_rows[c], live[depth]):
            continue  # It does nothing, and is cheaper at the bottom.
        mu, bound, is_last = state[_MU] + price, forms, depth + 1 == size
        if is_last:
            bound += _tied(base, stack, end, top, seen, taken, work)
        elif bound <= most_forms:
            bound += _apart(base, stack, end, top, seen, taken, work)
        if bound > most_forms or (bound == most_forms and mu >= most_mu):
            continue
        if is_last:
            most_forms, most_mu = bound, mu
            for at in range(size):
                best[at] = order[at]
            continue
        for word in range(live.shape[1]):
            live[depth + 1, word] = live[depth, word] & ~base.w_rows[c, word]
        placed[c] = True
        depth += 1
        child = states[depth]
        child[_END], child[_FORMS], child[_MU], child[_NEXT] = top, forms, mu, 0
        child[_MS] = state[_MS] - base.is_markedness[c]
    return most_forms, most_mu, work
