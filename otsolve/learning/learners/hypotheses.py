"""The hypotheses that online learners hold: strata, ranking values, or a list of ERCs.

Each stands for a set of total rankings, which is never empty. ``columns`` are ERCs that exactly
those rankings satisfy, ``draw`` gives independent random ones among them, and ``ranking`` gives
strata whose refinements all belong to the set. ``learn`` takes the ERC of a mistake, with 1 for W
and -1 for L.
"""

from collections.abc import Sequence

import numpy as np

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERC, ERCSet, compare
from otsolve.core.rankings import Ranking
from otsolve.core.rcd import rcd_strata
from otsolve.counting.uniform import UniformSampler
from otsolve.counting.walk import MarkedRows, walks
from otsolve.learning.learners.evaluation import Orders
from otsolve.learning.learners.update_rules import Signs, in_units, train_vector
from otsolve.utils.bits import from_matrix, members, to_words

_THE_ONLY_ROW = np.zeros(1, np.int64)


class StratifiedHierarchy:
    """Strata updated by Constraint Demotion (Riggle 2010, (17)).

    Constraints with equal ``values`` form a stratum. A stratum that becomes empty keeps its
    number, because the bound of k(k − 1)/2 mistakes depends on that.

    >>> hierarchy = StratifiedHierarchy(Constraints("ABC"))
    >>> hierarchy.learn(np.int8([1, -1, 0]))
    >>> print(hierarchy.ranking())
    {A, C} >> B
    """

    def __init__(self, constraints: Constraints) -> None:
        self.constraints = constraints
        self.values = np.zeros(len(constraints), np.int64)
        # ERC number c says that constraint c outranks all those of lower value.
        self._own_rows = to_words([1 << c for c in range(len(constraints))], len(constraints))

    @property
    def columns(self) -> MarkedRows:
        higher = from_matrix(self.values > self.values[:, np.newaxis])
        return MarkedRows(self._own_rows, to_words(higher, len(higher)))

    def draw(self, n: int, rng: np.random.Generator) -> Orders:
        draws = rng.random((n, len(self.values)))
        return np.lexsort((draws, np.tile(-self.values, (n, 1)))).astype(np.int32)

    def learn(self, row: Signs) -> None:
        top = self.values[row > 0].max()
        self.values[(row < 0) & (self.values >= top)] = top - 1

    def ranking(self) -> Ranking:
        return Ranking.from_values(self.values.tolist(), self.constraints)


class RankingVector(StratifiedHierarchy):
    """A ranking value for each constraint, changed by one of the update rules."""

    def __init__(self, constraints: Constraints, rule: str, initial: Sequence[float]) -> None:
        super().__init__(constraints)
        self.rule, self.values = rule, in_units(initial)

    def learn(self, row: Signs) -> None:
        train_vector(self.values, row[np.newaxis], _THE_ONLY_ROW, self.rule)


class StoredERCs:
    """The given ERCs and those of all mistakes, sampled by a short random walk as in RVL⁰."""

    def __init__(self, given: ERCSet) -> None:
        self.given = given
        self.rows = list(given)
        self._w_rows, self._l_rows = list(given.w_rows), list(given.l_rows)
        self.columns = MarkedRows.of(given)

    @property
    def ercs(self) -> ERCSet:
        return self.given.with_rows(self.rows)

    def draw(self, n: int, rng: np.random.Generator) -> Orders:
        return np.concatenate([visits.orders for visits in walks(self.columns, n, 1, rng)])

    def learn(self, row: Signs) -> None:
        self.add(ERC(*compare(0, row[np.newaxis])[0]))

    def add(self, erc: ERC) -> None:
        for marked, side in ((self._w_rows, erc.w), (self._l_rows, erc.l)):
            for constraint in members(side):
                marked[constraint] |= 1 << len(self.rows)
        self.rows.append(erc)
        count = len(self.rows)
        self.columns = MarkedRows(to_words(self._w_rows, count), to_words(self._l_rows, count))

    def ranking(self) -> Ranking:
        return rcd_strata(self.ercs)


class UniformStoredERCs(StoredERCs):
    """Stored ERCs whose rankings are sampled exactly uniformly."""

    _sampler: UniformSampler | None = None

    def draw(self, n: int, rng: np.random.Generator) -> Orders:
        if self._sampler is None:
            self._sampler = UniformSampler(self.ercs)
        return self._sampler.draw(n, rng).astype(np.int32)

    def add(self, erc: ERC) -> None:
        super().add(erc)
        self._sampler = None
