"""The files kept beside tableaux: OTSoft's a priori rankings, and lists of classes."""

from collections.abc import Sequence
from dataclasses import replace

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.formats.cells import SLASHED, is_count
from otsolve.formats.files import in_row
from otsolve.formats.grids import Grid, Row
from otsolve.formats.labels import class_cells, class_of, constraints_of, folded
from otsolve.formats.praat.markup import without_markup
from otsolve.formats.ranking_text import fixed_rankings
from otsolve.formats.tables.titles import role_of
from otsolve.utils.errors import InputError
from otsolve.utils.messages import listed
from otsolve.utils.readings import Reading

_DENIALS = ("0", "0.0", "0,0", "-", "no", "false")


def is_a_priori(header: Row, body: Sequence[Row]) -> bool:
    """Whether a table is one of a priori rankings: most rows start with a name of the header."""
    names = {name.casefold() for name in header.cells[1:] if name and not is_count(name)}
    # Tableaux too may have the candidates a and b under the constraints A and B.
    corner = header.cell(0)
    if not header.cell(1) or 2 * sum(row.cells[0].casefold() in names for row in body) <= len(body):
        return False
    return not (role_of(corner) or SLASHED.search(corner) or any(row.has_hand for row in body))


def read_a_priori(header: Row, body: Sequence[Row]) -> ERCSet:
    """A square table in which a mark says that the row's constraint dominates the column's."""
    names = header.cells[1:]
    if len(body) != len(names) or not all(names):
        raise InputError(f"the a priori table has {len(body)} rows for {len(names)} columns")
    notes: list[str] = []
    constraints = constraints_of(names, notes)
    pairs = []
    for high, row in enumerate(body):
        if row.cells[0].casefold() != names[high].casefold():
            raise InputError(
                f"expected {names[high]!r}, as in the header", row=row.number, column=1
            )
        for low, cell in enumerate(row.cells[1:]):
            if not cell or cell.casefold() in _DENIALS:
                continue
            if low == high or low >= len(names):
                cause = "is on the diagonal" if low == high else "stands under no constraint's name"
                raise InputError(f"this mark {cause}", row=row.number, column=low + 2)
            pairs.append((high, low))
    if denials := [cell for row in body for cell in row.cells[1:] if cell.casefold() in _DENIALS]:
        notes.append(
            f"In the a priori table, {listed(denials)} is read as no ranking, though OTSoft takes "
            "any mark for one."
        )
    ercs = fixed_rankings(pairs, constraints)
    return ERCSet(ercs, constraints, notes, read=Reading("a priori rankings"))


def lists_classes(grid: Grid) -> bool:
    """Whether each row is a constraint's name and its class."""
    return len(grid.rows) > 1 and all(
        len(row.cells) == 2 and row.cells[0] and class_of(row.cells[1]) for row in grid.rows[1:]
    )


def with_classes(constraints: Constraints, grid: Grid) -> Constraints:
    """Declare classes from rows of a name and then M, F, Pos F or OO F."""
    declared = list(constraints)
    for row in grid.rows:
        if len(row.cells) != 2:
            cause = "expected a constraint's name, a tab or a comma, and then F or M"
            raise InputError(cause, row=row.number)
        if row is grid.rows[0] and folded(row.cells[1]) in ("class", "type", "kind"):
            continue
        (kind,) = class_cells(row, [1])
        with in_row(row.number, 1):
            position = constraints.position(without_markup(row.cells[0], constraints.names))
        declared[position] = replace(declared[position], kind=class_of(kind))
    return Constraints(declared)
