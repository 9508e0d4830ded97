"""Read one sheet of an xlsx, xls or ods workbook, and write xlsx."""

import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from zipfile import ZipFile

from otsolve.formats.containers.documents import (
    ZIP_ERRORS,
    ZIP_SIGNATURE,
    Address,
    Document,
    fill_merged,
    open_archive,
    with_cells,
)
from otsolve.formats.containers.python_tables import value_rows
from otsolve.formats.containers.sheet_xml import SheetDetails, check_sheet_sizes, sheet_details
from otsolve.formats.files import normalised
from otsolve.formats.grids import Grid, check_size
from otsolve.runtime.limits import checkpoint
from otsolve.utils.errors import InputError
from otsolve.utils.messages import listed
from otsolve.utils.options import option

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_OLD_WORD_STREAM = "WordDocument".encode("utf-16-le")
_OTWORKPLACE_DATA = "VT.ini"
_OTWORKPLACE_SHEETS = ("VT.", "FacTyp", "RnkRpt")
_UNSAVED = "this formula has no saved value; open the workbook in a spreadsheet program and save it"
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS = 1_048_576, 16_384, 32_767


def is_workbook(content: bytes) -> bool:
    """Whether the content is packed as Office files are. It may also be a Word document."""
    return content.startswith((ZIP_SIGNATURE, _OLE_SIGNATURE))


def read_workbook(content: bytes, sheet: str | int | None = None) -> Document:
    """The sheet with this name or number; by default OTWorkplace's data, or the first table."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        archive = open_archive(content) if content.startswith(ZIP_SIGNATURE) else None
        if archive:
            check_sheet_sizes(archive)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if sheet is None:
            return _data_sheet(book, archive)
        return _sheet(book, archive, _sheet_name(book.sheet_names, str(sheet)))
    except InputError:
        raise
    except (CalamineError, SyntaxError, IndexError, *ZIP_ERRORS) as error:
        if _OLD_WORD_STREAM in content:
            raise InputError("this is an old Word document; save it as a .docx file") from None
        raise InputError(f"this is no workbook, or a damaged or locked one ({error})") from None


def _sheet_name(names: list[str], wanted: str) -> str:
    for name in names:
        if name.casefold() == wanted.casefold():
            return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise InputError(f"there is no sheet {wanted!r}, only {', '.join(map(repr, names))}")


def _data_sheet(book: Any, archive: ZipFile | None) -> Document:
    """OTWorkplace's data sheet, or else the first visible one with marks, or with any text."""
    from python_calamine import SheetVisibleEnum

    names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    chosen = Document([Grid([])])
    filled: list[str] = []
    tables: list[str] = []
    for name in sorted(names, key=lambda name: not name.endswith(".vt")):
        document = _sheet(book, archive, name)
        (grid,) = document.grids
        kind = grid.rows[0].cell(1) if grid.rows else ""
        if kind == _OTWORKPLACE_DATA:
            return document
        is_table = grid.holds_marks and not kind.startswith(_OTWORKPLACE_SHEETS)
        if not chosen.grids[0].rows or (is_table and not tables):
            chosen = document
        tables += [name] * is_table
        filled += [name] * bool(grid.rows)
    if others := [name for name in filled if name != chosen.grids[0].name]:
        chosen.left_out = (f"sheet{'s' * (len(others) > 1)} {listed(others)}",)
    if tables[1:]:
        chosen.grids[0].notes.append(f"Only one sheet is read; {option('sheet')} chooses another.")
    return chosen


def _sheet(book: Any, archive: ZipFile | None, name: str) -> Document:
    from python_calamine import CellError

    details = sheet_details(archive, name) if archive else None
    sheet = book.get_sheet_by_name(name, load_merged_cells=details is None)
    if details is None:
        corners = sheet.merged_cell_ranges
        details = SheetDetails(
            merged=[((a + 1, b + 1), (c + 1, d + 1)) for (a, b), (c, d) in corners]
        )
    unknown: dict[Address, str] = dict.fromkeys(details.unsaved, _UNSAVED)

    def records() -> Iterator[list[object]]:
        check_size(sheet.end[0] + 1, sheet.end[1] + 1)
        margin = [""] * sheet.start[1]  # Rows start at the top, but columns at the first in use.
        for number, values in enumerate(sheet.iter_rows(preserve_errors=True), 1):
            record = margin + values
            if details.may_have_errors and CellError in map(type, record):
                for column, cell in enumerate(record):
                    if isinstance(cell, CellError):
                        record[column] = cell.value
                        unknown[number, column + 1] = f"this cell has the error {cell.value}"
            yield record

    # A number that is stored as text was typed in the conventions of an unknown place.
    grid = Grid(value_rows(records() if sheet.start else []), name=name, separators=",.")
    texts = {address: normalised(text).strip() for address, text in details.texts.items()}
    texts |= dict.fromkeys(details.unsaved, "=(no saved value)")
    grid = with_cells(grid, texts, added=(number for number, _ in details.unsaved))
    grid = fill_merged(grid, details.merged, unknown)
    return Document([grid], f"sheet {name!r}", unknown, parts={0: f"sheet {name!r}"})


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
