"""Find the smallest inventory of a fitting ranking, and list the inclusion-minimal ones."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.restrictive.inventories.exclusions import Exclusions
from otsolve.restrictive.inventories.minimisation import InventorySearch, SATSearch
from otsolve.restrictive.inventories.rich_base import Inventory, RichBase
from otsolve.runtime.limits import checkpoint
from otsolve.utils.errors import Stop, Stopped


@dataclass(frozen=True)
class BaseCheck:
    """How long a generated rich base was, and what one segment less gave, if that was solved."""

    length: int
    """The number of segments in its longest inputs."""
    shorter_ranking: Ranking | None = None
    """The answer without the unobserved inputs of that length."""
    same_ranking: bool | None = None
    """Whether that answer has the same strata."""
    same_outputs: bool | None = None
    """Whether it gives the same output for every input, however its ties are broken."""
    same_size: bool | None = None
    """Whether its ties decide no input, and it gives as few forms from the whole base."""


@dataclass(frozen=True)
class SmallestInventory:
    """The best inventory found, which is the smallest unless ``stopped`` says why not."""

    inventory: Inventory
    """The forms, with a ranking that gives them."""
    size_bound: int
    """No fitting ranking has fewer forms."""
    mu_bound: int
    """No fitting ranking with so few forms has a lesser μ_PT."""
    unavoidable: tuple[str, ...]
    """Unobserved forms that surface under every fitting ranking."""
    stopped: Stop | None = None
    """Why the search ended early, if it did."""
    base: BaseCheck | None = None
    """If a system generated the rich base, its length and whether that mattered."""


def smallest_inventory(
    problem: Problem, *, goal: int | None = None, seed: int | None = None
) -> SmallestInventory:
    """Find the fitting ranking with the fewest surface forms and, among such, the least μ_PT.

    No inventory lies properly inside the one found, so it solves problem (39) of Magri's handout
    "The OT online model of the acquisition of phonotactics".

    Some ranking must fit the problem. With a ``goal``, this only decides whether so many forms
    are enough: it returns once the inventory is within the goal or ``size_bound`` is past it.

    Examples
    --------
    >>> from otsolve import Tableau, Tableaux
    >>> from otsolve.formats.loading import load
    >>> ta = Tableau("ta", ["ta", "da"], [[0, 0], [1, 1]], frequencies=[1, 0])
    >>> da = Tableau("da", ["ta", "da"], [[1, 0], [0, 1]])
    >>> best = smallest_inventory(load(Tableaux([ta, da], ["Ident", "*Voice"]))).inventory
    >>> best.forms, dict(best.mappings), str(best.ranking)
    (('ta',), {'da': ('ta',)}, '*Voice >> Ident')
    """
    search = InventorySearch(Exclusions(problem), seed=seed)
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
        base.spelled(search.exclusions.unavoidable & ~base.attested),
        stopped,
    )


def minimal_inventories(problem: Problem) -> Iterator[Inventory]:
    """Yield each inventory of a fitting ranking that has no other properly inside it."""
    exclusions = Exclusions(problem)
    sat, found = SATSearch(exclusions), 0
    while start := sat.without(np.zeros_like(exclusions.unavoidable)):
        (minimal,) = deque(sat.shrink(start), maxlen=1)
        yield exclusions.base.inventory(minimal.order)
        found += 1
        checkpoint(f"{found:,} minimal inventories so far")


def check_base(problem: Problem, ours: Inventory, length: int, seed: int | None) -> BaseCheck:
    """Solve again without the unobserved inputs of the greatest ``length``, and compare.

    A system's true base is infinite. Agreement between two lengths is evidence that longer inputs
    would change nothing, and no proof of it.
    """
    data = problem.tableaux
    kept = tuple(t for t in data if t.observed or data.base_lengths.get(t.input) != length)
    shorter = None
    with suppress(Stopped):
        shorter = smallest_inventory(problem.with_sorted_columns(kept), seed=seed) if kept else None
    if not shorter or shorter.stopped:
        return BaseCheck(length)
    base = RichBase(problem)
    theirs = Ranking.from_names(shorter.inventory.ranking.strata, problem.constraints)
    # The longest inputs may turn on ties in those strata, so every way to break them must agree.
    is_settled = not theirs.failures(base.language(theirs.order))
    winners = base.winners(theirs.order)
    return BaseCheck(
        length,
        theirs,
        same_ranking=theirs == ours.ranking,
        same_outputs=is_settled and np.array_equal(winners, base.winners(ours.ranking.order)),
        same_size=is_settled and int(base.forms_of(winners).sum()) == len(ours.forms),
    )
