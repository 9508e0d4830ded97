"""Learners that pool violations or sample rankings: Riggle (2010), §3.3 to §3.5."""

from functools import lru_cache
from typing import Generic, TypeVar

import numpy as np

from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Tableau
from otsolve.counting.walk import walks
from otsolve.learning.batches import OPEN, Batch, Indices, Violations
from otsolve.learning.knowledge import Hierarchy, Knowledge, Support
from otsolve.learning.protocol import BatchLearner
from otsolve.learning.updates import Rows
from otsolve.logic.bounding import contenders

K = TypeVar("K", bound=Knowledge)

_CANDIDATES_WORTH_PRUNING = 8
_TABLEAUX_REMEMBERED = 1024


def comparison(violations: Violations, winner: int, loser: int) -> Rows:
    """The row of two candidates, with 1 for W and -1 for L."""
    return np.sign(np.subtract(violations[loser], violations[winner])).astype(np.int8)


def contending(violations: Violations) -> list[int]:
    """The rows that win under some ranking. In a large tableau they are few."""
    return _contending(np.asarray(violations, np.float64).tobytes(), len(violations))


@lru_cache(_TABLEAUX_REMEMBERED)
def _contending(violations: bytes, rows: int) -> list[int]:
    marks = np.frombuffer(violations).reshape(rows, -1)
    return list(contenders(Tableau("", map(str, range(rows)), marks)))


class Predictor(BatchLearner, Generic[K]):
    """Some knowledge, and a way to predict from it."""

    patience: int | None = None
    """So many passes without a mistake show that no more will come; None if it depends on k."""

    def __init__(self, knowledge: K, rng: np.random.Generator) -> None:
        self.knowledge, self.rng = knowledge, rng

    def update(self, violations: Violations, winner: int, guess: int) -> None:
        self.knowledge.learn(comparison(violations, winner, guess))

    def ranking(self) -> Ranking:
        return self.knowledge.ranking()


class Pooling(Predictor[Hierarchy]):
    """Tesar's EDCD, which adds up the violations within each stratum: Riggle's (18).

    Candidates that tie all surface, so a tie with a loser is a mistake.
    """

    patience: int | None = 1

    def predict_each(self, batch: Batch) -> Indices:
        return batch.pooled(self.knowledge.values, self.rng)


class PoolingByLot(Pooling):
    """EDCD that picks one of the candidates that tie, and so may be right by luck."""

    patience = None

    def predict_each(self, batch: Batch) -> Indices:
        return super().predict_each(batch)[:, 0].copy()


class ErrorDrivenSampling(Predictor[K]):
    """Keeps one sampled ranking until it errs."""

    def __init__(self, knowledge: K, rng: np.random.Generator) -> None:
        super().__init__(knowledge, rng)
        self._order = knowledge.draw(1, rng)

    def predict_each(self, batch: Batch) -> Indices:
        return batch.optimal(self._order)

    def update(self, violations: Violations, winner: int, guess: int) -> None:
        super().update(violations, winner, guess)
        self._order = self.knowledge.draw(1, self.rng)

    def ranking(self) -> Ranking:
        return Ranking.from_order(self._order[0], super().ranking().constraints)


class ConstantSampling(Predictor[K]):
    """Samples a new ranking for each prediction, unless all its rankings agree on the winner."""

    def predict_each(self, batch: Batch) -> Indices:
        guesses = batch.settled(self.knowledge.columns)
        (undecided,) = (guesses == OPEN).nonzero()
        if len(undecided):
            guesses[undecided] = self._guess(batch.part(undecided))
        return guesses

    def _guess(self, batch: Batch) -> Indices:
        return batch.optimal(self.knowledge.draw(len(batch.which), self.rng))


class Polling(ConstantSampling[Support]):
    """RVLⁿ, which asks the kⁿ rankings of a walk: Riggle's (20)."""

    patience = 20

    def __init__(self, knowledge: Support, rng: np.random.Generator, exponent: int) -> None:
        super().__init__(knowledge, rng)
        self._voters = knowledge.given.size**exponent

    def _guess(self, batch: Batch) -> Indices:
        polls = walks(self.knowledge.columns, len(batch.which), self._voters, self.rng)
        if batch.most_candidates < _CANDIDATES_WORTH_PRUNING:
            return batch.elected(polls)
        tableaux, places = batch.distinct()
        rows = list(map(contending, tableaux))
        kept = [violations[own] for violations, own in zip(tableaux, rows, strict=True)]
        elected = Batch.of(kept, self.knowledge.given.size).part(places).elected(polls)
        return np.array([rows[place][row] for place, row in zip(places, elected, strict=True)])
