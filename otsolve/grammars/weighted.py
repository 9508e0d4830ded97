"""Harmonic Grammar and MaxEnt, in which the weighted violations of a candidate add up."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import isfinite
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import CandidateSet, CandidateTable, Indices
from otsolve.core.constraints import Constraints
from otsolve.encoding.integers import as_integers, exact_product
from otsolve.grammars.grammar import Grammar, equal_shares
from otsolve.utils.arrays import Floats
from otsolve.utils.errors import InputError


@dataclass(frozen=True)
class WeightedGrammar(Grammar):
    """A weight for each constraint. *Harmony* is minus the weighted sum of the violations."""

    weights: Sequence[float] | Sequence[Fraction]
    """The weight of each column. A negative one rewards its violations."""
    constraints: Constraints
    framework: ClassVar[CandidateSet]
    """The theory that evaluates the weights."""

    def __post_init__(self) -> None:
        if len(self.weights) != len(self.constraints):
            raise InputError(f"{len(self.weights)} weights for {len(self.constraints)} constraints")
        for name, weight in self.by_name().items():
            if not isfinite(weight):
                raise InputError(f"the weight of {name!r} is {weight}")

    def __str__(self) -> str:
        return ", ".join(f"{name} = {weight:.6g}" for name, weight in self.by_name().items())

    def as_weights(self) -> Sequence[Any]:
        return self.weights

    def by_name(self) -> dict[str, float]:
        """Each constraint's weight, as a float."""
        return dict(zip(self.constraints.names, map(float, self.weights), strict=True))

    @cached_property
    def _whole_weights(self) -> tuple[NDArray[Any], int]:
        return as_integers(np.array(self.weights, object))

    def penalties(self, table: CandidateTable) -> tuple[NDArray[Any], int]:
        """Each row's weighted sum, exactly: integers, and their common denominator."""
        marks, mark_scale = as_integers(table.violations)
        weights, weight_scale = self._whole_weights
        return exact_product(marks, weights), mark_scale * weight_scale

    def most_probable(self, table: CandidateTable) -> Indices:
        return CandidateTable(self.penalties(table)[0][:, None], table.starts).optimal([0])

    def constraint_values(self) -> dict[str, Sequence[float]]:
        return {"Weight": list(map(float, self.weights))}

    def candidate_values(self, table: CandidateTable) -> dict[str, Sequence[float]]:
        sums, scale = self._float_penalties(table.violations)
        with np.errstate(over="ignore"):
            return {"Harmony": (0.0 - sums * scale).tolist()}

    def _float_penalties(self, violations: NDArray[Any]) -> tuple[Floats, float]:
        """The weighted sums divided by a power of 2, so that they cannot overflow; and that."""
        weights = np.array(self.weights, float)
        scale = 2.0 ** max(int(np.frexp(np.abs(weights).max(initial=0))[1]) - 1, 0)
        return violations @ (weights / scale), scale


@dataclass(frozen=True)
class HarmonicGrammar(WeightedGrammar):
    """Weights under which the candidate with the greatest harmony wins [1]_.

    Harmonies are compared exactly, and candidates that tie share their input equally.

    Examples
    --------
    Two violations of a light constraint outweigh one of a heavy constraint.

    >>> grammar = HarmonicGrammar([3, 2], Constraints(["Ident", "*Voice"]))
    >>> grammar.most_probable(CandidateTable.stack([[[0, 1], [1, 0]], [[0, 2], [1, 0]]], 2))
    array([0, 3])

    References
    ----------
    .. [1] Joe Pater (2009). Weighted constraints in generative linguistics. Cognitive Science 33.
    """

    theory = framework = "hg"
    is_categorical = True

    @cached_property
    def needs(self) -> CandidateSet:  # type: ignore[override]
        """HG's contenders; or all, since a bounded candidate can win under a weight of 0."""
        return "hg" if min(self.weights, default=1) > 0 else "maxent"

    def probabilities(self, table: CandidateTable) -> list[Fraction]:
        return equal_shares(table, self.most_probable(table))


@dataclass(frozen=True)
class MaxEnt(WeightedGrammar):
    """Weights under which a candidate's probability is proportional to exp(harmony) [1]_.

    Examples
    --------
    >>> grammar = MaxEnt([2, 1], Constraints(["Max", "NoCoda"]))
    >>> [round(p, 2) for p in grammar.probabilities(CandidateTable.stack([[[1, 0], [0, 1]]], 2))]
    [0.27, 0.73]

    References
    ----------
    .. [1] Sharon Goldwater and Mark Johnson (2003). Learning OT constraint rankings using a
       maximum entropy model.
    """

    theory = framework = "maxent"

    def log_probabilities(
        self, table: CandidateTable, rows: Indices | None = None, known: Sequence[Any] | None = None
    ) -> Floats:
        """The natural log of each row's probability, which stays finite where that rounds to 0."""
        starts, owners = table.starts[:-1], table.input_of
        # Violations that a whole tableau shares change nothing, but would cost precision.
        marks = table.violations - np.minimum.reduceat(table.violations, starts)[owners]
        sums, scale = self._float_penalties(marks)
        with np.errstate(over="ignore"):
            harmony = (np.minimum.reduceat(sums, starts)[owners] - sums) * scale
        logs = harmony - np.log(np.add.reduceat(np.exp(harmony), starts))[owners]
        return logs if rows is None else logs[rows]

    def probabilities(self, table: CandidateTable) -> list[float]:
        return np.exp(self.log_probabilities(table)).tolist()
