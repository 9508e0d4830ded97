"""The interface that every kind of grammar implements."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction

from otsolve.core.candidates import CandidateTable
from otsolve.core.constraints import Constraints


class Grammar(ABC):
    """Anything that gives each candidate a probability."""

    constraints: Constraints

    @abstractmethod
    def probabilities(self, table: CandidateTable) -> Sequence[Fraction] | Sequence[float]:
        """For each row, the chance that it is its input's output.

        The rows of an input sum to 1, and rows with equal violations have equal shares.
        """
