"""Kernels for :mod:`~otsolve.counting.estimates`, which grow many partial rankings together.

Particles run along the last axis of every array, so that the loops over them vectorise.
``live[r, i]`` is 1 while particle i has not satisfied row r, and ``unplaced[c, i]`` is 1 until it
places constraint c.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.runtime.jit import bare_kernel, is_set, kernel
from otsolve.runtime.threads import StopFlag
from otsolve.utils.arrays import Floats, Integers

Bytes = NDArray[np.uint8]


class Marks(NamedTuple):
    """Constraint c is W in ``w_rows[w_starts[c]:w_starts[c + 1]]``, and likewise L."""

    w_starts: Integers
    w_rows: Integers
    l_starts: Integers
    l_rows: Integers


@bare_kernel
def weigh(marks: Marks, guide: Floats, live: Bytes, unplaced: Bytes, running: Floats) -> None:
    """Write to ``running[c, i]`` particle i's total odds of placing next a constraint up to c.

    A constraint's odds are 0 if a live row marks it L. Otherwise they are the product of
    ``exp(-guide[r])`` over the live rows r that it would satisfy.
    """
    particles = running.shape[1]
    for constraint in range(len(unplaced)):
        odds, waiting = running[constraint], unplaced[constraint]
        for i in range(particles):
            odds[i] = waiting[i]
        for mark in range(marks.l_starts[constraint], marks.l_starts[constraint + 1]):
            row = live[marks.l_rows[mark]]
            for i in range(particles):
                odds[i] = 0.0 if row[i] else odds[i]
        for mark in range(marks.w_starts[constraint], marks.w_starts[constraint + 1]):
            row, gain = live[marks.w_rows[mark]], np.exp(-guide[marks.w_rows[mark]])
            for i in range(particles):
                odds[i] *= gain if row[i] else 1.0
        if constraint:
            earlier = running[constraint - 1]
            for i in range(particles):
                odds[i] += earlier[i]


@bare_kernel
def _resample(flags: Bytes, ancestors: Integers, spare: Bytes) -> None:
    """Give particle i the flags of particle ``ancestors[i]``."""
    for row in flags:
        for i in range(len(row)):
            spare[i] = row[np.uint64(ancestors[i])]
        for i in range(len(row)):
            row[i] = spare[i]


@kernel
def sweep(
    marks: Marks, guides: Floats, draws: Floats, resample: bool, orders: Integers, stop: StopFlag
) -> float:
    """Grow particles to full rankings; return the log of an unbiased estimate of their number.

    ``guides[t] @ live`` guesses, up to a constant, the log of the rankings that remain after t
    constraints. ``draws[t]`` has a uniform number per particle and one more. Without resampling,
    ``orders[t]`` receives what each particle placed.
    """
    size, particles = orders.shape
    live = np.ones((guides.shape[1], particles), np.uint8)
    unplaced = np.ones((size, particles), np.uint8)
    running, logs = np.empty((size, particles)), np.zeros(particles)
    predicted, weights = np.empty(particles), np.empty(particles)
    ancestors, spare = np.empty(particles, np.int64), np.empty(particles, np.uint8)
    log_mean = 0.0
    for step in range(size):
        if is_set(stop):
            return np.nan
        guide, draw, chosen = guides[step + 1], draws[step], orders[step]
        weigh(marks, guide, live, unplaced, running)
        whole = running[size - 1]
        for i in range(particles):
            weights[i], chosen[i], predicted[i] = draw[i] * whole[i], 0, 0.0
        for constraint in range(size - 1):
            total = running[constraint]
            for i in range(particles):
                chosen[i] += total[i] <= weights[i]
        for i in range(particles):
            constraint = chosen[i]
            odds = running[constraint, i] - (running[constraint - 1, i] if constraint else 0.0)
            logs[i] += np.log(whole[i] / odds)
            unplaced[constraint, i] = 0
            for mark in range(marks.w_starts[constraint], marks.w_starts[constraint + 1]):
                live[marks.w_rows[mark], i] = 0
        for index in range(len(live)):
            row, slope = live[index], guide[index]
            for i in range(particles):
                predicted[i] += slope if row[i] else 0.0
        peak, total_weight, squares = -np.inf, 0.0, 0.0
        for i in range(particles):
            peak = max(peak, logs[i] + predicted[i])
        for i in range(particles):
            weights[i] = np.exp(logs[i] + predicted[i] - peak)
            total_weight += weights[i]
            squares += weights[i] ** 2
        log_mean = peak + np.log(total_weight / particles)
        if resample and total_weight**2 < 0.6 * particles * squares:
            ancestor, passed = 0, weights[0]
            for i in range(particles):
                aim = (i + draw[particles]) * total_weight / particles
                while passed <= aim and ancestor < particles - 1:
                    ancestor += 1
                    passed += weights[ancestor]
                ancestors[i], logs[i] = ancestor, log_mean - predicted[ancestor]
            _resample(live, ancestors, spare)
            _resample(unplaced, ancestors, spare)
    return log_mean
