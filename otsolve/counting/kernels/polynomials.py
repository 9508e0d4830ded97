"""Sums, products and integrals of polynomials, each of which is given by its arena offset.

Indices are cast to unsigned, so that Numba does not test them for being negative.
"""

import numpy as np

from otsolve.counting.kernels import inlined, residues, workspace
from otsolve.counting.kernels.workspace import Set, SharedMemo, Workspace, cell_of, get
from otsolve.runtime.wide_words import first, montgomery, single, size_of
from otsolve.utils.arrays import Integers


@inlined
def plus(a: int, b: int, modulus: int) -> int:
    """The sum of two residues."""
    excess = a + b - modulus
    return excess + (excess >> 63 & modulus)


@inlined
def lengthen(arena: Integers, polynomial: int, length: int, lanes: int) -> None:
    """Pad a polynomial with zeros to at least ``length`` coefficients."""
    if arena[polynomial] < length:
        for i in range(polynomial + 1 + arena[polynomial] * lanes, polynomial + 1 + length * lanes):
            arena[np.uint64(i)] = 0
        arena[polynomial] = length


@inlined
def add(memo: SharedMemo, work: Workspace, total: int, term: int, shift: int) -> None:
    """Add t to the power ``shift``, times ``term``, to ``total``."""
    arena, lanes = memo.arena, memo.numbers.shape[1]
    lengthen(arena, total, arena[term] + shift, lanes)
    to, start = np.uint64(total + 1 + shift * lanes), np.uint64(term + 1)
    for i in range(np.uint64(arena[term] * lanes)):
        arena[to + i] = plus(arena[to + i], arena[start + i], work.moduli[i])


@inlined
def multiply(memo: SharedMemo, a: int, b: int, product: int) -> None:
    """Write the product of ``a`` and ``b`` at ``product``."""
    arena, numbers, lanes = memo.arena, memo.numbers, memo.numbers.shape[1]
    if arena[a] > arena[b]:
        a, b = b, a
    arena[product] = 0
    lengthen(arena, product, arena[a] + arena[b] - 1, lanes)
    for lane in range(lanes):
        modulus, inverse = numbers[residues.MODULI, lane], numbers[residues.INVERSES, lane]
        for i in range(arena[a]):
            factor = arena[a + 1 + i * lanes + lane]
            if factor:
                for j in range(arena[b]):
                    to = np.uint64(product + 1 + (i + j) * lanes + lane)
                    other = arena[np.uint64(b + 1 + j * lanes + lane)]
                    term = montgomery(factor, other, modulus, inverse)
                    arena[to] = plus(arena[to], term, modulus)


@inlined
def times(numbers: Integers, residue: int, kind: int, n: int, lane: int) -> int:
    """A residue times n, 1/n or n!, as ``kind`` is NUMBER, RECIPROCAL or FACTORIAL."""
    column = np.uint64(lane)
    factor = numbers[np.uint64(residues.INTEGERS + n * residues.ROWS_PER_INTEGER + kind), column]
    return montgomery(
        residue, factor, numbers[residues.MODULI, column], numbers[residues.INVERSES, column]
    )


@inlined
def integrate(memo: SharedMemo, density: int, degree: int, integral: int) -> None:
    """Write the integral from t to 1, whose degree is n = ``degree``.

    Its coefficients are A[j] = (a[j] + (j + 1) A[j + 1]) / (n − j).
    """
    arena, numbers, lanes = memo.arena, memo.numbers, memo.numbers.shape[1]
    length = arena[integral] = arena[density]
    for j in range(length - 1, -1, -1):
        for lane in range(lanes):
            at = 1 + j * lanes + lane
            value = arena[np.uint64(density + at)]
            if j + 1 < length:
                higher = arena[np.uint64(integral + at + lanes)]
                carried = times(numbers, higher, residues.NUMBER, j + 1, lane)
                value = plus(value, carried, numbers[residues.MODULI, lane])
            value = times(numbers, value, residues.RECIPROCAL, degree - j, lane)
            arena[np.uint64(integral + at)] = value


@inlined
def scratch(memo: SharedMemo, work: Workspace, which: int) -> int:
    """The offset of one of this thread's three temporary polynomials."""
    return work.registers[workspace.SCRATCH] + which * (1 + len(work.moduli))


@inlined
def term_of(memo: SharedMemo, work: Workspace, step: int, like: Set) -> int:
    """The product of a step's factors."""
    stack = work.stack
    end = step - stack[np.uint64(cell_of(step, like))]
    product = stack[np.uint64(cell_of(step + 1, like))]
    for entry in range(step + 2, end):
        spare = scratch(memo, work, 1 + entry % 2)
        multiply(memo, product, stack[cell_of(entry, like)], spare)
        product = spare
    return product


@inlined
def degree_of(memo: SharedMemo, state: Set) -> int:
    """The number of constraints that a state stands for."""
    degree, nonuniform = size_of(state), state & get(memo.special, 1, state)
    while nonuniform:
        degree += memo.densities[first(nonuniform), workspace.DEGREE]
        nonuniform &= ~single(state, first(nonuniform))
    return degree
