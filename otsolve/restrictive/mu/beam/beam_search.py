"""Beam search over sets of placed Fs, with one layer for each size of set.

This is the dynamic program over subsets of Held and Karp (1962), keeping only the most promising
sets of each layer. The least bound of any set that it drops is a bound on the orders it missed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from otsolve.restrictive.mu.beam.chains import ChainTable, by_word, tighten_bounds
from otsolve.restrictive.mu.beam.extension import (
    BOUND,
    COST,
    LEFT,
    SET,
    SIZE,
    Remaining,
    States,
    extend,
    mark_closures,
)
from otsolve.restrictive.mu.beam.need_graph import NeedGraph, kernel
from otsolve.runtime.jit import lowest_bit
from otsolve.runtime.limits import cores
from otsolve.runtime.threads import StopFlag, map_in_threads, slices
from otsolve.utils.arrays import Integers

T = TypeVar("T")

_STATES_PER_CHUNK = 1024
_MIN_STATES_PER_THREAD = 64
_SHORTLIST = 8
_FEW_STATES = 200
_HASH_MULTIPLIER = np.int64(0x1E3779B97F4A7C15)


@dataclass(frozen=True)
class Layers:
    """The sets that a search reached, each with the least cost of reaching it."""

    states: States
    bound: int
    """Every optimum below this runs through these states, or ties with one that does."""

    def finished(self) -> States:
        """The cheapest of the states that leave no M."""
        ends = self.states[self.states[:, LEFT] == 0]
        return ends[ends[:, COST] == ends[:, COST].min()] if len(ends) else ends

    def predecessors(self, state: States) -> States:
        """The states from which one block leads to this one at its cost."""
        earlier = self.states[: np.searchsorted(self.states[:, SIZE], state[SIZE])]
        earlier = earlier[~(earlier[:, SET:] & ~state[SET:]).any(axis=1)]
        paid = earlier[:, COST] + earlier[:, LEFT] * (state[SIZE] - earlier[:, SIZE])
        return earlier[(paid == state[COST]) & (earlier[:, LEFT] > state[LEFT])]

    def path(self, state: States) -> list[int]:
        """The sets on a cheapest way to a state, the empty one first."""
        sets = [set_of(state)]
        while state[SIZE]:
            state = self.predecessors(state)[0]
            sets.append(set_of(state))
        return sets[::-1]


def set_of(state: States) -> int:
    """The Fs that a state has placed."""
    return int.from_bytes(state[SET:].astype("<i8").tobytes(), "little")


@dataclass
class BeamSearch:
    """A search for a μ_PT below ``limit`` that keeps the ``width`` best sets of each size.

    With ``keep_ties`` it seeks every order of the least cost, and otherwise just one.
    """

    graph: NeedGraph
    table: ChainTable
    limit: int
    width: int
    progress: str
    keep_ties: bool = False

    def run(self) -> Layers:
        self._least_dropped = self.limit
        start = np.zeros((1, SET + -(-self.graph.fs // 64)), np.int64)
        start[0, LEFT] = self.graph.weights.sum()
        pending: list[list[States]] = [[start], *([] for _ in range(self.graph.fs))]
        kept = []
        for parts in pending:
            if not parts:
                continue
            layer = np.concatenate(parts)
            parts.clear()
            layer, remaining = self._select(layer)
            kept.append(layer)
            for found, cut in self._in_chunks(partial(self._successors, layer, remaining), layer):
                self._least_dropped = min(self._least_dropped, cut)
                for successors in found:
                    pending[successors[0, SIZE]].append(successors)
        return Layers(np.concatenate(kept), self._least_dropped)

    def _select(self, layer: States) -> tuple[States, Remaining]:
        """Shortlist states by their parents' bounds, then tighten those and keep the best."""
        layer = _distinct(layer[self._best(layer, 4 * _SHORTLIST * self.width)])
        layer = layer[self._best(layer, _SHORTLIST * self.width)]
        remaining = np.zeros((len(layer), len(self.table.unlisted)), np.int32)
        table, limit = self.table, self.limit
        self._in_chunks(lambda at, _: tighten_bounds(table, layer[at], limit, remaining[at]), layer)
        promising = (layer[:, BOUND] < self.limit).nonzero()[0]
        if len(promising) > _FEW_STATES:
            promising = promising[undominated(self.graph, layer[promising], self.keep_ties)]
        chosen = promising[self._best(layer[promising], self.width)]
        return layer[chosen], remaining[chosen]

    def _best(self, states: States, count: int) -> NDArray[np.intp]:
        if len(states) <= count:
            return np.arange(len(states))
        # The lower bound is too optimistic when many Ms are unplaced, so penalise those states.
        order = np.argpartition(states[:, BOUND] + 2 * states[:, LEFT], count)
        self._least_dropped = min(self._least_dropped, int(states[order[count:], BOUND].min()))
        return order[:count]

    def _successors(
        self, layer: States, bounds: Remaining, at: slice, stop: StopFlag
    ) -> tuple[list[States], int]:
        """The successors grouped by size, and the least bound of a state that was cut short."""
        states, remaining = layer[at], bounds[at]
        found: list[States] = []
        least, room, effort = self.limit, 64 * len(states) + 1024, self.graph.fs + self.width
        while len(states) and not stop[0]:
            out = np.empty((room, states.shape[1]), np.int64)
            done, count, cut = extend(self.graph, states, remaining, self.limit, effort, out, stop)
            sizes = out[:count, SIZE]
            found += [out[:count][sizes == size] for size in np.bincount(sizes).nonzero()[0]]
            states, remaining, least = states[done:], remaining[done:], min(least, cut)
            room *= 1 if done else 4
        return found, least

    def _in_chunks(self, work: Callable[[slice, StopFlag], T], states: States) -> list[T]:
        """Do ``work`` on one chunk of the states after another, on every core if they are many."""
        threads = min(cores(), len(states) // _MIN_STATES_PER_THREAD)
        chunks = slices(len(states), max(threads, 1 + len(states) // _STATES_PER_CHUNK))
        return map_in_threads(work, chunks, self.progress)


def _distinct(states: States) -> States:
    """Keep each set once, at its least cost. A hash collision can only leave a duplicate in."""
    hashes = states[:, SET]
    for word in range(SET + 1, states.shape[1]):
        hashes = hashes * _HASH_MULTIPLIER + states[:, word]
    states = states[hashes.argsort()]
    firsts = np.append(True, (states[1:, SET:] != states[:-1, SET:]).any(axis=1)).nonzero()[0]
    distinct = states[firsts]
    distinct[:, COST] = np.minimum.reduceat(states[:, COST], firsts)
    to_come = np.maximum.reduceat(states[:, BOUND] - states[:, COST], firsts)
    distinct[:, BOUND] = distinct[:, COST] + to_come
    return distinct


def undominated(graph: NeedGraph, states: States, keep_ties: bool) -> NDArray[np.intp]:
    """Return the positions of the states that no other dominates.

    The *closure* of a state is the Fs that it has placed, and any others that would meet no further
    need. A state that has another's Fs in its closure can finish as cheaply as that one, and so
    *dominates* it if it has cost no more so far or, with ``keep_ties``, less.
    """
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
