"""How often each winner surfaces under Stochastic OT (Boersma and Hayes 2001)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from otsolve.core.bits import from_matrix, members
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.limits import checkpoint
from otsolve.core.problems import Problem
from otsolve.verification.refinements import Failure

TRIALS = 10_000
_DRAWS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Rate:
    """A winner, or a row of an ERC table, and its share in the data and in the trials."""

    winner: str
    observed: float
    rate: float
    worst: Failure | None
    """The pair that it loses most often, if it loses any."""

    def falls_short(self, tolerance: float) -> bool:
        return round(self.observed - self.rate, 9) > tolerance


def winner_rates(
    problem: Problem, values: Sequence[float], noise: float, seed: int
) -> tuple[Rate, ...]:
    """Evaluate every tableau ``TRIALS`` times, with normal noise added to the ranking values.

    >>> from otsolve.formats.loading import load
    >>> [round(winner.rate, 1) for winner in winner_rates(load(["WL"]), [100.1, 100], 2, 0)]
    [0.5]
    """
    lost = _trials_lost(problem.observed.informative(), values, noise, seed)
    rates = []
    for winner, observed, rows in _winners(problem):
        anywhere, worst = 0, None
        for row in rows:
            anywhere |= lost.get(row, 0)
        if anywhere:
            row = max(rows, key=lambda row: lost.get(row, 0).bit_count())
            reason = f"the loser wins {lost[row].bit_count() / TRIALS:.1%} of the trials"
            worst = Failure(str(row.origin) or winner, reason, row)
        rates.append(Rate(winner, observed, (TRIALS - anywhere.bit_count()) / TRIALS, worst))
    return tuple(rates)


def _winners(problem: Problem) -> Iterator[tuple[str, float, list[ERC]]]:
    if isinstance(problem.data, ERCSet):
        for origin, row in zip(problem.data.origins, problem.data, strict=True):
            yield origin, 1.0, [row]
        return
    for each in problem.observations:
        tableau = each.tableau
        equals = next(group for group in tableau.groups() if each.winner in group)
        share = sum(tableau.frequencies[row] for row in equals) / sum(tableau.frequencies)
        yield str(each), share, each.ercs()


def _trials_lost(ercs: ERCSet, values: Sequence[float], noise: float, seed: int) -> dict[ERC, int]:
    """For each row, the set of trials whose ranking breaks it."""
    rng = np.random.default_rng(seed)
    marks = [(row, list(members(row.w)), list(members(row.l))) for row in ercs]
    lost = dict.fromkeys(ercs, 0)
    batch = max(1, _DRAWS_AT_ONCE // max(1, ercs.size))
    for first in range(0, TRIALS, batch):
        points = rng.normal(values, noise, (min(batch, TRIALS - first), ercs.size))
        # Only the order matters, and small integers are several times as quick to compare.
        heights = np.empty(points.T.shape, np.min_scalar_type(ercs.size))
        heights[points.argsort(), np.arange(len(points))[:, None]] = np.arange(1, ercs.size + 1)
        for row, ws, ls in marks:
            checkpoint("Evaluating with noise")
            broken = heights[ls].max(axis=0) > heights[ws].max(axis=0, initial=0)
            lost[row] |= from_matrix(broken[None])[0] << first
    return lost
