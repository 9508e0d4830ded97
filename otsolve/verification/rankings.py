"""The verdict on a ranking."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import factorial, inf
from typing import Any

from otsolve.api.solve import Objective
from otsolve.core.bits import members
from otsolve.core.budgets import Patience
from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.results import fraction_text
from otsolve.counting.exact import count_rankings
from otsolve.formats.claims.kinds import RankingClaim
from otsolve.logic.repairs import Inconsistency, diagnose
from otsolve.verification import refinements
from otsolve.verification.noise import Rate, winner_rates
from otsolve.verification.restrictiveness import Restrictiveness, Rivals
from otsolve.verification.statements import BasisVerdict, Verdict, judge_basis

COUNTING_STATES = 300_000
REPAIR_SECONDS = 1.0


@dataclass(frozen=True)
class Standard:
    """What a ranking is held to."""

    objective: Objective
    restrictive: bool
    tolerance: float
    seed: int


@dataclass(frozen=True, kw_only=True)
class RankingVerdict(Verdict):
    """Whether a ranking fits, how restrictive it is, and how much of it the data force.

    ``consistent`` says that every refinement fits and, with noise, that every winner surfaces
    often enough. ``unproved`` names the fields whose search was cut short.
    """

    ranking: Ranking
    standard: Standard
    pairs: int
    """The number of winner–loser pairs and given rows that it was held to."""
    share: Fraction | None
    """The share of its refinements that fit."""
    refinement: Ranking | None
    """If only some do, finer strata that fit."""
    values: tuple[float, ...] | None
    noise: float
    rates: tuple[Rate, ...]
    forced: tuple[int, ...] | None
    """For each constraint, the set that it outranks in every ranking that fits."""
    restrictiveness: Restrictiveness | None
    inconsistency: Inconsistency | None
    arguments: BasisVerdict | None
    """The verdict on ranking arguments that came with the strata. It decides nothing."""
    unproved: tuple[str, ...]

    @property
    def refuted(self) -> bool:
        return not self.consistent or (self.standard.restrictive and self.better is not None)

    @property
    def mu(self) -> int:
        return self.ranking.mu

    @property
    def worst_mu(self) -> int:
        return self.ranking.worst_mu

    @property
    def best_mu(self) -> int | None:
        """The least μ_PT of any ranking that fits; if unproved, the least found."""
        return self.restrictiveness.optimum.mu if self.restrictiveness else None

    @property
    def lower_bound(self) -> int | None:
        return self.restrictiveness.optimum.lower_bound if self.restrictiveness else None

    @property
    def better(self) -> Ranking | None:
        """Strata that fit and, if the claim fits too, beat its worst refinement."""
        return self.restrictiveness.better if self.restrictiveness else None

    @property
    def overgenerated(self) -> tuple[str, ...]:
        """The forms that the claim admits and :attr:`witness` does not."""
        return self.restrictiveness.surplus.forms if self.restrictiveness else ()

    @property
    def witness(self) -> Ranking | None:
        """Strata that fit and have a smaller inventory."""
        found = self.restrictiveness.surplus.witness if self.restrictiveness else None
        return found.ranking if found else None

    def dominations(self, forced: bool) -> dict[int, int]:
        """Those of the claim's dominations that the data force, or the rest, as sets by column."""
        if self.forced is None:
            return {}
        parts = (
            (above, below & (self.forced[above] if forced else ~self.forced[above]))
            for above, below in refinements.dominations(self.ranking).items()
        )
        return {above: below for above, below in parts if below}

    @cached_property
    def unforced(self) -> dict[str, tuple[str, ...]]:
        """For each constraint, those that it outranks here but not in every ranking that fits."""
        names = self.ranking.constraints.names
        return {
            names[above]: tuple(names[c] for c in members(below))
            for above, below in self.dominations(forced=False).items()
        }

    def _json_fields(self) -> dict[str, Any]:
        constraints, found = self.ranking.constraints, self.restrictiveness
        unforced = {above: list(below) for above, below in self.unforced.items()}
        rates = [{"winner": r.winner, "observed": r.observed, "rate": r.rate} for r in self.rates]
        return {
            **super()._json_fields(),
            "strata": self.ranking.to_json(),
            "share": None if self.share is None else fraction_text(self.share),
            "refinement": self.refinement and self.refinement.to_json(),
            "noise": self.noise,
            "rates": rates if self.noise else None,
            "faithfulness": list(constraints.names_of(constraints.faithfulness)),
            "objective": self.standard.objective,
            "mu": self.mu,
            "worst_mu": self.worst_mu,
            "best_mu": self.best_mu,
            "lower_bound": self.lower_bound,
            "inventory": list(found.admitted) if found and found.admitted else None,
            "overgenerated": list(self.overgenerated),
            "witness": list(self.witness.names) if self.witness else None,
            "better": list(self.better.names) if self.better else None,
            "better_strata": self.better and self.better.to_json(),
            "unforced": None if self.forced is None else unforced,
            "arguments": self.arguments.to_json() if self.arguments else None,
            **(self.inconsistency.to_json() if self.inconsistency else {"conflict": None}),
            "unproved": list(self.unproved),
        }


class RankingJudge:
    """Judges rankings against one problem, and does once what depends on the problem alone."""

    def __init__(self, problem: Problem, standard: Standard) -> None:
        self.problem, self.standard = problem, standard
        self._rivals = Rivals(problem, standard.objective, insist=standard.restrictive)

    @cached_property
    def _inconsistency(self) -> Inconsistency | None:
        return diagnose(self.problem, repair_time=REPAIR_SECONDS)

    @cached_property
    def _forced(self) -> tuple[int, ...]:
        return refinements.forced_dominations(self.problem.ercs)

    def __call__(self, claim: RankingClaim, noise: float) -> RankingVerdict:
        problem, standard, ranking = self.problem, self.standard, claim.ranking
        broken = refinements.failures(ranking, problem.ercs)
        open_rows = refinements.within_strata(ranking, (failure.erc for failure in broken))
        refinement = refinements.fitting_refinement(ranking, open_rows) if broken else None

        rates: tuple[Rate, ...] = ()
        if noise and claim.values:
            rates = winner_rates(problem, claim.values, noise, standard.seed)
        known = {failure.pair for failure in broken}
        too_rare = (rate.worst for rate in rates if rate.falls_short(standard.tolerance))
        failures = (*broken, *(pair for pair in too_rare if pair and pair.pair not in known))

        patience = Patience()
        forced = arguments = restrictiveness = None
        share: Fraction | None = None if refinement else Fraction(not broken)
        if refinement:
            with patience.asking("share", share=0.3):
                share = _volume(open_rows, inf if patience.limited else COUNTING_STATES)
        if not self._inconsistency:
            with patience.asking("unforced"):
                forced = self._forced
            if claim.arguments:
                with patience.asking("arguments"):
                    arguments = judge_basis(problem, claim.arguments, "its ranking arguments")
            restrictiveness = self._rivals.against(ranking, not broken, patience)
        return RankingVerdict(
            claim=claim.label,
            consistent=not failures,
            failures=failures,
            ranking=ranking,
            standard=standard,
            pairs=len(problem.ercs),
            share=share,
            refinement=refinement,
            values=claim.values,
            noise=noise if claim.values else 0.0,
            rates=rates,
            forced=forced,
            restrictiveness=restrictiveness,
            inconsistency=self._inconsistency,
            arguments=arguments,
            unproved=tuple(patience.unproved),
            stopped=patience.stopped,
        )


def _volume(ercs: ERCSet, most_states: float) -> Fraction:
    return Fraction(count_rankings(ercs, most_states=most_states), factorial(ercs.size))
