"""The Numba kernel that computes bases, for one ERC set or for thousands at a time.

Fusional Reduction (Brasoveanu and Prince 2011) fuses ever smaller subsets of the rows, called
residues, in a recursion that can take exponential time. But each residue that gives a basis row
is just the rows that RCD leaves live when it may not place the Ws of some one row of the data.
So one run of RCD for each row finds them all. The fusion of such a residue is a row of the Most
Informative Basis if one of its Ls is marked only in rows that have all its Ws. Those Ls are the
roots of critical circuits (Korte, Lovász and Schrader 1991), and make the row of the Skeletal
Basis.

Sets of constraints and sets of rows are stored as rows of 64-bit words. The runs of RCD for 64
rows are made at once, by bit slicing: a *set of runs* is one word, with a bit for each.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.jit import is_set, lowest_bit
from otsolve.core.rcd_kernels import Words, compiler, next_stratum, place
from otsolve.core.threads import StopFlag, run_in_thread, stop_flag

Indices = NDArray[np.int64]

_NONE, _ONE = np.uint64(0), np.uint64(1)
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


class _Scratch(NamedTuple):
    """The kernel's working arrays for one ERC set."""

    w: Words
    l: Words
    """By constraint, the rows that mark it W, and L."""
    ranked: Words
    """The rows that plain RCD has satisfied so far."""
    order: Indices
    """The constraints in the order of a fitting ranking, so that each run takes few passes."""
    free: Words
    """By constraint, the runs whose residue has no L for it."""
    critical: Words
    """By constraint, the runs whose row of the Skeletal Basis has an L for it."""
    satisfied: Words
    """By row, the runs that have placed one of its Ws. In the others it is in the residue."""
    covered: Words
    """By row, the runs in which it is satisfied, or has all the Ws of the residue's fusion."""


def compute_bases(size: int, ws: Words, ls: Words, starts: Indices) -> BasisArrays:
    """Return the bases of consistent ERC sets over ``size`` constraints.

    Set ``i`` has the rows ``starts[i]:starts[i + 1]`` of ``ws`` and ``ls``. Equivalent sets get the
    same basis rows in the same order, those with the most Ls first.

    >>> ws, ls = np.array([[[0b001], [0b010]], [[0b010], [0b100]]], np.uint64)  # WLe and eWL
    >>> [bin(l) for (l,) in compute_bases(3, ws, ls, np.array([0, 2])).ls.tolist()]
    ['0b110', '0b100']
    """
    longest = int(np.diff(starts).max(initial=0))
    words = longest // 64 + 1
    scratch = _Scratch(
        w=np.empty((size, words), np.uint64),
        l=np.empty((size, words), np.uint64),
        ranked=np.empty(words, np.uint64),
        order=np.empty(size, np.int64),
        free=np.empty(size, np.uint64),
        critical=np.empty(size, np.uint64),
        satisfied=np.empty(longest, np.uint64),
        covered=np.empty(longest, np.uint64),
    )
    depths = np.empty((len(starts) - 1, size), np.int64)
    rows, (l_counts, sorter) = np.empty((3, *ws.shape), np.uint64), np.empty((2, len(ws)), np.int64)
    found = BasisArrays(rows[0], rows[1], rows[2], np.zeros_like(starts), depths)
    job = partial(_fuse_sets, ws, ls, starts, scratch, found, l_counts, sorter)
    if longest < _MIN_ROWS_FOR_A_THREAD:
        job(stop_flag())
    else:
        run_in_thread(job, "Reducing the ERCs to a basis")
    rows = rows.take(sorter[: found.starts[-1]], axis=1)
    return BasisArrays(rows[0], rows[1], rows[2], found.starts, depths)


@compiler.inlined
def _transpose(sets: Words, start: int, end: int, columns: Words) -> None:
    for word in range(columns.shape[1]):
        for constraint in range(len(columns)):
            columns[constraint, word] = 0
    for word in range(sets.shape[1]):
        for row in range(end - start):
            marks = sets[start + row, word]
            while marks:
                columns[64 * word + lowest_bit(marks), row >> 6] |= _ONE << np.uint64(row & 63)
                marks &= marks - _ONE


@compiler.inlined
def _rcd(scratch: _Scratch, depths: Indices, index: int) -> None:
    """Run RCD, and write the order to ``scratch`` and the strata to row ``index`` of ``depths``."""
    order, ranked = scratch.order, scratch.ranked
    for constraint in range(len(order)):
        order[constraint] = constraint
    for word in range(len(ranked)):
        ranked[word] = 0
    start = 0
    for depth in range(len(order)):
        end = next_stratum(scratch.l, order, start, len(order), ranked)
        for position in range(start, end):
            depths[index, order[position]] = depth
            place(scratch.w, order[position], ranked)
        start = end


@compiler.inlined
def _in_all(by_row: Words, l: Words, constraint: int) -> np.uint64:
    """The runs that ``by_row`` has for every row in which the constraint is L."""
    runs = ~_NONE
    for word in range(l.shape[1]):
        rows = l[constraint, word]
        while rows:
            runs &= by_row[64 * word + lowest_bit(rows)]
            rows &= rows - _ONE
    return runs


@compiler.inlined
def _rcd_without(scratch: _Scratch, length: int, block: int) -> None:
    """Run RCD for each of the 64 rows from ``64 * block``, without placing that row's Ws."""
    w, free, satisfied = scratch.w, scratch.free, scratch.satisfied
    for row in range(length):
        satisfied[row] = 0
    for constraint in range(len(free)):
        free[constraint] = 0
    changed = True
    while changed:
        changed = False
        for constraint in scratch.order:
            runs = _in_all(satisfied, scratch.l, constraint)
            placing = runs & ~free[constraint] & ~w[constraint, block]
            free[constraint] = runs
            if placing:
                changed = True
                for word in range(w.shape[1]):
                    rows = w[constraint, word]
                    while rows:
                        satisfied[64 * word + lowest_bit(rows)] |= placing
                        rows &= rows - _ONE


@compiler.inlined
def _critical_runs(scratch: _Scratch, length: int, block: int) -> np.uint64:
    """Fill ``critical``, and return the runs whose residues fuse to basis rows."""
    w, free, critical, covered = scratch.w, scratch.free, scratch.critical, scratch.covered
    for row in range(length):
        covered[row] = ~_NONE
    for constraint in range(len(free)):
        fused = free[constraint] & w[constraint, block]  # The runs in which it fuses to W.
        for word in range(w.shape[1] if fused else 0):
            rows, left = w[constraint, word], length - 64 * word
            for bit in range(left if left < 64 else 64):
                spared = ~_NONE if rows >> np.uint64(bit) & _ONE else ~fused
                covered[64 * word + bit] &= scratch.satisfied[64 * word + bit] | spared
    runs = _NONE
    for constraint in range(len(free)):
        critical[constraint] = _in_all(covered, scratch.l, constraint) & ~free[constraint]
        runs |= critical[constraint]
    return runs


@compiler.inlined
def _write_fusion(
    scratch: _Scratch, ws: Words, row: int, run: int, found: BasisArrays, at: int
) -> np.int64:
    """Write the fusion for ``row``, which had this ``run``, to row ``at``. Count its Ls."""
    count = _NONE
    for word in range(ws.shape[1]):
        l = skeletal = _NONE
        left = len(scratch.free) - 64 * word
        for bit in range(left if left < 64 else 64):
            loses = ~scratch.free[64 * word + bit] >> np.uint64(run) & _ONE
            needed = scratch.critical[64 * word + bit] >> np.uint64(run) & _ONE
            l, skeletal = l | loses << np.uint64(bit), skeletal | needed << np.uint64(bit)
            count += loses
        found.ws[at, word] = ws[row, word] & ~l
        found.ls[at, word], found.skeletal_ls[at, word] = l, skeletal
    return np.int64(count)


@compiler.inlined
def _sort_in(ws: Words, l_counts: Indices, sorter: Indices, start: int, at: int) -> bool:
    """Put row ``at`` in order among the rows from ``start``, unless one of them has its Ws."""
    position = start
    for other in range(start, at):
        same, less = True, False
        for word in range(ws.shape[1]):
            if ws[other, word] != ws[at, word]:
                same, less = False, ws[other, word] < ws[at, word]
        if same:
            return False
        position += l_counts[other] + less > l_counts[at]
    for later in range(at, position, -1):
        sorter[later] = sorter[later - 1]
    sorter[position] = at
    return True


@compiler.bare_kernel
def _fuse_sets(
    ws: Words,
    ls: Words,
    starts: Indices,
    scratch: _Scratch,
    found: BasisArrays,
    l_counts: Indices,
    sorter: Indices,
    stop: StopFlag,
) -> None:
    """Fill ``found`` with each set's basis, and ``sorter`` with the order of the rows."""
    at = 0
    for index in range(len(starts) - 1):
        start, end = starts[index], starts[index + 1]
        _transpose(ws, start, end, scratch.w)
        _transpose(ls, start, end, scratch.l)
        _rcd(scratch, found.depths, index)
        for block in range((end - start + 63) >> 6):
            if is_set(stop):
                return
            _rcd_without(scratch, end - start, block)
            runs = _critical_runs(scratch, end - start, block)
            while runs:
                run = lowest_bit(runs)
                l_counts[at] = _write_fusion(scratch, ws, start + 64 * block + run, run, found, at)
                at += _sort_in(found.ws, l_counts, sorter, found.starts[index], at)
                runs &= runs - _ONE
        found.starts[index + 1] = at
