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
from typing import NamedTuple

import numpy as np

from otsolve.core.candidates import Indices
from otsolve.counting.many_counts import count_packed
from otsolve.runtime.jit import bare_kernel, bit_count, inlined, lowest_bit
from otsolve.runtime.limits import checkpoint
from otsolve.utils.arrays import Words
from otsolve.utils.numerals import printable

_MOST_ROWS = 63
_STATES_PER_CALL = 1 << 20
_MOST_STATES = 1 << 14
_SLOT_BITS = 15
_SLOTS = 1 << _SLOT_BITS
_GROUP = 5
"""The rows of a state are looked up so many at a time."""
_NONE, _ONE, _HALF = np.uint64(0), np.uint64(1), np.uint64(32)
_SUBSETS = np.uint64(1 << _GROUP)
_MIX, _SLOT_SHIFT = np.uint64(0x9E3779B97F4A7C15), np.uint64(64 - _SLOT_BITS)


class _Tables(NamedTuple):
    """The working arrays for one ERC set. A set of rows is one word, and states count from 1.

    A number of rankings is a row of at least two limbs, the highest first. The limbs are 32 bits
    apart and 64 bits wide, so no carry is needed.
    """

    w: Words
    """By constraint, the rows that mark it W."""
    ws_of: Words
    ls_of: Words
    """By word of constraints, group of rows and subset of that group, the Ws and Ls it has."""
    cells: Words
    """A hash table of the states: one more than its rows, and then the rankings that reach it."""
    slots: Words
    marked: Words
    free: Words
    """By state: its slot, how many constraints it marks, and those that may come next."""
    first: Words
    following: Words
    """For each number of rows, a linked list of the states that have so many."""


def count_bases(size: int, ws: Words, ls: Words, starts: Indices) -> tuple[list[int], int]:
    """Return the number of rankings of each ERC set, and the work that this took, in states.

    Set ``i`` has the rows ``starts[i]:starts[i + 1]``, each of which must have an L.

    >>> ws, ls = np.array([[[0b0001], [0b0101]], [[0b1000], [0b1010]]], np.uint64)  # WeeL, WLWL
    >>> count_bases(4, ws, ls, np.array([0, 2]))[0]
    [9]
    """
    rankings, width = factorial(size), ws.shape[1]
    orders = factorial(int(np.bitwise_count(np.bitwise_or.reduce(ws | ls, axis=0)).sum()))
    shifts = range(32 * max(1, orders.bit_length() // 32 - 1), -1, -32)
    whole = np.array([orders >> shifts[0], *(orders >> n & 0xFFFFFFFF for n in shifts[1:])], "u8")
    marks = np.zeros((2, width, (_MOST_ROWS // _GROUP + 1) << _GROUP), np.uint64)
    tables = _Tables(
        w=np.empty(64 * width, np.uint64),
        ws_of=marks[0],
        ls_of=marks[1],
        cells=np.zeros((_SLOTS, 1 + len(whole)), np.uint64),
        slots=np.empty(_MOST_STATES, np.uint64),
        marked=np.empty(_MOST_STATES, np.uint64),
        free=np.empty((width, _MOST_STATES), np.uint64),
        first=np.empty(_MOST_ROWS + 1, np.uint64),
        following=np.empty(_MOST_STATES, np.uint64),
    )
    found = np.zeros((len(starts) - 1, len(whole)), np.uint64)
    states, done = np.zeros(len(found), np.int64), 0
    while done < len(found):
        checkpoint()
        done = _count_sets(tables, ws, ls, starts, whole, found, states, done)
    numbers = found[:, 0].astype(object)
    for limbs in found.T[1:]:
        numbers = (numbers << 32) + limbs
    counts = (numbers * (rankings // orders)).tolist()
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
def _load_rows(tables: _Tables, ws: Words, ls: Words, start: int, length: int) -> None:
    """Fill ``w``, ``ws_of`` and ``ls_of``."""
    w, ws_of, ls_of = tables.w, tables.ws_of, tables.ls_of
    for constraint in range(len(w)):
        w[constraint] = 0
    for word in range(ws.shape[1]):
        for row in range(length):
            marks, losers = ws[start + row, word], ls[start + row, word]
            group, bit = row // _GROUP << _GROUP, 1 << row % _GROUP
            for subset in range(group, group + bit):
                ws_of[word, subset + bit] = ws_of[word, subset] | marks
                ls_of[word, subset + bit] = ls_of[word, subset] | losers
            while marks:
                w[64 * word + lowest_bit(marks)] |= _ONE << row
                marks &= marks - _ONE


@inlined
def _add_to_list(tables: _Tables, state: np.uint64, everything: np.uint64) -> None:
    """Fill in the entries of a new state, given its slot."""
    rows, marked = tables.cells[tables.slots[state], 0] - _ONE, _NONE
    for word in range(len(tables.free)):
        ws = ls = group = _NONE
        rest, left = rows, everything
        while left:  # A `for` would be unrolled and vectorised, which so short a loop cannot repay.
            ws |= tables.ws_of[word, group + rest % _SUBSETS]
            ls |= tables.ls_of[word, group + rest % _SUBSETS]
            group, rest, left = group + _SUBSETS, rest // _SUBSETS, left // _SUBSETS
        tables.free[word, state] = ws & ~ls
        marked += bit_count(ws | ls)
    length = bit_count(rows)
    tables.marked[state], tables.following[state] = marked, tables.first[length]
    tables.first[length] = state


@inlined
def _pass_on(tables: _Tables, state: np.uint64, end: np.uint64) -> np.uint64:
    """Share out a state's rankings. New states are numbered from ``end``; return the new end."""
    cells, source, marked = tables.cells, tables.slots[state], tables.marked[state]
    # The divisors along any path all differ, so a factorial leaves no remainder.
    remainder = _NONE
    for limb in range(1, cells.shape[1]):
        dividend = (remainder << _HALF) + cells[source, limb]
        cells[source, limb], remainder = dividend // marked, dividend % marked
    rows, high, low = cells[source, 0] - _ONE, cells[source, 1], cells[source, 2]
    for word in range(len(tables.free)):
        free = tables.free[word, state]
        while free:
            key = (rows & ~tables.w[64 * word + lowest_bit(free)]) + _ONE
            slot = key * _MIX >> _SLOT_SHIFT
            # Whether the state is new cannot be predicted, so no branch depends on that.
            while min(cells[slot, 0], cells[slot, 0] ^ key):
                slot = (slot + _ONE) % np.uint64(_SLOTS)
            is_new = np.uint64(cells[slot, 0] != key)
            tables.slots[end], cells[slot, 0] = slot, key
            cells[slot, 1] += high
            cells[slot, 2] += low
            for limb in range(3, cells.shape[1]):
                cells[slot, limb] += cells[source, limb]
            end, free = end + is_new, free & free - _ONE
    return end


@inlined
def _count_set(tables: _Tables, length: int, whole: Words) -> np.uint64:
    """Pass ``whole`` from all the rows down to none. Return the number after the last state.

    The count is then in state ``first[0]``, which is 0 if there are too many states.
    """
    everything = (_ONE << length) - _ONE
    # No state leads back to the first, so any slot serves for it.
    tables.slots[1], tables.cells[0, 0] = 0, everything + _ONE
    for limb in range(len(whole)):
        tables.cells[0, 1 + limb] = whole[limb]
    for left in range(length + 1):
        tables.first[left] = 0
    listed, end = _ONE, _ONE + _ONE
    for left in range(length, -1, -1):
        while listed < end:
            _add_to_list(tables, listed, everything)
            listed += _ONE
        state = tables.first[left]
        while state and left:
            if end + tables.marked[state] >= _MOST_STATES:
                tables.first[0] = 0
                return end
            end, state = _pass_on(tables, state, end), tables.following[state]
    return end


@bare_kernel
def _count_sets(
    tables: _Tables,
    ws: Words,
    ls: Words,
    starts: Indices,
    whole: Words,
    found: Words,
    states: Indices,
    done: int,
) -> int:
    """Write to ``found`` the share of ``whole`` of some sets after the first ``done``.

    Return how many are then done. ``states`` stays 0 for a set that is too hard.
    """
    cells, slots, work = tables.cells, tables.slots, np.int64(0)
    for index in range(done, len(found)):
        if work > _STATES_PER_CALL:
            return index
        length = starts[index + 1] - starts[index]
        if length > _MOST_ROWS:
            continue
        _load_rows(tables, ws, ls, starts[index], length)
        used = np.int64(_count_set(tables, length, whole))
        work += used
        if tables.first[0]:
            states[index] = used
            for limb in range(len(whole)):
                found[index, limb] = cells[slots[tables.first[0]], 1 + limb]
        for cell in range(cells.shape[1]):
            for state in range(1, used):
                cells[slots[state], cell] = 0
    return len(found)
