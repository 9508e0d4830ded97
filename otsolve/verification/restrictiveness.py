"""Whether some ranking that fits is more restrictive than a claim's worst refinement."""

from dataclasses import dataclass, replace
from math import inf

from otsolve.api.solve import Objective
from otsolve.core.budgets import Patience
from otsolve.core.errors import Stop, Stopped
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Tableaux
from otsolve.restrictive import inventories
from otsolve.restrictive.optima import Optimum, least_mu
from otsolve.restrictive.strata import stratify

SEARCH_SECONDS = 5.0


@dataclass(frozen=True)
class Restrictiveness:
    optimum: Optimum
    """The least μ_PT, or the least found and a bound."""
    surplus: inventories.Overgeneration
    admitted: tuple[str, ...] | None
    """The claim's inventory, where the data leave some input unobserved."""
    better: Ranking | None


class Rivals:
    """The most restrictive rankings of consistent data, each found once for all the claims."""

    def __init__(self, problem: Problem, objective: Objective, insist: bool) -> None:
        self._problem, self._objective = problem, objective
        self._insist = insist
        self._optimum: Optimum | None = None
        self._smallest: inventories.SmallestInventory | None = None

    def against(self, claim: Ranking, fits: bool, patience: Patience) -> Restrictiveness | None:
        """Any ranking that fits is better than a claim that does not."""
        # With every input observed, all the rankings that fit have one inventory.
        open_ended = isinstance(data := self._problem.data, Tableaux) and len(
            self._problem.observations
        ) < len(data)
        by_language = open_ended and self._objective == "language"
        seconds = inf if self._insist and fits else SEARCH_SECONDS
        surplus, admitted, better = inventories.Overgeneration(), None, None

        with patience.asking("best_mu", SEARCH_SECONDS, share=0.5 if open_ended else 1):
            optimum = self._optimum or self._search()
            if fits and not optimum.proved:
                tightened = stratify(self._problem.ercs, claim.order)
                optimum = self._keep(replace(optimum, ranking=tightened))
            if not optimum.proved:
                raise Stopped(optimum.stopped or Stop.GAVE_UP)
        if self._optimum is None:
            return None
        if open_ended:
            with patience.asking("overgenerated", seconds if by_language else SEARCH_SECONDS):
                admitted = inventories.admitted_forms(self._problem, claim)
                surplus = inventories.overgeneration(self._problem, claim)
                _raise_if(surplus.stopped)

        if by_language and surplus.witness:
            better = surplus.witness.ranking
        elif by_language:
            with patience.asking("better", seconds):
                _raise_if(surplus.stopped if fits else None)
                better = self._among_smallest(claim, fits, self._optimum)
        else:
            with patience.asking("better", seconds):
                better = self._of_less_mu(claim, fits, self._optimum)
        if self._optimum.proved and "best_mu" in patience.unproved:
            patience.unproved.remove("best_mu")
        return Restrictiveness(self._optimum, surplus, admitted, better)

    def _search(self, goal: int | None = None) -> Optimum:
        found = least_mu(self._problem, goal=goal)
        assert found is not None
        return self._keep(found)

    def _keep(self, found: Optimum) -> Optimum:
        """Join a ranking and a bound to the best that are known."""
        if known := self._optimum:
            ranking = min(known.ranking, found.ranking, key=lambda ranking: ranking.mu)
            bound = max(known.lower_bound, found.lower_bound)
            found = replace(found, ranking=ranking, lower_bound=bound)
        self._optimum = found
        return found

    def _of_less_mu(self, claim: Ranking, fits: bool, optimum: Optimum) -> Ranking | None:
        if self._insist and fits and optimum.lower_bound < claim.worst_mu <= optimum.mu:
            optimum = self._search(goal=claim.worst_mu - 1)
        if not fits or optimum.mu < claim.worst_mu:
            return optimum.ranking
        if optimum.lower_bound < claim.worst_mu:
            _raise_if(optimum.stopped)
        return None

    def _among_smallest(self, claim: Ranking, fits: bool, optimum: Optimum) -> Ranking | None:
        """The claim has as few forms as any ranking that fits, so μ_PT breaks the tie."""
        if fits and claim.worst_mu <= optimum.lower_bound:
            return None
        self._smallest = found = self._smallest or inventories.smallest_inventory(self._problem)
        rival = found.inventory
        if not fits or (len(rival.forms) == found.size_bound and rival.ranking.mu < claim.worst_mu):
            return rival.ranking
        _raise_if(found.stopped)
        return None


def _raise_if(stopped: Stop | None) -> None:
    """The engines return what they know at a limit; its being incomplete is recorded by this."""
    if stopped:
        raise Stopped(stopped)
