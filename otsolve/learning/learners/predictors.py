"""Learners that pool violations or sample rankings: Riggle (2010), §3.3 to §3.5."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from otsolve.core.candidates import CandidateTable, Indices
from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import Ranking
from otsolve.counting.walk import walks
from otsolve.learning.learners.evaluation import UNDECIDED, TableauBatch, Violations
from otsolve.learning.learners.hypotheses import StoredERCs, StratifiedHierarchy

H = TypeVar("H", bound=StratifiedHierarchy | StoredERCs)


class Predictor(ABC, Generic[H]):
    """An online learner made of a hypothesis and a way to predict winners from it.

    It predicts many tableaux in one call, which is far quicker than one by one.
    """

    passes_to_confirm: int | None = None
    """The correct passes in a row after which training ends. None means 40 per constraint."""

    def __init__(self, hypothesis: H, rng: np.random.Generator) -> None:
        self.hypothesis, self.rng = hypothesis, rng

    @abstractmethod
    def predict_each(self, batch: TableauBatch) -> Indices:
        """The prediction for each tableau, with no learning in between."""

    def predict(self, violations: Violations) -> int | Sequence[int]:
        marks = np.asarray(violations)
        batch = TableauBatch.of(CandidateTable.stack([marks], marks.shape[1]))
        rows = np.unique(self.predict_each(batch)).tolist()
        return rows[0] if len(rows) == 1 else rows

    def update(self, violations: Violations, winner: int, guess: int) -> None:
        excess = np.subtract(violations[guess], violations[winner])
        self.hypothesis.learn(np.sign(excess).astype(np.int8))

    def ranking(self) -> Ranking:
        return self.hypothesis.ranking()


class Pooling(Predictor[StratifiedHierarchy]):
    """Error-Driven Constraint Demotion (EDCD), which sums violations within each stratum.

    Candidates that tie all surface, so a tie with a loser is a mistake.
    """

    passes_to_confirm: int | None = 1

    def predict_each(self, batch: TableauBatch) -> Indices:
        return batch.pooled_winners(self.hypothesis.values, self.rng)


class PoolingWithRandomTies(Pooling):
    """EDCD that predicts a random one of the candidates that tie."""

    passes_to_confirm = None

    def predict_each(self, batch: TableauBatch) -> Indices:
        return super().predict_each(batch)[:, 0].copy()


class ErrorDrivenSampling(Predictor[H]):
    """Predicts with one sampled ranking, and samples another after each mistake."""

    def __init__(self, hypothesis: H, rng: np.random.Generator) -> None:
        super().__init__(hypothesis, rng)
        self._order = hypothesis.draw(1, rng)

    def predict_each(self, batch: TableauBatch) -> Indices:
        return batch.optimal(self._order)

    def update(self, violations: Violations, winner: int, guess: int) -> None:
        super().update(violations, winner, guess)
        self._order = self.hypothesis.draw(1, self.rng)

    def ranking(self) -> Ranking:
        return Ranking.from_order(self._order[0], super().ranking().constraints)


class ConstantSampling(Predictor[H]):
    """Samples a new ranking for each tableau on whose winner its rankings disagree."""

    def predict_each(self, batch: TableauBatch) -> Indices:
        guesses = batch.unanimous_winners(self.hypothesis.columns)
        (undecided,) = (guesses == UNDECIDED).nonzero()
        if len(undecided):
            guesses[undecided] = self._guess(batch.part(undecided))
        return guesses

    def _guess(self, batch: TableauBatch) -> Indices:
        return batch.optimal(self.hypothesis.draw(len(batch.inputs), self.rng))


class MajorityVote(ConstantSampling[StoredERCs]):
    """RVLⁿ: a majority vote among kⁿ rankings from a random walk (Riggle 2010, (20))."""

    passes_to_confirm = 20

    def __init__(self, given: ERCSet, rng: np.random.Generator, exponent: int) -> None:
        super().__init__(StoredERCs(given), rng)
        self._sample_size = given.size**exponent

    def _guess(self, batch: TableauBatch) -> Indices:
        samples = walks(self.hypothesis.columns, len(batch.inputs), self._sample_size, self.rng)
        return batch.majority_winners(samples)
