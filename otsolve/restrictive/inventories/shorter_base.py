"""Check whether a generated rich base was long enough, by solving again without its longest inputs.

A system's true base is infinite. Agreement between two lengths is evidence that longer inputs
would change nothing, and no proof of it.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from otsolve.core.constraints import Constraints
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Tableau
from otsolve.restrictive.inventories.rich_base import RichBase
from otsolve.restrictive.inventories.smallest import (
    BaseCheck,
    SmallestInventory,
    smallest_inventory,
)
from otsolve.utils.errors import Stopped


def with_base_check(
    problem: Problem, smallest: SmallestInventory, *, seed: int | None = None
) -> SmallestInventory:
    """Return the answer with its ``base`` filled in, if a system generated the rich base."""
    data = problem.tableaux
    if not (lengths := data.base_lengths):
        return smallest
    length = max(lengths.values())
    unchecked = replace(smallest, base=BaseCheck(length))
    if smallest.stopped:
        return unchecked
    kept = tuple(t for t in data if t.observed or lengths.get(t.input) != length)
    if not kept:
        return unchecked
    try:
        shorter = smallest_inventory(_in_order_of_names(problem, kept), seed=seed)
    except Stopped:
        return unchecked
    if shorter.stopped:
        return unchecked
    ours, base = smallest.inventory, RichBase(problem)
    theirs = Ranking.from_names(shorter.inventory.ranking.strata, problem.constraints)
    # The longest inputs may turn on ties in those strata, so every way to break them must agree.
    is_settled = not theirs.failures(base.language(theirs.order))
    winners = base.winners(theirs.order)
    check = BaseCheck(
        length,
        theirs,
        same_ranking=theirs == ours.ranking,
        same_outputs=is_settled and np.array_equal(winners, base.winners(ours.ranking.order)),
        same_size=is_settled and int(base.forms_of(winners).sum()) == len(ours.forms),
    )
    return replace(smallest, base=check)


def _in_order_of_names(problem: Problem, tableaux: Iterable[Tableau]) -> Problem:
    """The problem for these tableaux with its columns sorted, so that their order is no matter."""
    order = sorted(range(len(problem.constraints)), key=problem.constraints.names.__getitem__)
    constraints = Constraints(problem.constraints[column] for column in order)
    moved = []
    for each in tableaux:
        marks = each.violations.take(order, axis=1)
        marks.flags.writeable = False
        moved.append(
            Tableau.unchecked(each.input, each.candidates, marks, each.frequencies, each.overt)
        )
    data = replace(problem.tableaux, tableaux=tuple(moved), constraints=constraints, given=())
    return replace(problem, data=data, given=problem.given.over(constraints))
