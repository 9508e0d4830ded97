"""Notes on what an output format cannot hold, and on what its program would misread."""

from collections.abc import Iterator

from otsolve.core.constraints import Constraint, Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem
from otsolve.core.tableaux import Tableaux
from otsolve.formats.reading import needs_sign
from otsolve.utils.messages import listed
from otsolve.utils.options import option

_OTSOFT_FAITHFULNESS = ("ide", "id(", "fai", "max", "dep", "map", "*ma")


def losses(
    problem: Problem, format: str, as_ercs: bool, written: tuple[float, ...] = ()
) -> Iterator[str]:
    """A note for each part of the problem that is missing from a file in this format.

    ``written`` has the weights or ranking values that the file does get.
    """
    data = problem.data
    values = data.values if isinstance(data, Tableaux) else {}
    if varied := [kind for kind, own in values.items() if len(set(own)) > 1 and own != written]:
        yield f"The source's {' and '.join(varied)} are not written."
    if format == "pairs":
        yield "A PairDistribution holds only forms and frequencies; a Collection holds all."
    elif format == "apriori":
        yield "An a priori table holds only dominations, under the constraints' abbreviations."
    else:
        format = "erc" if as_ercs and format != "dimacs" else format
        yield from _constraint_losses(problem.constraints, format)
        if not as_ercs:
            yield from _given_losses(problem.given.informative(), format)
        if isinstance(data, Tableaux):
            yield from _tableau_losses(data, format)


def _constraint_losses(constraints: Constraints, format: str) -> Iterator[str]:
    short = [c.abbreviation for c in constraints if c.abbreviation not in ("", c.name)]
    if short and format not in ("otsoft", "xlsx"):
        yield f"Abbreviations are not written: {listed(short)}."
    declared = [
        c.name
        for c in constraints
        if c.kind and c.is_faithfulness != Constraint(c.name).is_faithfulness
    ]
    if declared and format != "erc":
        yield f"Declared classes are not written, and the names suggest others: {listed(declared)}."
    misread = [c.name for c in constraints if c.is_faithfulness != _is_otsoft_faithfulness(c.name)]
    if misread and format == "otsoft":
        yield f"OTSoft, going by their first letters, gives another class to {listed(misread)}."


def _is_otsoft_faithfulness(name: str) -> bool:
    return name.startswith("F:") or name.lower().startswith(_OTSOFT_FAITHFULNESS)


def _given_losses(given: ERCSet, format: str) -> Iterator[str]:
    if format in ("praat", "collection"):
        if lost := given.with_rows(row for row in given if row.w.bit_count() != 1):
            yield f"Only plain dominations become fixed rankings, unlike {listed(lost.origins)}."
    elif given:
        how = option("to", "apriori")
        yield f"Given rankings need a file of their own, {how}: {listed(given.origins)}."


def _tableau_losses(tableaux: Tableaux, format: str) -> Iterator[str]:
    unobserved = [tableau.input for tableau in tableaux if not tableau.observed]
    if format in ("erc", "dimacs"):
        yield "Violation counts and frequencies are not written, only the ranking conditions."
        if unobserved:
            yield f"Inputs without a winner give no ERC: {listed(unobserved)}."
    elif tableaux.pruned_to:
        needs = "weights need" if tableaux.pruned_to == "ot" else "MaxEnt needs"
        yield f"Only contenders are written; {needs} more candidates, which the system can give."
    if format == "praat" and len(unobserved) < len(tableaux):
        yield "An OTGrammar holds no winners; write a .Collection, or also a .PairDistribution."
    if format in ("otsoft", "xlsx"):
        if unobserved:
            yield f"OTSoft will take the first candidate as the winner of {listed(unobserved)}."
        if fractional := [t.input for t in tableaux if t.violations.dtype.kind == "f"]:
            yield f"OTSoft rounds the fractional violations of {listed(fractional)}."
    if format == "otworkplace" and any(f not in (0, 1) for t in tableaux for f in t.frequencies):
        yield "Frequencies are not written, only which candidates win."
    if format in ("otsoft", "xlsx", "maxent", "otworkplace") and needs_sign(tableaux):
        yield f"No count is positive, so read this file with {option('sign', 'positive')}."
