"""Stochastic OT: each evaluation ranks the constraints by their values plus random noise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property, reduce
from itertools import starmap
from math import inf, isfinite
from operator import and_
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import CandidateTable, Indices
from otsolve.core.constraints import Constraints
from otsolve.core.rankings import Ranking
from otsolve.grammars.grammar import Grammar
from otsolve.grammars.quadrature import integrate, integrate_finely, winning_conditions
from otsolve.grammars.strict_ranking import StrictRanking
from otsolve.runtime.limits import checkpoint
from otsolve.utils.arrays import Floats
from otsolve.utils.bits import members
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
        if not self.noise:
            return StrictRanking(self.as_ranking()).probabilities(table)
        values = np.array(self.values, float) / self.noise
        if self.integrated:
            return integrate(values, table).tolist()
        conditions = winning_conditions(table, np.arange(len(table)), values)
        satisfying = cache(self._trials_satisfying)
        won = (reduce(and_, starmap(satisfying, ercs), _ALL_TRIALS) for ercs in conditions)
        shares = np.array([trials.bit_count() / TRIALS for trials in won])
        return (shares / np.bincount(table.group_of)[table.group_of]).tolist()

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

    def _trials_satisfying(self, w: int, l: int) -> int:
        """The set of trials in which the highest of the Ws is above the highest of the Ls."""
        checkpoint("Evaluating with noise")
        top_w, top_l = (self._heights[list(members(s))].max(axis=0, initial=0) for s in (w, l))
        return int.from_bytes(np.packbits(top_w > top_l).tobytes())
