"""The kernel that lists every set of k Fs that frees at least a given weight of Ms.

It is branch and bound over which nodes are placed, with a Lagrangian relaxation as the bound
(Fisher 1981). Each need has a multiplier, which is subtracted from the profit of its L and added
to that of each W. One more multiplier, the fee, relaxes "exactly k Fs" and is subtracted from the
profit of every F. Whatever the multipliers, the positive profits bound the weight that can be
freed. Coordinate descent from the parent's multipliers makes that bound tight in a few sweeps.

``status[node]`` is placed, excluded or undecided. ``met[need]`` is 1 if a need is met,
``unmet[node]`` counts a node's unmet needs, and ``queue`` holds the nodes still to propagate.
``load[node]`` sums the multipliers of a node's needs, and guides branching.
"""

from typing import Any

import numpy as np

from otsolve.core.jit import is_set
from otsolve.restrictive.mu.need_graph import NeedGraph, bare_kernel, inlined, kernel

_EXCLUDED, _PLACED, _UNDECIDED = range(3)
_INFINITY = 1e18
_ROUNDING = 1e-3
_SWEEPS = 12
_SWEEPS_AT_ROOT = 100


@inlined
def _release(graph: NeedGraph, node: Any, met: Any, unmet: Any, queue: Any, top: int) -> int:
    """Mark a node's uses as met, queue the nodes that this frees, and return the queue's end."""
    for use in range(graph.first_use[node], graph.first_use[node + 1]):
        need = graph.uses[use]
        first, low = 1 - met[need], graph.low[need]
        met[need] = 1
        unmet[low] -= first
        queue[top] = low
        top += first & (unmet[low] == 0)
    return top


@bare_kernel
def _exclude_unreachable(graph: NeedGraph, status: Any, met: Any, unmet: Any, queue: Any) -> bool:
    """Exclude the nodes that nothing could free. Return False if one is already placed."""
    done, top = 0, 0
    met[:] = 0
    for node in range(len(status)):
        unmet[node] = graph.first_need[node + 1] - graph.first_need[node]
        unmet[node] += status[node] == _EXCLUDED
        queue[top] = node
        top += unmet[node] == 0
    while done < top:
        top = _release(graph, queue[done], met, unmet, queue, top)
        done += 1
    for node in range(len(status)):
        if unmet[node]:
            if status[node] == _PLACED:
                return False
            status[node] = _EXCLUDED
    return True


@bare_kernel
def _propagate(graph: NeedGraph, status: Any, met: Any, unmet: Any, queue: Any) -> bool:
    """Place the free Ms, and any W that is the last left to meet a placed node's need.

    Returns False at a contradiction. Leaves in ``met`` the needs that placed nodes meet.
    """
    done, top = 0, 0
    for node in range(len(status)):
        unmet[node] = graph.first_need[node + 1] - graph.first_need[node]
        queue[top] = node
        top += status[node] == _PLACED
    met[:] = 0
    while done < top:
        node = queue[done]
        done += 1
        for at in range(top, _release(graph, node, met, unmet, queue, top)):
            low = queue[at]
            if low >= graph.fs and status[low] != _PLACED:
                if status[low] == _EXCLUDED:
                    return False
                status[low], queue[top] = _PLACED, low
                top += 1
        for need in range(graph.first_need[node], graph.first_need[node + 1]):
            if met[need] == 0:
                options, last = 0, node
                for w in range(graph.first_w[need], graph.first_w[need + 1]):
                    if status[graph.ws[w]] != _EXCLUDED:
                        options, last = options + 1, graph.ws[w]
                if options == 1 and status[last] == _UNDECIDED:
                    status[last], queue[top] = _PLACED, last
                    top += 1
    return True


@bare_kernel
def _gather(
    graph: NeedGraph, status: Any, met: Any, multipliers: Any, profit: Any, rows: Any, terms: Any
) -> int:
    """List the unmet needs with their undecided nodes, L first, and update the profits.

    ``rows`` gets each need and the end of its ``terms``. The needs of placed nodes are charged
    to the spare last entry of ``profit``. Returns the number of rows.
    """
    count, filled = 0, 0
    for need in range(len(met)):
        low = np.int64(graph.low[need])
        if met[need] == 0 and status[low] != _EXCLUDED:
            payer = low if status[low] == _UNDECIDED else len(status)
            profit[payer] -= multipliers[need]
            terms[filled] = payer
            filled += 1
            for at in range(graph.first_w[need], graph.first_w[need + 1]):
                w = graph.ws[at]
                profit[w] += multipliers[need]
                terms[filled] = w
                filled += status[w] == _UNDECIDED
            count += 1
            rows[count, 0], rows[count, 1] = need, filled
    return count


@bare_kernel
def _sweep(rows: Any, count: int, terms: Any, multipliers: Any, profit: Any) -> None:
    """Set each multiplier in turn to the middle of the range where it makes the bound least."""
    for row in range(1, count + 1):
        need, begin, end = rows[row, 0], rows[row - 1, 1], rows[row, 1]
        old, low = multipliers[need], terms[begin]
        least = _INFINITY if low == len(profit) - 1 else profit[low] + old
        second = _INFINITY
        for at in range(np.uint32(begin + 1), end):
            turn = old - profit[terms[at]]
            second = min(second, max(least, turn))
            least = min(least, turn)
        multiplier = max(0.0, 0.5 * (least + second))
        multipliers[need] = multiplier
        profit[low] -= multiplier - old
        for at in range(np.uint32(begin + 1), end):
            profit[terms[at]] += multiplier - old


@bare_kernel
def _update_fee(open_fs: Any, count: int, budget: int, profit: Any, fee: float) -> float:
    """Change the fee that every F pays so that ``budget`` of them have a profit, and return it."""
    for i in range(1, count):  # They stay nearly sorted from one sweep to the next.
        f, at = open_fs[i], i
        while at and profit[open_fs[at - 1]] < profit[f]:
            open_fs[at] = open_fs[at - 1]
            at -= 1
        open_fs[at] = f
    rise = max(-fee, 0.5 * (profit[open_fs[budget - 1]] + profit[open_fs[budget]]))
    for i in range(count):
        profit[open_fs[i]] -= rise
    return fee + rise


@bare_kernel
def _fix_and_choose(status: Any, profit: Any, load: Any, slack: float) -> int:
    """Decide the nodes whose other value costs more than ``slack``; return one to branch on."""
    choice, best = -1, -_INFINITY
    for node in range(len(status)):
        if status[node] == _UNDECIDED:
            margin = abs(profit[node])
            if margin > slack:
                status[node] = _PLACED if profit[node] > 0 else _EXCLUDED
            elif load[node] - 4 * margin > best:
                choice, best = node, load[node] - 4 * margin
    return choice


@kernel
def best_sets(
    graph: NeedGraph, k: int, enough: int, max_steps: int, sets: Any, freed: Any, stop: Any
) -> tuple[int, int]:
    """Write to ``sets`` every k Fs that free a weight of ``enough``, and that weight to ``freed``.

    Returns their number and the steps taken. The number is -1 if they do not all fit, or if
    finding them takes more steps than ``max_steps``.
    """
    fs, nodes, needs = graph.fs, len(graph.weights), len(graph.low)
    statuses = np.empty((nodes + 1, nodes), np.int32)
    multiplier_stack = np.empty((nodes + 1, needs + 1), np.float64)
    statuses[0], multiplier_stack[0] = _UNDECIDED, 0.0
    # The fee is the last multiplier. Coordinate descent would be stuck if it started at 0.
    multiplier_stack[0, needs] = 1 + enough / k
    met, unmet = np.zeros(needs, np.int32), np.zeros(nodes, np.int32)
    queue, open_fs = np.zeros(2 * nodes + 1, np.uint32), np.zeros(fs, np.uint32)
    rows, terms = np.zeros((needs + 1, 2), np.uint32), np.zeros(needs + len(graph.ws), np.uint32)
    profit, load = np.zeros(nodes + 1, np.float64), np.zeros(nodes + 1, np.float64)
    depth, steps, found = 0, 0, 0
    while depth >= 0:
        if steps == max_steps or is_set(stop):
            return -1, steps
        status, multipliers = statuses[depth], multiplier_stack[depth]
        steps += 1
        depth -= 1
        if not (
            _exclude_unreachable(graph, status, met, unmet, queue)
            and _propagate(graph, status, met, unmet, queue)
        ):
            continue
        budget, count, secured, fee = k, 0, 0, multipliers[needs]
        for node in range(nodes):
            profit[node], load[node] = graph.weights[node], 0.0
            secured += graph.weights[node] * (status[node] == _PLACED)
        for f in range(fs):
            profit[f] = -fee
            budget -= status[f] == _PLACED
            if status[f] == _UNDECIDED:
                open_fs[count] = f
                count += 1
        if not 0 <= budget <= count:
            continue
        if count == 0:
            if secured >= enough:
                if found == len(sets):
                    return -1, steps
                freed[found] = secured
                for f in range(fs):
                    sets[found, f] = status[f]
                found += 1
            continue
        if budget in (0, count):
            for i in range(count):
                status[open_fs[i]] = _PLACED if budget else _EXCLUDED
            depth += 1
            continue

        profit[nodes] = 0.0
        live = _gather(graph, status, met, multipliers, profit, rows, terms)
        slack = _INFINITY
        for _ in range(_SWEEPS if steps > 1 else _SWEEPS_AT_ROOT):
            _sweep(rows, live, terms, multipliers, profit)
            fee = _update_fee(open_fs, count, budget, profit, fee)
            before, slack = slack, secured + fee * budget + profit[nodes] + _ROUNDING - enough
            for node in range(nodes):
                slack += max(0.0, profit[node]) * (status[node] == _UNDECIDED)
            if slack < 0 or (steps > 1 and (before - slack) * _SWEEPS < slack):
                break
        if slack < 0:
            continue

        multipliers[needs] = fee
        for row in range(1, live + 1):
            for at in range(rows[row - 1, 1], rows[row, 1]):
                load[terms[at]] += multipliers[rows[row, 0]] + 0.1
        choice = _fix_and_choose(status, profit, load, slack)
        depth += 1
        if choice >= 0:
            depth += 1
            for node in range(nodes):
                statuses[depth, node] = status[node]
            for need in range(needs + 1):
                multiplier_stack[depth, need] = multipliers[need]
            status[choice], statuses[depth, choice] = _EXCLUDED, _PLACED
    return found, steps
