"""Judge a kind of grammar by fitting it again: without some data, or without a constraint."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from math import inf
from numbers import Integral
from typing import Literal, NamedTuple

import numpy as np

from otsolve.core.canonical import sorted_rows
from otsolve.core.problems import Problem
from otsolve.runtime.limits import checkpoint
from otsolve.utils.errors import InputError, Stopped
from otsolve.variation.fits import CrossValidation, Fit, MaxEntFit, RatioTest, StochasticFit
from otsolve.variation.goodness_of_fit import chi_square_tail
from otsolve.weights.likelihood import Floats, Frequencies

Fitter = Callable[[Problem], Fit]

_MOST_TOKENS = 10**9
"""NumPy's limit for drawing without replacement."""


class Folds(NamedTuple):
    """A random division of the data into parts of nearly equal size."""

    frequencies: Frequencies
    count: int  # type: ignore[assignment]
    unit: Literal["tokens", "inputs"]
    seed: int

    def held_out(self) -> Iterator[Floats]:
        """Yield each part's tokens, by outcome. Every call gives the same parts."""
        rng, left = np.random.default_rng(self.seed), self.frequencies.counts
        if self.unit == "inputs":
            inputs = rng.permutation(np.flatnonzero(self.frequencies.tokens))
            for part in np.array_split(inputs, self.count):
                yield left * np.isin(self.frequencies.input_of, part)
            return
        for parts_left in range(self.count, 0, -1):
            drawn = rng.multivariate_hypergeometric(left.astype(int), int(left.sum()) // parts_left)
            left = left - drawn
            yield drawn.astype(float)


def divide(problem: Problem, folds: int, seed: int | None) -> Folds:
    """Divide the tokens into parts or, if the frequencies are not counts, the inputs."""
    frequencies = Frequencies.of(sorted_rows(problem.tableaux))
    counts = frequencies.counts
    by_token = not (counts % 1).any() and counts.sum() < _MOST_TOKENS
    unit: Literal["tokens", "inputs"] = "tokens" if by_token else "inputs"
    most = int(counts.sum() if by_token else np.count_nonzero(frequencies.tokens))
    if not isinstance(folds, Integral) or not 2 <= folds <= most:
        raise InputError(
            f"cross-validation needs from 2 folds up to the number of observed {unit}, which is "
            f"{most:,}, not {folds}",
            file=problem.file,
        )
    return Folds(frequencies, int(folds), unit, seed or 0)


def cross_validate(whole: Fit, fitter: Fitter, folds: Folds) -> tuple[CrossValidation, bool]:
    """Sum each part's log-likelihood under the fit to the others.

    Also tell whether that depends on weights or values that the data of some fold do not fix.
    """
    problem, frequencies, total, arbitrary = whole.problem, folds.frequencies, 0.0, False
    data, starts = sorted_rows(problem.tableaux), frequencies.table.starts[1:-1]
    for number, held_out in enumerate(folds.held_out(), 1):
        checkpoint(f"Cross-validating: fold {number} of {folds.count}")
        kept = np.split((frequencies.counts - held_out)[frequencies.outcome_of], starts)
        pairs = zip(data, kept, strict=True)
        tableaux = tuple(replace(tableau, frequencies=own.tolist()) for tableau, own in pairs)
        fit = _finished(fitter(replace(problem, data=replace(problem.tableaux, tableaux=tableaux))))
        test = replace(frequencies, counts=held_out)
        total += test.log_likelihood(fit.grammar) if fit.grammar else -inf
        arbitrary = arbitrary or _is_arbitrary(fit, whole)
    return CrossValidation(folds.count, folds.unit, total), arbitrary


def _is_arbitrary(fold: Fit, whole: Fit) -> bool:
    if isinstance(fold, MaxEntFit) and isinstance(whole, MaxEntFit):
        return not fold.attained or not set(fold.arbitrary) <= set(whole.arbitrary)
    if isinstance(fold, StochasticFit) and isinstance(whole, StochasticFit):
        return not set(fold.diverging) <= set(whole.diverging)
    return False


def ratio_tests(full: Fit, fitter: Fitter, columns: Iterable[int]) -> Iterator[RatioTest]:
    """Yield, for each of these constraints in turn, the test of the fit without it.

    The ``full`` fit has a finite log-likelihood, and the ``fitter`` uses no prior.
    """
    problem = full.problem
    if isinstance(full, MaxEntFit) and full.prior:
        full = _finished(fitter(problem))
    for column in columns:
        name = problem.constraints.names[column]
        checkpoint(f"Fitting without {name}")
        # A constraint that nothing violates has no effect, and the other columns keep their places.
        others = np.arange(len(problem.constraints)) != column
        tableaux = tuple(replace(t, violations=t.violations * others) for t in problem.tableaux)
        without = replace(problem, data=replace(problem.tableaux, tableaux=tableaux))
        reduced = _finished(fitter(without))
        assert full.log_likelihood is not None
        assert reduced.log_likelihood is not None
        statistic = round(max(0, 2 * (full.log_likelihood - reduced.log_likelihood)), 6)
        p_value, proved = chi_square_tail(statistic, 1), full.proved and reduced.proved
        if statistic and isinstance(full, MaxEntFit) and not full.negative:
            p_value /= 2  # The best weight of a needless constraint is 0 half of the time.
        yield RatioTest(name, reduced.log_likelihood, statistic, p_value, proved)


def _finished(fit: Fit) -> Fit:
    if fit.stopped:
        raise Stopped(fit.stopped)
    return fit
