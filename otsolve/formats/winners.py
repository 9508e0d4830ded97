"""Winners listed in a file of their own, as pairs of an input and an output."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from otsolve.core.errors import InputError
from otsolve.core.options import option
from otsolve.core.tableaux import Tableaux
from otsolve.formats import cells
from otsolve.formats.grids import Grid
from otsolve.formats.tables.titles import role_of


class WeightedPair(NamedTuple):
    """An input and an output, with how often that output was heard."""

    input: str
    output: str
    weight: float


def listed_pairs(grid: Grid) -> list[WeightedPair]:
    """Rows of an input, an output and, unless it is 1, a frequency."""
    pairs = []
    for row in grid.rows:
        if row is grid.rows[0] and role_of(row.cells[0]) == "input":
            continue
        if len(row.cells) not in (2, 3) or not row.cells[0]:
            raise InputError("expected an input, an output and perhaps a frequency", row=row.number)
        try:
            weight = cells.frequency(row.cell(2) or "1", grid.separators)
        except InputError as error:
            error.row, error.column = row.number, 3
            raise
        pairs.append(WeightedPair(row.cells[0], row.cells[1], weight))
    return pairs


def _key(input: str, output: str) -> tuple[str, str]:
    return input.strip(), output.strip()


def with_winners(tableaux: Tableaux, pairs: Iterable[tuple[str, str, float]]) -> Tableaux:
    """Give each candidate the weight of its label, or else of its overt form.

    An overt form marks all its parses, which is hidden structure.
    """
    labelled, heard = defaultdict(list), defaultdict(list)
    for position, tableau in enumerate(tableaux):
        for row, (form, overt) in enumerate(zip(tableau.candidates, tableau.overt, strict=True)):
            labelled[_key(tableau.input, form)].append((position, row))
            heard[_key(tableau.input, overt)].append((position, row))
    frequencies = [[0.0] * len(tableau.candidates) for tableau in tableaux]
    for input, output, weight in pairs:
        places = labelled.get(_key(input, output)) or heard.get(_key(input, output), [])
        if weight and not places:
            raise InputError(f"no tableau has the input {input!r} with the candidate {output!r}")
        for position, row in places:
            frequencies[position][row] += weight
    notes = tableaux.notes
    if any(tableau.observed for tableau in tableaux):
        notes += (f"The pairs of {option('winners')} replace the winners that the tableaux mark.",)
    marked = (replace(t, frequencies=tuple(f)) for t, f in zip(tableaux, frequencies, strict=True))
    return replace(tableaux, tableaux=tuple(marked), notes=notes)
