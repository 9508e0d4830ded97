"""The four rules that update a ranking vector, and every vector that they can lead to.

A row holds 1 for W and -1 for L. It is an error if its highest W is not strictly above all its
Ls. Values are whole numbers of 1/UNIT, so that ties are exact under the calibrated rule too.
"""

from collections.abc import Sequence
from math import inf, lcm
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.errors import Stop, Stopped
from otsolve.core.jit import Compiler
from otsolve.core.limits import bytes_left, checkpoint
from otsolve.learning.names import RULES

# The kernels know a rule by its place in RULES.
bare_kernel = Compiler([Path(__file__).with_name("names.py")]).bare_kernel

Values = NDArray[np.int64]
Indices = NDArray[np.int64]
Rows = NDArray[np.int8]

UNIT = lcm(*range(1, 27))
"""Exact for rows of up to 25 Ws. Beyond, the calibrated promotion may be rounded down."""

_DEMOTION, _MAGRI, _CALIBRATED, _GLA = map(RULES.index, ("demotion", "magri", "calibrated", "gla"))
_LOWEST = np.iinfo(np.int64).min
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_CELLS_PER_CALL = 1 << 24
_FIRST_ROOM = 64


def in_units(values: Sequence[float]) -> Values:
    return np.array([round(value * UNIT) for value in values], np.int64)


def from_units(values: Values) -> tuple[float, ...]:
    return tuple(value / UNIT if value % UNIT else value // UNIT for value in values.tolist())


class Blocks(NamedTuple):
    """The rows of several forms. Form i has the rows ``starts[i]:starts[i + 1]``."""

    rows: Rows
    starts: Indices

    def admitted(self, values: Values) -> list[int]:
        """The forms none of whose rows is an error."""
        forms = [_next_admitted(values, *self, 0)]
        while forms[-1] >= 0:
            forms.append(_next_admitted(values, *self, forms[-1] + 1))
        return forms[:-1]


def feed(values: Values, rows: Rows, sequence: Indices, rule: str) -> int:
    """Show the rows in this sequence and update in place. Returns the number of errors.

    >>> values = in_units([0, 0, 5])
    >>> feed(values, np.int8([[1, 1, -1]]), np.array([0, 0, 0]), "magri")
    2
    >>> from_units(values)
    (2, 2, 1)
    """
    return _feed(values, rows, sequence, RULES.index(rule))


class Exploration(NamedTuple):
    vectors: int
    """How many were reached."""
    sequence: list[int] | None
    """A shortest sequence of rows that leads to a forbidden form, if any does."""
    complete: bool
    """Whether the search ended by itself."""


def explore(
    initial: Values, rows: Rows, rule: str, forbidden: Blocks, most: float = inf
) -> Exploration:
    """Search breadth first for a reachable vector that admits a forbidden form.

    The search gives up once it holds ``most`` vectors. Only the GLA can reach infinitely many.
    """
    # A node is a vector, then the node that it came from and the row that led here.
    nodes = np.empty((_FIRST_ROOM + len(rows), len(initial) + 2), np.int64)
    nodes[0, :-2] = initial
    steps = 1 + _CELLS_PER_CALL // (1 + rows.size + forbidden.rows.size)
    table, head, indexed, count = _table_for(nodes), 0, 0, 1
    while head < count < most:
        if indexed < count:
            indexed = _index(nodes, table, indexed, min(count, indexed + _CELLS_PER_CALL // 16))
        elif count + len(rows) > len(nodes):
            if 3 * nodes.nbytes > bytes_left():
                raise Stopped(Stop.MEMORY)
            nodes = np.concatenate([nodes, np.empty_like(nodes)])
            table, indexed = _table_for(nodes), 0
        else:
            head, count, found = _expand(
                nodes, table, head, count, steps, rows, RULES.index(rule), *forbidden
            )
            indexed = count
            if found:
                return Exploration(count, _path(nodes, head), True)
        checkpoint(f"Reached {count:,} vectors for one inventory")
    return Exploration(count, None, head == count)


def _table_for(nodes: Values) -> Indices:
    return np.full(2 << len(nodes).bit_length(), -1)


def _path(nodes: Values, node: int) -> list[int]:
    sequence = []
    while node:
        node, row = nodes[node, -2:].tolist()
        sequence.append(row)
    return sequence[::-1]


@bare_kernel
def _tally(values: Values, row: Rows) -> tuple[int, int, int]:
    """The value of the highest W, the number of Ws, and the number of undominated Ls."""
    top, w, l = _LOWEST, 0, 0
    for constraint, mark in enumerate(row):
        if mark > 0:
            top, w = max(top, values[constraint]), w + 1
    for constraint, mark in enumerate(row):
        l += mark < 0 and values[constraint] >= top
    return top, w, l


@bare_kernel
def _update(values: Values, row: Rows, rule: int) -> bool:
    top, w, l = _tally(values, row)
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
def _feed(values: Values, rows: Rows, sequence: Indices, rule: int) -> int:
    errors = 0
    for row in sequence:
        errors += _update(values, rows[row], rule)
    return errors


@bare_kernel
def _next_admitted(values: Values, rows: Rows, starts: Indices, first: int) -> int:
    for form in range(first, len(starts) - 1):
        row = starts[form]
        while row < starts[form + 1] and not _tally(values, rows[row])[2]:
            row += 1
        if row == starts[form + 1]:
            return form
    return -1


@bare_kernel
def _enter(nodes: Values, table: Indices, node: int) -> bool:
    """Put a node in the hash table, unless one with its vector is there."""
    size = nodes.shape[1] - 2
    code = np.uint64(0)
    for constraint in range(size):
        code = (code ^ np.uint64(nodes[node, constraint])) * _MIXER
        code ^= code >> np.uint64(32)
    slot = np.int64(code) & (len(table) - 1)
    while table[slot] >= 0:
        same = 0
        while same < size and nodes[table[slot], same] == nodes[node, same]:
            same += 1
        if same == size:
            return False
        slot = (slot + 1) & (len(table) - 1)
    table[slot] = node
    return True


@bare_kernel
def _index(nodes: Values, table: Indices, first: int, end: int) -> int:
    for node in range(first, end):
        _enter(nodes, table, node)
    return end


@bare_kernel
def _expand(
    nodes: Values,
    table: Indices,
    head: int,
    count: int,
    steps: int,
    rows: Rows,
    rule: int,
    forbidden: Rows,
    starts: Indices,
) -> tuple[int, int, bool]:
    size, last = nodes.shape[1] - 2, head + steps
    while head < min(count, last) and count + len(rows) <= len(nodes):
        if _next_admitted(nodes[head], forbidden, starts, 0) >= 0:
            return head, count, True
        for row in range(len(rows)):
            for constraint in range(size):
                nodes[count, constraint] = nodes[head, constraint]
            if _update(nodes[count], rows[row], rule) and _enter(nodes, table, count):
                nodes[count, size], nodes[count, size + 1] = head, row
                count += 1
        head += 1
    return head, count, False
