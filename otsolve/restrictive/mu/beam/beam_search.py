"""Beam search over sets of placed Fs, with one layer for each size of set.

This is the dynamic program over subsets of Held and Karp (1962), keeping only the most promising
sets of each layer. The least bound of any set that it drops is a bound on the orders it missed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from otsolve.restrictive.mu.beam.chains import ChainTable, tighten_bounds
from otsolve.restrictive.mu.beam.dominance import undominated
from otsolve.restrictive.mu.beam.extension import (
    BOUND,
    COST,
    LEFT,
    SET,
    SIZE,
    Remaining,
    States,
    extend,
)
from otsolve.restrictive.mu.beam.need_graph import NeedGraph
from otsolve.runtime.limits import cores
from otsolve.runtime.threads import StopFlag, map_in_threads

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


class BeamSearch:
    """A search for a μ_PT below ``limit`` that keeps the ``width`` best sets of each size.

    With ``keep_ties`` it seeks every order of the least cost, and otherwise just one.
    """

    def __init__(
        self,
        graph: NeedGraph,
        table: ChainTable,
        limit: int,
        width: int,
        progress: str,
        keep_ties: bool = False,
    ) -> None:
        self._graph, self._table, self._limit, self._width = graph, table, limit, width
        self._progress, self._keep_ties = progress, keep_ties
        self._least_dropped = limit

    def run(self) -> Layers:
        start = np.zeros((1, SET + -(-self._graph.fs // 64)), np.int64)
        start[0, LEFT] = self._graph.weights.sum()
        pending: list[list[States]] = [[start], *([] for _ in range(self._graph.fs))]
        kept = []
        for parts in pending:
            if not parts:
                continue
            layer = np.concatenate(parts)
            parts.clear()
            layer, remaining = self._select(layer)
            kept.append(layer)
            for found, cut in self._in_chunks(self._successors, layer, remaining):
                self._least_dropped = min(self._least_dropped, cut)
                for successors in found:
                    pending[successors[0, SIZE]].append(successors)
        return Layers(np.concatenate(kept), self._least_dropped)

    def _select(self, layer: States) -> tuple[States, Remaining]:
        """Shortlist states by their parents' bounds, then tighten those and keep the best."""
        layer = _distinct(layer[self._best(layer, 4 * _SHORTLIST * self._width)])
        layer = layer[self._best(layer, _SHORTLIST * self._width)]
        remaining = np.zeros((len(layer), len(self._table.unlisted)), np.int32)
        self._in_chunks(self._tighten_bounds, layer, remaining)
        promising = (layer[:, BOUND] < self._limit).nonzero()[0]
        if len(promising) > _FEW_STATES:
            promising = promising[undominated(self._graph, layer[promising], self._keep_ties)]
        chosen = promising[self._best(layer[promising], self._width)]
        return layer[chosen], remaining[chosen]

    def _best(self, states: States, count: int) -> NDArray[np.intp]:
        if len(states) <= count:
            return np.arange(len(states))
        # The lower bound is too optimistic when many Ms are unplaced, so penalise those states.
        order = np.argpartition(states[:, BOUND] + 2 * states[:, LEFT], count)
        self._least_dropped = min(self._least_dropped, int(states[order[count:], BOUND].min()))
        return order[:count]

    def _tighten_bounds(self, states: States, remaining: Remaining, _: StopFlag) -> None:
        tighten_bounds(self._table, states, self._limit, remaining)

    def _successors(
        self, states: States, remaining: Remaining, stop: StopFlag
    ) -> tuple[list[States], int]:
        """The successors grouped by size, and the least bound of a state that was cut short."""
        found: list[States] = []
        least, room, effort = self._limit, 64 * len(states) + 1024, self._graph.fs + self._width
        while len(states) and not stop[0]:
            out = np.empty((room, states.shape[1]), np.int64)
            done, count, cut = extend(
                self._graph, states, remaining, self._limit, effort, out, stop
            )
            sizes = out[:count, SIZE]
            found += [out[:count][sizes == size] for size in np.bincount(sizes).nonzero()[0]]
            states, remaining, least = states[done:], remaining[done:], min(least, cut)
            room *= 1 if done else 4
        return found, least

    def _in_chunks(
        self, work: Callable[[States, Remaining, StopFlag], T], states: States, remaining: Remaining
    ) -> list[T]:
        """Do ``work`` on one chunk of the states after another, on every core if they are many."""
        threads = max(1, min(cores(), len(states) // _MIN_STATES_PER_THREAD))
        chunk = max(1, min(_STATES_PER_CHUNK, -(-len(states) // threads)))
        chunks = [slice(begin, begin + chunk) for begin in range(0, len(states), chunk)]
        return map_in_threads(
            lambda rows, stop: work(states[rows], remaining[rows], stop), chunks, self._progress
        )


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
