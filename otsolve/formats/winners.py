"""Winners that are given apart from the tableaux: as inputs with outputs, or as overt forms."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from otsolve.core.tableaux import Tableaux
from otsolve.formats import cells, praat
from otsolve.formats.containers.file_grids import grids_of, text_of
from otsolve.formats.files import in_row
from otsolve.formats.grids import Grid
from otsolve.formats.praat.markup import plain_text
from otsolve.formats.praat.praat_files import Pairs
from otsolve.formats.tables.repeats import parses_summed
from otsolve.formats.tables.titles import role_of
from otsolve.utils.errors import InputError
from otsolve.utils.messages import distinct, listed
from otsolve.utils.options import option


def read_pairs(content: bytes, encoding: str | None) -> Pairs:
    """The pairs of a table or of a Praat PairDistribution."""
    text, _ = text_of(content, encoding)
    if not praat.is_praat(text):
        return _listed_pairs(grids_of(content, encoding)[0])
    if (pairs := praat.parse_praat(text).pairs) is None:
        raise InputError("this Praat file has no PairDistribution")
    return pairs


def _listed_pairs(grid: Grid) -> Pairs:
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
        pairs.append((row.cells[0] * output, row.cells[output], weight))
    return pairs


def given_pairs(winners: Mapping[str, Any] | Iterable[Sequence[Any]]) -> Pairs:
    """The pairs of a mapping from inputs to one or more outputs, or of rows as a file has them.

    >>> [pair[:2] for pair in given_pairs({"pat": ["pa", "pat"], "a": "ta"})]
    [('pat', 'pa'), ('pat', 'pat'), ('a', 'ta')]
    """
    try:
        rows = winners.items() if isinstance(winners, Mapping) else winners
        return [pair for row in rows for pair in _pairs_of(*_listed(row))]
    except (TypeError, ValueError):
        raise InputError(
            f"{option('winners')} takes a file, a mapping from each input to its output or "
            "outputs, or rows of an input, an output and perhaps a frequency from 0 up"
        ) from None


def _pairs_of(input: str, outputs: str | Iterable[str], frequency: float = 1) -> Pairs:
    weight = cells.frequency(str(frequency), "")
    return [(str.strip(input), str.strip(output), weight) for output in _listed(outputs)]


def _listed(items: Iterable[Any]) -> Iterable[Any]:
    return [items] if isinstance(items, str) else items


def with_winners(tableaux: Tableaux, pairs: Iterable[tuple[str, str, float]]) -> Tableaux:
    """Give each candidate the weight of its label, or else of its overt form.

    An overt form marks all its parses, which is hidden structure. A form with no input belongs to
    the one input that has it as a candidate. Tableaux with the same input share the weight,
    unless the pairs number them as a typology does: ``pat``, ``pat (2)``.
    """
    known = _label_matcher(tableaux)
    pairs = [(known(input), known(output), weight) for input, output, weight in pairs]
    inputs = [tableau.input.strip() for tableau in tableaux]
    if (set(distinct(inputs)) - set(inputs)) & {input for input, _, _ in pairs}:
        inputs = distinct(inputs)
    labelled, heard = defaultdict(list), defaultdict(list)
    for position, tableau in enumerate(tableaux):
        for row, (form, overt) in enumerate(zip(tableau.candidates, tableau.overt, strict=True)):
            for input in {inputs[position], ""}:
                labelled[input, form.strip()].append((position, row))
                heard[input, overt.strip()].append((position, row))
    frequencies = [[0.0] * len(tableau.candidates) for tableau in tableaux]
    for input, output, weight in pairs:
        places = labelled.get((input, output)) or heard.get((input, output), [])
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


def _label_matcher(tableaux: Tableaux) -> Callable[[str], str]:
    """A function that spells a label as the tableaux do, with Praat's markup or without it."""
    labels = {label for t in tableaux for label in (t.input, *t.candidates, *t.overt)}
    by_plain_text = {plain_text(label): label for label in sorted(labels)}

    def known(label: str) -> str:
        plain = label if label in labels else plain_text(label)
        return (plain if plain in labels else by_plain_text.get(plain, label)).strip()

    return known
