"""The kernel behind every basis, for one ERC set or for thousands at a time.

Fusional Reduction (Brasoveanu and Prince 2011) fuses ever smaller residues of the rows, in a
recursion that can take exponential time. But the residue that gives a basis row is just the
rows left live when the Ws of some one row of the data are withheld, so a closure per row finds
them all. The fusion of such a residue is a row of the most informative basis if one of its Ls
is marked only in rows that have all its Ws. Those Ls are the roots of critical circuits (Korte,
Lovász and Schrader 1991), and make the row of the skeletal basis.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.jit import atomic_read, bare_kernel, inlined, lowest_bit
from otsolve.core.limits import supervise

Words = NDArray[np.uint64]
Indices = NDArray[np.int64]

_ONE = np.uint64(1)
_ROWS_WORTH_WATCHING = 1000


class Fusions(NamedTuple):
    """Bases as arrays of words. Rows ``starts[i]:starts[i + 1]`` are those of the i-th set."""

    ws: Words
    ls: Words
    skeletal_ls: Words
    starts: Indices
    depths: Indices
    """For each set and constraint, its stratum under Recursive Constraint Demotion, from 0."""


class _Columns(NamedTuple):
    """One set by column, as words with a bit for each row."""

    w: Words
    l: Words
    order: Indices
    """The constraints in the order of a fitting ranking, so that a closure takes few passes."""
    waiting: Indices
    live: Words
    spare: Words


def fusions_of(size: int, ws: Words, ls: Words, starts: Indices) -> Fusions:
    """The bases of consistent sets, where set i has the rows ``starts[i]:starts[i + 1]``.

    Equivalent sets get the same rows in the same order: each before those that its Ls head.
    """
    lengths = starts[1:] - starts[:-1]
    longest = int(lengths.max(initial=0))
    words = longest // 64 + 1
    columns = _Columns(
        *np.empty((2, size, words), np.uint64),
        *np.empty((2, size), np.int64),
        *np.empty((2, words), np.uint64),
    )
    depths, halt = np.empty((len(lengths), size), np.int64), np.zeros(1, np.int64)
    rows = np.empty((3, *ws.shape), np.uint64)
    found = Fusions(rows[0], rows[1], rows[2], np.zeros_like(starts), depths)
    job = partial(_fuse_sets, ws, ls, starts, columns, found, halt)
    if longest < _ROWS_WORTH_WATCHING:
        job()
    else:
        supervise([job], lambda: halt.fill(1), lambda: "Reducing the ERCs to a basis")
    rows = rows[:, : found.starts[-1]]
    owners = np.repeat(np.arange(len(lengths)), found.starts[1:] - found.starts[:-1])
    most_ls_first = -np.bitwise_count(rows[1]).sum(axis=1, dtype=np.int64)
    rows = rows.take(np.lexsort((*rows[0].T, most_ls_first, owners)), axis=1)
    return Fusions(rows[0], rows[1], rows[2], found.starts, depths)


@inlined
def _bit(index: int) -> np.uint64:
    return _ONE << np.uint64(index & 63)


@inlined
def _meets(columns: Words, constraint: int, rows: Words) -> bool:
    shared = np.uint64(0)
    for word in range(len(rows)):
        shared |= columns[constraint, word] & rows[word]
    return bool(shared)


@inlined
def _repeats(sets: Words, start: int, at: int) -> bool:
    for row in range(start, at):
        differences = np.uint64(0)
        for word in range(sets.shape[1]):
            differences |= sets[row, word] ^ sets[at, word]
        if not differences:
            return True
    return False


@inlined
def _transpose(sets: Words, start: int, end: int, columns: Words) -> None:
    columns[:] = 0
    for row in range(end - start):
        for word in range(sets.shape[1]):
            marks = sets[start + row, word]
            while marks:
                columns[64 * word + lowest_bit(marks), row >> 6] |= _bit(row)
                marks &= marks - _ONE


@inlined
def _stratify(columns: _Columns, depths: Indices) -> None:
    depths[:] = -1
    columns.live[:] = ~np.uint64(0)
    placed = 0
    for depth in range(len(depths)):
        first = placed
        for constraint in range(len(depths)):
            if depths[constraint] < 0 and not _meets(columns.l, constraint, columns.live):
                depths[constraint], columns.order[placed] = depth, constraint
                placed += 1
        if placed == first:
            return
        for position in range(first, placed):
            for word in range(len(columns.live)):
                columns.live[word] &= ~columns.w[columns.order[position], word]


@inlined
def _residue(columns: _Columns, withheld: Words) -> int:
    """Place all but ``withheld`` that can be placed; return how many constraints still wait."""
    columns.live[:] = ~np.uint64(0)
    candidates, count = columns.order, len(columns.order)
    while True:
        waiting = 0
        for position in range(count):
            constraint = candidates[position]
            held = withheld[constraint >> 6] & _bit(constraint)
            if held or _meets(columns.l, constraint, columns.live):
                columns.waiting[waiting] = constraint
                waiting += 1
            else:
                for word in range(len(columns.live)):
                    columns.live[word] &= ~columns.w[constraint, word]
        if waiting == count:
            return count
        candidates, count = columns.waiting, waiting


@inlined
def _fuse_residue(columns: _Columns, waiting: int, found: Fusions, at: int) -> bool:
    """Write the fusion of the live rows. Is it a row of the basis?"""
    lacking_a_w = columns.spare
    lacking_a_w[:] = 0
    found.ws[at], found.ls[at], found.skeletal_ls[at] = 0, 0, 0
    for constraint in columns.waiting[:waiting]:
        if _meets(columns.l, constraint, columns.live):
            found.ls[at, constraint >> 6] |= _bit(constraint)
        else:
            found.ws[at, constraint >> 6] |= _bit(constraint)
            for word in range(len(lacking_a_w)):
                lacking_a_w[word] |= columns.live[word] & ~columns.w[constraint, word]
    is_critical = False
    for constraint in columns.waiting[:waiting]:
        loses = found.ls[at, constraint >> 6] & _bit(constraint)
        if loses and not _meets(columns.l, constraint, lacking_a_w):
            found.skeletal_ls[at, constraint >> 6] |= _bit(constraint)
            is_critical = True
    return is_critical


@bare_kernel
def _fuse_sets(
    ws: Words, ls: Words, starts: Indices, columns: _Columns, found: Fusions, halt: Indices
) -> None:
    at = 0
    for index in range(len(starts) - 1):
        start, end = starts[index], starts[index + 1]
        _transpose(ws, start, end, columns.w)
        _transpose(ls, start, end, columns.l)
        _stratify(columns, found.depths[index])
        for row in range(start, end):
            if atomic_read(halt, 0):
                return
            if _repeats(ws, start, row):
                continue
            if _fuse_residue(columns, _residue(columns, ws[row]), found, at):
                at += not _repeats(found.ws, found.starts[index], at)
        found.starts[index + 1] = at
