"""Spreadsheets: choose and read a sheet of xlsx, xls or ods, and write xlsx."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from typing import Any

from otsolve.core.errors import InputError
from otsolve.core.limits import checkpoint
from otsolve.core.messages import listed
from otsolve.formats.grids import Grid, check_size
from otsolve.formats.objects import value_rows

MAX_UNPACKED_BYTES = 512 * 2**20
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
_EXTENT = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*[^/]>|<c r="([A-Z]+)(\d+)">')
_SMALL_SHEET = 10_000_000
_OTWORKPLACE_DATA = "VT.ini"
_OTWORKPLACE_SHEETS = ("VT.", "FacTyp", "RnkRpt")
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS = 1_048_576, 16_384, 32_767


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLE))


def sheet_grid(content: bytes, sheet: str | int | None = None) -> Grid:
    """The sheet with this name or number; by default OTWorkplace's data, or the first table."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if content.startswith(_ZIP):
            _check_packed_size(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if sheet is None:
            return _data_sheet(book)
        return _grid(book, _sheet_name(book.sheet_names, str(sheet)))
    except InputError:
        raise
    except (CalamineError, *_ZIP_FAULTS) as error:
        raise InputError(f"this is no workbook, or a damaged or locked one ({error})") from None


def _check_packed_size(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"the workbook unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MB"
            )
        # A sheet is loaded as one rectangle, so a stray cell far away could exhaust the memory.
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                with archive.open(name) as part:
                    xml = part.read(4096)
                    extent = _EXTENT.search(xml)
                    if not extent or _column(extent[1]) * int(extent[2]) > _SMALL_SHEET:
                        _check_filled_extent(xml + part.read())


def _check_filled_extent(xml: bytes) -> None:
    """The stated extent counts cells that are only formatted, which cost nothing to load."""
    columns, row = set(), b"0"
    for cell in _FILLED_CELL.finditer(xml):
        columns.add(cell[1] or cell[3])
        row = cell[2] or cell[4]
    check_size(int(row), max(map(_column, columns), default=0))


def _column(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1]))


def _sheet_name(names: list[str], wanted: str) -> str:
    for name in names:
        if name.casefold() == wanted.casefold():
            return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise InputError(f"there is no sheet {wanted!r}, only {', '.join(map(repr, names))}")


def _data_sheet(book: Any) -> Grid:
    from python_calamine import SheetVisibleEnum

    names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    chosen = Grid([])
    tables: list[str] = []
    for name in sorted(names, key=lambda name: not name.endswith(".vt")):
        grid = _grid(book, name)
        kind = grid.rows[0].cell(1) if grid.rows else ""
        if kind == _OTWORKPLACE_DATA:
            return grid
        is_table = grid.holds_marks and not kind.startswith(_OTWORKPLACE_SHEETS)
        if not chosen.rows or (is_table and not tables):
            chosen = grid
        if is_table:
            tables.append(name)
    if len(tables) > 1:
        chosen.notes.append(
            f"Sheet {chosen.name!r} is read; --sheet chooses another: {listed(tables[1:])}."
        )
    return chosen


def _grid(book: Any, name: str) -> Grid:
    from python_calamine import CellError

    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    if sheet.start is None:
        return Grid([], name=name)
    check_size(sheet.end[0] + 1, sheet.end[1] + 1)
    margin = [""] * sheet.start[1]  # Rows come from the top, but columns from the first in use.
    records = (
        margin + [cell.value if type(cell) is CellError else cell for cell in record]
        for record in sheet.iter_rows(preserve_errors=True)
    )
    # A number that is stored as text was typed in the conventions of an unknown place.
    return Grid(value_rows(records), name=name, separators=",.")


def workbook_bytes(rows: Iterable[Sequence[str | float]]) -> bytes:
    """An xlsx file of one sheet, in which text is stored as text whatever it starts with."""
    import xlsxwriter

    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"constant_memory": True}) as book:
        sheet, as_text = book.add_worksheet(), book.add_format({"num_format": "@"})
        for number, row in enumerate(rows):
            if number >= _EXCEL_ROWS or len(row) > _EXCEL_COLUMNS:
                raise InputError(
                    f"a sheet holds {_EXCEL_ROWS:,} rows by {_EXCEL_COLUMNS:,} columns at most"
                )
            for column, cell in enumerate(row):
                if not isinstance(cell, str):
                    sheet.write_number(number, column, cell)
                elif len(cell) > _EXCEL_CHARACTERS:
                    raise InputError(f"{cell[:40]!r}… is too long for a cell of a sheet")
                elif cell.startswith("<r>") and cell.endswith("</r>"):
                    # XlsxWriter would take this for its own markup of rich text.
                    sheet.write_rich_string(number, column, cell[0], cell[1], cell[2:], as_text)
                elif cell:
                    sheet.write_string(number, column, cell, as_text)
            checkpoint(f"Writing row {number + 1:,}")
    return stream.getvalue()
