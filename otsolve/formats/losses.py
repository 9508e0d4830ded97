"""What each format cannot hold of some data, or what its program would misread."""

from collections.abc import Iterator

from otsolve.core.constraints import Constraint, Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.messages import listed
from otsolve.core.problems import Problem
from otsolve.core.tableaux import Tableaux
from otsolve.formats.reading import needs_sign

_OTSOFT_FAITHFULNESS = ("ide", "id(", "fai", "max", "dep", "map", "*ma")


def losses(problem: Problem, format: str, as_ercs: bool) -> Iterator[str]:
    """A note for each part of the problem that is missing from a file in this format."""
    if format == "pairs":
        yield "A PairDistribution holds only forms and frequencies; a Collection holds all."
    elif format == "apriori":
        yield "An a priori table holds only dominations, under the constraints' abbreviations."
    elif as_ercs:
        yield from _of_constraints(problem.constraints, "dimacs" if format == "dimacs" else "erc")
        if isinstance(problem.data, Tableaux):
            yield "Violation counts and frequencies are not written, only the ranking conditions."
            if unobserved := _unobserved(problem.data):
                yield f"Inputs without a winner give no ERC: {listed(unobserved)}."
    else:
        yield from _of_constraints(problem.constraints, format)
        yield from _of_given(problem.given.informative(), format)
        if isinstance(problem.data, Tableaux):
            yield from _of_tableaux(problem.data, format)


def _unobserved(tableaux: Tableaux) -> list[str]:
    return [tableau.input for tableau in tableaux if not tableau.observed]


def _of_constraints(constraints: Constraints, format: str) -> Iterator[str]:
    short = [c.abbreviation for c in constraints if c.abbreviation not in ("", c.name)]
    if short and format not in ("otsoft", "xlsx"):
        yield f"Abbreviations are not written: {listed(short)}."
    declared = [
        c.name for c in constraints if c.is_faithfulness != Constraint(c.name).is_faithfulness
    ]
    if declared and format != "erc":
        yield f"Declared classes are not written, and the names suggest others: {listed(declared)}."
    misread = [c.name for c in constraints if c.is_faithfulness != _faithful_to_otsoft(c.name)]
    if misread and format == "otsoft":
        yield f"OTSoft, going by their first letters, gives another class to {listed(misread)}."


def _faithful_to_otsoft(name: str) -> bool:
    return name.startswith("F:") or name.lower().startswith(_OTSOFT_FAITHFULNESS)


def _of_given(given: ERCSet, format: str) -> Iterator[str]:
    if format in ("praat", "collection"):
        if lost := given.with_rows(row for row in given if row.w.bit_count() != 1):
            yield f"Only plain dominations become fixed rankings, unlike {listed(lost.origins)}."
    elif given:
        yield f"Given rankings need a file of their own, --to apriori: {listed(given.origins)}."


def _of_tableaux(tableaux: Tableaux, format: str) -> Iterator[str]:
    unobserved = _unobserved(tableaux)
    if format == "praat" and len(unobserved) < len(tableaux):
        yield "An OTGrammar holds no winners; write a .Collection, or also a .PairDistribution."
    if format in ("otsoft", "xlsx"):
        if unobserved:
            yield f"OTSoft will take the first candidate as the winner of {listed(unobserved)}."
        if fractional := [t.input for t in tableaux if t.violations.dtype.kind == "f"]:
            yield f"OTSoft rounds the fractional violations of {listed(fractional)}."
    if format in ("otsoft", "xlsx", "maxent") and needs_sign(tableaux):
        yield "No violation count is positive, so read this file with --sign positive."
