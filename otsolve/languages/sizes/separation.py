"""Set aside a few inputs that share few constraints with the rest, to count a typology faster.

The languages of those inputs matter to the others only through the orders that they allow on the
shared constraints. Many allow the same orders. So the rest of the typology need only be counted
once for each such condition, and that count multiplied by the number of languages that impose it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise
from math import log2, prod

import numpy as np

from otsolve.core.candidates import Indices
from otsolve.core.ercs import ERC, ERCSet
from otsolve.languages.enumeration import LanguageSearch
from otsolve.logic.bases import skeletal_basis
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import from_words, mask_of, members, union

CountedConditions = Counter[tuple[ERC, ...]]
"""Sets of ERCs, each with the number of times that the languages which satisfy it are counted."""

_MOST_COMBINATIONS = 4096
_MOST_CANDIDATES = 48
_LEAST_SAVING = 8


def separated(tableaux: list[Indices], given: ERCSet) -> tuple[list[Indices], CountedConditions]:
    """Return the tableaux that remain, and the conditions that those set aside impose on them.

    Each tableau is the matrix of violation ranks of its contenders.
    """
    aside, private = _inputs_to_set_aside(tableaux, given)
    if 0 < len(aside) < len(tableaux):
        conditions = _conditions([tableaux[input] for input in aside], private, given)
        if conditions.total() >= _LEAST_SAVING * len(conditions):
            return [each for input, each in enumerate(tableaux) if input not in aside], conditions
    return tableaux, Counter({(): 1})


def _inputs_to_set_aside(tableaux: list[Indices], given: ERCSet) -> tuple[set[int], int]:
    """Return inputs with many languages and few shared constraints, and their private ones."""
    active = [mask_of(np.ptp(ranks, axis=0).nonzero()[0]) for ranks in tableaux]
    in_given = union(row.w | row.l for row in given)
    users = {
        constraint: {input for input, mask in enumerate(active) if mask >> constraint & 1}
        for constraint in members(union(active) & ~in_given)
    }

    def private(inputs: set[int]) -> int:
        return mask_of(constraint for constraint, own in users.items() if own <= inputs)

    def shared(inputs: set[int]) -> int:
        return (union(active[input] for input in inputs) & ~private(inputs)).bit_count()

    def combinations(inputs: set[int]) -> int:
        return prod(len(tableaux[input]) for input in inputs)

    def is_small(inputs: set[int]) -> bool:
        candidates = sum(len(tableaux[input]) for input in inputs)
        return candidates <= _MOST_CANDIDATES and combinations(inputs) <= _MOST_COMBINATIONS

    users = {constraint: inputs for constraint, inputs in users.items() if is_small(inputs)}
    grown: list[set[int]] = [set()]
    while larger := [
        inputs
        for own in users.values()
        if (inputs := grown[-1] | own) != grown[-1] and is_small(inputs)
    ]:
        checkpoint()
        grown.append(min(larger, key=lambda inputs: (shared(inputs), len(inputs))))
    best = max(grown, key=lambda inputs: log2(combinations(inputs)) - shared(inputs))
    return best, private(best)


def _conditions(tableaux: list[Indices], private: int, given: ERCSet) -> CountedConditions:
    """What each language of these tableaux requires of the constraints that are not private."""
    starts = np.cumsum([0, *map(len, tableaux)])
    projections: Counter[frozenset[ERC]] = Counter()
    for batch in LanguageSearch(np.vstack(tableaux), starts, given).batches(_MOST_COMBINATIONS):
        checkpoint()
        rows = list(map(ERC, from_words(batch.ws), from_words(batch.ls)))
        projections.update(projected(rows[a:b], private) for a, b in pairwise(batch.starts))
    conditions: CountedConditions = Counter()
    for projection, languages in projections.items():
        conditions[skeletal_basis(given.with_rows(projection)).rows] += languages
    return conditions


def projected(rows: Iterable[ERC], removed: int) -> frozenset[ERC]:
    """ERCs for the orders of the other constraints that can be completed to satisfy ``rows``.

    A constraint is best placed as high as it can go, which is below a W of each row where it is L.
    So wherever it is a W, it can be replaced by the Ws of each of those rows in turn.

    >>> [row.text(3) for row in projected([ERC.parse("WLe"), ERC.parse("eWL")], 0b010)]
    ['WeL']
    """
    checkpoint()
    needs: dict[int, set[int]] = defaultdict(set)  # For each L, the Ws of its rows.
    for row in rows:
        for low in members(row.l):
            needs[low].add(row.w)
    for constraint in members(removed):
        own, bit = needs.pop(constraint, set()), 1 << constraint
        for low, ws in needs.items():
            if replaced := [w for w in ws if w & bit]:
                ws.difference_update(replaced)
                ws.update((w ^ bit | above) & ~(1 << low) for w in replaced for above in own)
                # A row with all the Ws of another says nothing more.
                ws -= {w for w in ws if any(v != w and v & w == v for v in ws)}
    return frozenset(ERC(w, 1 << low) for low, ws in needs.items() for w in ws)
