"""The role of each row under a header: candidate, input, weights, caption and so on."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import pairwise, takewhile, zip_longest
from typing import Literal

import numpy as np

from otsolve.formats import cells
from otsolve.formats.grids import ROWS_SAMPLED, Grid, Row, cell_values, column_cells
from otsolve.formats.labels import DITTOS, is_class_row
from otsolve.formats.tables.forms import find_columns
from otsolve.formats.tables.harmony import is_weighted_sum
from otsolve.formats.tables.titles import INPUT_TITLE, kind_of_values, names_values, role_of
from otsolve.utils.arrays import Floats
from otsolve.utils.errors import InputError

Role = Literal["header", "abbreviations", "classes", "values", "input", "candidate", "caption"]

_CAPTION = re.compile(r"(?:[Tt]ableau|Table)\s*\(?\d|\(\d+[a-z]?\) |Source:|Note:|.*(?:>>|≫)")
_UNHAPPY = re.compile("[☹💣😞🙁]")
_NO_ROW = Row(0, [])


class HeadedTable:
    """A header and the rows that go with it, sorted by their roles.

    ``headers`` has the numbers of the rows that repeat the header, and ``chosen`` the roles that
    the user gave to columns. The rows ``above`` the header are titles or weights.
    """

    def __init__(
        self,
        grid: Grid,
        above: list[Row],
        header: Row,
        body: list[Row],
        headers: set[int],
        chosen: Mapping[int, str],
    ) -> None:
        self.grid, self.chosen, self._headers = grid, chosen, headers
        self.header = header
        sample = [r for r in body[:ROWS_SAMPLED] if not self._has_names(r)] or body[:1]
        if not sample:
            raise InputError("there are no candidates under the header", row=self.header.number)
        width = max(len(header.cells), *[len(own) for _, own in body], max(chosen, default=0) + 1)
        self.columns = columns = find_columns(self.header, sample, width, chosen)
        self._rows = self._with_overt_forms(body)
        titled = filter(header.cell, columns.numeric)
        self._named_columns = [c for c in titled if role_of(header.cell(c)) != "frequency"]
        self._spacing = min(
            b.number - a.number for a, b in pairwise([header, *body[: ROWS_SAMPLED - 1]])
        )

        self.abbreviations = self.classes = _NO_ROW
        self.inputs: list[str] = []
        """For each candidate, the input that it opens or repeats, or "" if it names none."""
        self.starts = {0}
        """The positions of the candidates that come first under a header."""
        self.values: dict[int, dict[str, Row]] = {}
        """Rows of weights and the like, by the next candidate's position and then by kind."""
        self.left_out = [row.number for row in above if not self._has_numbers(row)]
        for row in filter(self._has_numbers, above):
            self._add_values(row)
        self.candidates = self._sort_rows()
        if len(self.candidates) in self.starts:
            raise InputError("there are no candidates under the header", row=self.header.number)
        if closing := self.values.pop(len(self.candidates), None):
            self.values.setdefault(0, {}).update(closing)

    def numbers(self, columns: list[int], parse: Callable[..., float]) -> Floats:
        """The values of the candidates' cells, with NaN for each that ``parse`` refuses."""
        signs = self.grid.separators
        return cell_values(self.candidates, columns, lambda cell: cells.or_nan(parse, cell, signs))

    def _sort_rows(self) -> list[Row]:
        """Record what each other row says, and return the candidates."""
        columns, header, last = self.columns, self.header, len(self._rows) - 1
        input, candidates = self._header_input(header), list[Row]()
        inputs, forms = (column_cells(self._rows, c) for c in (columns.input, columns.output))
        for position, row in enumerate(self._rows):
            is_first, end = len(candidates) in self.starts, row.cells[-1]
            # Amid a table with a column of inputs, a form and a final count show a candidate.
            is_amid = columns.input is not None and not is_first and position < last
            if is_amid and forms[position] and cells.is_count(end) and end != self.header.cells[-1]:
                role = "candidate"
            else:
                role = self._role(position, header, is_first)
            if role == "candidate":
                candidates.append(row)
                self.inputs.append(inputs[position] or input)
                input = ""
            elif role == "header":
                header, input = row, self._header_input(row)
                self.starts.add(len(self.inputs))
            elif role == "input":
                input = row.cell(columns.input) or INPUT_TITLE.sub("", self._label(row))
            elif role == "abbreviations":
                self.abbreviations = row
            elif role == "classes":
                self.classes = row
            elif role == "caption":
                self.left_out.append(row.number)
            if role in ("values", "input") and self._has_numbers(row):
                self._add_values(row)
        return candidates

    def _role(self, position: int, header: Row, is_first: bool) -> Role:
        """The role of a row. It ``is_first`` if no candidate stands between it and its header."""
        row = self._rows[position]
        if is_first and is_class_row(row, header):
            return "classes"
        if is_first and self._holds_abbreviations(row):
            return "abbreviations"
        if row.number in self._headers:
            return "header"
        if self._has_numbers(row) and (role := self._role_of_numbers(position, header, is_first)):
            return role
        if self.columns.input is None and (role := self._role_in_print(position, is_first)):
            return role
        return "candidate" if row.cell(self.columns.output) else self._role_without_form(position)

    def _role_of_numbers(self, position: int, header: Row, is_first: bool) -> Role | None:
        """The role of a row whose numbers are weights or the like; None if they are violations."""
        row, below, columns = self._rows[position], self._at(position + 1), self.columns
        form, label = row.cell(columns.output), self._label(row)
        if row.has_hand or (form and row.cell(columns.input)):
            return None
        if names_values(row) and (is_first or below is _NO_ROW or not form):
            return "values"
        if not label:
            opens = bool(self.values and below.cell(columns.input)) and self._follows_gap(position)
            return "values" if is_first or opens else None
        if columns.input is not None:  # It lacks an input or a form, and a new tableau follows.
            rest = (r for r in self._rows[position + 1 : position + 9] if not names_values(r))
            next_input = next(rest, _NO_ROW).cell(columns.input)
            opens = next_input not in ("", row.cell(columns.input), *DITTOS)
            return "values" if is_first and opens else None
        is_input = cells.INPUT.match(label) and not cells.INPUT.match(self._label(below))
        if is_input and not self._header_input(header) and (is_first or self.values):
            return "input"  # The weights stand beside it.
        return "values" if is_first and self._is_weights_in_print(position) else None

    def _is_weights_in_print(self, position: int) -> bool:
        """Whether the first row of a printed tableau holds weights, under an unknown label."""
        row, below = self._rows[position], self._rows[position + 1 : position + ROWS_SAMPLED]
        rest = [*takewhile(lambda r: not self._has_names(r), below)]
        texts = [[r.cell(c) for c in self._named_columns] for r in (row, *rest)]
        count = len(list(takewhile(bool, texts[0])))
        if not rest or count < 2 or any(texts[0][count:]):
            return False
        numbers = np.nan_to_num(
            [[cells.or_nan(cells.violations, c) for c in line] for line in texts]
        )
        weights, marks, figures = numbers[0, :count], numbers[1:, :count], numbers[1:, count:]
        is_heavy = weights.max() > np.abs(marks).max()
        has_harmony = is_heavy and any(is_weighted_sum(c, marks, weights) for c in figures.T)
        label = self._label(row)
        is_unlike_marks = (np.any(weights % 1) and not np.any(marks % 1)) or (
            weights.min() > 0
            and (
                (len(label) > 3 and label.istitle() and not self._label(rest[0])[:1].isupper())
                or marks.max() <= 0 > marks.min()
                or weights.max() >= 10 * max(1, marks.max())
                or (weights.min() >= max(2, marks.max()) and count > 2)
                or any("*" in text for line in texts for text in line)
            )
        )
        if kind_of_values(label):
            return bool(has_harmony or is_unlike_marks or not figures.size)
        if has_harmony != is_unlike_marks:  # Either sign alone may come by chance.
            raise InputError(
                f"{label[:40]!r} could be a candidate or a row of weights; label the weights "
                "'weights', or move the candidate down",
                row=row.number,
            )
        return bool(has_harmony)

    def _role_in_print(self, position: int, is_first: bool) -> Role | None:
        """In a table with no column of inputs, "input" or "caption" if the row is one, or None."""
        row, below = self._rows[position], self._at(position + 1)
        label = self._label(row)
        if _UNHAPPY.search(label):
            raise InputError(
                "this tableau shows a wrong winner; put the hand on the observed one alone",
                row=row.number,
            )
        if not self._is_bare(row):
            return None
        if self._has_bare_inputs:
            return "caption" if self._is_bare(below) else "input"
        if self._is_input(row):
            return "input"
        is_last = below is _NO_ROW or below.number in self._headers or self._is_input(below)
        if is_last and not is_first and (self._follows_gap(position) or _CAPTION.match(label)):
            return "caption"
        if self._follows_gap(position) and not is_first:
            raise InputError(
                f"{label[:40]!r} could be an input or a candidate with no violations; put an "
                "input between slashes, or take out the empty row above a candidate",
                row=row.number,
            )
        return None

    def _role_without_form(self, position: int) -> Role:
        """The role of a row that has no form: "input", or "caption" for notes and totals."""
        row, below, columns = self._rows[position], self._at(position + 1), self.columns
        is_alone = row.cell(columns.input) and self._is_bare(row)
        if is_alone and below.cell(columns.output) and not below.cell(columns.input):
            return "input"
        # A row of counts alone is rather a candidate whose form is missing.
        has_only_counts = all(c.isdecimal() or "*" in c for c in row.cells if c)
        is_footer = position > self._last_form and (
            (self.grid.name and not has_only_counts)
            or self._follows_gap(position)
            or self._rows[position - 1].number in self.left_out[-1:]
            or (self.values and not any(map(row.cell, self._named_columns[:1])))
        )
        if is_footer or not any(
            map(row.cell, (columns.input, columns.start, *self._named_columns))
        ):
            return "caption"
        raise InputError("this row has no candidate", row=row.number, column=columns.output + 1)

    @cached_property
    def _has_bare_inputs(self) -> bool:
        """Whether rows without marks are inputs, as one opens a table that writes its zeros."""
        marked = [row for row in self._rows[:ROWS_SAMPLED] if not self._is_bare(row)]
        return (
            self._is_bare(self._rows[0])
            and not self._header_input(self.header)
            and any("0" in row.cells for row in marked)
            and all(row.cell(c) for row in marked for c in self._named_columns)
        )

    @cached_property
    def _last_form(self) -> int:
        return max((i for i, r in enumerate(self._rows) if r.cell(self.columns.output)), default=-1)

    def _at(self, position: int) -> Row:
        return self._rows[position] if position < len(self._rows) else _NO_ROW

    def _label(self, row: Row) -> str:
        """The text of a row's cells before the columns of numbers."""
        return " ".join(filter(None, row.cells[: self.columns.start]))

    def _header_input(self, header: Row) -> str:
        """The input that a header holds above its candidates, as in print."""
        parts = header.cells[: self.columns.output + 1] if self.columns.input is None else []
        corner = " ".join(cell for cell in parts if cell and not re.fullmatch(cells.ITEM, cell))
        corner = INPUT_TITLE.sub("", corner)
        return "" if role_of(corner) == "output" and "/" not in corner else corner

    def _follows_gap(self, position: int) -> bool:
        """Whether an empty row precedes this one, in a table that is not spaced throughout."""
        return self._rows[position].number - self._rows[max(position - 1, 0)].number > self._spacing

    def _is_bare(self, row: Row) -> bool:
        """Whether a row has no marks and no hand, and so need not be a candidate."""
        return len(row.cells) <= self.columns.start and not row.has_hand

    def _is_input(self, row: Row) -> bool:
        """Whether a row holds an input alone, perhaps with its number or gloss."""
        label = self._label(row)
        return self._is_bare(row) and bool(cells.INPUT.match(label) or INPUT_TITLE.match(label))

    def _has_names(self, row: Row) -> bool:
        return row.number in self._headers or is_class_row(row, self.header)

    def _has_numbers(self, row: Row) -> bool:
        """Whether a row has a number, and no stars, under the constraints."""
        filled = [cell for cell in map(row.cell, self._named_columns) if cell]
        return any(map(cells.is_number, filled[:2])) and "*" not in "".join(filled)

    def _holds_abbreviations(self, row: Row) -> bool:
        """Whether the row under a header has the constraints' abbreviations, or repeats them."""
        names, columns = [cell for cell in map(row.cell, self._named_columns) if cell], self.columns
        form = row.cell(columns.output)
        repeats = names == [*map(self.header.cell, self._named_columns)]
        if not names or self.abbreviations.cells not in ([], row.cells):
            return False
        if not form and not row.cell(columns.input):
            is_numbering = names == [str(n + 1) for n in range(len(self._named_columns))]
            return repeats or is_numbering or not self._has_numbers(row)
        is_titled = role_of(form) == "output" or form in ("", self.header.cell(columns.output))
        return (is_titled or repeats) and not any(map(cells.is_mark, names))

    def _add_values(self, row: Row) -> None:
        """Keep a row of numbers in ``values``, under the kind that its label names."""
        first = next(c for c in self._named_columns if cells.is_number(row.cell(c)))
        labels = (cell for cell in reversed(row.cells[:first]) if cell and not cells.is_count(cell))
        kind = kind_of_values(next(labels, "")) or "numbers"
        self.values.setdefault(len(self.inputs), {})[kind] = row

    def _with_overt_forms(self, body: list[Row]) -> list[Row]:
        """The rows, with each parse joined to the row of its overt form, which stands above."""
        rows, overt, output, hidden = [], _NO_ROW, self.columns.output, self.columns.hidden
        if hidden is None or all(column_cells(body, output)):
            return body
        for row, below in pairwise([*body, _NO_ROW]):
            is_step = row.cell(output) and not row.cell(hidden) and len(row.cells) <= hidden + 2
            if is_step and below.cell(hidden) and not below.cell(output):
                overt = row
                continue
            if row.cell(output) or row.cell(self.columns.input):
                overt = Row(row.number, row.cells[:hidden])
            elif row.cell(hidden):
                pairs = zip_longest(row.cells, overt.cells, fillvalue="")
                row = Row(row.number, [own or shared for own, shared in pairs])
            rows.append(row)
        return rows
