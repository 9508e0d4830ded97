"""List every set of k Fs that frees at least a given weight of Ms.

This is branch and bound over which nodes are placed, with a Lagrangian relaxation as the bound
(Fisher 1981). Each need has a multiplier, which is subtracted from the profit of its L and added
to that of each W. One more multiplier, the fee, relaxes "exactly k Fs" and is subtracted from the
profit of every F. Whatever the multipliers, the positive profits bound the weight that can be
freed. Coordinate descent from the parent's multipliers makes that bound tight in a few sweeps.

A *subproblem* is a row of integers: a status for each node (1 if placed, -1 if excluded, 0 if
undecided), then a multiplier for each need, then the fee. The kernels work on 16 subproblems at
once, one in each lane of :mod:`~otsolve.runtime.simd`. All arithmetic is in exact integers.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.restrictive.mu.beam.need_graph import NeedGraph, bare_kernel, inlined
from otsolve.runtime.jit import is_set, lowest_bit
from otsolve.runtime.simd import LANES, load, splat, store, vectors, where
from otsolve.runtime.threads import StopFlag
from otsolve.utils.arrays import Integers

_MOST_SETS = 2**18
"""The most sets listed for one stage, which bounds the memory."""
_MOST_PROFIT = 2**27
"""The multipliers are capped so that no sum of profits can pass this by much, or overflow."""
_DECIDED = 2**29
"""Added to the profit of a placed node and taken from an excluded one's, so that it stays so."""
_SWEEPS = 10
_BISECTIONS = 7


class LaneArrays(NamedTuple):
    """The arrays of the kernels. Those of 32-bit integers hold vectors, with a column per lane."""

    k: int
    enough: int
    """The weight that a set must free."""
    unit: int
    """The profit of one M."""
    cap: int
    """The greatest multiplier."""
    subproblems: NDArray[np.int32]
    profit: NDArray[np.int32]
    """For each node."""
    involvement: NDArray[np.int32]
    """For each node, the sum of the multipliers of its needs and uses, which guides branching."""
    branch: NDArray[np.int32]
    """One vector: the node that each lane last branched on, or -1."""
    placed: Integers
    """For each node, the mask of lanes in which it is placed."""
    possible: Integers
    """For each node, the mask of lanes in which it is not excluded."""
    unmet: Integers
    """For each need, the mask of lanes in which its L is possible and no W is placed."""
    live: NDArray[np.uint32]
    """The needs that are unmet in some lane."""


class Listing:
    """A search for the sets of ``k`` Fs that free a weight of ``enough``, which can be resumed."""

    def __init__(self, graph: NeedGraph, k: int, enough: int) -> None:
        nodes, needs = len(graph.weights), len(graph.low)
        cap = _MOST_PROFIT // (nodes + needs + len(graph.ws))
        unit = max(1, cap // (16 * int(graph.weights.max())))
        self.work = LaneArrays(
            k,
            enough,
            unit,
            cap,
            subproblems=vectors(nodes + needs + 1),
            profit=vectors(nodes),
            involvement=vectors(nodes),
            branch=vectors(1),
            placed=np.zeros(nodes, np.int64),
            possible=np.zeros(nodes, np.int64),
            unmet=np.zeros(needs, np.int64),
            live=np.zeros(needs, np.uint32),
        )
        self._graph = graph
        self._stack = np.zeros((8 * LANES, nodes + needs + 1), np.int32)
        # Coordinate descent would be stuck if the fee started at 0.
        self._stack[0, -1] = min(cap, unit + unit * enough // k)
        self._sets = np.empty((16 * LANES, graph.fs), np.uint8)
        self._freed = np.empty(16 * LANES, np.int64)
        self._top, self._found = 1, 0
        self.steps = 0
        """The number of subproblems bounded so far."""

    @property
    def waiting(self) -> NDArray[np.int32]:
        """The subproblems still to solve, in the order in which the lanes will take them."""
        return self._stack[: self._top][::-1]

    @property
    def full(self) -> bool:
        """Whether there are too many sets to list."""
        return self._found + LANES > _MOST_SETS

    def take_sets(self) -> tuple[NDArray[np.uint8], Integers]:
        """Remove and return the sets so far, as rows of 0s and 1s, and the weight each frees."""
        found, self._found = self._found, 0
        return self._sets[:found].copy(), self._freed[:found].copy()

    def run(self, steps: int, stop: StopFlag) -> bool:
        """Go on for about so many steps, or until full. Return whether the list is complete."""
        end = self.steps + steps
        while self._top and self.steps < end and not self.full and not stop[0]:
            if self._top + 2 * LANES > len(self._stack):
                self._stack = _doubled(self._stack)
            if self._found + LANES > len(self._sets):
                self._sets, self._freed = _doubled(self._sets), _doubled(self._freed)
            stacks = (self._stack, self._sets, self._freed)
            self._top, self._found, taken = _branch_and_bound(
                self._graph, self.work, stacks, self._top, self._found, end - self.steps, stop
            )
            self.steps += taken
        return not self._top


def _doubled(array: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([array, array])


@inlined
def _exclude_unreachable(graph: NeedGraph, work: LaneArrays, active: int) -> int:
    """Exclude the nodes that nothing could free. Return the lanes in which none was placed."""
    possible, changed = work.possible, True
    for node in range(len(possible)):
        possible[node] = 0
    while changed:
        changed = False
        for node in range(len(possible)):
            fresh = active & ~possible[node] & (load(work.subproblems, node) > -1)
            need = graph.first_need[node]
            while fresh and need < graph.first_need[node + 1]:
                met = 0
                for at in range(graph.first_w[need], graph.first_w[need + 1]):
                    met |= possible[graph.ws[at]]
                fresh &= met
                need += np.uint32(1)
            possible[node] |= fresh
            changed |= fresh != 0
    for node in range(len(possible)):
        work.placed[node] = load(work.subproblems, node) > 0
        active &= possible[node] | ~work.placed[node]
    return active


@inlined
def _propagate(graph: NeedGraph, work: LaneArrays, active: int) -> int:
    """Place the free Ms, and any W that is the last left to meet a placed node's need.

    Returns the lanes in which no excluded M is free.
    """
    placed, possible, changed = work.placed, work.possible, 1
    while changed:
        changed = 0
        for node in range(len(placed)):
            free = active if node >= graph.fs else 0
            for need in range(graph.first_need[node], graph.first_need[node + 1]):
                met, one, two = 0, 0, 0
                for at in range(graph.first_w[need], graph.first_w[need + 1]):
                    w = graph.ws[at]
                    met |= placed[w]
                    two |= one & possible[w]
                    one |= possible[w]
                free &= met
                work.unmet[need] = possible[node] & ~met
                forced = active & placed[node] & ~met & ~two
                if forced:
                    changed |= forced
                    for at in range(graph.first_w[need], graph.first_w[need + 1]):
                        placed[graph.ws[at]] |= forced & possible[graph.ws[at]]
            active &= possible[node] | ~free
            changed |= free & ~placed[node]
            placed[node] |= free
    return active


@inlined
def _gather(graph: NeedGraph, work: LaneArrays, active: int) -> int:
    """Compute the profits, list the live needs, and return how many there are."""
    state, profit, nodes, count = work.subproblems, work.profit, len(work.profit), 0
    fee = load(state, len(state) - 1)
    for node in range(nodes):
        status = where(work.placed[node], 1, where(work.possible[node], 0, -1))
        store(state, node, status)
        own = status * _DECIDED + graph.weights[node] * work.unit
        store(profit, node, own - fee if node < graph.fs else own)
    for need in range(len(graph.low)):
        multiplier = where(work.unmet[need] & active, load(state, nodes + need), 0)
        store(state, nodes + need, multiplier)
        if work.unmet[need] & active:
            work.live[count] = need
            count += 1
            _shift(graph, profit, need, multiplier, splat(0) - multiplier)
    return count


@inlined
def _shift(graph: NeedGraph, totals: Any, need: Any, to_ws: Any, to_low: Any) -> None:
    """Add one vector to the totals of a need's Ws, and another to that of its L."""
    for at in range(graph.first_w[need], graph.first_w[need + 1]):
        w = graph.ws[at]
        store(totals, w, load(totals, w) + to_ws)
    low = graph.low[need]
    store(totals, low, load(totals, low) + to_low)


@inlined
def _sweep(graph: NeedGraph, work: LaneArrays, count: int) -> None:
    """Move each multiplier in turn towards the middle of the range where the bound is least.

    It moves 15/8 of the way. This *over-relaxation* converges faster, and is less often stuck.
    """
    state, profit, nodes = work.subproblems, work.profit, len(work.profit)
    for index in range(count):
        need = work.live[index]
        # The two least rises in the multiplier at which some node's profit changes sign.
        least, second = load(profit, graph.low[need]), splat(2 * _DECIDED)
        for at in range(graph.first_w[need], graph.first_w[need + 1]):
            turn = splat(0) - load(profit, graph.ws[at])
            least, second = min(least, turn), min(second, max(least, turn))
        old = load(state, nodes + need)
        middle = (least + second) >> 1
        new = min(max(old + middle + (middle - (middle >> 3)), 0), work.cap)
        store(state, nodes + need, new)
        _shift(graph, profit, need, new - old, old - new)


@inlined
def _update_fee(work: LaneArrays, fs: int, k: int) -> None:
    """Change the fee, by bisection, so that about ``k`` Fs have a profit."""
    state, profit = work.subproblems, work.profit
    fee = load(state, len(state) - 1)
    rise, step = splat(0), (fee >> 3) + (work.unit >> 3)
    for _ in range(_BISECTIONS):
        above = splat(0)
        for f in range(fs):
            above = where(load(profit, f) > rise, above + 1, above)
        rise = where(above > k, rise + step, where(above < k, rise - step, rise))
        step = step >> 1
    rise = min(max(fee + rise, 0), work.cap) - fee
    store(state, len(state) - 1, fee + rise)
    for f in range(fs):
        store(profit, f, load(profit, f) - rise)


@inlined
def _fix_and_choose(graph: NeedGraph, work: LaneArrays, count: int, slack: Any) -> None:
    """Decide the nodes whose other value costs more than ``slack``; pick one to branch on."""
    state, nodes = work.subproblems, len(work.profit)
    for node in range(nodes):
        store(work.involvement, node, splat(0))
    for index in range(count):
        need = work.live[index]
        share = where(work.unmet[need], load(state, nodes + need) + (work.unit >> 3), 0)
        _shift(graph, work.involvement, need, share, share)
    choice, best = splat(-1), splat(-2 * _DECIDED)
    for node in range(nodes):
        profit = load(work.profit, node)
        undecided, margin = work.possible[node] & ~work.placed[node], max(profit, splat(0) - profit)
        fixed = undecided & (margin > slack)
        store(state, node, where(fixed, where(profit > 0, 1, -1), load(state, node)))
        score = load(work.involvement, node) - margin
        better = undecided & ~fixed & (score > best)
        choice, best = where(better, node, choice), where(better, score, best)
    store(work.branch, 0, choice)


@inlined
def _bound(graph: NeedGraph, work: LaneArrays, active: int) -> int:
    """Improve the multipliers and narrow each subproblem. Return the lanes that are not pruned."""
    state, count = work.subproblems, _gather(graph, work, active)
    for _ in range(_SWEEPS):
        _sweep(graph, work, count)
        _update_fee(work, graph.fs, work.k)
    slack = load(state, len(state) - 1) * work.k - work.enough * work.unit
    for node in range(len(work.profit)):
        profit = load(work.profit, node)
        slack = slack + where(work.placed[node], profit - _DECIDED, max(profit, 0))
    _fix_and_choose(graph, work, count, slack)
    return active & (slack > -1)


@inlined
def _push(work: LaneArrays, lane: int, stack: NDArray[np.int32], top: int) -> None:
    for at in range(len(work.subproblems)):
        stack[top, at] = work.subproblems[at, lane]


@bare_kernel
def _branch_and_bound(
    graph: NeedGraph,
    work: LaneArrays,
    stacks: tuple[NDArray[np.int32], NDArray[np.uint8], Integers],
    top: int,
    found: int,
    most_steps: int,
    stop: StopFlag,
) -> tuple[int, int, int]:
    """Solve the first ``top`` waiting subproblems, and add to the ``found`` sets.

    ``stacks`` has those subproblems, the sets, and the weight that each set frees.
    Returns the new ``top`` and ``found``, and the steps taken. What is unsolved still waits.
    """
    (stack, sets, freed), k = stacks, work.k
    state, active, steps = work.subproblems, 0, 0
    while steps < most_steps and top + 2 * LANES <= len(stack) and found + LANES <= len(sets):
        for lane in range(LANES):
            if top and not active >> lane & 1:
                top, active = top - 1, active | 1 << lane
                for at in range(len(state)):
                    state[at, lane] = stack[top, at]
            steps += active >> lane & 1
        if not active:
            break
        active = _propagate(graph, work, _exclude_unreachable(graph, work, active))
        fewest, most = splat(0), splat(0)
        for f in range(graph.fs):
            fewest = where(work.placed[f], fewest + 1, fewest)
            most = where(work.possible[f], most + 1, most)
        active &= (fewest < k + 1) & (most > k - 1)
        decided, undecided = active & ~(fewest < most), (fewest < k) & (most > k)
        active = _bound(graph, work, active)
        # Where k Fs are placed, or only k are possible, that decides the others.
        for f in range(graph.fs):
            forced = where(work.placed[f] | work.possible[f] & (fewest < k), 1, -1)
            store(state, f, where(undecided, load(state, f), forced))
        store(work.branch, 0, where(undecided, load(work.branch, 0), -1))
        lanes = active
        while lanes:
            lane = lowest_bit(lanes)
            lanes &= lanes - 1
            if decided >> lane & 1:
                freed[found] = 0
                for node in range(len(work.placed)):
                    freed[found] += graph.weights[node] * (work.placed[node] >> lane & 1)
                for f in range(graph.fs):
                    sets[found, f] = work.placed[f] >> lane & 1
                found += freed[found] >= work.enough
            elif work.branch[0, lane] >= 0:
                node = work.branch[0, lane]
                _push(work, lane, stack, top)
                stack[top, node], state[node, lane] = -1, 1
                top += 1
        active &= ~decided
        if is_set(stop):
            break
    for lane in range(LANES):
        if active >> lane & 1:
            _push(work, lane, stack, top)
            top += 1
    return top, found, steps
