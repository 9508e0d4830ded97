"""Find a ranking of least cost: presolve, choose an engine, and check its answer."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import cycle
from operator import attrgetter
from typing import Literal, NamedTuple

from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.logic.analyses import AnalysisSearch, Node
from otsolve.logic.entailment import fitting_ranking
from otsolve.restrictive.heuristics import bcd, lfcd
from otsolve.restrictive.measures import PLAIN_MU, Cost, Measure
from otsolve.restrictive.mu import a_star
from otsolve.restrictive.mu.incumbent import Incumbent
from otsolve.restrictive.mu.presolve import ReducedProblem, presolve
from otsolve.restrictive.strata import stratify
from otsolve.utils.errors import CheckFailed, Stop, Stopped
from otsolve.utils.options import check_choice

Method = Literal["auto", "search", "cpsat"]
_BCD_EFFORT = 2000
_FEW_FS = 24


@dataclass(frozen=True)
class Optimum:
    """The best ranking found, and a proved bound on the best there is."""

    ranking: Ranking
    """Strata whose refinements all fit the data, and all have the same cost."""
    lower_bound: int
    """No ranking that fits has less of the objective's own count."""
    method: str
    stopped: Stop | None = None
    checked_by: str | None = None
    measure: Measure = PLAIN_MU
    tie_break_bound: int = 0
    """No ranking that attains ``lower_bound`` has less of the other count."""
    effort: int = 0
    """The steps that the search last gave to each stage's bound. A certificate takes as many."""

    @property
    def value(self) -> Ranking:
        return self.ranking

    def improved(self, ranking: Ranking, bound: tuple[int, int] = (0, 0)) -> "Optimum":
        """The same, with another ranking if that costs less, and another bound if that is more."""
        ranking = min(self.ranking, ranking, key=self.measure.score)
        value, tie_break = max(self.bound, bound)
        return replace(self, ranking=ranking, lower_bound=value, tie_break_bound=tie_break)

    @property
    def mu(self) -> int:
        return self.ranking.mu

    @property
    def cost(self) -> Cost:
        return self.measure.cost(self.measure.score(self.ranking))

    @property
    def bound(self) -> Cost:
        """No ranking that fits costs less."""
        tie_break = self.tie_break_bound if self.measure.specifics else self.lower_bound
        return Cost(self.lower_bound, tie_break)

    @property
    def proved(self) -> bool:
        return self.cost == self.bound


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
    >>> print(optimum.ranking, optimum.mu, optimum.proved)
    Max >> NoCoda >> Dep 1 True
    """
    check_choice("method", method, Method)
    if isinstance(data, Problem) and data.has_hidden_structure:
        data = AnalysisSearch(data)
    if isinstance(data, AnalysisSearch):
        if data.problem.has_hidden_structure:
            best = _over_analyses(data, measure, method, goal, seed)
            return _confirmed(best, data.problem, seed) if best and check else best
        data = data.problem
    ercs = data if isinstance(data, ERCSet) else data.ercs
    if (start := fitting_ranking(ercs)) is None:
        return None
    first = _run_engine(data, ercs, start, measure, method, goal, seed)
    if broken := first.ranking.failures(set(ercs)):
        raise CheckFailed(f"the ranking found breaks the ERC {broken[0].text(ercs.size)}")
    if first.bound > first.cost or first.ranking.worst_mu != first.mu:
        raise CheckFailed(f"the ranking found contradicts the bound {tuple(first.bound)}")
    if not check or first.stopped:
        return first
    if first.effort and not measure.specifics:
        from otsolve.restrictive.mu.beam.certificates import confirm  # It loads Numba and SciPy.

        try:
            if confirm(ercs, first.ranking, first.lower_bound, first.effort):
                return replace(first, checked_by="certificate")
        except Stopped as stop:
            return replace(first, stopped=stop.reason)
    other: Method = "search" if first.method == "cpsat" else "cpsat"
    second = _run_engine(ercs, ercs, start, measure, other, goal, seed, keep_ties=True)
    if second.cost < first.bound or second.bound > first.cost:
        raise CheckFailed(
            f"the least cost is {tuple(first.cost)} by {first.method}, "
            f"but {tuple(second.cost)} by {other}"
        )
    return replace(first, stopped=second.stopped, checked_by=None if second.stopped else other)


class _Branch(NamedTuple):
    """A partial analysis whose optimum misses the forms ``failing``."""

    bound: Cost
    node: Node
    failing: set[int]


def _over_analyses(
    search: AnalysisSearch,
    measure: Measure,
    method: Method,
    goal: tuple[int, int] | None,
    seed: int | None,
) -> Optimum | None:
    """Branch and bound. The optimum of a partial analysis bounds all those that extend it.

    If that optimum gives every observed form, it is a solution. If not, the search branches on a
    form that it misses, so the analyses need not all be visited. Steps alternate between depth
    first, which finds good rankings, and the least bound first, which raises the lower bound.
    """
    if not (search.first and search.root):
        return None
    first = minimise(search.first.ercs, measure, method=method, seed=seed)
    assert first
    if not search.has_choices:
        return first
    best, stopped = first, first.stopped

    def bounded(node: Node) -> _Branch:
        nonlocal best
        relaxed = minimise(search.ercs(node), measure, method=method, seed=seed)
        assert relaxed
        order = relaxed.ranking.order
        if not (failing := search.failing(order)) and relaxed.cost < best.cost:
            best = replace(relaxed, ranking=stratify(search.under(order).ercs, order))
        if relaxed.stopped:
            raise Stopped(relaxed.stopped)
        return _Branch(relaxed.cost, node, failing)

    open = [_Branch(Cost(0, 0), search.root, set())]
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
    stopped = None if bound == best.cost else stopped
    return replace(best, lower_bound=bound.value, tie_break_bound=bound.tie_break, stopped=stopped)


def _confirmed(best: Optimum, problem: Problem, seed: int | None) -> Optimum:
    from otsolve.restrictive.selector_model import least_cost  # OR-Tools is slow to import.

    if best.stopped:
        return best
    try:
        least = least_cost(problem, best.measure, seed)
    except Stopped as stop:
        return replace(best, stopped=stop.reason)
    if not best.bound <= least <= best.cost:
        raise CheckFailed(
            f"the least cost is {tuple(best.cost)} by branching, but {tuple(least)} with selectors"
        )
    return replace(best, checked_by="selectors")


def _run_engine(
    data: Problem | ERCSet,
    ercs: ERCSet,
    start: Ranking,
    measure: Measure,
    method: Method,
    goal: tuple[int, int] | None,
    seed: int | None,
    keep_ties: bool = False,
) -> Optimum:
    try:
        reduced = presolve(ercs, measure, keep_ties=keep_ties)
    except Stopped as stop:
        return Optimum(stratify(ercs, start.order), 0, "presolve", stop.reason, None, measure)
    if method == "auto":
        method = _suited_to(reduced)
    is_small = method == "search" and a_star.is_small(reduced)
    guess = None if is_small else _best_heuristic(data, ercs, start, measure)
    known, stopped = Incumbent.start(reduced, (guess or start).order, goal), None
    if guess and reduced.measure.coefficients == measure.coefficients:
        known.upper = min(known.upper, measure.score(guess))
    try:
        # The last two are imported here, as either takes longer to load than most problems take.
        if is_small:
            a_star.solve_by_best_first(known)
        elif method == "cpsat":
            from otsolve.restrictive.mu.cpsat_engine import solve_by_cpsat

            solve_by_cpsat(known, seed)
        else:
            from otsolve.restrictive.mu.beam.rounds import solve_by_search

            solve_by_search(known)
    except Stopped as stop:
        stopped = None if known.settled else stop.reason
    found = stratify(ercs, (reduced.columns[f] for f in known.order))
    ranking = min(found, guess, key=measure.score) if guess else found
    bound = reduced.measure.cost(known.lower)
    return Optimum(
        ranking, bound.value, method, stopped, None, measure, bound.tie_break, known.effort
    )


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
