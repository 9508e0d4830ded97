"""Learners that pool violations or sample rankings: Riggle (2010), §3.3 to §3.5."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from typing import Generic, TypeVar

import numpy as np

from otsolve.core.candidates import CandidateTable, Indices
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Tableau
from otsolve.counting.walk import walks
from otsolve.learning.learners.evaluation import UNDECIDED, TableauBatch, Violations
from otsolve.learning.learners.hypotheses import Hypothesis, StoredERCs, StratifiedHierarchy
from otsolve.learning.learners.update_rules import Signs
from otsolve.logic.bounding import contenders

H = TypeVar("H", bound=Hypothesis)

_MIN_CANDIDATES_TO_PRUNE = 8
_CACHED_TABLEAUX = 1024


def signed_erc(violations: Violations, winner: int, loser: int) -> Signs:
    """The ERC of a winner–loser pair, with 1 for W and -1 for L."""
    return np.sign(np.subtract(violations[loser], violations[winner])).astype(np.int8)


def contender_rows(violations: Violations) -> list[int]:
    """The candidates that win under some ranking. In a large tableau they are few."""
    return _contender_rows(np.asarray(violations, np.float64).tobytes(), len(violations))


@lru_cache(_CACHED_TABLEAUX)
def _contender_rows(violations: bytes, rows: int) -> list[int]:
    marks = np.frombuffer(violations).reshape(rows, -1)
    return list(contenders(Tableau("", map(str, range(rows)), marks)))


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
        self.hypothesis.learn(signed_erc(violations, winner, guess))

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

    def __init__(self, hypothesis: StoredERCs, rng: np.random.Generator, exponent: int) -> None:
        super().__init__(hypothesis, rng)
        self._sample_size = hypothesis.given.size**exponent

    def _guess(self, batch: TableauBatch) -> Indices:
        samples = walks(self.hypothesis.columns, len(batch.inputs), self._sample_size, self.rng)
        if batch.most_candidates < _MIN_CANDIDATES_TO_PRUNE:
            return batch.majority_winners(samples)
        tableaux, places = batch.distinct()
        rows = list(map(contender_rows, tableaux))
        kept = [violations[own] for violations, own in zip(tableaux, rows, strict=True)]
        pruned = TableauBatch.of(CandidateTable.stack(kept, self.hypothesis.given.size)).part(
            places
        )
        winners = pruned.majority_winners(samples)
        return np.array([rows[place][row] for place, row in zip(places, winners, strict=True)])
