"""Winners listed in a file of their own, as pairs of an input and an output, or as overt forms."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from otsolve.core.tableaux import Tableaux
from otsolve.formats import cells
from otsolve.formats.files import in_row
from otsolve.formats.grids import Grid
from otsolve.formats.tables.repeats import parses_summed
from otsolve.formats.tables.titles import role_of
from otsolve.utils.errors import InputError
from otsolve.utils.messages import distinct, listed
from otsolve.utils.options import option


class WeightedPair(NamedTuple):
    """An input and an output, with how often that output was heard."""

    input: str
    output: str
    weight: float


def listed_pairs(grid: Grid) -> list[WeightedPair]:
    """Rows of an input, an output and, unless it is 1, a frequency.

    The inputs are left empty if there is only one column, or the first is headed as the output.
    """
    rows, pairs = grid.rows, []
    title = role_of(rows[0].cells[0]) if rows else None
    output = 0 if title == "output" or all(len(row.cells) == 1 for row in rows) else 1
    for row in rows[title in ("input", "output") :]:
        if len(row.cells) - output not in (1, 2) or not row.cells[0]:
            expected = "an input, " * output + "an output and perhaps a frequency"
            raise InputError(f"expected {expected}", row=row.number)
        with in_row(row.number, output + 2):
            weight = cells.frequency(row.cell(output + 1) or "1", grid.separators)
        pairs.append(WeightedPair(row.cells[0] * output, row.cells[output], weight))
    return pairs


def given_pairs(winners: Mapping[str, Any] | Iterable[Sequence[Any]]) -> list[WeightedPair]:
    """The pairs of a mapping from inputs to one or more outputs, or of rows as a file has them.

    >>> [pair[:2] for pair in given_pairs({"pat": ["pa", "pat"], "a": "ta"})]
    [('pat', 'pa'), ('pat', 'pat'), ('a', 'ta')]
    """
    try:
        rows = winners.items() if isinstance(winners, Mapping) else winners
        return [
            WeightedPair(str.strip(input), str.strip(output), _weight(*count))
            for input, outputs, *count in (() if isinstance(row, str) else row for row in rows)
            for output in ([outputs] if isinstance(outputs, str) else outputs)
        ]
    except (TypeError, ValueError):
        raise InputError(
            f"{option('winners')} takes a file, a mapping from each input to its output or "
            "outputs, or rows of an input, an output and perhaps a frequency from 0 up"
        ) from None


def _weight(count: float = 1) -> float:
    return cells.frequency(str(count), "")


def _key(input: str, output: str) -> tuple[str, str]:
    return input.strip(), output.strip()


def with_winners(tableaux: Tableaux, pairs: Iterable[tuple[str, str, float]]) -> Tableaux:
    """Give each candidate the weight of its label, or else of its overt form.

    An overt form marks all its parses, which is hidden structure. A form with no input belongs to
    the one input that has it as a candidate. Tableaux with the same input share the weight,
    unless the pairs number them as a typology does: ``pat``, ``pat (2)``.
    """
    pairs, inputs = list(pairs), [tableau.input.strip() for tableau in tableaux]
    if (set(distinct(inputs)) - set(inputs)) & {input for input, _, _ in pairs}:
        inputs = distinct(inputs)
    labelled, heard = defaultdict(list), defaultdict(list)
    for position, tableau in enumerate(tableaux):
        for row, (form, overt) in enumerate(zip(tableau.candidates, tableau.overt, strict=True)):
            for input in {inputs[position], ""}:
                labelled[_key(input, form)].append((position, row))
                heard[_key(input, overt)].append((position, row))
    frequencies = [[0.0] * len(tableau.candidates) for tableau in tableaux]
    for input, output, weight in pairs:
        places = labelled.get(_key(input, output)) or heard.get(_key(input, output), [])
        if weight and not places:
            whose = f"the input {input!r} with " if input else ""
            raise InputError(f"no tableau has {whose}the candidate {output!r}")
        owners = {position: inputs[position] for position, _ in places}
        if len(set(owners.values())) > 1:
            cause = f"{output!r} is a candidate of {listed(owners.values())}"
            raise InputError(f"{cause}; list each form after its input")
        for position, row in places:
            frequencies[position][row] += weight / len(owners)
    notes = tableaux.notes
    if any(tableau.observed for tableau in tableaux):
        notes += (f"The pairs of {option('winners')} replace the winners that the tableaux mark.",)
    marked = (replace(t, frequencies=tuple(f)) for t, f in zip(tableaux, frequencies, strict=True))
    return replace(tableaux, tableaux=tuple(map(parses_summed, marked)), notes=notes)
