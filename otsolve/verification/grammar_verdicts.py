"""Check a grammar of any kind: its strata, if it has any, and its probabilities."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from math import factorial, inf, prod
from operator import attrgetter
from typing import Any

from otsolve.answers.results import Result
from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem, counted_tableaux
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Observation
from otsolve.counting.exact import count_rankings
from otsolve.counting.fitting_rankings import count_fitting
from otsolve.grammars import Grammar
from otsolve.logic.analyses import analyses_of
from otsolve.logic.entailment import fitting_ranking
from otsolve.logic.repairs import Inconsistency, diagnose
from otsolve.restrictive.objectives import Objective
from otsolve.runtime.time_budgets import TimeBudget
from otsolve.theories.theory import Theory, ask, theories_for, theory_named
from otsolve.utils.errors import InputError
from otsolve.utils.records import Forwarded, json_value
from otsolve.verification import refinements
from otsolve.verification.basis_verdicts import BasisVerdict, judge_basis
from otsolve.verification.claims import GrammarClaim
from otsolve.verification.restrictiveness import (
    SEARCH_SECONDS,
    Criteria,
    Restrictiveness,
    RestrictivenessJudge,
)
from otsolve.verification.verdicts import Failure, Verdict
from otsolve.verification.winner_rates import (
    Rate,
    lost_contests,
    lost_forms,
    observations_for,
    winner_rates,
)
from otsolve.weights.likelihood import log_likelihood

COUNTING_STATES = 300_000
REPAIR_SECONDS = 1.0
_ROUNDING_ERROR = 0.005
"""How far a rate may move when the best weights or values are printed with few digits."""
_SAMPLING_ERROR = 0.02
"""Four standard errors of a rate that is estimated from trials."""


@dataclass(frozen=True, kw_only=True)
class GrammarVerdict(Verdict, Restrictiveness):
    """Whether a grammar fits and, for a ranking, how restrictive it is and what the data force.

    ``consistent`` says that every refinement of its strata fits, and that every winner is
    probable enough or, in Harmonic Grammar, the most harmonic. Fields about strata are None for a
    grammar that has none, and for data that vary.
    """

    json_fields = (
        "framework share refinement noise mu worst_mu best_mu lower_bound specific best_specific "
        "overgenerated best_refinement fewest_ties arguments unproved forms wrong_forms "
        "log_likelihood best_log_likelihood too_rare_at_best strata faithfulness objective "
        "inventory witness.names better.names better_strata"
    )

    grammar: Grammar
    """The claimed grammar."""
    weights_theory: Theory | None = field(compare=False)
    """The theory of its weights, if it has any."""
    criteria: Criteria
    """The options that it was judged by."""
    pairs: int
    """The number of winner–loser pairs and given rows that it was checked against."""
    forms: int | None = None
    """The number of observed forms that it was checked against; None for ERCs."""
    wrong_forms: int | None = None
    """How many of those forms have a pair that fails."""
    rates: tuple[Rate, ...] = ()
    """Each winner's probability, unless the grammar is just a ranking."""
    ranking: Ranking | None = None
    """The grammar's strata."""
    share: Fraction | None = None
    """The share of its refinements that fit."""
    refinement: Ranking | None = None
    """If only some do, finer strata that fit."""
    forced: tuple[int, ...] | None = None
    """For each constraint, the set that it outranks in every ranking that fits."""
    remark_only: str = ""
    """Why restrictiveness is no part of the verdict; empty if it is a part."""
    arguments: BasisVerdict | None = None
    """The verdict on ranking arguments that came with the strata. It decides nothing."""
    log_likelihood: float | None = None
    """The natural log of the data's probability; ``-inf`` if a form has none, and None for ERCs."""
    best_log_likelihood: float | None = None
    """The greatest that the same kind of grammar reaches or approaches; with noise, that found."""
    best_is_proved: bool = False
    """Whether no grammar of its kind exceeds ``best_log_likelihood``."""
    too_rare_at_best: tuple[str, ...] = ()
    """Winners that are too rare, but as much so under the best weights or values. They pass."""
    solution: Result | None = None
    """If categorical weights fail, what ``solve`` finds under their theory."""

    @property
    def proved(self) -> bool:
        """Whether every search ended, and no probability is an estimate."""
        return super().proved and not self.grammar.is_estimated

    @property
    def refuted(self) -> bool:
        """Whether it fails to fit or, with ``restrictive``, to be the most restrictive."""
        beaten = bool(self.better or self.best_refinement)
        return not self.consistent or (self.criteria.restrictive and beaten)

    @property
    def framework(self) -> str | None:
        """The name of the theory of its weights, if they have one; without weights, ``ot``."""
        if self.weights_theory:
            return self.weights_theory.name
        return "ot" if self.grammar.as_weights() is None else None

    @property
    def noise(self) -> float:
        """The standard deviation of the noise on its numbers."""
        return float(self.grammar.noise)

    @property
    def least_weights(self) -> Any:
        """The grammar of :attr:`solution`, or its proof that no weights fit."""
        return getattr(self.solution, "grammar", None) or getattr(self.solution, "proof", None)

    objective = Forwarded[Objective]("criteria.objective")
    """The measure of restrictiveness."""

    @property
    def faithfulness(self) -> tuple[str, ...]:
        """The constraints that were taken as faithfulness."""
        constraints = (self.ranking or self.grammar).constraints
        return constraints.names_of(constraints.faithfulness)

    strata = property(attrgetter("ranking"), doc="The same as ``ranking``.")
    better_strata = property(attrgetter("better"), doc="The same as ``better``.")
    inventory = property(lambda self: self.admitted or None, doc="``admitted``, unless empty.")

    mu = Forwarded[int | None]("ranking.mu")
    """The μ_PT of the strata."""
    worst_mu = Forwarded[int | None]("ranking.worst_mu")
    """The μ_PT of their worst refinement."""
    best_mu = Forwarded[int | None]("least_mu.value.mu")
    """The least μ_PT of any ranking that fits; if unproved, the least found."""
    lower_bound = Forwarded[int | None]("least_mu.bound.value")
    """A proved bound on the least μ_PT."""

    @property
    def specific(self) -> int | None:
        """The specific count of the worst refinement, if that is the objective."""
        return self.specific_count(self.ranking) if self.ranking else None

    best_specific = Forwarded[int | None]("least_specific.cost.value")
    """The least specific count of any ranking that fits; if unproved, the least found."""
    overgenerated = Forwarded[tuple[str, ...]]("overgeneration.forms")
    """The forms that the claim admits and :attr:`witness` does not."""
    witness = Forwarded[Ranking | None]("overgeneration.witness.ranking")
    """Strata that fit and have a smaller inventory."""

    def dominations(self, forced: bool) -> dict[int, int]:
        """Those of the claim's dominations that the data force, or the rest, as sets by column."""
        if self.ranking is None or self.forced is None:
            return {}
        parts = (
            (above, below & (self.forced[above] if forced else ~self.forced[above]))
            for above, below in refinements.dominations(self.ranking).items()
        )
        return {above: below for above, below in parts if below}

    @cached_property
    def unforced(self) -> dict[str, tuple[str, ...]]:
        """For each constraint, those that it outranks here but not in every ranking that fits."""
        constraints, unforced = self.grammar.constraints, self.dominations(forced=False)
        return {constraints.names[c]: constraints.names_of(below) for c, below in unforced.items()}

    def to_json(self) -> dict[str, Any]:
        least = getattr(self.solution, "grammar", None)
        return super().to_json() | json_value(
            {
                "least_weights": least and weights_by_name(least),
                "rates": self.rates or None,
                "unforced": None if self.forced is None else self.unforced,
            }
        )


def weights_by_name(grammar: Grammar) -> dict[str, float] | None:
    """Each constraint's weight as a float; None for a grammar without weights."""
    if (weights := grammar.as_weights()) is None:
        return None
    return dict(zip(grammar.constraints.names, map(float, weights), strict=True))


def _theory(name: str | None) -> Theory | None:
    """The theory of this name, if it makes grammars of numbers."""
    return next((each() for each in theories_for("grammar") if each.name == name), None)


class GrammarJudge:
    """Judges grammars against one problem, and does only once what depends on the problem alone."""

    def __init__(self, problem: Problem, criteria: Criteria) -> None:
        self.problem, self.criteria = problem, criteria

    def __call__(self, claim: GrammarClaim) -> GrammarVerdict:
        problem, grammar, budget = self.problem, claim.grammar, TimeBudget()
        varies = problem.varies and not grammar.is_categorical
        is_ercs = isinstance(problem.data, ERCSet)
        observed = () if is_ercs else observations_for(problem, grammar)
        pairs = sum(len(each.tableau.candidates) - 1 for each in observed)
        verdict = GrammarVerdict(
            claim=claim.label,
            consistent=True,
            grammar=grammar,
            weights_theory=_theory(claim.framework),
            criteria=self.criteria,
            pairs=len(problem.data) if is_ercs else pairs,
            inconsistency=None if varies or claim.weights else self._inconsistency,
        )
        lost: set[int] = set()  # The positions of the tableaux whose observed form loses.
        has_rates = not grammar.is_categorical
        if claim.weights and grammar.is_categorical:
            wrong = [problem.observations[i] for i in lost_forms(problem, grammar)]
            lost = {each.position for each in wrong}
            verdict = self._with_weights(verdict, claim, wrong, budget)
        elif not varies and (strata := grammar.as_ranking()):
            ranking = Ranking(strata.levels, problem.constraints)  # With the data's classes.
            broken, lost = refinements.lost_by(ranking, problem)
            verdict = self._with_strata(replace(verdict, failures=broken), claim, ranking, budget)
        else:
            note = "The given rankings were not checked, as this grammar has no one ranking."
            verdict, has_rates = verdict._noting(note) if problem.given else verdict, True
        best = None
        too_rare: dict[int, Failure] = {}
        if not is_ercs:
            refit = has_rates and bool(varies or claim.weights)
            verdict, best = self._with_likelihood(verdict, refit, budget)
        if has_rates:
            verdict, too_rare = self._with_rates(verdict, best)
        if not is_ercs:
            count = sum(each.position in lost or i in too_rare for i, each in enumerate(observed))
            verdict = replace(verdict, forms=len(observed), wrong_forms=count)
        known = {failure.pair for failure in verdict.failures}
        failures = (*verdict.failures, *(f for f in too_rare.values() if f.pair not in known))
        verdict = replace(verdict, failures=failures, consistent=not failures)
        return replace(verdict, unproved=tuple(budget.unproved), stopped=budget.stopped)

    def _with_weights(
        self,
        verdict: GrammarVerdict,
        claim: GrammarClaim,
        wrong: list[Observation],
        budget: TimeBudget,
    ) -> GrammarVerdict:
        """Judge weights under which the forms ``wrong`` lose. If they fail, seek some that fit."""
        problem, solution = self.problem, None
        lost = [pair for each in wrong for pair in lost_contests(each, claim.grammar)]
        by_weight = Ranking.from_values(map(float, claim.weights or ()), problem.constraints)
        if broken := (*lost, *refinements.failures(by_weight, problem.given)):
            with budget.allot("least_weights", SEARCH_SECONDS), suppress(InputError):
                solution = ask(theory_named(claim.framework, "solve"), "solve", problem, {})
        pairs, conflict = verdict.pairs + len(problem.given), solution and solution.conflict
        return replace(verdict, failures=broken, pairs=pairs, solution=solution, conflict=conflict)

    def _with_likelihood(
        self, verdict: GrammarVerdict, refit: bool, budget: TimeBudget
    ) -> tuple[GrammarVerdict, Grammar | None]:
        """The verdict with its log-likelihoods, and any best grammar that a ``refit`` finds."""
        grammar, own, fit = verdict.grammar, None, None
        problem = replace(self.problem, data=counted_tableaux(self.problem))
        # Data whose frequencies cannot be counted may still have winners to judge.
        with budget.allot("log_likelihood", SEARCH_SECONDS, share=0.5), suppress(InputError):
            own = log_likelihood(problem, grammar)
        verdict = replace(verdict, log_likelihood=own)
        if refit and (theory := verdict.weights_theory or _theory(grammar.theory)):
            with budget.allot("best_log_likelihood", SEARCH_SECONDS):
                fit = theory.refit(problem, grammar)
        if not fit or (best := fit.log_likelihood) is None:
            return verdict, None
        # Where probabilities are estimated, a search that ends is as much as can be had.
        if not (ended := fit.proved or (grammar.is_estimated and not fit.stopped)):
            budget.unproved.append("best_log_likelihood")
        most = best if own is None else max(best, own)
        verdict = replace(verdict, best_log_likelihood=most, best_is_proved=bool(fit.proved_best))
        return verdict, fit.grammar if ended and best > -inf else None

    def _with_rates(
        self, verdict: GrammarVerdict, best: Grammar | None
    ) -> tuple[GrammarVerdict, dict[int, Failure]]:
        """The verdict with its rates and, by position, the failures that ``best`` lacks."""
        tolerance, excused = self.criteria.tolerance, []
        rates, too_rare = winner_rates(self.problem, verdict.grammar, tolerance)
        if best and any(rate.falls_short(tolerance) for rate in rates):
            error = _SAMPLING_ERROR if verdict.grammar.is_estimated else _ROUNDING_ERROR
            for position, most in enumerate(winner_rates(self.problem, best, tolerance)[0]):
                own, allowed = rates[position], max(error, tolerance * most.falls_short(tolerance))
                if own.falls_short(tolerance) and most.rate - own.rate <= allowed:
                    excused.append(own.winner)
                    too_rare.pop(position, None)
        return replace(verdict, rates=tuple(rates), too_rare_at_best=tuple(excused)), too_rare

    def _refinements(
        self, ranking: Ranking, broken: tuple[Failure, ...], budget: TimeBudget
    ) -> tuple[Ranking | None, Fraction | None]:
        """Finer strata that fit, and the share that do, for strata that get these pairs wrong."""
        if not broken:
            return None, Fraction(1)
        share = None
        if self.problem.hidden:
            within = refinements.among_refinements(ranking, self.problem)
            if refinement := fitting_ranking(within):
                with budget.allot("share", SEARCH_SECONDS, share=0.3):
                    orders = prod(factorial(level.bit_count()) for level in ranking.levels)
                    share = Fraction(int(count_fitting(within).rankings), orders)
        else:
            open_rows = refinements.within_strata(ranking, (failure.erc for failure in broken))
            if refinement := refinements.fitting_refinement(ranking, open_rows):
                with budget.allot("share", share=0.3):
                    states = inf if budget.limited else COUNTING_STATES
                    count = count_rankings(open_rows, most_states=states)
                    share = Fraction(count, factorial(open_rows.size))
        return refinement, share if refinement else Fraction(0)

    def _with_strata(
        self, verdict: GrammarVerdict, claim: GrammarClaim, ranking: Ranking, budget: TimeBudget
    ) -> GrammarVerdict:
        """Add which refinements fit, what of the strata is forced, and how restrictive they are."""
        problem, broken = self.problem, verdict.failures
        refinement, share = self._refinements(ranking, broken, budget)
        forced, arguments, restrictiveness = None, None, Restrictiveness()
        if not self._inconsistency:
            with budget.allot("unforced", SEARCH_SECONDS if problem.hidden else inf):
                forced = self._forced
            if claim.arguments and not problem.hidden:
                with budget.allot("arguments"):
                    arguments = judge_basis(problem, claim.arguments, "its ranking arguments")
            restrictiveness = self._restrictiveness(ranking, not broken, budget)
        return replace(
            verdict,
            ranking=ranking,
            pairs=verdict.pairs + len(problem.given),
            share=share,
            refinement=refinement,
            forced=forced,
            **vars(restrictiveness),
            remark_only=self._remark_only,
            arguments=arguments,
        )

    @cached_property
    def _inconsistency(self) -> Inconsistency | None:
        return diagnose(self.problem, repair_time=REPAIR_SECONDS)

    @cached_property
    def _forced(self) -> tuple[int, ...]:
        return refinements.forced_dominations(*(each.ercs for each in analyses_of(self.problem)))

    @cached_property
    def _restrictiveness(self) -> RestrictivenessJudge:
        return RestrictivenessJudge(self.problem, self.criteria)

    @cached_property
    def _remark_only(self) -> str:
        if self.criteria.restrictive:
            return ""
        if not self.problem.is_phonotactic:
            return "the data are not phonotactic tableaux"
        return "the class of some constraint is in doubt" if self.problem.doubtful_classes else ""
