"""Fit the ranking values of Stochastic OT by maximum likelihood.

The likelihood can have several local maxima, so the best of a few climbs is not proved best.

A constraint that favours some observed form and no rival of one can only help by being higher. As
in Recursive Constraint Demotion, such constraints are put on top, stratum by stratum, and the climb
has only the ERCs that they leave. On data that one ranking fits, it has none.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from math import inf

import numpy as np

from otsolve.answers.best import Best
from otsolve.core.candidates import Indices
from otsolve.core.problems import Problem, canonical
from otsolve.grammars.quadrature import (
    IMPOSSIBLE,
    Condition,
    Integrals,
    Resolution,
    marked,
    winning_conditions,
)
from otsolve.grammars.ranking_values import USUAL_NOISE, RankingValues
from otsolve.logic.bounding import contenders
from otsolve.logic.entailment import fitting_ranking
from otsolve.runtime.limits import checkpoint
from otsolve.runtime.threads import one_blas_thread
from otsolve.utils.arrays import Floats
from otsolve.utils.bits import members, union
from otsolve.utils.errors import InputError, Stopped
from otsolve.weights.likelihood import Frequencies

MEAN_VALUE = 100.0

_GRID = Resolution(1 / 3, 12)
_STRATUM_GAP = 10
"""In standard deviations of the noise, as OTSoft holds a priori rankings apart."""
_CLIMBS = 4
_TERMS_FOR_RESTARTS = 100_000
"""No new climb starts once so many terms have been integrated."""
_MOST_STEPS = 300
_LONGEST_STEP = 2.0
_LEAST_GAIN = 1e-7
"""A climb ends after three steps in a row that each gain less log-likelihood for each token."""
_PERFECT = 1e-5
"""No new climb starts once each token is this close to its observed rate, in log-likelihood."""


@dataclass(frozen=True, kw_only=True)
class BestValues(Best[RankingValues]):
    """The best ranking values found. The cost is minus the mean log-likelihood of a token.

    Forms that win under no ranking are left out.
    """

    climbs: int
    """The number of starting points."""
    diverging: tuple[str, ...]
    """Constraints whose strata, by moving apart without end, keep improving the fit."""


@one_blas_thread()
def best_stochastic(problem: Problem, effort: float = 1, seed: int | None = None) -> BestValues:
    """Find ranking values under which the observed frequencies are most likely.

    The first climb starts from equal values, and the others from random ones. Their number grows
    with ``effort``. At a limit, the result has the best values so far.

    Examples
    --------
    >>> from otsolve import Tableau, Tableaux
    >>> from otsolve.formats.loading import load
    >>> data = Tableaux([Tableau("in", "ab", [[0, 1], [1, 0]], [76025, 23975])], "AB")
    >>> [round(value, 2) for value in best_stochastic(load(data)).value.values]
    [101.0, 99.0]
    """
    if not problem.tableaux.observations:
        raise InputError("no candidate has a frequency to fit", file=problem.file)
    constraints, problem = problem.constraints, canonical(problem)
    frequencies, size = Frequencies.of(problem.tableaux), len(problem.constraints)
    likelihood = _Likelihood(frequencies, _rows_to_fit(problem, frequencies), size)
    rng = np.random.default_rng(seed or 0)
    best, values, climbs, stopped = -inf, np.zeros(size), 0, None
    try:
        while not climbs or (
            climbs < _CLIMBS * effort and likelihood.work < _TERMS_FOR_RESTARTS * effort
        ):
            start = rng.normal(0, 1, size) * likelihood.matters * bool(climbs)
            climbs += 1
            for reached, point in _climb(likelihood, start):
                if reached > best:
                    best, values = reached, point
            if best > likelihood.ceiling - _PERFECT:
                break
    except Stopped as stop:
        if best == -inf:
            raise
        stopped = stop.reason
    for stratum in reversed(likelihood.strata):
        values[list(members(stratum))] = values.max() + _STRATUM_GAP
    rising = problem.constraints.names_of(union(likelihood.strata))
    diverging = tuple(name for name in constraints.names if name in rising)
    values = MEAN_VALUE + USUAL_NOISE * (values - values.sum() / max(size, 1))
    own = tuple(values[list(map(problem.constraints.position, constraints.names))].tolist())
    grammar = RankingValues(own, constraints, USUAL_NOISE, integrated=True)
    return BestValues(grammar, -best, -inf, stopped, climbs=climbs, diverging=diverging)


def _rows_to_fit(problem: Problem, frequencies: Frequencies) -> Indices:
    """The observed rows. If one ranking gives each form its greatest share, its parses suffice."""
    rows, table = frequencies.observed_rows, frequencies.table
    varies = np.count_nonzero(frequencies.counts) > np.count_nonzero(frequencies.tokens)
    if varies or not len(frequencies.hidden_inputs):
        return rows
    shares = frequencies.portions * (frequencies.counts[frequencies.outcome_of] > 0)
    tableaux, is_free = [], True
    for tableau, own in zip(problem.tableaux, np.split(shares, table.starts[1:-1]), strict=True):
        possible = list(contenders(tableau))
        best = own >= (own[possible].max() or own.max())
        is_free &= bool(best[possible].all())
        tableaux.append(replace(tableau, frequencies=best.tolist()))
    if is_free:  # Every ranking does, so none is to be preferred.
        return rows
    data = replace(problem.tableaux, tableaux=tuple(tableaux))
    ranking = fitting_ranking(replace(problem, data=data, given=problem.given.with_rows([])))
    return np.intersect1d(rows, table.optimal(ranking.order)) if ranking else rows


def _top_strata(conditions: Sequence[Condition]) -> tuple[list[int], list[Condition]]:
    """The strata that belong above all other constraints, and the ERCs that they leave."""
    strata: list[int] = []
    while True:
        ws, ls = marked(chain.from_iterable(ercs for ercs in conditions if ercs != IMPOSSIBLE))
        if not (stratum := ws & ~ls):
            return strata, list(conditions)
        strata.append(stratum)
        conditions = [frozenset(r for r in ercs if not r[0] & stratum) for ercs in conditions]


class _Likelihood:
    """The mean log-likelihood of the tokens that some ranking gives, for noise 1."""

    def __init__(self, frequencies: Frequencies, rows: Indices, size: int) -> None:
        table = frequencies.table
        self.strata, conditions = _top_strata(winning_conditions(table, rows))
        self._integrals = Integrals(conditions, size)
        possible = np.array([ercs != IMPOSSIBLE for ercs in conditions], bool)
        self._shares = possible / np.bincount(table.group_of)[table.group_of[rows]]
        outcomes, self._outcome_of = np.unique(frequencies.outcome_of[rows], return_inverse=True)
        explained = np.bincount(self._outcome_of, possible) > 0
        counts = frequencies.counts[outcomes] * explained
        self._rates = counts / (counts.sum() or 1)
        observed = frequencies.counts / np.maximum(frequencies.tokens[frequencies.input_of], 1e-300)
        self.ceiling = float(self._rates @ np.log(np.maximum(observed[outcomes], 1e-300)))
        """The value if every rate were matched."""
        used = union(w | l for ercs in conditions for w, l in ercs if w)
        self.matters = np.array([used >> c & 1 for c in range(size)], bool)
        """For each constraint, whether its value affects the likelihood."""
        self.work = 0

    def __call__(self, values: Floats) -> tuple[float, Callable[[], Floats]]:
        """The likelihood at these values, and a function that gives its gradient there."""
        self.work += self._integrals.term_count
        chances, gradient = self._integrals.chances(values, _GRID)
        heard = np.maximum(np.bincount(self._outcome_of, chances * self._shares), 1e-250)
        slopes = (self._rates / heard)[self._outcome_of] * self._shares
        return float(self._rates @ np.log(heard)), lambda: gradient(slopes)


def _climb(objective: _Likelihood, point: Floats) -> Iterator[tuple[float, Floats]]:
    """Yield ever better values and points, by BFGS with backtracking.

    SciPy's version takes longer to import than most fits take.
    """
    value, gradient = objective(point)
    yield value, point
    slope, inverse, small_gains = gradient(), 10 * np.eye(len(point)), 0
    for _ in range(_MOST_STEPS):
        checkpoint(f"Fitting ranking values; the log-likelihood of a token is {value:.6g}")
        step = inverse @ slope
        step /= max(1, np.abs(step).max(initial=0) / _LONGEST_STEP)
        while True:
            if step @ slope < _LEAST_GAIN / 1000:
                return
            reached, gradient = objective(point + step)
            if reached >= value + 1e-4 * (step @ slope):
                break
            step /= 3
        small_gains = small_gains + 1 if reached - value < _LEAST_GAIN else 0
        point, value = point + step, reached
        yield value, point
        if small_gains == 3:
            return
        change = slope - (slope := gradient())
        if (curvature := step @ change) > 0:
            projection = np.eye(len(point)) - np.outer(step, change) / curvature
            inverse = projection @ inverse @ projection.T + np.outer(step, step) / curvature
