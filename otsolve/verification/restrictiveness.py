"""Search for a ranking that fits the data and is more restrictive than a claimed one.

Strata count as being only as restrictive as their worst refinement.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf

from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Tableaux
from otsolve.logic.analyses import AnalysisSearch, analyses_of, analysis_under, with_fewest_ties
from otsolve.restrictive import inventories, over_analyses
from otsolve.restrictive.measures import PLAIN_MU, Cost, Measure
from otsolve.restrictive.objectives import Objective, measure_of
from otsolve.restrictive.optima import Optimum, minimise
from otsolve.restrictive.strata import stratify
from otsolve.runtime.time_budgets import TimeBudget
from otsolve.utils.errors import Stop, Stopped
from otsolve.verification.refinements import among_refinements

SEARCH_SECONDS = 5.0


@dataclass(frozen=True)
class Criteria:
    """The options of ``verify`` that decide whether a grammar passes."""

    objective: Objective
    restrictive: bool
    tolerance: float
    ties_first: bool
    """Whether a ranking is first of all better if more observed forms win alone under it."""


@dataclass(frozen=True)
class Restrictiveness:
    """How a claimed ranking compares with the others that fit."""

    least_mu: Optimum | None = None
    """The least μ_PT, or the least found and a bound."""
    least_specific: Optimum | None = None
    """The same for the specific count, if that is the objective."""
    admitted: tuple[str, ...] | None = None
    """The claim's inventory, if some input has no observed winner."""
    overgeneration: inventories.Overgeneration = inventories.Overgeneration()  # noqa: RUF009
    """The forms that the claim admits needlessly."""
    better: Ranking | None = None
    """Strata that beat the claim without refining it. If the claim fails, the best that fit."""
    best_refinement: Ranking | None = None
    """In place of ``better``, a refinement of the claim itself that does as well."""
    fewest_ties: bool = False
    """Whether a ranking first of all counts as better if more observed forms win alone."""

    def specific_count(self, ranking: Ranking) -> int | None:
        """The specific count of a ranking's worst refinement, if that is the objective."""
        least = self.least_specific
        return least.measure.cost(least.measure.score(ranking)).value if least else None


class _Minimum:
    """The best ranking and bound that are known under one measure."""

    def __init__(self, problem: Problem, measure: Measure) -> None:
        self.problem, self.measure = problem, measure
        self.known: Optimum | None = None

    def cost(self, ranking: Ranking) -> Cost:
        return self.measure.cost(self.measure.score(ranking))

    def prove(self, claim: Ranking, fits: bool) -> None:
        """Search once. If that ends unproved, try the claim's own order, and raise ``Stopped``."""
        known = self.known or self._search()
        if fits and not known.proved:
            analysis = analysis_under(self.problem, claim.order)
            assert analysis
            known = self.known = known.improved(stratify(analysis.ercs, claim.order))
        if not known.proved:
            raise Stopped(known.stopped or Stop.GAVE_UP)

    def rival(self, claim: Ranking, fits: bool, search_on: bool) -> Ranking | None:
        """A ranking that costs less than the claim, or None. The best beats a claim that fails."""
        if not fits:
            return (self.known or self._search()).value
        known, cost = self.known, self.cost(claim)
        if known is None or (search_on and known.bound < cost <= known.cost):
            known = self._search(goal=(cost.value, cost.tie_break - 1))
        if known.bound < cost <= known.cost:
            raise Stopped(known.stopped or Stop.GAVE_UP)
        return known.value if known.cost < cost else None

    def _search(self, goal: tuple[int, int] | None = None) -> Optimum:
        found = minimise(self.problem, self.measure, goal=goal)
        assert found is not None
        if self.known:
            found = replace(self.known.improved(found.value, found.bound), stopped=found.stopped)
        self.known = found
        return found


class RestrictivenessJudge:
    """Compares claims with the optima of consistent data, finding each optimum only once.

    If the criteria are ``restrictive``, the search for a better ranking has no time budget.
    """

    def __init__(self, problem: Problem, criteria: Criteria) -> None:
        self._problem, self._must_decide = problem, criteria.restrictive
        hidden = {each.position for each in problem.hidden}
        parses_tie = any(position in hidden for position, _ in problem.tied_rivals)
        self._ties_first = criteria.ties_first and parses_tie
        # With every input observed, only ties can make the inventories of fitting rankings differ.
        data = problem.data
        unobserved = isinstance(data, Tableaux) and len(problem.observations) < len(data)
        self._inventories_differ = unobserved or parses_tie
        self._by_language = self._inventories_differ and criteria.objective == "language"
        self._objective = _Minimum(problem, PLAIN_MU)
        self._minima = {"best_mu": self._objective}
        if criteria.objective == "specific":
            self._objective = _Minimum(problem, measure_of(problem, "specific"))
            self._minima = {"best_specific": self._objective, **self._minima}
        self._smallest: inventories.SmallestInventory | None = None

    def __call__(self, claim: Ranking, fits: bool, budget: TimeBudget) -> Restrictiveness:
        for done, (field, minimum) in enumerate(self._minima.items()):
            remaining = len(self._minima) - done + self._inventories_differ
            with budget.allot(field, SEARCH_SECONDS, share=1 / remaining):
                minimum.prove(claim, fits)

        seconds = inf if self._must_decide and fits else SEARCH_SECONDS
        surplus, admitted, better, refinement = inventories.Overgeneration(), None, None, None
        if self._inventories_differ:
            surplus = replace(surplus, stopped=Stop.TIME)  # Unless the search below ends.
            with budget.allot("overgenerated", seconds if self._by_language else SEARCH_SECONDS):
                admitted = inventories.admitted_forms(self._problem, claim)
                surplus = _overgeneration(self._problem, claim)
                _raise_if(surplus.stopped)
        with budget.allot("better", seconds):
            rival = self._rival(claim, fits, surplus)
            refinement = self._refinement_as_good(claim, rival) if fits and rival else None
            better = None if refinement else rival

        optima = {field: minimum.known for field, minimum in self._minima.items()}
        proved = {field for field, optimum in optima.items() if optimum and optimum.proved}
        budget.unproved = [field for field in budget.unproved if field not in proved]
        return Restrictiveness(
            optima["best_mu"],
            optima.get("best_specific"),
            admitted,
            surplus,
            better,
            refinement,
            self._ties_first,
        )

    @cached_property
    def _rivals(self) -> _Minimum:
        """The optimum among the rankings that a claim is compared with."""
        if not self._ties_first:
            return self._objective
        fewest = with_fewest_ties(AnalysisSearch(self._problem)).problem
        return _Minimum(fewest, self._objective.measure)

    def _has_needless_ties(self, claim: Ranking) -> bool:
        """Whether some refinement of a fitting claim has more ties than the data need."""
        if (most := self._rivals.problem.most_ties) is None:
            return False
        search = AnalysisSearch(among_refinements(claim, self._problem))
        return any(search.penalty(leaf) > most for leaf in search.leaves())

    def _rival(
        self, claim: Ranking, fits: bool, surplus: inventories.Overgeneration
    ) -> Ranking | None:
        """A ranking that beats the claim. The best beats one that fails or has needless ties."""
        rivals, fits = self._rivals, fits and not self._has_needless_ties(claim)
        if not self._by_language:
            return rivals.rival(claim, fits, self._must_decide)
        if rivals.problem is not self._problem:
            surplus = _overgeneration(rivals.problem, claim)
        known = self._objective.known
        if surplus.witness:
            return surplus.witness.ranking
        if fits:  # No ranking has fewer forms than the claim, so μ_PT breaks the tie.
            _raise_if(surplus.stopped)
            if known and claim.worst_mu <= known.bound.value:
                return None
        self._smallest = found = self._smallest or over_analyses.smallest_inventory(rivals.problem)
        rival = found.inventory
        if not fits or (len(rival.forms) == found.size_bound and rival.ranking.mu < claim.worst_mu):
            return rival.ranking
        _raise_if(found.stopped)
        return None

    def _refinement_as_good(self, claim: Ranking, rival: Ranking) -> Ranking | None:
        """Try to match the rival by breaking the claim's ties: Ms first, or as the rival does."""
        classes = claim.constraints.markedness, claim.constraints.faithfulness
        markedness_first = claim.refined_by(classes)
        if self._cost(markedness_first) <= self._cost(rival):
            return markedness_first
        common = claim.refined_by(rival.levels)
        return common if common == rival.refined_by(claim.levels) else None

    def _cost(self, ranking: Ranking) -> tuple[int, int, int]:
        ties = self._has_needless_ties(ranking)
        if self._by_language:
            return ties, len(inventories.admitted_forms(self._problem, ranking)), ranking.worst_mu
        return ties, *self._objective.cost(ranking)


def _overgeneration(problem: Problem, claim: Ranking) -> inventories.Overgeneration:
    """A smaller inventory under some analysis, if possible one that lies inside the claim's."""
    best = inventories.Overgeneration()
    for analysis in analyses_of(problem):
        found = inventories.overgeneration(analysis.problem, claim)
        if found.subset or (found.witness and not best.witness):
            best = found
        if found.subset or found.stopped:
            return replace(best, stopped=found.stopped)
    return best


def _raise_if(stopped: Stop | None) -> None:
    """Tell the time budget that an engine returned an unfinished answer."""
    if stopped:
        raise Stopped(stopped)
