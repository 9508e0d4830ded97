"""Count rankings from the top down, keeping only the states that are still needed.

A row is *live* until one of its Ws is placed. A *state* is the elements of the live rows, and a
*layer* is the states of one size. A state's *weight* is the number of ways to reach it. A *step*
places an element that is L in no live row. Any element that is then *isolated*, in no live row,
leaves too, and multiplies the weight by the number of positions open to it. The count is the
weight of the empty state.

In the row WLL, the only step places the W. The first L then has two positions and the second has
one, so the count is 2. This is the dynamic programme over ideals of De Loof, De Meyer and De Baets
(2006), "Exploiting the lattice of ideals representation of a poset", extended to disjunctions.
It visits more states than :class:`~otsolve.counting.memo_search.MemoSearch`, at far less cost each.
"""

import time
from dataclasses import dataclass
from functools import partial
from math import perm

import numpy as np

from otsolve.counting.kernels.workspace import packed
from otsolve.counting.layered.layer_kernels import (
    BATCH,
    BUSY,
    DONE,
    TOO_NARROW,
    RowTables,
    StepBatch,
    pass_weights,
)
from otsolve.counting.simplification import ReducedERCs
from otsolve.runtime.limits import bytes_left, checkpoint, cores, supervise
from otsolve.utils.arrays import Integers
from otsolve.utils.bits import from_words, transpose

_FACTOR_BITS = 60
_STATES_WORTH_THREADS = 3000
_SECONDS_TO_WAIT = 0.0005
_SLOTS_PER_CALL = 1 << 21
_LARGE_BYTES = 1 << 28
_USUAL_LOAD, _TOLERATED_LOAD, _HIGHEST_LOAD = 0.55, 0.8, 0.9
"""The share of a table's slots that are full. Fuller tables are slower, but need less memory."""


@dataclass
class _Layer:
    """A hash table, laid out as :mod:`otsolve.counting.layered.layer_kernels` describes."""

    table: Integers
    slots: int
    probes: int
    """How many slots a state may try. The table has as many spare ones at its end."""
    limbs: int
    states: int = 0


class LayeredCount:
    """A count of the rankings of one or more rows, whose elements are single constraints.

    >>> from otsolve import ERCSet
    >>> LayeredCount(ReducedERCs.of(ERCSet(["WeeL", "WLWL"]))).count()
    9
    """

    def __init__(self, reduced: ReducedERCs) -> None:
        self.size, count = len(reduced.densities), len(reduced.rows)
        self.words, row_words = -(-self.size // 64), -(-count // 64)
        self._widths = (0,) * self.words, (0,) * row_words
        self._widest_gap = _FACTOR_BITS // self.size.bit_length()
        wins = transpose([w for w, _ in reduced.rows], self.size)
        marks = [side for w, l in reduced.rows for side in (w | l, w)]
        self._rows = RowTables(
            wins=packed([*wins, (1 << count) - 1], count),
            marks=packed(marks, self.size),
            win_unions=_unions(wins, count),
            loser_unions=_unions([l for _, l in reduced.rows], self.size),
            mark_unions=_unions(marks[::2], self.size),
        )
        self.states = 0
        """The number of states finished so far."""

    def count(self) -> int:
        """Return the count."""
        layer, *later = (self._new_layer(0, 1) for _ in range(1 + self._widest_gap))
        layer.table[: self.words] = packed([(1 << self.size) - 1], self.size)
        layer.table[self.words], layer.states = 3, 1  # 3 is how the weight 1 is stored.
        for size in range(self.size, 0, -1):
            factors = [perm(size - 1, isolated) for isolated in range(len(later))]
            self._pass_on(layer, [layer, *later], [0, *factors])
            self.states += layer.states
            # The next layer is expected to fill each table as this one filled the table before it.
            growth = min(later[0].states / max(layer.states, 1), 3)
            expected = [growth * target.states for target in later]
            layer, *later = *later, self._new_layer(0, later[-1].limbs)
            self._make_room(later, expected, layer.limbs)
        weights = layer.table.reshape(-1, self.words + layer.limbs)[:, self.words :]
        return max(from_words(weights.view(np.uint64))) // 2

    def _make_room(self, layers: list[_Layer], expected: list[float], limbs: int) -> None:
        """Enlarge tables for the expected numbers of states, and for weights of so many limbs."""
        load, pairs = _USUAL_LOAD, list(zip(layers, expected, strict=True))
        needed = 8 * sum(states * (self.words + layer.limbs) for layer, states in pairs)
        if needed > _LARGE_BYTES:
            # Half as much again is kept in hand, since the layers may go on growing.
            available = max(bytes_left(), 0) + sum(layer.table.nbytes for layer in layers)
            load = min(max(load, 1.5 * needed / available), _HIGHEST_LOAD)
        for layer, states in pairs:
            limbs = max(limbs, layer.limbs)
            if states > max(load, _TOLERATED_LOAD) * layer.slots or layer.limbs < limbs:
                self._resize(layer, max(states, layer.states) / load, limbs)

    def _new_layer(self, slots: float, limbs: int) -> _Layer:
        """An empty layer."""
        slots = max(int(slots), 256)
        probes = min(64 + slots // 256, 8192)
        table = np.zeros((slots + probes) * (self.words + limbs), np.int64)
        return _Layer(table, slots, probes, limbs)

    def _resize(self, layer: _Layer, slots: float, limbs: int) -> None:
        """Move a layer's states to a new table."""
        new = self._new_layer(slots, limbs)
        self._pass_on(layer, [new], [1])
        layer.table, layer.slots, layer.probes = new.table, new.slots, new.probes
        layer.limbs = limbs

    def _pass_on(self, layer: _Layer, targets: list[_Layer], factors: list[int]) -> None:
        """Pass a layer's weights to the targets, and release its memory piece by piece."""
        if not layer.states:
            return
        threads = cores() if layer.states > _STATES_WORTH_THREADS else 1
        batches = [self._new_batch(len(targets)) for _ in range(threads)]
        for start in reversed(range(0, layer.slots, _SLOTS_PER_CALL)):
            unclaimed = np.array([start], np.int64)
            while failures := self._run(layer, unclaimed, targets, factors, batches):
                for status, gap in failures:
                    target = targets[gap]
                    if status == TOO_NARROW:
                        self._resize(target, target.slots, target.limbs + 1)
                    else:
                        factor = 4 if target.slots < 1 << 17 else 1.3
                        self._resize(target, factor * target.slots, target.limbs)
            if start:
                layer.table.resize(start * (self.words + layer.limbs), refcheck=False)

    def _new_batch(self, gaps: int) -> StepBatch:
        steps = BATCH + self.size
        return StepBatch(
            states=np.empty(steps * self.words, np.int64),
            steps=np.empty((steps, 4), np.int64),
            progress=np.zeros(4, np.int64),
            added=np.zeros(gaps + 16, np.int64),  # padded, so that threads share no cache line
        )

    def _run(
        self,
        layer: _Layer,
        unclaimed: Integers,
        targets: list[_Layer],
        factors: list[int],
        batches: list[StepBatch],
    ) -> set[tuple[int, int]]:
        """Run the kernel on each batch; return the statuses and gaps of those that failed."""

        def run(batch: StepBatch) -> tuple[int, int]:
            # Referring to the targets here keeps their addresses valid for as long as this runs.
            described = [
                (target.table.ctypes.data, target.slots, target.probes, target.limbs, factor)
                for target, factor in zip(targets, factors, strict=True)
            ]
            source = layer.table, layer.limbs, unclaimed
            arguments = (*self._widths, self._rows, *source, np.array(described, np.int64), batch)
            while (outcome := pass_weights(*arguments))[0] == BUSY:
                time.sleep(_SECONDS_TO_WAIT)
            return outcome

        progress = f"Counting: {self.states:,} states"
        checkpoint(progress)
        if len(batches) == 1:
            outcomes = [run(batches[0])]
        else:
            jobs = [partial(run, batch) for batch in batches]
            outcomes = supervise(jobs, lambda: unclaimed.fill(len(layer.table)), lambda: progress)
        for batch in batches:
            for target, added in zip(targets, batch.added.tolist(), strict=False):
                target.states += added
            batch.added[:] = 0
        return {outcome for outcome in outcomes if outcome[0] != DONE}


def _unions(sets: list[int], size: int) -> Integers:
    """For each group of eight sets, the unions of its 256 subgroups."""
    groups = packed(sets + [0] * (-len(sets) % 64), size).reshape(-1, 8, -(-size // 64))
    unions = np.zeros_like(groups[:, :1])
    for member in range(8):
        unions = np.concatenate([unions, unions | groups[:, member, None]], axis=1)
    return unions.ravel()
