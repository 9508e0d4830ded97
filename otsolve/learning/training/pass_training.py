"""Train an online learner on observed data, pass after pass, until it makes no more mistakes."""

from collections.abc import Sequence
from itertools import count
from math import inf

import numpy as np

from otsolve.core.candidates import CandidateTable
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Observation, Tableau
from otsolve.counting.exact import volume
from otsolve.learning.initial_vectors import mistake_limit
from otsolve.learning.learners.by_name import make_learner
from otsolve.learning.learners.evaluation import TableauBatch
from otsolve.learning.learners.hypotheses import RankingVector, StoredERCs
from otsolve.learning.learners.protocol import train
from otsolve.learning.learners.rvolume_learner import RVolumeLearner
from otsolve.learning.learners.update_rules import from_units
from otsolve.learning.training.runs import LearningRun, LearningStatus, Mistake
from otsolve.learning.training.settings import Training
from otsolve.restrictive.heuristics import rcd
from otsolve.runtime.limits import checkpoint
from otsolve.utils.errors import InputError, Stop, Stopped

# With k constraints, strata that do not fit make a mistake in a pass with probability at least 1/k.
# So the chance that they get 40k passes right is below e^-40.
_CORRECT_PASSES_PER_CONSTRAINT = 40


class PassTrainer:
    """The training of one online learner on a problem that some ranking fits."""

    def __init__(
        self,
        problem: Problem,
        observations: Sequence[Observation],
        training: Training,
        initial: Sequence[float],
    ) -> None:
        self._problem, self._training = problem, training
        self._rng, own_rng = np.random.default_rng(training.seed).spawn(2)
        self._learner = make_learner(training.learner, problem.given, own_rng, initial)
        self._hypothesis = getattr(self._learner, "hypothesis", None)
        self._data = [(each.tableau, each.winner) for each in observations]
        self._trace: list[Mistake] | None = [] if training.trace else None
        self._known = problem.given
        self._mistakes = 0
        must_converge = isinstance(training.learner, str) and training.learner != "gla"
        self._most = training.max_mistakes or (inf if must_converge else mistake_limit(initial))

    def run(self) -> LearningRun:
        """Train until the learner converges, stalls or reaches a limit."""
        notes: tuple[str, ...] = ()
        try:
            status, stopped = self._passes(), None
        except Stopped as stop:
            status, stopped = "unfinished", stop.reason
            notes = (f"Gave up: {stop}.",) if stopped is Stop.GAVE_UP else ()
        problem, ranking, stored = self._problem, self._ranking(), None
        if isinstance(self._hypothesis, StoredERCs):
            stored = problem.given.with_rows(self._hypothesis.rows[len(problem.given) :])
            if status == "stalled":
                status, ranking = "converged", rcd(problem) or ranking
                notes += (
                    "The learner predicts every winner, some by a majority of rankings that its "
                    "stored rows do not force. The strata are RCD's for those predictions.",
                )
        return LearningRun(
            learner=self._training.name,
            constraints=problem.constraints,
            status=status,
            ranking=ranking,
            mistakes=self._mistakes,
            failures=problem.given.with_rows(ranking.failures(problem.ercs)),
            ercs=stored,
            values=self._values(),
            trace=None if self._trace is None else tuple(self._trace),
            notes=notes,
            stopped=stopped,
        )

    def _passes(self) -> LearningStatus:
        size = len(self._problem.constraints)
        batch = TableauBatch.of(CandidateTable.stack([t.violations for t, _ in self._data], size))
        winners = np.array([winner for _, winner in self._data], np.int64)
        own_passes = getattr(self._learner, "passes_to_confirm", None)
        passes_to_confirm = own_passes or _CORRECT_PASSES_PER_CONSTRAINT * size
        order, correct_passes = batch.inputs, 0
        for shown in count(0, len(winners)):
            checkpoint(f"{self._mistakes:,} mistakes in {shown:,} tableaux")
            if self._training.shuffle:
                order = self._rng.permutation(len(winners))
            correct_passes += 1
            for position, guess in train(self._learner, batch.part(order), winners[order]):
                self._mistakes, correct_passes = self._mistakes + 1, 0
                if self._trace is not None:
                    tableau, winner = self._data[order[position]]
                    self._trace.append(self._mistake(shown + position + 1, tableau, winner, guess))
                if self._mistakes >= self._most and not self._fits():
                    raise Stopped(Stop.GAVE_UP, f"no convergence in {self._mistakes:,} mistakes")
            if correct_passes == 1 and self._fits():
                return "converged"
            if correct_passes >= passes_to_confirm:
                break
        return "stalled"

    def _ranking(self) -> Ranking:
        ranking = self._learner.ranking()
        if not isinstance(ranking, Ranking):
            raise InputError(
                f"{self._training.name}.ranking must return a Ranking, not {ranking!r}"
            )
        return ranking

    def _fits(self) -> bool:
        return not self._ranking().failures(self._problem.ercs)

    def _values(self) -> tuple[float, ...] | None:
        hypothesis = self._hypothesis
        return from_units(hypothesis.values) if isinstance(hypothesis, RankingVector) else None

    def _mistake(self, step: int, tableau: Tableau, winner: int, guess: int) -> Mistake:
        pair = tableau.input, tableau.candidates[winner], tableau.candidates[guess]
        share = viable = None
        if isinstance(self._learner, RVolumeLearner):
            share = volume(self._known.with_rows(tableau.ercs(guess)), self._known)
            self._known, viable = self._learner.hypothesis.ercs, self._learner.viable
        return Mistake(step, *pair, self._ranking(), self._values(), share, viable)
