"""Build the tableaux of one table, following the roles of its rows and columns."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import compress
from operator import eq, ne
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import CandidateTable, Indices
from otsolve.core.tableaux import OVERT_ARROW, Tableaux, split_tableaux
from otsolve.formats import cells
from otsolve.formats.files import in_row
from otsolve.formats.grids import column_cells
from otsolve.formats.labels import DITTOS, class_cells, constraints_of, overt_form
from otsolve.formats.tables.numbers import CONSTRAINT, DERIVED, FREQUENCY, NumericColumns
from otsolve.formats.tables.repeats import without_repeats
from otsolve.formats.tables.rows import HeadedTable
from otsolve.formats.tables.titles import NUMBERED_NAME, column_name
from otsolve.utils.arrays import Floats
from otsolve.utils.errors import InputError
from otsolve.utils.messages import listed
from otsolve.utils.options import option
from otsolve.utils.readings import Reading

_ITEM = re.compile(rf"^{cells.ITEM}\s+")


class TableData(NamedTuple):
    """One table's tableaux, with what is needed to join them to those of other tables."""

    table: HeadedTable
    data: Tableaux
    values: list[tuple[str, list[float | None]]]
    """Each row of weights or the like: its kind, and its number for each constraint."""
    derived: list[int]
    """The columns that are worked out from the constraints."""


def read_table(table: HeadedTable) -> TableData:
    """The tableaux of a table."""
    notes = list(table.grid.notes)
    labels, overt, hands = _forms(table)
    inputs, tableau = _tableau_numbers(table, notes)
    numeric = NumericColumns(table, tableau, bool(hands.any()))
    kept = numeric.having(CONSTRAINT)
    if not kept:
        raise InputError(
            f"the header names no constraint; a list of winners goes with {option('winners')}",
            row=table.header.number,
        )
    positions = [column.position for column in kept]
    marks = numeric.values.take(np.searchsorted(numeric.positions, positions), axis=1)
    _check_numbers(table, positions, cells.violations, marks)
    frequencies, winners = hands.astype(np.float64), "the marks by the candidates"
    for column in numeric.having(FREQUENCY):  # A hand counts 1 if there is no other frequency.
        counts = _frequencies(table, column.position)
        frequencies = np.where(counts > 0, counts, frequencies)
        winners = f"column {column_name(table.header, column.position)}"
    if (weighting := table.columns.input_frequency) is not None and frequencies.any():
        frequencies = _weighted(table, weighting, frequencies, tableau)
        winners += f" times column {column_name(table.header, weighting)}"
    is_hybrid = any(cells.split_hybrid(cell)[0] for column in kept for cell in column.sample)
    names = [column.title for column in kept]
    if "Cand#" in table.header.cells:  # OTWorkplace's later sheets number the constraints.
        names = [NUMBERED_NAME.sub(r"\2", name) for name in names]
    derived = [column.position for column in numeric.having(DERIVED)]
    has_harmony = any(column.is_weighted_sum for column in numeric.having(DERIVED))
    numeric.release()
    order, starts = tableau.argsort(kind="stable"), np.append(0, np.bincount(tableau).cumsum())
    for members in np.split(order, starts[1:-1]) if is_hybrid else ():
        _check_hybrid(table, members.tolist(), positions, marks, frequencies)
    if (tableau[1:] < tableau[:-1]).any():
        labels, overt = ([forms[row] for row in order.tolist()] for forms in (labels, overt))
        marks, frequencies = marks[order], frequencies[order]
    tableaux = split_tableaux(CandidateTable(marks, starts, overt), inputs, labels, frequencies)
    tableaux = without_repeats(tableaux, notes)
    abbreviations = list(map(table.abbreviations.cell, positions))
    constraints = constraints_of(names, notes, abbreviations, class_cells(table.classes, positions))
    reading = Reading(_layout(table), winners=winners if frequencies.any() else "")
    data = Tableaux(tableaux, constraints, notes=notes, read=reading)
    return TableData(table, data, _values(table, positions, has_harmony), derived)


def _weighted(table: HeadedTable, column: int, probabilities: Floats, tableau: Indices) -> Floats:
    """Each candidate's probability times its input's frequency, which is in this column."""
    counts = _frequencies(table, column)
    is_filled = np.array(column_cells(table.candidates, column), bool)
    above = np.maximum.accumulate(np.arange(len(counts)) * is_filled)
    is_missing = ~is_filled[above] | (tableau[above] != tableau)
    if (is_faulty := is_missing | ((probabilities > 1) & (counts[above] != 1))).any():
        raise InputError(
            f"{table.header.cell(column)!r} needs a number for each input, and beside it "
            f"probabilities up to 1; to leave it out, say {option('ignore', column + 1)}",
            row=table.candidates[int(is_faulty.argmax())].number,
            column=column + 1,
        )
    weighted: Floats = probabilities * counts[above]
    return weighted


def _layout(table: HeadedTable) -> str:
    if table.columns.input is None:
        return "printed tableaux"
    return "table with titles" if table.header.cell(table.columns.output) else "OTSoft table"


def _forms(table: HeadedTable) -> tuple[list[str], list[str], NDArray[np.bool_]]:
    """Each candidate's label, its overt form, and whether it has a hand."""
    rows, columns = table.candidates, table.columns
    typed = column_cells(rows, columns.output)
    text = "\n".join(typed)
    forms, hands = typed, np.zeros(len(rows), bool)
    if any(map(text.__contains__, (*cells.HANDS, *cells.HANDS_AFTER, ">"))):
        forms = list(map(_without_hand, typed))
        hands = np.fromiter(map(ne, typed, forms), bool)
    for column in columns.pointers:
        hands |= [bool(cells.HAND_FIRST.match(cell)) for cell in column_cells(rows, column)]
    if columns.input is None:
        forms = [_ITEM.sub("", form) for form in forms]
    overt = list(map(overt_form, forms)) if OVERT_ARROW.strip() in text else forms
    if columns.hidden is not None:
        parses = column_cells(rows, columns.hidden)
        forms = [parse or form for parse, form in zip(parses, forms, strict=True)]
    return forms, overt, hands


def _without_hand(form: str) -> str:
    if hand := cells.HAND_FIRST.match(form):
        return form[hand.end() :]
    return form[:-1].rstrip() if form.endswith(cells.HANDS_AFTER) else form


def _tableau_numbers(table: HeadedTable, notes: list[str]) -> tuple[list[str], Indices]:
    """The input of each tableau, and the number of each candidate's tableau."""
    columns, is_printed = table.columns, table.columns.input is None
    # maxent.ot and hgR pool all rows with one input. OTSoft and OTWorkplace keep them apart.
    is_pooled = _layout(table) == "table with titles"
    is_pooled = is_pooled and not table.abbreviations.cells and "opt" not in table.header.cells
    inputs, numbers = table.inputs, column_cells(table.candidates, columns.tableau)
    for position in sorted(table.starts):
        if not inputs[position] and not is_printed:
            row = table.candidates[position]
            raise InputError("the first candidate has no input", row=row.number, column=1)
    opens = ~np.fromiter(map({"", *DITTOS}.__contains__, inputs), bool, len(inputs))
    repeats = opens & _as_above(inputs) & _as_above(numbers) & (not is_printed)
    opens[[*table.starts]], repeats[[*table.starts]] = True, False
    if repeats.any() and not is_pooled:
        joined = listed(compress(inputs, repeats.tolist()))
        notes.append(f"Adjacent rows with one input form one tableau: {joined}.")
    opens &= ~repeats
    firsts, tableau = np.flatnonzero(opens).tolist(), opens.cumsum() - 1
    groups = [inputs[position] for position in firsts]
    if is_pooled:
        pools: dict[tuple[str, str], int] = {}
        pool_of = [pools.setdefault((numbers[p], inputs[p]), len(pools)) for p in firsts]
        groups, tableau = [input for _, input in pools], np.take(pool_of, tableau)
    counts = Counter(groups)
    if len(counts) < len(groups) and columns.tableau is None and not is_printed:
        repeated = listed(input for input, count in counts.items() if count > 1)
        notes.append(f"An input that returns later heads a separate tableau: {repeated}.")
    return groups, tableau


def _as_above(column: list[str]) -> NDArray[np.bool_]:
    return np.fromiter(map(eq, column, [None, *column]), bool, len(column))


def _frequencies(table: HeadedTable, column: int) -> Floats:
    counts = table.numbers([column], cells.frequency)
    _check_numbers(table, [column], cells.frequency, counts)
    return counts[:, 0]


def _check_numbers(
    table: HeadedTable, columns: Sequence[int], parse: Callable[..., float], numbers: Floats
) -> None:
    """Raise the error of the first cell that was refused, if any was."""
    if (is_refused := np.isnan(numbers)).any():
        position, place = divmod(int(is_refused.argmax()), len(columns))
        row = table.candidates[position]
        with in_row(row.number, columns[place] + 1):
            parse(row.cell(columns[place]), table.grid.separators)


def _check_hybrid(
    table: HeadedTable, members: list[int], columns: list[int], marks: Floats, frequencies: Floats
) -> None:
    """Check the W and L of a hybrid tableau, whose first row wins unless another is marked."""
    winner = max(members, key=frequencies.__getitem__)
    for member in members:
        row = table.candidates[member]
        excesses = marks[member] - marks[winner].astype(float)
        for column, excess in zip(columns, excesses, strict=True):
            if letter := cells.split_hybrid(row.cell(column))[0]:
                frequencies[winner] = frequencies[winner] or 1
                if not excess or (excess > 0) != (letter == "W"):
                    cause = f"this {letter} disagrees with the violations of the winner"
                    raise InputError(cause, row=row.number, column=column + 1)


def _values(
    table: HeadedTable, columns: list[int], has_harmony: bool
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
