"""Stochastic OT: each evaluation ranks the constraints by their values plus random noise."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property, reduce
from itertools import accumulate, pairwise
from math import inf, isfinite
from operator import or_
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import CandidateTable, Indices
from otsolve.core.constraints import Constraints
from otsolve.core.ercs import compare
from otsolve.core.rankings import Ranking
from otsolve.grammars.grammar import Grammar
from otsolve.grammars.quadrature import integrate, integrate_finely
from otsolve.grammars.strict_ranking import StrictRanking
from otsolve.runtime.limits import checkpoint
from otsolve.utils.arrays import Floats
from otsolve.utils.bits import from_matrix, members
from otsolve.utils.errors import InputError
from otsolve.utils.options import Whole, check_arguments

USUAL_NOISE = 2.0
TRIALS = 10_000  # A multiple of 8, so that a set of trials fills whole bytes.
_ALL_TRIALS = (1 << TRIALS) - 1
_TRIALS_AT_ONCE = 1_000


@dataclass(frozen=True)
class RankingValues(Grammar):
    """A number for each constraint, the highest dominating, with or without noise [1]_.

    With noise the probabilities are estimated from 10,000 trials, unless they are ``integrated``.
    Without it, the values are just a ranking, in which equal values share a stratum.

    Examples
    --------
    >>> grammar = RankingValues([100, 102], Constraints(["Max", "NoCoda"]), noise=2)
    >>> [round(p, 1) for p in grammar.probabilities(CandidateTable.stack([[[1, 0], [0, 1]]], 2))]
    [0.8, 0.2]

    References
    ----------
    .. [1] Paul Boersma and Bruce Hayes (2001). Empirical tests of the Gradual Learning
       Algorithm. Linguistic Inquiry 32.
    """

    values: Sequence[float]
    """The ranking value of each column."""
    constraints: Constraints
    noise: float = 0.0
    """The standard deviation of the normal noise that is added to each value."""
    seed: Whole = 0
    """Fixes the trials."""
    integrated: bool = False
    """Whether to compute the probabilities to about six places, which can take much longer."""
    needs = "ot"

    def __post_init__(self) -> None:
        if len(self.values) != len(self.constraints):
            raise InputError(f"{len(self.values)} values for {len(self.constraints)} constraints")
        for name, value in zip(self.constraints.names, self.values, strict=True):
            if not isfinite(value):
                raise InputError(f"the ranking value of {name!r} is {value}")
        if not 0 <= self.noise < inf:
            raise InputError(f"the noise is a standard deviation from 0 up, not {self.noise}")
        check_arguments(RankingValues.__init__, {"seed": self.seed or 0})

    def __str__(self) -> str:
        return str(self.as_ranking())

    @property
    def theory(self) -> str:  # type: ignore[override]
        return "stochastic" if self.noise else "ot"

    @property
    def is_categorical(self) -> bool:  # type: ignore[override]
        return not self.noise

    @property
    def is_estimated(self) -> bool:  # type: ignore[override]
        return bool(self.noise) and not self.integrated

    def as_ranking(self) -> Ranking:
        return Ranking.from_values(self.values, self.constraints)

    def as_values(self) -> Sequence[float]:
        return self.values

    def with_noise(self, noise: float, seed: int | None = None) -> Self:
        return replace(self, noise=noise, seed=self.seed if seed is None else seed)

    def constraint_values(self) -> dict[str, Sequence[float]]:
        return {"Ranking value": self.values} if self.noise else {}

    def log_probabilities(
        self, table: CandidateTable, rows: Indices | None = None, known: Sequence[Any] | None = None
    ) -> Floats:
        """With noise these are always integrated, so that a rare variant keeps its small chance."""
        if not self.noise:
            return super().log_probabilities(table, rows, known)
        rows = np.arange(len(table)) if rows is None else rows
        with np.errstate(divide="ignore"):
            return np.log(integrate_finely(np.array(self.values, float) / self.noise, table, rows))

    def probabilities(self, table: CandidateTable) -> list[Fraction] | list[float]:
        noiseless = StrictRanking(self.as_ranking())
        if not self.noise:
            return noiseless.probabilities(table)
        if self.integrated:
            return integrate(np.array(self.values, float) / self.noise, table).tolist()
        winners = noiseless.most_probable(table)
        favourites = winners[table.input_of[winners].searchsorted(range(table.input_count))]
        ercs = compare(table.violations[favourites[table.input_of]], table.violations)
        trials_lost = cache(self._trials_lost)
        shares: list[float] = []
        spans = pairwise(table.starts.tolist())
        for (start, end), favourite in zip(spans, favourites.tolist(), strict=True):
            checkpoint("Evaluating with noise")
            marks = table.violations[start:end]
            shares += _shares(marks, favourite - start, ercs[start:end], trials_lost)
        return shares

    def has_chance(self, table: CandidateTable, row: int) -> bool:
        if not self.is_estimated:
            return super().has_chance(table, row)
        ercs = set(compare(table.violations[row], table.violations))
        lost = accumulate((self._trials_lost(w, l) for w, l in ercs if l), or_)
        return _ALL_TRIALS not in lost

    @cached_property
    def _heights(self) -> NDArray[Any]:
        """By constraint and trial, the constraint's place from the bottom, counted from 1.

        Only the order matters, and small integers are several times as quick to compare.
        """
        size, rng = len(self.values), np.random.default_rng(self.seed)
        heights = np.empty((size, TRIALS), np.min_scalar_type(size))
        for trials in np.arange(TRIALS).reshape(-1, _TRIALS_AT_ONCE, 1):
            checkpoint("Evaluating with noise")
            points = rng.normal(self.values, self.noise, (_TRIALS_AT_ONCE, size))
            heights[points.argsort(), trials] = np.arange(1, size + 1)
        return heights

    @cached_property
    def _contenders(self) -> list[tuple[int, int]]:
        """From the top, each constraint as a bit, and the set of those not always below it."""
        reach = from_matrix(self._heights.max(axis=1) >= self._heights.min(axis=1)[:, None])
        return [(1 << c, reach[c]) for c in self.as_ranking().order]

    def _trials_lost(self, w: int, l: int) -> int:
        """The set of trials whose ranking breaks the ERC with these Ws and Ls; it has an L."""
        # Marks that are below the highest mark in every trial decide nothing.
        marks = w | l
        contenders = next(reach for constraint, reach in self._contenders if constraint & marks)
        w, l = w & contenders, l & contenders
        if not (w and l):
            return _ALL_TRIALS if l else 0
        return int.from_bytes(np.packbits(self._highest(l) > self._highest(w)).tobytes())

    def _highest(self, constraints: int) -> NDArray[Any]:
        """In each trial, the height of the highest of a set of constraints."""
        return reduce(np.maximum, [self._heights[c] for c in members(constraints)])


def _shares(
    violations: NDArray[Any],
    favourite: int,
    favourite_ercs: list[tuple[int, int]],
    trials_lost: Callable[[int, int], int],
) -> list[float]:
    """The share of the trials that each candidate of one tableau wins.

    This is a running minimum, kept for all trials at once. ``leading`` maps a candidate to the
    set of trials in which it is the best so far, and each candidate in turn takes over those in
    which it beats the leader. Starting from the noiseless winner keeps the leaders few.
    """
    leading, ercs = {favourite: _ALL_TRIALS}, {favourite: favourite_ercs}
    for row in range(len(violations)):
        won = 0
        for leader, trials in leading.items():
            w, l = ercs[leader][row]
            if l and trials and (lost := trials & trials_lost(w, l)):
                leading[leader] ^= lost
                won |= lost
        if won:
            leading[row] = won
            ercs[row] = compare(violations[row], violations)
    shares = [0.0] * len(violations)
    for leader, trials in leading.items():
        equals = [row for row, erc in enumerate(ercs[leader]) if erc == (0, 0)]
        for row in equals:
            shares[row] += trials.bit_count() / TRIALS / len(equals)
    return shares
