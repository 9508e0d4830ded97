"""Pass the weight of each state in a layer on to the states that follow it.

:mod:`.layers` describes the algorithm. A layer is a hash table with linear probing.
A slot holds a state and then its weight, in *limbs* of 64 bits from the lowest. The number stored
is twice the weight plus one, so its first limb is free to be 0 in an empty slot, and 2 while a
thread has the slot locked.

A step's *gap* is the number of elements that it removes. Steps are listed in batches before they
are taken, which gives their slots time to reach the processor's cache.
"""

from typing import NamedTuple

import numpy as np

from otsolve.counting.kernels import bare_kernel, inlined
from otsolve.counting.kernels.workspace import Set, get
from otsolve.runtime.jit import atomic_add, atomic_read
from otsolve.runtime.wide_words import (
    bucket,
    empty,
    first,
    multiply_add,
    prefetch_to_write,
    publish_first,
    read,
    replace_first,
    single,
    size_of,
    union_of,
    words_at,
    words_in,
    write,
)
from otsolve.utils.arrays import Integers

BATCH = 256
ADDRESS, SLOTS, PROBES, LIMBS, FACTOR = range(5)
"""The columns of ``targets``, which describes the table that each gap leads to."""
DONE, CROWDED, TOO_NARROW, BUSY = range(4)
_EMPTY, _LOCKED = 0, 2
_SLOTS_PER_CLAIM = 1024
_MOST_SPINS = 50_000
"""A lock that is held for longer belongs to a thread that the system has suspended."""


class RowTables(NamedTuple):
    """The rows, as sets. The unions are tables for :func:`~.wide_words.union_of`."""

    wins: Integers
    """For each element, the rows in which it is W; and last, all rows."""
    marks: Integers
    """For each row, its Ws and Ls together, and then its Ws."""
    win_unions: Integers
    """The rows in which any of some elements is W."""
    loser_unions: Integers
    """The elements that are L in any of some rows."""
    mark_unions: Integers
    """The elements that are W or L in any of some rows."""


class StepBatch(NamedTuple):
    """The arrays that each thread has to itself, from which it resumes after a failed step."""

    states: Integers
    """The state that each listed step leads to."""
    steps: Integers
    """For each, the address of the first slot to try, the gap, a factor and the weight's index."""
    progress: Integers
    """The next step and the number listed; the next slot and the end of this thread's claim."""
    added: Integers
    """For each gap, the number of new states."""


@inlined
def _list_step(
    batch: StepBatch, count: int, targets: Integers, state: Set, gap: int, factor: int, weight: int
) -> int:
    """Add a step to a list of ``count`` steps, and return the new count."""
    row, step = np.uint64(gap), np.uint64(count)
    slot_bytes = 8 * (words_in(state) + targets[row, LIMBS])
    address = targets[row, ADDRESS] + bucket(state, targets[row, SLOTS]) * slot_bytes
    prefetch_to_write(address)
    prefetch_to_write(address + slot_bytes + 8 * words_in(state))
    write(batch.states, count * words_in(state), state)
    batch.steps[step, 0], batch.steps[step, 1] = address, gap
    batch.steps[step, 2], batch.steps[step, 3] = factor, weight
    return count + 1


@inlined
def _list_steps(
    batch: StepBatch,
    start: int,
    targets: Integers,
    rows: RowTables,
    state: Set,
    weight: int,
    like: Set,
) -> int:
    """List a state's steps from position ``start`` on; return where they end.

    ``weight`` is the index of the state's weight, and ``like`` is as wide as a set of rows.
    """
    every_row = read(rows.wins, len(rows.wins) - words_in(like), like)
    live = every_row & ~union_of(rows.win_unions, ~state, like)
    size, widest, count = size_of(state), len(targets) - 1, start
    isolated = state & ~union_of(rows.mark_unions, live, state)
    if isolated:
        rest = state & ~single(state, first(isolated))
        return _list_step(batch, start, targets, rest, 1, size, weight)
    free = state & ~union_of(rows.loser_unions, live, state)
    while free:
        element = single(state, first(free))
        won = live & get(rows.wins, first(free), like)
        free &= ~element
        rest = union_of(rows.mark_unions, live & ~won, state)
        gap = size - size_of(rest)
        while gap > widest:  # Some isolated elements stay, so that the factor fits in a word.
            rest |= single(state, first(state & ~rest & ~element))
            gap -= 1
        factor, row = targets[np.uint64(gap), FACTOR], first(won)
        if (size_of(won) == 1) & (get(rows.marks, 2 * row, state) == state & ~rest):
            # This row shares no element with another, so one step can count all its orders.
            factor = factor * size // gap * size_of(get(rows.marks, 2 * row + 1, state))
            return _list_step(batch, start, targets, rest, gap, factor, weight)
        count = _list_step(batch, count, targets, rest, gap, factor, weight)
    return count


@inlined
def _take_step(
    batch: StepBatch, step: int, targets: Integers, layer: Integers, limbs: int, like: Set
) -> int:
    """Add a multiple of a weight in ``layer`` to a later state, or say why that cannot be done."""
    state, row, words = get(batch.states, step, like), np.uint64(step), words_in(like)
    address, gap = batch.steps[row, 0], np.uint64(batch.steps[row, 1])
    factor, weight = batch.steps[row, 2], np.uint64(batch.steps[row, 3])
    new_limbs, probes, spins = targets[gap, LIMBS], 0, 0
    while True:
        total = words_at(address + 8 * words, new_limbs)
        before = atomic_read(total, 0)
        if before & (1 - (read(words_at(address, words), 0, like) == state)):
            address, probes = address + 8 * (words + new_limbs), probes + 1
            if probes == targets[gap, PROBES]:
                return CROWDED
        elif before != _LOCKED and replace_first(total, before, _LOCKED):
            break
        elif (spins := spins + 1) == _MOST_SPINS:
            return BUSY
    write(words_at(address, words), 0, state)
    batch.added[gap] += before == _EMPTY
    lowest, carry = multiply_add(layer[weight] - 1, factor, before | 1, 0)
    limb = np.uint64(1)
    while limb < np.uint64(new_limbs):
        part = layer[weight + limb] if limb < np.uint64(limbs) else 0
        total[limb], carry = multiply_add(part, factor, total[limb], carry)
        limb += np.uint64(1)
    if carry:
        # The sum does not fit. Undo it, by adding the same amount to its complement.
        _, carry = multiply_add(layer[weight] - 1, factor, ~lowest, 0)
        for higher in range(1, new_limbs):
            part = layer[np.int64(weight) + higher] if higher < limbs else 0
            complement, carry = multiply_add(part, factor, ~total[higher], carry)
            total[higher] = ~complement
        publish_first(total, before | 1)
        return TOO_NARROW
    publish_first(total, lowest)
    return DONE


@bare_kernel
def pass_weights(
    width: tuple[int, ...],
    row_width: tuple[int, ...],
    rows: RowTables,
    layer: Integers,
    limbs: int,
    unclaimed: Integers,
    targets: Integers,
    batch: StepBatch,
) -> tuple[int, int]:
    """Take every step from a layer's slots, from ``unclaimed[0]`` on, which threads share.

    If there is only one target, its gap is 0, and the states are copied to it as they are.
    Return a status and the gap of the step that failed, if one did. The next call resumes there.
    """
    like, progress = empty(width), batch.progress
    words = words_in(like)
    slots = len(layer) // (words + limbs)
    step, count, slot, end = progress[0], progress[1], progress[2], progress[3]
    for moved in range(step, count):  # The tables have changed since these steps were listed.
        _, gap, factor, weight = batch.steps[moved]
        _list_step(batch, moved, targets, get(batch.states, moved, like), gap, factor, weight)
    while True:
        while step < count:
            status = _take_step(batch, step, targets, layer, limbs, like)
            if status != DONE:
                progress[0], progress[1], progress[2], progress[3] = step, count, slot, end
                return status, batch.steps[step, 1]
            step += 1
        step = count = 0
        if slot >= end:
            slot = atomic_add(unclaimed, 0, _SLOTS_PER_CLAIM)
            end = min(slot + _SLOTS_PER_CLAIM, slots)
            if slot >= end:
                progress[0] = progress[1] = progress[2] = progress[3] = 0
                return DONE, 0
        while slot < end and count < BATCH:
            weight = slot * (words + limbs) + words
            state, slot = read(layer, weight - words, like), slot + 1
            if layer[np.uint64(weight)] == _EMPTY:
                continue
            if len(targets) == 1:
                count = _list_step(batch, count, targets, state, 0, 1, weight)
            else:
                count = _list_steps(batch, count, targets, rows, state, weight, empty(row_width))
