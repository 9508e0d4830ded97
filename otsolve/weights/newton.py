"""Maximise MaxEnt's objective by Newton's method with bounds, and prove the maximum.

The proof is by duality. Take any distribution over each input's candidates under which each
constraint's expected violations equal its observed ones, or fall short where its weight is held
at 0. Minus its entropy bounds the log-likelihood of all weights. A small enough Newton step gives
such a distribution, and the bound then exceeds the present value by less than the step's gain.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import CandidateTable
from otsolve.runtime.limits import checkpoint
from otsolve.utils.arrays import Flags, Floats

_LEAST_EIGENVALUE = 1e-12
_LEAST_SURE_EIGENVALUE = 1e-11
_SETTLED = 1e-5
"""A step that changes no log-probability by more leaves an error of about its square."""
_ROUNDING = 1e-13
_PRIME = 2_038_074_743


def tolerance(value: float) -> float:
    """How far a proved objective may lie below the maximum."""
    return 1e-7 + 1e-12 * abs(value)


class Derivatives(NamedTuple):
    """The objective's slope and curvature at some weights."""

    gradient: Floats
    information: Floats
    """Minus the Hessian."""
    expected: Floats
    """For each row, its predicted tokens."""
    centred: Floats
    """Each row's violations, less the mean that is predicted for its input."""


@dataclass(frozen=True, eq=False)
class LogPosterior:
    """The log-likelihood less the prior's penalty, as a function of the weights.

    Each column is divided by its largest entry, and its weight multiplied by ``scale`` to match,
    so that nothing overflows.
    """

    table: CandidateTable
    """Each row's violations less those of an observed row of its input, scaled to integers."""
    counts: Floats
    """For each row, its tokens. Every input has some."""
    largest: NDArray[Any]
    """For each column of the table, its largest magnitude, as an exact integer."""
    scale: Floats
    mean: Floats
    precision: Floats
    """For each weight, 1/σ², or 0 if it has no prior."""
    negative: bool
    """Whether weights may be below 0."""

    @cached_property
    def marks(self) -> Floats:
        marks = self.table.violations
        return (marks / self.largest.astype(marks.dtype)).astype(float, copy=False)

    @cached_property
    def tokens(self) -> Floats:
        """For each row, the tokens of its input."""
        return np.add.reduceat(self.counts, self.table.starts[:-1])[self.table.input_of]

    def over(self, kept: Flags) -> Self:
        """The objective on some of the rows, which include all the observed ones."""
        starts = np.flatnonzero(kept).searchsorted(self.table.starts)
        table = CandidateTable(self.table.violations[kept], starts)
        return replace(self, table=table, counts=self.counts[kept])

    def log_probabilities(self, weights: Floats) -> Floats:
        starts, inputs = self.table.starts[:-1], self.table.input_of
        harmony = self.marks @ -weights
        harmony -= np.maximum.reduceat(harmony, starts)[inputs]
        return harmony - np.log(np.add.reduceat(np.exp(harmony), starts))[inputs]

    def penalty(self, weights: Floats) -> float:
        return float(((self.precision**0.5 * (weights - self.mean)) ** 2).sum() / 2)

    def value(self, weights: Floats) -> float:
        return float(self.counts @ self.log_probabilities(weights)) - self.penalty(weights)

    def derivatives(self, weights: Floats) -> Derivatives:
        chances = np.exp(self.log_probabilities(weights))
        expected = chances * self.tokens
        means = np.add.reduceat(self.marks * chances[:, None], self.table.starts[:-1])
        centred = self.marks - means[self.table.input_of]
        weighted = centred * np.sqrt(expected)[:, None]
        gradient = (expected - self.counts) @ self.marks - self.precision * (weights - self.mean)
        information = weighted.T @ weighted + np.diag(self.precision)
        return Derivatives(gradient, information, expected, centred)

    def step(self, weights: Floats, at: Derivatives) -> Floats:
        """The best step within the bounds for the quadratic approximation, by active sets."""
        if self.negative:
            return pseudo_inverse(at.information) @ at.gradient
        step, free = np.zeros(len(weights)), (weights > 0) | (at.gradient > 0)
        spread = np.sqrt(at.information.diagonal())
        for _ in range(4 * len(weights)):
            slope, move = at.gradient - at.information @ step, np.zeros(len(weights))
            move[free] = pseudo_inverse(at.information[np.ix_(free, free)]) @ slope[free]
            room = np.where(move < 0, (weights + step) / -move, np.inf)
            if room.min() < 1:
                step += room.min() * move
                step[room == room.min()] = -weights[room == room.min()]
                free &= room > room.min()
                continue
            step += move
            slope = at.gradient - at.information @ step
            pull = np.where(~free & (spread > 0), slope / spread, 0)
            if not pull.max() > _ROUNDING:
                break
            free[pull.argmax()] = True
        return np.maximum(step, -weights)

    def maximise(self, most_steps: int) -> tuple[Floats, bool]:
        """The weights after at most so many steps from 0, and whether they have settled."""
        weights = np.zeros(len(self.scale))
        value = self.value(weights)
        for _ in range(most_steps):
            checkpoint(f"Fitting weights; the objective is {value:.10g}")
            at = self.derivatives(weights)
            step = self.step(weights, at)
            if not np.isfinite(step).all():
                break
            change = _largest_change(at, step)
            floor = value - _ROUNDING * (abs(value) + self.counts.sum())
            while not (reached := self.value(weights + step)) >= floor + (at.gradient @ step) / 1e4:
                checkpoint()
                step /= 2
                if not step.any():
                    return weights, False
            weights, value = weights + step, reached
            if change < _SETTLED:
                return weights, True
        return weights, False

    def upper_bound(self, weights: Floats) -> float:
        """A proved bound on the objective, from weights close to the best; ``inf`` if none."""
        at, value = self.derivatives(weights), self.value(weights)
        if self.precision.all():  # The objective curves at least as much as the prior.
            step = at.gradient / self.precision
            step = step if self.negative else np.maximum(step, -weights)
            if (gain := step @ (at.gradient - self.precision * step / 2)) <= tolerance(value) / 10:
                return value + float(gain)
        step = self.step(weights, at)
        mismatch = at.gradient - at.information @ step
        held = self.held_at_zero(weights + step, mismatch, at)
        if (
            _largest_change(at, step) < 1 / 2
            and (held | (np.abs(mismatch) <= self._negligible(weights, at))).all()
            and self._is_well_conditioned(at, ~held)
        ):
            return value + abs(float(at.gradient @ step))
        return np.inf

    def held_at_zero(self, weights: Floats, gradient: Floats, at: Derivatives) -> Flags:
        """Which weights are 0 and would be better below it."""
        return (weights == 0) & (gradient < -self._negligible(weights, at)) & (not self.negative)

    def _negligible(self, weights: Floats, at: Derivatives) -> Floats:
        """For each weight, the size of a gradient that rounding could explain."""
        terms = (at.expected + self.counts) @ np.abs(self.marks)
        return 1e-10 * (terms + self.precision * (np.abs(weights) + np.abs(self.mean)))

    def _is_well_conditioned(self, at: Derivatives, columns: Flags) -> bool:
        """Whether each direction in which no curvature can be measured truly has none."""
        curvature = np.linalg.eigvalsh(_normalised(at.information[np.ix_(columns, columns)])[0])
        flat = (curvature < _LEAST_SURE_EIGENVALUE).sum()
        return not flat or flat == self.dependent(columns & (self.precision == 0))[0]

    @cached_property
    def _gram(self) -> NDArray[np.int64]:
        """The inner products of the columns, modulo a large prime."""
        marks = self.table.violations
        if int(np.abs(marks).max(initial=0)) ** 2 * len(marks) < 2**53:
            return (marks.T.astype(float) @ marks.astype(float)).astype(np.int64) % _PRIME
        residues = (marks % _PRIME).astype(np.int64)
        products = [(residues * column[:, None] % _PRIME).sum(axis=0) for column in residues.T]
        return np.array(products) % _PRIME

    def dependent(self, columns: Flags) -> tuple[int, Flags]:
        """Among some columns, the number of linear dependencies, and the columns in any.

        Gauss–Jordan elimination modulo a prime has no rounding to mistake for a dependency.
        """
        matrix = self._gram[np.ix_(columns, columns)]
        pivots: list[int] = []
        for column in range(len(matrix)):
            checkpoint()
            row = len(pivots)
            if len(nonzero := row + np.flatnonzero(matrix[row:, column])):
                matrix[[row, nonzero[0]]] = matrix[[nonzero[0], row]]
                pivot = matrix[row] * pow(int(matrix[row, column]), -1, _PRIME) % _PRIME
                matrix = (matrix - np.outer(matrix[:, column], pivot)) % _PRIME
                matrix[row] = pivot
                pivots.append(column)
        involved = columns.copy()
        involved[np.flatnonzero(columns)[pivots]] = (matrix[: len(pivots)] != 0).sum(axis=1) > 1
        return len(matrix) - len(pivots), involved


def _largest_change(at: Derivatives, step: Floats) -> float:
    """The most that a step changes the log of any probability that is not 0, to first order."""
    return float(np.abs(at.centred @ step)[at.expected > 0].max(initial=0))


def _normalised(matrix: Floats) -> tuple[Floats, Floats]:
    """A symmetric matrix rescaled to have 1s on its diagonal, and the factor of each row."""
    diagonal = matrix.diagonal()
    factors = 1 / np.sqrt(np.where(diagonal > 1e-290, diagonal, np.inf))
    return matrix * factors * factors[:, None], factors


def pseudo_inverse(matrix: Floats) -> NDArray[Any]:
    """The inverse of a positive semidefinite matrix, in the directions in which it is not flat."""
    normalised, factors = _normalised(matrix)
    values, vectors = np.linalg.eigh(normalised)
    kept = values > _LEAST_EIGENVALUE
    vectors = vectors[:, kept] * factors[:, None]
    return vectors / values[kept] @ vectors.T
