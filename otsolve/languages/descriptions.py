"""The basis and the strata of each language in a batch, at a few microseconds apiece.

The method and the order of the rows are those of :mod:`otsolve.logic.reduction`, which serves
single sets without the second that Numba takes to load.
"""

from typing import NamedTuple

import numpy as np

from otsolve.core.jit import bare_kernel, lowest_bit
from otsolve.languages.search import Batch, Indices, Words

_ONE = np.uint64(1)


class _Scratch(NamedTuple):
    live: Indices
    withheld: Words
    losing: Words


def describe_batch(batch: Batch, size: int) -> tuple[Batch, Indices]:
    """The languages with their most informative bases, and the RCD stratum of each constraint."""
    languages, width = len(batch.winners), batch.ws.shape[1]
    ws, ls = np.empty((2, *batch.ws.shape), np.uint64)
    bases = Batch(batch.winners, ws, ls, batch.starts.copy())
    depths = np.zeros((languages, size), np.int64)
    longest = np.diff(batch.starts).max(initial=0)
    scratch = _Scratch(np.empty(longest, np.int64), *np.empty((2, width), np.uint64))
    _describe(batch, bases, depths, scratch)
    ws, ls = ws[: bases.starts[-1]], ls[: bases.starts[-1]]
    owners = np.repeat(np.arange(languages), np.diff(bases.starts))
    order = np.lexsort((*ws.T, -np.bitwise_count(ls).sum(axis=1, dtype=np.int64), owners))
    return bases._replace(ws=ws[order], ls=ls[order]), depths


@bare_kernel
def _demote(batch: Batch, scratch: _Scratch, rows: int) -> int:
    """Place one stratum, and return how many rows are still live."""
    live, withheld, losing = scratch
    for word in range(len(losing)):
        marked = np.uint64(0)
        for row in live[:rows]:
            marked |= batch.ls[np.uint64(row), word]
        losing[word] = marked
    left = 0
    for row in live[:rows]:
        placed = batch.ws[np.uint64(row), 0] & ~(losing[0] | withheld[0])
        for word in range(1, len(losing)):
            placed |= batch.ws[np.uint64(row), word] & ~(losing[word] | withheld[word])
        live[np.uint64(left)] = row
        left += placed == 0
    return left


@bare_kernel
def _fuse(batch: Batch, scratch: _Scratch, start: int, end: int, bases: Batch, at: int) -> bool:
    """Write the fusion of the rows that wait for those withheld. Is it a row of the basis?"""
    live, withheld, losing = scratch
    for row in range(start, end):
        live[row - start] = row
    rows, before = end - start, -1
    while rows != before:
        rows, before = _demote(batch, scratch, rows), rows
    for word in range(len(losing)):
        bases.ws[at, word], bases.ls[at, word] = withheld[word] & ~losing[word], losing[word]
    for row in live[:rows]:
        lacking = np.uint64(0)
        for word in range(len(losing)):
            lacking |= bases.ws[at, word] & ~batch.ws[row, word]
        if lacking:
            for word in range(len(losing)):
                losing[word] &= ~batch.ls[row, word]
    skeletal = np.uint64(0)
    for word in range(len(losing)):
        skeletal |= losing[word]
    return bool(skeletal)


@bare_kernel
def _repeats(ws: Words, start: int, at: int) -> bool:
    for row in range(start, at):
        differences = np.uint64(0)
        for word in range(ws.shape[1]):
            differences |= ws[row, word] ^ ws[at, word]
        if not differences:
            return True
    return False


@bare_kernel
def _describe(batch: Batch, bases: Batch, depths: Indices, scratch: _Scratch) -> None:
    at, width = 0, len(scratch.withheld)
    for language in range(len(depths)):
        start, end, first = batch.starts[language], batch.starts[language + 1], at
        for row in range(start, end):
            if not _repeats(batch.ws, start, row):
                for word in range(width):
                    scratch.withheld[word] = batch.ws[row, word]
                if _fuse(batch, scratch, start, end, bases, at):
                    at += not _repeats(bases.ws, first, at)
        bases.starts[language + 1] = at

        scratch.withheld[:] = 0
        rows = at - first
        for slot in range(rows):
            scratch.live[slot] = first + slot
        while rows:
            rows = _demote(bases, scratch, rows)
            for word in range(width):
                demoted = scratch.losing[word]
                while demoted:
                    depths[language, 64 * word + lowest_bit(demoted)] += 1
                    demoted &= demoted - _ONE
