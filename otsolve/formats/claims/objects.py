"""Claims as JSON or as Python objects: otsolve's own results, lists of strata, and dicts."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from fractions import Fraction
from numbers import Real
from typing import Any

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.errors import InputError
from otsolve.core.rankings import Ranking
from otsolve.formats.claims.kinds import (
    BasisClaim,
    Claim,
    CountClaim,
    GrammarClaim,
    NoRankingClaim,
    Quantity,
)
from otsolve.formats.claims.weights import refuse_weights, says_weights
from otsolve.formats.loading import Given, load
from otsolve.formats.praat.markup import without_markup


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
            return [_values(value, constraints, unlabelled=True)]
        return _result(value, constraints)
    if are_ercs(value, constraints):
        return [BasisClaim(ERCSet(value, constraints))]
    if all(isinstance(i, list | tuple) and len(i) == 2 and _is_number(i[1]) for i in value):
        return [GrammarClaim.from_values(value, constraints, unlabelled=True)]
    return [_strata(value, constraints)]


def _result(fields: Mapping[str, Any], constraints: Constraints) -> list[Claim]:
    """The claims in the JSON of an otsolve command, which is recognised by its fields."""
    labels = [str(key) for key, value in fields.items() if value]
    if says_weights([*labels, str(fields.get("framework"))], constraints):
        refuse_weights("this object")
    if values := fields.get("values") or fields.get("ranking values"):
        return [_values(values, constraints)]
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
        names = fields.get("constraints") or constraints.names
        if not all(map(_are_texts, (rows, names))):
            raise InputError("'ercs' and 'constraints' must be lists of strings")
        return [basis_claim(ERCSet(rows, names), constraints)]
    raise InputError("found no 'strata', 'ranking', 'values', 'ercs' or exact count in this object")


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


def _values(values: Any, constraints: Constraints, unlabelled: bool = False) -> GrammarClaim:
    if not (isinstance(values, Mapping) and all(map(_is_number, values.values()))):
        raise InputError("'values' must give each constraint's name a number")
    return GrammarClaim.from_values(values.items(), constraints, unlabelled=unlabelled)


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
