"""One trial of a simulation: a random target ranking, and learners that see the same tableaux."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

import numpy as np

from otsolve.core.candidates import Indices
from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.tableaux import Tableau, Tableaux
from otsolve.counting.uniform import UniformSampler
from otsolve.learning.learners.by_name import make_learner
from otsolve.learning.learners.evaluation import TableauBatch
from otsolve.learning.learners.protocol import MakeLearner, train

_CELLS_PER_BLOCK = 1 << 17
_TABLEAUX_PER_SQUARED_CONSTRAINT = 100


class Trial(NamedTuple):
    """Identifies one learner's run in one numbered trial at one number of constraints."""

    learner: str
    constraints: int
    trial: int


class Task(NamedTuple):
    """One numbered trial at one number of constraints, for the learners that still need it."""

    constraints: int
    number: int
    learners: tuple[str, ...]


@dataclass(frozen=True)
class Experiment:
    """The design of a simulation. Without ``data``, a tableau is two random rows of 0 and 1."""

    learners: Mapping[str, str | MakeLearner]
    seed: int
    tableaux: int | None = None
    data: Tableaux | None = None
    given: ERCSet | None = None

    def length(self, size: int) -> int:
        """The number of tableaux in a trial with this many constraints."""
        return self.tableaux or _TABLEAUX_PER_SQUARED_CONSTRAINT * size**2

    @property
    def settings(self) -> dict[str, object]:
        """What the counts of mistakes depend on, as the header of a journal records it."""
        digest = None
        if self.data is not None and self.given is not None:
            content = [tableau.violations.tolist() for tableau in self.data], self.given.texts
            digest = hashlib.sha256(repr(content).encode()).hexdigest()[:16]
        return {"seed": self.seed, "tableaux": self.tableaux, "data": digest}

    def run(self, tasks: list[Task]) -> dict[Trial, int]:
        """The mistakes in each trial, which depend on nothing but the seed and the trial."""
        return {trial: count for task in tasks for trial, count in self._run(*task).items()}

    def _run(self, size: int, number: int, names: tuple[str, ...]) -> dict[Trial, int]:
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

    def _blocks(
        self, given: ERCSet, rng: np.random.Generator
    ) -> Iterator[tuple[TableauBatch, Indices]]:
        """The trial's tableaux and their winners, in blocks that fit the processor's cache."""
        size, length = given.size, self.length(given.size)
        order = self._targets.draw(1, rng) if given.rows else rng.permutation(size)[np.newaxis]
        target = order.astype(np.int32)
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
    def _batch(self) -> TableauBatch:
        assert self.data is not None
        return TableauBatch.of(self.data.table)

    @cached_property
    def _targets(self) -> UniformSampler:
        assert self.given is not None
        return UniformSampler(self.given)

    def __getstate__(self) -> dict[str, object]:
        """Pickle the fields only. Each worker computes the cached properties for itself."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}


def _binary_tableaux(count: int, size: int, rng: np.random.Generator) -> TableauBatch:
    cells = 2 * count * size
    words = rng.bit_generator.random_raw(cells // 64 + 1).astype("<u8", copy=False)
    violations = np.unpackbits(words.view(np.uint8), count=cells).astype(np.float64)
    return TableauBatch(
        violations.reshape(-1, size), np.arange(0, 2 * count + 1, 2), np.arange(count)
    )


def chained_tableaux(size: int) -> Tableaux:
    """Build k − 1 tableaux in which every choice of winners is given by some ranking.

    No learner can guarantee fewer than k − 1 mistakes on them (Riggle 2010, (16)).

    Parameters
    ----------
    size : int
        The number of constraints, k.

    Returns
    -------
    Tableaux

    Examples
    --------
    >>> [tableau.violations.tolist() for tableau in chained_tableaux(3)]
    [[[0, 1, 0], [1, 0, 0]], [[0, 0, 1], [0, 1, 0]]]
    """
    marks = np.eye(size, dtype=np.int64)
    tableaux = (Tableau(f"input-{i}", "ab", marks[[i, i - 1]]) for i in range(1, size))
    return Tableaux(tableaux, Constraints.numbered(size))
