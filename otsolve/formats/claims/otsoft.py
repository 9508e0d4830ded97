"""Read OTSoft's result text: strata, failure, ranking values, weights and factorial typologies."""

import re
from dataclasses import replace
from fractions import Fraction

from otsolve.core.constraints import Constraints
from otsolve.formats.claims.number_claims import framework_named, values_claim, weights_claim
from otsolve.formats.claims.ranking_arguments import read_arguments
from otsolve.formats.claims.strata_lists import excerpt, headed_strata
from otsolve.utils.errors import InputError
from otsolve.utils.options import option
from otsolve.verification.claims import Claim, CountClaim, GrammarClaim, NoRankingClaim

_TITLE = re.compile(
    r"^\W*(Results? of (?:Applying|Factorial Typology)"
    r"|\d+\. (?:Result|(?:Ranking Values|Weights) Found)\s*$)",
    re.MULTILINE,
)
_METHOD = re.compile(r"Results? of Applying (.*?)(?: to |$)", re.MULTILINE)
_FAILURE = re.compile(r"There is no ranking|No ranking was found|constraints won't work")
_VALUE = re.compile(r"^\s*(\S.*?)\s+(-?[\d,]*\d[.,]\d+)\s*$", re.MULTILINE)
# MaxEnt's results give the weight before the name, and in one section twice.
_WEIGHT_FIRST = re.compile(
    r"^[ \t]*(-?[\d,]*\d[.,]\d+)(?:[ \t]*\1)?[ \t]+(\S.*?)\s*$", re.MULTILINE
)
_LANGUAGES = re.compile(r"There (?:were|was) (\d+) different output pattern")
_OUTPUT_SET = re.compile(r"OUTPUT SET (#\d+):(.*?)(?=OUTPUT SET #|\Z)", re.DOTALL)
_MAPPING = re.compile(r"-->\s+>?(.*?)\s*(?:\(actual\))?\s*$", re.MULTILINE)


def read_otsoft_result(text: str, constraints: Constraints) -> list[Claim]:
    """One claim, or for a typology its count and then each of its grammars. Other text has none."""
    if not _TITLE.search(text):
        return []
    framework = framework_named(_METHOD.findall(text), constraints)
    if count := _LANGUAGES.search(text):
        return [CountClaim({"languages": Fraction(count[1])}), *_grammars(text, constraints)]
    notes = []
    if _section(text, "A Priori Rankings"):
        given = option("given")
        notes.append(f"OTSoft was given a priori rankings; they count here only through {given}.")
    claim: Claim
    values = _section(text, "Ranking Values Found")
    weights = _section(text, "Weights Found") or _section(text, "Constraints and weights")
    if weights or (values and framework):
        named = _named_numbers(weights or values)
        claim = weights_claim(named, constraints, framework, signed=True)
    elif values:
        claim = values_claim(_named_numbers(values), constraints, stochastic=True)
    elif _FAILURE.search(text):
        claim = NoRankingClaim()
        if "exactly the same violations" in text:
            notes.append("OTSoft fails where a loser ties with a winner; here they win together.")
    elif "Stratum" in (strata := _section(text, "Result")):
        claim = GrammarClaim.from_ranking(headed_strata(strata, constraints))
        arguments = _section(text, "Ranking Arguments").partition("final rankings obtained")[2]
        if lines := [line for line in arguments.split("\n") if ">>" in line]:
            try:
                claim = replace(claim, arguments=read_arguments("\n".join(lines), constraints))
            except InputError as error:
                notes.append(f"The ranking arguments were not checked: {error.cause}.")
    else:
        raise InputError("found no strata, values or weights in this OTSoft result; is it cut off?")
    return [replace(claim, notes=tuple(notes))]


def _section(text: str, title: str) -> str:
    """The text under a numbered heading; empty if there is no such heading."""
    pattern = rf"^\d+\. {title}(?:,[^\n]*)?[^\S\n]*$(.*?)(?=^\d+\. \S|\Z)"
    found = re.search(pattern, text, re.MULTILINE | re.DOTALL)
    return excerpt(text, *found.span(1)) if found else ""


def _named_numbers(section: str) -> list[tuple[str, float]]:
    """OTSoft always prints decimals, so a comma is the decimal mark unless there is a point."""
    lines = [(name, n) for n, name in _WEIGHT_FIRST.findall(section)] or _VALUE.findall(section)
    lines = [line for line in lines if not line[0].startswith("Log likelihood")]
    return [(name, float(n.replace(",", "" if "." in n else "."))) for name, n in lines]


def _grammars(text: str, constraints: Constraints) -> list[GrammarClaim]:
    claims = []
    for found in _OUTPUT_SET.finditer(text):
        listing, label = excerpt(text, *found.span(2)), f"output set {found[1]}"
        ranking, outputs = headed_strata(listing, constraints), tuple(_MAPPING.findall(listing))
        claims.append(GrammarClaim.from_ranking(ranking, outputs=outputs, label=label))
    return claims
