"""Which column of a table holds what: inputs, candidates, frequencies and constraints."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass

from otsolve.core.constraints import Constraint
from otsolve.core.errors import InputError
from otsolve.core.messages import listed
from otsolve.formats.cells import HAND, ITEM, SLASHED, is_count, is_mark
from otsolve.formats.grids import Row
from otsolve.formats.labels import class_of, folded

NUMBERED_NAME = re.compile(r"(\d{1,6}):(.+)", re.DOTALL)
_TITLES = {
    "input": "input inputs ur urs underlying underlyingform underlyingrepresentation",
    "candidate": "output outputs candidate candidates cand sr surface surfaceform overt",
    "hidden": "hidden",
    "frequency": "frequency frequencies freq probability prob count counts tokens observed "
    "attested opt optimal optimum winner winners",
    "group": "tableau",
    "remark": "note notes comment comments remark remarks gloss",
}
_ROLES = {title: role for role, titles in _TITLES.items() for title in titles.split()}
# Titles that mean frequencies only where those usually stand.
_FREQUENCY = re.compile(r"(?!\*).*(freq|prob|count|token).*|n|p|obs|percent|proportion|")
# Titles that mean the rows' numbers only before the candidates: after them, ID is Ident.
_NUMBERING = ("id", "no", "nr", "num", "number", "row", "line", "index", "item", "unnamed0")
_COMPUTED = ("total", "totals", "sum", "eh", "exph")
_MARKEDNESS = re.compile(
    r"\*|star|no(?![.\s]|$)|onset|align|agree|parse|ftbin|ocp|wsp|troch|iamb|(c|con\w*)?[-_ ]?\d+$",
    re.IGNORECASE,
)
_POINTER = re.compile(rf"{ITEM}?\s*{HAND}?\s*{ITEM}?")
_ROWS_SAMPLED = 200


@dataclass(frozen=True)
class Columns:
    """Positions from 0. ``pooled`` says that rows with one input belong together anywhere."""

    constraints: list[int]
    candidate: int
    input: int | None = None
    frequency: int | None = None
    hidden: int | None = None
    group: int | None = None
    pointers: tuple[int, ...] = ()
    """Columns of pointing hands, and of letters such as ``a.`` that number the candidates."""
    pooled: bool = False


def role_of(title: str) -> str | None:
    return None if title == "Cand#" else _ROLES.get(folded(title))


def is_class_row(row: Row, header: Row) -> bool:
    """Whether a row is labelled ``class`` and marks constraints F or M."""
    label = next(filter(None, row.cells))
    return (
        label.casefold() in ("class", "classes")
        and len(row.cells) > 1
        and (class_of(row.cells[-1]) is not None or not is_mark(row.cell(len(header.cells) - 1)))
    )


def class_cells(row: Row, columns: Sequence[int]) -> list[str]:
    for column in columns:
        if row.cell(column) and not class_of(row.cell(column)):
            raise InputError(
                f"the class {row.cell(column)!r} is not F or M", row=row.number, column=column + 1
            )
    return [row.cell(column) for column in columns]


def named_columns(
    header: Row, body: Sequence[Row], start: int, taken: Container[int] = ()
) -> list[int]:
    """The constraints' columns from ``start`` on. A column without a name must be empty."""
    width = len(header.cells)
    free = [column for column in range(start, width) if column not in taken]
    unnamed = [column for column in free if not header.cells[column]]
    for row in body:
        for column in (*unnamed, *range(width, len(row.cells))):
            if row.cell(column):
                raise InputError(
                    f"{row.cell(column)[:40]!r} stands under no constraint's name",
                    row=row.number,
                    column=column + 1,
                )
    named = [c for c in free if header.cells[c] and not _is_remark(c, header, body)]
    if not named:
        raise InputError("the header names no constraint", row=header.number)
    for column in named[1:]:
        if folded(header.cells[column]) in _COMPUTED:
            raise InputError(
                f"{header.cells[column]!r} could be a constraint or a figure worked out from the "
                "others; delete such columns, or rename the constraint",
                row=header.number,
                column=column + 1,
            )
    return named


def _is_remark(column: int, header: Row, body: Sequence[Row]) -> bool:
    if folded(header.cells[column]) == "tabprob" or header.cells[column] == "Cand#":
        return True
    if role_of(header.cells[column]) != "remark":
        return False
    cells = {row.cell(column) for row in body} - {""}
    return not cells or not all(map(is_mark, cells))


def tableau_columns(header: Row, body: Sequence[Row], notes: list[str]) -> Columns:
    """Go by the titles if there are any, and otherwise by the conventional positions."""
    sample = [row for row in body[:_ROWS_SAMPLED] if not is_class_row(row, header)]
    roles = _titled_roles(header, sample)
    pointers = _pointers(header, sample)
    numbering: list[int] = []
    if {"input", "candidate"} <= roles.keys():
        input, candidate = roles["input"], roles["candidate"]
        start = next(column for column, title in enumerate(header.cells) if title)
        before = enumerate(header.cells[:candidate])
        numbering = [c for c, title in before if title == "#" or folded(title) in _NUMBERING]
    else:
        used = (
            column
            for column in range(len(header.cells))
            if column not in pointers and any(row.cell(column) for row in sample)
        )
        start = input = next(used, 0)
        if _has_input_in_header(header, sample, input, pointers):
            constraints = named_columns(header, [], input + 1, pointers)  # Each block has its own.
            return Columns(constraints, input, pointers=pointers)
        candidate = next(used, input + 1)
        roles = {"input": input, "candidate": candidate}
        _check_inputs(header, sample, input, candidate)
        _check_candidates(header, sample, input, candidate)
    after = max(candidate, roles.get("hidden", 0)) + 1
    if "frequency" not in roles and _holds_frequencies(after, header, sample, pointers):
        roles["frequency"] = after
        title = header.cell(after)
        if title and (not _names_frequencies(title) or Constraint(title).is_faithfulness):
            _check_position_decides(header, sample, candidate, after)
            notes.append(f"Column {after + 1}, {title!r}, is read as the frequencies.")
    constraints = named_columns(header, body, start, {*roles.values(), *pointers, *numbering})
    if constraints[0] < candidate < constraints[-1]:
        early = listed(header.cells[column] for column in constraints if column < candidate)
        notes.append(f"Columns before the candidates are read as constraints: {early}.")
    return Columns(
        constraints,
        candidate,
        input,
        roles.get("frequency"),
        roles.get("hidden"),
        roles.get("group"),
        tuple(column for column in pointers if column not in roles.values()),
        # maxent.ot and hgR pool; OTSoft, whose header has no titles, and OTWorkplace do not.
        pooled=bool(header.cell(candidate)) and header.cell(after).casefold() != "opt",
    )


def _check_inputs(header: Row, sample: Sequence[Row], input: int, candidate: int) -> None:
    """A column of hands with some other sign among them must not pass for the inputs."""
    in_print = not header.cell(input) and SLASHED.fullmatch(header.cell(candidate))
    if in_print or any(re.fullmatch(HAND, row.cell(input)) for row in sample):
        row = next((r for r in sample if not _POINTER.fullmatch(r.cell(input))), sample[0])
        raise InputError(
            f"{row.cell(input)[:40]!r} is no sign that is known here; put ☞ or -> before the "
            "observed winner, and nothing before the other candidates",
            row=row.number,
            column=input + 1,
        )


def _check_candidates(header: Row, sample: Sequence[Row], input: int, candidate: int) -> None:
    """Forms may be digits, as stress patterns are, but only where the layout leaves no doubt."""
    title = header.cell(candidate + 1)
    in_place = candidate == input + 1 and (not title or _names_frequencies(title))
    if not in_place and all(not (c := row.cell(candidate)) or is_count(c) for row in sample):
        raise InputError(
            "expected columns of inputs, candidates and frequencies before the constraints",
            row=header.number,
        )


def _titled_roles(header: Row, sample: Sequence[Row]) -> dict[str, int]:
    roles: dict[str, int] = {}
    for column, title in enumerate(header.cells):
        role = role_of(title)
        # Past the frequencies, a column of numbers is a constraint's whatever it is called.
        is_constraint = "frequency" in roles and all(is_mark(row.cell(column)) for row in sample)
        if role and role != "remark" and not is_constraint:
            roles.setdefault(role, column)
    return roles


def _pointers(header: Row, sample: Sequence[Row]) -> tuple[int, ...]:
    """Forms too can look like ``(a)``, so letters count only if they go on as a, b."""
    rows = [row for row in sample if len(row.cells) > 1 and not _is_heading(row, header)]
    pointers = []
    for column in range(min(4, len(header.cells))):
        cells = [row.cell(column) for row in rows]
        numbering = [folded(cell) for cell in cells[:2]] in (["a", "b"], ["1", "2"])
        is_otsoft = column < 2 and not header.cell(0) and all(is_mark(r.cell(2)) for r in rows)
        if column and header.cell(column) and not role_of(header.cell(column)):
            continue  # Under a constraint, a tick means no violation.
        if all(map(_POINTER.fullmatch, cells)) and (
            any(re.search(HAND, cell) for cell in cells) or (numbering and not is_otsoft)
        ):
            pointers.append(column)
    return tuple(pointers)


def _is_heading(row: Row, header: Row) -> bool:
    """Whether a row names constraints of the header again, as above each tableau of a handout."""
    # A candidate with no marks ends in its own label, which may be the input's or a constraint's.
    named = [column for column, title in enumerate(header.cells) if title][1:]
    last = row.cells[-1]
    return (
        any(last.casefold() == header.cells[column].casefold() for column in named)
        and len(row.cells) > named[0]
        and not is_mark(last)
    )


def _has_input_in_header(
    header: Row, sample: Sequence[Row], forms: int, pointers: tuple[int, ...]
) -> bool:
    """In print, one column of forms is followed at once by a constraint."""
    following = next(c for c in range(forms + 1, forms + 6) if c not in pointers)
    if not header.cell(following) or role_of(header.cell(following)):
        return False
    cells = [row.cell(following) for row in sample if not _is_heading(row, header)]
    return 2 * sum(map(is_mark, cells)) > len(cells)


def _names_frequencies(title: str) -> bool:
    return role_of(title) == "frequency" or bool(_FREQUENCY.fullmatch(folded(title)))


def _check_position_decides(
    header: Row, sample: Sequence[Row], candidate: int, column: int
) -> None:
    """An unknown title is taken on trust among other unknown ones, or in OTSoft's two headers."""
    title = header.cell(candidate)
    if (not title or role_of(title)) and sample and sample[0].cell(candidate) not in ("", title):
        raise InputError(
            f"{header.cell(column)!r} could be the frequencies or a constraint; title it "
            "'frequency', or add a column with that title, which may be empty",
            row=header.number,
            column=column + 1,
        )


def _holds_frequencies(
    column: int, header: Row, sample: Sequence[Row], pointers: tuple[int, ...]
) -> bool:
    """The column after the candidates does, whatever its title, unless it is a constraint's."""
    title = header.cell(column)
    if not title or _names_frequencies(title):
        return True
    return not (
        pointers
        or any(re.match(HAND, row.cell(column - 1)) for row in sample)
        or _MARKEDNESS.match(title)
        or Constraint(title).is_faithfulness
        or any("*" in cell for row in sample for cell in row.cells[column:] if is_mark(cell))
    )
