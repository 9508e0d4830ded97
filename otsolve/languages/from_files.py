"""The documented functions of this package that take a file, and the reading of attested counts."""

import csv
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from otsolve.formats.cells import frequency
from otsolve.formats.containers.file_grids import grids_of
from otsolve.formats.files import FilePath, name_of, naming, read_bytes
from otsolve.formats.grids import Grid, Row
from otsolve.formats.loading import Source, load
from otsolve.languages import listing, redundant_constraints, torders, typohedra, typology_problem
from otsolve.languages.attestation import Attestation
from otsolve.languages.typology_problem import By, TypologyProblem
from otsolve.logic.from_files import reading
from otsolve.utils.errors import InputError
from otsolve.utils.options import option

if TYPE_CHECKING:
    import sympy

AttestedSource: TypeAlias = FilePath | Mapping[Any, float]
"""A table's path, or counts keyed by a winner for each input or by an inventory's forms."""

_COUNT_TITLES = ("attested", "frequency", "count")
# All but the first are columns of the CSV that a typology writes, which can be read back.
_OTHER_TITLES = ("name", "inventory", "languages", "rankings", "volume", "ranking", "ercs")


all_winners = reading(load, typology_problem.all_winners)
all_languages = reading(load, listing.all_languages)
torder = reading(load, torders.torder)
implications = reading(load, torders.implications)
typohedron = reading(load, typohedra.typohedron)


def volume_formula(source: Source) -> "sympy.Expr":
    """The r-volume as an expression in the number of copies of each constraint.

    Parameters
    ----------
    source : ERC set, list of rows, tableaux or path

    Returns
    -------
    sympy.Expr
        Each symbol is ``sympy.Symbol(name)`` for a constraint's name.

    Raises
    ------
    InputError
        If the expression would have more than 2,000 fractions.

    Examples
    --------
    >>> formula = volume_formula(["LeW", "LWe"])
    >>> formula
    (C2*C3/(C1 + C3) + C2*C3/(C1 + C2))/(C1 + C2 + C3)
    >>> formula.subs({"C1": 1, "C2": 8, "C3": 3})
    13/18

    References
    ----------
    Riggle (2010), "Sampling Rankings", (23), gives the case of two ERCs.
    """
    return redundant_constraints.volume_formula(load(source).ercs)


def read_attestation(source: AttestedSource, system: TypologyProblem, by: By) -> Attestation:
    """The attested counts of a table or a mapping, matched to the system's candidates."""
    with naming(name_of(source) if isinstance(source, str | os.PathLike) else ""):
        if isinstance(source, str | os.PathLike):
            attestation = _from_grid(grids_of(read_bytes(source))[0], system, by)
        else:
            inputs = None if by == "inventory" else list(range(len(system.inputs)))
            attestation = Attestation(system, inputs)
            for forms, count in source.items():
                attestation.attest([forms] if isinstance(forms, str) else list(forms), count)
        if not attestation.counts:
            raise InputError("no pattern has an attested frequency above 0")
    return attestation


def _from_grid(grid: Grid, system: TypologyProblem, by: By) -> Attestation:
    header, *rows = grid.rows or [Row(1, [])]
    inputs = {name: position for position, name in enumerate(system.inputs)}
    own = {cell.casefold(): i for i, cell in enumerate(header.cells) if cell not in inputs}
    count_column = next((own[title] for title in _COUNT_TITLES if title in own), None)
    if count_column is None:
        raise InputError("the header needs a column named 'attested'", row=header.number)
    for title, column in own.items():
        if title and title not in _OTHER_TITLES and column != count_column:
            title = header.cells[column]
            cause = f"{title!r} is not an input, 'name', 'inventory' or the one count"
            raise InputError(cause, row=header.number, column=column + 1)
    if by == "inventory":
        columns, wanted = [own["inventory"]] if "inventory" in own else [], "'inventory'"
        attestation = Attestation(system, None)
    else:
        columns = [i for i, cell in enumerate(header.cells) if cell in inputs]
        first = system.inputs[0]
        wanted = f"after an input, such as {first!r}, or else {option('by', 'inventory')}"
        attestation = Attestation(system, [inputs[header.cells[i]] for i in columns])
    if not columns:
        raise InputError(f"the header needs a column named {wanted}", row=header.number)
    for row in rows:
        forms = [row.cell(column) for column in columns]
        if by == "inventory":
            forms = [form.strip() for form in next(csv.reader(forms, skipinitialspace=True), [])]
        try:
            count = frequency(row.cell(count_column), grid.separators)
            attestation.attest(forms, count, row.cell(own.get("name")))
        except InputError as error:
            raise InputError(error.cause, row=row.number) from None
    return attestation
