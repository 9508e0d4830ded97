"""The arrays that the counting kernels work on, and access to the sets stored in them."""

from typing import Any, NamedTuple

import numpy as np

from otsolve.counting.kernels import inlined
from otsolve.runtime.wide_words import read, words_in, write
from otsolve.utils.arrays import Integers
from otsolve.utils.bits import to_words

Set = Any  # a wide_words.WideSet

DONE, HALTED, TABLE_FULL, ARENA_FULL, STACK_FULL = range(5)
HALT, ARENA_USED, STATES, CONTROLS = 0, 8, 16, 24  # a cache line apart
DEGREE, AT, BEFORE, AFTER, ANYWHERE = range(5)
ONE = 1
"""The arena offset of the polynomial 1. The offset 0 means "not known yet"."""


class SharedMemo(NamedTuple):
    """The arrays that all threads share."""

    table: Integers
    """A hash table with open addressing. A slot holds a state, then its value's arena offset."""
    arena: Integers
    """Every polynomial, end to end."""
    control: Integers
    """The stop flag, the words of the arena in use, and the number of states."""
    special: Integers
    """Three sets: the sources, the elements whose density is not uniform, and all elements."""
    densities: Integers
    """For each element, its degree and the offsets of its density and of its three integrals."""
    numbers: Integers
    """``ResidueSystem.table``."""
    longest: int
    """The most coefficients that a polynomial can have."""


class Workspace(NamedTuple):
    """The arrays that each thread has to itself."""

    below: Integers
    """For each element, all that it must outrank through rows with one W."""
    above: Integers
    """For each element, all that must outrank it through such rows."""
    parents: Integers
    """One set: the elements that must outrank any through such rows."""
    disjunction_count: int
    disjunctions: Integers
    """The W set and the L set of each row with several Ws."""
    live: Integers
    """The disjunctions that are not yet satisfied in the current state."""
    edges: Integers
    """Sets of elements that are known to be connected, from which components are built."""
    stack: Integers
    """Entries of a set and a number. A step's first entry has the elements it places and its
    length in entries, negated. Each factor follows, as a state and the offset of its value."""
    frames: Integers
    """For each level of the search: where its steps start, its progress, and the open entry."""
    moduli: Integers
    """The moduli, repeated for each coefficient."""
    registers: Integers
    """Single numbers, named below."""


SCRATCH, NEXT, LIMIT, NEW_STATES, WORKER, REGISTERS = range(6)


def packed(sets: list[int], size: int) -> Integers:
    """An array of sets, each wide enough for ``size`` members."""
    return to_words(sets, size).view(np.int64).ravel()


@inlined
def get(sets: Integers, index: int, like: Set) -> Set:
    """Read from an array of sets."""
    return read(sets, index * words_in(like), like)


@inlined
def put(sets: Integers, index: int, members: Set) -> None:
    """Write to an array of sets."""
    write(sets, index * words_in(members), members)


@inlined
def key_of(entries: Integers, index: int, like: Set) -> Set:
    """The set in a table slot or a stack entry."""
    return read(entries, index * (words_in(like) + 1), like)


@inlined
def cell_of(index: int, like: Set) -> int:
    """The index of the number in a table slot or a stack entry."""
    return index * (words_in(like) + 1) + words_in(like)


@inlined
def push(stack: Integers, top: int, members: Set, number: int) -> int:
    """Write a stack entry at ``top``, and return the new top."""
    write(stack, top * (words_in(members) + 1), members)
    stack[np.uint64(cell_of(top, members))] = number
    return top + 1
