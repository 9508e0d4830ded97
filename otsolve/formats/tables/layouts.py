"""From grids to data: find each header, and tell tableaux from tables of ERCs and of rankings."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from otsolve.core.ercs import ERCSet
from otsolve.core.tableaux import Tableaux
from otsolve.formats.cells import INPUT, is_count, is_mark, is_number, is_text
from otsolve.formats.grids import ROWS_SAMPLED, Grid, Row, column_cells
from otsolve.formats.labels import is_class_row, spelling
from otsolve.formats.tables import erc_tables, side_files
from otsolve.formats.tables.joining import joined_ercs, joined_tableaux, several
from otsolve.formats.tables.reader import read_table
from otsolve.formats.tables.rows import HeadedTable
from otsolve.formats.tables.titles import NO_OPTIONS, ColumnOptions, role_of, suggests_constraint
from otsolve.utils.errors import InputError
from otsolve.utils.options import option
from otsolve.utils.readings import Reading

_END_OF_TABLEAUX = "[end of tableaux]"
_COMMENT = re.compile(r"#+(?: |$)|```")  # An input too may start with #, as a word's edge.
_TOTAL = re.compile("Totals?|TOTALS?|Sum|SUM")  # In small letters, it may be a candidate.


def read_grid(grid: Grid, options: ColumnOptions = NO_OPTIONS) -> Tableaux | ERCSet:
    """The tableaux or ERCs of one grid."""
    return read_grids([grid], options)


def read_grids(grids: Sequence[Grid], options: ColumnOptions) -> Tableaux | ERCSet:
    """The tables of one page as one set of data, with their constraints matched by name."""
    options.check([row for grid in grids for row in grid.rows[:ROWS_SAMPLED]])
    tables = [grid for grid in grids if len(grids) == 1 or grid.holds_marks] or grids[:1]
    skipped = (n for n, grid in enumerate(grids, 1) if not any(grid is t for t in tables))
    left_out = list(several("table", skipped))
    parts = [_tables_of(grid, options, left_out) for grid in tables]
    ercs = [part for part in parts if isinstance(part, ERCSet)]
    read = [read_table(table) for part in parts if isinstance(part, list) for table in part]
    notes = (note for grid in tables for note in grid.notes)
    data = joined_tableaux(read) if read else joined_ercs(ercs, notes)
    if isinstance(data, Tableaux) and ercs:
        shown = {erc for t in data for winner in t.observed for erc in t.ercs(winner)}
        for part in ercs:
            is_known = set(part.constraints.names) <= set(data.constraints.names)
            if not is_known or not shown.issuperset(part.over(data.constraints)):
                raise InputError(
                    "the page has tableaux, and also ERCs that are not theirs; choose a table "
                    f"by its number with {option('sheet')}"
                )
    reading = data.read or Reading("ERC table")
    return replace(data, read=replace(reading, left_out=(*reading.left_out, *left_out)))


def _tables_of(
    grid: Grid, options: ColumnOptions, left_out: list[str]
) -> list[HeadedTable] | ERCSet:
    """The ERCs of a grid, or its tables of tableaux."""
    grid = replace(grid, rows=_data_rows(grid.rows, left_out))
    if not grid.rows:
        raise InputError("the file is empty")
    if erc_tables.has_bare_rows(grid):
        return erc_tables.read_bare_rows(grid)
    _refuse_lists(grid)
    top = _header_position(grid.rows)
    header, body = grid.rows[top], grid.rows[top + 1 :]
    if all(row.cells == header.cells for row in body):
        raise InputError("there is nothing under the header", row=header.number)
    ignored = [c for c, role in options.roles(header).items() if role == "ignore"]
    if erc_tables.holds_ercs(header, body):
        left_out += several("column", (c + 1 for c in ignored))
        return erc_tables.read_ercs(grid.rows[top:], ignored)
    if side_files.is_a_priori(header, body):
        return side_files.read_a_priori(header, body)
    names = [name for name in header.cells[2:] or header.cells[1:] if name]
    if names and all(map(is_count, names)) and header.cell(1) and not _counts_from_one(header):
        raise InputError("expected the constraints' names above the data", row=header.number)
    header = _completed_header(header, body)
    headers = _further_headers(header, body)
    tops = [(-1, header)]
    for position, row in enumerate(body if headers else ()):
        previous, latest = tops[-1]
        if row.number in headers and position > previous + 1 and _titles(row) != _titles(latest):
            tops.append((position, row))
    above = grid.rows[:top]
    return [
        HeadedTable(
            grid, above * (start < 0), own, body[start + 1 : end], headers, options.roles(own)
        )
        for (start, own), (end, _) in pairwise([*tops, (len(body), header)])
    ]


def _further_headers(header: Row, body: list[Row]) -> set[int]:
    """The numbers of the rows that are headers too, as where each tableau has its own.

    Such a row has no counts. It repeats a name of the first header or, like it, holds an /input/.
    """
    sample, last = body[:ROWS_SAMPLED], len(header.cells) - 1
    titled = (c for c in range(1, last) if header.cells[c])
    start = next((c for c in titled if any(map(is_count, column_cells(sample, c)))), last)
    known = set(map(spelling, header.cells[1:]))
    in_print = any(map(INPUT.match, header.cells[:start]))

    def is_header(row: Row) -> bool:
        if is_count(row.cells[-1]) or any(map(is_count, row.cells)):
            return False
        names = list(filter(is_text, row.cells[start:]))
        has_input = in_print and any(map(INPUT.match, row.cells[:start]))
        return bool(names) and (has_input or not known.isdisjoint(map(spelling, names)))

    return {row.number for row in body if row.cells == header.cells or is_header(row)}


def _titles(header: Row) -> list[str]:
    """The cells of a header, without the input that it may hold in print."""
    return [
        "" if c == 0 or (c < 3 and INPUT.match(cell)) else cell
        for c, cell in enumerate(header.cells)
    ]


def _data_rows(rows: list[Row], left_out: list[str]) -> list[Row]:
    """The rows before OT-Help's options, without comments, code fences and totals."""
    end = next((i for i, row in enumerate(rows) if row.cells[0].lower() == _END_OF_TABLEAUX), None)
    if end is not None:
        if rows[end + 1 :]:
            left_out.append(f"OT-Help's options after row {rows[end].number}")
        rows = rows[:end]
    elif rows and _TOTAL.fullmatch(rows[-1].cells[0]) and is_number(rows[-1].cell(1) or "0"):
        left_out.append(f"the totals in row {rows[-1].number}")
        rows = rows[:-1]
    return [row for row in rows if len(row.cells) > 1 or not _COMMENT.match(row.cells[0])]


def _refuse_lists(grid: Grid) -> None:
    """Refuse lines of text, and the lists that go beside tableaux and not in their place."""
    rows = grid.rows
    if all(len(row.cells) == 1 for row in rows):
        raise InputError(
            "found no tableaux or ERCs: cells are parted by tabs, commas or semicolons, "
            f"and a bare ERC has only W, L and e. A word list goes with {option('words')}, "
            "beside a system",
            row=rows[0].number,
        )
    if side_files.lists_classes(grid) and not is_class_row(rows[1], rows[0]):
        raise InputError(f"this lists classes of constraints; give it with {option('classes')}")
    if len(rows[0].cells) == 2 and role_of(rows[0].cells[1]) in ("weights", "ranking values"):
        raise InputError(
            f"this lists values of constraints; verify takes it with {option('claim')}"
        )
    is_titled = [*map(role_of, rows[0].cells)] == ["input", "output", "frequency"]
    if all(_is_pair(row) for row in rows[is_titled:]):
        raise InputError(
            "this is a list of inputs and outputs, with no constraints; give it with "
            f"{option('winners')} beside tableaux, or with {option('words')} beside a system"
        )


def _is_pair(row: Row) -> bool:
    """Whether a row is an input, an output and perhaps a frequency."""
    has_forms = bool(row.cells[0]) and not is_mark(row.cell(1))
    return has_forms and len(row.cells) <= 3 and is_number(row.cell(2) or "1")


def _header_position(rows: Sequence[Row]) -> int:
    """The position of the header, below any captions, headings of groups, or weights."""
    for position, row in enumerate(rows[:20]):
        titled = [c for c, cell in enumerate(row.cells) if role_of(cell) in ("input", "output")]
        if len(titled) > 1 and not any(all(map(r.cell, titled)) for r in rows[:position]):
            # OTSoft's layout may have these titles in the second of its two header rows.
            names = rows[position - 1].cells[titled[1] + 1 :] if position else []
            if any(map(is_number, names)) or len(names) < len(row.cells) - titled[1] - 1:
                return position
    for position, row in enumerate(rows[:ROWS_SAMPLED]):
        below = rows[position + 1 : position + ROWS_SAMPLED]
        if erc_tables.is_report(row) or not below:
            return position
        if _stands_above_names(row, below):
            continue
        wider = next((other for other in below if len(other.cells) > len(row.cells)), None)
        filled = [cell for cell in row.cells if cell]
        has_names = _shows_marks(below[0]) or all(map(suggests_constraint, filled))
        if wider is None or (len(filled) > 1 and has_names):
            return position
        if len(filled) > 2 and (
            not row.cells[0] or role_of(row.cells[0]) or is_mark(wider.cells[-1])
        ):
            return position
    return 0


def _stands_above_names(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row holds weights or headings of groups, with the names in a row below it."""
    names = next((other for other in below[:6] if not any(map(is_count, other.cells))), None)
    if names is None or sum(not is_mark(cell) for cell in names.cells[1:]) < 2:
        return False
    if numbers := [c for c, cell in enumerate(row.cells) if is_number(cell)]:
        is_header = _counts_from_one(row) and names is not below[0]
        return bool(names.cell(numbers[-1]) or names.cell(numbers[0])) and not is_header
    span = range(max(row.first_filled, 3), len(row.cells))
    return names is below[0] and any(
        not row.cells[c] and not is_mark(names.cell(c)) and names.cell(c + 1) for c in span
    )


def _counts_from_one(row: Row) -> bool:
    """Whether the numbers in a row are 1, 2, 3 and so on, and so may name the constraints."""
    numbers = list(filter(is_number, row.cells))
    return numbers == [str(n) for n in range(1, len(numbers) + 1)] and bool(numbers)


def _shows_marks(row: Row) -> bool:
    """Whether a row is surely data, as against a line such as ``Year: 2004``."""
    marks = [cell for cell in row.cells[1:] if cell and is_mark(cell)]
    in_print = any("*" in mark for mark in marks) or row.has_hand
    return in_print or (bool(marks) and len(row.cells) > 2)


def _completed_header(header: Row, body: Sequence[Row]) -> Row:
    """The header, with the first cell that R omits, or with titles found only in a second row."""
    width, below = len(header.cells), body[0]
    marked = [row for row in body[:ROWS_SAMPLED] if len(row.cells) > 1]
    is_short = all(len(row.cells) == width + 1 and is_count(row.cells[-1]) for row in marked)
    is_numbered = role_of(header.cells[0]) == "input" and below.cells[0] == "1"
    if is_short and marked and (suggests_constraint(header.cells[0]) or is_numbered):
        return Row(header.number, ["", *header.cells])
    is_second = not any(map(is_count, below.cells)) and not is_mark(below.cell(width - 1))
    return Row(header.number, header.cells + below.cells[width:]) if is_second else header
