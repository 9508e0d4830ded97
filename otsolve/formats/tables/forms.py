"""The roles of the columns of words: inputs, candidates, parses, pointing hands and labels."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, pairwise

from otsolve.formats import cells
from otsolve.formats.grids import Row, column_cells
from otsolve.formats.labels import DITTOS, folded
from otsolve.formats.tables.titles import (
    INPUT_TITLE,
    ambiguous,
    names_values,
    role_of,
    suggests_constraint,
)
from otsolve.utils.errors import InputError

_POINTER = re.compile(rf"{cells.ITEM}?\s*{cells.HAND}?\s*{cells.ITEM}?")
# These number the rows only before the candidates: after them, ID is Ident.
_NUMBERING = ("", "id", "no", "nr", "num", "number", "row", "line", "index", "item", "unnamed0")
_OVERT = ("sr", "surface", "surfaceform", "overt")


@dataclass(frozen=True)
class ColumnRoles:
    """The column that has each role, counting from 0."""

    input: int | None
    """None if each input stands above its candidates, as in print, or if there are no inputs."""
    output: int
    hidden: int | None
    tableau: int | None
    """A column that numbers the tableaux, and so parts those that share an input."""
    input_frequency: int | None
    """A column that says how often each input occurs, as ``tab.prob`` does."""
    pointers: list[int]
    """Columns of pointing hands, and of letters such as ``a.`` that number the candidates."""
    labels: list[int]
    numeric: list[int]
    """All the others: frequencies, constraints, and figures that are worked out from them."""

    @cached_property
    def start(self) -> int:
        """The first numeric column after the candidates."""
        return next((c for c in self.numeric if c > self.output), self.output + 1)


@dataclass
class _TextColumn:
    """A column's title, a sample of its cells, and its role once that is known."""

    position: int
    title: str
    sample: Sequence[str]
    role: str | None

    @cached_property
    def filled(self) -> list[str]:
        return list(filter(None, self.sample))

    @cached_property
    def has_words(self) -> bool:
        """Whether most of its cells are neither numbers nor marks."""
        return 2 * sum(map(cells.is_text, self.filled)) > len(self.filled)

    @property
    def has_winner_marks(self) -> bool:
        return self.has_words and all(map(cells.is_winner_mark, self.filled))

    @property
    def has_other_words(self) -> bool:
        """Whether it has words that are neither winners' marks nor under a title for numbers."""
        return self.has_words and not self.has_winner_marks and not self.has_numeric_title

    @property
    def has_numeric_title(self) -> bool:
        return suggests_constraint(self.title) or role_of(self.title) == "frequency"

    @property
    def counts_upwards(self) -> bool:
        numbers = [int(cell) for cell in self.filled if cell.isdecimal() and len(cell) < 10]
        return len(numbers) == len(self.sample) > 1 and all(
            b == a + 1 for a, b in pairwise(numbers)
        )

    @property
    def repeats(self) -> bool:
        """Whether a cell is blank or repeats the one above, as inputs do and candidates do not."""
        return any(cell in ("", above, *DITTOS) for above, cell in pairwise(self.sample))

    def varies_within(self, inputs: "_TextColumn") -> bool:
        """Whether it changes within some tableau, as the candidates do and a gloss does not."""
        rows = pairwise(zip(inputs.sample, self.sample, strict=True))
        return any(
            input in ("", input_above, *DITTOS) and cell not in ("", cell_above)
            for (input_above, cell_above), (input, cell) in rows
        )


def find_columns(
    header: Row, sample: list[Row], width: int, chosen: Mapping[int, str]
) -> ColumnRoles:
    """Give roles as the user has ``chosen``, then by title, and then by contents and position."""
    sample = _without_values(header, sample)
    table = [
        _TextColumn(c, header.cell(c), column_cells(sample, c), chosen.get(c)) for c in range(width)
    ]
    for column in _having(table, None):
        if _holds_pointers(column, header, sample):
            column.role = "pointer"
    _assign_by_title(table)
    if "output" not in chosen.values():
        _assign_overt_forms(table)
    forms = _form_columns(table, header)
    if not _having(table, "input") and (inputs := _inputs(table, forms, header, sample)):
        inputs.role = "input"
    output = _candidates(table, forms, header)
    output.role = "output"
    _assign_labels(table, output, header)
    first = {column.role: column.position for column in reversed(table)}
    return ColumnRoles(
        first.get("input"),
        output.position,
        first.get("hidden"),
        first.get("tableau"),
        first.get("input frequency"),
        [c.position for c in _having(table, "pointer")],
        [c.position for c in _having(table, "ignore") if c.title or c.filled],
        [c.position for c in _having(table, None, "frequency", "constraint")],
    )


def _having(table: Sequence[_TextColumn], *roles: str | None) -> list[_TextColumn]:
    return [column for column in table if column.role in roles]


def _without_values(header: Row, rows: list[Row]) -> list[Row]:
    """The rows without those at the top that are plainly weights or abbreviations."""

    def is_values(pair: tuple[Row, Row]) -> bool:
        row, below = pair
        indent = 0 if row.has_hand else row.first_filled - below.first_filled
        has_counts = any(map(cells.is_count, row.cells))
        return (
            names_values(row)
            or indent > (0 if cells.is_number(row.cell(row.first_filled)) else 1)
            or (not has_counts and len(row.cells) >= len(header.cells) > 3 and not row.has_hand)
        )

    return [row for row, _ in dropwhile(is_values, pairwise(rows))] + rows[-1:]


def _holds_pointers(column: _TextColumn, header: Row, sample: Sequence[Row]) -> bool:
    """Whether a column has only pointing hands, or letters that number the candidates."""
    found = [row.cell(column.position) for row in sample if len(row.cells) > 1]
    if not all(map(_POINTER.fullmatch, found)):
        return False
    if column.position and column.title and not role_of(column.title):
        # Under a constraint's name, a tick means no violation.
        return any(re.search(cells.HAND, cell) and not cells.is_count(cell) for cell in set(found))
    is_otsoft = column.position < 2 and not header.cell(0)
    is_otsoft = is_otsoft and all(cells.is_mark(row.cell(2)) for row in sample)
    is_lettered = list(map(folded, found[:2])) in (["a", "b"], ["1", "2"]) and not is_otsoft
    return is_lettered or any(re.search(cells.HAND, cell) for cell in set(found))


def _assign_by_title(table: list[_TextColumn]) -> None:
    """Give each column the role that its title names, such as ``input``.

    A constraint too may be called ``SR``. So two of three signs are needed: both inputs and
    candidates have titles, the column stands before the constraints, and it holds words.
    """
    both_titled = {"input", "output"} <= {c.role or role_of(c.title) for c in table}
    for column in _having(table, None):
        role = role_of(column.title)
        if role in ("input", "output", "hidden", "tableau") and not _having(table, role):
            is_early = not any(c.has_numeric_title for c in table[: column.position])
            if both_titled + is_early + column.has_words > 1:
                column.role = role
        elif role == "input frequency" and not _having(table, role):
            column.role = role


def _assign_overt_forms(table: list[_TextColumn]) -> None:
    """Of two columns titled as ``surface`` and ``candidate``, make the second the parses."""
    titled = [c for c in _having(table, None, "output") if role_of(c.title) == "output"]
    overt = [c for c in titled if folded(c.title) in _OVERT]
    if len(titled) != 2 or len(overt) != 1 or _having(table, "hidden"):
        return
    (heard,), (parses,) = overt, (c for c in titled if c is not overt[0])
    varies = any(map(heard.varies_within, _having(table, "input")))
    if varies and heard.sample != parses.sample and parses.has_words:
        heard.role, parses.role = "output", "hidden"


def _form_columns(table: list[_TextColumn], header: Row) -> list[_TextColumn]:
    """The columns without a role that could hold inputs or candidates: those before the numbers."""
    used = [c for c in _having(table, None, "input", "output") if c.filled]
    used = [c for c in used if role_of(c.title) != "remark" or c.role or not c.position]
    if len(used) > 2 and used[0].counts_upwards and (used[2].has_words or used[1].title):
        used = used[1:]
    used = list(dropwhile(lambda c: c.has_numeric_title and not c.has_words, used))
    forms = used[:1]
    for column in used[1:]:
        is_second = len(forms) == 1
        if column.has_words:
            is_form = column.position <= forms[-1].position + 2
            is_form = is_form and (is_second or not column.has_winner_marks)
        else:  # Candidates may be digits, as stress patterns are, between inputs and frequencies.
            after = header.cell(column.position + 1)
            is_form = is_second and all(column.sample) and (forms[0].repeats or not forms[0].title)
            is_form = is_form and (not after or role_of(after) == "frequency")
        if not column.role and (not is_form or column.has_numeric_title):
            break
        forms.append(column)
    end = min((c.position for c in _having(table, "output")), default=len(table))
    return [column for column in forms if not column.role and column.position < end]


def _inputs(
    table: list[_TextColumn], forms: list[_TextColumn], header: Row, sample: Sequence[Row]
) -> _TextColumn | None:
    """The column of inputs: the only one of /forms/ before the candidates, or else the first."""
    outputs = _having(table, "output")
    has_signs = len(forms) == 2 and not forms[0].title and cells.SLASHED.fullmatch(forms[1].title)
    if not forms or (not outputs and not has_signs and _is_printed(forms, header, sample)):
        return None
    *possible, last = forms + outputs
    slashed = [c for c in possible if all(map(cells.SLASHED.search, c.filled))]
    if len(slashed) == 1:
        return slashed[0]
    first = possible[0]
    if len(possible) > 1 and possible[1].repeats:
        raise ambiguous(header, first.position, "the inputs or a label", "input", "ignore")
    if not first.has_words and any(c.has_numeric_title for c in table[: first.position]):
        raise ambiguous(header, first.position, "the inputs or frequencies", "input", "frequency")
    in_print = not first.title and cells.SLASHED.fullmatch(last.title)
    if in_print or any(re.fullmatch(cells.HAND, cell) for cell in first.filled):
        row = next((r for r in sample if not _POINTER.fullmatch(r.cell(first.position))), header)
        raise InputError(
            f"{row.cell(first.position)[:40]!r} is no sign that is known here; put ☞ or -> "
            "before the observed winner, and nothing before the other candidates",
            row=row.number,
            column=first.position + 1,
        )
    return first


def _is_printed(forms: list[_TextColumn], header: Row, sample: Sequence[Row]) -> bool:
    """Whether the table is laid out as in print: candidates first, and no column of inputs."""
    first = forms[0]
    marked = [row.cell(first.position) for row in sample if len(row.cells) > first.position + 1]
    repeats = _TextColumn(0, "", marked, None).repeats
    if len(forms) == 1 and repeats and not first.title:
        raise InputError(
            "expected columns of inputs, candidates and frequencies before the constraints",
            row=header.number,
        )
    if len(forms) == 1 or repeats:
        return len(forms) == 1
    if any(map(cells.HAND_FIRST.match, first.filled)):
        return not any(map(_POINTER.fullmatch, first.filled))
    corner = " ".join(header.cells[: first.position + 1]).strip()
    if cells.SLASHED.search(corner) or INPUT_TITLE.match(corner):
        return True
    if forms[1].title and len(marked) == len(sample) > 1:
        raise ambiguous(header, first.position, "the inputs or the candidates", "input", "output")
    return False


def _candidates(table: list[_TextColumn], forms: list[_TextColumn], header: Row) -> _TextColumn:
    """The column of candidates: by its title, or else the one that changes within a tableau."""
    inputs = _having(table, "input")
    possible = [c for c in forms if not inputs or c.position > inputs[0].position]
    varying = [c for c in possible if c.varies_within(inputs[0])] if inputs else possible[:1]
    found = (
        _having(table, "output")
        or varying
        or possible[-1:]
        or _having(table, "hidden")  # With no overt forms, the parses are the candidates.
        or [c for c in inputs if not c.repeats]  # In print, "Input" may stand over them.
    )
    if not found:
        raise InputError("found no column of candidates", row=header.number)
    if len(found) > 1:
        raise ambiguous(header, found[0].position, "the candidates or not", "output", "ignore")
    return found[0]


def _assign_labels(table: list[_TextColumn], output: _TextColumn, header: Row) -> None:
    """Leave out the columns that are known to hold no data, and refuse any other words."""
    blank = _TextColumn(0, "", [""] * len(output.sample), None)
    inputs = next(iter(_having(table, "input")), blank)
    _ignore_side_tables(table[output.position + 1 :], [inputs, output], header)
    for column in _having(table, None):
        if _holds_parses(column, output) and not _having(table, "hidden"):
            column.role = "hidden"
        elif _is_label(column, inputs, output, table):
            column.role = "ignore"
        elif column.has_other_words and not any(map(cells.is_count, column.filled)):
            readings = "parses, remarks, or a constraint whose marks must become numbers or stars"
            raise ambiguous(header, column.position, readings, "hidden", "ignore")


def _is_label(
    column: _TextColumn, inputs: _TextColumn, output: _TextColumn, table: list[_TextColumn]
) -> bool:
    """Whether a column holds remarks, numbering, a copy of the forms or facts about the input."""
    is_before, role = column.position < output.position, role_of(column.title)
    if role == "remark":
        return is_before or not column.filled or not all(map(cells.is_mark, column.filled))
    if not column.has_other_words:
        is_numbering = folded(column.title) in _NUMBERING and not column.has_winner_marks
        is_numbering = is_numbering and {*column.filled} not in ({"1"}, {"0", "1"}, {"*"})
        return is_before and (
            is_numbering or (column.counts_upwards and not column.has_numeric_title)
        )
    if column.sample in (inputs.sample, output.sample):
        return True
    if role in ("output", "hidden"):
        return False
    if not column.title and any(c.title for c in table[output.position + 1 : column.position]):
        return True  # A note in the margin.
    # Among the constraints, a mark in the first row alone would tell the candidates apart.
    is_even = is_before or all(column.sample)
    has_fatal_marks = any(cell.endswith("!") for cell in column.filled)
    return is_even and not column.varies_within(inputs) and not has_fatal_marks


def _ignore_side_tables(columns: list[_TextColumn], forms: list[_TextColumn], header: Row) -> None:
    """Leave out side tables, and untitled or repeated columns, to the right of an empty column.

    A side table starts with words. If it has numbers in the header's row, it names no constraint.
    """
    columns = list(dropwhile(lambda c: not c.title, columns))
    gap = next((i for i, c in enumerate(columns) if not c.title and not c.filled), len(columns))
    known, beside = {"", *(c.title for c in columns[:gap])}, columns[gap:]
    has_names = not any(cells.is_count(c.title) for c in beside)
    is_side_table = False
    for column in _having(beside, None):
        if column.has_other_words and role_of(column.title) != "remark":
            is_side_table |= all(column.sample != c.sample for c in forms)
        if column.title in known or (is_side_table and not has_names):
            column.role = "ignore"
        elif is_side_table and not column.has_other_words:
            readings = "a constraint or part of a side table"
            raise ambiguous(header, column.position, readings, "constraint", "ignore")


def _holds_parses(column: _TextColumn, output: _TextColumn) -> bool:
    """Whether a column has words only in the rows between the overt forms, as parses do."""
    shares_row = any(map(all, zip(output.sample, column.sample, strict=True)))
    return column.has_words and not shares_row and len(column.filled) >= len(output.filled)
