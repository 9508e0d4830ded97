"""Read a word list: one form to a line, or rows of an input, an output and perhaps a frequency.

A word list has few columns and often no header, so the system's segments decide what a cell is.
"""

import re
from collections.abc import Callable, Sequence, Sized
from functools import cache
from math import isnan
from typing import NamedTuple, TypeAlias

from otsolve.formats import cells
from otsolve.formats.files import in_row
from otsolve.formats.grids import Grid, Row
from otsolve.formats.tables.titles import (
    ColumnOptions,
    ambiguous,
    column_name,
    role_in_word_list,
    suggests_frequency,
)
from otsolve.utils.errors import InputError
from otsolve.utils.options import option

_ARROW = re.compile(r"\s*(?:[-=]*>|[→⇒⟶])\s*|(?<=/)\s+(?=\[)")
_EDGED = re.compile(r"#+[^#\s]+#")
_NUMBER = re.compile(r"\d[\d.,]*(?:[Ee][+-]?\d+)?%?")
_FORM_ROLES = ("input", "output", "transcription", "word", "spelling")
_NOT_SEGMENTS = re.compile(r"[\W\d_\u02b0-\u02ff]")  # Punctuation, accents, and signs like ˈ.
_ROLES = ("input", "output", "frequency")
_ROWS_ABOVE_HEADER = 10

_Length: TypeAlias = Callable[[str], int | None]
"""Gives the number of segments in a cell, or None if the cell is not a form."""


class Word(NamedTuple):
    """An output that was heard for an input."""

    input: str
    output: str
    frequency: float
    row: int


class WordList(NamedTuple):
    """The words of a file, and the parts of it that were left out."""

    words: tuple[Word, ...]
    left_out: tuple[str, ...]


def word_list(grid: Grid, split: Callable[[str], Sized], named: ColumnOptions) -> WordList:
    r"""Read the words in a grid. ``split`` gives a form's segments, or raises ``InputError``.

    >>> from otsolve.formats.containers.delimited import text_grid
    >>> word_list(text_grid("UR,SR,Gloss\ntad,tat,egg\n"), list, ColumnOptions()).words[-1]
    Word(input='tad', output='tat', frequency=1.0, row=2)
    """

    @cache
    def length(cell: str) -> int | None:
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
            words.append(_word(row, columns, grid.separators, bool(header.cells)))
    return WordList(tuple(words), tuple(left_out))


def _is_comment(row: Row, length: _Length) -> bool:
    """Whether a row that starts with # is a remark, as against ``#dad#``, titles or ``#N/A``."""
    first = row.cell(row.first_filled)
    if not first.startswith("#") or not (cells.is_text(first) or first.endswith("#")):
        return False
    if sum(role_in_word_list(cell) in (*_FORM_ROLES, "frequency") for cell in row.cells) > 1:
        return False
    form = _ARROW.split(first)[0]
    if length("#") != 0 and length(form):  # The system has # in its segments.
        return False
    if _EDGED.match(form) or (form.endswith("#") and length(form)):
        return False
    if form[1:2].strip("# ") and length(form.split()[0]):
        raise InputError(
            f"{first!r} could be a form or a comment; end a form with # too, "
            "or start a comment with # and a space",
            row=row.number,
        )
    return True


def _split_cells(rows: list[Row], length: _Length) -> list[Row]:
    """The rows with their cells split at arrows, and at spaces that part forms, not segments."""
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


def _header_position(rows: list[Row], named: ColumnOptions, length: _Length) -> int | None:
    """The position of a row of titles that stands above all the words, if there is one."""
    own = {str(name).casefold() for name in (*named.column.values(), *named.ignore)}
    for position, row in enumerate(rows[:_ROWS_ABOVE_HEADER]):
        titles = [
            cell
            for cell in row.cells
            if role_in_word_list(cell) in (*_FORM_ROLES, "frequency")
            or (cell.casefold() in own and not cell.isdecimal())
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
    length: _Length,
) -> dict[str, int]:
    """The column of each role: as named, or by its title, or else by its place and content."""
    chosen = named.roles(header)
    columns = {role: column for column, role in chosen.items() if role in _ROLES}
    free = [column for column in filled if column not in chosen]
    for role in _ROLES:
        titled = [column for column in free if role_in_word_list(header.cell(column)) == role]
        if role not in columns and len(titled) > 1:
            choice = option("column", {role: titled[0] + 1})
            raise InputError(f"two columns could be the {role}; say {choice}", row=header.number)
        if titled:
            columns.setdefault(role, titled[0])
    others = {
        column: [row.cell(column) for row in rows if row.cell(column)]
        for column in free
        if role_in_word_list(header.cell(column)) not in (*_ROLES, "remark")
    }
    if filled[1:] and _are_row_numbers(others.get(filled[0], []), length):
        del others[filled[0]]
    if header.cells:
        _add_titled(columns, header, others, length)
    else:
        _add_untitled(columns, rows, others, length)
    if "input" not in columns and "output" not in columns:
        raise InputError(
            f"no column holds the forms; name it, as in {option('column', {'input': 1})}"
        )
    return columns


def _are_row_numbers(texts: Sequence[str], length: _Length) -> bool:
    """Whether cells count up from 0 or 1, and are not all forms."""
    numbers = [text.strip("().") for text in texts]
    counts = ([str(first + n) for n in range(len(texts))] for first in (0, 1))
    return numbers in counts and not all(map(length, texts))


def _add_untitled(
    columns: dict[str, int],
    rows: list[Row],
    others: dict[int, list[str]],
    length: _Length,
) -> None:
    """Give the open roles to the other columns in their order. Numbers are frequencies."""
    untitled = Row(rows[0].number, [])
    for column, texts in others.items():
        is_number = _NUMBER.fullmatch(texts[0]) and any(length(text) is None for text in texts)
        if is_number and "input" not in columns and "output" not in columns:
            readings = "frequencies or the numbers of rows"
            raise ambiguous(untitled, column, readings, "frequency", "ignore")
        roles = [role for role in (["frequency"] if is_number else _ROLES) if role not in columns]
        if not roles:
            raise InputError(
                "expected one form to a line, or an input, an output and perhaps a frequency; "
                f"to leave this column out, say {option('ignore', column + 1)}",
                row=next(row.number for row in rows if row.cell(column)),
                column=column + 1,
            )
        if roles[0] == "output" and all(map(str.isdecimal, texts)):  # Segments may be digits.
            sizes = [length(row.cell(columns["input"])) for row in rows]
            if sizes != list(map(length, texts)):
                raise ambiguous(untitled, column, "outputs or frequencies", "output", "frequency")
        columns[roles[0]] = column


def _add_titled(
    columns: dict[str, int],
    header: Row,
    others: dict[int, list[str]],
    length: _Length,
) -> None:
    """Give open roles to the other columns where their titles settle it.

    Any that remains is refused, unless it is a spelling or holds no forms and no frequencies.
    """
    kinds = {column: role_in_word_list(header.cell(column)) for column in others}
    order = {"transcription": 0, "word": 1, "spelling": 2}
    for column in sorted(others, key=lambda column: order.get(kinds[column] or "", len(order))):
        texts, kind, title = others[column], kinds[column], header.cell(column)
        roles = [role for role in ("input", "output") if role not in columns]
        forms = sum(bool(length(text) or length(_NOT_SEGMENTS.sub("", text))) for text in texts)
        has_numbers = any(_NUMBER.fullmatch(text) or cells.is_winner_mark(text) for text in texts)
        is_second_transcription = any(kinds.get(c) == kind for c in columns.values())
        if kind in order and len(roles) == 2:
            columns["input"] = column
        elif kind == "transcription" and roles and not is_second_transcription:
            columns[roles[0]] = column
        elif kind == "spelling" or (kind == "word" and (not roles or 2 * forms < len(texts))):
            continue
        elif has_numbers and title and suggests_frequency(title):
            columns.setdefault("frequency", column)
        elif forms or kind == "transcription":
            raise ambiguous(header, column, "forms or a remark", *roles[:1], "ignore")
        elif has_numbers and "frequency" not in columns:
            raise ambiguous(header, column, "frequencies or a remark", "frequency", "ignore")


def _word(row: Row, columns: dict[str, int], separators: str, has_header: bool) -> Word:
    forms = [row.cell(columns[role]) for role in ("input", "output") if role in columns]
    if not all(forms):
        needs = "an input and an output, as others have; ∅ is the empty output"
        raise InputError(f"this row needs {needs if len(forms) > 1 else 'a form'}")
    count = row.cell(columns.get("frequency"))
    if count == "NA" or (has_header and "frequency" in columns and not count):
        raise InputError("this row needs a frequency, as others have; 0 means not heard")
    count = count or "1"
    if len(forms) == 1 and count.isalpha() and isnan(cells.or_nan(cells.frequency, count, "")):
        raise InputError(
            f"{count!r} stands where other rows have a frequency; if it is an output, give every "
            "row an input and an output"
        )
    return Word(forms[0], forms[-1], cells.frequency(count, separators), row.number)
