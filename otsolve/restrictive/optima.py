"""Find a ranking of least cost: presolve, choose an engine, and check its answer."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle
from operator import attrgetter
from typing import Literal, NamedTuple, Self

from otsolve.answers.best import Best
from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.rcd import is_consistent, rcd_strata
from otsolve.logic.analyses import AnalysisSearch
from otsolve.logic.choices import Node
from otsolve.restrictive.heuristics import bcd, lfcd
from otsolve.restrictive.measures import PLAIN_MU, Cost, Measure
from otsolve.restrictive.mu import a_star
from otsolve.restrictive.mu.beam import beam_engine
from otsolve.restrictive.mu.order_search import OrderSearch
from otsolve.restrictive.mu.presolve import ReducedProblem, presolve
from otsolve.restrictive.strata import stratify
from otsolve.utils.errors import CheckFailed, Stop, Stopped

Method = Literal["auto", "search", "cpsat"]
_BCD_EFFORT = 2000
_FEW_FS = 24


@dataclass(frozen=True)
class Optimum(Best[Ranking]):
    """The best strata found. Their refinements all fit the data, and all have the same cost."""

    cost: Cost
    bound: Cost
    measure: Measure = PLAIN_MU
    method: str = "search"
    checked_by: str | None = None

    def improved(self, ranking: Ranking, bound: tuple[int, int] = (0, 0)) -> Self:
        """The same, with another ranking if that costs less, and another bound if that is more."""
        ranking = min(self.value, ranking, key=self.measure.score)
        cost = self.measure.cost(self.measure.score(ranking))
        return replace(self, value=ranking, cost=cost, bound=max(self.bound, Cost(*bound)))


def minimise(
    data: Problem | ERCSet | AnalysisSearch,
    measure: Measure = PLAIN_MU,
    *,
    goal: tuple[int, int] | None = None,
    method: Method = "auto",
    check: bool = False,
    seed: int | None = None,
) -> Optimum | None:
    """Return the fitting ranking of least cost, or None if no ranking fits.

    At a limit this returns the best that is known, with ``stopped`` set. With a ``goal`` it may
    return as soon as the cost is at most that, or is proved greater. To ask whether any ranking
    beats the cost ``(a, b)``, give the goal ``(a, b - 1)``.

    ``check`` has a separate checker verify a certificate of the search's bound, or else solves the
    problem again with the other engine. It raises ``CheckFailed`` if they disagree.

    With hidden structure the optimum is over all analyses, and ``check`` uses one CP-SAT model
    with a selector for each parse.

    >>> optimum = minimise(ERCSet(["WeL"], ["Max", "Dep", "NoCoda"]))
    >>> print(optimum.value, optimum.cost.value, optimum.proved)
    Max >> NoCoda >> Dep 1 True
    """
    solve = partial(_solve, measure=measure, method=method, seed=seed)
    if isinstance(data, ERCSet):
        return solve(data, goal=goal, check=check) if is_consistent(data) else None
    search = AnalysisSearch(data) if isinstance(data, Problem) else data
    if not search.first:
        return None
    if not search.problem.choices:
        return solve(search.problem, goal=goal, check=check)
    best = solve(search.first.ercs, goal=goal)
    if search.has_choices:
        best = _over_choices(search, best, solve, goal)
    if not check or best.stopped:
        return best
    from otsolve.restrictive.mu.cpsat_engine import least_score  # OR-Tools is slow to import.

    try:
        least = measure.cost(least_score(search.problem, measure, seed))
    except Stopped as stop:
        return replace(best, stopped=stop.reason)
    return _confirmed(best, Optimum(best.value, least, least, method="selectors"))


def _confirmed(best: Optimum, second: Optimum) -> Optimum:
    """Return ``best`` as checked by a second method, or raise ``CheckFailed``."""
    if second.cost < best.bound or second.bound > best.cost:
        raise CheckFailed(
            f"the least cost is {tuple(best.cost)} by {best.method}, "
            f"but {tuple(second.cost)} by {second.method}"
        )
    checked_by = None if second.stopped else second.method
    return replace(best, stopped=second.stopped, checked_by=checked_by)


class _Branch(NamedTuple):
    """A partial analysis whose optimum misses the forms ``failing``."""

    bound: Cost
    node: Node
    failing: set[int]


def _over_choices(
    search: AnalysisSearch,
    best: Optimum,
    solve: Callable[[ERCSet], Optimum],
    goal: tuple[int, int] | None,
) -> Optimum:
    """Branch and bound. The optimum of a partial analysis bounds all those that extend it.

    If that optimum gives every observed form, it is a solution. If not, the search branches on a
    form that it misses, so the analyses need not all be visited. Steps alternate between depth
    first, which finds good rankings, and the least bound first, which raises the lower bound.
    """
    assert search.root

    def bounded(node: Node) -> _Branch:
        nonlocal best
        relaxed = solve(search.ercs(node))
        order = relaxed.value.order
        if not (failing := search.failing(order)) and relaxed.cost < best.cost:
            best = replace(relaxed, value=stratify(search.under(order).ercs, order))
        if relaxed.stopped:
            raise Stopped(relaxed.stopped)
        return _Branch(relaxed.cost, node, failing)

    open, stopped = [_Branch(Cost(0, 0), search.root, set())], best.stopped
    try:
        if not stopped and best.cost > open[0].bound:
            open = [bounded(search.root)]
        for depth_first in () if stopped else cycle([True, False]):
            if not (open := [branch for branch in open if branch.bound < best.cost]):
                break
            least = min(reversed(open), key=attrgetter("bound"))
            if goal is not None and not least.bound <= goal < best.cost:
                break
            parent = open[-1] if depth_first else least
            children = map(bounded, search.branches(parent.node, parent.failing))
            ordered = sorted(children, key=attrgetter("bound"), reverse=True)
            open = [branch for branch in open if branch is not parent]
            open = open + ordered if depth_first else ordered + open
    except Stopped as stop:
        stopped = stop.reason
    bound = min([best.cost, *(branch.bound for branch in open)])
    return replace(best, bound=bound, stopped=None if bound == best.cost else stopped)


def _solve(
    data: Problem | ERCSet,
    measure: Measure,
    method: Method,
    seed: int | None,
    goal: tuple[int, int] | None = None,
    check: bool = False,
    keep_ties: bool = False,
) -> Optimum:
    """Return the optimum of consistent data that leave no choice of parses."""
    ercs = data if isinstance(data, ERCSet) else data.ercs
    start = rcd_strata(ercs)

    def optimum(ranking: Ranking, bound: Cost, stopped: Stop | None, engine: str) -> Optimum:
        cost = measure.cost(measure.score(ranking))
        if broken := ranking.failures(set(ercs)):
            raise CheckFailed(f"the ranking found breaks the ERC {broken[0].text(ercs.size)}")
        if bound > cost or ranking.worst_mu != ranking.mu:
            raise CheckFailed(f"the ranking found contradicts the bound {tuple(bound)}")
        return Optimum(ranking, cost, bound, stopped, measure, engine)

    try:
        reduced = presolve(ercs, measure, keep_ties=keep_ties)
    except Stopped as stop:
        return optimum(stratify(ercs, start.order), Cost(0, 0), stop.reason, "presolve")
    method = _suited_to(reduced) if method == "auto" else method
    is_small = method == "search" and a_star.is_small(reduced)
    guess = None if is_small else _best_heuristic(data, ercs, start, measure)
    search = OrderSearch.start(reduced, (guess or start).order, goal)
    if guess and reduced.measure.coefficients == measure.coefficients:
        search.best = replace(search.best, cost=min(search.best.cost, measure.score(guess)))
    beam, stopped = None, None
    try:
        if method == "cpsat":
            from otsolve.restrictive.mu import cpsat_engine  # OR-Tools is slow to import.

            cpsat_engine.solve(search, seed)
        elif beam := beam_engine(search):
            beam.solve()
        else:
            a_star.solve(search)
    except Stopped as stop:
        stopped = None if search.settled else stop.reason
    found = stratify(ercs, (reduced.columns[f] for f in search.best.value))
    found = min(found, guess or found, key=measure.score)
    best = optimum(found, reduced.measure.cost(search.best.bound), stopped, method)
    if not check or stopped:
        return best
    try:
        if beam and not measure.specifics and beam.certifies(ercs, found):
            return replace(best, checked_by="certificate")
    except Stopped as stop:
        return replace(best, stopped=stop.reason)
    other: Method = "search" if method == "cpsat" else "cpsat"
    return _confirmed(best, _solve(ercs, measure, other, seed, goal, keep_ties=True))


def _suited_to(reduced: ReducedProblem) -> Method:
    """Choose the search, except for two shapes of problem with many Fs that it is slow on."""
    is_hitting_set = reduced.has_few_ms and reduced.has_majority_class
    is_slow = is_hitting_set or (reduced.measure.specific_first and reduced.specific_f_is_l)
    return "cpsat" if is_slow and reduced.fs > _FEW_FS else "search"


def _best_heuristic(
    data: Problem | ERCSet, ercs: ERCSet, start: Ranking, measure: Measure
) -> Ranking:
    """The best of RCD, LFCD and BCD, so that an answer cut short costs no more than theirs."""
    guesses: list[Ranking | None] = [start]
    with suppress(Stopped):
        guesses.append(lfcd(data))
        guesses.append(bcd(data, effort=_BCD_EFFORT))
    return min((stratify(ercs, guess.order) for guess in guesses if guess), key=measure.score)
