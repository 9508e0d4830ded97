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


@dataclass(frozen=True)
class Criteria:
    """The options of ``verify`` that decide whether a grammar passes."""

    objective: Objective
    restrictive: bool
    tolerance: float
    ties_first: bool = False
    """Whether a ranking is first of all better if more observed forms win alone under it."""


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

    @property
    def witness(self) -> Ranking | None:
        """Strata that fit and have a smaller inventory."""
        return found.ranking if (found := self.overgeneration.witness) else None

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


_Judged = tuple[GrammarVerdict, set[int]]
"""A verdict, and the positions of the tableaux whose observed form loses."""


class GrammarJudge:
    """Judges grammars against one problem, and does only once what depends on the problem alone."""

    def __init__(self, problem: Problem, criteria: Criteria) -> None:
        self.problem, self.criteria = problem, criteria

    def __call__(self, claim: GrammarClaim) -> GrammarVerdict:
        problem, grammar = self.problem, claim.grammar
        varies = problem.varies and not grammar.is_categorical
        is_ercs = isinstance(problem.data, ERCSet)
        observed = () if is_ercs else observations_for(problem, grammar)
        verdict = GrammarVerdict(
            claim=claim.label,
            consistent=True,
            grammar=grammar,
            weights_theory=_theory(claim.framework) if claim.weights else None,
            criteria=self.criteria,
            pairs=len(problem.data)
            if is_ercs
            else sum(len(o.tableau.candidates) - 1 for o in observed),
            forms=None if is_ercs else len(observed),
            inconsistency=None if varies or claim.weights else self._inconsistency,
        )
        lost: set[int] = set()
        has_rates = not grammar.is_categorical
        if claim.weights and grammar.is_categorical:
            verdict, lost = self._with_weights(verdict, claim)
        elif not varies and (ranking := grammar.as_ranking()):
            verdict, lost = self._with_strata(verdict, claim, ranking)
        else:
            note = "The given rankings were not checked, as this grammar has no one ranking."
            verdict, has_rates = verdict._noting(note) if problem.given else verdict, True
        rates, too_rare = (
            winner_rates(problem, grammar, self.criteria.tolerance) if has_rates else ([], {})
        )
        verdict = replace(verdict, rates=tuple(rates))
        if not is_ercs:
            verdict, best = self._with_likelihood(
                verdict, refit=has_rates and bool(varies or claim.weights)
            )
            excused = self._as_rare_at_best(verdict, best) if best else {}
            too_rare = {place: each for place, each in too_rare.items() if place not in excused}
            wrong = sum(each.position in lost or i in too_rare for i, each in enumerate(observed))
            verdict = replace(verdict, too_rare_at_best=tuple(excused.values()), wrong_forms=wrong)
        known = {failure.pair for failure in verdict.failures}
        failures = (*verdict.failures, *(f for f in too_rare.values() if f.pair not in known))
        return replace(verdict, failures=failures, consistent=not failures)

    def _with_weights(self, verdict: GrammarVerdict, claim: GrammarClaim) -> _Judged:
        """Judge weights that pick winners outright. If they fail, look for some that fit."""
        problem, budget, solution = self.problem, TimeBudget(), None
        wrong = [problem.observations[i] for i in lost_forms(problem, claim.grammar)]
        lost = [pair for each in wrong for pair in lost_contests(each, claim.grammar)]
        by_weight = Ranking.from_values(map(float, claim.weights or ()), problem.constraints)
        if broken := (*lost, *refinements.failures(by_weight, problem.given)):
            with budget.allot("least_weights", SEARCH_SECONDS), suppress(InputError):
                solution = ask(theory_named(claim.framework, "solve"), "solve", problem, {})
        pairs, conflict = verdict.pairs + len(problem.given), solution and solution.conflict
        verdict = verdict._after(
            budget, failures=broken, pairs=pairs, solution=solution, conflict=conflict
        )
        return verdict, {each.position for each in wrong}

    def _with_likelihood(
        self, verdict: GrammarVerdict, refit: bool
    ) -> tuple[GrammarVerdict, Grammar | None]:
        """The verdict with its log-likelihoods, and any best grammar that a ``refit`` finds."""
        grammar, budget, own, fit = verdict.grammar, TimeBudget(), None, None
        problem = replace(self.problem, data=counted_tableaux(self.problem))
        # Data whose frequencies cannot be counted may still have winners to judge.
        with budget.allot("log_likelihood", SEARCH_SECONDS, share=0.5), suppress(InputError):
            own = log_likelihood(problem, grammar)
        if refit and (theory := verdict.weights_theory or _theory(grammar.theory)):
            with budget.allot("best_log_likelihood", SEARCH_SECONDS):
                fit = theory.refit(problem, grammar)
        if not fit or (best := fit.log_likelihood) is None:
            return verdict._after(budget, log_likelihood=own), None
        # Where probabilities are estimated, a search that ends is as much as can be had.
        if not (ended := fit.proved or (grammar.is_estimated and not fit.stopped)):
            budget.unproved.append("best_log_likelihood")
        verdict = verdict._after(
            budget,
            log_likelihood=own,
            best_log_likelihood=best if own is None else max(best, own),
            best_is_proved=bool(fit.proved_best),
        )
        return verdict, fit.grammar if ended and best > -inf else None

    def _as_rare_at_best(self, verdict: GrammarVerdict, best: Grammar) -> dict[int, str]:
        """By position, the winners that are too rare, but about as rare under the best grammar."""
        tolerance, excused = self.criteria.tolerance, {}
        if not any(rate.falls_short(tolerance) for rate in verdict.rates):
            return {}
        error = _SAMPLING_ERROR if verdict.grammar.is_estimated else _ROUNDING_ERROR
        rates = zip(verdict.rates, winner_rates(self.problem, best, tolerance)[0], strict=True)
        for position, (own, most) in enumerate(rates):
            allowed = max(error, tolerance * most.falls_short(tolerance))
            if own.falls_short(tolerance) and most.rate - own.rate <= allowed:
                excused[position] = own.winner
        return excused

    def _refinements(
        self, ranking: Ranking, broken: tuple[Failure, ...], budget: TimeBudget
    ) -> tuple[Ranking | None, Fraction | None]:
        """Finer strata that fit, and the share that do, for strata that get these pairs wrong."""
        refinement, share = None, None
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
        self, verdict: GrammarVerdict, claim: GrammarClaim, strata: Ranking
    ) -> _Judged:
        """Judge strata: whether they fit, what of them is forced, and how restrictive they are."""
        problem, budget = self.problem, TimeBudget()
        ranking = Ranking(strata.levels, problem.constraints)  # With the data's classes.
        broken, lost = refinements.lost_by(ranking, problem)
        refinement, share = (
            self._refinements(ranking, broken, budget) if broken else (None, Fraction(1))
        )
        forced, arguments, restrictiveness = None, None, Restrictiveness()
        if not self._inconsistency:
            with budget.allot("unforced", SEARCH_SECONDS if problem.hidden else inf):
                forced = self._forced
            if claim.arguments and not problem.hidden:
                with budget.allot("arguments"):
                    arguments = judge_basis(problem, claim.arguments, "its ranking arguments")
            restrictiveness = self._restrictiveness(ranking, not broken, budget)
        verdict = verdict._after(
            budget,
            failures=broken,
            ranking=ranking,
            pairs=verdict.pairs + len(problem.given),
            share=share,
            refinement=refinement,
            forced=forced,
            **vars(restrictiveness),
            remark_only=self._remark_only,
            arguments=arguments,
        )
        return verdict, lost

    @cached_property
    def _inconsistency(self) -> Inconsistency | None:
        return diagnose(self.problem, repair_time=REPAIR_SECONDS)

    @cached_property
    def _forced(self) -> tuple[int, ...]:
        return refinements.forced_by_all(each.ercs for each in analyses_of(self.problem))

    @cached_property
    def _restrictiveness(self) -> RestrictivenessJudge:
        criteria = self.criteria
        return RestrictivenessJudge(
            self.problem, criteria.objective, criteria.restrictive, criteria.ties_first
        )

    @cached_property
    def _remark_only(self) -> str:
        if self.criteria.restrictive:
            return ""
        if not self.problem.is_phonotactic:
            return "the data are not phonotactic tableaux"
        return "the class of some constraint is in doubt" if self.problem.doubtful_classes else ""
