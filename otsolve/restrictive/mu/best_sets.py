"""The kernel that lists the best sets of a stage: every k Fs that leave few enough Ms.

Branch and bound over which nodes are placed. The bound is Lagrangian: each need has a price, which
its L pays and each of its Ws earns, and any prices give a true bound. Coordinate descent from the
parent's prices brings it near the bound of the linear relaxation in a few sweeps.
"""

from typing import Any

import numpy as np

from otsolve.core.jit import atomic_read
from otsolve.restrictive.mu.need_graph import NeedGraph, bare_kernel, inlined, kernel

_OUT, _IN, _OPEN = range(3)
_FAR = 1e18
_ROUNDING = 1e-3
_SWEEPS = 12
_SWEEPS_AT_ROOT = 100


@inlined
def _release(graph: NeedGraph, node: Any, met: Any, unmet: Any, queue: Any, top: int) -> int:
    """Meet the needs that a node meets, queue those left with none, and return the new top."""
    for use in range(graph.first_use[node], graph.first_use[node + 1]):
        need = graph.uses[use]
        first, low = 1 - met[need], graph.low[need]
        met[need] = 1
        unmet[low] -= first
        queue[top] = low
        top += first & (unmet[low] == 0)
    return top


@bare_kernel
def _rule_out(graph: NeedGraph, status: Any, met: Any, unmet: Any, queue: Any) -> bool:
    """Rule out what cannot be placed even with all that may be; False if that is already in."""
    done, top = 0, 0
    for need in range(len(met)):
        met[need] = 0
    for node in range(len(status)):
        unmet[node] = graph.first_need[node + 1] - graph.first_need[node] + (status[node] == _OUT)
        queue[top] = node
        top += unmet[node] == 0
    while done < top:
        top = _release(graph, queue[done], met, unmet, queue, top)
        done += 1
    for node in range(len(status)):
        if unmet[node]:
            if status[node] == _IN:
                return False
            status[node] = _OUT
    return True


@bare_kernel
def _take_in(graph: NeedGraph, status: Any, met: Any, unmet: Any, queue: Any) -> bool:
    """Take in the Ms that are freed, and the last W of a placed node's need; False at a clash.

    Leaves in ``met`` the needs that placed nodes meet.
    """
    done, top = 0, 0
    for node in range(len(status)):
        unmet[node] = graph.first_need[node + 1] - graph.first_need[node]
        queue[top] = node
        top += status[node] == _IN
    for need in range(len(met)):
        met[need] = 0
    while done < top:
        node = queue[done]
        done += 1
        for at in range(top, _release(graph, node, met, unmet, queue, top)):
            low = queue[at]
            if low >= graph.fs and status[low] != _IN:
                if status[low] == _OUT:
                    return False
                status[low], queue[top] = _IN, low
                top += 1
        for need in range(graph.first_need[node], graph.first_need[node + 1]):
            if met[need] == 0:
                options, last = 0, node
                for w in range(graph.first_w[need], graph.first_w[need + 1]):
                    if status[graph.ws[w]] != _OUT:
                        options, last = options + 1, graph.ws[w]
                if options == 1 and status[last] == _OPEN:
                    status[last], queue[top] = _IN, last
                    top += 1
    return True


@bare_kernel
def _gather(
    graph: NeedGraph, status: Any, met: Any, prices: Any, profit: Any, rows: Any, terms: Any
) -> int:
    """List the needs still in question with their open nodes, L first, and book their prices.

    ``rows`` gets each need and the end of its ``terms``. The needs of placed nodes are paid for
    by the spare last entry of ``profit``. Returns the number of rows.
    """
    count, filled = 0, 0
    for need in range(len(met)):
        low = np.int64(graph.low[need])
        if met[need] == 0 and status[low] != _OUT:
            payer = low if status[low] == _OPEN else len(status)
            profit[payer] -= prices[need]
            terms[filled] = payer
            filled += 1
            for at in range(graph.first_w[need], graph.first_w[need + 1]):
                w = graph.ws[at]
                profit[w] += prices[need]
                terms[filled] = w
                filled += status[w] == _OPEN
            count += 1
            rows[count, 0], rows[count, 1] = need, filled
    return count


@bare_kernel
def _sweep(rows: Any, count: int, terms: Any, prices: Any, profit: Any) -> None:
    """Set each price in turn to the middle of the range where it makes the bound least."""
    for row in range(1, count + 1):
        need, begin, end = rows[row, 0], rows[row - 1, 1], rows[row, 1]
        old, low = prices[need], terms[begin]
        least = _FAR if low == len(profit) - 1 else profit[low] + old
        second = _FAR
        for at in range(np.uint32(begin + 1), end):
            turn = old - profit[terms[at]]
            second = min(second, max(least, turn))
            least = min(least, turn)
        price = max(0.0, 0.5 * (least + second))
        prices[need] = price
        profit[low] -= price - old
        for at in range(np.uint32(begin + 1), end):
            profit[terms[at]] += price - old


@bare_kernel
def _charge(open_fs: Any, count: int, budget: int, profit: Any, fee: float) -> float:
    """Change the fee that every F pays so that ``budget`` of them profit, and return it."""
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
    choice, best = -1, -_FAR
    for node in range(len(status)):
        if status[node] == _OPEN:
            doubt = abs(profit[node])
            if doubt > slack:
                status[node] = _IN if profit[node] > 0 else _OUT
            elif load[node] - 4 * doubt > best:
                choice, best = node, load[node] - 4 * doubt
    return choice


@kernel
def best_sets(
    graph: NeedGraph, k: int, enough: int, patience: int, sets: Any, freed: Any, stop: Any
) -> tuple[int, int]:
    """Write to ``sets`` every k Fs that free a weight of ``enough``, and that weight to ``freed``.

    Returns their number and the steps taken. The number is -1 if they do not all fit, or if
    finding them takes more steps than ``patience``.
    """
    fs, nodes, needs = graph.fs, len(graph.weights), len(graph.low)
    statuses = np.empty((nodes + 1, nodes), np.int32)
    price_lists = np.empty((nodes + 1, needs + 1), np.float64)
    for need in range(needs):
        price_lists[0, need] = 0.0
    # The fee comes after the prices. Starting it at 0 would leave coordinate descent stuck there.
    price_lists[0, needs] = 1 + enough / k
    met, unmet = np.zeros(needs, np.int32), np.zeros(nodes, np.int32)
    queue, open_fs = np.zeros(2 * nodes + 1, np.uint32), np.zeros(fs, np.uint32)
    rows, terms = np.zeros((needs + 1, 2), np.uint32), np.zeros(needs + len(graph.ws), np.uint32)
    profit, load = np.zeros(nodes + 1, np.float64), np.zeros(nodes + 1, np.float64)
    for node in range(nodes):
        statuses[0, node] = _OPEN
    depth, steps, found = 0, 0, 0
    while depth >= 0:
        if steps == patience or atomic_read(stop, 0):
            return -1, steps
        status, prices = statuses[depth], price_lists[depth]
        steps += 1
        depth -= 1
        if not (
            _rule_out(graph, status, met, unmet, queue)
            and _take_in(graph, status, met, unmet, queue)
        ):
            continue
        budget, count, secured, fee = k, 0, 0, prices[needs]
        for node in range(nodes):
            profit[node], load[node] = graph.weights[node], 0.0
            secured += graph.weights[node] * (status[node] == _IN)
        for f in range(fs):
            profit[f] = -fee
            budget -= status[f] == _IN
            if status[f] == _OPEN:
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
                status[open_fs[i]] = _IN if budget else _OUT
            depth += 1
            continue

        profit[nodes] = 0.0
        live = _gather(graph, status, met, prices, profit, rows, terms)
        slack = _FAR
        for _ in range(_SWEEPS if steps > 1 else _SWEEPS_AT_ROOT):
            _sweep(rows, live, terms, prices, profit)
            fee = _charge(open_fs, count, budget, profit, fee)
            before, slack = slack, secured + fee * budget + profit[nodes] + _ROUNDING - enough
            for node in range(nodes):
                slack += max(0.0, profit[node]) * (status[node] == _OPEN)
            if slack < 0 or (steps > 1 and (before - slack) * _SWEEPS < slack):
                break
        if slack < 0:
            continue

        prices[needs] = fee
        for row in range(1, live + 1):
            for at in range(rows[row - 1, 1], rows[row, 1]):
                load[terms[at]] += prices[rows[row, 0]] + 0.1
        choice = _fix_and_choose(status, profit, load, slack)
        depth += 1
        if choice >= 0:
            depth += 1
            for node in range(nodes):
                statuses[depth, node] = status[node]
            for need in range(needs + 1):
                price_lists[depth, need] = prices[need]
            status[choice], statuses[depth, choice] = _OUT, _IN
    return found, steps
