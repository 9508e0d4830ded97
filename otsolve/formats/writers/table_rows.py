"""Lay out tableaux and ERCs as rows of cells, and join rows into delimited text.

Functions that take ``notes`` append a sentence for each label that they have to change.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from otsolve.core.ercs import ERCSet, Pair
from otsolve.core.tableaux import OVERT_ARROW, Tableau, Tableaux
from otsolve.formats.cells import Memo, unambiguous_text
from otsolve.formats.generated.pruning_records import pruning_record
from otsolve.formats.labels import DITTOS, changed, overt_form
from otsolve.utils.errors import InputError
from otsolve.utils.messages import distinct, listed

Cells: TypeAlias = Sequence[str | float]

_BREAK = re.compile(r"[\t\r\n]+")
_STARTS_A_FORMULA = ("=", "+", "-", "@")


def otsoft_text(tableaux: Tableaux) -> str:
    r"""Tableaux as an OTSoft input file. :func:`otsolve.write` also says what that cannot hold.

    >>> otsoft_text(Tableaux([Tableau("pat", ["pa"], [[1]], [1])], ["Max"]))
    '\t\t\tMax\r\n\t\t\tMax\r\npat\tpa\t1\t1\r\n'
    """
    return tab_text(list(otsoft_rows(tableaux, [])), [])


def otsoft_rows(tableaux: Tableaux, notes: list[str]) -> Iterator[Cells]:
    """OTSoft's layout: names, abbreviations, and then a row for each candidate."""
    constraints = tableaux.constraints
    yield ["", pruning_record(tableaux), "", *constraints.names]
    yield ["", "", "", *(c.abbreviation or c.name for c in constraints)]
    yield from _stacked_tableaux(tableaux, notes)


def otworkplace_rows(tableaux: Tableaux, notes: list[str]) -> Iterator[Cells]:
    """OTWorkplace's import layout: an empty row, names, and candidates with 1 for a winner."""
    yield []
    yield ["", pruning_record(tableaux), "", *tableaux.constraints.names]
    for input, form, frequency, *marks in _stacked_tableaux(tableaux, notes):
        yield [input, form, 1 if frequency else "", *marks]


def _stacked_tableaux(tableaux: Tableaux, notes: list[str]) -> Iterator[Cells]:
    """A row for each candidate, with the input on the first row of its tableau only."""
    inputs = [tableau.input for tableau in tableaux]
    # A lone candidate would be joined to a following tableau with the same input.
    would_merge = any(
        len(tableau.candidates) == 1 and tableau.input == following
        for tableau, following in zip(tableaux, inputs[1:], strict=False)
    )
    for tableau, input in zip(tableaux, input_labels(tableaux, notes, would_merge), strict=True):
        for row, cells in enumerate(_candidate_rows(tableau, notes)):
            yield ["" if row else input, *cells]


def maxent_rows(tableaux: Tableaux, notes: list[str]) -> Iterator[Cells]:
    """The layout of maxent.ot: one header row, and the input on every row."""
    output = f"Output ({record})" if (record := pruning_record(tableaux)) else "Output"
    yield ["Input", output, "Frequency", *tableaux.constraints.names]
    for tableau, input in zip(tableaux, input_labels(tableaux, notes), strict=True):
        for cells in _candidate_rows(tableau, notes):
            yield [input, *cells]


def erc_rows(ercs: ERCSet) -> Iterator[Cells]:
    """An ERC table, with a row of classes if any are declared."""
    constraints = ercs.constraints
    paired = bool(ercs.rows) and all(isinstance(row.origin, Pair) for row in ercs)
    titles = list(Pair._fields) if paired else [""]
    yield [*titles, *constraints.names]
    if not ercs.rows or any(constraint.kind for constraint in constraints):
        classes = ("F" if constraint.is_faithfulness else "M" for constraint in constraints)
        yield ["class", *[""] * (len(titles) - 1), *classes]
    for number, (row, text) in enumerate(zip(ercs, ercs.texts, strict=True), 1):
        yield [*(row.origin if paired else [str(row.origin) or f"row {number}"]), *text]


def a_priori_rows(ercs: ERCSet) -> Iterator[Cells]:
    """OTSoft's a priori table, in which 1 puts the row's constraint above the column's."""
    names = [c.abbreviation or c.name for c in ercs.constraints]
    below = [0] * ercs.size
    for row, origin in zip(ercs, ercs.origins, strict=True):
        if row.w.bit_count() == 1:
            below[row.w.bit_length() - 1] |= row.l
        elif row.l:
            raise InputError(f"an a priori table holds only plain dominations, unlike {origin!r}")
    yield ["", *names]
    for name, lower in zip(names, below, strict=True):
        yield [name, *(1 if lower >> column & 1 else "" for column in range(ercs.size))]


def input_labels(tableaux: Tableaux, notes: list[str], unique: bool = True) -> list[str]:
    """The inputs, numbered where a format would take two tableaux for one."""
    inputs = [tableau.input for tableau in tableaux]
    labels = ["input" if input.strip() in ("", *DITTOS) else input.strip() for input in inputs]
    labels = distinct(labels) if unique else labels
    if renamed := changed(inputs, labels):
        notes.append(f"Inputs are renamed to keep their tableaux apart: {listed(renamed)}.")
    return labels


def candidate_labels(tableau: Tableau) -> list[str]:
    r"""The candidates, written ``overt \-> full`` where they differ from their overt form."""
    return [
        form
        if overt in (form, overt_form(form))
        else overt + OVERT_ARROW + form.removeprefix(f"{overt} → ")
        for form, overt in zip(tableau.candidates, tableau.overt, strict=True)
    ]


def _candidate_rows(tableau: Tableau, notes: list[str]) -> Iterator[Cells]:
    for form, frequency, marks in zip(
        candidate_labels(tableau), tableau.frequencies, tableau.violations.tolist(), strict=True
    ):
        if not form.strip():
            notes.append("An empty candidate is written as ∅.")
        yield [form.strip() or "∅", frequency, *marks]


def _cell_text(cell: str | float) -> str:
    if not isinstance(cell, str):
        return unambiguous_text(cell)
    # After a space, which readers drop, a spreadsheet sees text and not a formula.
    return f" {cell}" if cell.startswith(_STARTS_A_FORMULA) else cell


def tab_text(rows: Sequence[Cells], notes: list[str]) -> str:
    """Tab-separated text. OTSoft has no quoting, so cells are quoted only where they must be."""
    texts: dict[str | float, str] = {cell: "" for row in rows for cell in row}
    labels = [cell for cell in texts if isinstance(cell, str)]
    if broken := [label for label in labels if _BREAK.search(label)]:
        notes.append(f"Tabs and line breaks become spaces in {listed(broken)}.")
    # A label that ends in a quotation mark would seem to close a quoted cell.
    must_quote = any(label.rstrip().endswith('"') for label in labels)
    for cell in texts:
        text = _BREAK.sub(" ", _cell_text(cell))
        texts[cell] = '"' + text.replace('"', '""') + '"' if must_quote and '"' in text else text
    return "".join("\t".join(map(texts.__getitem__, row)) + "\r\n" for row in rows)


def comma_text(rows: Iterable[Cells]) -> str:
    """Comma-separated text."""
    stream, texts = io.StringIO(), Memo(_cell_text)
    csv.writer(stream).writerows(map(texts.__getitem__, row) for row in rows)
    return stream.getvalue()
