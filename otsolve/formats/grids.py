"""Rows of text cells: the common form of delimited text, sheets and Python tables."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, count, islice, repeat, zip_longest
from typing import NamedTuple

from otsolve.core.errors import InputError
from otsolve.core.limits import checkpoint
from otsolve.formats.cells import HAND_FIRST, is_mark

MAX_CELLS = 40_000_000
MAX_ROWS = 2_000_000
ROWS_SAMPLED = 200
"""How many rows are looked at to decide what a table or a column holds."""
_DELIMITERS = "\t;,|"
# A point that cannot group thousands, as in 0.125 and 2.5, settles what the file's others do.
_DECIMAL_POINT = re.compile(r'\.(?:(?<=\D0\.)\d+|(?<=\d\.)(?:\d\d?|\d{4,}))(?![^\s"|%])')
_SPACES = (  # What str.strip removes, apart from line ends.
    " \t\v\f\r\x1c\x1d\x1e\x1f\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000"
    + "".join(map(chr, range(0x2000, 0x200B)))
)
_RULES = frozenset(["---", "==="])
_LINES_SAMPLED = 40
_ROWS_PER_CHECKPOINT = 4096


class Row(NamedTuple):
    """A row's number in its file, and its cells, trimmed, up to the last that is filled."""

    number: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    @property
    def first_filled(self) -> int:
        """The position of the first cell that is not blank."""
        return next(compress(count(), self.cells), 0)

    @property
    def has_hand(self) -> bool:
        """Whether the row opens with a winner's hand, as ``☞ pa`` and ``b. ☞ pa`` do."""
        return bool(HAND_FIRST.match(" ".join(self.cells[:4])))


def column_cells(rows: Sequence[Row], column: int | None) -> list[str]:
    """The :meth:`Row.cell` of each row."""
    if column is None:
        return [""] * len(rows)
    return [cells[column] if column < len(cells) else "" for _, cells in rows]


def transposed(rows: Sequence[Row], width: int) -> list[tuple[str, ...]]:
    """The cells of each of the first ``width`` columns."""
    columns = list(islice(zip_longest(*(row.cells for row in rows), fillvalue=""), width))
    return columns + [("",) * len(rows)] * (width - len(columns))


@dataclass
class Grid:
    """The rows that hold something. Readers add to ``notes`` what they decide or pass over."""

    rows: list[Row]
    notes: list[str] = field(default_factory=list)
    name: str = ""
    """The sheet's name, in a workbook."""
    separators: str = ","
    """The characters that may be either a decimal mark or a separator of thousands."""

    @property
    def holds_marks(self) -> bool:
        """Whether this looks like data, as against a cover sheet or a glossary."""
        rows = self.rows[:ROWS_SAMPLED]
        marked = sum(any(cell and is_mark(cell) for cell in row.cells[1:]) for row in rows)
        return marked > 0 and (4 * marked >= len(rows) or any(row.has_hand for row in rows))


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise InputError(
            f"the table reaches {rows:,} rows by {columns:,} columns; the limits are "
            f"{MAX_ROWS:,} rows and {MAX_CELLS:,} cells"
        )


def filled_rows(records: Iterable[Iterable[str]], first: int = 1) -> list[Row]:
    """Number and trim the records, and drop those that are blank or only a rule of dashes."""
    return _numbered(map(_trimmed, records), first)


def _trimmed(record: Iterable[str]) -> list[str]:
    return list(map(str.strip, record))


def _numbered(records: Iterable[list[str]], first: int = 1) -> list[Row]:
    rows: list[Row] = []
    width = 0
    for number, cells in enumerate(records, first):
        while cells and not cells[-1]:
            cells.pop()
        if cells and (cells[-1][:3] not in _RULES or "".join(cells).strip("-=+")):
            rows.append(Row(number, cells))
            if len(cells) > width:
                check_size(len(rows), width := len(cells))
        if number % _ROWS_PER_CHECKPOINT == 0:
            check_size(len(rows), width)
            checkpoint(f"Reading row {number:,}")
    check_size(len(rows), width)
    return rows


def text_grid(text: str) -> Grid:
    r"""Cells parted by tabs, semicolons, commas or bars.

    >>> text_grid("a;b,c;0,5\n\n;d;1\n").rows
    [Row(number=1, cells=['a', 'b,c', '0,5']), Row(number=3, cells=['', 'd', '1'])]
    """
    lines = text.split("\n")
    delimiter = _delimiter(list(islice(filter(str.strip, lines), _LINES_SAMPLED)))
    # OTSoft has no quoting, and a lone quotation mark is a ditto or, in X-SAMPA, stress.
    unquoted = (map(_unquoted, line.split("\t")) for line in lines)
    ditto = text.find('\n"\t') if delimiter == "\t" else -1
    has_ditto = ditto > 0 and text.count('"', 0, ditto) % 2 == 0  # Or else it closes a cell.
    try:
        rows = filled_rows(unquoted) if has_ditto else _numbered(_records(text, lines, delimiter))
    except InputError as error:
        if delimiter != "\t" or error.row is None:
            raise
        rows = filled_rows(unquoted)
    has_points = delimiter == "," or (delimiter != ";" and _DECIMAL_POINT.search(text))
    grid = Grid(rows, separators="," if has_points else ",.")
    if lines[-1].strip():
        _check_last_line(grid, lines, delimiter)
    return grid


def _delimiter(lines: Sequence[str]) -> str:
    """Forms and names are full of punctuation, so go by what sets the marks apart."""

    def evidence(delimiter: str) -> int:
        records = [line.split(delimiter, 200)[:200] for line in lines if delimiter in line]
        cells = [cell.strip('" \t') for record in records for cell in record]
        return len(records) + sum(bool(cell) and is_mark(cell) for cell in cells)

    if 2 * sum("\t" in line.rstrip("\t") for line in lines) > len(lines):
        return "\t"
    return max(_DELIMITERS, key=evidence)


def _records(text: str, lines: list[str], delimiter: str) -> Iterator[list[str]]:
    """The trimmed cells of each record. Trimming is slow, and most files need none."""
    spaces = [space for space in _SPACES if space != delimiter and space in text]
    is_padded = text != text.strip("".join(spaces)) or any(
        space + edge in text or edge + space in text
        for space in spaces
        for edge in (delimiter, "\n", '"')
    )
    if '"' not in text and max(map(len, lines)) <= csv.field_size_limit():
        records = map(str.split, lines, repeat(delimiter))
        return map(_trimmed, records) if is_padded else records
    return _quoted_records(lines, delimiter, is_padded)


def _quoted_records(lines: list[str], delimiter: str, is_padded: bool) -> Iterator[list[str]]:
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, strict=True, skipinitialspace=True)
    start = 1
    try:
        for record in reader:
            end = reader.line_num
            yield _trimmed(record) if is_padded or end > start else record
            start = end + 1
    except csv.Error as error:
        raise InputError(f"a quoted cell is not closed properly ({error})", row=start) from None


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def _check_last_line(grid: Grid, lines: list[str], delimiter: str) -> None:
    """Refuse a table that writes its zeros if its only short row is the last, with no line end."""
    before = grid.rows[-_LINES_SAMPLED:-1]
    if len(before) < 3 or not any("0" in row.cells for row in before):
        return
    widths = {len(row.cells) for row in before}
    last = grid.rows[-1]
    if len(widths) == 1 and 1 < len(last.cells) < min(widths) and not lines[-1].endswith(delimiter):
        raise InputError(
            "the file seems cut off in this row; if the row is complete, end it with a line break",
            row=last.number,
        )
    if lines[-1].count(delimiter) < min(line.count(delimiter) for line in lines[-len(before) : -1]):
        grid.notes.append(f"Row {last.number} is short and has no line end: is the file cut off?")
