"""The fewest surface forms that a fitting ranking can have, and all the minimal inventories."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from otsolve.core.errors import Stop, Stopped
from otsolve.core.limits import checkpoint
from otsolve.core.problems import Problem
from otsolve.restrictive.inventories.exclusions import Exclusions
from otsolve.restrictive.inventories.oracle import Oracle
from otsolve.restrictive.inventories.rich_base import Inventory
from otsolve.restrictive.inventories.search import Search


@dataclass(frozen=True)
class SmallestInventory:
    """The best inventory found, which is the smallest unless ``stopped`` says why not."""

    inventory: Inventory
    size_bound: int
    """No fitting ranking has fewer forms."""
    mu_bound: int
    """No fitting ranking with so few forms has a lesser μ_PT."""
    unavoidable: tuple[str, ...]
    """Unobserved forms that surface under every fitting ranking."""
    stopped: Stop | None = None


def smallest_inventory(
    problem: Problem, *, goal: int | None = None, seed: int | None = None
) -> SmallestInventory:
    """The fitting ranking with the fewest surface forms and, among such, the least μ_PT.

    No inventory lies properly inside the one found, so it solves the problem of the acquisition
    of phonotactics, (39) in Magri's "The OT online model of the acquisition of phonotactics".
    Some ranking must fit the data. With a ``goal``, this decides only whether so many forms are
    enough, and returns once the inventory is within it or ``size_bound`` is past it.

    >>> from otsolve import Tableau, Tableaux
    >>> from otsolve.formats.loading import load
    >>> ta = Tableau("ta", ["ta", "da"], [[0, 0], [1, 1]], frequencies=[1, 0])
    >>> da = Tableau("da", ["ta", "da"], [[1, 0], [0, 1]])
    >>> best = smallest_inventory(load(Tableaux([ta, da], ["Ident", "*Voice"]))).inventory
    >>> best.forms, best.mappings, str(best.ranking)
    (('ta',), (('da', ('ta',)),), '*Voice >> Ident')
    """
    search = Search(Exclusions(problem), seed=seed)
    base, stopped = search.exclusions.base, None
    try:
        if goal is None:
            search.descend()
            search.find_unavoidable()
            search.minimise_size()
            search.minimise_mu()
        else:
            search.minimise_size(goal)
    except Stopped as stop:
        stopped = stop.reason
    assert search.best
    return SmallestInventory(
        base.inventory(search.best.order),
        search.size_bound,
        search.mu_bound,
        base.in_file_order(search.exclusions.certain - base.attested),
        stopped,
    )


def minimal_inventories(problem: Problem) -> Iterator[Inventory]:
    """Each inventory of a fitting ranking that has no other properly inside it."""
    exclusions = Exclusions(problem)
    oracle, found = Oracle(exclusions), 0
    while start := oracle.without(set()):
        (minimal,) = deque(oracle.descend(start), maxlen=1)
        yield exclusions.base.inventory(minimal.order)
        found += 1
        checkpoint(f"{found:,} minimal inventories so far")
