"""Stochastic OT: each evaluation ranks the constraints by their values plus random noise."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from otsolve.core.constraints import Constraints
from otsolve.core.problems import Problem
from otsolve.grammars import Grammar
from otsolve.grammars.ranking_values import USUAL_NOISE, RankingValues
from otsolve.theories.theory import Theory
from otsolve.utils.errors import Stopped
from otsolve.utils.options import Positive
from otsolve.utils.records import Forwarded
from otsolve.variation.fits import Fit
from otsolve.variation.goodness_of_fit import Evaluation
from otsolve.weights.stochastic_values import best_stochastic


@dataclass(frozen=True, kw_only=True)
class StochasticFit(Fit):
    """The fit of Stochastic OT, which is never proved best."""

    json_fields = "framework values noise objective attained diverging"
    framework, title = "ot", "Stochastic OT"

    grammar: RankingValues = field(repr=False)
    climbs: int
    """The number of starting points that were tried."""
    diverging: tuple[str, ...]
    """Constraints whose strata, by moving apart without end, keep improving the fit."""

    @property
    def values(self) -> dict[str, float]:
        """Each constraint's ranking value. Their mean is 100, and the noise is 2."""
        return dict(zip(self.constraints, self.grammar.values, strict=True))

    noise = Forwarded[float]("grammar.noise")
    """The standard deviation of the noise."""

    @property
    def attained(self) -> bool | None:
        """False if no finite values are best, and otherwise None, as nothing is proved."""
        return False if self.diverging else None

    objective = Fit.log_likelihood

    def _note_on(self, fold: Self) -> str:
        if set(fold.diverging) <= set(self.diverging):
            return ""
        return (
            "Some folds have no single best ranking values, so the held-out log-likelihood for "
            "stochastic depends on which were chosen."
        )


class StochasticOT(Theory):
    """Stochastic Optimality Theory (Boersma and Hayes 2001)."""

    name, title, needs, numbers = "stochastic", "Stochastic OT", "ot", "ranking values"

    def grammar(self, numbers: Sequence[Any], constraints: Constraints) -> RankingValues:
        return RankingValues(tuple(map(float, numbers)), constraints, USUAL_NOISE)

    def fit(
        self, problem: Problem, *, effort: Positive = 1, seed: int | None = None
    ) -> StochasticFit:
        """The most likely ranking values that hill-climbing finds."""
        best = best_stochastic(problem, effort, seed)
        fit = StochasticFit(
            self.name,
            problem,
            grammar=best.value,
            parameters=max(len(problem.constraints) - 1, 0),
            proved_best=False,
            climbs=best.climbs,
            diverging=best.diverging,
            stopped=best.stopped,
        )
        try:
            return replace(fit, evaluation=Evaluation.of(best.value, problem.tableaux))
        except Stopped as stop:  # The values so far are still worth having.
            return replace(fit, stopped=stop.reason)

    def refit(self, problem: Problem, grammar: Grammar) -> StochasticFit | None:
        return self.fit(problem) if problem.tableaux.observations else None
