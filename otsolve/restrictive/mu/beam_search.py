"""Dynamic programming over sets of placed Fs, one layer for each number of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from otsolve.core.limits import cores, supervise
from otsolve.restrictive.mu.blocks import BOUND, COST, LEFT, SET, SIZE, extend, look_ahead
from otsolve.restrictive.mu.lower_bounds import BoundTable
from otsolve.restrictive.mu.need_graph import NeedGraph

T = TypeVar("T")
States = NDArray[np.int64]
"""Rows in the form of :mod:`~otsolve.restrictive.mu.blocks`."""
Aheads = NDArray[np.int32]

_STATES_PER_SHARE = 1024
_STATES_WORTH_A_THREAD = 64
_SHORTLIST = 8
_SCATTER = np.int64(0x1E3779B97F4A7C15)


@dataclass(frozen=True)
class Layers:
    """The sets that a search reached, each with the least cost of reaching it."""

    states: States
    bound: int
    """Every order that costs less than this runs through these states."""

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
    return int.from_bytes(state[SET:].astype("<i8").tobytes(), "little")


class BeamSearch:
    """A search for a μ_PT below ``limit`` that keeps the ``width`` best sets of each size."""

    def __init__(
        self, graph: NeedGraph, table: BoundTable, limit: int, width: int, progress: str
    ) -> None:
        self._graph, self._table, self._limit, self._width = graph, table, limit, width
        self._progress = progress
        self._stop = np.zeros(1, np.int64)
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
            layer, aheads = self._select(layer)
            kept.append(layer)
            for found, cut in self._in_shares(self._successors, layer, aheads):
                self._least_dropped = min(self._least_dropped, cut)
                for successors in found:
                    pending[successors[0, SIZE]].append(successors)
        return Layers(np.concatenate(kept), self._least_dropped)

    def _select(self, layer: States) -> tuple[States, Aheads]:
        """Shortlist by the bounds that states inherit, and choose by their own."""
        layer = _distinct(layer[self._best(layer, 4 * _SHORTLIST * self._width)])
        layer = layer[self._best(layer, _SHORTLIST * self._width)]
        aheads = np.zeros((len(layer), len(self._table.beyond) + 1), np.int32)
        self._in_shares(self._look_ahead, layer, aheads)
        hopeful = (layer[:, BOUND] < self._limit).nonzero()[0]
        chosen = hopeful[self._best(layer[hopeful], self._width)]
        return layer[chosen], aheads[chosen]

    def _best(self, states: States, count: int) -> NDArray[np.intp]:
        if len(states) <= count:
            return np.arange(len(states))
        # A bound trusts a state to catch up at once, which one that leaves many Ms will not.
        order = np.argpartition(states[:, BOUND] + 2 * states[:, LEFT], count)
        self._least_dropped = min(self._least_dropped, int(states[order[count:], BOUND].min()))
        return order[:count]

    def _look_ahead(self, states: States, aheads: Aheads) -> None:
        look_ahead(states, *self._table, self._limit, aheads)

    def _successors(self, states: States, aheads: Aheads) -> tuple[list[States], int]:
        """The successors grouped by size, and the least bound of a state that was cut short."""
        found: list[States] = []
        least, room, effort = self._limit, 64 * len(states) + 1024, self._graph.fs + self._width
        while len(states) and not self._stop[0]:
            out = np.empty((room, states.shape[1]), np.int64)
            done, count, cut = extend(
                self._graph, states, aheads, self._limit, effort, out, self._stop
            )
            sizes = out[:count, SIZE]
            found += [out[:count][sizes == size] for size in np.bincount(sizes).nonzero()[0]]
            states, aheads, least = states[done:], aheads[done:], min(least, cut)
            room *= 1 if done else 4
        return found, least

    def _in_shares(
        self, work: Callable[[States, Aheads], T], states: States, aheads: Aheads
    ) -> list[T]:
        """Do ``work`` on one share of the states after another, on every core if they are many."""
        threads = max(1, min(cores(), len(states) // _STATES_WORTH_A_THREAD))
        share = max(1, min(_STATES_PER_SHARE, -(-len(states) // threads)))
        begins = iter(range(0, len(states), share))
        results = {}

        def job() -> None:
            for begin in begins:
                if not self._stop[0]:
                    rows = slice(begin, begin + share)
                    results[begin] = work(states[rows], aheads[rows])

        supervise([job] * threads, lambda: self._stop.fill(1), lambda: self._progress)
        return [results[begin] for begin in sorted(results)]


def _distinct(states: States) -> States:
    """Each set once, at its least cost. A clash of hashes can at worst leave a set in twice."""
    hashes = states[:, SET]
    for word in range(SET + 1, states.shape[1]):
        hashes = hashes * _SCATTER + states[:, word]
    states = states[hashes.argsort()]
    firsts = np.append(True, (states[1:, SET:] != states[:-1, SET:]).any(axis=1)).nonzero()[0]
    distinct = states[firsts]
    distinct[:, COST] = np.minimum.reduceat(states[:, COST], firsts)
    to_come = np.maximum.reduceat(states[:, BOUND] - states[:, COST], firsts)
    distinct[:, BOUND] = distinct[:, COST] + to_come
    return distinct
