"""The probability of each candidate under a sampling grammar (Riggle §4.4)."""

from collections import Counter, abc
from fractions import Fraction
from math import inf
from typing import TypeAlias

from otsolve.core.ercs import ERCSet
from otsolve.core.errors import InputError
from otsolve.core.limits import checkpoint
from otsolve.core.rankings import Ranking
from otsolve.core.rcd import closure, is_consistent
from otsolve.formats.loading import Given, Source, load
from otsolve.formats.ranking_text import parse_ranking
from otsolve.languages.systems import Mapping, System
from otsolve.logic.antimatroids import order_type
from otsolve.logic.bounding import contenders
from otsolve.variation.rates import Variants, stacked
from otsolve.variation.strata import StratifiedVariants

Rankings: TypeAlias = abc.Iterable[Ranking | str] | abc.Mapping[Ranking | str, float]
"""Total orders, whose repeats count, or a weight for each."""

_LARGEST_WITH_QUICK_STRATA = 12


def probabilities(
    source: Source, grammar: Given = None, *, rankings: Rankings | None = None
) -> dict[Mapping, Fraction]:
    """The chance of each output when a ranking is drawn at random from a grammar.

    Parameters
    ----------
    source : path or tableaux
    grammar : strata, ranking text, ERCs or path, optional
        Every ranking that satisfies it is equally likely. Statements parted by ``;`` make a
        partial order. By default the constraints are free.
    rankings : list or dict, optional
        A set or multiset of total orders to draw from instead.

    Returns
    -------
    dict
        Exact fractions, keyed by ``(input, output)``. Equal candidates are one output.

    Examples
    --------
    >>> import otsolve
    >>> six = otsolve.example("riggle-six")
    >>> [output for (_, output), p in probabilities(six, "WWL").items() if p]
    ['a', 'b', 'c', 'd']
    >>> probabilities(six, rankings={"C1 >> C2 >> C3": 3, "C3 >> C2 >> C1": 1})["input", "a"]
    Fraction(3, 4)

    References
    ----------
    Riggle (2010), "Sampling Rankings", Table 2.
    """
    system = System.of(load(source, given=grammar))
    if rankings is None:
        _, shares = shares_of_ercs(system, system.given, system.given.with_rows([]))
    else:
        _, shares = shares_of_rankings(system, rankings)
    return dict(zip(system.mappings, shares, strict=True))


def possible_outcomes(system: System, ercs: ERCSet) -> list[int]:
    """The outcomes that win under some ranking that satisfies the rows."""
    winning = [set(contenders(tableau, ercs)) for tableau in system.tableaux]
    return [o for o, (tableau, rows) in enumerate(system.outcomes) if rows[0] in winning[tableau]]


def shares_of_ercs(system: System, grammar: ERCSet, given: ERCSet) -> tuple[int, list[Fraction]]:
    """The number of rankings that satisfy both sets, and each outcome's share of them."""
    ercs = grammar + given
    if not is_consistent(ercs):
        raise InputError("no ranking satisfies the grammar, so none can be drawn from it")
    possible = possible_outcomes(system, ercs)
    rivals = Counter(system.outcomes[outcome].tableau for outcome in possible)
    varying = [outcome for outcome in possible if rivals[system.outcomes[outcome].tableau] > 1]
    conditions, levels = map(system.ercs, varying), closure(grammar).rounds
    if (
        ercs.size > _LARGEST_WITH_QUICK_STRATA
        and levels[1:]
        and order_type(grammar) == "weak order"
    ):
        # The counter could split these strata, but would reduce them afresh for each variant.
        total, *counts = StratifiedVariants(conditions, given).counts(levels)
    else:
        total, *counts = Variants(conditions, ercs).counts(stacked([()], ercs.size))[0].tolist()
    winning = dict.fromkeys(possible, total) | dict(zip(varying, counts, strict=True))
    return total, [Fraction(winning.get(o, 0), total) for o in range(len(system.outcomes))]


def shares_of_rankings(system: System, rankings: Rankings) -> tuple[int, list[Fraction]]:
    """The number of distinct rankings, and each outcome's share of their weight."""
    constraints = system.given.constraints
    outcome_of = {(tableau, rows[0]): o for o, (tableau, rows) in enumerate(system.outcomes)}
    weights = [Fraction(0)] * len(system.outcomes)
    total, seen = Fraction(0), set()
    for text, weight in Counter([rankings] if isinstance(rankings, str) else rankings).items():
        checkpoint()
        ranking = parse_ranking(str(text), constraints)
        if len(ranking.levels) < len(constraints):
            raise InputError(f"a ranking in a set cannot have ties, as {ranking} has")
        if broken := ranking.failures(system.given):
            raise InputError(
                f"{ranking} breaks the given {system.given.with_rows(broken).origins[0]}"
            )
        if not 0 <= weight < inf:
            raise InputError(f"the weight of {ranking} must be a number from 0 up, not {weight}")
        seen.add(ranking.order)
        total += (exact := Fraction(str(weight)))
        for position, tableau in enumerate(system.tableaux):
            weights[outcome_of[position, tableau.optimal(ranking.order)[0]]] += exact
    if not total:
        raise InputError("the set has no ranking to draw")
    return len(seen), [weight / total for weight in weights]
