"""Check whether a generated rich base was long enough, by solving again without its longest inputs.

A system's true base is infinite. Agreement between two lengths is evidence that longer inputs
would change nothing, and no proof of it.
"""

from dataclasses import replace

import numpy as np

from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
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
        shorter = smallest_inventory(problem.with_sorted_columns(kept), seed=seed)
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
