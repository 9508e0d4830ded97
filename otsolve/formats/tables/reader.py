"""Build the tableaux of one table, following the roles of its rows and columns."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, product
from operator import ne
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import Indices
from otsolve.core.errors import InputError
from otsolve.core.limits import checkpoint
from otsolve.core.messages import listed
from otsolve.core.options import option
from otsolve.core.readings import Reading
from otsolve.core.tableaux import Tableau, Tableaux
from otsolve.formats import bulk, cells
from otsolve.formats.grids import Row, column_cells
from otsolve.formats.labels import DITTOS, OVERT_ARROW, class_cells, constraints_of, overt_form
from otsolve.formats.tables.harmony import Numbers
from otsolve.formats.tables.numbers import CONSTRAINT, DERIVED, FREQUENCY, Column, NumericColumns
from otsolve.formats.tables.rows import Table
from otsolve.formats.tables.titles import NUMBERED_NAME, column_name

_HAND = re.compile("|".join((cells.HAND, *cells.HANDS_AFTER)))
_ITEM = re.compile(rf"^{cells.ITEM}\s+")
_TABLEAUX_PER_CHECKPOINT = 1024


class Part(NamedTuple):
    """What one table gives to the data of its file."""

    table: Table
    data: Tableaux
    values: list[tuple[str, list[float | None]]]
    """Each row of weights or the like: its kind, and its number for each constraint."""
    derived: list[int]
    """The columns that are worked out from the constraints."""


def read_table(table: Table) -> Part:
    """The tableaux of a table."""
    notes = list(table.grid.notes)
    labels, overt, hands = _forms(table)
    groups = _groups(table, notes)
    numeric = _numeric_columns(table, groups, bool(hands.any()))
    numeric.assign_roles()
    kept = numeric.having(CONSTRAINT)
    if not kept:
        raise InputError(
            f"the header names no constraint; a list of winners goes with {option('winners')}",
            row=table.header.number,
        )
    marks = _violations(table, kept)
    frequencies, winners = hands.astype(np.float64), "the marks by the candidates"
    for column in numeric.having(FREQUENCY):  # A hand counts 1 if there is no other frequency.
        counts = _numbers(table, [column.position], cells.frequency)[:, 0]
        frequencies = np.where(counts > 0, counts, hands)
        winners = f"column {column_name(table.header, column.position)}"
    positions = [column.position for column in kept]
    is_hybrid = any(cells.split_hybrid(cell)[0] for column in kept for cell in column.sample)
    titles = [column.title for column in kept]
    derived = [column.position for column in numeric.having(DERIVED)]
    has_harmony = any(column.is_weighted_sum for column in numeric.having(DERIVED))
    numeric.release()
    tableaux, wide = [], np.promote_types(marks.dtype, np.int64)
    for input, members in groups:
        if is_hybrid:
            _check_hybrid(table, members, positions, marks, frequencies)
        own: slice | list[int] = members
        if members[-1] - members[0] < len(members):
            own = slice(members[0], members[-1] + 1)
            forms, heard = labels[own], overt[own]
        else:
            forms, heard = [labels[row] for row in members], [overt[row] for row in members]
        violations = marks[own].astype(wide)
        tableaux.append(Tableau(input, forms, violations, frequencies[own].tolist(), heard))
        if len(tableaux) % _TABLEAUX_PER_CHECKPOINT == 0:
            checkpoint()
    constraints = constraints_of(
        [_name(table.header, title) for title in titles],
        notes,
        list(map(table.abbreviations.cell, positions)),
        class_cells(table.classes, positions),
    )
    reading = Reading(_layout(table), winners=winners if frequencies.any() else "")
    data = Tableaux(tableaux, constraints, notes=notes, read=reading)
    return Part(table, data, _values(table, positions, has_harmony), derived)


def _layout(table: Table) -> str:
    if table.columns.input is None:
        return "printed tableaux"
    return "table with titles" if table.header.cell(table.columns.output) else "OTSoft table"


def _name(header: Row, title: str) -> str:
    """A constraint's name, without the number that OTWorkplace's later sheets put before it."""
    match = NUMBERED_NAME.match(title)
    return match[2] if match and "Cand#" in header.cells else title


def _forms(table: Table) -> tuple[list[str], list[str], NDArray[np.bool_]]:
    """Each candidate's label, its overt form, and whether it has a hand."""
    rows, columns = table.candidates, table.columns
    typed = [row.cells[columns.output] for row in rows]
    text = "\n".join(typed)
    forms = list(map(_without_hand, typed)) if _HAND.search(text) else typed
    hands = np.fromiter(map(ne, typed, forms), bool)
    for column in columns.pointers:
        hands |= [bool(cells.HAND_FIRST.match(row.cell(column))) for row in rows]
    if columns.input is None:
        forms = [_ITEM.sub("", form) for form in forms]
    overt = list(map(overt_form, forms)) if OVERT_ARROW.strip() in text else forms
    if columns.hidden is not None:
        forms = [row.cell(columns.hidden) or form for row, form in zip(rows, forms, strict=True)]
    return forms, overt, hands


def _without_hand(form: str) -> str:
    if hand := cells.HAND_FIRST.match(form):
        return form[hand.end() :]
    return form[:-1].rstrip() if form.endswith(cells.HANDS_AFTER) else form


def _groups(table: Table, notes: list[str]) -> list[tuple[str, list[int]]]:
    """Each input with the positions of its candidates."""
    columns, is_printed = table.columns, table.columns.input is None
    # maxent.ot and hgR pool all rows with one input. OTSoft and OTWorkplace keep them apart.
    is_pooled = _layout(table) == "table with titles"
    is_pooled = is_pooled and not table.abbreviations.cells and "opt" not in table.header.cells
    groups: list[tuple[str, list[int]]] = []
    pools: dict[tuple[str, str], list[int]] = {}
    members: list[int] = []
    joined, key = [], ("", "")
    numbers = column_cells(table.candidates, columns.tableau)
    for position, input in enumerate(table.inputs):
        is_first = position in table.starts
        if is_first and not input and not is_printed:
            row = table.candidates[position]
            raise InputError("the first candidate has no input", row=row.number, column=1)
        previous, key = key, (numbers[position], input)
        if is_first or (input and input not in DITTOS):
            if is_pooled and key in pools:
                members = pools[key]
            elif not (is_first or is_printed) and key == previous:
                joined.append(input)
            else:
                members = pools[key] = []
                groups.append((input, members))
        members.append(position)
    if joined:
        notes.append(f"Adjacent rows with one input form one tableau: {listed(joined)}.")
    counts = Counter(input for input, _ in groups)
    if len(counts) < len(groups) and columns.tableau is None and not is_printed:
        repeated = listed(input for input, count in counts.items() if count > 1)
        notes.append(f"An input that returns later heads a separate tableau: {repeated}.")
    return groups


def _numeric_columns(
    table: Table, groups: list[tuple[str, list[int]]], has_hands: bool
) -> NumericColumns:
    header, rows = table.header, table.candidates
    tableau = np.zeros(len(rows), dtype=np.int_)
    members = list(chain.from_iterable(own for _, own in groups))
    tableau[members] = np.repeat(np.arange(len(groups)), [len(own) for _, own in groups])
    used = [c for c in table.columns.numeric if header.cell(c) or any(r.cell(c) for r in rows)]
    numeric = NumericColumns(table, tableau, has_hands)
    if used:
        numbers = _numbers(table, used, cells.violations_or_nan)
        for c, own in zip(used, numbers.T, strict=True):
            numeric.columns.append(Column(numeric, c, header.cell(c), own, table.chosen.get(c)))
    return numeric


def _numbers(table: Table, columns: Sequence[int], value: Callable[..., float]) -> Numbers:
    """The values of the candidates' cells, with each column contiguous in memory."""
    rows, values = table.candidates, cells.Memo(partial(value, separators=table.grid.separators))
    numbers = np.empty((len(rows), len(columns)), order="F")
    width = max(columns) + 1
    step = 1 + bulk.CELLS_PER_BLOCK // width
    for first in range(0, len(rows), step):
        checkpoint()
        block = rows[first : first + step]
        octets, ends = _joined(block, width)
        starts = np.append(0, ends[:-1] + 1)
        spans = (each.reshape(-1, width).T[columns, :].ravel() for each in (starts, ends - starts))
        try:
            found = bulk.cell_values(octets, next(spans), next(spans), values.__getitem__)
        except InputError:
            for row, column in product(block, columns):
                try:
                    values[row.cell(column)]
                except InputError as error:
                    error.row, error.column = row.number, column + 1
                    raise error from None
            raise
        numbers[first : first + step] = found.reshape(len(columns), -1).T
    return numbers


def _joined(rows: list[Row], width: int) -> tuple[NDArray[np.uint8], Indices]:
    """The first cells of each row as bytes, and the position of the zero byte after each cell."""
    even = [
        c if (excess := len(c) - width) == 0 else c[:width] if excess > 0 else c + [""] * -excess
        for _, c in rows
    ]
    text, count = "\0".join(map("\0".join, even)), len(rows) * width
    octets = bulk.encoded(text)
    (ends,) = (octets == 0).nonzero()
    if len(ends) == count - 1 + bulk.PADDING:
        return octets, ends[:count]
    # A Python string may hold a zero itself.
    return _joined([Row(n, [cell.replace("\0", "\1") for cell in c]) for n, c in rows], width)


def _violations(table: Table, constraints: list[Column]) -> NDArray[Any]:
    """A row of violations for each candidate, in the smallest type that holds them."""
    columns = [column.numbers for column in constraints]
    is_whole = all(column.has_integers for column in constraints)
    if not is_whole and any(np.isnan(column).any() for column in columns):
        # Parse again, to raise the error of the first bad cell.
        _numbers(table, [column.position for column in constraints], cells.violations)
    largest = max(np.abs(column).max() for column in columns)
    kind = np.min_scalar_type(-1 - int(largest)) if is_whole else np.float64
    return np.ascontiguousarray(np.array(columns, kind).T)


def _check_hybrid(
    table: Table, members: list[int], columns: list[int], marks: Numbers, frequencies: Numbers
) -> None:
    """Check the W and L of a hybrid tableau, whose first row wins unless another is marked."""
    winner = max(members, key=frequencies.__getitem__)
    for member in members:
        row = table.candidates[member]
        for column, excess in zip(
            columns, marks[member] - marks[winner].astype(float), strict=True
        ):
            if letter := cells.split_hybrid(row.cell(column))[0]:
                frequencies[winner] = frequencies[winner] or 1
                if not excess or (excess > 0) != (letter == "W"):
                    cause = f"this {letter} disagrees with the violations of the winner"
                    raise InputError(cause, row=row.number, column=column + 1)


def _values(
    table: Table, columns: list[int], has_harmony: bool
) -> list[tuple[str, list[float | None]]]:
    """The rows of values. Unlabelled numbers are the weights if they give the harmony."""
    found = [item for rows in table.values.values() for item in rows.items()]
    if any(kind == "weights" for kind, _ in found):
        found = [(kind, row) for kind, row in found if kind != "numbers"]
    return [
        (
            "weights" if kind == "numbers" and has_harmony else kind,
            [cells.value_of(row.cell(column)) for column in columns],
        )
        for kind, row in found
    ]
