"""The tables found in a file, with their merged cells and any cells whose value is unknown."""

import io
import zipfile
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from otsolve.core.ercs import ERCSet
from otsolve.core.tableaux import Tableaux
from otsolve.formats.cells import is_mark
from otsolve.formats.grids import Grid, filled_rows
from otsolve.utils.errors import InputError
from otsolve.utils.options import option

Address: TypeAlias = tuple[int, int]
"""A cell's row and column, both counted from 1."""
_Reader: TypeAlias = Callable[[list[Grid]], Tableaux | ERCSet]

ZIP_SIGNATURE = b"PK\x03\x04"
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, KeyError)
MAX_UNPACKED_BYTES = 256 * 2**20
# XML that is parsed into a tree takes ten times its size in memory, or over 100 bytes for a tag.
_MAX_TREE_BYTES = 64 * 2**20
_MAX_TREE_TAGS = 5_000_000
_ADVICE = "copy the tables to a file of their own, or save them as CSV"


@dataclass
class Document:
    """A file's tables as grids of text. No two of their rows have the same number."""

    grids: list[Grid]
    container: str = ""
    """What holds the tables, such as ``"Word"``. Empty for delimited text."""
    unknown: dict[Address, str] = field(default_factory=dict)
    """The cells whose value cannot be known, each with the reason."""
    left_out: tuple[str, ...] = ()
    """The sheets or tables that were not chosen."""
    parts: dict[int, str] = field(default_factory=dict)
    """The name of each sheet or table, by the number of rows that come before it."""

    def read(self, reader: _Reader, file: str) -> Tableaux | ERCSet:
        """Apply a table reader. An unknown cell is an error only if the data depend on it."""
        try:
            return self._read_around_unknown(reader) if self.unknown else reader(self.grids)
        except InputError as error:
            starts = [start for start in self.parts if start < (error.row or 1)]
            if starts and (error.row or len(self.parts) == 1):
                error.file = f"{file}, {self.parts[max(starts)]}"
                error.row = error.row and error.row - max(starts)
            if len(self.grids) > 1 and self.parts:
                error.cause += f"; {option('sheet')} chooses one table by its number"
            raise

    def _read_around_unknown(self, reader: _Reader) -> Tableaux | ERCSet:
        """Read with the unknown cells empty, and again with 1 in them, and compare."""

        def grids(ones: Iterable[Address]) -> list[Grid]:
            texts = dict.fromkeys(self.unknown, "") | dict.fromkeys(ones, "1")
            return [with_cells(grid, texts) for grid in self.grids]

        def outcome(ones: Iterable[Address]) -> Tableaux | ERCSet | str:
            try:
                return reader(grids(ones))
            except InputError as error:
                return str(error)

        blank, filled = outcome([]), outcome(self.unknown)
        if blank != filled:
            cells = sorted(self.unknown)
            counts = range(1, len(cells))  # Bisect for a cell that changes the outcome.
            cell = cells[bisect_left(counts, True, key=lambda n: outcome(cells[:n]) != blank)]
            raise InputError(self.unknown[cell], row=cell[0], column=cell[1])
        if isinstance(blank, Tableaux) and isinstance(filled, Tableaux):
            known = {k: v for k, v in blank.values.items() if filled.values.get(k) == v}
            return replace(blank, values=known)
        return reader(grids([]))


def with_cells(grid: Grid, texts: Mapping[Address, str], added: Iterable[int] = ()) -> Grid:
    """A copy of the grid with these texts in the cells that lie in its rows, or in added ones."""
    if not texts:
        return grid
    rows: dict[int, list[str]] = {number: [] for number in added}
    rows |= {row.number: list(row.cells) for row in grid.rows}
    for (number, column), text in texts.items():
        if (cells := rows.get(number)) is not None:
            cells += [""] * (column - len(cells))
            cells[column - 1] = text
    return replace(grid, rows=filled_rows(sorted(rows.items())), notes=list(grid.notes))


def fill_merged(
    grid: Grid, ranges: Iterable[tuple[Address, Address]], unknown: dict[Address, str]
) -> Grid:
    """Repeat the text of each merged cell in all the rows that it covers.

    ``ranges`` has the top left and bottom right corner of each. A title is not repeated. A mark
    that covers several columns belongs to no one constraint, and is added to ``unknown``.
    """
    numbers = [row.number for row in grid.rows]
    texts = {}
    for (top, left), (bottom, right) in ranges:
        below = bisect_right(numbers, top)
        if not below or numbers[below - 1] != top:
            continue
        first = grid.rows[below - 1]
        text = first.cell(left - 1)
        if text and is_mark(text) and right > left:
            unknown[top, left] = f"{text!r} is in a cell that is merged across columns; split it"
        has_marks = any(cell and is_mark(cell) for cell in first.cells)
        for row in grid.rows[below : bisect_right(numbers, bottom)]:
            if has_marks or first.has_hand or len(first.cells) < len(row.cells):
                texts[row.number, left] = text
                if (top, left) in unknown:
                    unknown[row.number, left] = unknown[top, left]
    return with_cells(grid, texts)


def open_archive(content: bytes) -> zipfile.ZipFile:
    """Open an Office file, which is a zip archive, unless it would unpack to too much."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        limit = MAX_UNPACKED_BYTES >> 20
        raise InputError(f"it unpacks to more than the limit of {limit} MB; {_ADVICE}")
    return archive


def bounded_xml(archive: zipfile.ZipFile, name: str) -> bytes:
    """A part of an Office file, unless it is too large to be parsed into a tree."""
    with archive.open(name) as part:
        xml = part.read(_MAX_TREE_BYTES + 1)
    if len(xml) > _MAX_TREE_BYTES or xml.count(b"<") > _MAX_TREE_TAGS:
        raise InputError(
            f"its part {name} is over the limit of {_MAX_TREE_BYTES >> 20} MB "
            f"or {_MAX_TREE_TAGS:,} XML tags; {_ADVICE}"
        )
    return xml
