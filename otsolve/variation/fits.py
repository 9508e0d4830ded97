"""The results of ``fit``: one fitted grammar, or several to compare."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import inf, log
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar, Self

from otsolve.answers.results import Result
from otsolve.core.problems import Problem
from otsolve.core.tableaux import Tableaux
from otsolve.grammars import Grammar
from otsolve.logic.repairs import DiagnosedResult
from otsolve.runtime.limits import checkpoint
from otsolve.utils.displayed import dataframe
from otsolve.utils.errors import InputError, Stopped
from otsolve.utils.records import Forwarded
from otsolve.variation.goodness_of_fit import (
    Evaluation,
    Goodness,
    Prediction,
    chi_square_tail,
    prediction_table,
)
from otsolve.variation.model_comparison import CrossValidation, Folds, RatioTest, without_constraint

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Fitter = Callable[[Problem], "Fit"]
"""Fits one kind of grammar, with the user's options, to any data."""


@dataclass(frozen=True)
class Fit(DiagnosedResult):
    """A fitted grammar, what it predicts, and how well that matches what is observed."""

    view = "fit"
    json_fields = """kind constraints predicted log_likelihood mean_error parameters aic bic
        chi_square degrees_of_freedom p_value r_squared proved_best prediction cross_validation
        dropped"""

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
    _read: Callable[..., Tableaux] | None = field(
        default=None, repr=False, compare=False, kw_only=True
    )

    @classmethod
    def of(cls, kind: str, problem: Problem, grammar: Grammar, **fields: Any) -> Self:
        """The fit of a grammar to a problem's frequencies, with any further ``fields``."""
        return cls(kind, problem, grammar, Evaluation.of(grammar, problem.tableaux), **fields)

    constraints = Forwarded[tuple[str, ...]]("problem.constraints.names")
    """The names of the constraints."""

    title: ClassVar[Any] = Forwarded[str]("kind")
    """What a plot calls its kind."""
    test_title: ClassVar[Any] = Forwarded[str]("kind")
    """What the likelihood-ratio tests are said to be for."""
    qualifiers: ClassVar[Any] = ()
    """Phrases that a comparison adds to "proved" or "not proved"."""
    is_one_sided: ClassVar[Any] = False
    """Whether a needless constraint adds nothing to the likelihood half of the time."""

    predicted = Forwarded[tuple[Prediction, ...]]("evaluation.predicted", default=())
    """The observed and predicted frequency of each variant."""
    goodness = Forwarded[Goodness | None]("evaluation.goodness")
    """χ², its p-value and R². None if no frequency is observed."""
    chi_square = Forwarded[float | None]("goodness.chi_square")
    """Pearson's χ², or None if no frequency is observed."""
    degrees_of_freedom = Forwarded[int | None]("goodness.degrees_of_freedom")
    """Those of χ²."""
    p_value = Forwarded[float | None]("goodness.p_value")
    """The chance of so large a χ²."""
    r_squared = Forwarded[float | None]("goodness.r_squared")
    """The share of the variance in the observed rates that is explained."""
    log_likelihood = Forwarded[float | None]("evaluation.log_likelihood")
    """The natural log of the chance of the observed tokens; ``-inf`` if one has no chance."""
    mean_error = Forwarded[float | None]("evaluation.mean_error")
    """The mean distance between a candidate's observed rate and its probability."""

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

    def plot(self, path: str | PathLike[str] | None = None) -> "Figure":
        """Draw predicted against observed rates, and save it to any ``path``."""
        return self._call_view("plot", path)

    def predict(self, source: Any, **reading: Any) -> Evaluation:
        """The grammar's predictions for other tableaux or a system, with the same constraints.

        The keywords are those of :func:`otsolve.read`, such as a system's ``inputs``.
        """
        if not (self.grammar and self._read):
            raise InputError("no grammar was fitted, so there is nothing to predict with")
        other = self._read(source, self.problem.constraints, self.grammar.needs, **reading)
        return Evaluation.of(self.grammar, other)

    def with_tests(self, fitter: Fitter, columns: Sequence[int]) -> Self:
        """This fit with a likelihood-ratio test of each of these constraints, up to any limit."""
        if self.log_likelihood == -inf:
            return self._noting(
                f"{self.title} has no likelihood-ratio tests, since some observed form has no "
                "chance."
            )
        result = self
        try:
            for test in self._ratio_tests(fitter, columns):
                result = replace(result, dropped=(*result.dropped, test))
        except Stopped as stop:
            return replace(result, stopped=stop.reason)
        return result

    def _ratio_tests(self, fitter: Fitter, columns: Sequence[int]) -> Iterator[RatioTest]:
        for column in columns:
            checkpoint(f"Fitting without {(name := self.constraints[column])}")
            reduced = _finished(fitter(without_constraint(self.problem, column)))
            full, rest = self.log_likelihood or 0.0, reduced.log_likelihood or 0.0
            statistic, proved = round(max(0, 2 * (full - rest)), 6), self.proved and reduced.proved
            p_value = chi_square_tail(statistic, 1) / (2 if statistic and self.is_one_sided else 1)
            yield RatioTest(name, rest, statistic, p_value, proved)

    def with_folds(self, fitter: Fitter, folds: Folds) -> Self:
        """This fit with the sum of each part's log-likelihood under the fit to the other parts."""
        total, note = 0.0, ""
        for rest, held_out in folds.splits(self.problem):
            fold = _finished(fitter(rest))
            total += held_out.log_likelihood(fold.grammar) if fold.grammar else -inf
            note = note or self._note_on(fold)
        result = replace(self, cross_validation=CrossValidation(folds.count, folds.unit, total))
        return result._noting(note) if note else result

    def _note_on(self, fold: Any) -> str:
        """A note, if the fit to a fold leaves open something that the whole data settle."""
        return ""

    def assumptions(self, is_compared: bool) -> Iterator[str]:
        """Yield a note for each thing that the fit had to assume about the data."""
        if self.evaluation and (self.evaluation.frequencies.counts % 1).any():
            yield (
                "Some frequencies are not whole: standard errors, p-values, AIC and BIC assume "
                "counts of tokens."
            )
        if self.problem.given.rows:
            yield "Given and a priori rankings do not bind weights or ranking values."

    def to_json(self) -> dict[str, Any]:
        """In JSON, ``grammar`` is the kind, and ``proved`` is null if there was no search."""
        proved = None if self.proved_best is None else self.proved
        return {"grammar": self.kind} | super().to_json() | {"proved": proved}


def _finished(fit: Fit) -> Fit:
    if fit.stopped:
        raise Stopped(fit.stopped)
    return fit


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

    def plot(self, path: str | PathLike[str] | None = None) -> "Figure":
        """Draw predicted against observed rates for each grammar, and save it to any ``path``."""
        return self._call_view("plot", path)
