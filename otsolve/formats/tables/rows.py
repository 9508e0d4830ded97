"""The role of each row of a table of tableaux: header, weights, input, candidate or caption."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile
from typing import Literal

import numpy as np

from otsolve.core.errors import InputError
from otsolve.formats import cells
from otsolve.formats.grids import ROWS_SAMPLED, Grid, Row
from otsolve.formats.labels import DITTOS, is_class_row, spelling
from otsolve.formats.tables.columns import INPUT_TITLE, Columns
from otsolve.formats.tables.derived import is_weighted_sum
from otsolve.formats.tables.titles import kind_of_values, role_of

Role = Literal["header", "abbreviations", "classes", "values", "input", "candidate", "caption"]

_CAPTION = re.compile(r"(?:[Tt]ableau|Table)\s*\(?\d|\(\d+[a-z]?\) |Source:|Note:|.*(?:>>|≫)")
_INPUT = re.compile(rf"{cells.ITEM}?\s*/[^/]+/")
_UNHAPPY = re.compile("[☹💣😞🙁]")
_END = Row(0, [])


@dataclass
class Block:
    """A header and the rows under it, up to the next header, sorted by their roles."""

    header: Row
    columns: Columns
    separators: str
    """As in :class:`~otsolve.formats.grids.Grid`."""
    abbreviations: Row = _END
    classes: Row = _END
    values: list[Row] = field(default_factory=list)
    """Rows with a number for each constraint, such as its weight."""
    candidates: list[Row] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    """For each candidate, the input that it opens or repeats, or "" if it names none."""
    left_out: list[int] = field(default_factory=list)
    """The numbers of the rows that are no part of the data."""

    def label(self, row: Row) -> str:
        """The text before the constraints."""
        return " ".join(filter(None, row.cells[: self.columns.start]))


def find_blocks(grid: Grid, top: int, columns: Columns) -> list[Block]:
    """Sort the rows of a grid, whose first header is at position ``top``, into blocks."""
    header, body = grid.rows[top], grid.rows[top + 1 :]
    block = Block(header, columns, grid.separators)
    blocks = [block]
    for row in grid.rows[:top]:
        if _has_values(row, columns):
            block.values.append(row)
        else:
            block.left_out.append(row.number)
    if columns.hidden is not None:
        body = _with_overt_forms(body, columns)
    input = _corner(header, columns)
    role_at = _Body(body, block, in_sheet=bool(grid.name)).role
    start, output, last = max(columns.start, columns.input or 0), columns.output, len(body) - 1
    for position, row in enumerate(body):
        # For speed: in the body of a table, a row with a form and a mark is a candidate.
        own = row.cells
        is_plain = position < last and len(own) > start and own[output] and block.candidates
        if is_plain and columns.input is not None and not cells.is_text(own[start]):
            block.candidates.append(row)
            block.inputs.append(own[columns.input] or input)
            input = ""
            continue
        role = role_at(position, block)
        if role == "candidate":
            block.candidates.append(row)
            block.inputs.append(row.cell(columns.input) or input)
            input = ""
        elif role == "header":
            blocks.append(block := Block(row, columns, grid.separators))
            input = _corner(row, columns)
        elif role == "input":
            input = row.cell(columns.input) or INPUT_TITLE.sub("", block.label(row))
            block.values += [row] * _has_values(row, columns)
        elif role == "abbreviations":
            block.abbreviations = row
        elif role == "classes":
            block.classes = row
        elif role == "values":
            if block.candidates and columns.input is not None and body[-1].number > row.number:
                # The tableaux that follow have weights of their own.
                block = replace(block, values=[], candidates=[], inputs=[], left_out=[])
                blocks.append(block)
            block.values.append(row)
        else:
            block.left_out.append(row.number)
    if not block.candidates and block.header is blocks[len(blocks) - 2].header and blocks[1:]:
        blocks.pop()  # Those rows of values ended the table.
        blocks[-1].values += block.values
        blocks[-1].left_out += block.left_out
    for block in blocks:
        if not block.candidates:
            raise InputError("there are no candidates under the header", row=block.header.number)
    return blocks


def _corner(header: Row, columns: Columns) -> str:
    """The input that a header holds above its candidates, as in print."""
    if columns.input is not None:
        return ""
    parts = [
        cell for cell in header.cells[: columns.output + 1] if not re.fullmatch(cells.ITEM, cell)
    ]
    corner = INPUT_TITLE.sub("", " ".join(filter(None, parts)))
    return "" if role_of(corner) == "output" and "/" not in corner else corner


def _with_overt_forms(body: list[Row], columns: Columns) -> list[Row]:
    """Flatten a staircase: give each parse the cells of the overt form that stands above it."""
    rows, overt = [], _END
    width = max(columns.start, (columns.hidden or 0) + 1)
    for row, below in pairwise([*body, _END]):
        if row.cell(columns.output):
            overt = row
            is_step = not row.cell(columns.hidden) and len(row.cells) <= width
            if is_step and below.cell(columns.hidden) and not below.cell(columns.output):
                continue
        elif row.cell(columns.hidden) and not row.cell(columns.input):
            merged = [row.cell(c) or overt.cell(c) for c in range(width)]
            row = Row(row.number, merged + row.cells[width:])
            if columns.input is not None:  # Only the first parse opens the tableau.
                overt = Row(0, [*merged[: columns.input], "", *merged[columns.input + 1 :]])
        rows.append(row)
    return rows


class _Body:
    """The rows under the first header, with what is known of them as a whole."""

    def __init__(self, rows: list[Row], first: Block, in_sheet: bool) -> None:
        self.rows, self.first, self.in_sheet = rows, first, in_sheet
        self.columns = columns = first.columns
        pairs = pairwise([first.header, *rows[:ROWS_SAMPLED]])
        self.spacing = min(below.number - row.number for row, below in pairs)
        positions = reversed(range(len(rows)))
        self.last_form = next((p for p in positions if rows[p].cell(columns.output)), -1)
        # If zeros are written out, and a bare row comes first, no bare row is a candidate.
        marked = [row for row in rows[:ROWS_SAMPLED] if not self.is_bare(row)]
        self.has_bare_inputs = (
            self.is_bare(rows[0])
            and not _corner(first.header, columns)
            and any("0" in row.cells for row in marked)
            and all(row.cell(c) for row in marked for c in columns.numeric)
        )

    def is_bare(self, row: Row) -> bool:
        """Whether a row has no marks and no hand, and so need not be a candidate."""
        return len(row.cells) <= self.columns.start and not row.has_hand

    def role(self, position: int, block: Block) -> Role:
        """The role of the row at this position, which would continue this block."""
        row, columns = self.rows[position], self.columns
        is_first = not block.candidates
        if is_first and is_class_row(row, block.header):
            return "classes"
        if is_first and _abbreviates(row, block):
            return "abbreviations"
        if _is_header(row, self.first):
            return "header"
        role = self._role_of_numbers(position, block)
        if role is None and columns.input is None:
            role = self._role_in_print(position, block)
        return role or (
            "candidate" if row.cell(columns.output) else self._role_of_rest(position, block)
        )

    def _below(self, position: int) -> Row:
        return self.rows[position + 1] if position + 1 < len(self.rows) else _END

    def _stands_apart(self, position: int) -> bool:
        """Whether an empty row precedes this one, in a table that is not spaced throughout."""
        gap = self.rows[position].number - self.rows[position - 1].number
        return position > 0 and gap > self.spacing

    def _role_of_numbers(self, position: int, block: Block) -> Role | None:
        """The role of a row whose numbers are weights or the like, and not violations."""
        row, below, columns = self.rows[position], self._below(position), self.columns
        form, label, is_first = row.cell(columns.output), block.label(row), not block.candidates
        is_candidate = bool(form and row.cell(columns.input)) or row.cell(columns.frequency) == "1"
        if is_candidate or row.has_hand or not _has_values(row, columns):
            return None
        # A short label such as "mu" could as well be a form, so its row must look like weights.
        is_named = any(len(c) > 2 and kind_of_values(c) for c in row.cells[: columns.start])
        if is_named and (is_first or below is _END or not form):
            return "values"
        if columns.input is None and _INPUT.match(label):  # The weights stand beside the input.
            opens = is_first and not _corner(block.header, columns)
            opens = opens or any(_INPUT.match(block.label(r)) for r in block.values)
            if opens and not _INPUT.match(block.label(below)):
                return "input"
        if is_first:
            rest = self.rows[position + 1 : position + ROWS_SAMPLED]
            return "values" if _is_values(row, rest, block) else None
        is_repeat = bool(block.values) and not label and self._stands_apart(position)
        return "values" if is_repeat and below.cell(columns.input) else None

    def _role_in_print(self, position: int, block: Block) -> Role | None:
        """The role of an input or caption that stands in the column of the candidates."""
        row, below = self.rows[position], self._below(position)
        label = block.label(row)
        if _UNHAPPY.search(label):
            raise InputError(
                "this tableau shows a wrong winner; put the hand on the observed one alone",
                row=row.number,
            )
        if not self.is_bare(row):
            return None
        if self.has_bare_inputs:
            return "caption" if self.is_bare(below) else "input"
        if self._is_input(row):
            return "input"
        if not block.candidates:
            return None
        is_last = below is _END or _is_header(below, self.first) or self._is_input(below)
        if is_last and (self._stands_apart(position) or _CAPTION.match(label)):
            return "caption"
        if self._stands_apart(position):
            raise InputError(
                f"{label[:40]!r} could be an input or a candidate with no violations; put an "
                "input between slashes, or take out the empty row above a candidate",
                row=row.number,
            )
        return None

    def _is_input(self, row: Row) -> bool:
        """Whether a row holds an input alone, perhaps with its number or gloss."""
        label = self.first.label(row)
        return self.is_bare(row) and bool(_INPUT.match(label) or INPUT_TITLE.match(label))

    def _role_of_rest(self, position: int, block: Block) -> Role:
        """A row with no candidate holds an input alone, or workings beside or under the data."""
        row, below, columns = self.rows[position], self._below(position), self.columns
        is_alone = row.cell(columns.input) and self.is_bare(row) and not row.cell(columns.frequency)
        if is_alone and below.cell(columns.output) and not below.cell(columns.input):
            return "input"
        is_footer = position > self.last_form and (
            self.in_sheet
            or self._stands_apart(position)
            or self.rows[position - 1].number in block.left_out[-1:]
            or bool(block.values and not row.cell(columns.start))
        )
        if is_footer or not any(
            map(row.cell, (columns.input, columns.frequency, *columns.numeric))
        ):
            return "caption"
        raise InputError("this row has no candidate", row=row.number, column=columns.output + 1)


def _abbreviates(row: Row, block: Block) -> bool:
    """Whether the row under a header belongs to it. A candidate must never pass for that."""
    columns, header = block.columns, block.header
    names = [row.cell(c) for c in columns.numeric if row.cell(c)]
    form = row.cell(columns.output)
    if not names or block.abbreviations is not _END:
        return False
    repeats = names == [header.cell(c) for c in columns.numeric]
    if not form and not row.cell(columns.input):
        is_numbering = names == [str(number) for number in range(1, len(columns.numeric) + 1)]
        return repeats or is_numbering or 2 * sum(map(cells.is_count, names)) <= len(names)
    is_titled = role_of(form) == "output" or form in ("", header.cell(columns.output))
    return (is_titled or repeats) and not any(map(cells.is_mark, names))


def _is_header(row: Row, first: Block) -> bool:
    """A header, as against a candidate with a stray word, has a known name or a /form/."""
    names = [cell for c in first.columns.numeric if (cell := row.cell(c))]
    if row.cells == first.header.cells:
        return True
    if not names or not all(map(cells.is_text, names)):
        return False
    is_known = not set(map(spelling, names)).isdisjoint(map(spelling, first.header.cells))
    return is_known or (
        first.columns.input is None and bool(cells.SLASHED.search(first.label(row)))
    )


def _has_values(row: Row, columns: Columns) -> bool:
    """Whether a row has a number, and no stars, under the constraints."""
    filled = [cell for c in columns.numeric if (cell := row.cell(c))]
    return bool(filled) and cells.is_number(filled[0]) and "*" not in "".join(filled)


def _is_values(row: Row, below: Sequence[Row], block: Block) -> bool:
    """Whether a row of numbers above the first candidate holds weights, whatever its label."""
    columns, label = block.columns, block.label(row)
    if not label:
        return True
    if columns.input is not None:  # It lacks an input or a form, and a new tableau follows.
        opening = next((r for r in below if not any(map(kind_of_values, r.cells))), _END)
        return opening.cell(columns.input) not in ("", row.cell(columns.input), *DITTOS)
    rows = [row, *takewhile(lambda other: not _is_header(other, block), below)]
    texts = [[r.cell(c) for c in columns.numeric] for r in rows if r.cell(columns.output)]
    count = len(list(takewhile(bool, texts[0]))) if len(texts) > 1 else 0
    if count < 2 or any(texts[0][count:]):
        return False
    numbers = np.nan_to_num([list(map(cells.violations_or_nan, line)) for line in texts])
    weights, marks, rest = numbers[0, :count], numbers[1:, :count], numbers[1:, count:]
    is_heavy = weights.max() > np.abs(marks).max()
    if is_heavy and any(is_weighted_sum(column, marks, weights) for column in rest.T):
        return True
    is_title = len(label) > 3 and label.istitle() and not block.label(rows[1])[:1].isupper()
    is_unlike_marks = (np.any(weights % 1) and not np.any(marks % 1)) or (
        weights.min() > 0
        and (
            is_title
            or marks.max() <= 0 > marks.min()
            or weights.max() >= 10 * max(1, marks.max())
            or (weights.min() >= max(2, marks.max()) and count > 2)
            or any("*" in text for line in texts for text in line)
        )
    )
    if kind_of_values(label) and (is_unlike_marks or not rest.size):
        return True
    if is_unlike_marks:
        raise InputError(
            f"{label[:40]!r} could be a candidate or a row of weights; label the weights "
            "'weights', or move the candidate down",
            row=row.number,
        )
    return False
