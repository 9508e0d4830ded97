"""Find the candidates whose probability MaxEnt can drive to 0, so that no finite weights are best.

Statisticians call this *separation*. It needs a direction for the weights that leaves the observed
candidates of each input tied, favours no rival, and penalises some. Linear programs find it.

References
----------
Albert and Anderson (1984), "On the existence of maximum likelihood estimates in logistic
regression models", Biometrika 71.
"""

from fractions import Fraction
from math import inf
from typing import NamedTuple

import numpy as np

from otsolve.encoding.integers import as_integers, exact_product
from otsolve.encoding.linear import ZERO, minimize
from otsolve.utils.arrays import Flags, Floats
from otsolve.weights.newton import LogPosterior

_LARGEST_DENOMINATOR = 10**6


class Separation(NamedTuple):
    """Rows that lose all their probability as the weights grow in one direction."""

    vanishing: Flags
    direction: Floats
    """The one with the least sum, in the objective's units."""
    exact: bool
    """Whether that was confirmed in exact fractions."""


def find_separation(objective: LogPosterior) -> Separation | None:
    """All the rows that can be driven to 0, or None if there are none."""
    size, observed = len(objective.scale), objective.counts > 0
    # A variable raises a weight that has no prior or, if weights can be negative, lowers it.
    moves = np.eye(size)[objective.precision == 0]
    moves = np.vstack([moves, -moves]) if objective.negative else moves
    rows = objective.marks @ moves.T
    lengths = np.abs(rows).max(axis=1, initial=0)
    rows /= np.where(lengths > 0, lengths, 1)[:, None]

    vanishing = np.zeros(len(rows), bool)
    while not (observed | vanishing).all():
        # Rows already found need not stay behind: an earlier direction can outweigh this one.
        lower, upper = np.where(vanishing, -inf, 0), np.where(observed, 0, inf)
        cost = -rows[~vanishing].sum(axis=0)
        best = minimize(cost / np.abs(cost).max(initial=1), 1, rows, lower, upper)
        if not (best and (found := ~(vanishing | observed) & (rows @ best.point > ZERO)).any()):
            break
        vanishing |= found
    if not vanishing.any():
        return None
    least = minimize(np.ones(len(moves)), inf, rows, vanishing * 1.0, np.where(vanishing, inf, 0))
    if least is None:
        return None
    direction = least.point @ moves
    direction[np.abs(direction) < ZERO] = 0
    return Separation(vanishing, direction, _is_exact(objective, direction, vanishing))


def _is_exact(objective: LogPosterior, direction: Floats, vanishing: Flags) -> bool:
    """Whether nearby fractions penalise just the vanishing rows, and leave the others tied."""
    fractions = [
        Fraction(each).limit_denominator(_LARGEST_DENOMINATOR) / largest
        for each, largest in zip(direction.tolist(), objective.largest, strict=True)
    ]
    sums = exact_product(objective.table.violations, as_integers(np.array(fractions, object))[0])
    return bool((sums[vanishing] > 0).all() and not sums[~vanishing].any())
