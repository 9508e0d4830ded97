"""The kernels of the beam search, which extend sets of placed Fs by blocks.

A block is a set of Fs that frees some M, though no part of it does. An optimal order is a sequence
of blocks, since an F that the next M does not need is better placed after that M.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.restrictive.mu.beam.need_graph import NeedGraph, Unsigned, inlined, kernel
from otsolve.runtime.jit import is_set, lowest_bit
from otsolve.runtime.threads import StopFlag

# A state is a row: μ_PT so far, the weight of the Ms left, a bound on the final μ_PT, the number
# of Fs placed, and the words of their set.
COST, LEFT, BOUND, SIZE, SET = range(5)
States = NDArray[np.int64]
Remaining = NDArray[np.int32]
"""For each state and stage, a lower bound on the cost of that stage and all later ones."""


class Placement(NamedTuple):
    """The nodes placed so far, on which the kernels backtrack."""

    met: NDArray[np.int32]
    """For each need, the number of placed nodes that meet it."""
    unmet: NDArray[np.int32]
    """For each node, the number of its needs that none meets."""
    trail: Unsigned
    """A stack of the placed nodes."""
    barred: NDArray[np.int32]
    """For each node: 0 for an F that may join the block, 1 for an M or an F already tried on this
    branch, and 2 for an F that is a block by itself."""


@inlined
def _place(graph: NeedGraph, placed: Placement, top: int, f: Any) -> tuple[int, int]:
    """Put an F and the Ms that it frees on the trail; return the new top and their weight."""
    met, unmet, trail, _ = placed
    trail[top] = f
    done, top, freed = top, top + 1, 0
    while done < top:
        node = trail[done]
        done += 1
        for use in range(graph.first_use[node], graph.first_use[node + 1]):
            need = graph.uses[use]
            first, low = met[need] == 0, graph.low[need]
            met[need] += 1
            unmet[low] -= first
            if first & (unmet[low] == 0) & (low >= graph.fs):
                trail[top] = low
                top += 1
                freed += graph.weights[low]
    return top, freed


@inlined
def _undo(graph: NeedGraph, placed: Placement, top: int, base: int) -> None:
    met, unmet, trail, _ = placed
    for at in range(base, top):
        node = trail[at]
        for use in range(graph.first_use[node], graph.first_use[node + 1]):
            need = graph.uses[use]
            met[need] -= 1
            unmet[graph.low[need]] += met[need] == 0


@inlined
def _choices(graph: NeedGraph, placed: Placement, target: int, found: Unsigned) -> int:
    """List free Fs of which any block that frees ``target`` holds one, and return how many."""
    met, unmet, _, barred = placed
    found[0], done, count = target, 0, 1
    while done < count:
        node = found[done]
        done += 1
        # Take the unmet need with the fewest Fs. If one is not free, go on to its own needs.
        best, fewest = -1, graph.fs + 1
        for need in range(graph.first_need[node], graph.first_need[node + 1]):
            if met[need] == 0:
                options = 0
                for at in range(graph.first_w[need], graph.first_w[need + 1]):
                    options += barred[graph.ws[at]] == 0
                if options < fewest:
                    best, fewest = np.int64(need), options  # type: ignore[assignment]
        if best >= 0:
            for at in range(graph.first_w[best], graph.first_w[best + 1]):
                f = graph.ws[at]
                if barred[f] == 0:
                    barred[f] = 1
                    found[count] = f
                    count += 1
    free = 0
    for at in range(1, count):
        f = found[at]
        barred[f] = 0
        if unmet[f] == 0:
            found[free] = f
            free += 1
    return free


@inlined
def _place_all(graph: NeedGraph, placed: Placement, top: int, state: States) -> int:
    """Replace what is on the trail by a state's Fs and the Ms that they free; return its top."""
    _undo(graph, placed, top, 0)
    top = 0
    for word in range(len(state) - SET):
        bits = state[SET + word]
        while bits:
            top, _ = _place(graph, placed, top, 64 * word + lowest_bit(bits))
            bits &= bits - 1
    return top


@kernel
def _nothing_placed(graph: NeedGraph) -> Placement:
    met, unmet = np.zeros(len(graph.low), np.int32), np.zeros(len(graph.weights), np.int32)
    for need in range(len(graph.low)):
        unmet[graph.low[need]] += 1
    return Placement(met, unmet, np.zeros(len(unmet), np.uint32), np.zeros(len(unmet), np.int32))


@kernel
def mark_closures(graph: NeedGraph, states: States, closures: NDArray[np.uint8]) -> None:
    """Set ``closures[i, f]`` to whether state i meets every need that the F could meet."""
    placed, top = _nothing_placed(graph), 0
    for index in range(len(states)):
        top = _place_all(graph, placed, top, states[index])
        for f in range(graph.fs):
            useless = True
            for use in range(graph.first_use[f], graph.first_use[f + 1]):
                useless &= placed.met[graph.uses[use]] > 0
            closures[index, f] = useless


@kernel
def extend(
    graph: NeedGraph,
    states: States,
    remaining: Remaining,
    limit: int,
    effort: int,
    out: States,
    stop: StopFlag,
) -> tuple[int, int, int]:
    """Write to ``out`` the successors of ``states`` that could lead to a μ_PT below ``limit``.

    ``effort`` caps the steps spent on freeing any one M. Returns how many states were done before
    ``out`` filled up, the number of their successors, and the least bound of a state that met the
    cap.
    """
    fs, nodes = graph.fs, len(graph.weights)
    placed = _nothing_placed(graph)
    _, unmet, trail, barred = placed
    choices = np.empty((fs + 1, fs + 1), np.uint32)
    tried, count = np.zeros(fs + 1, np.int64), np.zeros(fs + 1, np.int64)
    tops = np.zeros(fs + 2, np.int64)
    written, cut, last = 0, limit, remaining.shape[1] - 1
    for index in range(len(states)):
        state, to_pay, complete = states[index], remaining[index], written
        cost, left, size = state[COST], state[LEFT], state[SIZE]
        longest = 0
        for length in range(1, fs - size + 1):
            if cost + left * length + to_pay[min(size + length, last)] >= limit:
                break
            longest = length
        if longest == 0 or left == 0:
            continue
        tops[0] = _place_all(graph, placed, tops[0], state)
        for node in range(nodes):
            barred[node] = node >= fs
        for target in range(fs, nodes):
            if unmet[target] == 0:
                continue
            depth, steps = 0, 0
            tried[0], count[0] = 0, _choices(graph, placed, target, choices[0])
            while depth >= 0:
                if tried[depth] == count[depth] or steps >= effort:
                    for at in range(tried[depth]):
                        barred[choices[depth, at]] &= 2
                    depth -= 1
                    if depth >= 0:
                        _undo(graph, placed, tops[depth + 1], tops[depth])
                    continue
                if is_set(stop):
                    return index, complete, cut
                f = choices[depth, tried[depth]]
                tried[depth] += 1
                steps += 1
                barred[f] = 1  # Later choices at this depth leave it out, so no block comes twice.
                top, freed = _place(graph, placed, tops[depth], np.int64(f))
                if freed == 0 and depth + 1 < longest:
                    depth += 1
                    tops[depth], tried[depth] = top, 0
                    count[depth] = _choices(graph, placed, target, choices[depth])
                    continue
                if freed and depth == 0:
                    barred[f] = 2  # A block by itself, and so part of no other.
                paid, rest, length = cost + left * (depth + 1), left - freed, size + depth + 1
                wanted = freed > 0 if depth == 0 else unmet[target] == 0
                bound = paid + rest + to_pay[min(length + 1, last)]
                if wanted and bound < limit:
                    if written == len(out):
                        return index, complete, cut
                    row = out[written]
                    written += 1
                    row[COST], row[LEFT], row[BOUND], row[SIZE] = paid, rest, bound, length
                    for word in range(SET, len(state)):
                        row[word] = state[word]
                    for at in range(depth + 1):
                        member = np.int64(trail[tops[at]])
                        row[SET + (member >> 6)] |= 1 << (member & 63)
                _undo(graph, placed, top, tops[depth])
            if steps >= effort:
                cut = min(cut, state[BOUND])
    return len(states), written, cut
