"""The Numba kernel that computes bases, for one ERC set or for thousands at a time.

Fusional Reduction (Brasoveanu and Prince 2011) fuses ever smaller subsets of the rows, called
residues, in a recursion that can take exponential time. But each residue that gives a basis row
is just the rows that RCD leaves live when it may not place the Ws of some one row of the data.
So one run of RCD for each row finds them all. The fusion of such a residue is a row of the Most
Informative Basis if one of its Ls is marked only in rows that have all its Ws. Those Ls are the
roots of critical circuits (Korte, Lovász and Schrader 1991), and make the row of the Skeletal
Basis.

Sets of constraints and sets of rows are stored as rows of 64-bit words.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.jit import is_set, lowest_bit
from otsolve.core.rcd_kernels import Words, compiler, is_free, next_stratum, place, place_free
from otsolve.core.threads import StopFlag, run_in_thread, stop_flag

Indices = NDArray[np.int64]

_ONE = np.uint64(1)
_START: Any = np.int64(0)  # With a literal 0, Numba would compile each callee twice.
_MIN_ROWS_FOR_A_THREAD = 1000


class BasisArrays(NamedTuple):
    """Bases as arrays of words. Rows ``starts[i]:starts[i + 1]`` are those of the i-th set."""

    ws: Words
    """For each basis row, its Ws."""
    ls: Words
    """Its Ls in the Most Informative Basis."""
    skeletal_ls: Words
    """Its Ls in the Skeletal Basis."""
    starts: Indices
    depths: Indices
    """For each set and constraint, its stratum under Recursive Constraint Demotion, from 0."""


class _Columns(NamedTuple):
    """The kernel's working arrays for one ERC set."""

    w: Words
    """For each constraint, the rows that mark it W."""
    l: Words
    """For each constraint, the rows that mark it L."""
    order: Indices
    """The constraints in the order of a fitting ranking, so that RCD takes few passes."""
    waiting: Indices
    """The constraints in a run of RCD, with those that it has placed moved to the front."""
    satisfied: Words
    """The rows in which some placed constraint is W. The others are the residue."""
    covered: Words
    """The rows that are satisfied, or have all the Ws of the residue's fusion."""


def compute_bases(size: int, ws: Words, ls: Words, starts: Indices) -> BasisArrays:
    """Return the bases of consistent ERC sets over ``size`` constraints.

    Set ``i`` has the rows ``starts[i]:starts[i + 1]`` of ``ws`` and ``ls``. Equivalent sets get the
    same basis rows in the same order, those with the most Ls first.

    >>> ws, ls = np.array([[[0b001], [0b010]], [[0b010], [0b100]]], np.uint64)  # WLe and eWL
    >>> [bin(l) for (l,) in compute_bases(3, ws, ls, np.array([0, 2])).ls.tolist()]
    ['0b110', '0b100']
    """
    lengths = starts[1:] - starts[:-1]
    longest = int(lengths.max(initial=0))
    words = longest // 64 + 1
    columns = _Columns(
        *np.empty((2, size, words), np.uint64),
        *np.empty((2, size), np.int64),
        *np.empty((2, words), np.uint64),
    )
    depths = np.empty((len(lengths), size), np.int64)
    rows = np.empty((3, *ws.shape), np.uint64)
    found = BasisArrays(rows[0], rows[1], rows[2], np.zeros_like(starts), depths)
    job = partial(_fuse_sets, ws, ls, starts, columns, found)
    if longest < _MIN_ROWS_FOR_A_THREAD:
        job(stop_flag())
    else:
        run_in_thread(job, "Reducing the ERCs to a basis")
    rows = rows[:, : found.starts[-1]]
    owners = np.repeat(np.arange(len(lengths)), found.starts[1:] - found.starts[:-1])
    most_ls_first = -np.bitwise_count(rows[1]).sum(axis=1, dtype=np.int64)
    rows = rows.take(np.lexsort((*rows[0].T, most_ls_first, owners)), axis=1)
    return BasisArrays(rows[0], rows[1], rows[2], found.starts, depths)


@compiler.inlined
def _bit(index: int) -> np.uint64:
    return _ONE << np.uint64(index & 63)


@compiler.inlined
def _is_repeat(sets: Words, start: int, at: int) -> bool:
    """Return whether row ``at`` equals one of the rows from ``start`` up to it."""
    for row in range(start, at):
        differences = np.uint64(0)
        for word in range(sets.shape[1]):
            differences |= sets[row, word] ^ sets[at, word]
        if not differences:
            return True
    return False


@compiler.inlined
def _transpose(sets: Words, start: int, end: int, columns: Words) -> None:
    columns[:] = 0
    for row in range(end - start):
        for word in range(sets.shape[1]):
            marks = sets[start + row, word]
            while marks:
                columns[64 * word + lowest_bit(marks), row >> 6] |= _bit(row)
                marks &= marks - _ONE


@compiler.inlined
def _rcd(columns: _Columns, depths: Indices) -> None:
    """Run RCD, and write each constraint's stratum to ``depths`` and the order to ``columns``."""
    w, l, order, _, satisfied, _ = columns
    for constraint in range(len(order)):
        order[constraint] = constraint
    satisfied[:] = 0
    start = _START
    for depth in range(len(order)):
        end = next_stratum(l, order, start, len(order), satisfied)
        for position in range(start, end):
            depths[order[position]] = depth
            place(w, order[position], satisfied)
        start = end


@compiler.inlined
def _rcd_without(columns: _Columns, excluded: Words) -> int:
    """Run RCD without placing ``excluded``, and return how many constraints it places."""
    w, l, order, waiting, satisfied, _ = columns
    satisfied[:] = 0
    start, allowed, last = _START, _START, len(order)
    for constraint in order:
        if excluded[constraint >> 6] & _bit(constraint):
            last -= 1
            waiting[last] = constraint
        else:
            waiting[allowed] = constraint
            allowed += 1
    while True:
        end = place_free(w, l, waiting, start, allowed, satisfied)
        if end == start:
            return end
        start = end


@compiler.inlined
def _fuse_residue(columns: _Columns, placed: int, found: BasisArrays, at: int) -> bool:
    """Write the fusion of the residue to row ``at``, and return whether it is a basis row."""
    w, l, _, waiting, satisfied, covered = columns
    covered[:] = ~np.uint64(0)
    found.ws[at], found.ls[at], found.skeletal_ls[at] = 0, 0, 0
    for constraint in waiting[placed:]:
        if is_free(l, constraint, satisfied):
            found.ws[at, constraint >> 6] |= _bit(constraint)
            for word in range(len(covered)):
                covered[word] &= satisfied[word] | w[constraint, word]
        else:
            found.ls[at, constraint >> 6] |= _bit(constraint)
    is_critical = False
    for constraint in waiting[placed:]:
        loses = found.ls[at, constraint >> 6] & _bit(constraint)
        if loses and is_free(l, constraint, covered):
            found.skeletal_ls[at, constraint >> 6] |= _bit(constraint)
            is_critical = True
    return is_critical


@compiler.bare_kernel
def _fuse_sets(
    ws: Words, ls: Words, starts: Indices, columns: _Columns, found: BasisArrays, stop: StopFlag
) -> None:
    """Fill ``found`` with the basis of each set in turn, until ``stop`` is set."""
    at = _START
    for index in range(len(starts) - 1):
        start, end = starts[index], starts[index + 1]
        _transpose(ws, start, end, columns.w)
        _transpose(ls, start, end, columns.l)
        _rcd(columns, found.depths[index])
        for row in range(start, end):
            if is_set(stop):
                return
            if _is_repeat(ws, start, row):
                continue
            if _fuse_residue(columns, _rcd_without(columns, ws[row]), found, at):
                at += not _is_repeat(found.ws, found.starts[index], at)
        found.starts[index + 1] = at
