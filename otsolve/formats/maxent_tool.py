"""Read the output of Hayes's MaxEnt Grammar Tool: its tableaux, and then the fitted weights."""

import math
import re
from functools import cache

from otsolve.core.tableaux import Tableau, Tableaux
from otsolve.formats import cells
from otsolve.formats.files import in_row
from otsolve.formats.grids import check_size
from otsolve.formats.labels import constraints_of, overt_form
from otsolve.formats.tables.repeats import without_repeats
from otsolve.runtime.limits import checkpoint
from otsolve.utils.errors import InputError
from otsolve.utils.options import option
from otsolve.utils.readings import Reading

_WEIGHTS_HEADING = "\n|weights| after optimization:"
_INPUT = "Input: "
_NUMBER = r"\d+(?:\.\d*)?(?:E-?\d+)?"
_WEIGHT = re.compile(rf"(.*) \(mu=(-?{_NUMBER}), sigma\^2=({_NUMBER})\)\t({_NUMBER})\s*")
_PREDICTIONS = "Input:\tCandidate:"
_PRIOR_REPORTS = ("feature ", "all other features ")


def is_maxent_output(text: str) -> bool:
    """Whether the text has the tool's heading for its weights."""
    return _WEIGHTS_HEADING in text


def parse_maxent_output(text: str) -> Tableaux:
    r"""The tableaux, with the weights and the priors in their ``values``.

    The tool's prior has no factor of 2 and is on negated weights, so its μ = m and σ² = s are
    μ = −m and σ = √(s/2) here.

    >>> text = "Input: nup\tMax\nnu\t8.0\t1.0\n\n|weights| after optimization:\n"
    >>> parse_maxent_output(text + "Max (mu=0.0, sigma^2=200.0)\t1.5").values
    {'weights': (1.5,), 'mu': (0.0,), 'sigma': (10.0,)}
    """
    before, _, after = text.partition(_WEIGHTS_HEADING)
    abbreviations, tableaux = _tableaux(before)
    matches = [match for line in after.split("\n") if (match := _WEIGHT.fullmatch(line))]
    if len(matches) != len(abbreviations):
        raise InputError(
            f"the tableaux have {len(abbreviations)} constraints but {len(matches)} weights",
            row=before.count("\n") + 2,
        )
    values = {
        "weights": tuple(float(match[4]) for match in matches),
        "mu": tuple(0 - float(match[2]) for match in matches),
        "sigma": tuple(math.sqrt(float(match[3]) / 2) for match in matches),
    }
    notes: list[str] = []
    constraints = constraints_of([match[1].strip() for match in matches], notes, abbreviations)
    tableaux = without_repeats(tableaux, notes)
    reading = Reading(
        "MaxEnt Grammar Tool output",
        winners="column 2" if any(tableau.observed for tableau in tableaux) else "",
        left_out=("the predicted probabilities",) if _PREDICTIONS in after else (),
    )
    return Tableaux(tableaux, constraints, notes=notes, read=reading, values=values)


def _tableaux(text: str) -> tuple[list[str], list[Tableau]]:
    """The constraints' abbreviations, and the tableau under each line that starts ``Input:``."""
    header: list[str] = []
    blocks: list[tuple[str, list[str], list[list[float]]]] = []
    convert = cache(lambda cell: cells.number(cell, "a number", ""))
    for number, line in enumerate(text.split("\n"), 1):
        label, *rest = map(str.strip, line.rstrip().split("\t"))
        if not rest and (not label or label.startswith(_PRIOR_REPORTS) or not blocks):
            continue
        with in_row(number):
            if line.startswith(_INPUT):
                if rest != (header := header or rest):
                    raise InputError("these constraints differ from those of the first input")
                blocks.append((label[len(_INPUT) :].strip(), [], []))
                check_size(number, len(header))
                checkpoint()
            elif blocks and len(rest) == len(header) + 1:
                blocks[-1][1].append(label)
                blocks[-1][2].append(list(map(convert, rest)))
            else:
                raise InputError("expected a candidate, a frequency and a count per constraint")
    if not blocks:
        raise InputError(
            f"this has weights but no tableaux; verify takes it with {option('claim')}"
        )
    return header, [
        Tableau(input, forms, [r[1:] for r in rows], [r[0] for r in rows], map(overt_form, forms))
        for input, forms, rows in blocks
    ]
