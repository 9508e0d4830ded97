"""The r-volume learner: the halving algorithm over total rankings, with exact counts."""

from collections.abc import Iterable

import numpy as np

from otsolve.core.candidates import Indices
from otsolve.core.ercs import ERC, ERCSet, compare
from otsolve.core.rcd_columns import contending_rows
from otsolve.counting.many_counts import count_each
from otsolve.learning.learners.evaluation import TableauBatch, Violations
from otsolve.learning.learners.hypotheses import StoredERCs
from otsolve.learning.learners.predictors import ConstantSampling
from otsolve.logic.entailment import negate
from otsolve.runtime.limits import checkpoint
from otsolve.utils.errors import InputError


class RVolumeLearner(ConstantSampling[StoredERCs]):
    """The r-volume learner (RVL), which at least halves its set of rankings at each mistake.

    A ranking is *viable* if it satisfies the stored ERCs. One candidate *beats* another if most
    viable rankings prefer it. RVL predicts the first candidate that none beats or, if every
    candidate is beaten, the first that wins under the most viable rankings. Each stored ERC rules
    out at least half the viable rankings, so on k constraints it makes at most log₂ k! mistakes.

    Parameters
    ----------
    given : ERCSet
        The constraints, and any ERCs known beforehand.
    rng : numpy.random.Generator, optional
        Unused, since RVL makes no random choice.

    Examples
    --------
    >>> learner = RVolumeLearner(ERCSet(["eeee"]))
    >>> tableau = np.array([[0, 0, 0, 1], [1, 1, 0, 0]])
    >>> learner.predict(tableau)
    0
    >>> learner.update(tableau, winner=1, guess=0)
    >>> learner.viable
    8

    References
    ----------
    Riggle (2010), "Sampling Rankings", (14) and (15).
    """

    passes_to_confirm = 1

    def __init__(self, given: ERCSet, rng: np.random.Generator | None = None) -> None:
        super().__init__(StoredERCs(given), rng or np.random.default_rng(0))
        (self.viable,) = self._counts([[]])
        """The number of rankings that satisfy the stored ERCs."""
        self._satisfying: dict[ERC, int] = {}
        self._choices: dict[bytes, int] = {}

    def update(self, violations: Violations, winner: int, guess: int) -> None:
        """Store ERCs one at a time until the observed winner is the Condorcet winner."""
        while True:
            rival = self.condorcet_winner(violations)
            if rival is None:
                rival = self._first_to_beat(violations, winner, range(len(violations)))
            assert rival is not None  # With no Condorcet winner, every candidate is beaten.
            row = _erc(violations, winner, rival)
            if not row.w | row.l:
                return
            self.store(row)

    def store(self, row: ERC) -> None:
        """Add an ERC, and count the rankings that remain viable."""
        if not (viable := self._count_satisfying(row)):
            raise InputError("no ranking gives this winner together with the earlier ones")
        self.viable = viable
        self.hypothesis.add(row)
        self._satisfying, self._choices = {}, {}

    def condorcet_winner(self, violations: Violations) -> int | None:
        """The first candidate that no other beats, or None if every candidate is beaten."""
        rivals = list(range(len(violations)))
        for candidate in range(len(violations)):
            stronger = self._first_to_beat(violations, candidate, rivals)
            if stronger is None:
                return candidate
            # Try this rival first next time, as it is likely to beat the next candidate too.
            rivals.insert(0, rivals.pop(rivals.index(stronger)))
        return None

    def _guess(self, batch: TableauBatch) -> Indices:
        _, firsts, places = np.unique(batch.inputs, return_index=True, return_inverse=True)
        tableaux = [(violations.tobytes(), violations) for violations in map(batch.tableau, firsts)]
        new = {key: violations for key, violations in tableaux if key not in self._choices}
        self._count_new(_erc(violations, 0, 1) for violations in new.values())
        self._choices.update((key, self._choice(violations)) for key, violations in new.items())
        return np.array([self._choices[key] for key, _ in tableaux])[places]

    def _choice(self, violations: Violations) -> int:
        if (condorcet_winner := self.condorcet_winner(violations)) is not None:
            return condorcet_winner
        rows = contending_rows(violations, self.hypothesis.given.with_rows([]))
        counts = self._counts([_erc(violations, row, other) for other in rows] for row in rows)
        return rows[counts.index(max(counts))]

    def _first_to_beat(self, violations: Violations, row: int, rivals: Iterable[int]) -> int | None:
        for rival in (rival for rival in rivals if rival != row):
            if 2 * self._count_satisfying(_erc(violations, row, rival)) < self.viable:
                return rival
        return None

    def _count_satisfying(self, row: ERC) -> int:
        """The number of viable rankings that satisfy the row."""
        if not row.l or not row.w:
            return 0 if row.l else self.viable
        self._count_new([row])
        return self._satisfying[row]

    def _count_new(self, rows: Iterable[ERC]) -> None:
        """Count in one call, and cache, the ERCs that are not yet cached and their negations."""
        if new := [row for row in set(rows) if row.w and row.l and row not in self._satisfying]:
            for row, count in zip(new, self._counts([row] for row in new), strict=True):
                self._satisfying[row], self._satisfying[negate(row)] = count, self.viable - count

    def _counts(self, additions: Iterable[list[ERC]]) -> list[int]:
        """For each list of ERCs, the number of viable rankings that satisfy it."""
        checkpoint()
        sets = [self.hypothesis.rows + rows for rows in additions]
        return count_each(self.hypothesis.given.size, sets)


def _erc(violations: Violations, winner: int, loser: int) -> ERC:
    return ERC(*compare(np.asarray(violations[winner]), np.asarray([violations[loser]]))[0])
