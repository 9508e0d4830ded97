"""The arrays that the counting kernels work on, and how sets lie in them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.counting.kernels import inlined
from otsolve.counting.kernels.machine import read, single, words_in, write
from otsolve.counting.kernels.residues import MODULI

Words = NDArray[np.int64]
Set = Any  # a machine.WideSet

DONE, HALTED, TABLE_FULL, ARENA_FULL, STACK_FULL = range(5)
HALT, ARENA_USED, STATES, CONTROLS = 0, 8, 16, 24  # a cache line apart
DEGREE, AT, BEFORE, AFTER, ANYWHERE = range(5)
ONE = 1
"""Where the arena holds the polynomial 1. Nothing lies at 0, which means "not known yet"."""


class Memo(NamedTuple):
    """What all threads share."""

    table: Words
    """Open addressing: in each slot a state, then where its value lies in the arena."""
    arena: Words
    control: Words
    kinds: Words
    """Two sets: the sources, and the elements that have a weight."""
    weights: Words
    """For each element, its weight's degree and where its four polynomials lie."""
    numbers: Words
    """``Residues.table``."""
    longest: int
    """The most coefficients that a polynomial can have."""


class Work(NamedTuple):
    """What each thread has to itself."""

    below: Words
    """For each element, all that it must outrank through rows with one W."""
    above: Words
    disjunctions: Words
    """The W set and the L set of each other row."""
    live: Words
    edges: Words
    stack: Words
    """Entries of a set and a number. A step has what it places and minus its length in entries;
    each of its factors follows, as a state and where its value lies."""
    frames: Words
    moduli: Words
    """The moduli, repeated for each coefficient."""
    registers: Words


DISJUNCTIONS, SCRATCH, NEXT, LIMIT, NEW_STATES, WORKER, PARENTS = range(7)


def new_work(memo: Memo, words: int, rows: int, worker: int) -> Work:
    """A thread's own arrays, for sets of at most so many rows."""
    size = len(memo.weights)
    registers = np.zeros(PARENTS + words, np.int64)
    registers[WORKER] = worker

    def sets(count: int) -> Words:
        return np.empty(count * words, np.int64)

    return Work(
        below=sets(size),
        above=sets(size),
        disjunctions=sets(2 * rows),
        live=sets(2 * rows),
        edges=sets(size + rows + 1),
        stack=np.empty((words + 1) * (size + 2) * (10 * size + 64), np.int64),
        frames=np.empty((size + 1, 3), np.int64),
        moduli=np.tile(memo.numbers[MODULI], memo.longest),
        registers=registers,
    )


@inlined
def get(sets: Words, index: int, like: Set) -> Set:
    return read(sets, index * words_in(like), like)


@inlined
def put(sets: Words, index: int, members: Set) -> None:
    write(sets, index * words_in(members), members)


@inlined
def key_of(entries: Words, index: int, like: Set) -> Set:
    return read(entries, index * (words_in(like) + 1), like)


@inlined
def cell_of(index: int, like: Set) -> int:
    """Where the number lies that follows the set of a slot or a stack entry."""
    return index * (words_in(like) + 1) + words_in(like)


@inlined
def push(stack: Words, top: int, members: Set, number: int) -> int:
    write(stack, top * (words_in(members) + 1), members)
    stack[np.uint64(cell_of(top, members))] = number
    return top + 1


@inlined
def everything_in(size: int, like: Set) -> Set:
    for element in range(size):
        like |= single(like, element)
    return like
