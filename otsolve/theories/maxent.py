"""MaxEnt: a candidate's probability falls exponentially with its weighted sum of violations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import compress
from math import inf
from typing import Any, NamedTuple, Self

from otsolve.core.candidates import CandidateTable
from otsolve.core.constraints import Constraints
from otsolve.core.problems import Problem
from otsolve.grammars import MaxEnt
from otsolve.theories.theory import Theory
from otsolve.utils.messages import listed
from otsolve.utils.options import Positive, option
from otsolve.utils.records import Forwarded
from otsolve.variation.fits import Fit, Fitter
from otsolve.variation.model_comparison import RatioTest
from otsolve.weights.likelihood import Frequencies
from otsolve.weights.maxent_weights import BestWeights, best_maxent
from otsolve.weights.priors import ByConstraint, Prior, prior_of


class Vanishing(NamedTuple):
    """A candidate whose probability goes to 0."""

    input: str
    output: str


@dataclass(frozen=True, kw_only=True)
class MaxEntFit(Fit):
    """The fit of MaxEnt weights."""

    json_fields = """framework weights objective attained standard_errors unidentified diverging
        vanishing mu sigma"""
    framework, title = "maxent", "MaxEnt"

    best: BestWeights = field(repr=False)
    """The weights, with their standard errors and the constraints that have no one best weight."""
    prior: Prior | None = None
    """The μ and σ of each weight."""
    negative: bool = False
    """Whether weights could be below 0."""

    @classmethod
    def maximum(cls, problem: Problem, prior: Prior | None, negative: bool) -> Self:
        """The fit of the best weights."""
        best = best_maxent(problem, prior, negative)
        fields = {"parameters": len(problem.constraints), "proved_best": best.proved}
        return cls.of(
            "maxent", problem, best.value, best=best, prior=prior, negative=negative, **fields
        )

    @property
    def mu(self) -> dict[str, float] | None:
        """The weight that the prior prefers for each constraint."""
        return self.prior and dict(zip(self.constraints, self.prior.mu, strict=True))

    @property
    def sigma(self) -> dict[str, float] | None:
        """The prior's standard deviation for each constraint."""
        return self.prior and dict(zip(self.constraints, self.prior.sigma, strict=True))

    @property
    def weights(self) -> dict[str, float]:
        """Each constraint's weight."""
        return self.best.value.by_name()

    @property
    def objective(self) -> float:
        """The log-likelihood less the prior's penalty."""
        return -self.best.cost

    @property
    def attained(self) -> bool:
        """Whether finite weights reach the maximum. If not, :attr:`weights` come very close."""
        return not self.best.vanishing

    standard_errors = Forwarded[dict[str, float | None]]("best.standard_errors")
    """Each weight's standard error; None if it is held at 0 or has no one best value."""
    unidentified = Forwarded[tuple[str, ...]]("best.unidentified")
    """The constraints whose weights can change, alone or together, at the same likelihood."""
    diverging = Forwarded[tuple[str, ...]]("best.diverging")
    """Constraints whose weights, by growing together without end, keep improving the fit."""

    @property
    def arbitrary(self) -> tuple[str, ...]:
        """The diverging or unidentified constraints whose weights no prior fixes either."""
        unfixed, sigma = {*self.diverging, *self.unidentified}, self.sigma or {}
        return tuple(n for n in self.constraints if n in unfixed and sigma.get(n, inf) == inf)

    @property
    def vanishing(self) -> list[Vanishing]:
        """The input and label of each candidate whose probability then goes to 0."""
        if self.attained:
            return []
        names = [(t.input, label) for t in self.problem.tableaux for label in t.candidates]
        return [Vanishing(*names[row]) for row in self.best.vanishing]

    @property
    def qualifiers(self) -> list[str]:
        return ["not attained"] * (not self.attained) + ["with a prior"] * bool(self.prior)

    @property
    def test_title(self) -> str:
        return self.kind + ", without the prior" * bool(self.prior)

    @property
    def is_one_sided(self) -> bool:
        return not self.negative

    def _ratio_tests(self, fitter: Fitter, columns: Sequence[int]) -> Iterator[RatioTest]:
        unbiased = partial(self.maximum, prior=None, negative=self.negative)
        full = unbiased(self.problem) if self.prior else self
        return Fit._ratio_tests(full, unbiased, columns)

    def _note_on(self, fold: Self) -> str:
        if fold.attained and set(fold.arbitrary) <= set(self.arbitrary):
            return ""
        return (
            "Some folds have no single best weights, so the held-out log-likelihood for maxent "
            f"depends on which were chosen; a prior ({option('sigma')}) settles that."
        )

    def assumptions(self, is_compared: bool) -> Iterator[str]:
        yield from super().assumptions(is_compared)
        if not (arbitrary := self.arbitrary):
            return
        new = [tableau for tableau in self.problem.tableaux if not tableau.observed]
        new += self.prediction.tableaux if self.prediction else []
        table = CandidateTable.stack([tableau.violations for tableau in new], len(self.constraints))
        differs = (table.violations != table.violations[table.starts[table.input_of]]).any(axis=0)
        if unfixed := [name for name in compress(self.constraints, differs) if name in arbitrary]:
            yield (
                f"The data do not fix the weights of {listed(unfixed)}, so the predictions for "
                f"new inputs may be arbitrary; a prior ({option('sigma')}) settles that."
            )


class MaxEntTheory(Theory):
    """Maximum entropy grammar (Goldwater and Johnson 2003)."""

    name, title = "maxent", "MaxEnt"

    def grammar(self, numbers: Sequence[Any], constraints: Constraints) -> MaxEnt:
        return MaxEnt(numbers, constraints)

    def fit(
        self,
        problem: Problem,
        *,
        mu: ByConstraint = None,
        sigma: ByConstraint = None,
        negative: bool = False,
        effort: Positive = 1,
    ) -> MaxEntFit:
        """The most likely weights. There is one maximum, so ``effort`` makes no difference."""
        fit = MaxEntFit.maximum(problem, prior_of(problem.tableaux, mu, sigma), negative)
        if fit.prior and sigma is None:
            return fit._noting(f"The prior is the file's; {option('sigma', inf)} removes it.")
        return fit

    def refit(self, problem: Problem, grammar: Any) -> MaxEntFit | None:
        """The best weights without a prior, negative if one of the grammar's is.

        There is none for hidden structure, where the likelihood is not concave.
        """
        if not problem.tableaux.observations or len(Frequencies.of(problem.tableaux).hidden_inputs):
            return None
        return MaxEntFit.maximum(problem, None, min(grammar.weights) < 0)
