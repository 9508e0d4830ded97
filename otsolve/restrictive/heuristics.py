"""The batch learners RCD, BCD and LFCD, with OTSoft's way of breaking ties.

Each finds strata whose every refinement fits the data, if any ranking does. BCD and LFCD also
try to keep faithfulness low, and guarantee nothing about how well they do it. Each takes a problem,
whose a priori rankings are among the rows to satisfy, or ERCs, and returns None if no ranking fits.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from math import inf

import numpy as np

from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.rcd import all_rows, run_rcd
from otsolve.core.tableaux import Tableaux
from otsolve.logic.entailment import fitting_ranking
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import from_matrix, mask_of, members, to_matrix, union

_Choice = Callable[[int, int, int], int]
"""Given the free Fs, unplaced Ms and unsatisfied rows, returns the Fs to place, or 0 for all."""


def rcd(data: Problem | ERCSet) -> Ranking | None:
    """Recursive Constraint Demotion: every constraint as high as it can stand.

    Examples
    --------
    >>> print(rcd(ERCSet(["WeL"], ["Max", "Dep", "NoCoda"])))
    {Max, Dep} >> NoCoda

    References
    ----------
    Tesar and Smolensky (1998). Learnability in Optimality Theory. Linguistic Inquiry 29.
    """
    return fitting_ranking(Problem.of(data).ercs)


def bcd(data: Problem | ERCSet, *, effort: float = inf) -> Ranking | None:
    """Biased Constraint Demotion: markedness first, and else the fewest Fs that free some.

    Among the smallest sets of Fs it takes the one that frees most Ms before another F is
    needed, and among those the first in column order.

    Choosing a set is NP-hard. By default the search is complete, reports its progress and obeys
    the limits in force. Given an ``effort``, each choice settles for the best set seen in so many
    steps: the ranking still fits, but need not be BCD's.

    Examples
    --------
    >>> print(bcd(ERCSet(["WeL"], ["Max", "Dep", "NoCoda"])))
    Max >> NoCoda >> Dep

    References
    ----------
    Prince and Tesar (2004). Learning phonotactic distributions. In Constraints in Phonological
    Acquisition.
    """
    ercs = Problem.of(data).ercs
    return _markedness_first(ercs, partial(_smallest_freeing_set, ercs, effort))


def lfcd(data: Problem | ERCSet) -> Ranking | None:
    """Low Faithfulness Constraint Demotion: markedness first, then the Fs most needed.

    It prefers, in turn, the Fs that are W in an unsatisfied row, the more specific of two Fs (see
    :func:`generalisations`), and those that decide some row with the fewest other Ws to help.
    A priori rankings hold constraints back, but are no reason to place one.

    Examples
    --------
    >>> print(lfcd(ERCSet(["WWL", "eWe"], ["Ident-Onset", "Ident", "*Voice"])))
    Ident-Onset >> *Voice >> Ident

    References
    ----------
    Hayes (2004). Phonological acquisition in Optimality Theory: the early stages. In
    Constraints in Phonological Acquisition.
    """
    problem = Problem.of(data)
    evidence = problem.observed.informative()
    general = generalisations(problem.data)
    # Of two Fs with the same violations, OTSoft keeps the later.
    more_general = {
        f: mask_of(g for g in members(wider) if g < f or not general[g] >> f & 1)
        for f, wider in general.items()
    }

    def fewest_helpers(f: int, live: int) -> int:
        rows = members(evidence.w_rows[f] & live)
        return min((evidence.rows[row].w & ~general[f]).bit_count() for row in rows)

    def most_autonomous(free: int, _: int, live: int) -> int:
        active = [f for f in members(free) if evidence.w_rows[f] & live]
        too_general = union(more_general[f] for f in active)
        helpers = {f: fewest_helpers(f, live) for f in active if not too_general >> f & 1}
        fewest = min(helpers.values(), default=0)
        return mask_of(f for f, count in helpers.items() if count == fewest)

    return _markedness_first(evidence + problem.given, most_autonomous)


def generalisations(data: Tableaux | ERCSet) -> dict[int, int]:
    """For each F, the set of Fs with at least its violations on every candidate, itself included.

    ERCs have no violations, so there it is the Fs that repeat each of its Ws and Ls.

    >>> generalisations(ERCSet(["WWL", "eWe"], ["Ident-Onset", "Ident", "*Voice"]))
    {0: 3, 1: 2}
    """
    size = len(data.constraints)
    faithfulness = list(members(data.constraints.faithfulness))
    if not faithfulness or not len(data):
        return dict.fromkeys(faithfulness, data.constraints.faithfulness)
    if isinstance(data, ERCSet):
        sides = list({side for row in data for side in (row.w, row.l)})
        marks = to_matrix(sides, size)[:, faithfulness]
    else:
        marks = data.table.violations[:, faithfulness]
    least = marks.min(axis=1)
    within = np.zeros((len(faithfulness), size), dtype=np.bool_)
    for column in range(len(faithfulness)):
        checkpoint()
        violating = marks[marks[:, column] > least]
        within[column, faithfulness] = (violating >= violating[:, [column]]).all(axis=0)
    return dict(zip(faithfulness, from_matrix(within), strict=True))


def _markedness_first(ercs: ERCSet, choose: _Choice) -> Ranking | None:
    """Place Ms for as long as any is free, then the chosen Fs, and begin again."""
    faithfulness, markedness = ercs.constraints.faithfulness, ercs.constraints.markedness
    live = all_rows(ercs)
    levels: list[int] = []
    while True:
        checkpoint()
        rounds, placed, live = run_rcd(ercs, markedness, live)
        levels += rounds
        markedness &= ~placed
        free = mask_of(f for f in members(faithfulness) if not ercs.l_rows[f] & live)
        if not free:
            return None if faithfulness | markedness else Ranking(tuple(levels), ercs.constraints)
        chosen = choose(free, markedness, live) or free
        levels.append(chosen)
        faithfulness &= ~chosen
        live &= ~union(ercs.w_rows[f] for f in members(chosen))


def _smallest_freeing_set(ercs: ERCSet, effort: float, free: int, ms: int, live: int) -> int:
    """Return BCD's choice among the free Fs.

    A set frees an M if it holds a W of every live row that marks the M as L. So instead of
    trying all subsets, this looks for the least hitting sets of each M, by branch and bound.
    """
    first: dict[tuple[int, int], int] = {}
    # Ms with one column are freed together, so the first stands for them all.
    copies = Counter(first.setdefault((ercs.w_rows[m], ercs.l_rows[m]), m) for m in members(ms))
    active, distinct = [f for f in members(free) if ercs.w_rows[f] & live], mask_of(copies)
    # Of Fs that satisfy the same rows, only the first is ever chosen.
    by_rows = {ercs.w_rows[f] & live: f for f in reversed(active)}
    useful, within_reach = mask_of(by_rows.values()), union(by_rows)
    needs = [
        {ercs.rows[row].w & useful for row in members(rows)}
        for rows in {ercs.l_rows[m] & live for m in copies}
        if not rows & ~within_reach
    ]

    def preference(chosen: int) -> tuple[int, int, list[int]]:
        left = live & ~union(ercs.w_rows[f] for f in members(chosen))
        freed = sum(copies[m] for m in members(run_rcd(ercs, distinct, left).placed))
        return chosen.bit_count(), -freed, list(members(chosen))

    return min(_hitting_sets(needs, effort), key=preference, default=mask_of(active))


def _hitting_sets(families: list[set[int]], effort: float) -> Iterator[int]:
    """Yield hitting sets of any one family, never growing in size, including all the smallest."""
    stack = sorted((_branch(0, family) for family in families), reverse=True)
    smallest, steps = inf, 0
    while stack and (steps < effort or smallest == inf):
        bound, chosen, unmet = stack.pop()
        if bound > smallest:
            continue
        steps += 1
        checkpoint(f"BCD has tried {steps:,} sets of faithfulness constraints for one stratum")
        if not unmet:
            smallest = bound
            yield chosen
            continue
        branches, tried = [], 0
        for member in members(unmet[0]):
            rest = {options & ~tried for options in unmet if not options >> member & 1}
            branches.append(_branch(chosen | 1 << member, rest))
            tried |= 1 << member
        stack += sorted(branches, reverse=True)


def _branch(chosen: int, family: set[int]) -> tuple[int, int, list[int]]:
    """Add the forced members. Return a bound on the final size, the set, and the sets not hit."""
    forced = union(options for options in family if options.bit_count() == 1)
    unmet = sorted((options for options in family if not options & forced), key=int.bit_count)
    bound, taken = (chosen | forced).bit_count(), 0
    for options in unmet:
        if not options & taken:
            bound, taken = bound + 1, taken | options
    return bound, chosen | forced, unmet
