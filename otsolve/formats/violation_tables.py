"""The one reader of tableaux in a grid: OTSoft, OT-Help, OTWorkplace, SPOT, maxent.ot and hgR."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from otsolve.core.errors import InputError
from otsolve.core.limits import checkpoint
from otsolve.core.messages import listed
from otsolve.core.tableaux import Tableau, Tableaux
from otsolve.formats import cells
from otsolve.formats.columns import NUMBERED_NAME, Columns, class_cells, is_class_row, role_of
from otsolve.formats.grids import Grid, Row
from otsolve.formats.labels import DITTOS, constraints_of, overt_form

_HAND_FIRST = re.compile(rf"{cells.ITEM}?\s*{cells.HAND}\s*")
_HANDS_LAST = tuple("☞☜☚👈✓✔")
_TABLEAUX_PER_CHECKPOINT = 1024


def read_violation_table(header: Row, body: list[Row], columns: Columns, grid: Grid) -> Tableaux:
    """The tableaux under a header, each opened by a row that names its input."""
    abbreviations: list[str] = []
    classes: list[str] = []
    if body and not is_class_row(body[0], header) and _abbreviates(body[0], header, columns):
        abbreviations = [body[0].cell(column) for column in columns.constraints]
        # A second header row makes it OTSoft's layout, titled or not.
        columns, body = replace(columns, pooled=False), body[1:]
    if body and is_class_row(body[0], header):
        classes, body = class_cells(body[0], columns.constraints), body[1:]
    constraints = constraints_of(_names(header, columns), grid.notes, abbreviations, classes)
    groups = _groups(body, columns, grid)
    rows = [row for _, group in groups for row in group]
    if not rows:
        raise InputError("there are no candidates under the header", row=header.number)
    marks = numbers(
        rows, columns.constraints, partial(cells.violations, separators=grid.separators)
    )
    forms, frequencies = forms_and_frequencies(rows, columns, grid)
    overt = [overt_form(form) for form in forms]
    if columns.hidden is not None:
        forms = [row.cell(columns.hidden) or form for row, form in zip(rows, forms, strict=True)]
    tableaux, stop = [], 0
    for input, group in groups:
        span = slice(stop, stop := stop + len(group))
        tableaux.append(Tableau(input, forms[span], marks[span], frequencies[span], overt[span]))
        if len(tableaux) % _TABLEAUX_PER_CHECKPOINT == 0:
            checkpoint()
    return Tableaux(tableaux, constraints, notes=grid.notes)


def _names(header: Row, columns: Columns) -> list[str]:
    names = [header.cells[column] for column in columns.constraints]
    if "Cand#" in header.cells:  # OTWorkplace's later sheets number the constraints.
        return [match[2] if (match := NUMBERED_NAME.match(name)) else name for name in names]
    return names


def _abbreviates(row: Row, header: Row, columns: Columns) -> bool:
    """Whether the row under the header belongs to it. A candidate must never pass for that."""
    labels = [label for column in columns.constraints if (label := row.cell(column))]
    input, candidate = row.cell(columns.input), row.cell(columns.candidate)
    if not input and not candidate:
        return True
    only_names = bool(labels) and not any(map(cells.is_mark, labels))
    titles = role_of(candidate) == "candidate" or candidate in ("", header.cell(columns.candidate))
    return only_names and (titles or labels == _names(header, columns))


def _groups(body: list[Row], columns: Columns, grid: Grid) -> list[tuple[str, list[Row]]]:
    """Each input with the rows of its candidates."""
    groups: list[tuple[str, list[Row]]] = []
    pools: dict[tuple[str, str], list[Row]] = {}
    rows: list[Row] | None = None
    previous = ("", "")
    joined = []
    for row in _candidate_rows(body, columns, grid):
        input = row.cell(columns.input)
        if input in DITTOS and rows is not None:
            input = ""
        key = (row.cell(columns.group), input)
        if not input:
            if rows is None:
                raise InputError("the first candidate has no input", row=row.number, column=1)
        elif columns.pooled and key in pools:
            rows = pools[key]
        elif key == previous and rows is not None:
            joined.append(input)
        else:
            rows = pools[key] = []
            groups.append((input, rows))
        previous = key
        if row.cell(columns.candidate):
            rows.append(row)
    if joined:
        grid.notes.append(f"Adjacent rows with one input form one tableau: {listed(joined)}.")
    counts = Counter(input for input, _ in groups)
    if len(counts) < len(groups) and columns.group is None:
        repeated = listed(input for input, count in counts.items() if count > 1)
        grid.notes.append(f"An input that returns later heads a separate tableau: {repeated}.")
    return groups


def _candidate_rows(body: list[Row], columns: Columns, grid: Grid) -> list[Row]:
    """Rows need a candidate, but for an input on a line of its own above its candidates."""
    last = max((i for i, row in enumerate(body) if row.cell(columns.candidate)), default=-1)
    if grid.name and 0 <= last < len(body) - 1:  # OTSoft lets a sheet go on under its data.
        grid.notes.append(
            f"Rows from {body[last + 1].number} on have no candidate and are skipped."
        )
        body = body[: last + 1]
    for row, below in pairwise([*body, Row(0, [])]):
        if not row.cell(columns.candidate):
            alone = row.cell(columns.input) == "".join(row.cells)
            if not alone or below.cell(columns.input) or not below.cell(columns.candidate):
                raise InputError(
                    "this row has no candidate", row=row.number, column=columns.candidate + 1
                )
    return body


def numbers(
    rows: Sequence[Row], columns: Sequence[int], value: Callable[[str], float]
) -> NDArray[np.float64]:
    """The values of a block of cells, each distinct text being read once."""
    values = cells.Memo(value)
    width = columns[-1] + 1
    pick = itemgetter(*columns) if len(columns) > 1 else itemgetter(slice(columns[0], width))
    padded = (row.cells + [""] * (width - len(row.cells)) for row in rows)
    try:
        block = map(values.__getitem__, chain.from_iterable(map(pick, padded)))
        return np.fromiter(block, np.float64, len(rows) * len(columns)).reshape(len(rows), -1)
    except InputError as error:
        error.row, error.column = next(
            (row.number, c + 1) for row in rows for c in columns if row.cell(c) not in values
        )
        raise


def forms_and_frequencies(
    rows: Sequence[Row], columns: Columns, grid: Grid
) -> tuple[list[str], list[float]]:
    """A hand by a form, in its cell or not, marks a winner that has no frequency."""
    forms = [row.cell(columns.candidate) for row in rows]
    frequencies = [0.0] * len(rows)
    if columns.frequency is not None:
        value = partial(cells.frequency, separators=grid.separators)
        frequencies = numbers(rows, [columns.frequency], value)[:, 0].tolist()
    for position, (row, form) in enumerate(zip(rows, forms, strict=True)):
        if hand := _HAND_FIRST.match(form):
            forms[position] = form[hand.end() :]
        elif form.endswith(_HANDS_LAST):
            forms[position] = form[:-1].rstrip()
        elif not any(_HAND_FIRST.match(row.cell(column)) for column in columns.pointers):
            continue
        frequencies[position] = frequencies[position] or 1.0
    return forms, frequencies
