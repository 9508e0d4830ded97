"""Which candidates of a tableau some weights let win: one small linear program for each.

A kernel takes the steps of :mod:`otsolve.encoding.simplex` while the numbers are small, and leaves
the rest to that module. Here a *vertex* is just the ``vectors`` of its ``Vertex``.
"""

from collections.abc import Iterator
from math import gcd

import numpy as np

from otsolve.encoding.integers import Exact, as_integers, largest
from otsolve.encoding.simplex import Vertex, requirements_of
from otsolve.runtime.jit import bare_kernel, inlined
from otsolve.runtime.limits import checkpoint

_SAFE = 2**24
"""Sums of products of such numbers fit in 64 bits, for up to 16,000 constraints."""
_INFEASIBLE, _FEASIBLE, _TOO_LARGE = range(3)
_ENTRIES_BETWEEN_CHECKPOINTS = 1_000_000
_ROWS_PRICED = 64


def _narrowed(integers: Exact) -> Exact:
    """The array as the kernel takes it if its numbers are small, and otherwise as Python's."""
    return integers.astype(np.int64 if largest(integers) <= _SAFE else object, order="C")


def working_integers(violations: Exact) -> tuple[Exact, int]:
    """A tableau's violations in whole numbers from 0 up, and what one violation has become."""
    marks, scale = as_integers(violations)
    marks = marks - marks.min(axis=0)
    return _narrowed(marks) if scale <= _SAFE else marks.astype(object), scale


def unweighted(size: int) -> Exact:
    """The vertex at which every weight is 1."""
    return Vertex.start(size).vectors


def winnable(
    marks: Exact,
    margin: int,
    vertex: Exact,
    required: Exact | None = None,
    rows: Exact | None = None,
) -> Iterator[tuple[int, Exact]]:
    """Yield each row that weights from 1 up let win by a margin, with the least such weights.

    ``marks`` are distinct rows from :func:`working_integers`. The weights must also meet the
    ``required`` rows, which are made of such marks, and ``vertex`` must be the least for some of
    those. Only ``rows`` are tried, by default all.

    >>> marks = np.array([[0, 3], [3, 0], [1, 1], [2, 1]])
    >>> [(row, vertex[-1].tolist()) for row, vertex in winnable(marks, 1, unweighted(2))]
    [(0, [3, 1, 1]), (1, [1, 3, 1]), (2, [1, 1, 1])]
    """
    size, rows = len(vertex), np.arange(len(marks)) if rows is None else rows
    required = vertex[:0] if required is None else required
    is_small = marks.dtype == vertex.dtype == required.dtype == np.int64
    step = 1 + _ENTRIES_BETWEEN_CHECKPOINTS // (size * (size + len(marks) + len(required)))
    for first in range(0, len(rows), step):
        checkpoint()
        some = rows[first : first + step]
        vertices = np.empty((len(some), size, size), np.int64)
        outcomes, scratch = np.full(len(some), _TOO_LARGE), np.empty((2, size), np.int64)
        if is_small:
            _dual_simplex(marks, margin, vertex, required, some, vertices, outcomes, scratch)
        for i in outcomes.nonzero()[0].tolist():
            if outcomes[i] == _FEASIBLE:
                yield int(some[i]), vertices[i].copy()
                continue
            rivals = requirements_of(np.delete(marks, some[i], axis=0) - marks[some[i]], margin)
            start = Vertex(vertex, (0,) * (size - 1))  # Which rows are tight does not matter here.
            if (found := start.impose(np.concatenate([required, rivals]))).feasible:
                yield int(some[i]), _narrowed(found.vectors)


@inlined
def _find_unmet(
    marks: Exact,
    own: int,
    margin: int,
    required: Exact,
    point: Exact,
    row: int,
    unmet: Exact,
) -> int:
    """Put in ``unmet`` a requirement that the point fails, or return -1 if there is none.

    It is a weight under 1 or else the worst of a few rows after ``row``, where the rivals of
    ``own`` come before the ``required`` rows. Returns the last row that was looked at.
    """
    size, rivals = marks.shape[1], len(marks)
    worst, least, needed = -1, 0, margin * point[size]
    for c in range(size):
        needed += marks[own, c] * point[c]
        if point[c] - point[size] < least:
            worst, least = ~c, point[c] - point[size]
    for priced in range(rivals + len(required)):
        if least < 0 and (worst < 0 or priced >= _ROWS_PRICED):
            break
        row, slack = row + 1 if row + 1 < rivals + len(required) else 0, 0
        if row >= rivals:
            for c in range(size + 1):
                slack += required[row - rivals, c] * point[c]
        elif row != own:
            for c in range(size):
                slack += marks[row, c] * point[c]
            slack -= needed
        if slack < least:
            worst, least = row, slack
    for c in range(size + 1):
        if worst >= rivals:
            unmet[c] = required[worst - rivals, c]
        elif worst >= 0:
            unmet[c] = marks[worst, c] - marks[own, c] if c < size else -margin
        else:
            unmet[c] = int(c == ~worst) - int(c == size)
    return row if least else -1


@inlined
def _pivot(vertex: Exact, unmet: Exact, gains: Exact) -> int:
    """Move along the cheapest direction that helps ``unmet``, until that is tight."""
    size, pivot, pivot_cost = len(vertex), -1, 0
    for j in range(size):
        gain = cost = 0
        for c in range(size):
            gain += vertex[j, c] * unmet[c]
            cost += vertex[j, c]
        gains[j] = gain
        if gain > _SAFE or -gain > _SAFE:
            return _TOO_LARGE
        if gain > 0:
            excess = cost * gains[pivot] - pivot_cost * gain if pivot >= 0 else -1
            for c in range(size):  # Of equally cheap directions, take the least as a list.
                if excess:
                    break
                excess = vertex[j, c] * gains[pivot] - vertex[pivot, c] * gain
            if excess < 0:
                pivot, pivot_cost = j, cost
    if pivot < 0:
        return _INFEASIBLE
    for j in range(size):
        if j != pivot and gains[j]:
            divisor = 0
            for c in range(size):
                vertex[j, c] = gains[pivot] * vertex[j, c] - gains[j] * vertex[pivot, c]
                if divisor != 1:
                    divisor = gcd(divisor, vertex[j, c])
            for c in range(size):
                if divisor != 1:
                    vertex[j, c] //= divisor
                if vertex[j, c] > _SAFE or -vertex[j, c] > _SAFE:
                    return _TOO_LARGE
    return _FEASIBLE


@bare_kernel
def _dual_simplex(
    marks: Exact,
    margin: int,
    start: Exact,
    required: Exact,
    tried: Exact,
    vertices: Exact,
    outcomes: Exact,
    scratch: Exact,
) -> None:
    """Fill ``vertices`` and ``outcomes`` for the rows ``tried``, while numbers stay small."""
    size, unmet, gains = len(start), scratch[0], scratch[1]
    for i in range(len(outcomes)):
        vertex, outcomes[i] = vertices[i], _FEASIBLE
        row = 0
        for j in range(size):
            for c in range(size):
                vertex[j, c] = start[j, c]
        while outcomes[i] == _FEASIBLE:
            row = _find_unmet(marks, tried[i], margin, required, vertex[size - 1], row, unmet)
            if row < 0:
                break
            outcomes[i] = _pivot(vertex, unmet, gains)
