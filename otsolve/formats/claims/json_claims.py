"""Claims as JSON or as Python objects: otsolve's own results, lists of strata, and dicts."""

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from fractions import Fraction
from numbers import Real
from typing import Any

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import Ranking
from otsolve.formats.claims.number_claims import (
    framework_named,
    refuse_theory,
    says_weights,
    values_claim,
    weights_claim,
)
from otsolve.formats.loading import Given, load
from otsolve.formats.praat.markup import without_markup
from otsolve.theories.theory import theories_for
from otsolve.utils.errors import InputError
from otsolve.variation.stored_grammars import grammar_from_json
from otsolve.verification.claims import (
    BasisClaim,
    Claim,
    CountClaim,
    GrammarClaim,
    NoRankingClaim,
    Quantity,
)

NO_WEIGHTS = "this answer has no weights, which are all that can be checked of it"
SEVERAL_ANALYSES = (
    "this has only what several analyses of hidden structure share, which is no basis of the data"
)
_FRACTION = re.compile(r"-?\d{1,4000}/[1-9]\d{0,4000}")


def basis_claim(rows: Given, constraints: Constraints) -> BasisClaim:
    """A basis from rows in any form that ``given`` takes, matched to these constraints."""
    return BasisClaim(load(ERCSet((), constraints), given=rows).given)


def are_ercs(words: Sequence[object], constraints: Constraints) -> bool:
    """Whether these are rows of W, L and e, and not names that happen to be spelt so."""
    return all(isinstance(w, str) and w and not w.upper().strip("WLE") for w in words) and not (
        set(words) <= set(constraints.names) and words
    )


def read_object(value: Any, constraints: Constraints) -> list[Claim]:
    """The claims in a dict or a list, as ``json.loads`` would give them.

    >>> print(read_object({"A": 1.5, "B": 7}, Constraints("AB"))[0].grammar)
    B >> A
    """
    value = without_markup(value if isinstance(value, Mapping) else list(value), constraints.names)
    if isinstance(value, Mapping):
        counts = value.keys() <= {"rankings", "volume", "count"}
        if not counts and all(map(_is_number, value.values())):
            return [values_claim(value.items(), constraints, unlabelled=True)]
        return _result(value, constraints)
    if are_ercs(value, constraints):
        return [BasisClaim(ERCSet(value, constraints))]
    if all(isinstance(i, list | tuple) and len(i) == 2 and _is_number(i[1]) for i in value):
        return [values_claim(value, constraints, unlabelled=True)]
    return [_strata(value, constraints)]


def _result(fields: Mapping[str, Any], constraints: Constraints) -> list[Claim]:
    """The claims in the JSON of an otsolve command, which is recognised by its fields."""
    if isinstance(fits := fields.get("fits"), list):
        # A fit for which no ranking was found has no grammar.
        fitted = ((fit, _grammar(fit, constraints)) for fit in fits if isinstance(fit, Mapping))
        if not (found := [replace(c, label=str(fit.get("grammar", ""))) for fit, c in fitted if c]):
            raise InputError("none of these fits has a grammar")
        return list(found)
    if claim := _grammar(fields, constraints):
        return [claim]
    if strata := fields.get("strata") or fields.get("ranking"):
        return [_strata(strata, constraints)]
    if isinstance(samples := fields.get("rankings"), list) and samples:
        return [
            replace(_strata(order, constraints), label=f"ranking {number}")
            for number, order in enumerate(samples, 1)
        ]
    if figures := _figures(fields):
        return [CountClaim(figures)]
    if fields.get("conflict") or fields.get("status") == "inconsistent":
        return [NoRankingClaim()]
    if isinstance(rows := fields.get("ercs"), list) and "predicted" not in fields:
        if fields.get("analyses", 1) != 1 and not fields.get("parses"):
            raise InputError(SEVERAL_ANALYSES)
        names = fields.get("constraints") or constraints.names
        if not all(map(_are_texts, (rows, names))):
            raise InputError("'ercs' and 'constraints' must be lists of strings")
        return [basis_claim(ERCSet(rows, names), constraints)]
    raise InputError("found no 'strata', 'ranking', 'values', 'weights', 'ercs' or count here")


def _grammar(fields: Mapping[str, Any], constraints: Constraints) -> GrammarClaim | None:
    """The weights, ranking values or sampling grammar in an object, if it has any."""
    theory = str(fields.get("framework") or fields.get("grammar") or "")
    tables = [str(key) for key, value in fields.items() if isinstance(value, Mapping)]
    framework = framework_named([theory, *tables], constraints)
    names = [each.name for each in theories_for("grammar")]
    if fields.get("framework") and not framework and theory.lower() not in names:
        refuse_theory(repr(theory))
    values, noise = fields.get("values") or fields.get("ranking values"), fields.get("noise")
    keys = [key for key in ("exact_weights", "weights") if fields.get(key)][:1]
    keys = keys or [key for key in tables if says_weights([key], constraints)]
    if keys or (framework and values):
        if len(keys) > 1:
            raise InputError(f"{keys[0]!r} and {keys[1]!r} both hold weights; call one 'weights'")
        if noise:
            refuse_theory("Noisy Harmonic Grammar")
        named = _named(fields[keys[0]] if keys else values, "weights")
        return weights_claim(named, constraints, framework, signed=bool(theory))
    if framework:
        raise InputError(NO_WEIGHTS)
    if values:
        noise = noise if noise and _is_number(noise) else 0
        stochastic = theory.lower() == "stochastic"
        return values_claim(_named(values, "values"), constraints, noise, stochastic=stochastic)
    if not fields.get("sampled"):
        return None
    grammar = grammar_from_json(fields, constraints)
    if strata := fields.get("strata"):
        return replace(_strata(strata, constraints), sampled=grammar)
    return GrammarClaim(grammar)


def _named(numbers: Any, key: str) -> list[tuple[str, Any]]:
    """The items of a dict of numbers, which may be fractions such as ``"3/2"``."""
    if isinstance(numbers, Mapping):
        items = [
            (name, Fraction(n) if _FRACTION.fullmatch(str(n)) else n) for name, n in numbers.items()
        ]
        if all(_is_number(number) for _, number in items):
            return items
    raise InputError(f"{key!r} must give each constraint's name a number")


def _figures(fields: Mapping[str, Any]) -> dict[Quantity, Fraction]:
    counted: Quantity = "inventories" if fields.get("by") == "inventory" else "languages"
    keys: dict[str, Quantity] = {"rankings": "rankings", "volume": "volume"}
    figures = {}
    for key, quantity in ({"count": counted} if "count" in fields else keys).items():
        if fields.get(key) not in (None, []):
            try:
                figures[quantity] = Fraction(fields[key])
            except (ValueError, TypeError, ArithmeticError):
                raise InputError(f"{key!r} must be a number, not {fields[key]!r}") from None
    return figures


def _strata(strata: Any, constraints: Constraints) -> GrammarClaim:
    if isinstance(strata, str):
        return GrammarClaim.from_ranking(Ranking.parse(strata, constraints))
    if not isinstance(strata, list | tuple) or not all(
        isinstance(stratum, str) or _are_texts(stratum) for stratum in strata
    ):
        raise InputError("a ranking is a list, from the top, of names or of lists of names")
    return GrammarClaim.from_ranking(Ranking.from_names(strata, constraints))


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _are_texts(items: object) -> bool:
    return isinstance(items, list | tuple | Set) and all(isinstance(item, str) for item in items)
