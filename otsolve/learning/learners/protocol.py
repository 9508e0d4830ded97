"""The interface of an online learner, and the loop that trains one on a sequence of tableaux."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeAlias

import numpy as np

from otsolve.core.candidates import Indices
from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import Ranking
from otsolve.learning.learners.evaluation import TableauBatch, Violations
from otsolve.learning.learners.predictors import Predictor
from otsolve.runtime.limits import checkpoint
from otsolve.utils.errors import InputError

_MIN_LOOKAHEAD = 4


class Learner(Protocol):
    """An error-driven learner. ``violations`` has a row for each candidate of one tableau.

    To run your own, give :func:`otsolve.learn` or :func:`otsolve.simulate` its class, or any
    function that makes one from ``(given, rng)``: an ERC set, which names the constraints and
    holds any rankings known beforehand, and the generator for all its random choices.
    """

    def predict(self, violations: Violations) -> int | Sequence[int]:
        """The row of the predicted winner, or several rows that must all be right."""

    def update(self, violations: Violations, winner: int, guess: int) -> None:
        """Learn from a mistake. This is called after mistakes only."""

    def ranking(self) -> Ranking:
        """The learner's current strata."""


MakeLearner: TypeAlias = Callable[[ERCSet, np.random.Generator], Learner]


def train(learner: Learner, batch: TableauBatch, winners: Indices) -> Iterator[tuple[int, int]]:
    """Train on the tableaux in order, yielding the position and the guess of each mistake.

    For speed, a :class:`Predictor` predicts several tableaux ahead, and more of them while it
    is right. Predictions after a mistake are discarded, so the result is the same as if it had
    predicted one tableau at a time.
    """
    start, ahead = 0, _MIN_LOOKAHEAD
    while start < len(winners):
        checkpoint()
        if isinstance(learner, Predictor):
            part = batch.part(slice(start, start + ahead))
            guesses = learner.predict_each(part)
        else:
            part = batch.part(slice(start, start + 1))
            guesses = _checked_guesses(learner, part.tableau(0))
        right, guess = part.first_mistake(guesses, winners[start:])
        start += right
        if right == len(part.inputs):
            ahead = min(2 * ahead, len(winners))
            continue
        learner.update(_read_only(part.tableau(right)), int(winners[start]), guess)
        yield start, guess
        start, ahead = start + 1, max(_MIN_LOOKAHEAD, ahead // 2)


def _checked_guesses(learner: Learner, violations: Violations) -> Indices:
    guess = learner.predict(_read_only(violations))
    rows = np.ravel(guess)
    whole = rows.size > 0 and rows.dtype.kind in "iu"
    if not whole or not all(0 <= row < len(violations) for row in rows.tolist()):
        raise InputError(
            f"{type(learner).__name__}.predict must return rows from 0 to "
            f"{len(violations) - 1}, not {guess!r}"
        )
    return rows.astype(np.int64)


def _read_only(view: Violations) -> Violations:
    view.flags.writeable = False
    return view
