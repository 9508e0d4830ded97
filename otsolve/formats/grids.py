"""Rows of text cells: the common form of delimited text, sheets and Python tables."""

import gc
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, compress, count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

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
_ROWS_PER_CHECKPOINT = 1024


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


def cell_values(
    rows: Sequence[Row], columns: Sequence[int], value: Callable[[str], float]
) -> NDArray[Any]:
    """A matrix of the ``value`` of the cells in these columns: bytes if all fit, or else floats.

    >>> cell_values([Row(1, ["pa", "**"]), Row(2, ["pat", "", "*"])], [2, 1], len).tolist()
    [[0, 2], [1, 0]]
    """
    start, stop = min(columns, default=0), max(columns, default=0) + 1
    blanks = [""] * stop
    known = Memo[str, float](lambda cell: int(n) if (n := value(cell)) % 1 == 0 else n)

    def values() -> Iterator[Any]:
        spans = ((own if len(own) >= stop else own + blanks)[start:stop] for _, own in rows)
        return map(known.__getitem__, chain.from_iterable(spans))

    try:
        matrix: NDArray[Any] = np.frombuffer(bytearray(values()), np.uint8)
    except (TypeError, ValueError):
        matrix = np.fromiter(values(), float)
    return matrix.reshape(-1, stop - start).take([c - start for c in columns], axis=1)


def filled_rows(records: Iterable[tuple[int, list[str]]]) -> list[Row]:
    """Numbered lists of trimmed cells as rows, without those that are blank or a drawn line.

    >>> filled_rows(enumerate([["pa", "1", ""], [""], ["-----"]], 1))
    [Row(number=1, cells=['pa', '1'])]
    """
    rows, width = [], 0
    for number, cells in records:
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(number, cells))
            width = max(width, len(cells))
        if not number % _ROWS_PER_CHECKPOINT:
            check_size(len(rows), width)
            checkpoint(f"Reading row {number:,}")
    check_size(len(rows), width)
    return _without_lines(rows, width)


def _without_lines(rows: list[Row], width: int) -> list[Row]:
    """The rows that are not a line drawn with dashes or the like.

    A short row that ends in ``---`` is kept if that column has forms such as ``+--``.
    """
    lines = {n: cells for n, cells in rows if _SIGNS.fullmatch(cells[-1]) and _is_line(cells)}
    others = [row for row in rows if row.number not in lines] if lines else rows
    forms = Memo[int, set[str]](lambda c: set(map(_uniform, set(column_cells(others, c)))) - {""})
    kept = [
        Row(number, cells)
        for number, cells in lines.items()
        if len(cells) < width and _uniform(cells[-1]) in forms[len(cells) - 1]
    ]
    return sorted(others + kept) if kept else others


def _is_line(cells: list[str]) -> bool:
    text = "\t".join(cells)
    return bool(_SIGNS.fullmatch(text) and _RULE.search(text))


def _uniform(cell: str) -> str:
    """The cell with each character replaced by the one that is over half of them, or else "".

    >>> _uniform("+--"), _uniform("a-b")
    ('---', '')
    """
    return len(cell) * next((sign for sign in set(cell) if 2 * cell.count(sign) > len(cell)), "")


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
        if any(row.has_hand for row in rows):  # The marks may be letters, as in "#g!".
            return marked > 0 or any(cell.endswith("!") for row in rows for cell in row.cells)
        return 4 * marked >= len(rows) > 0


def check_size(rows: int, columns: int) -> None:
    """Raise an error if a table of this size is over the limits."""
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise InputError(
            f"the table reaches {rows:,} rows by {columns:,} columns; the limits are "
            f"{MAX_ROWS:,} rows and {MAX_CELLS:,} cells"
        )


@contextmanager
def without_cycle_collection() -> Iterator[None]:
    """Pause Python's search for reference cycles, which would visit every cell many times."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
