"""The search engine for problems with many Fs.

For μ_PT it repeats a beam search, each time wider and with tighter bounds, until the beam drops
nothing that could beat the best order. Where some F is more specific than another, it first finds
in that way every order that is best by the first count, and A* then breaks the ties among them.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise

from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import Ranking
from otsolve.restrictive.measures import PLAIN_MU
from otsolve.restrictive.mu import a_star
from otsolve.restrictive.mu.beam.beam_search import BeamSearch, Layers, set_of
from otsolve.restrictive.mu.beam.chains import chain_table
from otsolve.restrictive.mu.beam.extension import SIZE
from otsolve.restrictive.mu.beam.lower_bounds import StageBounds
from otsolve.restrictive.mu.beam.need_graph import NeedGraph
from otsolve.restrictive.mu.order_search import OrderSearch
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import members, union

_FIRST_WIDTH = 16
_GROWTH = 3
_STATES_WORTH_A_GUESS = 300
_STEPS_PER_STATE = 64
"""The most steps that a stage's list gets, for each state that the beam is to keep there."""


class BeamEngine:
    """Improves an :class:`OrderSearch` by rounds of beam search."""

    def __init__(self, search: OrderSearch) -> None:
        self.search = search
        self.effort = 0
        """The steps last given to the list of each stage, if any lists were made."""

    def solve(self) -> None:
        """Improve the search until it is settled, or raise ``Stopped``."""
        search = self.search
        if search.reduced.measure.specifics:
            allowed = _best_by_first_count(search)
            if not search.settled:
                a_star.solve(search, allowed)
            return
        for layers in self._rounds():
            _offer_best(search, layers)
            search.prove(min(layers.bound, search.best.cost))
            if search.settled:
                return

    def certifies(self, ercs: ERCSet, best: Ranking) -> bool:
        """Whether a separate checker confirms, from the original ERCs, the bound of ``solve``.

        It gives up where many orders tie, and raises ``CheckFailed`` if it finds a fault.
        """
        from otsolve.restrictive.mu.beam.certificates import confirm  # It loads SciPy.

        return self.effort > 0 and confirm(ercs, best, self.search.best.bound, self.effort)

    def optimal_steps(self) -> a_star.OptimalSteps:
        """Return the steps of every order that ties with the best, which must be optimal."""
        search = self.search
        if search.reduced.measure.specifics:
            return a_star.optimal_steps(search, _best_by_first_count(search))
        rounds = self._rounds(keep_ties=True)
        layers = next(found for found in rounds if found.bound > search.best.cost)
        waiting = list(layers.finished())
        steps: a_star.OptimalSteps = {set_of(end): set() for end in waiting}
        while waiting:
            checkpoint("Counting the optima")
            state = waiting.pop()
            for earlier in layers.predecessors(state):
                if (placed := set_of(earlier)) not in steps:
                    waiting.append(earlier)
                steps.setdefault(placed, set()).add(set_of(state))
        return steps

    def _rounds(self, keep_ties: bool = False) -> Iterator[Layers]:
        """Yield searches for better orders, or equal ones too, each a few times the last's work."""
        search, graph, width = self.search, NeedGraph.of(self.search.reduced), _FIRST_WIDTH
        bounds = StageBounds(graph)
        while True:
            limit = search.best.cost + keep_ties
            table = chain_table(bounds, limit, str(search))
            layers = BeamSearch(graph, table, limit, width, str(search), keep_ties).run()
            yield layers
            if len(ends := layers.finished()):  # From there on, some set leaves nothing.
                del bounds.stages[ends[:, SIZE].min() :]
            width *= _GROWTH
            # Where few layers of the beam were full, a wider one is cheaper than much longer lists.
            states = min(width, _GROWTH * len(layers.states) // len(bounds.stages) + _FIRST_WIDTH)
            self.effort = states * min(states // 12 + 1, _STEPS_PER_STATE)
            try:
                bounds.extend(self.effort, str(search))
            finally:
                search.prove(int(bounds.minimums.sum()))
            if states >= _STATES_WORTH_A_GUESS and not keep_ties:
                _offer_best(search, _guess(search, graph, bounds, states // 8))


def _offer_best(search: OrderSearch, layers: Layers) -> None:
    for end in layers.finished()[:1]:
        blocks = (after & ~before for before, after in pairwise(layers.path(end)))
        search.offer(f for block in blocks for f in members(block))


def _guess(search: OrderSearch, graph: NeedGraph, bounds: StageBounds, width: int) -> Layers:
    """A narrow beam that proves nothing, but is better at finding a cheap order.

    The bounds suppose that every unlisted set is just at its threshold, and so favour greedy
    orders. Here such a set is taken to leave one average stage's worth of Ms more.
    """
    stages = len(bounds.stages)
    surcharge = -(-int(graph.weights.sum()) // stages)
    limit = search.best.cost + surcharge * stages // 2
    table = chain_table(bounds, limit, str(search), surcharge)
    return BeamSearch(graph, table, limit, width, str(search)).run()


def _best_by_first_count(search: OrderSearch) -> Callable[[int], bool] | None:
    """Minimise the first count, and return a test that every set in such an optimum passes.

    The least specific count is the least μ_PT once each specific F must precede its general one.
    That fails if a specific F is ever L, and then there is no test.
    """
    reduced, measure = search.reduced, search.reduced.measure
    columns, needs = list(reduced.columns), list(reduced.needs[: reduced.fs])
    if measure.specific_first:
        if reduced.specific_f_is_l:
            return None
        columns += sorted({s for s, _ in measure.pairs()} - set(columns))
        needs += [()] * (len(columns) - reduced.fs)
    added, fs = len(columns) - reduced.fs, (1 << reduced.fs) - 1
    # The Fs that presolve dropped come back after the others, so the Ms move up.
    needs = [
        tuple(need & fs | (need & ~fs) << added for need in own)
        for own in (*needs, *reduced.needs[reduced.fs :])
    ]
    # For each F, the nodes that the first count charges it for.
    charged = [1 << f for f in range(reduced.fs)]
    for s, g in measure.pairs() if measure.specific_first else ():
        needs[columns.index(g)] += (1 << columns.index(s),)
        charged[columns.index(g)] |= 1 << columns.index(s)
    weights = (0,) * added + reduced.weights
    plain = replace(
        reduced, columns=tuple(columns), weights=weights, needs=tuple(needs), measure=PLAIN_MU
    )
    first = OrderSearch.start(plain, columns)
    first.offer(dict.fromkeys(s for f in search.best.value for s in members(charged[f])))
    try:
        BeamEngine(first).solve()
    finally:
        search.offer(f for f in first.best.value if f < reduced.fs)
        search.prove(first.best.bound * measure.base)
    if search.settled and search.goal is not None:
        return None
    steps = BeamEngine(first).optimal_steps()
    blocks = {(before, after) for before in steps for after in steps[before]}

    @cache
    def allowed(placed: int) -> bool:
        counted = union(charged[f] for f in members(placed))
        return counted in steps or any(
            not before & ~counted and not counted & ~after for before, after in blocks
        )

    return allowed
