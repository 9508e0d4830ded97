"""The role of each row of a table of tableaux: header, weights, input, candidate or caption."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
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
    spacing = min(below.number - row.number for row, below in pairwise([header, *body]))
    for position, row in enumerate(body):
        role = _role(body, position, blocks, spacing, in_sheet=bool(grid.name))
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
            block.values.append(row)
        else:
            block.left_out.append(row.number)
    for block in blocks:
        if not block.candidates:
            raise InputError("there are no candidates under the header", row=block.header.number)
    return blocks


def _corner(header: Row, columns: Columns) -> str:
    """The input that a header holds above its candidates, as in print."""
    if columns.input is not None:
        return ""
    corner = INPUT_TITLE.sub("", " ".join(filter(None, header.cells[: columns.output + 1])))
    return "" if role_of(corner) == "output" and "/" not in corner else corner


def _with_overt_forms(body: list[Row], columns: Columns) -> list[Row]:
    """Flatten a staircase: give each parse the cells of the overt form that stands above it."""
    rows, overt = [], _END
    for row, below in pairwise([*body, _END]):
        if row.cell(columns.output):
            overt = row
            is_step = not row.cell(columns.hidden) and len(row.cells) <= columns.start
            if is_step and below.cell(columns.hidden) and not below.cell(columns.output):
                continue
        elif row.cell(columns.hidden) and not row.cell(columns.input):
            merged = [row.cell(c) or overt.cell(c) for c in range(columns.start)]
            row = Row(row.number, merged + row.cells[columns.start :])
            if columns.input is not None:  # Only the first parse opens the tableau.
                overt = Row(0, [*merged[: columns.input], "", *merged[columns.input + 1 :]])
        rows.append(row)
    return rows


def _role(
    body: list[Row], position: int, blocks: list[Block], spacing: int, in_sheet: bool
) -> Role:
    row, block = body[position], blocks[-1]
    columns, start = block.columns, block.columns.start
    form, is_printed = row.cell(columns.output), columns.input is None
    is_last = position == len(body) - 1
    if form and block.candidates and not is_printed and not is_last:
        if row.cell(start) != blocks[0].header.cell(start) and not cells.is_text(row.cell(start)):
            return "candidate"  # The bulk of a large table ends here.
    below = _END if is_last else body[position + 1]
    label, is_first = block.label(row), not block.candidates
    if is_first and is_class_row(row, block.header):
        return "classes"
    if is_first and _abbreviates(row, block):
        return "abbreviations"
    if _is_header(row, blocks[0]):
        return "header"
    if _has_values(row, columns) and not row.has_hand:
        # A short label such as "mu" could as well be a form, so its row must look like weights.
        is_named = any(len(cell) > 2 and kind_of_values(cell) for cell in row.cells[:start])
        is_candidate = bool(form and row.cell(columns.input)) or row.cell(columns.frequency) == "1"
        if is_named and not is_candidate and (is_first or is_last or not form):
            return "values"
        if is_first and is_printed and _INPUT.match(label) and not _corner(block.header, columns):
            if not _INPUT.match(block.label(below)):
                return "input"
        if is_first and not is_candidate and _is_values(row, body, position, block):
            return "values"
        if is_printed and _INPUT.match(label) and _has_input_among_values(block):
            return "input"
    is_bare = len(row.cells) <= start and not row.has_hand
    stands_apart = position > 0 and row.number - body[position - 1].number > spacing
    if is_printed and is_bare:
        if _is_input(row, block):
            return "input"
        ends_tableau = is_last or _is_header(below, blocks[0]) or _is_input(below, block)
        if ends_tableau and not is_first and (stands_apart or _CAPTION.match(label)):
            return "caption"
        if stands_apart and not is_first:
            raise InputError(
                f"{label[:40]!r} could be an input or a candidate with no violations; put an "
                "input between slashes, or take out the empty row above a candidate",
                row=row.number,
            )
    if is_printed and _UNHAPPY.search(label):
        raise InputError(
            "this tableau shows a wrong winner; put the hand on the observed one alone",
            row=row.number,
        )
    if form:
        return "candidate"
    if row.cell(columns.input) and is_bare and not row.cell(columns.frequency):
        if below.cell(columns.output) and not below.cell(columns.input):
            return "input"
    # Sums and workings may follow the data, or run on beside it.
    is_marked = any(row.cell(c) for c in (columns.input, columns.frequency, *columns.numeric))
    is_footer = in_sheet or stands_apart or bool(block.values and not row.cell(start))
    is_footer = is_footer or body[position - 1].number in block.left_out[-1:]
    if not is_marked or (is_footer and not any(r.cell(columns.output) for r in body[position:])):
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
        is_numbering = names == [str(number) for number in range(1, len(names) + 1)]
        return repeats or is_numbering or not all(map(cells.is_count, names))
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


def _is_input(row: Row, block: Block) -> bool:
    """Whether a row holds an input alone, perhaps with its number or gloss."""
    label = block.label(row)
    is_bare = len(row.cells) <= block.columns.start and not row.has_hand
    return is_bare and bool(_INPUT.match(label) or INPUT_TITLE.match(label))


def _has_input_among_values(block: Block) -> bool:
    return any(_INPUT.match(block.label(row)) for row in block.values)


def _has_values(row: Row, columns: Columns) -> bool:
    """Whether a row has a number, and no stars, under the constraints."""
    filled = [cell for c in columns.numeric if (cell := row.cell(c))]
    return bool(filled) and cells.is_number(filled[0]) and "*" not in "".join(filled)


def _is_values(row: Row, body: Sequence[Row], position: int, block: Block) -> bool:
    """Whether a row of numbers above the first candidate holds weights, whatever its label."""
    columns = block.columns
    below = body[position + 1 : position + ROWS_SAMPLED]
    if not block.label(row):
        return True
    if columns.input is not None:  # It lacks an input or a form, and a new tableau follows.
        opening = next((r for r in below if not any(map(kind_of_values, r.cells))), _END)
        return opening.cell(columns.input) not in ("", row.cell(columns.input), *DITTOS)
    below = [r for r in below if r.cell(columns.output) and not _is_header(r, block)]
    texts = [[r.cell(c) for c in columns.numeric] for r in [row, *below]]
    numbers = np.array([list(map(cells.violations_or_nan, line)) for line in texts])
    weighted = np.array([bool(text) for text in texts[0]])
    weights, marks = numbers[0, weighted], np.nan_to_num(numbers[1:, weighted])
    if len(weights) < 2 or not below or not weighted[: len(weights)].all():
        return False
    harmonies = (numbers[1:, c] for c in np.flatnonzero(~weighted))
    if any(
        h.all() + (np.count_nonzero(h) > 1) and is_weighted_sum(h, marks, weights)
        for h in harmonies
    ):
        if kind_of_values(row.cell(columns.output)) or weights.max() > np.abs(marks).max():
            return True
    is_unlike = (
        (np.any(weights % 1) and not np.any(marks % 1))
        or (weights.min() > 0 and marks.max() <= 0 and marks.any())
        or (weights.min() > 0 and weights.max() >= 10 * max(1, marks.max()))
        or any("*" in text for line in texts for text in line)
    )
    if kind_of_values(block.label(row)) and (is_unlike or weighted.all()):
        return True
    is_capitalised = block.label(row).istitle() and not any(
        block.label(r)[:1].isupper() for r in below
    )
    is_unlike = is_unlike or (weights.min() > 0 and is_capitalised and len(block.label(row)) > 3)
    is_unlike = is_unlike or (weights.min() >= max(2, marks.max()) and len(weights) > 2)
    if is_unlike and len(weights) + 3 >= len(weighted):
        raise InputError(
            f"{block.label(row)[:40]!r} could be a candidate or a row of weights; label the "
            "weights 'weights', or move the candidate down",
            row=row.number,
        )
    return False
