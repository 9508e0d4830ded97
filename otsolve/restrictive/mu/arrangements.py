"""Every optimal arrangement of the Fs among the Ms."""

from collections.abc import Iterator
from itertools import islice

from otsolve.core.bits import members
from otsolve.core.ercs import ERCSet
from otsolve.core.errors import CheckFailed
from otsolve.core.limits import checkpoint
from otsolve.core.rankings import Ranking
from otsolve.restrictive.mu.blocks import COST
from otsolve.restrictive.mu.knowledge import Knowledge
from otsolve.restrictive.mu.layers import Layers, set_of
from otsolve.restrictive.mu.presolve import presolve
from otsolve.restrictive.mu.search import searches
from otsolve.restrictive.strata import stratify

MOST_LISTED = 10_000
"""n Fs that each free one M have n! arrangements, so beyond this they are only counted."""


def optimal_arrangements(ercs: ERCSet, mu: int) -> tuple[int, tuple[Ranking, ...]]:
    """Count and list the arrangements whose μ_PT is ``mu``, which must be the least.

    Two rankings have the same arrangement if they put the same Fs above each M.

    >>> count, listed = optimal_arrangements(ERCSet(["WWL"], ["Max", "Dep", "NoCoda"]), 1)
    >>> count, [str(ranking) for ranking in listed]
    (2, ['Max >> NoCoda >> Dep', 'Dep >> NoCoda >> Max'])
    """
    if mu == 0:
        return 1, (stratify(ercs, ()),)
    reduced = presolve(ercs, keep_ties=True)
    layers = next(found for found in searches(Knowledge(reduced, mu, mu + 1)) if found.bound > mu)
    ends = layers.finished()
    if not len(ends) or ends[0, COST] != mu:
        raise CheckFailed(f"listing the optima does not confirm that the least μ_PT is {mu}")
    onward = _optimal_steps(layers)
    ways: dict[int, int] = {}
    for placed in sorted(onward, key=int.bit_count, reverse=True):
        ways[placed] = sum(ways[after] for after in onward[placed]) or 1
    listed = []
    for order in islice(_orders(onward), MOST_LISTED):
        checkpoint("Listing the optima")
        listed.append(stratify(ercs, (reduced.columns[f] for f in order)))
    return ways[0], tuple(listed)


def _optimal_steps(layers: Layers) -> dict[int, set[int]]:
    """For each set of Fs in some optimal order, the sets that the next block can make of it."""
    waiting = list(layers.finished())
    onward: dict[int, set[int]] = {set_of(end): set() for end in waiting}
    while waiting:
        checkpoint("Counting the optima")
        state = waiting.pop()
        after = set_of(state)
        for earlier in layers.predecessors(state):
            if (placed := set_of(earlier)) not in onward:
                waiting.append(earlier)
            onward.setdefault(placed, set()).add(after)
    return onward


def _orders(onward: dict[int, set[int]]) -> Iterator[tuple[int, ...]]:
    stack: list[tuple[int, tuple[int, ...]]] = [(0, ())]
    while stack:
        placed, order = stack.pop()
        if not onward[placed]:
            yield order
        for after in sorted(onward[placed], reverse=True):
            stack.append((after, (*order, *members(after & ~placed))))
