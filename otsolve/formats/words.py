"""Read a word list: one form to a line, or rows of an input, an output and perhaps a frequency.

A word list has few columns and often no header, so the system's segments decide what a cell is.
"""

import re
from collections.abc import Callable, Sized
from dataclasses import dataclass
from functools import cache
from math import isnan
from typing import NamedTuple

from otsolve.core.errors import InputError
from otsolve.core.options import option
from otsolve.formats import cells
from otsolve.formats.files import in_row
from otsolve.formats.grids import Grid, Row
from otsolve.formats.labels import folded
from otsolve.formats.tables.titles import ColumnOptions, column_name, role_of, suggests_frequency

_ARROW = re.compile(r"\s*(?:[-=]*>|[→⇒⟶])\s*|(?<=/)\s+(?=\[)")
_NUMBER = re.compile(r"\d[\d.,]*%?")
_WORD_TITLES = {"word", "words", "form", "forms", "ipa", "transcription", "pronunciation"}
_ROLES = ("input", "output", "frequency")
_ROWS_ABOVE_HEADER = 10


class Word(NamedTuple):
    """An output that was heard for an input."""

    input: str
    output: str
    frequency: float
    row: int


@dataclass(frozen=True)
class WordList:
    """The words of a file, and the parts of it that were left out."""

    words: tuple[Word, ...]
    left_out: tuple[str, ...]


def word_list(grid: Grid, split: Callable[[str], Sized], named: ColumnOptions) -> WordList:
    r"""Read the words in a grid. ``split`` gives a form's segments, or raises ``InputError``.

    >>> from otsolve.formats.delimited import text_grid
    >>> word_list(text_grid("UR,SR,Gloss\ntad,tat,egg\n"), list, ColumnOptions()).words[-1]
    Word(input='tad', output='tat', frequency=1.0, row=2)
    """

    @cache
    def length(cell: str) -> int | None:
        """The number of segments in a cell, or None if it is not a form."""
        try:
            return len(split(cell))
        except InputError:
            return None

    rows = [row for row in grid.rows if not _is_comment(row, length)]
    rows = _split_cells(rows, length)
    named.check(rows[:_ROWS_ABOVE_HEADER])
    start = _header_position(rows, named, length)
    header = Row(0, []) if start is None else rows[start]
    left_out = [f"row {row.number}" for row in rows[: start or 0]]
    rows = rows if start is None else rows[start + 1 :]
    if not rows:
        raise InputError("there are no words")
    filled = sorted({c for row in (header, *rows) for c, cell in enumerate(row.cells) if cell})
    columns = _columns(header, rows, filled, named, length)
    left_out += [f"column {column_name(header, c)}" for c in filled if c not in columns.values()]
    if header.cells and all(map(length, header.cells)):
        left_out.append(f"row {header.number}, as titles")
    words = []
    for row in rows:
        with in_row(row.number):
            words.append(_word(row, columns, grid.separators))
    return WordList(tuple(words), tuple(left_out))


def _is_comment(row: Row, length: Callable[[str], int | None]) -> bool:
    first = row.cell(row.first_filled)
    return first.startswith("#") and length(first) is None


def _split_cells(rows: list[Row], length: Callable[[str], int | None]) -> list[Row]:
    """Split cells at arrows, and split lines at spaces unless those only part segments."""
    rows = [Row(n, [part for cell in row for part in _ARROW.split(cell)]) for n, row in rows]
    if all(len(row.cells) == 1 for row in rows):
        lines = [Row(row.number, row.cells[0].split()) for row in rows]
        if any(rest and (length(first) or 0) > 1 for _, (first, *rest) in lines):
            return lines
    for row in rows:
        form, _, last = row.cells[-1].rpartition(" ")
        if _NUMBER.fullmatch(last) and length(last) is None and length(form):
            row.cells[-1:] = form.strip(), last
    return rows


def _role(title: str) -> str | None:
    if folded(title) in _WORD_TITLES:
        return "word"
    is_frequency = len(folded(title)) > 1 and suggests_frequency(title)
    return "frequency" if is_frequency else role_of(title)


def _header_position(
    rows: list[Row], named: ColumnOptions, length: Callable[[str], int | None]
) -> int | None:
    """The position of a row of titles that stands above all the words, if there is one."""
    own = {str(name).casefold() for name in (*named.column.values(), *named.ignore)}
    for position, row in enumerate(rows[:_ROWS_ABOVE_HEADER]):
        titles = [
            cell
            for cell in row.cells
            if _role(cell) in (*_ROLES, "word") or (cell.casefold() in own and not cell.isdecimal())
        ]
        # A short title by itself, such as "ur" or "win", may be a word of the language.
        if len(titles) > 1 or any(len(title) > 3 or not length(title) for title in titles):
            return position
        if any(length(cell) for cell in row.cells):
            break
    return None


def _columns(
    header: Row,
    rows: list[Row],
    filled: list[int],
    named: ColumnOptions,
    length: Callable[[str], int | None],
) -> dict[str, int]:
    """The column of each role: as named, or by its title, or else by its place and content."""
    chosen = named.roles(header)
    columns = {role: column for column, role in chosen.items() if role in _ROLES}
    free = [column for column in filled if column not in chosen]
    for role in _ROLES:
        titled = [column for column in free if _role(header.cell(column)) == role]
        if role not in columns and len(titled) > 1:
            choice = option("column", {role: titled[0] + 1})
            raise InputError(f"two columns could be the {role}; say {choice}", row=header.number)
        if titled:
            columns.setdefault(role, titled[0])
    unclaimed = (column for column in free if _role(header.cell(column)) in (None, "word"))
    for column in unclaimed:
        texts = [row.cell(column) for row in rows if row.cell(column)]
        forms = sum(length(text) is not None for text in texts)
        has_forms = "input" in columns or "output" in columns
        if not header.cells:
            is_number = forms < len(texts) and _NUMBER.fullmatch(texts[0])
            if is_number and not has_forms:
                continue  # The rows are numbered.
            roles = ["frequency"] if is_number else _ROLES
        elif 2 * forms >= len(texts) > 0:
            roles = ["input", "output"]
        else:
            if suggests_frequency(header.cell(column)) and header.cell(column):
                columns.setdefault("frequency", column)
            continue  # A gloss, a spelling or the like.
        if open_role := next((role for role in roles if role not in columns), None):
            columns[open_role] = column
        elif not header.cells:
            raise InputError(
                "expected one form to a line, or an input, an output and perhaps a frequency",
                row=next(row.number for row in rows if row.cell(column)),
                column=column + 1,
            )
    if "input" not in columns and "output" not in columns:
        columns["input"] = next((c for c in free if _role(header.cell(c)) == "word"), filled[0])
    return columns


def _word(row: Row, columns: dict[str, int], separators: str) -> Word:
    forms = [row.cell(columns[role]) for role in ("input", "output") if role in columns]
    if not all(forms):
        needs = "an input and an output, as others have; ∅ is the empty output"
        raise InputError(f"this row needs {needs if len(forms) > 1 else 'a form'}")
    count = row.cell(columns.get("frequency")) or "1"
    if len(forms) == 1 and count.isalpha() and isnan(cells.or_nan(cells.frequency, count, "")):
        raise InputError(
            f"{count!r} stands where other rows have a frequency; if it is an output, give every "
            "row an input and an output"
        )
    return Word(forms[0], forms[-1], cells.frequency(count, separators), row.number)
