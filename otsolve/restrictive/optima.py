"""The ranking of least μ_PT: presolve, the choice of an engine, and the checks on its answer."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, get_args

from otsolve.core.ercs import ERCSet
from otsolve.core.errors import CheckFailed, InputError, Stop, Stopped
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.logic.entailment import fitting_ranking
from otsolve.restrictive.heuristics import bcd, lfcd
from otsolve.restrictive.mu.best_first import MOST_FS, best_first
from otsolve.restrictive.mu.knowledge import Knowledge
from otsolve.restrictive.mu.presolve import Reduced, presolve
from otsolve.restrictive.strata import stratify

Method = Literal["auto", "search", "cpsat"]
_BCD_EFFORT = 2000
_FEW_FS = 24


@dataclass(frozen=True)
class Optimum:
    """Strata that fit, every refinement with the same μ_PT, and a proved bound on the least."""

    ranking: Ranking
    lower_bound: int
    method: str
    stopped: Stop | None = None
    checked_by: str | None = None

    @property
    def mu(self) -> int:
        return self.ranking.mu

    @property
    def proved(self) -> bool:
        return self.mu == self.lower_bound


def least_mu(
    data: Problem | ERCSet,
    *,
    goal: int | None = None,
    method: Method = "auto",
    check: bool = False,
    seed: int | None = None,
) -> Optimum | None:
    """The fitting ranking of least μ_PT, or None if no ranking fits.

    At a limit this returns the best that is known, with ``stopped`` set. With a ``goal`` it
    returns as soon as μ_PT is at most that, or is proved greater. ``check`` solves the problem
    again with the other engine, and raises ``CheckFailed`` if the two disagree.

    >>> optimum = least_mu(ERCSet(["WeL"], ["Max", "Dep", "NoCoda"]))
    >>> print(optimum.ranking, optimum.mu, optimum.proved)
    Max >> NoCoda >> Dep 1 True
    """
    if method not in get_args(Method):
        raise InputError(f"the method is 'auto', 'search' or 'cpsat', not {method!r}")
    ercs = data if isinstance(data, ERCSet) else data.ercs
    if (start := fitting_ranking(ercs)) is None:
        return None
    optimum = _optimise(data, ercs, start, method, goal, seed)
    if broken := optimum.ranking.failures(ercs.informative()):
        raise CheckFailed(f"the ranking found breaks the ERC {broken[0].text(ercs.size)}")
    if optimum.lower_bound > optimum.mu or optimum.ranking.worst_mu != optimum.mu:
        raise CheckFailed(f"the ranking found contradicts the bound {optimum.lower_bound} on μ_PT")
    if not check or optimum.stopped:
        return optimum
    other: Method = "search" if optimum.method == "cpsat" else "cpsat"
    second = _optimise(ercs, ercs, start, other, goal, seed, keep_ties=True)
    if second.mu < optimum.lower_bound or second.lower_bound > optimum.mu:
        raise CheckFailed(
            f"least μ_PT is {optimum.mu} by {optimum.method}, but {second.mu} by {other}"
        )
    if second.stopped:
        return replace(optimum, stopped=second.stopped)
    return replace(optimum, checked_by=other)


def _optimise(
    data: Problem | ERCSet,
    ercs: ERCSet,
    start: Ranking,
    method: Method,
    goal: int | None,
    seed: int | None,
    keep_ties: bool = False,
) -> Optimum:
    try:
        reduced = presolve(ercs, keep_ties=keep_ties)
    except Stopped as stop:
        return Optimum(stratify(ercs, start.order), 0, "presolve", stop.reason)
    if method == "auto":
        method = _suited_to(reduced)
    if method == "search" and reduced.fs <= MOST_FS:
        mu, order = best_first(reduced) if reduced.fs else (0, ())
        return Optimum(stratify(ercs, (reduced.columns[f] for f in order)), mu, method)

    ranking = _best_guess(data, ercs, start)
    known, stopped = Knowledge(reduced, sum(reduced.weights), ranking.mu, goal), None
    try:
        # Each engine is imported here, as either takes longer to load than most problems take.
        if method == "cpsat":
            from otsolve.restrictive.mu.models import solve_by_cpsat

            solve_by_cpsat(known, seed)
        else:
            from otsolve.restrictive.mu.search import solve_by_search

            solve_by_search(known)
    except Stopped as stop:
        stopped = None if known.settled else stop.reason
    if known.order is not None:
        ranking = stratify(ercs, (reduced.columns[f] for f in known.order))
    return Optimum(ranking, known.lower, method, stopped)


def _suited_to(reduced: Reduced) -> Method:
    """The search, unless the crux is the fewest of many Fs that free one class of Ms."""
    hitting_set = reduced.fs > _FEW_FS and reduced.has_few_ms and reduced.is_lopsided
    return "cpsat" if hitting_set else "search"


def _best_guess(data: Problem | ERCSet, ercs: ERCSet, start: Ranking) -> Ranking:
    """The best of the heuristics, so that an answer cut short is never worse than theirs."""
    guesses: list[Ranking | None] = [start]
    with suppress(Stopped):
        guesses.append(lfcd(data))
        guesses.append(bcd(data, effort=_BCD_EFFORT))
    safe = (stratify(ercs, guess.order) for guess in guesses if guess)
    return min(safe, key=lambda ranking: ranking.mu)
