"""Train an online learner on observed data, pass after pass, until it makes no more mistakes."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from otsolve.core.candidates import CandidateTable
from otsolve.core.ercs import ERCSet, Pair
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Tableau
from otsolve.counting.exact import volume
from otsolve.learning.learners.by_name import make_learner
from otsolve.learning.learners.evaluation import Batch
from otsolve.learning.learners.hypotheses import RankingVector, StoredERCs
from otsolve.learning.learners.names import name_of
from otsolve.learning.learners.protocol import MakeLearner, train
from otsolve.learning.learners.rvolume_learner import RVolumeLearner
from otsolve.learning.learners.update_rules import from_units
from otsolve.learning.training.erc_tableaux import observations_of
from otsolve.learning.training.runs import LearningRun, LearningStatus, Mistake
from otsolve.restrictive.heuristics import rcd
from otsolve.runtime.limits import checkpoint
from otsolve.utils.errors import InputError, Stop, Stopped

# With k constraints, strata that do not fit make a mistake in a pass with probability at least 1/k.
# So the chance that they get 40k passes right is below e^-40.
_CORRECT_PASSES_PER_CONSTRAINT = 40


class Trainer:
    """The training of one online learner on a problem that some ranking fits."""

    def __init__(
        self,
        problem: Problem,
        learner: str | MakeLearner,
        initial: Sequence[float],
        seed: int,
        trace: bool,
    ) -> None:
        self._problem, self._name = problem, name_of(learner)
        self._rng, own_rng = np.random.default_rng(seed).spawn(2)
        self._learner = make_learner(learner, problem.given, own_rng, initial)
        self._hypothesis = getattr(self._learner, "hypothesis", None)
        data = problem.data
        observed = observations_of(data) if isinstance(data, ERCSet) else problem.observations
        self._data = [(o.tableau, o.winner) for o in (*observed, *observations_of(problem.given))]
        self._trace: list[Mistake] | None = [] if trace else None
        self._known = problem.given
        self._mistakes = 0

    def run(self, shuffle: bool, max_mistakes: float) -> LearningRun:
        """Train until the learner converges, stalls or reaches a limit."""
        notes: tuple[str, ...] = ()
        try:
            status, stopped = self._passes(shuffle, max_mistakes), None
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
            learner=self._name,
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

    def _passes(self, shuffle: bool, max_mistakes: float) -> LearningStatus:
        size = len(self._problem.constraints)
        batch = Batch.of(CandidateTable.stack([t.violations for t, _ in self._data], size))
        winners = np.array([winner for _, winner in self._data], np.int64)
        own_passes = getattr(self._learner, "passes_to_confirm", None)
        passes_to_confirm = own_passes or _CORRECT_PASSES_PER_CONSTRAINT * size
        order, correct_passes = batch.inputs, 0
        for shown in count(0, len(winners)):
            checkpoint(f"{self._mistakes:,} mistakes in {shown:,} tableaux")
            if shuffle:
                order = self._rng.permutation(len(winners))
            correct_passes += 1
            for position, guess in train(self._learner, batch.part(order), winners[order]):
                self._mistakes, correct_passes = self._mistakes + 1, 0
                if self._trace is not None:
                    tableau, winner = self._data[order[position]]
                    self._trace.append(self._mistake(shown + position + 1, tableau, winner, guess))
                if self._mistakes >= max_mistakes and not self._fits():
                    raise Stopped(Stop.GAVE_UP, f"no convergence in {self._mistakes:,} mistakes")
            if correct_passes == 1 and self._fits():
                return "converged"
            if correct_passes >= passes_to_confirm:
                break
        return "stalled"

    def _ranking(self) -> Ranking:
        ranking = self._learner.ranking()
        if not isinstance(ranking, Ranking):
            raise InputError(f"{self._name}.ranking must return a Ranking, not {ranking!r}")
        return ranking

    def _fits(self) -> bool:
        return not self._ranking().failures(self._problem.ercs)

    def _values(self) -> tuple[float, ...] | None:
        hypothesis = self._hypothesis
        return from_units(hypothesis.values) if isinstance(hypothesis, RankingVector) else None

    def _mistake(self, step: int, tableau: Tableau, winner: int, guess: int) -> Mistake:
        pair = Pair(tableau.input, tableau.candidates[winner], tableau.candidates[guess])
        share = viable = None
        if isinstance(self._learner, RVolumeLearner):
            share = volume(self._known.with_rows(tableau.ercs(guess)), self._known)
            self._known, viable = self._learner.hypothesis.ercs, self._learner.viable
        return Mistake(step, pair, self._ranking(), self._values(), share, viable)
