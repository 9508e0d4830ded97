"""The role of each column of a table of tableaux, from its title and its contents together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

from otsolve.core.errors import InputError
from otsolve.formats import cells
from otsolve.formats.grids import ROWS_SAMPLED, Row
from otsolve.formats.labels import DITTOS, folded, is_class_row
from otsolve.formats.tables.titles import (
    ColumnOptions,
    ambiguous,
    kind_of_values,
    role_of,
    suggests_constraint,
    suggests_frequency,
)

INPUT_TITLE = re.compile(r"^input\s*:\s*(?=\S)", re.IGNORECASE)
_POINTER = re.compile(rf"{cells.ITEM}?\s*{cells.HAND}?\s*{cells.ITEM}?")
# These number the rows only before the candidates: after them, ID is Ident.
_NUMBERING = ("", "id", "no", "nr", "num", "number", "row", "line", "index", "item", "unnamed0")


@dataclass(frozen=True)
class Columns:
    """Where each role stands, counting from 0."""

    output: int
    numeric: list[int]
    """The constraints, and any columns derived from them, which only their numbers tell apart."""
    input: int | None
    """None if each input stands above its candidates, as in print, or if there are no inputs."""
    frequency: int | None
    hidden: int | None
    tableau: int | None
    """A column that numbers the tableaux, and so parts those that share an input."""
    pointers: list[int]
    """Columns of pointing hands, and of letters such as ``a.`` that number the candidates."""
    left_out: list[int]

    @cached_property
    def start(self) -> int:
        """The first numeric column after the candidates."""
        return next((c for c in self.numeric if c > self.output), self.output + 1)


@dataclass
class _Column:
    """A column's title, a sample of its cells, and its role once that is known."""

    position: int
    title: str
    sample: list[str]
    role: str | None = None

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.sample if cell]

    @cached_property
    def has_text(self) -> bool:
        """Whether most of its cells are words, and neither numbers nor marks."""
        return 2 * sum(map(cells.is_text, self.filled)) > len(self.filled)

    @cached_property
    def has_winner_marks(self) -> bool:
        return self.has_text and all(map(cells.is_winner_mark, self.filled))

    @cached_property
    def has_stars(self) -> bool:
        return any("*" in cell or "!" in cell for cell in self.filled if cells.is_mark(cell))

    @cached_property
    def numbers(self) -> list[float]:
        return [abs(n) for n in map(cells.violations_or_nan, self.filled) if n == n]

    @cached_property
    def is_whole(self) -> bool:
        return all(n.is_integer() for n in self.numbers)

    @property
    def is_padded(self) -> bool:
        return any(map(cells.shows_decimals, self.filled))

    @cached_property
    def repeats(self) -> bool:
        """Whether a cell is blank or repeats the one above, as inputs do and candidates do not."""
        return any(cell in ("", above, *DITTOS) for above, cell in pairwise(self.sample))


def find_columns(header: Row, body: Sequence[Row], options: ColumnOptions) -> Columns:
    """Give each column a role: first as the user says, then by title, contents and position."""
    sample = _candidate_sample(header, body)
    chosen = options.roles(header)
    width = max(len(header.cells), max(len(row.cells) for row in body), max(chosen, default=0) + 1)
    table = []
    for position in range(width):
        title = header.cell(position)
        column = _Column(position, title, [row.cell(position) for row in sample])
        if not column.filled and (not title or role_of(title)) and len(body) > ROWS_SAMPLED:
            rest = (row.cell(position) for row in body[ROWS_SAMPLED:])
            column = _Column(position, title, list(islice(filter(None, rest), ROWS_SAMPLED)))
        column.role = chosen.get(position)
        table.append(column)
    _assign_pointers(table, sample)
    output = _assign_forms(table, header, sample)
    _assign_labels(table, output, header)
    if not _having(table, "frequency"):
        has_hands = any(row.has_hand for row in sample) or any(
            cell.endswith(cells.HANDS_AFTER) or re.match(cells.HAND, cell) for cell in output.filled
        )
        above = (row for row in body[:3] if row.number < sample[0].number)
        weighted = (r.first_filled for r in above if cells.is_number(r.cell(r.first_filled)))
        _assign_frequency(table, output, header, has_hands, max(weighted, default=0))
    for hidden in _having(table, "hidden"):  # Figures before the parses belong to the overt forms.
        for column in _having(table[output.position : hidden.position], None):
            if not column.is_whole and not suggests_constraint(column.title):
                column.role = "ignore"

    def positions(*roles: str | None) -> list[int]:
        return [column.position for column in _having(table, *roles)]

    def position_of(role: str) -> int | None:
        return next(iter(positions(role)), None)

    return Columns(
        output.position,
        [c.position for c in _having(table, None, "constraint") if c.title or c.filled],
        position_of("input"),
        position_of("frequency"),
        position_of("hidden"),
        position_of("tableau"),
        positions("pointer"),
        [c.position for c in _having(table, "ignore") if c.title or c.filled],
    )


def _having(table: Sequence[_Column], *roles: str | None) -> list[_Column]:
    return [column for column in table if column.role in roles]


def _candidate_sample(header: Row, body: Sequence[Row]) -> list[Row]:
    """The first rows, without those that are plainly headers, captions or weights."""
    rows = [row for row in body[:ROWS_SAMPLED] if not is_class_row(row, header)]
    counts = [{c for c, cell in enumerate(r.cells) if cell and cells.is_count(cell)} for r in rows]
    counted = {c for c in set().union(*counts) if c > header.first_filled or c > 2}
    sample: list[Row] = []
    for row, own, below in zip(rows, counts, [*rows[1:], None], strict=False):
        last = len(row.cells) - 1
        is_header = not own and (
            any(cells.is_text(row.cell(c)) for c in counted if header.cell(c))
            or (last > 1 and row.cells[last].casefold() == header.cell(last).casefold())
        )
        # Abbreviations and weights stand at the top, indented or under a label of their own.
        is_extra = below is not None and (
            row.first_filled > below.first_filled + 1
            or (bool(own) and row.first_filled == min(own) > below.first_filled)
            or any(len(cell) > 2 and kind_of_values(cell) for cell in row.cells)
        )
        if not is_header and not (is_extra and not sample and not row.has_hand):
            sample.append(row)
    return sample or rows


def _assign_pointers(table: list[_Column], sample: Sequence[Row]) -> None:
    """Find the hands. Forms too can look like ``(a)``, so letters count only if they run a, b."""
    rows = [row for row in sample if len(row.cells) > 1]
    for column in _having(table, None):
        found = [row.cell(column.position) for row in rows]
        if not all(map(_POINTER.fullmatch, found)):
            continue
        # Under a constraint's name, a tick means no violation.
        is_named = column.position > 0 and column.title and not role_of(column.title)
        has_hand = any(
            re.search(cells.HAND, c) for c in found if not (is_named and cells.is_count(c))
        )
        is_otsoft = column.position < 2 and not table[0].title
        is_otsoft = is_otsoft and all(cells.is_mark(row.cell(2)) for row in rows)
        is_lettered = [folded(cell) for cell in found[:2]] in (["a", "b"], ["1", "2"])
        if has_hand or (is_lettered and column.position < 4 and not is_otsoft and not is_named):
            column.role = "pointer"


def _assign_forms(table: list[_Column], header: Row, sample: Sequence[Row]) -> _Column:
    """Find the columns of inputs, candidates and parses, and return that of the candidates."""
    both_titled = {"input", "output"} <= {c.role or role_of(c.title) for c in table}
    for column in _having(table, None):
        role = role_of(column.title)
        if role in ("input", "output", "hidden", "tableau") and not _having(table, role):
            # Among the constraints, a column of numbers is one of them whatever it is called.
            is_early = not any(
                suggests_constraint(c.title) or (c.role or role_of(c.title)) == "frequency"
                for c in table[: column.position]
            )
            if (both_titled and is_early) or (column.has_text and (both_titled or is_early)):
                column.role = role
    forms = _leading_forms(table)
    if not forms and not _having(table, "output"):
        for column in _having(table, "hidden"):  # With no overt forms, the parses are candidates.
            column.role = "output"
    inputs, outputs = _having(table, "input"), _having(table, "output")
    if inputs and not outputs and not forms and not inputs[0].repeats:
        inputs[0].role, inputs, outputs = "output", [], inputs  # "Input" over the candidates
    if outputs:
        forms = [c for c in forms if c.position < outputs[0].position]
    elif not forms:
        raise InputError("found no column of candidates", row=header.number)
    if not inputs and forms and (outputs or not _is_printed(forms, header, sample)):
        slashed = [c for c in forms if all(map(cells.SLASHED.search, c.filled))]
        inputs = slashed if len(slashed) == 1 and (outputs or forms[-1:] != slashed) else forms[:1]
        if inputs != slashed and len(forms) + len(outputs) > 2 and forms[1].repeats:
            raise ambiguous(header, forms[0].position, "the inputs or a label", "input", "ignore")
        _check_inputs(inputs[0], forms[-1], header, sample)
        inputs[0].role = "input"
        forms = [c for c in forms if c.position > inputs[0].position]
    if not outputs:
        outputs = [c for c in forms if _varies(c, inputs[0])] if inputs else forms[:1]
        if len(outputs) > 1:
            raise ambiguous(
                header, outputs[0].position, "the candidates or not", "output", "ignore"
            )
        outputs = outputs or forms[-1:]
        outputs[0].role = "output"
    return outputs[0]


def _leading_forms(table: list[_Column]) -> list[_Column]:
    """The columns without a role that hold forms or other words, and stand before the numbers."""
    used = [c for c in _having(table, None, "input", "output") if c.filled]
    used = [c for c in used if c.role or role_of(c.title) != "remark" or not c.position]
    if len(used) > 1 and _numbers_rows(used[0]) and used[1].has_text and not used[0].role:
        used = used[1:] if len(used) > 2 and (used[2].has_text or used[1].title) else used
    forms = used[:1]
    for column in used[1:]:
        if len(forms) == 1 and not column.has_text and not column.role:
            # Forms may be digits, as stress patterns are, where the titles leave no doubt.
            after = table[column.position + 1 : column.position + 2]
            is_form = (
                len(column.filled) == len(column.sample)
                and (forms[0].repeats or not suggests_frequency(column.title) or not forms[0].title)
                and not cells.SLASHED.search(forms[0].title)
                and all(not c.title or role_of(c.title) == "frequency" for c in after)
                and not suggests_constraint(column.title)
            )
        else:
            is_form = bool(column.role) or (
                column.has_text
                and column.position <= forms[-1].position + 2
                and not suggests_constraint(column.title)
                and (len(forms) == 1 or not column.has_winner_marks)
            )
        if not is_form:
            break
        forms.append(column)
    return [column for column in forms if not column.role]


def _numbers_rows(column: _Column) -> bool:
    return (
        len(column.filled) > 1
        and all(map(str.isdecimal, column.filled))
        and all(b == a + 1 for a, b in pairwise(column.numbers))
    )


def _is_printed(forms: list[_Column], header: Row, sample: Sequence[Row]) -> bool:
    """Whether the first column of forms holds the candidates, so that none holds the inputs."""
    first = forms[0]
    forms_in_rows = [
        row.cell(first.position) for row in sample if len(row.cells) > first.position + 1
    ]
    repeats = _Column(0, "", forms_in_rows).repeats
    if len(forms) == 1:
        if repeats and not first.title:
            raise InputError(
                "expected columns of inputs, candidates and frequencies before the constraints",
                row=header.number,
            )
        return True
    corner = " ".join(header.cells[: first.position + 1]).strip()
    if any(re.match(rf"{cells.ITEM}?\s*{cells.HAND}", cell) for cell in first.filled):
        return not any(map(_POINTER.fullmatch, first.filled)) and not repeats
    if repeats or len(forms_in_rows) < 2:
        return False
    if cells.SLASHED.search(corner) or INPUT_TITLE.match(corner):
        return True
    if forms[1].title and len(forms_in_rows) == len(sample):
        raise ambiguous(header, first.position, "the inputs or the candidates", "input", "output")
    return False


def _check_inputs(inputs: _Column, forms: _Column, header: Row, sample: Sequence[Row]) -> None:
    """A column of hands with some other sign among them must not pass for the inputs."""
    in_print = not inputs.title and cells.SLASHED.fullmatch(forms.title)
    if in_print or any(re.fullmatch(cells.HAND, cell) for cell in inputs.filled):
        row = next((r for r in sample if not _POINTER.fullmatch(r.cell(inputs.position))), header)
        raise InputError(
            f"{row.cell(inputs.position)[:40]!r} is no sign that is known here; put ☞ or -> "
            "before the observed winner, and nothing before the other candidates",
            row=row.number,
            column=inputs.position + 1,
        )


def _varies(column: _Column, inputs: _Column) -> bool:
    """Whether a column changes within some tableau, as the candidates do and a gloss does not."""
    rows = pairwise(zip(inputs.sample, column.sample, strict=False))
    return any(
        input in ("", input_above, *DITTOS) and cell not in ("", cell_above)
        for (input_above, cell_above), (input, cell) in rows
    )


def _assign_labels(table: list[_Column], output: _Column, header: Row) -> None:
    """Leave out the columns of words, those that number the rows, and workings to the right."""
    names: set[str] = set()
    is_past_gap = False
    for column in _having(table, None):
        title, role = column.title, role_of(column.title)
        is_first = not names and column.position > output.position
        if column.position < output.position:
            is_data = role == "frequency" or suggests_constraint(title)
            is_label = column.has_text or role == "remark" or _numbers_rows(column)
            is_label = folded(title) in _NUMBERING or (is_label and not is_data)
            if not is_label and not is_data:
                readings = "a constraint or a label"
                raise ambiguous(header, column.position, readings, "constraint", "ignore")
        elif column.has_winner_marks:
            is_label = False
        elif role == "remark":
            is_label = not column.filled or not all(map(cells.is_mark, column.filled))
        else:
            is_label = column.has_text and not suggests_constraint(title)
            is_label = is_label and not (title and any(map(cells.is_count, column.filled)))
            is_label = is_label or folded(title) == "tabprob"
            is_label = is_label or (is_past_gap and (not title or title in names))
        if is_label:
            is_parse = (
                column.has_text
                and not _having(table, "hidden")
                and not any(
                    form and parse
                    for form, parse in zip(output.sample, column.sample, strict=False)
                )
            )
            is_parse = is_parse and is_first and len(column.filled) >= len(output.filled)
            column.role = "hidden" if is_parse else "ignore"
        elif title and column.position > output.position and not suggests_frequency(title):
            names.add(title)
        is_past_gap = is_past_gap or (bool(names) and not title and not column.filled)


def _assign_frequency(
    table: list[_Column], output: _Column, header: Row, has_hands: bool, first_weight: int
) -> None:
    """Find the frequencies or winners' marks: by a plain title, or else where they usually stand.

    A title that could also be a constraint's needs contents that violations would not have,
    or a place before the column ``first_weight``, where a row of weights begins.
    """
    free = [c for c in _having(table, None, "constraint") if c.title or c.filled]
    after = [c for c in free if c.position > output.position]
    if after and not after[0].title and not after[0].role:
        after[0].role = "frequency"
        return
    is_computed = any(not c.is_whole or c.is_padded for c in after[1:])
    for column in free:
        if column.role or column.has_stars or role_of(column.title) != "frequency":
            continue
        is_predicted = folded(column.title) in ("prob", "probability", "observed")
        if is_predicted and column in after[1:] and (has_hands or is_computed):
            continue  # Perhaps derived; its numbers will show.
        is_among = column in after[1:-1] and folded(column.title) not in ("frequency", "winner")
        if is_among and not _is_unlike_violations(column, after):
            raise _frequency_or_constraint(header, column)
        column.role = "frequency"
        return
    for column in () if has_hands else (*after[:1], *after[1:][-1:]):
        if column.role or column.has_stars or not column.title or suggests_constraint(column.title):
            continue
        is_named, is_unlike = suggests_frequency(column.title), _is_unlike_violations(column, after)
        if column is after[0]:
            # In "input, output, count, Max, Dep", small letters set the titles apart.
            is_small = [c.title.islower() for c in after if c.is_whole or c is column]
            is_sure = is_unlike or (
                is_named and is_small[0] and is_small.count(True) == 1 < len(is_small)
            )
            is_sure = is_sure or (is_named and column.position < first_weight)
            is_sure = is_sure or any(c.position > column.position for c in _having(table, "hidden"))
            corner = " ".join(header.cells[: column.position])
            is_printed = not _having(table, "input") and (
                cells.SLASHED.search(corner) or not is_named
            )
            is_likely = not is_printed and (is_named or not any(c.has_stars for c in after))
        else:
            is_sure = column.has_winner_marks or (is_named and is_unlike and not is_computed)
            is_likely = (is_named or is_unlike) and not is_computed
        if _is_blank(table[output.position + 1]) and not (is_named and column is after[0]):
            continue  # The frequencies have their own column, which is empty.
        if is_sure:
            column.role = "frequency"
            return
        if is_likely:
            raise _frequency_or_constraint(header, column)


def _is_unlike_violations(column: _Column, columns: Sequence[_Column]) -> bool:
    """Whether a column has winners' marks, fractions or large numbers, as the others do not."""
    others = [c for c in columns if c is not column and c.is_whole]
    largest = max(column.numbers, default=0)
    return (
        column.has_winner_marks
        or any(cell.endswith("%") for cell in column.filled)
        or (not column.is_whole and bool(others))
        or (largest >= 10 and all(largest > 2 * n for c in others for n in c.numbers))
    )


def _frequency_or_constraint(header: Row, column: _Column) -> InputError:
    readings = "the frequencies or a constraint"
    return ambiguous(header, column.position, readings, "frequency", "constraint")


def _is_blank(column: _Column) -> bool:
    return not column.title and not column.filled
