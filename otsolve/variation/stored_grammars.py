"""Rebuild a sampling grammar from the JSON of its fit."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import combinations
from typing import Any

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.rcd import is_consistent
from otsolve.grammars import Grammar
from otsolve.runtime.limits import checkpoint
from otsolve.utils.errors import InputError


def grammar_from_json(fields: Mapping[str, Any], constraints: Constraints) -> Grammar:
    """The grammar in the field ``sampled``, with its columns matched to these constraints.

    >>> fields = {"constraints": ["B", "A"], "sampled": {"erc_sets": [["WL"]]}}
    >>> grammar_from_json(fields, Constraints("AB")).ercs.texts
    ('LW',)
    """
    # Most claims are not of this kind, so the counting code is imported only now.
    from otsolve.variation.sampling_grammars import DisjointUnion, ERCGrammar, RankingMultiset

    match fields:
        case {"sampled": {"rankings": {**weights}}} if all(map(_is_fraction, weights.values())):
            listed: Any = {text: Fraction(str(weight)) for text, weight in weights.items()}
            return RankingMultiset(listed, constraints)
        case {"sampled": {"erc_sets": [_, *_] as sets}, "constraints": names} if all(
            map(_are_texts, [names, *sets])
        ):
            aligned = [ERCSet(rows, names).over(constraints) for rows in sets]
            for first, second in combinations(aligned, 2):
                checkpoint()
                if is_consistent(first + second):
                    raise InputError("two of the grammar's ERC sets share a ranking")
            parts = tuple(map(ERCGrammar, aligned))
            return DisjointUnion(parts) if parts[1:] else parts[0]
    raise InputError("'sampled' must have 'erc_sets' or 'rankings', as otsolve fit writes them")


def _is_fraction(text: object) -> bool:
    numerator, _, denominator = str(text).partition("/")
    return numerator.isdecimal() and denominator.isdecimal() and int(denominator) > 0


def _are_texts(items: object) -> bool:
    return isinstance(items, list) and all(isinstance(item, str) for item in items)
