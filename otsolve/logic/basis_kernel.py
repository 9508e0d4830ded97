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

from otsolve.core.candidates import Indices
from otsolve.core.rcd_kernels import compiler, next_stratum, place
from otsolve.runtime.jit import is_set, lowest_bit
from otsolve.runtime.threads import StopFlag, run_in_thread, stop_flag
from otsolve.utils.arrays import Words

_NONE, _ONE, _ALL = np.uint64(0), np.uint64(1), ~np.uint64(0)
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
    """The kernel's working arrays. Its parts take them singly, which compiles sooner."""

    w: Words
    l: Words
    """By constraint, the rows of the current set that mark it W, and L."""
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
    l_counts: Indices
    """By basis row, its number of Ls."""
    sorter: Indices
    """The basis rows in their final order."""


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
        l_counts=np.empty(len(ws), np.int64),
        sorter=np.empty(len(ws), np.int64),
    )
    rows, cuts = np.empty((3, *ws.shape), np.uint64), np.zeros_like(starts)
    depths = np.empty((len(starts) - 1, size), np.int64)
    job = partial(_fuse_sets, ws, ls, starts, scratch, rows, cuts, depths)
    if longest < _MIN_ROWS_FOR_A_THREAD:
        job(stop_flag())
    else:
        run_in_thread(job, "Reducing the ERCs to a basis")
    rows = rows.take(scratch.sorter[: cuts[-1]], axis=1)
    return BasisArrays(rows[0], rows[1], rows[2], cuts, depths)


@compiler.inlined
def _transpose(sets: Words, start: int, end: int, columns: Words) -> None:
    for word in range(columns.shape[1]):
        for constraint in range(len(columns)):
            columns[constraint, word] = 0
    for word in range(sets.shape[1]):
        for row in range(end - start):
            marks = sets[start + row, word]
            while marks:
                columns[64 * word + lowest_bit(marks), row >> 6] |= _ONE << (row & 63)
                marks &= marks - _ONE


@compiler.inlined
def _rcd(w: Words, l: Words, ranked: Words, order: Indices, depths: Indices, index: int) -> None:
    """Run RCD, and write its ``order``, and its strata to row ``index`` of ``depths``."""
    for constraint in range(len(order)):
        order[constraint] = constraint
    for word in range(len(ranked)):
        ranked[word] = 0
    start = 0
    for depth in range(len(order)):
        end = next_stratum(l, order, start, len(order), ranked)
        for position in range(start, end):
            depths[index, order[position]] = depth
            place(w, order[position], ranked)
        start = end


@compiler.inlined
def _in_all(by_row: Words, l: Words, constraint: int) -> np.uint64:
    """The runs that ``by_row`` has for every row in which the constraint is L."""
    runs = _ALL
    for word in range(l.shape[1]):
        rows = l[constraint, word]
        while rows:
            runs &= by_row[64 * word + lowest_bit(rows)]
            rows &= rows - _ONE
    return runs


@compiler.inlined
def _rcd_without(
    w: Words, l: Words, order: Indices, free: Words, satisfied: Words, length: int, block: int
) -> None:
    """Run RCD for each of the 64 rows from ``64 * block``, without placing that row's Ws."""
    for row in range(length):
        satisfied[row] = 0
    for constraint in range(len(free)):
        free[constraint] = 0
    changed = True
    while changed:
        changed = False
        for position in range(len(order)):
            constraint = order[position]
            runs = _in_all(satisfied, l, constraint)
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
def _cover(
    w: Words, free: Words, satisfied: Words, covered: Words, length: int, block: int
) -> None:
    """Fill ``covered``, once the runs have ended."""
    for row in range(length):
        covered[row] = _ALL
    for constraint in range(len(free)):
        fused = free[constraint] & w[constraint, block]  # The runs in which it fuses to W.
        for word in range(w.shape[1] if fused else 0):
            rows, first = w[constraint, word], 64 * word
            for bit in range(64 if first + 64 < length else length - first):
                spared = _ALL if rows >> bit & _ONE else ~fused
                covered[first + bit] &= satisfied[first + bit] | spared


@compiler.inlined
def _write_fusion(
    ws: Words, row: int, run: int, free: Words, critical: Words, found: Words, at: int
) -> np.uint64:
    """Write the fusion of ``run``, that of ``row``, as basis row ``at``, and count its Ls."""
    count = _NONE
    for word in range(ws.shape[1]):
        l, skeletal, first = _NONE, _NONE, 64 * word
        for bit in range(64 if first + 64 < len(free) else len(free) - first):
            loses = ~free[first + bit] >> run & _ONE
            l |= loses << bit
            skeletal |= (critical[first + bit] >> run & _ONE) << bit
            count += loses
        found[0, at, word], found[1, at, word], found[2, at, word] = ws[row, word] & ~l, l, skeletal
    return count


@compiler.inlined
def _sort_in(found: Words, l_counts: Indices, sorter: Indices, start: int, at: int) -> bool:
    """Put basis row ``at`` in order among those from ``start``, unless one of them has its Ws."""
    position = start
    for other in range(start, at):
        same, less = True, False
        for word in range(found.shape[2]):
            theirs, own = found[0, other, word], found[0, at, word]
            if theirs != own:
                same, less = False, theirs < own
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
    found: Words,
    cuts: Indices,
    depths: Indices,
    stop: StopFlag,
) -> None:
    """Find each set's basis, until ``stop`` is set. ``found`` gets the Ws, Ls and skeletal Ls."""
    w, l, ranked, order, free, critical, satisfied, covered, l_counts, sorter = scratch
    at = 0
    for index in range(len(starts) - 1):
        start, end = starts[index], starts[index + 1]
        _transpose(ws, start, end, w)
        _transpose(ls, start, end, l)
        _rcd(w, l, ranked, order, depths, index)
        for block in range((end - start + 63) >> 6):
            if is_set(stop):
                return
            _rcd_without(w, l, order, free, satisfied, end - start, block)
            _cover(w, free, satisfied, covered, end - start, block)
            runs = _NONE  # Those whose residues fuse to basis rows.
            for constraint in range(len(free)):
                critical[constraint] = _in_all(covered, l, constraint) & ~free[constraint]
                runs |= critical[constraint]
            while runs:
                run = lowest_bit(runs)
                l_counts[at] = _write_fusion(
                    ws, start + 64 * block + run, run, free, critical, found, at
                )
                at += _sort_in(found, l_counts, sorter, cuts[index], at)
                runs &= runs - _ONE
        cuts[index + 1] = at
