"""Make one set of data of the tables of a file, matching their constraints by name."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from otsolve.core.constraints import Constraint
from otsolve.core.ercs import ERCSet
from otsolve.core.tableaux import Tableau, Tableaux
from otsolve.formats.labels import matched_names
from otsolve.formats.tables.reader import TableData
from otsolve.formats.tables.titles import ambiguous, column_name
from otsolve.utils.messages import listed


def joined_ercs(parts: Sequence[ERCSet], notes: Iterable[str]) -> ERCSet:
    """Tables of ERCs as one, over the constraints of them all."""
    notes = tuple(dict.fromkeys([*notes, *(note for part in parts for note in part.notes)]))
    if len(parts) == 1:
        return replace(parts[0], notes=notes)
    whole = ERCSet([], _all_constraints(parts)[0]).constraints
    return ERCSet((erc for part in parts for erc in part.over(whole)), whole, notes)


def joined_tableaux(parts: Sequence[TableData]) -> Tableaux:
    """Tables of tableaux as one. A constraint that a table omits is unviolated there."""
    constraints, places = _all_constraints([part.data for part in parts])
    names = [constraint.name for constraint in constraints]
    tableaux: list[Tableau] = []
    columns: list[str] = []
    for part, own in zip(parts, places, strict=True):
        header = part.table.header
        for column in part.derived:
            if header.cell(column) in set(names) - set(part.data.constraints.names):
                readings = "a constraint, as in another table, or worked out from the others"
                raise ambiguous(header, column, readings, "constraint", "ignore")
        unused = sorted(part.derived + part.table.columns.labels)
        columns += (column_name(header, column) for column in unused)
        is_complete = own == list(range(len(names)))
        tableaux += part.data if is_complete else (_widened(t, own, len(names)) for t in part.data)
    notes = [note for part in parts for note in part.data.notes]
    if absent := [name for p, name in enumerate(names) if not all(p in own for own in places)]:
        notes.append(f"Tables that omit a constraint count as not violating it: {listed(absent)}.")
    known = [part.data.read for part in parts if part.data.read]
    reading = next((reading for reading in known if reading.winners), known[0])
    rows = (number for part in parts for number in part.table.left_out)
    return Tableaux(
        tableaux,
        constraints,
        notes=dict.fromkeys(notes),
        read=replace(reading, left_out=several("column", columns) + several("row", rows)),
        values=_agreed_values(parts, places, len(names)),
    )


def _all_constraints(
    parts: Sequence[Tableaux | ERCSet],
) -> tuple[list[Constraint], list[list[int]]]:
    """The constraints of all the parts, and the places among them of each part's own."""
    keys = matched_names([part.constraints.names for part in parts])
    found: dict[str, Constraint] = {}
    for part, own in zip(parts, keys, strict=True):
        for key, constraint in zip(own, part.constraints, strict=True):
            found.setdefault(key, constraint)
    place = {key: position for position, key in enumerate(found)}
    return list(found.values()), [[place[key] for key in own] for own in keys]


def _widened(tableau: Tableau, places: list[int], size: int) -> Tableau:
    violations = np.zeros((len(tableau.candidates), size), tableau.violations.dtype)
    violations[:, places] = tableau.violations
    return replace(tableau, violations=violations)


def _agreed_values(
    parts: Sequence[TableData], places: list[list[int]], size: int
) -> dict[str, tuple[float, ...]]:
    """The weights and the like, for each kind on which all the tables agree. A blank is 0."""
    found: dict[str, list[set[float]]] = defaultdict(lambda: [set() for _ in range(size)])
    for part, own in zip(parts, places, strict=True):
        for kind, values in part.values:
            for place, value in zip(own, values, strict=True):
                if value is not None:
                    found[kind][place].add(value)
    return {
        kind: tuple(max(values, default=0.0) for values in row)
        for kind, row in found.items()
        if all(len(values) < 2 for values in row)
    }


def several(noun: str, names: Iterable[object], most: int = 6) -> tuple[str, ...]:
    """A phrase that lists the rows or columns left out, in a tuple that is empty if none are.

    >>> several("row", [4]), several("row", range(1, 9)), several("row", [])
    (('row 4',), ('rows 1, 2, 3, 4, 5, 6 and 2 more',), ())
    """
    unique = list(dict.fromkeys(map(str, names)))
    more = f" and {len(unique) - most:,} more" * (len(unique) > most)
    return (f"{noun}{'s' * (len(unique) > 1)} {', '.join(unique[:most])}{more}",) * bool(unique)
