"""One trial of a simulation: a random target ranking, and learners that see the same tableaux."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

import numpy as np

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.tableaux import Tableau, Tableaux
from otsolve.counting.uniform import UniformSampler
from otsolve.learning.batches import Batch, Indices, Orders
from otsolve.learning.journal import Trial
from otsolve.learning.learners import make_learner
from otsolve.learning.protocol import MakeLearner, train

_CELLS_PER_BLOCK = 1 << 17
_TABLEAUX_PER_SQUARED_CONSTRAINT = 100


class Task(NamedTuple):
    constraints: int
    number: int
    learners: tuple[str, ...]


@dataclass(frozen=True)
class Experiment:
    """All that a worker needs. Without ``data``, each tableau is two random rows of 0 and 1."""

    learners: Mapping[str, str | MakeLearner]
    seed: int
    tableaux: int | None = None
    data: Tableaux | None = None
    given: ERCSet | None = None

    def length(self, size: int) -> int:
        return self.tableaux or _TABLEAUX_PER_SQUARED_CONSTRAINT * size**2

    def run(self, tasks: list[Task]) -> dict[Trial, int]:
        """The mistakes in each trial, which depend on nothing but the seed and the trial."""
        return {trial: mistakes for task in tasks for trial, mistakes in self._run(task).items()}

    def _run(self, task: Task) -> dict[Trial, int]:
        size, number, names = task

        def generator(*key: int) -> np.random.Generator:
            sequence = np.random.SeedSequence(self.seed, spawn_key=(size, number, *key))
            return np.random.default_rng(sequence)

        given = ERCSet((), Constraints.numbered(size)) if self.given is None else self.given
        learners = {
            name: make_learner(self.learners[name], given, generator(crc32(name.encode())))
            for name in names
        }
        mistakes = dict.fromkeys(names, 0)
        for batch, winners in self._blocks(given, generator()):
            for name, learner in learners.items():
                mistakes[name] += sum(1 for _ in train(learner, batch, winners))
        return {Trial(name, size, number): count for name, count in mistakes.items()}

    def _blocks(self, given: ERCSet, rng: np.random.Generator) -> Iterator[tuple[Batch, Indices]]:
        """The trial's tableaux with their winners, few enough at a time to stay in the cache."""
        size, length = given.size, self.length(given.size)
        target: Orders = (
            self._targets.draw(1, rng) if given.rows else rng.permutation(size)[np.newaxis]
        ).astype(np.int32)
        block = 1 + _CELLS_PER_BLOCK // (2 * size)
        winners = None if self.data is None else self._batch.optimal(target)
        for start in range(0, length, block):
            count = min(block, length - start)
            if winners is None:
                batch = _binary_tableaux(count, size, rng)
                yield batch, batch.optimal(target)
            else:
                drawn = rng.integers(len(winners), size=count)
                yield self._batch.part(drawn), winners[drawn]

    @cached_property
    def _batch(self) -> Batch:
        assert self.data is not None
        return Batch.of([tableau.violations for tableau in self.data], len(self.data.constraints))

    @cached_property
    def _targets(self) -> UniformSampler:
        assert self.given is not None
        return UniformSampler(self.given)

    def __getstate__(self) -> dict[str, object]:
        """What is cached is rebuilt by each worker, not sent to it."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}


def _binary_tableaux(count: int, size: int, rng: np.random.Generator) -> Batch:
    cells = 2 * count * size
    words = rng.bit_generator.random_raw(cells // 64 + 1).astype("<u8", copy=False)
    violations = np.unpackbits(words.view(np.uint8), count=cells).astype(np.float64)
    return Batch(violations.reshape(-1, size), np.arange(0, 2 * count + 1, 2), np.arange(count))


def chained_tableaux(size: int) -> Tableaux:
    """The k − 1 tableaux in which every choice of winners is a language: Riggle's (16).

    No learner can promise fewer than k − 1 mistakes on them.

    >>> [tableau.violations.tolist() for tableau in chained_tableaux(3)]
    [[[0, 1, 0], [1, 0, 0]], [[0, 0, 1], [0, 1, 0]]]
    """
    marks = np.eye(size, dtype=np.int64)
    tableaux = (Tableau(f"input-{i}", "ab", marks[[i, i - 1]]) for i in range(1, size))
    return Tableaux(tableaux, Constraints.numbered(size))
