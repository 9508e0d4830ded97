"""The search engine for problems with many Fs.

For μ_PT it repeats a beam search, each time wider and with tighter bounds, until the beam drops
nothing that could beat the incumbent. Where some F is more specific than another, it first finds
in that way every order that is best by the first count, and A* then breaks the ties among them.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise

from otsolve.restrictive.measures import PLAIN_MU
from otsolve.restrictive.mu import a_star
from otsolve.restrictive.mu.beam.beam_search import BeamSearch, Layers, set_of
from otsolve.restrictive.mu.beam.chains import chain_table
from otsolve.restrictive.mu.beam.extension import SIZE
from otsolve.restrictive.mu.beam.lower_bounds import StageBounds
from otsolve.restrictive.mu.beam.need_graph import NeedGraph
from otsolve.restrictive.mu.incumbent import Incumbent
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import members, union

_FIRST_WIDTH = 16
_GROWTH = 3
_STATES_WORTH_A_GUESS = 300
_STEPS_PER_STATE = 64
"""The most steps that a stage's list gets, for each state that the beam is to keep there."""


def solve_by_search(known: Incumbent) -> None:
    """Improve ``known`` until it is settled, or raise ``Stopped``."""
    if known.reduced.measure.specifics:
        allowed = _best_by_first_count(known)
        if not known.settled:
            a_star.solve_by_best_first(known, allowed)
        return
    for layers in _beam_searches(known):
        _offer_best(known, layers)
        known.prove(min(layers.bound, known.upper))
        if known.settled:
            return


def _offer_best(known: Incumbent, layers: Layers) -> None:
    for end in layers.finished()[:1]:
        blocks = (after & ~before for before, after in pairwise(layers.path(end)))
        known.offer(f for block in blocks for f in members(block))


def optimal_steps(known: Incumbent) -> a_star.Steps:
    """Return the steps of every order that scores ``known.upper``, which must be the least."""
    if known.reduced.measure.specifics:
        return a_star.optimal_steps(known, _best_by_first_count(known))
    searches = _beam_searches(replace(known, upper=known.upper + 1), keep_ties=True)
    layers = next(found for found in searches if found.bound > known.upper)
    waiting = list(layers.finished())
    steps: a_star.Steps = {set_of(end): set() for end in waiting}
    while waiting:
        checkpoint("Counting the optima")
        state = waiting.pop()
        for earlier in layers.predecessors(state):
            if (placed := set_of(earlier)) not in steps:
                waiting.append(earlier)
            steps.setdefault(placed, set()).add(set_of(state))
    return steps


def _beam_searches(known: Incumbent, keep_ties: bool = False) -> Iterator[Layers]:
    """Yield searches for a μ_PT below ``known.upper``, each a few times the work of the last."""
    graph, width = NeedGraph.of(known.reduced), _FIRST_WIDTH
    bounds = StageBounds(graph)
    while True:
        table = chain_table(bounds, known.upper, str(known))
        layers = BeamSearch(graph, table, known.upper, width, str(known), keep_ties).run()
        yield layers
        if len(ends := layers.finished()):
            bounds.end_before(int(ends[:, SIZE].min()))
        width *= _GROWTH
        # Where few layers of the beam were full, a wider one is cheaper than much longer lists.
        states = min(width, _GROWTH * len(layers.states) // len(bounds.stages) + _FIRST_WIDTH)
        known.effort = states * min(states // 12 + 1, _STEPS_PER_STATE)
        try:
            bounds.extend(known.effort, str(known))
        finally:
            known.prove(int(bounds.minimums.sum()))
        if states >= _STATES_WORTH_A_GUESS and not keep_ties:
            _offer_best(known, _guess(known, graph, bounds, states // 8))


def _guess(known: Incumbent, graph: NeedGraph, bounds: StageBounds, width: int) -> Layers:
    """A narrow beam that proves nothing, but is better at finding a cheap order.

    The bounds suppose that every unlisted set is just at its threshold, and so favour greedy
    orders. Here such a set is taken to leave one average stage's worth of Ms more.
    """
    stages = len(bounds.stages)
    surcharge = -(-int(graph.weights.sum()) // stages)
    limit = known.upper + surcharge * stages // 2
    table = chain_table(bounds, limit, str(known), surcharge)
    return BeamSearch(graph, table, limit, width, str(known)).run()


def _best_by_first_count(known: Incumbent) -> Callable[[int], bool] | None:
    """Minimise the first count, and return a test that every set in such an optimum passes.

    The least specific count is the least μ_PT once each specific F must precede its general one.
    That fails if a specific F is ever L, and then there is no test.
    """
    reduced, measure = known.reduced, known.reduced.measure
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
    first = Incumbent.start(plain, columns)
    first.offer(dict.fromkeys(s for f in known.order for s in members(charged[f])))
    try:
        solve_by_search(first)
    finally:
        known.offer(f for f in first.order if f < reduced.fs)
        known.prove(first.lower * measure.base)
    if known.settled and known.goal is not None:
        return None
    steps = optimal_steps(first)
    blocks = {(before, after) for before in steps for after in steps[before]}

    @cache
    def allowed(placed: int) -> bool:
        counted = union(charged[f] for f in members(placed))
        return counted in steps or any(
            not before & ~counted and not counted & ~after for before, after in blocks
        )

    return allowed
