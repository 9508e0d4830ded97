"""Tableaux as printed: the input above the candidates, stars, and a hand on the winner."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, pairwise, zip_longest

import numpy as np

from otsolve.core.constraints import Constraint, Constraints
from otsolve.core.errors import InputError
from otsolve.core.messages import listed
from otsolve.core.tableaux import Tableau, Tableaux
from otsolve.formats import cells
from otsolve.formats.columns import Columns, named_columns
from otsolve.formats.grids import Grid, Row
from otsolve.formats.labels import constraints_of, overt_form
from otsolve.formats.violation_tables import forms_and_frequencies, numbers

_ITEM = re.compile(rf"^{cells.ITEM}\s+")
_INPUT_TITLE = re.compile(r"^input\s*:\s*", re.IGNORECASE)
_CAPTION = re.compile(r"(?:[Tt]ableau|Table)\s*\(?\d|\(\d+[a-z]?\) |Source:|Note:|.*(?:>>|≫)")
_INPUT = re.compile(rf"{cells.ITEM}?\s*/[^/]+/")
_UNHAPPY = re.compile("[☹💣😞🙁]")


def read_printed(header: Row, body: list[Row], columns: Columns, grid: Grid) -> Tableaux:
    """One tableau, or several stacked, each under a header or an /input/ of its own."""
    start = columns.constraints[0]
    blocks: list[tuple[Row, list[Row]]] = [(header, [])]
    spacing = min(below.number - row.number for row, below in pairwise([header, *body]))
    for row, below in zip_longest(body, body[1:]):
        top, rows = blocks[-1]
        label = " ".join(filter(None, row.cells[:start]))
        # A row with no marks and no hand need not be a candidate.
        is_bare = len(row.cells) <= start and not row.has_hand
        stands_apart = bool(rows) and row.number - rows[-1].number > spacing
        is_last = below is None or _is_header(below, header, start) or _is_input(below, start)
        if _is_header(row, header, start):
            blocks.append((row, []))
        elif _is_input(row, start):
            if not rows:
                blocks.pop()
            blocks.append((Row(row.number, [label, *[""] * (start - 1), *top.cells[start:]]), []))
        elif is_bare and is_last and rows and (stands_apart or _CAPTION.match(label)):
            grid.notes.append(f"Row {row.number}, {label[:40]!r}, is skipped as a caption.")
        elif is_bare and stands_apart:
            raise InputError(
                f"{label[:40]!r} could be an input or a candidate with no violations; put an "
                "input between slashes, or take out the empty row above a candidate",
                row=row.number,
            )
        elif not rows and len(row.cells) > start and label.casefold() in ("weight", "weights"):
            grid.notes.append(f"The weights in row {row.number} are not used.")
        else:
            rows.append(row)
    parts = [
        _tableau(top, rows, replace(columns, constraints=named_columns(top, rows, start)), grid)
        for top, rows in blocks
    ]
    return merged(parts, grid.notes)


def _is_header(row: Row, first: Row, start: int) -> bool:
    """A header, as against a candidate with a stray word, has a known name or a /form/."""
    names = [cell for cell in row.cells[start:] if cell]
    if not names or any(map(cells.is_mark, names)):
        return False
    is_known = not set(map(_spelling, names)).isdisjoint(map(_spelling, first.cells))
    return is_known or bool(cells.SLASHED.search("".join(row.cells[:start])))


def _is_input(row: Row, start: int) -> bool:
    """Whether a row holds an input alone, perhaps with its number or gloss."""
    if len(row.cells) > start or row.has_hand:
        return False
    label = " ".join(row.cells).strip()
    return bool(_INPUT.match(label) or _INPUT_TITLE.match(label))


def _spelling(name: str) -> str:
    """Small capitals get typed in either case, but in a short name, such as *N, case matters."""
    return name.casefold() if sum(map(str.isalpha, name)) > 2 else name


def _tableau(header: Row, rows: list[Row], columns: Columns, grid: Grid) -> Tableaux:
    if not rows:
        raise InputError("there are no candidates under the header", row=header.number)
    for row in rows:
        if not row.cell(columns.candidate):
            raise InputError(
                "this row has no candidate", row=row.number, column=columns.candidate + 1
            )
        if _UNHAPPY.search("".join(row.cells[: columns.constraints[0]])):
            raise InputError(
                "this tableau shows a wrong winner; put the hand on the observed one alone",
                row=row.number,
            )

    def count(cell: str) -> float:
        return cells.violations(cells.split_hybrid(cell)[1], grid.separators)

    marks = numbers(rows, columns.constraints, count)
    forms, frequencies = forms_and_frequencies(rows, columns, grid)
    forms = [_ITEM.sub("", form) for form in forms]
    letters = [[cells.split_hybrid(row.cell(c))[0] for c in columns.constraints] for row in rows]
    if any(map(any, letters)):
        winner = int(np.argmax(frequencies))  # A hybrid tableau without a hand has it first.
        frequencies[winner] = 1
        due = np.array(["", "W", "L"])[np.sign(marks - marks[winner]).astype(int)]
        for row, column in np.argwhere((due != letters) & (np.array(letters) != "")):
            raise InputError(
                f"this {letters[row][column]} disagrees with the violations of {forms[winner]!r}",
                row=rows[row].number,
                column=columns.constraints[column] + 1,
            )
    input = _INPUT_TITLE.sub("", " ".join(filter(None, header.cells[: columns.candidate + 1])))
    tableau = Tableau(input, forms, marks, frequencies, map(overt_form, forms))
    names = [header.cells[column] for column in columns.constraints]
    return Tableaux([tableau], constraints_of(names, grid.notes))


def all_constraints(parts: Sequence[Constraints], notes: list[str]) -> Constraints:
    """The constraints of several tables, by name and in order of first appearance."""
    spellings = [set(map(_spelling, part.names)) for part in parts]
    case_matters = any(len(own) < len(part) for own, part in zip(spellings, parts, strict=True))
    found: dict[str, Constraint] = {}
    for constraint in chain(*parts):
        name = constraint.name
        found.setdefault(name if case_matters else _spelling(name), constraint)
    constraints, shared = Constraints(found.values()), set.intersection(*spellings)
    if absent := [name for name in constraints.names if _spelling(name) not in shared]:
        notes.append(f"Tables that omit a constraint count as not violating it: {listed(absent)}.")
    return constraints


def merged(parts: Sequence[Tableaux], notes: list[str]) -> Tableaux:
    """Tableaux whose tables order or choose their constraints differently, as one set."""
    constraints = all_constraints([part.constraints for part in parts], notes)
    tableaux = []
    for part in parts:
        positions = [constraints.position(name) for name in part.constraints.names]
        for tableau in part:
            marks = np.zeros((len(tableau.candidates), len(constraints)))
            marks[:, positions] = tableau.violations
            tableaux.append(replace(tableau, violations=marks))
    return Tableaux(tableaux, constraints, notes=notes)
