"""Count the rankings of many languages, whose bases have few rows.

This is recursion (9) of Riggle (2010), "Sampling Rankings", run forwards. A state is the set of
ERCs that the top of a ranking leaves unsatisfied, and it holds the number of rankings that reach
it. Those are divided equally among the constraints that have a W or an L there. A constraint with
an L loses its share, and any other passes its share on to the state that it leaves. What reaches
the empty state is the count.

A state costs far less here than in :mod:`otsolve.counting`, which has far fewer states on a hard
set. So a set with many rows or many states is passed on to that.
"""

from math import factorial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.bits import from_words
from otsolve.core.candidates import Indices
from otsolve.core.jit import bare_kernel, inlined, lowest_bit
from otsolve.core.limits import checkpoint
from otsolve.core.numerals import printable
from otsolve.counting.batches import count_packed

Words = NDArray[np.uint64]

_MOST_ROWS = 64
_STATES_PER_CALL = 1 << 20
_MOST_STATES = 1 << 14
_SLOT_BITS = 15
_ONE, _HALF, _LOW = np.uint64(1), np.uint64(32), np.uint64(0xFFFFFFFF)
_MIX = np.uint64(0x9E3779B97F4A7C15)


class _Tables(NamedTuple):
    """The working arrays for one ERC set. A set of rows is one word, and states count from 1."""

    w: Words
    l: Words
    """By constraint, the rows that mark it W, and L."""
    successors: Words
    """The sets of rows that can follow the current state."""
    rows: Words
    reaching: Words
    """By state, its rows and the rankings that reach it, as 32-bit limbs with carries undone."""
    slots: NDArray[np.uint16]
    """A hash table of the states."""
    first: Indices
    following: Indices
    """For each number of rows, a linked list of the states that have so many."""


def count_bases(size: int, ws: Words, ls: Words, starts: Indices) -> tuple[list[int], int]:
    """Return the number of rankings of each ERC set, and the work that this took, in states.

    Set ``i`` has the rows ``starts[i]:starts[i + 1]``, each of which must have an L.

    >>> ws, ls = np.array([[[0b0001], [0b0101]], [[0b1000], [0b1010]]], np.uint64)  # WeeL, WLWL
    >>> count_bases(4, ws, ls, np.array([0, 2]))[0]
    [9]
    """
    rankings = factorial(size)
    orders = factorial(int(np.bitwise_count(np.bitwise_or.reduce(ws | ls, axis=0)).sum()))
    limbs = orders.bit_length() // 32 + 1
    columns = np.empty((3, 64 * ws.shape[1]), np.uint64)
    tables = _Tables(
        w=columns[0],
        l=columns[1],
        successors=columns[2],
        rows=np.empty(_MOST_STATES, np.uint64),
        reaching=np.empty((_MOST_STATES, limbs), np.uint64),
        slots=np.empty(1 << _SLOT_BITS, np.uint16),
        first=np.empty(_MOST_ROWS + 1, np.int64),
        following=np.empty(_MOST_STATES, np.int64),
    )
    whole = np.frombuffer(orders.to_bytes(4 * limbs, "little"), "<u4").astype(np.uint64)
    found = np.zeros((len(starts) - 1, max(2, limbs)), np.uint32)
    states, done = np.zeros(len(found), np.int64), 0
    while done < len(found):
        checkpoint()
        done += _count_sets(tables, size, ws, ls, starts[done:], whole, found[done:], states[done:])
    counts = found.view("<u8").ravel().tolist() if limbs <= 2 else from_words(found)
    if (places := rankings // orders) > 1:
        counts = [count * places for count in counts]
    if printable(rankings) is not rankings:
        counts = list(map(printable, counts))
    work = int(states.sum())
    if (is_hard := states == 0).any():
        lengths = np.diff(starts)
        rows, hard_starts = is_hard.repeat(lengths), np.append(0, lengths[is_hard].cumsum())
        hard_counts = count_packed(size, ws[rows], ls[rows], hard_starts)
        for index, count in zip(is_hard.nonzero()[0], hard_counts, strict=True):
            counts[index] = count
        work += 2 * _MOST_STATES * len(hard_counts)
    return counts, work


@inlined
def _transpose(sets: Words, start: int, end: int, columns: Words) -> None:
    columns[:] = 0
    for row in range(start, end):
        for word in range(sets.shape[1]):
            marks = sets[row, word]
            while marks:
                columns[64 * word + lowest_bit(marks)] |= _ONE << np.uint64(row - start)
                marks &= marks - _ONE


@inlined
def _state_of(tables: _Tables, rows: np.uint64, bits: int, states: Any) -> Any:
    """Find the state with these rows in the first ``2**bits`` slots, or add it as ``states``."""
    slot = rows * _MIX >> np.uint64(64 - bits)
    while tables.slots[slot]:
        if tables.rows[tables.slots[slot]] == rows:
            return np.int64(tables.slots[slot])
        slot = (slot + _ONE) & np.uint64((1 << bits) - 1)
    tables.slots[slot], tables.rows[states] = states, rows
    for limb in range(tables.reaching.shape[1]):
        tables.reaching[states, limb] = 0
    length = 0
    while rows:  # The compiler makes this one instruction.
        rows, length = rows & (rows - _ONE), length + 1
    tables.following[states], tables.first[length] = tables.first[length], states
    return states


@inlined
def _count_set(tables: _Tables, columns: int, length: int, whole: Words) -> int:
    """Leave the count in state 1, and return the number of states, or 0 if there are too many."""
    w, l, reaching, successors = tables.w, tables.l, tables.reaching, tables.successors
    bits = min(length + 2, _SLOT_BITS)
    tables.slots[: 1 << bits], tables.first[: length + 1] = 0, 0
    empty = _state_of(tables, np.uint64(0), bits, np.int64(1))  # A literal would compile it again.
    everything = ~np.uint64(0) >> np.uint64(64 - length) if length else np.uint64(0)
    root = _state_of(tables, everything, bits, empty + 1)
    for limb in range(len(whole)):
        reaching[root, limb] = whole[limb]
    states = root + 1
    for left in range(length, 0, -1):
        state = tables.first[left]
        while state:
            at = np.uint64(state)  # An unsigned index spares the test for a negative one.
            rows, marked, free = tables.rows[at], np.uint64(0), np.uint64(0)
            for column in range(columns):
                satisfied, blocking = w[column] & rows, l[column] & rows
                marked += np.uint64((satisfied | blocking) != 0)
                successors[free] = rows ^ satisfied
                free += np.uint64((satisfied != 0) & (blocking == 0))
            if states + np.int64(free) > _MOST_STATES:
                return 0
            # The divisors along any path all differ, so a factorial leaves no remainder.
            remainder = np.uint64(0)
            for limb in range(len(whole) - 1, -1, -1):
                dividend = (remainder << _HALF) + reaching[at, np.uint64(limb)]
                reaching[at, np.uint64(limb)], remainder = dividend // marked, dividend % marked
            for place in range(free):
                successor = _state_of(tables, successors[place], bits, states)
                states += successor == states
                for limb in range(len(whole)):
                    reaching[np.uint64(successor), limb] += reaching[at, limb]
            state = tables.following[at]
    return states


@bare_kernel
def _count_sets(
    tables: _Tables,
    size: int,
    ws: Words,
    ls: Words,
    starts: Indices,
    whole: Words,
    found: NDArray[np.uint32],
    states: Indices,
) -> int:
    """Write each set's share of ``whole`` to ``found``, and return how many sets were tried.

    ``states`` stays 0 for a set that is too hard.
    """
    w, l, work = tables.w, tables.l, 0
    for index in range(len(found)):
        if work > _STATES_PER_CALL:
            return index
        start, end = starts[index], starts[index + 1]
        if end - start > _MOST_ROWS:
            continue
        _transpose(ws, start, end, w)
        _transpose(ls, start, end, l)
        columns: Any = np.int64(0)  # A literal would compile the callee again.
        for column in range(size):
            w[columns], l[columns] = w[column], l[column]
            columns += (w[column] | l[column]) != 0
        states[index] = _count_set(tables, columns, end - start, whole)
        work += states[index] or _MOST_STATES
        carry = np.uint64(0)
        for limb in range(len(whole)):
            carry += tables.reaching[1, limb]
            found[index, limb], carry = carry & _LOW, carry >> _HALF
    return len(found)
