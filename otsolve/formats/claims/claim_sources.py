"""Read a claim from a file, a text or a Python object. The content decides the format."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from numbers import Rational
from typing import Any, TypeAlias

from otsolve.answers.results import Result
from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem
from otsolve.core.ranking_syntax import DOMINATES, parse_chains
from otsolve.core.rankings import Ranking
from otsolve.core.rcd import is_consistent
from otsolve.core.tableaux import Tableaux
from otsolve.formats import praat
from otsolve.formats.cells import ERC_MARKS
from otsolve.formats.claims import number_tables, otsoft, strata_lists
from otsolve.formats.claims.json_claims import are_ercs, basis_claim, read_object
from otsolve.formats.claims.maxent_programs import r_vector, read_maxent_weights
from otsolve.formats.claims.number_claims import (
    refuse_theory,
    says_weights,
    under_theory,
    values_claim,
    weights_claim,
)
from otsolve.formats.claims.ranking_arguments import has_disjunction, read_arguments
from otsolve.formats.claims.summaries import read_summary
from otsolve.formats.containers import pipe_tables, workbooks
from otsolve.formats.containers.delimited import text_grid
from otsolve.formats.containers.file_grids import grids_of
from otsolve.formats.containers.python_tables import object_grid
from otsolve.formats.files import STANDARD_STREAM, FilePath, decode, name_of, naming, read_bytes
from otsolve.formats.grids import Grid, Row
from otsolve.formats.praat.markup import without_markup
from otsolve.formats.ranking_text import parse_dominations
from otsolve.formats.tables.layouts import read_grid
from otsolve.grammars import Grammar
from otsolve.theories.theory import Theory
from otsolve.utils.bits import union
from otsolve.utils.errors import InputError
from otsolve.utils.messages import listed
from otsolve.verification.claims import BasisClaim, Claim, CountClaim, GrammarClaim

ClaimSource: TypeAlias = (
    "FilePath | Grammar | Ranking | ERCSet | Result | int | Fraction | Iterable[Any]"
)
"""A path, text, a grammar, a list of strata or of ERCs, a dict of values, a count, or a result."""

_LONGEST_LABEL = 60
_FIGURE = re.compile(r"\d+|\d{1,3}(?:[, ]\d{3})+|\d+/0*[1-9]\d*")  # A count or an r-volume.
_JSON = re.compile(r'\s*+(?:\{\s*("(?:[^"\\]|\\.)*"\s*:|\}\s*\Z)|\[\s*[\["\]])')
_HTML = re.compile(r"\s*<(?:!doctype|html|head|meta)\b", re.IGNORECASE)
_PUNCTUATED = re.compile(r"[>≫»⪢{\[,=\n]")
_COMMENT = re.compile(r"^[ \t]*#(?: .*|[,;\t]*)$", re.MULTILINE)
# Vesik's GLA prints its settings, then its values, and then those again, rounded.
_GLA_RESULTS = re.compile(r"^-+ RESULTS -+\s*$(.*?)(?:^rounded:|\Z)", re.MULTILINE | re.DOTALL)
_PRAAT_FRAMEWORKS = {
    **dict.fromkeys(["HarmonicGrammar", "LinearOT", "PositiveHG", "ExponentialHG"], "hg"),
    **dict.fromkeys(["MaximumEntropy", "ExponentialMaximumEntropy"], "maxent"),
}
_OTSOFT_GLA_VALUES = "MostRecentRankingValues"


def read_claims(
    source: ClaimSource, constraints: Constraints, called: str = "the claim", weighted: bool = False
) -> list[Claim]:
    """What a file, a text or an object claims; several things, if it lists several rankings.

    ``weighted`` says that numbers are to be weights, so that 1, 2, 3 cannot be strata.

    >>> (claim,) = read_claims("Max = 102, Dep = 98", Constraints(["Dep", "Max"]))
    >>> print(claim.grammar, claim.grammar.values)
    Max >> Dep (98.0, 102.0)
    """
    if isinstance(source, os.PathLike) or (
        isinstance(source, str) and _is_path(source, constraints)
    ):
        label = name_of(source)
        with naming(called := label):
            claims = _in_file(source, constraints)
    else:
        with naming(called):
            claims = _in_object(source, constraints)
        label = _shortened(source if isinstance(source, str) else _label(source, claims[0]))
    if not weighted and any(isinstance(c, GrammarClaim) and c.may_be_strata for c in claims):
        raise InputError(number_tables.STRATA_OR_VALUES, file=called)
    return [replace(c, label=f"{label}, {c.label}" if c.label else label) for c in claims]


def claims_about(
    problem: Problem,
    source: ClaimSource,
    theory: Theory | None = None,
    ranked: bool = False,
    called: str = "the claim",
) -> list[Claim]:
    """Read claims, and settle which theory evaluates their numbers: by default, the one implied.

    With ``ranked``, numbers that do not say what they are count as ranking values.
    """
    weighted, claims = theory is not None and theory.numbers == "weights", []
    # A claim that names the data's own file means the numbers that were read there.
    is_own = isinstance(source, str | os.PathLike) and name_of(source) == problem.file
    if is_own and isinstance(data := problem.data, Tableaux) and data.values:
        source, called = data, problem.file
        if "weights" in data.values and os.path.isfile(called):
            with suppress(InputError):  # Only a Praat file itself has the grammar's strategy.
                claim = _praat_grammar(decode(read_bytes(called)), problem.constraints)
                return [under_theory(replace(claim, label=called), problem, theory)]
    for each in read_claims(source, problem.constraints, called, weighted):
        if ranked and not weighted and isinstance(each, GrammarClaim) and not each.weights:
            each = replace(each, unlabelled=False)
        claims.append(under_theory(each, problem, theory))
    return claims


def claim_files(source: "ClaimSource | None") -> list[str]:
    """The file that a claim is read from, if it is one, so that no output replaces it."""
    return [str(source)] if isinstance(source, str | os.PathLike) and os.path.isfile(source) else []


def only_grammar(claims: list[Claim]) -> GrammarClaim:
    """The grammar of these claims, or an ``InputError`` unless they are one whole grammar."""
    first, *others = claims
    if isinstance(first, BasisClaim) and first.partial:
        ranked = union(row.w | row.l for row in first.ercs)
        if names := first.ercs.constraints.names_of(first.ercs.constraints.everything ^ ranked):
            raise InputError(f"this needs a whole ranking, and that leaves out {listed(names)}")
    if others or not isinstance(first, GrammarClaim):
        raise InputError(f"{first.label!r} is not one ranking")
    return first


def read_ranking(source: ClaimSource, constraints: Constraints) -> Ranking:
    """The one ranking in a claim of any format.

    >>> print(read_ranking([["b", "c"], "a"], Constraints("ABC")))
    {B, C} >> A
    """
    claim = only_grammar(read_claims(source, constraints, "the ranking"))
    if ranking := claim.grammar.as_ranking():
        return ranking
    cause = "this has weights, not a ranking" if claim.weights else "this grammar has no ranking"
    raise InputError(cause, file=claim.label)


def _is_path(text: str, constraints: Constraints) -> bool:
    if text == STANDARD_STREAM or os.path.exists(text):
        return True
    is_claim = _PUNCTUATED.search(text) or _FIGURE.fullmatch(text.strip())
    if is_claim or text in constraints.names or are_ercs(text.split(), constraints):
        return False
    raise InputError(f'{_shortened(text)!r} is neither a file nor a claim such as "A >> B >> C"')


def _label(source: object, claim: Claim) -> str:
    """What the output calls a claim that was given as a Python object."""
    if isinstance(source, Tableaux) and source.file:
        return source.file
    if isinstance(claim, GrammarClaim):
        grammar = claim.grammar
        has_text = claim.weights and grammar.as_weights() is not None
        return str(grammar if has_text else grammar.as_ranking() or type(grammar).__name__)
    return "the claim"


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"


def _in_object(source: Any, constraints: Constraints) -> list[Claim]:
    match source:
        case str():
            return _in_text(source, constraints)
        case Grammar():
            if source.constraints.names != constraints.names:
                raise InputError("a grammar must have the data's constraints, in the same order")
            return [GrammarClaim.from_grammar(source)]
        case Tableaux():
            return [_in_tableaux(source, constraints)]
        case Ranking():
            return read_object(source.strata, constraints)
        case ERCSet():
            return [basis_claim(source, constraints)]
        case Result():
            own = getattr(source, "grammar", None)
            if isinstance(own, Grammar) and (own.as_weights() is not None or own.noise):
                with suppress(InputError):  # Its JSON will do for columns in another order.
                    return _in_object(own, constraints)
            return read_object(source.to_json(), constraints)
        case Fraction():
            return [CountClaim({"volume": source})]
        case Rational() if not isinstance(source, bool):
            return [CountClaim({"rankings": Fraction(int(source.numerator))})]
    if hasattr(source, "columns"):
        return _in_text(_tabbed(object_grid(source)), constraints)
    if hasattr(source, "to_dict"):  # A pandas Series, whose name is its heading.
        name, source = str(getattr(source, "name", "")), source.to_dict()
        is_labelled = name == "ranking values" or says_weights([name], constraints)
        source = {name: source} if is_labelled else source
    if isinstance(source, Mapping | Iterable) and not isinstance(source, set | frozenset):
        return read_object(source, constraints)
    raise InputError(f"expected a ranking, a count or a basis, not {type(source).__name__}")


def _in_file(path: FilePath, constraints: Constraints) -> list[Claim]:
    content = read_bytes(path)
    if workbooks.is_workbook(content) or content.startswith(praat.BINARY_SIGNATURE):
        text = _tabbed(grids_of(content)[0])
    else:
        text = decode(content)
    claims = _in_text(text, constraints)
    if _OTSOFT_GLA_VALUES in os.path.basename(path):  # Nothing in the file itself says so.
        return [_from_gla(claim, may_be_weights=True) for claim in claims]
    return claims


def _from_gla(claim: Claim, may_be_weights: bool = False) -> Claim:
    """The claim as a GLA's. OTSoft saves its GLA's MaxEnt weights just as it does values."""
    if isinstance(claim, GrammarClaim) and claim.grammar.as_ranking():
        unlabelled = claim.unlabelled and may_be_weights
        return replace(claim, stochastic=True, unlabelled=unlabelled, may_be_strata=False)
    return claim


def _in_tableaux(tableaux: Tableaux, constraints: Constraints) -> GrammarClaim:
    """The numbers that stand in a table of tableaux, in a row over the constraints."""
    values = tableaux.values
    kind = next((key for key in ("ranking values", "weights", "numbers") if key in values), None)
    if not kind:
        raise InputError(
            "this holds tableaux, and no weights or ranking values to take as the claim"
        )
    names = without_markup(tableaux.constraints.names, constraints.names)
    named = zip(names, values[kind], strict=True)
    if kind == "weights":
        is_tool = tableaux.read and tableaux.read.format.startswith("MaxEnt Grammar Tool")
        return weights_claim(named, constraints, "maxent" if is_tool else None)
    return values_claim(named, constraints, unlabelled=kind == "numbers")


def _tabbed(grid: Grid) -> str:
    """A grid as tab-separated text, each row on the line of its own number."""
    lines = {row.number: "\t".join(row.cells) for row in grid.rows}
    return "\n".join(lines.get(number, "") for number in range(1, max(lines, default=0) + 1))


def _in_text(text: str, constraints: Constraints) -> list[Claim]:
    if praat.is_praat(text):
        return [_praat_grammar(text, constraints)]
    if _JSON.match(uncommented := _COMMENT.sub("", text)):
        return read_object(_parsed_json(uncommented), constraints)
    text = without_markup(text, constraints.names)
    if _HTML.match(text):
        raise InputError("this is a web page; give the plain text, such as OTSoft's DraftOutput")
    if weights := read_maxent_weights(text, constraints):
        return [weights]
    if claims := otsoft.read_otsoft_result(text, constraints):
        return claims
    if results := _GLA_RESULTS.search(text):
        rows = number_tables.rows_of(strata_lists.excerpt(text, *results.span(1)))
        return [_from_gla(number_tables.read_table(rows, constraints))]
    if grids := pipe_tables.markdown_grids(text):
        text = _tabbed(next((g for g in grids if number_tables.find_title(g.rows)), grids[0]))
    text = _COMMENT.sub("", text)
    if not (bare := text.strip()):
        raise InputError("it is empty")
    if _FIGURE.fullmatch(bare):
        figure = Fraction(re.sub("[, ]", "", bare))
        return [CountClaim({"volume" if "/" in bare else "rankings": figure})]
    if (words := bare.replace(",", " ").split()) and are_ercs(words, constraints):
        return read_object(words, constraints)
    if named := r_vector(text):
        return [values_claim(named, constraints, unlabelled=True)]
    return [_in_lines(text, constraints)]


def _in_lines(text: str, constraints: Constraints) -> Claim:
    """Plain text: a summary, strata, tableaux, ERCs, a table of numbers, or dominations."""
    if ours := read_summary(text, constraints):
        return ours
    if strata_lists.HEADING.search(text):
        return GrammarClaim.from_ranking(strata_lists.headed_strata(text, constraints))
    dominations = _states_dominations(text, constraints)
    try:
        rows = number_tables.rows_of(text)
    except InputError:  # Quotation marks in ranking text need not obey the rules of CSV.
        if not dominations:
            raise
        rows = []
    if data := _as_data(text, rows, constraints):
        return _in_object(data, constraints)[0]
    title = number_tables.find_title(rows)
    # Beside a column of strata and nothing else, a line may hold several names.
    if title and (
        title.kind not in ("stratum", "ranking", "rank") or len(rows[title.row].cells) > 2
    ):
        return number_tables.read_table(rows, constraints)
    if dominations:
        return _in_ranking_text(text, constraints)
    if languages := number_tables.read_languages(rows, constraints):
        return languages
    has_numbers = any(len(row.cells) > 1 and number_tables.numbers_in(row) for row in rows)
    if has_numbers and not strata_lists.numbered_lines(text):
        return number_tables.read_table(rows, constraints)
    return GrammarClaim.from_ranking(strata_lists.listed_strata(text, constraints))


def _in_ranking_text(text: str, constraints: Constraints) -> Claim:
    """Ranking arguments if there is an "or"; otherwise whole strata, or a partial ranking."""
    if has_disjunction(text, constraints):
        return basis_claim(read_arguments(text, constraints), constraints)
    first, *others = parse_chains(text, constraints)
    if not others and union(first) == constraints.everything:
        return GrammarClaim.from_ranking(Ranking(tuple(first), constraints))
    ercs = ERCSet(dict.fromkeys(parse_dominations(text, constraints)), constraints)
    if not is_consistent(ercs):
        raise InputError("the ranking contradicts itself: it puts some constraint above itself")
    return BasisClaim(ercs, partial=True)


def _as_data(text: str, rows: list[Row], constraints: Constraints) -> Tableaux | ERCSet | None:
    """The text as an ERC table, or as tableaux over these constraints; None if it is neither."""
    if any(ERC_MARKS.intersection(row.cells[1:]).difference(constraints.names) for row in rows):
        return read_grid(text_grid(text))
    if len(rows) > 2 and max(len(row.cells) for row in rows) > len(constraints):
        with suppress(InputError):
            data = read_grid(text_grid(text))
            if isinstance(data, Tableaux) and all(
                constraints.matching(name) for name in data.constraints.names
            ):
                return data
    return None


def _states_dominations(text: str, constraints: Constraints) -> bool:
    """Whether there is a ``>>``, other than inside a constraint's name."""
    for label in (label for c in constraints for label in (c.name, c.abbreviation)):
        if DOMINATES.search(label):
            text = text.replace(label, "")
    return bool(DOMINATES.search(text))


def _parsed_json(text: str) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(fields := dict(pairs)) < len(pairs):
            keys = [key for key, _ in pairs]
            raise InputError(f"the JSON has the key {max(keys, key=keys.count)!r} twice")
        return fields

    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        cause = f"this is not valid JSON: {error.msg}"
        raise InputError(cause, row=error.lineno, column=error.colno) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None


def _praat_grammar(text: str, constraints: Constraints) -> GrammarClaim:
    """Read the values or weights. The disharmonies hold the noise of Praat's last evaluation."""
    grammar = praat.parse_praat(text).grammar
    if grammar is None:
        raise InputError("this Praat file holds no OTGrammar")
    if grammar.strategy == "OptimalityTheory":
        return _in_tableaux(grammar.tableaux, constraints)
    if not (framework := _PRAAT_FRAMEWORKS.get(grammar.strategy)):
        refuse_theory(f"Praat's strategy {grammar.strategy}")
    named = zip(grammar.tableaux.constraints.names, grammar.tableaux.values["weights"], strict=True)
    return weights_claim(named, constraints, framework, signed=True)
