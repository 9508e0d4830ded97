"""The results of ``fit``: one fitted grammar, or several to compare."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf, log
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from otsolve.answers.results import Result
from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.formats.files import FilePath
from otsolve.grammars import Grammar, RankingValues
from otsolve.logic.repairs import DiagnosedResult
from otsolve.utils.displayed import dataframe
from otsolve.utils.numerals import count_text
from otsolve.variation.goodness_of_fit import (
    Evaluation,
    Goodness,
    Prediction,
    finite,
    prediction_table,
)
from otsolve.weights.maxent_weights import BestWeights
from otsolve.weights.priors import Prior

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class CrossValidation:
    """How likely each part of the data is under the grammar that is fitted to the rest."""

    folds: int
    """The number of parts."""
    unit: Literal["tokens", "inputs"]
    """What was divided among them."""
    log_likelihood: float
    """The sum over the parts."""

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"log_likelihood": finite(self.log_likelihood)}


class RatioTest(NamedTuple):
    """The likelihood-ratio test of whether a constraint improves the fit."""

    constraint: str
    """The constraint that was dropped."""
    log_likelihood: float
    """The best without it."""
    chi_square: float
    """Twice the log-likelihood that is lost."""
    p_value: float
    """The chance of so large a χ², with one degree of freedom; one-sided for a weight from 0 up."""
    proved: bool
    """Whether both log-likelihoods are proved to be the best."""

    def to_json(self) -> dict[str, Any]:
        lost = {name: finite(getattr(self, name)) for name in ("log_likelihood", "chi_square")}
        return self._asdict() | lost


@dataclass(frozen=True)
class Fit(DiagnosedResult):
    """A fitted grammar, what it predicts, and how well that matches what is observed."""

    view = "fit"

    kind: str
    """The kind of grammar that was asked for, such as ``"strata"``."""
    problem: Problem = field(repr=False, compare=False)
    """The tableaux and the given rankings."""
    grammar: Grammar | None = field(default=None, repr=False)
    """The grammar, which can be applied to other tableaux. None if no ranking fits."""
    evaluation: Evaluation | None = field(default=None, repr=False, compare=False)
    """Its predictions for the data."""
    parameters: int = 0
    """How many weights, differences between ranking values, or ERCs were fitted."""
    proved_best: bool | None = None
    """Whether no grammar of its kind fits better. None if there was no search."""
    prediction: Evaluation | None = field(default=None, repr=False, compare=False)
    """Its predictions for the other tableaux that were given as ``predict``."""
    cross_validation: CrossValidation | None = None
    """The result of ``folds``."""
    dropped: tuple[RatioTest, ...] = ()
    """A test for each constraint in ``drop``."""

    @property
    def predicted(self) -> tuple[Prediction, ...]:
        """The observed and predicted frequency of each variant."""
        return self.evaluation.predicted if self.evaluation else ()

    @property
    def goodness(self) -> Goodness | None:
        """χ², its p-value and R². None if no frequency is observed."""
        return self.evaluation.goodness if self.evaluation else None

    @property
    def chi_square(self) -> float | None:
        """Pearson's χ², or None if no frequency is observed."""
        return self.goodness.chi_square if self.goodness else None

    @property
    def log_likelihood(self) -> float | None:
        """The natural log of the chance of the observed tokens; ``-inf`` if one has no chance."""
        return self.evaluation.log_likelihood if self.evaluation else None

    @property
    def mean_error(self) -> float | None:
        """The mean distance between a candidate's observed rate and its probability."""
        return self.evaluation.mean_error if self.evaluation else None

    @property
    def aic(self) -> float | None:
        """Akaike's information criterion, 2 × parameters − 2 × log-likelihood. Less is better."""
        if self.log_likelihood is None:
            return None
        return 2 * self.parameters - 2 * self.log_likelihood

    @property
    def bic(self) -> float | None:
        """The Bayesian information criterion, ln(tokens) × parameters − 2 × log-likelihood."""
        if self.evaluation is None or self.log_likelihood is None:
            return None
        tokens = self.evaluation.frequencies.counts.sum()
        return log(tokens) * self.parameters - 2 * self.log_likelihood

    @property
    def proved(self) -> bool:
        """Whether the work finished, and any search proved its grammar best."""
        return super().proved and self.proved_best is not False

    def to_dataframe(self) -> Any:
        """A pandas table of :attr:`predicted`, with the expected number of tokens."""
        return prediction_table(self.predicted)

    def plot(self, path: FilePath | None = None) -> "Figure":
        """Draw predicted against observed rates, and save it to any ``path``."""
        return self._call_view("plot", path)

    def _json_fields(self) -> dict[str, Any]:
        goodness = self.goodness
        empty: dict[str, Any] = {"predicted": [], "log_likelihood": None, "mean_error": None}
        return {
            "grammar": self.kind,
            "constraints": self.problem.constraints.names,
            **self._grammar_json(),
            **(self.evaluation.to_json() if self.evaluation else empty),
            "parameters": self.parameters,
            "aic": finite(self.aic),
            "bic": finite(self.bic),
            # JSON has no infinity; a p-value of 0 then tells it from a lack of data.
            "chi_square": finite(self.chi_square),
            "degrees_of_freedom": goodness and goodness.degrees_of_freedom,
            "p_value": goodness and goodness.p_value,
            "r_squared": goodness and goodness.r_squared,
            "proved": self.proved_best,
            "prediction": self.prediction,
            "cross_validation": self.cross_validation,
            "dropped": self.dropped,
            **self._conflict_json(),
        }

    def _grammar_json(self) -> dict[str, Any]:
        """The fields that only this kind of grammar has."""
        return {}


@dataclass(frozen=True)
class SamplingFit(Fit):
    """The fit of a sampling grammar. The best has the least χ², and then the most rankings."""

    ercs: ERCSet | None = None
    """Its ERCs, with the given ones. None for listed rankings, or for several analyses."""
    strata: Ranking | None = None
    """Its strata, if strata were asked for."""
    rankings: int = 0
    """The number of its rankings."""
    tried: int = 0
    """The number of grammars that the search scored."""

    def plot(self, path: FilePath | None = None, axes: Sequence[tuple[str, str]] = ()) -> "Figure":
        """Draw two variants' rates over those that each kind of grammar can reach.

        ``axes`` names the variants by input and output. The plot is saved to ``path`` if given.
        With hidden structure, it is that of :meth:`Fit.plot`.
        """
        return self._call_view("plot_reach", path, axes)

    def _grammar_json(self) -> dict[str, Any]:
        return {
            "ercs": None if self.ercs is None else self.ercs.texts,
            "strata": self.strata,
            "rankings": count_text(self.rankings),
            "tried": self.tried,
            "sampled": self.grammar,
        }


@dataclass(frozen=True, kw_only=True)
class MaxEntFit(Fit):
    """The fit of MaxEnt weights."""

    best: BestWeights = field(repr=False)
    """The weights, with their standard errors and the constraints that have no one best weight."""
    prior: Prior | None = None
    """The μ and σ of each weight."""
    negative: bool = False
    """Whether weights could be below 0."""

    @property
    def weights(self) -> dict[str, float]:
        """Each constraint's weight."""
        return self.best.grammar.by_name()

    @property
    def objective(self) -> float:
        """The log-likelihood less the prior's penalty."""
        return self.best.objective

    @property
    def attained(self) -> bool:
        """Whether finite weights reach the maximum. If not, :attr:`weights` come very close."""
        return self.best.attained

    @property
    def standard_errors(self) -> dict[str, float | None]:
        """Each weight's standard error; None if it is held at 0 or has no one best value."""
        return self.best.standard_errors

    @property
    def unidentified(self) -> tuple[str, ...]:
        """The constraints whose weights can change, alone or together, at the same likelihood."""
        return self.best.unidentified

    @property
    def diverging(self) -> tuple[str, ...]:
        """Constraints whose weights, by growing together without end, keep improving the fit."""
        return self.best.diverging

    @property
    def arbitrary(self) -> tuple[str, ...]:
        """The diverging or unidentified constraints whose weights no prior fixes either."""
        names, unfixed = self.problem.constraints.names, {*self.diverging, *self.unidentified}
        sigmas = self.prior.sigma if self.prior else [inf] * len(names)
        return tuple(n for n, s in zip(names, sigmas, strict=True) if n in unfixed and s == inf)

    @property
    def vanishing(self) -> list[tuple[str, str]]:
        """The input and label of each candidate whose probability then goes to 0."""
        if self.attained:
            return []
        names = [(t.input, label) for t in self.problem.tableaux for label in t.candidates]
        return [names[row] for row in self.best.vanishing]

    def _grammar_json(self) -> dict[str, Any]:
        names, prior = self.problem.constraints.names, self.prior
        shown = "weights", "objective", "attained", "standard_errors", "unidentified", "diverging"
        return {
            "framework": "maxent",
            **{name: getattr(self, name) for name in shown},
            "vanishing": [{"input": input, "output": output} for input, output in self.vanishing],
            "mu": prior and dict(zip(names, prior.mu, strict=True)),
            "sigma": prior and dict(zip(names, map(finite, prior.sigma), strict=True)),
        }


@dataclass(frozen=True, kw_only=True)
class StochasticFit(Fit):
    """The fit of Stochastic OT, which is never proved best."""

    grammar: RankingValues = field(repr=False)
    climbs: int
    """The number of starting points that were tried."""
    diverging: tuple[str, ...]
    """Constraints whose strata, by moving apart without end, keep improving the fit."""

    @property
    def values(self) -> dict[str, float]:
        """Each constraint's ranking value. Their mean is 100, and the noise is 2."""
        return dict(zip(self.problem.constraints.names, self.grammar.values, strict=True))

    def _grammar_json(self) -> dict[str, Any]:
        return {
            "framework": "ot",
            "values": self.values,
            "noise": self.grammar.noise,
            "objective": finite(self.log_likelihood),
            "attained": False if self.diverging else None,
            "diverging": self.diverging,
        }


@dataclass(frozen=True)
class FitComparison(Result):
    """Several kinds of grammar, fitted to the same data."""

    view = "fit"
    json_fields = "fits"

    fits: tuple[Fit, ...]
    """The fits, in the order in which they were asked for."""

    @property
    def proved(self) -> bool:
        """Whether every fit is proved."""
        return super().proved and all(fit.proved for fit in self.fits)

    def to_dataframe(self) -> Any:
        """A pandas table with a row for each grammar."""
        names = ["log_likelihood", "parameters", "aic", "bic", "mean_error", "proved"]
        rows = [[fit.kind, *(getattr(fit, name) for name in names)] for fit in self.fits]
        table = dataframe(rows, ["grammar", *names])
        if any(folds := [fit.cross_validation for fit in self.fits]):
            table["cross_validation"] = [each and each.log_likelihood for each in folds]
        return table

    def plot(self, path: FilePath | None = None) -> "Figure":
        """Draw predicted against observed rates for each grammar, and save it to any ``path``."""
        return self._call_view("plot", path)
