"""Estimate the number of rankings by sequential Monte Carlo.

A *particle* is a ranking built from the top, one free constraint at a time. The product of the
inverse probabilities of its choices is an unbiased estimate of the count. A *sweep* grows many
particles together, and resamples them when their weights become uneven.

A *guide* predicts the log of the number of ways to finish a ranking, as a linear function of the
rows not yet satisfied. It steers the choices and the resampling, and is fitted by regression on
earlier particles. A poor guide adds variance but no bias, so the mean of independent sweeps has
an ordinary confidence interval.

References
----------
Guarniero, Johansen and Lee (2017), "The iterated auxiliary particle filter".
"""

from dataclasses import dataclass, replace
from math import lgamma, log, log1p, sqrt
from statistics import NormalDist

import numpy as np

from otsolve.core.ercs import ERCSet
from otsolve.counting.particles import Marks, sweep, weigh
from otsolve.logic.bases import skeletal_basis
from otsolve.runtime.limits import checkpoint
from otsolve.runtime.threads import StopFlag, map_in_threads, one_blas_thread, run_in_thread
from otsolve.utils.arrays import Floats, Integers
from otsolve.utils.bits import to_matrix
from otsolve.utils.errors import InputError, Stop, Stopped

MOST_CONSTRAINTS = 1000
MOST_ROWS = 5000

_TRAINING_ROUNDS = 3
_TRAINING_PARTICLES = 1024
_RIDGE = 4.0
_FIRST_PARTICLES = 256
_PILOT_SWEEPS = 16
_MOST_VARIANCE = 0.25
_MOST_CELLS = 1 << 24
_FEWEST_SWEEPS = 48
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Estimate:
    """Natural logs of an estimate and of the ends of its 95% confidence interval."""

    log: float
    """The log of the estimated number of rankings."""
    low: float
    """The log of the interval's lower end."""
    high: float
    """The log of the interval's upper end."""
    stopped: Stop | None = None
    """Why the work ended before the interval was as narrow as requested, if it did."""

    @property
    def error(self) -> float:
        """The relative error: how far the interval reaches, as a share of the estimate."""
        return float(np.expm1(max(self.high - self.log, self.log - self.low)))


def estimate_rankings(ercs: ERCSet, rng: np.random.Generator, error: float = 0.05) -> Estimate:
    """Estimate the rankings that satisfy consistent rows, to within a relative ``error``.

    At a limit it returns the wider interval reached so far, or raises ``Stopped`` if too few
    sweeps are done to give one.

    >>> estimate = estimate_rankings(ERCSet(["WeeL", "WLWL"]), np.random.default_rng(0))
    >>> round(np.exp(estimate.log))
    9
    """
    if not 0 < error < 1:
        raise InputError(f"the error must lie between 0 and 1, not {error}")
    basis = skeletal_basis(ercs).without_idle_columns()
    if basis.size > MOST_CONSTRAINTS or len(basis) > MOST_ROWS:
        raise InputError(
            f"estimates are limited to {MOST_CONSTRAINTS:,} marked constraints and "
            f"{MOST_ROWS:,} rows of basis, not {basis.size:,} and {len(basis):,}"
        )
    idle = lgamma(ercs.size + 1) - lgamma(basis.size + 1)
    if not basis.rows:
        return Estimate(idle, idle - _ROUNDING, idle + _ROUNDING)
    sampler = _ParticleFilter(basis, rng)
    sampler.train()
    particles = sampler.enough_particles()
    logs = sampler.sweeps(_FEWEST_SWEEPS, particles, "Estimating")
    while (estimate := _mean_of(logs, idle)).error > error:
        try:
            more = min(len(logs) // 4, _PILOT_SWEEPS * 4)
            logs += sampler.sweeps(more, particles, f"Estimating: within {estimate.error:.1%}")
        except Stopped as stop:
            return replace(estimate, stopped=stop.reason)
    return estimate


def _mean_of(logs: list[float], offset: float) -> Estimate:
    """The mean of the sweeps with Student's interval, all as logs shifted by ``offset``."""
    values = np.exp(np.array(logs) - max(logs))
    normal = NormalDist().inv_cdf(0.975)
    student = normal + (normal**3 + normal) / (4 * (len(logs) - 1))
    spread = log1p(student * values.std(ddof=1) / values.mean() / sqrt(len(logs))) + _ROUNDING
    middle = offset + max(logs) + log(values.mean())
    return Estimate(middle, middle - spread, middle + spread)


class _ParticleFilter:
    """The rows in the form that the kernels take, and a guide for each step."""

    def __init__(self, basis: ERCSet, rng: np.random.Generator) -> None:
        self._rng, self._size = rng, basis.size
        self._ws, ls = to_matrix(basis.w_rows, len(basis)), to_matrix(basis.l_rows, len(basis))
        self._marks = Marks(*_by_constraint(self._ws), *_by_constraint(ls))
        self._guides = np.zeros((basis.size + 1, len(basis)))
        # Slopes are capped so that no constraint's odds overflow a float.
        self._steepest = 600 / (self._ws.T @ self._ws.sum(axis=1)).clip(1)

    def _sweep(
        self, rng: np.random.Generator, orders: Integers, stop: StopFlag, resample: bool = False
    ) -> float:
        draws = rng.random((self._size, orders.shape[1] + 1))
        return sweep(self._marks, self._guides, draws, resample, orders, stop)

    def sweeps(self, count: int, particles: int, progress: str) -> list[float]:
        """Logs of independent estimates. Each has its own generator, so cores do not matter."""

        def run(rng: np.random.Generator, stop: StopFlag) -> float:
            orders = np.empty((self._size, particles), np.int64)
            return self._sweep(rng, orders, stop, resample=True)

        return map_in_threads(run, self._rng.spawn(count), progress)

    def enough_particles(self) -> int:
        """A number of particles at which sweeps vary little, as Student's interval assumes."""
        particles = _FIRST_PARTICLES
        while 4 * particles * self._size <= _MOST_CELLS:
            pilot = self.sweeps(_PILOT_SWEEPS, particles, "Estimating: trial sweeps")
            if (variance := np.var(pilot, ddof=1)) <= _MOST_VARIANCE:
                break
            particles *= 4 if variance > 4 * _MOST_VARIANCE else 2
        return particles

    def train(self) -> None:
        """Improve the guides, by turns growing particles and fitting the guides to them."""
        orders = np.empty((self._size, _TRAINING_PARTICLES), np.int64)
        with one_blas_thread():
            for _ in range(_TRAINING_ROUNDS):
                run_in_thread(lambda stop: self._sweep(self._rng, orders, stop))
                self._refit(orders)

    def _refit(self, orders: Integers) -> None:
        """Fit each step's guide, last first, to the total that the next step's guide predicts."""
        places = np.argsort(orders, axis=0).astype(np.int16)
        satisfied_at = np.array([places[ws].min(axis=0) for ws in self._ws.T])
        running = np.empty(orders.shape)
        for step in reversed(range(self._size)):
            checkpoint("Estimating: learning a guide")
            live, unplaced = satisfied_at >= step, places >= step
            later = self._guides[step + 1]
            weigh(self._marks, later, live.view(np.uint8), unplaced.view(np.uint8), running)
            guide = later + _slopes(live, np.log(running[-1]))
            self._guides[step] = guide.clip(-self._steepest, self._steepest)


def _by_constraint(marked: np.ndarray) -> tuple[Integers, Integers]:
    """A Boolean matrix as the start of each row's marks, and the marks' columns."""
    starts = np.concatenate([[0], marked.sum(axis=1).cumsum()])
    return starts.astype(np.int64), np.nonzero(marked)[1].astype(np.int64)


def _slopes(features: np.ndarray, targets: Floats) -> Floats:
    """Ridge regression with a free intercept, on the features that vary."""
    varying = features.any(axis=1) & ~features.all(axis=1)
    centred = features[varying].astype(np.float32)
    centred -= centred.mean(axis=1, keepdims=True)
    slopes = np.zeros(len(features))
    normal = centred @ centred.T + _RIDGE * np.eye(len(centred))
    deviations = (targets - targets.mean()).astype(np.float32)
    slopes[varying] = np.linalg.solve(normal, centred @ deviations)
    return slopes
