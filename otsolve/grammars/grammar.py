"""The interface that every kind of grammar implements."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from otsolve.core.candidates import CandidateSet, CandidateTable, Indices
from otsolve.core.constraints import Constraints
from otsolve.core.rankings import Ranking
from otsolve.utils.arrays import Floats


class Grammar(ABC):
    """Anything that gives each candidate a probability.

    A subclass needs only ``constraints`` and :meth:`probabilities`; ``show`` and ``verify`` then
    accept it. The other methods let it add detail to their output.

    Examples
    --------
    >>> class FewestViolations(Grammar):
    ...     constraints = Constraints(["Max", "NoCoda"])
    ...
    ...     def probabilities(self, table):
    ...         totals = table.violations.sum(axis=1, keepdims=True)
    ...         return equal_shares(table, CandidateTable(totals, table.starts).optimal([0]))
    >>> FewestViolations().most_probable(CandidateTable.stack([[[2, 0], [0, 1]]], 2)).tolist()
    [1]
    """

    constraints: Constraints
    """The columns of the tables that it evaluates."""

    needs: CandidateSet = "maxent"
    """The candidates that a system must generate for it. By default these are all; a grammar that
    gives a chance only to the contenders of OT or of Harmonic Grammar can say "ot" or "hg"."""

    theory: str | None = None
    """The name of its theory in the registry, or None if it has none."""

    noise: float = 0.0
    """The standard deviation of any noise that is added to its numbers at each evaluation."""

    is_categorical: bool = False
    """Whether it picks winners outright, so that its probabilities are not worth printing."""

    is_estimated: bool = False
    """Whether the probabilities come from random trials, so that no verdict is proved."""

    @abstractmethod
    def probabilities(self, table: CandidateTable) -> Sequence[Fraction] | Sequence[float]:
        """For each row, the chance that it is its input's output.

        The rows of an input sum to 1, and rows with equal violations have equal shares.
        """

    def log_probabilities(
        self, table: CandidateTable, rows: Indices | None = None, known: Sequence[Any] | None = None
    ) -> Floats:
        """The natural log of the probability of these rows, by default of all.

        Pass the table's :meth:`probabilities` if they are ``known``. A subclass overrides this if
        it can give the log of a tiny probability more accurately.
        """
        chances = np.array(self.probabilities(table) if known is None else known, float)
        with np.errstate(divide="ignore"):
            return np.log(chances if rows is None else chances[rows])

    def has_chance(self, table: CandidateTable, row: int) -> bool:
        """Whether a row of a table of one input has a probability above 0."""
        return self.probabilities(table)[row] > 0

    def as_ranking(self) -> Ranking | None:
        """The strata that it evaluates by, apart from any noise; None if it has none."""
        return None

    def as_weights(self) -> Sequence[Any] | None:
        """The weight of each constraint; None if it has no weights."""
        return None

    def as_values(self) -> Sequence[float] | None:
        """The ranking value of each constraint; None if it has no ranking values."""
        return None

    def with_noise(self, noise: float, seed: int | None = None) -> "Grammar":
        """The grammar with this noise and, if given, this seed; itself if it takes no noise."""
        return self

    def constraint_values(self) -> Mapping[str, Sequence[float]]:
        """Rows to print in a tableau, by title, with a number for each constraint: weights, say."""
        return {}

    def candidate_values(self, table: CandidateTable) -> Mapping[str, Sequence[float]]:
        """Columns to print in a tableau, by title, with a number for each row: harmony, say."""
        return {}

    def most_probable(self, table: CandidateTable) -> Indices:
        """The rows that no other row of their input beats in probability."""
        chances = np.round(np.array(self.probabilities(table), float), 12)
        return CandidateTable(-chances[:, None], table.starts).optimal([0])


def equal_shares(table: CandidateTable, winners: Indices) -> list[Fraction]:
    """Probabilities under which each input's rows among ``winners`` are equally likely."""
    shares = [Fraction(0)] * len(table)
    inputs = table.input_of[winners]
    for row, ties in zip(winners.tolist(), np.bincount(inputs)[inputs].tolist(), strict=True):
        shares[row] = Fraction(1, ties)
    return shares
