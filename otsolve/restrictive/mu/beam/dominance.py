"""Find the states of a layer that another state dominates.

The *closure* of a state is the Fs that it has placed, and any others that would meet no further
need. A state that has another's Fs in its closure can finish as cheaply as that one, and so
*dominates* it if it has cost no more so far.
"""

import numpy as np
from numpy.typing import NDArray

from otsolve.restrictive.mu.beam.chains import by_word
from otsolve.restrictive.mu.beam.extension import COST, SET, States, mark_closures
from otsolve.restrictive.mu.beam.need_graph import NeedGraph, kernel
from otsolve.runtime.jit import lowest_bit
from otsolve.runtime.threads import map_in_threads, slices
from otsolve.utils.arrays import Integers

_STATES_PER_CHUNK = 2048


def undominated(graph: NeedGraph, states: States, keep_ties: bool) -> NDArray[np.intp]:
    """The positions of the states to keep. With ``keep_ties``, only a cheaper state dominates."""
    chunks = slices(len(states), -(-len(states) // _STATES_PER_CHUNK))
    closures = np.zeros((len(states), graph.fs), np.uint8)
    map_in_threads(lambda at, _: mark_closures(graph, states[at], closures[at]), chunks)
    # In this order, whatever dominates a state comes before it.
    order = np.lexsort((-closures.sum(axis=1, dtype=np.int64), states[:, COST]))
    costs, sets = states[order, COST], np.ascontiguousarray(states[order, SET:])
    ends = np.searchsorted(costs, costs) if keep_ties else np.arange(len(states))
    in_word = np.ascontiguousarray(by_word(closures[order]))
    rarest_first = np.argsort(closures.sum(axis=0))
    map_in_threads(lambda at, _: _find_dominated(in_word, rarest_first, sets[at], ends[at]), chunks)
    return order[ends >= 0]


@kernel
def _find_dominated(in_word: Integers, fs_in_order: Integers, sets: States, ends: Integers) -> None:
    """Set ``ends[i]`` to -1 if a closure before that position contains ``sets[i]``.

    ``in_word`` has, for each 64 closures and each F, a bit for each closure that has the F.
    """
    fs = np.empty(len(fs_in_order) + 1, np.uint32)
    for index in range(len(sets)):
        size = 0
        for f in fs_in_order:
            fs[size] = f
            size += sets[index, f >> 6] >> (f & 63) & 1
        for word in range(-(-ends[index] // 64)):
            common, at = -1, 0
            while common and at < size:
                common &= in_word[np.uint64(word), fs[np.uint64(at)]]
                at += 1
            if common and 64 * word + lowest_bit(common) < ends[index]:
                ends[index] = -1
                break
