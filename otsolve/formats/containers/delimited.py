"""Split delimited text into a grid, with quotation marks as spreadsheets write them."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import count, islice

from otsolve.formats.cells import is_mark
from otsolve.formats.grids import Grid, Row, filled_rows
from otsolve.utils.errors import InputError

_DELIMITERS = "\t;,|"
# A point that cannot group thousands, as in 0.125 and 2.5, settles what the file's others do.
_DECIMAL_POINT = re.compile(r'\.(?:(?<=\D0\.)\d+|(?<=\d\.)(?:\d\d?|\d{4,}))(?![^\s"|%])')
_NAME_WITH_COMMA = re.compile(r'(?<![^,])[^,"()\[\]]+[(\[][^"()\[\]]*,[^"()\[\]]*[)\]]')
_SPACES = set(filter(str.isspace, map(chr, range(0x3001))))
_LINES_SAMPLED = 40


def text_grid(text: str) -> Grid:
    r"""Cells parted by tabs, semicolons, commas or bars, in text as ``decode`` gives it.

    >>> text_grid('a;"b;c";0,5\n\n;d;1\n').rows
    [Row(number=1, cells=['a', 'b;c', '0,5']), Row(number=3, cells=['', 'd', '1'])]
    """
    lines = (line[0] for line in re.finditer(".+", text))
    delimiter = _delimiter(sample := list(islice(filter(str.strip, lines), _LINES_SAMPLED)))
    if delimiter == "," and sample:
        _check_commas_in_names(sample)
    rows = _rows(text, delimiter)
    has_points = delimiter == "," or (delimiter != ";" and _DECIMAL_POINT.search(text))
    grid = Grid(rows, separators="," if has_points else ",.")
    if text[text.rfind("\n") + 1 :].strip():
        _check_last_line(grid, text.rsplit("\n", _LINES_SAMPLED), delimiter)
    return grid


def _delimiter(lines: Sequence[str]) -> str:
    """The delimiter that cuts the most lines and marks out of a sample of the text."""

    def evidence(delimiter: str) -> int:
        records = [line.split(delimiter, 200)[:200] for line in lines if delimiter in line]
        cells = [cell.strip('" \t') for record in records for cell in record]
        return len(records) + sum(bool(cell) and is_mark(cell) for cell in cells)

    if 2 * sum("\t" in line.rstrip("\t") for line in lines) > len(lines):
        return "\t"
    return max(_DELIMITERS, key=evidence)


def _check_commas_in_names(lines: Sequence[str]) -> None:
    """Refuse a header that a name such as Align(Ft,L) has made longer than any row of marks."""
    name = None if '"' in lines[0] else _NAME_WITH_COMMA.search(lines[0])
    widths = [line.count(",") for line in lines[1:] if is_mark(line.rpartition(",")[2].strip())]
    if name and 1 < max(widths, default=0) < lines[0].count(","):
        raise InputError(f"{name[0].strip()!r} has a comma, so put it in double quotes", row=1)


def _rows(text: str, delimiter: str) -> list[Row]:
    """The trimmed cells of each line. A quoted cell may hold delimiters and line breaks."""
    # OTSoft has no quoting, and a lone quotation mark is a ditto or, in X-SAMPA, stress.
    ditto = text.find('\n"\t') if delimiter == "\t" else -1
    has_ditto = ditto > 0 and text.count('"', 0, ditto) % 2 == 0  # Or else it closes a cell.
    if '"' in text and not has_ditto:
        reader = csv.reader(
            io.StringIO(text), delimiter=delimiter, strict=True, skipinitialspace=True
        )
        numbers = count(1)
        try:
            return filled_rows(zip(numbers, map(_trimmed, reader), strict=False))
        except csv.Error:
            if delimiter != "\t":
                raise InputError(
                    "a quoted cell is not closed properly: it must end in a quotation mark, "
                    f"right before {delimiter!r} or the line's end",
                    row=next(numbers) - 1,
                ) from None
    records = (line.split(delimiter) for line in text.split("\n"))
    if '"' in text:
        records = (list(map(_unquoted, cells)) for cells in records)
    elif any(space in text for space in _SPACES - {"\n", delimiter}):
        records = (_trimmed(cells) for cells in records)
    return filled_rows(enumerate(records, 1))


def _trimmed(cells: list[str]) -> list[str]:
    joined = "".join(cells)  # One search for a space is faster than trimming every cell.
    return cells if joined.split(maxsplit=1) == [joined] else list(map(str.strip, cells))


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"').strip() if is_quoted else cell


def _check_last_line(grid: Grid, lines: list[str], delimiter: str) -> None:
    """Refuse or note a file that seems cut off: its last row is short and has no line end."""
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
