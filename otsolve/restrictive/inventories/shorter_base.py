"""Check whether a generated rich base was long enough, by solving again without its longest inputs.

A system's true base is infinite. Agreement between two lengths is evidence that longer inputs
would change nothing, and no proof of it.
"""

from dataclasses import replace

import numpy as np

from otsolve.core.errors import Stopped
from otsolve.core.problems import Problem
from otsolve.restrictive.inventories.smallest import (
    BaseCheck,
    SmallestInventory,
    smallest_inventory,
)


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
        shorter = smallest_inventory(replace(problem, data=replace(data, tableaux=kept)), seed=seed)
    except Stopped:
        return unchecked
    if shorter.stopped:
        return unchecked
    ours, theirs = smallest.inventory.ranking, shorter.inventory.ranking
    same_outputs = ours == theirs or np.array_equal(
        data.table.optimal(ours.order), data.table.optimal(theirs.order)
    )
    return replace(smallest, base=BaseCheck(length, theirs, ours == theirs, same_outputs))
