"""Tableaux as printed: the input above the candidates, stars, and a hand on the winner."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from otsolve.core.constraints import Constraints
from otsolve.core.errors import InputError
from otsolve.core.tableaux import Tableau, Tableaux
from otsolve.formats import cells
from otsolve.formats.columns import Columns, named_columns
from otsolve.formats.grids import Grid, Row
from otsolve.formats.labels import constraints_of, listed, overt_form
from otsolve.formats.violation_tables import forms_and_frequencies, numbers

_LETTER = re.compile(r"^\(?[a-z][.)]\s+")
_INPUT_TITLE = re.compile(r"^input\s*:\s*", re.IGNORECASE)
_INPUT = re.compile(r"/[^/]+/|input\s*:.+", re.IGNORECASE)
_UNHAPPY = re.compile("[☹💣😞🙁]")


def read_printed(header: Row, body: list[Row], columns: Columns, grid: Grid) -> Tableaux:
    """One tableau, or several stacked, each under a header or an /input/ of its own."""
    start = columns.constraints[0]
    blocks: list[tuple[Row, list[Row]]] = [(header, [])]
    for row in body:
        names = [cell for cell in row.cells[start:] if cell]
        if names and not any(map(cells.is_mark, names)) and _heads(names, row, header, start):
            blocks.append((row, []))
        elif not names and _INPUT.fullmatch(input := " ".join(filter(None, row.cells))):
            top, _ = blocks[-1] if blocks[-1][1] else blocks.pop()
            blocks.append((Row(row.number, [input, *[""] * (start - 1), *top.cells[start:]]), []))
        else:
            blocks[-1][1].append(row)
    parts = [
        _tableau(top, rows, replace(columns, constraints=named_columns(top, rows, start)), grid)
        for top, rows in blocks
    ]
    return merged(parts, grid.notes)


def _heads(names: list[str], row: Row, header: Row, start: int) -> bool:
    """A header, as against a candidate with a stray word, has a known name or a /form/."""
    return not set(names).isdisjoint(header.cells) or "".join(row.cells[:start]).endswith("/")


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
    forms = [_LETTER.sub("", form) for form in forms]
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
    constraints = Constraints({c.name: c for part in parts for c in part}.values())
    shared = set.intersection(*(set(part.names) for part in parts))
    if absent := [name for name in constraints.names if name not in shared]:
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
