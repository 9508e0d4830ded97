"""Count the rankings of many small ERC sets in one call, without simplifying each.

This is recursion (9) of Riggle (2010), "Sampling Rankings", run forwards. A state is the set of
ERCs that the top of a ranking leaves unsatisfied, and it holds the number of rankings that reach
it. Those are divided equally among the constraints that have a W or an L there. A constraint with
an L loses its share, and any other passes its share on to the state that it leaves. What reaches
the empty state is the count.

A state costs far less here than in :mod:`.exact`, which has far fewer states on a hard set.
So a set with many rows or many states is passed on to that.
"""

from collections.abc import Iterable, Sequence
from math import factorial
from typing import NamedTuple

import numpy as np

from otsolve.core.candidates import Indices
from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERC, ERCSet
from otsolve.counting.exact import count_rankings
from otsolve.runtime.jit import bare_kernel, bit_count, inlined, lowest_bit
from otsolve.runtime.limits import checkpoint
from otsolve.utils.arrays import Words
from otsolve.utils.bits import from_words, to_words
from otsolve.utils.numerals import printable

_MOST_ROWS = 63
_STATES_PER_CALL = 1 << 20
_MOST_STATES = 1 << 14
_SLOT_BITS = 15
_SLOTS = 1 << _SLOT_BITS
_NONE, _ONE, _HALF = np.uint64(0), np.uint64(1), np.uint64(32)
_MIX, _SLOT_SHIFT = np.uint64(0x9E3779B97F4A7C15), np.uint64(64 - _SLOT_BITS)


class _Tables(NamedTuple):
    """The working arrays for one ERC set. A set of rows is one word, and states count from 1.

    A number of rankings is a row of at least two limbs, the highest first. The limbs are 32 bits
    apart and 64 bits wide, so no carry is needed.
    """

    w: Words
    """By constraint, the rows that mark it W."""
    cells: Words
    """A hash table of the states: one more than its rows, and then the rankings that reach it."""
    slots: Words
    marked: Words
    free: Words
    """By state: its slot, how many constraints it marks, and those that may come next."""
    first: Words
    following: Words
    """For each number of rows, a linked list of the states that have so many."""


def count_each(size: int, sets: Iterable[Sequence[ERC]]) -> list[int]:
    """Return the number of rankings that satisfy each of many sets of rows.

    Parameters
    ----------
    size : int
        The number of constraints.
    sets : iterable of sequences of ERC

    Returns
    -------
    list of int

    Examples
    --------
    >>> count_each(3, [[ERC.parse("WLL")], [ERC.parse("WWL")], [ERC.parse("eeL")], []])
    [2, 4, 0, 6]
    """
    sets = list(sets)
    ws = to_words([row.w for rows in sets for row in rows], size)
    ls = to_words([row.l for rows in sets for row in rows], size)
    return count_bases(size, ws, ls, np.cumsum([0, *map(len, sets)]))[0]


def count_bases(size: int, ws: Words, ls: Words, starts: Indices) -> tuple[list[int], int]:
    """Return the number of rankings of each ERC set, and the work that this took, in states.

    Set ``i`` has the rows ``starts[i]:starts[i + 1]``, as words of Ws and of Ls.

    >>> ws, ls = np.array([[[0b0001], [0b0101]], [[0b1000], [0b1010]]], np.uint64)  # WeeL, WLWL
    >>> count_bases(4, ws, ls, np.array([0, 2]))[0]
    [9]
    """
    rankings, width = factorial(size), ws.shape[1]
    orders = factorial(int(np.bitwise_count(np.bitwise_or.reduce(ws | ls, axis=0)).sum()))
    shifts = range(32 * max(1, orders.bit_length() // 32 - 1), -1, -32)
    whole = np.array([orders >> shifts[0], *(orders >> n & 0xFFFFFFFF for n in shifts[1:])], "u8")
    tables = _Tables(
        w=np.empty(64 * width, np.uint64),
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
    for hard in np.flatnonzero(states == 0):
        checkpoint()
        span = slice(starts[hard], starts[hard + 1])
        rows = map(ERC, from_words(ws[span]), from_words(ls[span]))
        counts[hard] = count_rankings(ERCSet(rows, Constraints.numbered(size)))
        states[hard] = 2 * _MOST_STATES
    return counts, int(states.sum())


@inlined
def _load_rows(w: Words, ws: Words, ls: Words) -> np.uint64:
    """Write to ``w`` the rows in which each constraint is W, and return those that have an L."""
    w[:], with_l = 0, _NONE
    for word in range(ws.shape[1]):
        for row in range(len(ws)):
            with_l |= np.uint64(ls[row, word] != 0) << row
            marks = ws[row, word]
            while marks:
                w[64 * word + lowest_bit(marks)] |= _ONE << row
                marks &= marks - _ONE
    return with_l


@inlined
def _add_to_list(tables: _Tables, state: np.uint64, ws: Words, ls: Words) -> None:
    """Fill in the entries of a new state, given its slot."""
    rows, marked = tables.cells[tables.slots[state], 0] - _ONE, _NONE
    for word in range(len(tables.free)):
        winners, losers, rest = _NONE, _NONE, rows
        while rest:
            row = np.uint64(lowest_bit(rest))
            winners |= ws[row, word]
            losers |= ls[row, word]
            rest &= rest - _ONE
        tables.free[word, state] = winners & ~losers
        marked += bit_count(winners | losers)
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
def _count_set(tables: _Tables, ws: Words, ls: Words, whole: Words) -> np.uint64:
    """Pass ``whole`` from all the rows down to none. Return the number after the last state.

    The count is then in state ``first[0]``, which is 0 if no ranking fits.
    """
    everything = _load_rows(tables.w, ws, ls)
    length = np.int64(bit_count(everything))
    # No state leads back to the first, so any slot serves for it.
    tables.slots[1], tables.cells[0, 0] = 0, everything + _ONE
    for limb in range(len(whole)):
        tables.cells[0, 1 + limb] = whole[limb]
    for left in range(length + 1):
        tables.first[left] = 0
    listed, end = _ONE, _ONE + _ONE
    for left in range(length, -1, -1):
        while listed < end:
            _add_to_list(tables, listed, ws, ls)
            listed += _ONE
        state = tables.first[left]
        while state and left:
            if end + len(tables.w) >= _MOST_STATES:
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
        start, end = starts[index], starts[index + 1]
        if end - start > _MOST_ROWS:
            continue
        used = np.int64(_count_set(tables, ws[start:end], ls[start:end], whole))
        work += used
        states[index] = used if used + len(tables.w) < _MOST_STATES else 0
        if tables.first[0]:
            for limb in range(len(whole)):
                found[index, limb] = cells[slots[tables.first[0]], 1 + limb]
        for cell in range(cells.shape[1]):
            for state in range(1, used):
                cells[slots[state], cell] = 0
    return len(found)
