"""Read the weights that Hayes's MaxEnt Grammar Tool and the R package maxent.ot print."""

import re

from otsolve.core.constraints import Constraints
from otsolve.formats.claims.number_claims import weights_claim
from otsolve.utils.errors import InputError
from otsolve.verification.claims import GrammarClaim

_NUMBER = r"[-+]?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?"
_TOOL_HEADING = "|weights| after optimization"
_TOOL_WEIGHT = re.compile(rf"^(.*) \(mu=[^()\n]*\)\t({_NUMBER})\s*$", re.MULTILINE)
_R_WEIGHTS = re.compile(r"^\$weights *\n((?:.*\S.*\n?)+)", re.MULTILINE)
_R_NUMBERS = re.compile(rf" *(?:{_NUMBER} +)*{_NUMBER} *")


def read_maxent_weights(text: str, constraints: Constraints) -> GrammarClaim | None:
    r"""The weights in either program's output; None for other text.

    >>> text = "$weights\nNo Coda     Max \n   2.50    0.25 \n\n$loglik\n[1] -1.4\n"
    >>> print(read_maxent_weights(text, Constraints(["Max", "No Coda"])).grammar)
    Max = 0.25, No Coda = 2.5
    """
    if _TOOL_HEADING in text:
        named = _TOOL_WEIGHT.findall(text.partition(_TOOL_HEADING)[2])
    elif section := _R_WEIGHTS.search(text):
        if not (named := r_vector(section[1])):
            raise InputError("expected lines of names over lines of numbers after '$weights'")
    else:
        return None
    weights = ((name.strip(), float(weight)) for name, weight in named)
    return weights_claim(weights, constraints, "maxent", signed=True)


def r_vector(text: str) -> list[tuple[str, float]]:
    """A named vector as R prints it, each name ending above its number's end; else nothing."""
    lines, named = text.strip("\n").split("\n"), []
    if len(lines) % 2 or not all(map(_R_NUMBERS.fullmatch, lines[1::2])):
        return []
    for heading, line in zip(lines[::2], lines[1::2], strict=True):
        numbers, names = list(re.finditer(r"\S+", line)), heading.split()
        if len(names) != len(numbers):  # Some name has a space in it.
            ends = [number.end() for number in numbers]
            names = [
                heading[start:end].strip() for start, end in zip([0, *ends], ends, strict=False)
            ]
        named += [(name, float(number[0])) for name, number in zip(names, numbers, strict=True)]
    return named
