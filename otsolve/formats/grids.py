"""Rows of text cells: the common form of delimited text, sheets and Python tables."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress, count, islice, zip_longest
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import Indices
from otsolve.formats import bulk
from otsolve.formats.cells import HAND_FIRST, Memo, is_mark
from otsolve.runtime.limits import checkpoint
from otsolve.utils.errors import InputError

MAX_CELLS = 40_000_000
MAX_ROWS = 2_000_000
ROWS_SAMPLED = 200
"""How many rows are looked at to decide what a table or a column holds."""
_STROKES = "-=_~.…−\u2010-\u2015\u2500-\u257f"  # The ranges are dashes and box drawing.
_SIGNS = re.compile(rf"[{_STROKES}+|:*#\s]+")
_RULE = re.compile(rf"(?:[{_STROKES}]\s*){{3}}|^[*#]{{3}}")
_RECORDS_PER_BLOCK = 256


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


class _Cells(dict[int, Row]):
    """All the cells of a grid as codes for ``texts``, and those of its rows that were asked for."""

    def __init__(self, codes: bulk.Codes, texts: list[str], *by_row: Indices) -> None:
        self.codes, self.texts = codes, np.array(texts, object)
        self.numbers, self.starts, self.widths = by_row

    def __missing__(self, index: int) -> Row:
        start = self.starts.item(index)
        cells = self.texts.take(self.codes[start : start + self.widths.item(index)])
        self[index] = row = Row(self.numbers.item(index), cells.tolist())
        return row


class Rows(Sequence[Row]):
    """Rows of a grid. A :class:`Row` is made only on request, as whole columns need none.

    A slice, a mask or an array of positions selects rows without copying their cells.

    >>> rows = Rows.of([["pa", " 1"], [], ["ta", "**", ""]])
    >>> rows[1], rows.column(0), rows.where(-1, str.isdigit).tolist()
    (Row(number=3, cells=['ta', '**']), ['pa', 'ta'], [True, False])
    """

    def __init__(self, cells: _Cells, index: Indices) -> None:
        self._cells, self._index = cells, index

    @staticmethod
    def split(text: str, delimiter: str, clean: Callable[[str], str]) -> "Rows":
        """The lines of a text, without those that are blank or only a rule, as of dashes."""
        texts = list(bulk.COMMON_TEXTS)

        def blocks() -> Iterator[tuple[bulk.Codes, Indices]]:
            stop = -1
            while (start := stop + 1) < len(text):
                stop = bulk.line_end(text, start + 2 * bulk.CELLS_PER_BLOCK)
                yield bulk.split(text[start:stop], delimiter, texts, clean)

        return _filled(blocks(), texts, 1)

    @staticmethod
    def of(
        records: Iterable[Iterable[Any]], first: int = 1, text: Callable[[Any], str] = str
    ) -> "Rows":
        """Likewise records, numbered from ``first``, with the trimmed ``text`` of each value."""
        texts = list(bulk.COMMON_TEXTS)

        def code(value: Any) -> int:
            if (cell := text(value).strip()) in bulk.COMMON_TEXTS:
                return texts.index(cell)
            texts.append(cell)
            return len(texts) - 1

        def blocks() -> Iterator[tuple[bulk.Codes, Indices]]:
            rest, codes = map(tuple, records), Memo(code)
            while block := list(islice(rest, _RECORDS_PER_BLOCK)):
                cells = map(codes.__getitem__, chain.from_iterable(block))
                yield np.fromiter(cells, np.int32), np.cumsum(list(map(len, block)))

        return _filled(blocks(), texts, first)

    @staticmethod
    def numbered(rows: Sequence[Row]) -> "Rows":
        """Likewise rows that have their numbers already."""
        self = Rows.of((row.cells for row in rows), first=0)
        self._cells.numbers = np.array([row.number for row in rows], int)[self._cells.numbers]
        self._cells.clear()
        return self

    def __len__(self) -> int:
        return len(self._index)

    def __iter__(self) -> Iterator[Row]:
        return map(self._cells.__getitem__, self._index.data)

    @overload
    def __getitem__(self, key: int) -> Row: ...
    @overload
    def __getitem__(self, key: slice | NDArray[Any]) -> "Rows": ...
    def __getitem__(self, key: int | slice | NDArray[Any]) -> "Row | Rows":
        if isinstance(key, slice | np.ndarray):
            return Rows(self._cells, self._index[key])
        return self._cells[self._index.item(key)]

    @property
    def texts(self) -> NDArray[np.object_]:
        """Every text of the whole grid, once or more."""
        return self._cells.texts

    @property
    def numbers(self) -> Indices:
        return self._cells.numbers[self._index]

    @property
    def widths(self) -> Indices:
        """The number of each row's cells."""
        return self._cells.widths[self._index]

    def _codes(self, column: int) -> bulk.Codes:
        starts, widths = self._cells.starts[self._index], self.widths
        places = starts + (column if column >= 0 else widths + column)
        return self._cells.codes.take(places, mode="clip") * (column < widths)

    def column(self, column: int | None) -> list[str]:
        """The :meth:`Row.cell` of each row."""
        return [""] * len(self) if column is None else self.texts[self._codes(column)].tolist()

    def filled(self, column: int) -> NDArray[np.bool_]:
        """Which rows have something in this column."""
        return self._codes(column) > 0

    def where(self, column: int, test: Callable[[str], object]) -> NDArray[np.bool_]:
        """Which rows pass a test of their cell in this column, or of their last for -1."""
        codes, passes = self._codes(column), np.zeros(len(self.texts), bool)
        passes[codes] = True
        (used,) = passes.nonzero()
        passes[used] = list(map(bool, map(test, self.texts[used])))
        return passes[codes]

    def values(self, columns: Sequence[int], value: Callable[[str], float]) -> NDArray[Any]:
        """By row, the ``value`` of the cells in these columns, as ``bulk.numbers`` gives it."""
        first, width = min(columns), max(columns) - min(columns) + 1
        offsets, step = np.subtract(columns, first), 1 + bulk.CELLS_PER_BLOCK // width
        is_span = list(columns) == list(range(first, first + width))
        starts, widths = self._cells.starts[self._index] + first, self.widths - first

        def block(rows: slice) -> bulk.Codes:
            checkpoint()
            codes = bulk.windows(self._cells.codes, starts[rows], width)
            if widths[rows].min(initial=width) < width:
                codes *= np.arange(width) < widths[rows, None]
            return codes if is_span else codes.take(offsets, axis=1)

        blocks = (block(slice(row, row + step)) for row in range(0, len(self) or 1, step))
        return bulk.numbers(blocks, self.texts, value)


def _filled(blocks: Iterable[tuple[bulk.Codes, Indices]], texts: list[str], first: int) -> Rows:
    """The rows that hold something, from blocks as ``bulk.split`` gives them."""
    found, by_row = [], [np.empty((3, 0), np.int64)]
    offset = count = width = 0
    for codes, ends in blocks:
        starts = np.concatenate([[0], ends[:-1]])
        is_blank = np.concatenate([[True], codes == 0, [True]])
        gaps = np.concatenate([[0], (is_blank[1:] > is_blank[:-1]).nonzero()[0]])
        # A row that ends in a blank stops where the latest run of blanks began.
        stops = np.where(is_blank[ends], gaps[gaps.searchsorted(ends, "right") - 1], ends)
        (kept,) = (stops > starts).nonzero()
        widths = (stops - starts)[kept]
        count, width = count + len(kept), max(width, int(widths.max(initial=0)))
        check_size(count, width)
        found.append(codes)
        by_row.append(np.array([first + kept, offset + starts[kept], widths]))
        first, offset = first + len(ends), offset + len(codes)
        checkpoint(f"Reading row {first:,}")
    padding = np.zeros(width, np.int32)  # So that any row can be read as far as the widest.
    codes = np.concatenate([*found, padding])
    rows = Rows(_Cells(codes, texts, *np.concatenate(by_row, axis=1)), np.arange(count))
    return rows[~_rules(rows)]


def _rules(rows: Rows) -> NDArray[np.bool_]:
    """Which rows are only a typed line. Among forms such as ``+--``, a ``---`` is a form too."""
    is_rule = rows.where(-1, _SIGNS.fullmatch)
    for column in (0, 1):  # For speed: many rows end in stars, but those start with a form.
        is_rule[is_rule] = rows[is_rule].where(column, lambda c: not c or _SIGNS.fullmatch(c))
    lines = ("\t".join(row.cells) for row in rows[is_rule])
    is_rule[is_rule] = [bool(_SIGNS.fullmatch(line) and _RULE.search(line)) for line in lines]
    others, last = rows[~is_rule], rows.widths - 1
    for column in set(last[is_rule].tolist()) - {last.max(initial=0)}:
        forms = {_evened(form) for form in set(others.column(column))} - {""}
        ending = is_rule & (last == column)
        is_rule[ending] = [_evened(cell) not in forms for cell in rows[ending].column(column)]
    return is_rule


def _evened(cell: str) -> str:
    """The cell spelled all in the sign that fills most of it, or "" if none does.

    >>> _evened("+--"), _evened("a-b")
    ('---', '')
    """
    return len(cell) * next((sign for sign in set(cell) if 2 * cell.count(sign) > len(cell)), "")


@dataclass
class Grid:
    """The rows that hold something. Readers add to ``notes`` what they decide or pass over."""

    rows: Rows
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
        if any(row.has_hand for row in rows):  # The marks may be letters, as in "#g!".
            return marked > 0 or any(cell.endswith("!") for row in rows for cell in row.cells)
        return 4 * marked >= len(rows) > 0


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise InputError(
            f"the table reaches {rows:,} rows by {columns:,} columns; the limits are "
            f"{MAX_ROWS:,} rows and {MAX_CELLS:,} cells"
        )
