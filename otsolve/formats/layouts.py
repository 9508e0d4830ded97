"""From a grid to data: find the header, and choose the reader by what stands under it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from otsolve.core.ercs import ERCSet
from otsolve.core.errors import InputError
from otsolve.core.tableaux import Tableaux
from otsolve.formats import erc_tables, side_files
from otsolve.formats.cells import ERC_MARKS, is_count, is_mark, split_hybrid
from otsolve.formats.columns import is_class_row, role_of, tableau_columns
from otsolve.formats.grids import Grid, Row
from otsolve.formats.printed import all_constraints, merged, read_printed
from otsolve.formats.violation_tables import read_violation_table

_END_OF_TABLEAUX = "[end of tableaux]"
_COMMENT = re.compile(r"#+(?: |$)|```")  # An input too may start with #, as a word's edge.
_TOTAL = re.compile("Totals?|TOTALS?|Sum|SUM")  # In small letters, it may be a candidate.
_ROWS_SAMPLED = 60


def read_grids(
    grids: Sequence[Grid],
    column: Mapping[str, str | int] | None = None,
    ignore: Sequence[str | int] = (),
) -> Tableaux | ERCSet:
    """The tables of one page as one set of data, their constraints matched by name."""
    tables = [grid for grid in grids if grid.holds_marks] or grids[:1]
    notes = [
        f"The table in row {grid.rows[0].number} has no marks and is skipped."
        for grid in grids
        if grid.rows and grid not in tables
    ]
    parts = [read_grid(grid) for grid in tables]
    if len(grids) == 1:
        return parts[0]
    notes += dict.fromkeys(note for part in parts for note in part.notes)
    comparative = [part for part in parts if isinstance(part, ERCSet)]
    if len(comparative) == len(parts):
        constraints = all_constraints([part.constraints for part in parts], notes)
        return ERCSet(
            (r for part in comparative for r in part.over(constraints)), constraints, notes
        )
    tableaux = merged([part for part in parts if isinstance(part, Tableaux)], notes)
    shown = {erc for t in tableaux for winner in t.observed for erc in t.ercs(winner)}
    for part in comparative:
        known = set(part.constraints.names) <= set(tableaux.constraints.names)
        if not known or not shown.issuperset(part.over(tableaux.constraints)):
            raise InputError(
                "the page has tableaux, and also ERCs that are not theirs; choose a table "
                "with --sheet NUMBER"
            )
    return tableaux


def read_grid(
    grid: Grid, column: Mapping[str, str | int] | None = None, ignore: Sequence[str | int] = ()
) -> Tableaux | ERCSet:
    """Tableaux or ERCs, in whichever layout the grid has them."""
    grid = replace(grid, rows=_data_rows(grid))
    if not grid.rows:
        raise InputError("the file is empty")
    if erc_tables.has_bare_rows(grid):
        return erc_tables.read_bare_rows(grid)
    if all(len(row.cells) == 1 for row in grid.rows):
        raise InputError(
            "found no tableaux or ERCs: cells are parted by tabs, commas or semicolons, "
            "and a bare ERC has only W, L and e",
            row=grid.rows[0].number,
        )
    if side_files.lists_classes(grid) and not is_class_row(grid.rows[1], grid.rows[0]):
        raise InputError("this lists classes of constraints; give it with --classes")
    top = _header_position(grid.rows)
    header, body = grid.rows[top], grid.rows[top + 1 :]
    if all(row.cells == header.cells for row in body):
        raise InputError("there is nothing under the header", row=header.number)
    if _holds_ercs(header, body):
        if ERC_MARKS.issuperset(filter(None, header.cells[1:])):
            raise InputError("expected the constraints' names above the ERCs", row=header.number)
        if erc_tables.is_report(header):
            return erc_tables.read_report(grid.rows[top:], grid.notes)
        return erc_tables.read_erc_table(header, body, grid.notes)
    if side_files.is_a_priori(header, body):
        return side_files.read_a_priori(header, body, grid.notes)
    columns = tableau_columns(header, body, grid.notes)
    if _is_data(header, columns.candidate, columns.constraints):
        raise InputError("expected the constraints' names above the data", row=header.number)
    reader = read_printed if columns.input is None else read_violation_table
    return reader(header, body, columns, grid)


def _data_rows(grid: Grid) -> list[Row]:
    """The rows before OT-Help's options, without comments, code fences and totals."""
    rows = []
    for row in grid.rows:
        first = row.cells[0]
        if first.casefold() == _END_OF_TABLEAUX:
            if row is not grid.rows[-1]:
                grid.notes.append(f"OT-Help's options, after row {row.number}, are not used.")
            break
        is_comment = len(row.cells) == 1 and _COMMENT.match(first)
        is_total = row is grid.rows[-1] and _TOTAL.fullmatch(first) and not row.cell(1)
        if not is_comment and not is_total:
            rows.append(row)
    return rows


def _header_position(rows: Sequence[Row]) -> int:
    """Pass over titles: rows that are narrower than the table and do not read as its header."""
    for position, row in enumerate(rows[:_ROWS_SAMPLED]):
        below = rows[position + 1 : position + _ROWS_SAMPLED]
        wider = next((other for other in below if len(other.cells) > len(row.cells)), None)
        if wider is None or erc_tables.is_report(row):
            return position
        filled = [cell for cell in row.cells if cell]
        if len(filled) > 1 and _shows_marks(below[0]):
            return position
        if len(filled) > 2 and (
            not row.cells[0] or role_of(row.cells[0]) or is_mark(wider.cells[-1])
        ):
            return position
    return 0


def _shows_marks(row: Row) -> bool:
    """Whether a row is surely data, as against a line such as ``Year: 2004``."""
    marks = [cell for cell in row.cells[1:] if cell and is_mark(cell)]
    in_print = any("*" in mark for mark in marks) or row.has_hand
    return in_print or (bool(marks) and len(row.cells) > 2)


def _holds_ercs(header: Row, body: Sequence[Row]) -> bool:
    labels = erc_tables.label_count(header, body)
    sample = [row for row in body[:_ROWS_SAMPLED] if not is_class_row(row, header)]
    marks = [cell for row in sample for cell in row.cells[labels:] if cell]
    distinct = set(marks)
    if any(all(split_hybrid(cell)) for cell in distinct):
        return False
    counts = set(filter(is_count, distinct))
    letters = sum(cell in ERC_MARKS for cell in marks)
    if counts and any(role_of(title) == "candidate" for title in header.cells):
        return False
    return not sample or letters > sum(cell in counts for cell in marks)


def _is_data(header: Row, candidate: int, constraints: Sequence[int]) -> bool:
    """Whether the supposed names are violations. Constraints may be called 1, 2 and 3."""
    names = [header.cells[column] for column in constraints]
    numbered = names == [str(number) for number in range(1, len(names) + 1)]
    return all(map(is_count, names)) and bool(header.cell(candidate)) and not numbered
