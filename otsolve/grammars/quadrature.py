"""The probabilities of Stochastic OT by numerical integration, with their gradient.

Each constraint's *point* is its ranking value plus normal noise. A candidate wins if the order of
the points satisfies its ERCs. Let F(S, x) be the chance that the ERC set S holds and that all the
constraints marked in it have points below x. The highest of those must be L in no row, and it
settles the rows in which it is W, leaving a smaller set T. So

    F(S, x) = Σ over such c of ∫ up to x of  density of c at t × P(the others that T no longer
              marks are below t) × F(T, t) dt.

These are integrals in one variable, however many constraints there are, and candidates share the
sets that they reach. All are taken on one grid, in units of the noise.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import groupby, starmap
from math import erfc, pi, sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import CandidateTable, Indices
from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERC, ERCSet, compare
from otsolve.core.rcd import is_consistent
from otsolve.core.rcd_columns import columns_of, contending_rows, dominated_by
from otsolve.runtime.limits import checkpoint
from otsolve.runtime.threads import one_blas_thread
from otsolve.utils.arrays import Floats
from otsolve.utils.bits import from_matrix, members, to_matrix, union
from otsolve.utils.errors import Stop, Stopped

Condition = frozenset[tuple[int, int]]
"""An ERC set, as the Ws and the Ls of each row."""

IMPOSSIBLE: Condition = frozenset({(0, 1)})


class Resolution(NamedTuple):
    """How finely to integrate, in standard deviations of the noise."""

    step: float
    widest_gap: float
    """Wider gaps between neighbouring values are narrowed to this."""


COARSE = Resolution(1 / 4, 10)
"""Gives probabilities to about six places."""
FINE = Resolution(1 / 12, 56)
"""Across its widest gap, the chance of a reversal is too small for a float."""

_MARGIN = 6.5
_CERTAIN_GAP = 9.5
"""Across so many standard deviations, the chance of a reversal is under 10⁻¹¹."""
_RARE = 1e-4
_MOST_TERMS = 100_000
_TERMS_AT_ONCE = 1_000


def integrate(values: Floats, table: CandidateTable) -> Floats:
    """Each row's probability, to about six places, under these values with a noise of 1."""
    shares = _integrated(values, table, np.arange(len(table)), COARSE, _CERTAIN_GAP)
    return shares / np.bincount(table.input_of, shares)[table.input_of]


def integrate_finely(values: Floats, table: CandidateTable, rows: Indices) -> Floats:
    """The probabilities of some rows, so finely that even tiny ones have an accurate log."""
    shares = _integrated(values, table, rows, FINE, _CERTAIN_GAP)
    rare = shares < _RARE
    shares[rare] = _integrated(values, table, rows[rare], FINE, FINE.widest_gap)
    return shares


@one_blas_thread()
def _integrated(
    values: Floats, table: CandidateTable, rows: Indices, grid: Resolution, gap: float
) -> Floats:
    """The probabilities of some rows, if values over ``gap`` apart are never reversed."""
    near = from_matrix(values >= values[:, None] - gap)
    from_top = [(1 << c, near[c]) for c in np.argsort(-values).tolist()]

    @cache
    def deciding(marks: int) -> int:
        return next(own for constraint, own in from_top if constraint & marks)

    wanted = winning_conditions(table, rows, deciding)
    chances: dict[Condition, float] = {}
    waiting = list(dict.fromkeys(wanted))
    while waiting:  # A batch at a time, to bound the memory.
        integrals = Integrals(waiting, len(values), _TERMS_AT_ONCE)
        found = integrals.chances(values, grid)[0].tolist()
        chances.update(zip(waiting, found, strict=False))
        del waiting[: len(found)]
    ties = np.bincount(table.group_of)[table.group_of[rows]]
    return np.minimum([chances[each] for each in wanted], 1) / ties


def winning_conditions(
    table: CandidateTable, rows: Indices, deciding: Callable[[int], int] = lambda marks: marks
) -> list[Condition]:
    """For each of these rows, the ERCs under which it wins, or ``IMPOSSIBLE``.

    ``deciding`` tells which of an ERC's marked constraints may be the highest. It keeps only those.
    """
    nothing = ERCSet([], Constraints.numbered(table.violations.shape[1]))
    known: dict[tuple[bytes, tuple[int, ...]], list[Condition]] = {}
    conditions = []
    for input, own in groupby(rows.tolist(), table.input_of.tolist().__getitem__):
        span = table.rows(input)
        marks, winners = table.violations[span], tuple(row - span.start for row in own)
        if (key := (marks.tobytes(), winners)) not in known:
            # Dropping the rivals that never win pays only if several rows are wanted.
            possible = contending_rows(marks, nothing) if winners[1:] else range(len(marks))
            rivals = marks[list(possible)]
            known[key] = [
                _conditions(marks[row], rivals, nothing, deciding)
                if row in possible
                else IMPOSSIBLE
                for row in winners
            ]
        conditions += known[key]
    return conditions


def _conditions(
    winner: NDArray[Any], rivals: NDArray[Any], nothing: ERCSet, deciding: Callable[[int], int]
) -> Condition:
    """A contender's ERCs against the others, without those that the rest entail."""
    checkpoint()
    merged: dict[int, int] = {}
    for w, l in compare(winner, rivals):
        if l and l & (kept := deciding(w | l)):
            if not w & kept:
                return IMPOSSIBLE
            merged[w & kept] = merged.get(w & kept, 0) | l & kept
    if len(merged) < 2:
        return frozenset(merged.items())
    rows = sorted(merged.items(), key=lambda row: -row[0].bit_count())
    if not is_consistent(ercs := nothing.with_rows(starmap(ERC, rows))):
        return IMPOSSIBLE
    columns, kept = columns_of(ercs), (1 << len(rows)) - 1
    for index, (w, l) in enumerate(rows):
        if not l & ~dominated_by(columns, w, kept ^ 1 << index):
            kept ^= 1 << index
    return frozenset(rows[index] for index in members(kept))


def marked(rows: Iterable[tuple[int, int]]) -> tuple[int, int]:
    """The constraints that are W in some row, and those that are L in some row."""
    ws = ls = 0
    for w, l in rows:
        ws, ls = ws | w, ls | l
    return ws, ls


class _Term(NamedTuple):
    """The constraints that lead from one ERC set to the same smaller one."""

    rest: Condition
    highest: int
    """The constraints, any of which may be the highest."""
    settled: int
    """Those marked in the set and not in ``rest``."""


def _terms(rows: Condition) -> list[_Term]:
    ws, ls = marked(rows)
    leading: dict[Condition, int] = {}
    for constraint in members(ws & ~ls):
        rest = frozenset([row for row in rows if not row[0] >> constraint & 1])
        leading[rest] = leading.get(rest, 0) | 1 << constraint
    return [
        _Term(rest, highest, (ws | ls) & ~union(marked(rest))) for rest, highest in leading.items()
    ]


class _Level:
    """The terms of all the ERC sets with one number of rows, which depend only on smaller sets."""

    def __init__(
        self, terms: dict[Condition, list[_Term]], numbers: dict[Condition, int], size: int
    ) -> None:
        flat = [term for own in terms.values() for term in own]
        self.sets = np.array([numbers[rows] for rows in terms])
        self.owner = np.repeat(np.arange(len(terms)), [len(own) for own in terms.values()])
        self.rest = np.array([numbers[term.rest] for term in flat])
        self.highest = to_matrix([term.highest for term in flat], size).astype(float)
        self.settled = to_matrix([term.settled for term in flat], size).astype(float)


class Integrals:
    """The chances that some ERC sets hold, as a function of the ranking values.

    With ``enough``, only the first sets are taken, until they have so many terms.
    """

    def __init__(self, wanted: Sequence[Condition], size: int, enough: int | None = None) -> None:
        terms: dict[Condition, list[_Term]] = {frozenset(): []}
        taken, self.term_count = [], 0
        for first in wanted:
            taken.append(first)
            stack = [first]
            while stack:
                if (rows := stack.pop()) not in terms:
                    checkpoint()
                    terms[rows] = _terms(rows)
                    stack += [term.rest for term in terms[rows]]
                    self.term_count += len(terms[rows])
                    if self.term_count > _MOST_TERMS:
                        why = f"Stochastic OT needs over {_MOST_TERMS:,} integrals on these data"
                        raise Stopped(Stop.GAVE_UP, why)
            if enough and self.term_count >= enough:
                break
        numbers = {rows: number for number, rows in enumerate(terms)}
        self._set_count, self._wanted = len(terms), np.array([numbers[s] for s in taken], int)
        self._levels = [
            _Level({rows: terms[rows] for rows in sets}, numbers, size)
            for _, sets in groupby(sorted(filter(terms.get, terms), key=len), len)
        ]

    def chances(
        self, values: Floats, grid: Resolution
    ) -> tuple[Floats, Callable[[Floats], Floats]]:
        """The chance of each set, and a function that gives the gradient of a weighted sum of them.

        The gradient is taken by reverse-mode differentiation of the sums on the grid.
        """
        z, step = _grid_offsets(values, grid), grid.step
        tails = np.fromiter(map(erfc, (z / -sqrt(2)).ravel().tolist()), float, z.size)
        below = np.maximum(tails.reshape(z.shape) / 2, 1e-300)
        log_below, hazard = np.log(below), np.exp(-z * z / 2) / sqrt(2 * pi) / below
        held = np.zeros((self._set_count, z.shape[1]))  # F(S, x), by set and grid point.
        held[0] = 1
        saved = []
        for level in self._levels:
            checkpoint()
            all_below = np.exp(level.settled @ log_below)
            density = all_below * (level.highest @ hazard)
            integrand = _row_sums(density * held[level.rest], level.owner, len(level.sets))
            held[level.sets] = _integral(integrand, step)
            saved.append((level, all_below, density))

        def gradient(coefficients: Floats) -> Floats:
            effect = np.zeros_like(held)  # The derivative of the weighted sum by each of `held`.
            np.add.at(effect[:, -1], self._wanted, coefficients)
            by_log_below, by_hazard = np.zeros_like(z), np.zeros_like(z)
            for level, all_below, density in reversed(saved):
                by_term = _integral(effect[level.sets, ::-1], step)[level.owner, ::-1]
                by_density = by_term * held[level.rest]
                by_log_below += level.settled.T @ (by_density * density)
                by_hazard += level.highest.T @ (by_density * all_below)
                rests, position = np.unique(level.rest, return_inverse=True)
                effect[rests] += _row_sums(by_term * density, position, len(rests))
            return (hazard * (by_hazard * (z + hazard) - by_log_below)).sum(axis=1)

        return np.maximum(held[self._wanted, -1], 0), gradient


def _grid_offsets(values: Floats, grid: Resolution) -> Floats:
    """By constraint and grid point, how far the point lies above the constraint's value."""
    order = values.argsort()
    narrowed = np.zeros(len(values))
    narrowed[order[1:]] = np.minimum(np.diff(values[order]), grid.widest_gap).cumsum()
    return np.arange(-_MARGIN, narrowed.max(initial=0) + _MARGIN, grid.step) - narrowed[:, None]


def _row_sums(rows: Floats, targets: Indices, count: int) -> Floats:
    """An array of ``count`` rows, to which each row is added at its target."""
    width = rows.shape[1]
    cells = (targets[:, None] * width + np.arange(width)).ravel()
    return np.bincount(cells, rows.ravel(), count * width).reshape(count, width)  # type: ignore[return-value]


def _integral(rows: Floats, step: float) -> Floats:
    """Each row's running integral: the trapezoid rule, with Euler and Maclaurin's corrections."""
    total = rows.cumsum(axis=1) - rows / 2
    for shift, coefficient in (1, 41 / 720), (2, -11 / 1440):
        total[:, :-shift] -= coefficient * rows[:, shift:]
        total[:, shift:] += coefficient * rows[:, :-shift]
    return total * step
