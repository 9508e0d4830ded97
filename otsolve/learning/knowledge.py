"""What a learner keeps between tableaux: strata, a ranking vector, or the rows of its mistakes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from otsolve.core.bits import from_matrix, members, to_words
from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.rankings import Ranking
from otsolve.core.rcd import rcd_strata
from otsolve.counting.uniform import UniformSampler
from otsolve.counting.walk import Columns, walks
from otsolve.learning.batches import Orders
from otsolve.learning.updates import Rows, feed, in_units
from otsolve.learning.vectors import strata_of

_THE_ONLY_ROW = np.zeros(1, np.int64)


def erc_of(row: Rows) -> ERC:
    w, l = from_matrix(np.array([row > 0, row < 0]))
    return ERC(w, l)


class Knowledge(ABC):
    """A set of total rankings that is not empty."""

    @property
    @abstractmethod
    def columns(self) -> Columns:
        """Rows that these rankings satisfy and no others do."""

    @abstractmethod
    def draw(self, n: int, rng: np.random.Generator) -> Orders:
        """Some of the rankings, drawn independently."""

    @abstractmethod
    def learn(self, row: Rows) -> None:
        """Take in the row of a mistake, with 1 for W and -1 for L."""

    @abstractmethod
    def ranking(self) -> Ranking:
        """Strata, all of whose refinements are among the rankings."""


class Hierarchy(Knowledge):
    """Strata, changed by Constraint Demotion: Riggle's (17). Equal values make a stratum.

    A stratum that empties keeps its number, as the bound of k(k − 1)/2 mistakes requires.
    """

    def __init__(self, constraints: Constraints) -> None:
        self.constraints = constraints
        self.values = np.zeros(len(constraints), np.int64)
        # Row c says that constraint c outranks all those of lower value.
        self._own_rows = to_words([1 << c for c in range(len(constraints))], len(constraints))

    @property
    def columns(self) -> Columns:
        higher = from_matrix(self.values > self.values[:, np.newaxis])
        return Columns(self._own_rows, to_words(higher, len(higher)))

    def draw(self, n: int, rng: np.random.Generator) -> Orders:
        lots = rng.random((n, len(self.values)))
        values = np.empty(lots.shape, np.int64)
        values[:] = -self.values
        return np.lexsort((lots, values)).astype(np.int32)

    def learn(self, row: Rows) -> None:
        top = self.values[row > 0].max()
        self.values[(row < 0) & (self.values >= top)] = top - 1

    def ranking(self) -> Ranking:
        return strata_of(self.values.tolist(), self.constraints)


class Vector(Hierarchy):
    """Ranking values, changed by one of the update rules."""

    def __init__(self, constraints: Constraints, rule: str, initial: Sequence[float]) -> None:
        super().__init__(constraints)
        self.rule, self.values = rule, in_units(initial)

    def learn(self, row: Rows) -> None:
        feed(self.values, row[np.newaxis], _THE_ONLY_ROW, self.rule)


class Support(Knowledge):
    """The given rows and those of all mistakes. It draws as RVL⁰ does, by a short walk."""

    def __init__(self, given: ERCSet) -> None:
        self.given = given
        self.rows = list(given)
        self._w_rows, self._l_rows = list(given.w_rows), list(given.l_rows)
        self._columns = Columns.of(given)

    @property
    def ercs(self) -> ERCSet:
        return self.given.with_rows(self.rows)

    @property
    def columns(self) -> Columns:
        return self._columns

    def draw(self, n: int, rng: np.random.Generator) -> Orders:
        return np.concatenate([visits.orders for visits in walks(self.columns, n, 1, rng)])

    def learn(self, row: Rows) -> None:
        self.add(erc_of(row))

    def add(self, erc: ERC) -> None:
        for marked, side in ((self._w_rows, erc.w), (self._l_rows, erc.l)):
            for constraint in members(side):
                marked[constraint] |= 1 << len(self.rows)
        self.rows.append(erc)
        count = len(self.rows)
        self._columns = Columns(to_words(self._w_rows, count), to_words(self._l_rows, count))

    def ranking(self) -> Ranking:
        return rcd_strata(self.ercs)


class UniformSupport(Support):
    """The same rows, drawn from with exactly equal chances."""

    _sampler: UniformSampler | None = None

    def draw(self, n: int, rng: np.random.Generator) -> Orders:
        if self._sampler is None:
            self._sampler = UniformSampler(self.ercs)
        return self._sampler.draw(n, rng).astype(np.int32)

    def add(self, erc: ERC) -> None:
        super().add(erc)
        self._sampler = None
