"""Data for judging a grammar by fitting it again: without some tokens, or without a constraint."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Literal, NamedTuple

import numpy as np

from otsolve.core.problems import Problem, sorted_rows
from otsolve.runtime.limits import checkpoint
from otsolve.utils.arrays import Floats
from otsolve.utils.errors import InputError
from otsolve.weights.likelihood import Frequencies

_MOST_TOKENS = 10**9
"""NumPy's limit for drawing without replacement."""


@dataclass(frozen=True)
class CrossValidation:
    """How likely each part of the data is under the grammar that is fitted to the rest."""

    folds: int
    """The number of parts."""
    unit: Literal["tokens", "inputs"]
    """What was divided among them."""
    log_likelihood: float
    """The sum over the parts."""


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

    def splits(self, problem: Problem) -> Iterator[tuple[Problem, Frequencies]]:
        """Yield, for each part, the problem without its tokens, and those tokens."""
        data, whole = sorted_rows(problem.tableaux), self.frequencies
        for number, held_out in enumerate(self.held_out(), 1):
            checkpoint(f"Cross-validating: fold {number} of {self.count}")
            kept = np.split((whole.counts - held_out)[whole.outcome_of], whole.table.starts[1:-1])
            pairs = zip(data, kept, strict=True)
            tableaux = tuple(replace(tableau, frequencies=own.tolist()) for tableau, own in pairs)
            rest = replace(problem, data=replace(problem.tableaux, tableaux=tableaux))
            yield rest, replace(whole, counts=held_out)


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


def without_constraint(problem: Problem, column: int) -> Problem:
    """The problem with no violations of one constraint, which then has no effect."""
    others = np.arange(len(problem.constraints)) != column
    tableaux = tuple(replace(t, violations=t.violations * others) for t in problem.tableaux)
    return replace(problem, data=replace(problem.tableaux, tableaux=tableaux))
