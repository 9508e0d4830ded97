"""Read the summaries that otsolve's own commands print back as claims."""

import re
from fractions import Fraction
from typing import cast

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.formats.claims.json_claims import NO_WEIGHTS, SEVERAL_ANALYSES
from otsolve.formats.claims.number_claims import framework_named, values_claim, weights_claim
from otsolve.formats.claims.ranking_arguments import read_arguments
from otsolve.formats.claims.strata_lists import excerpt, listed_strata, stratum_of
from otsolve.utils.errors import InputError
from otsolve.utils.options import option
from otsolve.verification.claims import (
    BasisClaim,
    Claim,
    CountClaim,
    GrammarClaim,
    NoRankingClaim,
    Quantity,
)

_NO_RANKING = "No ranking fits the data."
_NO_WEIGHTS_FIT = "No weights fit the data."
_EMPTY_BASIS = "Every ranking fits, so the basis is empty."
_SHARED_BASIS = "To fit, a ranking must obey one analysis."
# A terminal wraps a long last cell onto indented lines.
_STRATA = re.compile(r"^Stratum +Constraints *\n\d+ .*(?:\n(?:\d+ | +\S).*)*", re.MULTILINE)
_VALUED_STRATA = re.compile(r"^Stratum +Constraints +Value *((?:\n.+)+)", re.MULTILINE)
_VALUED_STRATUM = re.compile(r"^\d+ +(.*\S)  +(-?\d+(?:\.\d+)?) *$", re.MULTILINE)
_NOISE = re.compile(r"^Data: .* with noise (\d+(?:\.\d+)?) *$", re.MULTILINE)
_OTHER_FIT = re.compile(r"^Grammar: .*\n(?:.+\n)*?Rankings: |^Grammar  +Log-lik", re.MULTILINE)
_BASIS = re.compile(r"^Row\s+Support\s+Reading *((?:\n.+)+)", re.MULTILINE)
_WRAP = re.compile(r" *\n +")
_READING = re.compile(r"^\d+\s+(?:\?|\d+(?:, \d+)*)\s+(.*)", re.MULTILINE)
_FRAMEWORK = re.compile(r"^Framework: +(.*)", re.MULTILINE)
_WEIGHTS = re.compile(r"^Constraint +Weight *((?:\n.+)+)", re.MULTILINE)
_WEIGHT = re.compile(r"^(.*\S) +(\d+(?:/[1-9]\d*)?) *$", re.MULTILINE)
_FITTED = re.compile(r"^Grammar: +(.*)", re.MULTILINE)
_FITTED_TABLE = re.compile(r"^Constraint  .*((?:\n.+)+)", re.MULTILINE)
_FITTED_NUMBER = re.compile(r"^(.*?\S)  +(-?[\d,]+\.\d+)", re.MULTILINE)
_COUNT = re.compile(r"^(Rankings|Languages|Inventories): +(.*\S)", re.MULTILINE)


def read_summary(text: str, constraints: Constraints) -> Claim | None:
    r"""What one of otsolve's commands found; None for other text.

    >>> read_summary("Rankings:  1,572\nOut of:  5,040", Constraints("ABCDEFG")).figures
    {'rankings': Fraction(1572, 1)}
    """
    framework = framework_named(_FRAMEWORK.findall(text), constraints)
    if framework or _NO_WEIGHTS_FIT in text:
        if not (table := _WEIGHTS.search(text)):
            raise InputError(NO_WEIGHTS)
        named = [(name, Fraction(weight)) for name, weight in _WEIGHT.findall(table[1])]
        return weights_claim(named, constraints, framework)
    if (kind := _FITTED.search(text)) and (table := _FITTED_TABLE.search(text)):
        numbers = [
            (name, float(n.replace(",", ""))) for name, n in _FITTED_NUMBER.findall(table[1])
        ]
        if framework := framework_named([kind[1]], constraints):
            return weights_claim(numbers, constraints, framework, signed=True)
        if kind[1].startswith("Stochastic OT"):
            return values_claim(numbers, constraints, stochastic=True)
    if _OTHER_FIT.search(text):
        advice = f"fit again with {option('json', True)}, and give that output"
        raise InputError(f"this summary does not hold the whole grammar; {advice}")
    if count := _COUNT.search(text):
        if not re.fullmatch(r"[\d,]*\d", count[2]):
            raise InputError(f"only an exact count can be checked, not {count[2]!r}")
        return CountClaim({cast(Quantity, count[1].lower()): Fraction(count[2].replace(",", ""))})
    if _NO_RANKING in text:
        return NoRankingClaim()
    if _SHARED_BASIS in text:
        raise InputError(SEVERAL_ANALYSES)
    if _EMPTY_BASIS in text:
        return BasisClaim(ERCSet((), constraints))
    if table := _BASIS.search(text):
        readings = _READING.findall(_WRAP.sub(" ", table[1]))
        return BasisClaim(read_arguments("\n".join(readings), constraints))
    if table := _VALUED_STRATA.search(text):
        return _learned_values(table[1], _NOISE.search(text), constraints)
    if table := _STRATA.search(text):
        lines = _WRAP.sub(" ", excerpt(text, *table.span()))
        return GrammarClaim.from_ranking(listed_strata(lines, constraints))
    return None


def _learned_values(table: str, noise: re.Match[str] | None, constraints: Constraints) -> Claim:
    """The ranking values that ``learn`` prints beside its strata."""
    named = [
        (name, float(value))
        for names, value in _VALUED_STRATUM.findall(table)
        for name in constraints.names_of(stratum_of(names, constraints))
    ]
    return values_claim(named, constraints, float(noise[1]) if noise else 0)
