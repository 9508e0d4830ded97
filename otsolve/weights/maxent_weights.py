"""Fit MaxEnt weights by maximum likelihood, with or without a Gaussian prior."""

from dataclasses import dataclass
from math import log

import numpy as np

from otsolve.answers.best import Best
from otsolve.core.candidates import ALL, CandidateTable, Indices
from otsolve.core.problems import Problem
from otsolve.encoding.integers import as_integers
from otsolve.grammars import MaxEnt
from otsolve.runtime.limits import checkpoint
from otsolve.runtime.threads import one_blas_thread
from otsolve.utils.arrays import Flags, Floats
from otsolve.utils.errors import InputError, Stop, Stopped
from otsolve.utils.messages import listed
from otsolve.weights.likelihood import Frequencies
from otsolve.weights.newton import LogPosterior, pseudo_inverse, tolerance
from otsolve.weights.priors import Prior
from otsolve.weights.vanishing import Separation, find_separation

_STEPS_IF_FINITE = 16
_MOST_STEPS = 800
_VANISHED = 1e-9
"""The tokens that finite weights may predict, in all, for candidates that should have none."""


@dataclass(frozen=True, kw_only=True)
class BestWeights(Best[MaxEnt]):
    """The best weights or, if no finite ones are, some within 10⁻⁷ of the supremum.

    The cost is the prior's penalty less the log-likelihood. It is proved to within 10⁻⁷.
    """

    diverging: tuple[str, ...]
    """Constraints whose weights, by growing together without end, keep improving the fit."""
    vanishing: tuple[int, ...]
    """The rows of the candidate table whose probabilities then go to 0."""
    unidentified: tuple[str, ...]
    """The other constraints whose weights can change with no change in the likelihood."""
    standard_errors: dict[str, float | None]
    """From the objective's curvature. None for a weight that is held at 0 or has no one value."""


def best_maxent(
    problem: Problem, prior: Prior | None = None, negative: bool = False
) -> BestWeights:
    """Find the weights that maximise the log-likelihood, less any prior's penalty.

    Weights are from 0 up unless ``negative``. The objective is concave, so the maximum can be
    proved. Hidden structure would end that, and is refused.

    Examples
    --------
    >>> from otsolve import Tableau, Tableaux
    >>> from otsolve.formats.loading import load
    >>> data = Tableaux([Tableau("in", "abc", [[0, 0], [1, 0], [0, 1]], [3, 1, 0])], "AB")
    >>> best = best_maxent(load(data))
    >>> round(best.value.weights[0], 4), best.diverging, best.proved
    (1.0986, ('B',), True)

    References
    ----------
    Goldwater and Johnson (2003), "Learning OT constraint rankings using a maximum entropy model".
    """
    problem = problem.with_candidates(ALL)  # This refuses tableaux pruned to contenders.
    tableaux, names = problem.tableaux, problem.constraints.names
    frequencies = Frequencies.of(tableaux)
    if len(hidden := frequencies.hidden_inputs):
        raise InputError(
            f"MaxEnt cannot be fitted to hidden structure: several parses of one observed form "
            f"are marked for {listed(tableaux[i].input for i in hidden.tolist())}; mark a single "
            "parse, or fit Stochastic OT or a sampling grammar",
            file=problem.file,
        )
    if not frequencies.counts.any():
        raise InputError("no candidate has a frequency to fit", file=problem.file)
    # Whatever overflows fails the line search, or the proof.
    with one_blas_thread(), np.errstate(all="ignore"):
        whole, rows = _objective(frequencies, prior, negative)
        weights, bound, separation = _maximum(whole)
        finite = whole.over(~separation.vanishing) if separation else whole
        diverging = separation.direction != 0 if separation else np.zeros(len(names), bool)
        if separation:
            weights = weights + _distance(whole, weights, separation) * separation.direction
        unidentified, errors = _uncertainty(finite, weights)
        value = whole.value(weights)
    grammar = MaxEnt(tuple((weights / whole.scale + 0.0).tolist()), problem.constraints)
    cost = whole.penalty(weights) - frequencies.log_likelihood(grammar)
    is_proved = bound - value <= tolerance(value) < np.inf and (not separation or separation.exact)
    errors[diverging] = np.nan
    return BestWeights(
        grammar,
        cost,
        cost if is_proved else -np.inf,
        diverging=tuple(names[c] for c in np.flatnonzero(diverging)),
        vanishing=tuple(rows[separation.vanishing].tolist()) if separation else (),
        unidentified=tuple(names[c] for c in np.flatnonzero(unidentified & ~diverging)),
        standard_errors={
            name: error if 0 < error < np.inf else None
            for name, error in zip(names, errors.tolist(), strict=True)
        },
    )


def _objective(
    frequencies: Frequencies, prior: Prior | None, negative: bool
) -> tuple[LogPosterior, Indices]:
    """The objective over the inputs that have tokens, and the table's rows that it has."""
    table, outcome_of = frequencies.table, frequencies.outcome_of
    rows = np.flatnonzero(frequencies.tokens[table.input_of])
    counts = (frequencies.counts / np.bincount(outcome_of))[outcome_of]
    commonest = np.lexsort((-counts, table.input_of))[table.starts[:-1]]
    marks, denominator = as_integers(table.violations)  # Differences of decimals must be exact.
    marks = marks[rows] - marks[commonest[table.input_of[rows]]]
    largest = np.abs(marks).max(axis=0).astype(object)
    if max(largest, default=0) // denominator > 10**150:
        raise InputError("MaxEnt takes violation counts of up to 1e150")
    largest[largest == 0] = denominator
    starts = np.append(rows.searchsorted(table.starts[:-1][frequencies.tokens > 0]), len(rows))
    scale = (largest / denominator).astype(float)
    mu, sigma = np.array(prior or ([0] * len(scale), [np.inf] * len(scale)), float)
    differences = CandidateTable(marks, starts)
    precision = 1 / (sigma * scale) ** 2
    objective = LogPosterior(
        differences, counts[rows], largest, scale, mu * scale, precision, negative
    )
    return objective, rows


def _maximum(objective: LogPosterior) -> tuple[Floats, float, Separation | None]:
    """The best weights for the rows that do not vanish, a bound on the objective, and those rows.

    Usually Newton's method settles at once, which proves that no row vanishes.
    """
    has_prior = objective.precision.all()
    weights, settled = objective.maximise(_MOST_STEPS if has_prior else _STEPS_IF_FINITE)
    if has_prior:
        return weights, _bound(objective, weights), None
    if settled and (bound := objective.upper_bound(weights)) < np.inf:
        return weights, bound, None
    try:
        separation = find_separation(objective)
    except Stopped as stop:
        checkpoint()
        if stop.reason != Stop.GAVE_UP:
            raise
        return objective.maximise(_MOST_STEPS)[0], np.inf, None
    finite = objective.over(~separation.vanishing) if separation else objective
    weights = finite.maximise(_MOST_STEPS)[0]
    return weights, _bound(finite, weights), separation


def _bound(objective: LogPosterior, weights: Floats) -> float:
    """An upper bound, if need be without the unobserved rows that are too unlikely to measure.

    Leaving such a row out can only raise the likelihood.
    """
    if (bound := objective.upper_bound(weights)) < np.inf:
        return bound
    likely = objective.log_probabilities(weights) > log(_VANISHED)
    return objective.over(likely | (objective.counts > 0)).upper_bound(weights)


def _distance(objective: LogPosterior, weights: Floats, separation: Separation) -> float:
    """How far to go in the separating direction for the vanishing rows to stop counting."""
    marks, tokens = objective.marks[separation.vanishing], objective.tokens[separation.vanishing]
    margin = log(max(tokens.sum(), 1) / _VANISHED)
    return max(0, ((margin - marks @ weights) / (marks @ separation.direction)).max())


def _uncertainty(objective: LogPosterior, weights: Floats) -> tuple[Flags, Floats]:
    """Which weights the data do not identify, and the standard errors, NaN where there is none."""
    at = objective.derivatives(weights)
    free = ~objective.held_at_zero(weights, at.gradient, at)
    # Under a prior, it need not be the data that hold a weight at 0.
    unidentified = objective.dependent(free | objective.precision.any())[1]
    errors = np.full(len(weights), np.nan)
    errors[free] = np.sqrt(pseudo_inverse(at.information[np.ix_(free, free)]).diagonal())
    errors[objective.dependent(free & (objective.precision == 0))[1]] = np.nan
    return unidentified, errors / objective.scale
