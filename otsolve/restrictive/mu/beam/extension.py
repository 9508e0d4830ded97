"""The kernels of the beam search, which extend sets of placed Fs by blocks.

A block is a set of Fs that frees some M, though no part of it does. An optimal order is a sequence
of blocks, since an F that the next M does not need is better placed after that M.

The kernels backtrack on these arrays. ``met[need]`` counts the placed nodes that meet a need,
``unmet[node]`` counts a node's needs that none meets, and ``trail`` is a stack of the placed nodes.
``barred[node]`` is 0 for an F that may join the block, 1 for an M or an F already tried on this
branch, and 2 for an F that is a block by itself. ``stop`` is a stop flag.
"""

from typing import Any

import numpy as np

from otsolve.restrictive.mu.beam.need_graph import NeedGraph, inlined, kernel
from otsolve.runtime.jit import is_set, lowest_bit

# A state is a row: μ_PT so far, the weight of the Ms left, a bound on the final μ_PT, the number
# of Fs placed, and the words of their set.
COST, LEFT, BOUND, SIZE, SET = range(5)


@inlined
def _place(graph: NeedGraph, met: Any, unmet: Any, trail: Any, top: int, f: Any) -> tuple[int, int]:
    """Put an F and the Ms that it frees on the trail; return the new top and their weight."""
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
def _undo(graph: NeedGraph, met: Any, unmet: Any, trail: Any, top: int, base: int) -> None:
    for at in range(base, top):
        node = trail[at]
        for use in range(graph.first_use[node], graph.first_use[node + 1]):
            need = graph.uses[use]
            met[need] -= 1
            unmet[graph.low[need]] += met[need] == 0


@inlined
def _choices(graph: NeedGraph, met: Any, unmet: Any, barred: Any, target: int, found: Any) -> int:
    """List free Fs of which any block that frees ``target`` holds one, and return how many."""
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
def _place_all(graph: NeedGraph, met: Any, unmet: Any, trail: Any, top: int, state: Any) -> int:
    """Replace what is on the trail by a state's Fs and the Ms that they free; return its top."""
    _undo(graph, met, unmet, trail, top, 0)
    top = 0
    for word in range(len(state) - SET):
        bits = state[SET + word]
        while bits:
            top, _ = _place(graph, met, unmet, trail, top, 64 * word + lowest_bit(bits))
            bits &= bits - 1
    return top


@kernel
def _nothing_placed(graph: NeedGraph) -> tuple[Any, Any, Any]:
    """New arrays ``met``, ``unmet`` and ``trail``."""
    met, unmet = np.zeros(len(graph.low), np.int32), np.zeros(len(graph.weights), np.int32)
    for need in range(len(graph.low)):
        unmet[graph.low[need]] += 1
    return met, unmet, np.zeros(len(graph.weights), np.uint32)


@kernel
def mark_closures(graph: NeedGraph, states: Any, closures: Any) -> None:
    """Set ``closures[i, f]`` to whether state i meets every need that the F could meet."""
    met, unmet, trail = _nothing_placed(graph)
    top = 0
    for index in range(len(states)):
        top = _place_all(graph, met, unmet, trail, top, states[index])
        for f in range(graph.fs):
            useless = True
            for use in range(graph.first_use[f], graph.first_use[f + 1]):
                useless &= met[graph.uses[use]] > 0
            closures[index, f] = useless


@kernel
def extend(
    graph: NeedGraph, states: Any, remaining: Any, limit: int, effort: int, out: Any, stop: Any
) -> tuple[int, int, int]:
    """Write to ``out`` the successors of ``states`` that could lead to a μ_PT below ``limit``.

    ``remaining`` has, for each state and k, a lower bound on the cost of stages k and later.
    ``effort`` caps the steps spent on freeing any one M. Returns how many states were done before
    ``out`` filled up, the number of their successors, and the least bound of a state that met the
    cap.
    """
    fs, nodes = graph.fs, len(graph.weights)
    met, unmet, trail = _nothing_placed(graph)
    barred = np.zeros(nodes, np.int32)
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
        tops[0] = _place_all(graph, met, unmet, trail, tops[0], state)
        for node in range(nodes):
            barred[node] = node >= fs
        for target in range(fs, nodes):
            if unmet[target] == 0:
                continue
            depth, steps = 0, 0
            tried[0], count[0] = 0, _choices(graph, met, unmet, barred, target, choices[0])
            while depth >= 0:
                if tried[depth] == count[depth] or steps >= effort:
                    for at in range(tried[depth]):
                        barred[choices[depth, at]] &= 2
                    depth -= 1
                    if depth >= 0:
                        _undo(graph, met, unmet, trail, tops[depth + 1], tops[depth])
                    continue
                if is_set(stop):
                    return index, complete, cut
                f = choices[depth, tried[depth]]
                tried[depth] += 1
                steps += 1
                barred[f] = 1  # Later choices at this depth leave it out, so no block comes twice.
                top, freed = _place(graph, met, unmet, trail, tops[depth], np.int64(f))
                if freed == 0 and depth + 1 < longest:
                    depth += 1
                    tops[depth], tried[depth] = top, 0
                    count[depth] = _choices(graph, met, unmet, barred, target, choices[depth])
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
                _undo(graph, met, unmet, trail, top, tops[depth])
            if steps >= effort:
                cut = min(cut, state[BOUND])
    return len(states), written, cut
