"""Update rules for ranking values, and a search of all the vectors that a rule can reach.

A vector (``values``) has a ranking value for each constraint, as a whole number of 1/UNIT so that
ties are exact. ``rows`` are ERCs with 1 for W and -1 for L. A row is an *error* if its highest W is
not strictly above all its Ls, and only errors change the vector.

References
----------
Magri, "The OT online model of the acquisition of phonotactics", class 4, (17) and (23).
Magri (2012), "Convergence of error-driven ranking algorithms".
"""

from collections.abc import Sequence
from math import inf, lcm
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import Indices
from otsolve.core.ercs import ERC
from otsolve.learning.learners.names import RULES
from otsolve.runtime.jit import Compiler
from otsolve.runtime.limits import checkpoint
from otsolve.utils.arrays import Flags, Integers
from otsolve.utils.bits import to_matrix

# The kernels identify a rule by its index in RULES.
bare_kernel = Compiler([Path(__file__).with_name("names.py")]).bare_kernel

Signs = NDArray[np.int8]

UNIT = lcm(*range(1, 27))
"""A ranking value of 1. With over 25 Ws in a row, a calibrated promotion may be rounded down."""

_DEMOTION, _MAGRI, _CALIBRATED, _GLA = map(RULES.index, ("demotion", "magri", "calibrated", "gla"))
_LOWEST = np.iinfo(np.int64).min
_CELLS_PER_CALL = 1 << 20


def in_units(values: Sequence[float]) -> Integers:
    """Ranking values as a vector."""
    return np.array([round(value * UNIT) for value in values], np.int64)


def from_units(values: Integers) -> tuple[float, ...]:
    """The ranking values of a vector, as integers where they are whole."""
    return tuple(value / UNIT if value % UNIT else value // UNIT for value in values.tolist())


class FormRows(NamedTuple):
    """The ERCs under which each form surfaces. Form i has ``rows[starts[i]:starts[i + 1]]``."""

    rows: Signs
    starts: Indices

    def admitted(self, values: Integers) -> list[int]:
        """The forms none of whose rows is an error."""
        forms = [_next_admitted(values, self, 0)]
        while forms[-1] >= 0:
            forms.append(_next_admitted(values, self, forms[-1] + 1))
        return forms[:-1]


def signs_of(ercs: Sequence[ERC], size: int) -> Signs:
    """A row for each ERC on ``size`` constraints, with 1 for W and -1 for L."""
    ws, ls = to_matrix([erc.w for erc in ercs], size), to_matrix([erc.l for erc in ercs], size)
    return ws.astype(np.int8) - ls


def train_vector(values: Integers, rows: Signs, sequence: Indices, rule: str) -> int:
    """Update ``values`` in place on ``rows[sequence]``, and return the number of errors.

    >>> values = in_units([0, 0, 5])
    >>> train_vector(values, np.int8([[1, 1, -1]]), np.array([0, 0, 0]), "magri")
    2
    >>> from_units(values)
    (2, 2, 1)
    """
    return _train(values, rows, sequence, RULES.index(rule))


class VectorSearch(NamedTuple):
    """The answer of :func:`search_vectors`."""

    vectors: int
    """The number of vectors reached."""
    sequence: list[int] | None
    """A shortest sequence of rows that leads to a forbidden form, if any does."""
    complete: bool
    """False if the search gave up at its limit."""


def search_vectors(
    initial: Integers, rows: Signs, rule: str, forbidden: FormRows, max_vectors: float = inf
) -> VectorSearch:
    """Search breadth first for a reachable vector that admits a forbidden form.

    The search gives up at ``max_vectors``. Only the GLA can reach infinitely many.

    >>> row = np.int8([[1, -1]])
    >>> search_vectors(in_units([0, 3]), row, "magri", FormRows(row, np.array([0, 1])))
    VectorSearch(vectors=3, sequence=[0, 0], complete=True)
    """
    # Vectors are kept as bytes. The move that leads to one is numbered by its parent and its row.
    queue, head = [initial.tobytes()], 0
    moves = {queue[0]: -1}
    while head < len(queue) < max_vectors:
        part = b"".join(queue[head : head + 1 + _CELLS_PER_CALL // (1 + rows.size)])
        parents = np.frombuffer(part, np.int64).reshape(-1, len(initial))
        children = np.empty((len(parents) * len(rows), len(initial)), np.int64)
        is_error = np.zeros(len(children), np.bool_)
        expanded = _expand(parents, rows, RULES.index(rule), forbidden, children, is_error)
        (errors,) = is_error.nonzero()
        reached = children[errors].view(f"V{initial.nbytes}").ravel().tolist()
        for vector, move in zip(reached, (errors + head * len(rows)).tolist(), strict=True):
            if vector not in moves:
                moves[vector] = move
                queue.append(vector)
        head += expanded
        if expanded < len(parents):
            sequence: list[int] = []
            while head:
                head, row = divmod(moves[queue[head]], len(rows))
                sequence.insert(0, row)
            return VectorSearch(len(queue), sequence, True)
        checkpoint(f"Reached {len(queue):,} vectors for one inventory")
    return VectorSearch(len(queue), None, head == len(queue))


@bare_kernel
def _summarize_row(values: Integers, row: Signs) -> tuple[int, int, int]:
    """The value of the highest W, the number of Ws, and the number of undominated Ls."""
    top, w, l = _LOWEST, 0, 0
    for constraint, mark in enumerate(row):
        if mark > 0:
            top, w = max(top, values[constraint]), w + 1
    for constraint, mark in enumerate(row):
        l += mark < 0 and values[constraint] >= top
    return top, w, l


@bare_kernel
def _update(values: Integers, row: Signs, rule: int) -> bool:
    """Apply the rule if the row is an error, and return whether it was."""
    top, w, l = _summarize_row(values, row)
    if not l:
        return False
    if rule == _DEMOTION:
        promotion, demotion = 0, UNIT
    elif rule == _MAGRI:
        promotion, demotion = l * UNIT, w * UNIT
    elif rule == _CALIBRATED:
        promotion, demotion = l * UNIT // (w + 1), UNIT
    else:
        promotion, demotion = UNIT, UNIT
    for constraint, mark in enumerate(row):
        if mark > 0:
            values[constraint] += promotion
        elif mark < 0 and (values[constraint] >= top or rule == _GLA):
            values[constraint] -= demotion
    return True


@bare_kernel
def _train(values: Integers, rows: Signs, sequence: Indices, rule: int) -> int:
    errors = 0
    for row in sequence:
        errors += _update(values, rows[row], rule)
    return errors


@bare_kernel
def _next_admitted(values: Integers, forms: FormRows, first: int) -> int:
    """The first form from ``first`` on that has no error among its rows, or -1."""
    rows, starts = forms
    for form in range(first, len(starts) - 1):
        row = starts[form]
        while row < starts[form + 1] and not _summarize_row(values, rows[row])[2]:
            row += 1
        if row == starts[form + 1]:
            return form
    return -1


@bare_kernel
def _expand(
    parents: Integers, rows: Signs, rule: int, forms: FormRows, children: Integers, is_error: Flags
) -> int:
    """Update each parent on each row, until one admits a form. Return how many were updated."""
    for parent in range(len(parents)):
        if _next_admitted(parents[parent], forms, 0) >= 0:
            return parent
        for row in range(len(rows)):
            child = parent * len(rows) + row
            for constraint in range(parents.shape[1]):
                children[child, constraint] = parents[parent, constraint]
            is_error[child] = _update(children[child], rows[row], rule)
    return len(parents)
