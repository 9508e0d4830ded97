"""The r-volume learner, and the compression of a language that it gives."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.errors import InputError
from otsolve.core.limits import checkpoint
from otsolve.core.rcd import is_consistent
from otsolve.core.tableaux import Tableaux
from otsolve.counting.batches import count_each
from otsolve.formats.loading import Given, Source, load
from otsolve.learning.batches import Batch, Indices, Violations
from otsolve.learning.knowledge import Support, erc_of
from otsolve.learning.predictors import ConstantSampling, comparison, contending
from otsolve.logic.entailment import negate


class RVolumeLearner(ConstantSampling[Support]):
    """Predicts the first candidate that no other beats under most of the viable rankings.

    Each row that it stores rules out at least half of those rankings, so it stores at most
    log₂ k! rows and makes no more mistakes. Where the candidates beat each other in a circle,
    it predicts the first with the largest conditional volume.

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

    patience = 1

    def __init__(self, given: ERCSet, rng: np.random.Generator | None = None) -> None:
        super().__init__(Support(given), rng or np.random.default_rng(0))
        (self.viable,) = self._counts([[]])
        """The number of rankings that satisfy its rows."""
        self._support: dict[ERC, int] = {}
        self._choices: dict[bytes, int] = {}

    def update(self, violations: Violations, winner: int, guess: int) -> None:
        """Store one row at a time, and reassess, until the winner is the favourite."""
        while True:
            rival = self.favourite(violations)
            if rival is None:
                rival = self._stronger(violations, winner, range(len(violations)))
            assert rival is not None  # In a circle, something beats every candidate.
            row = _erc(violations, winner, rival)
            if not row.w | row.l:
                return
            self.store(row)

    def store(self, row: ERC) -> None:
        if not (viable := self._supporting(row)):
            raise InputError("no ranking gives this winner together with the earlier ones")
        self.viable = viable
        self.knowledge.add(row)
        self._support, self._choices = {}, {}

    def favourite(self, violations: Violations) -> int | None:
        """The first candidate that holds its own against every other, if there is one."""
        rivals = list(range(len(violations)))
        for candidate in range(len(violations)):
            stronger = self._stronger(violations, candidate, rivals)
            if stronger is None:
                return candidate
            # What beat this candidate is likely to beat the next.
            rivals.insert(0, rivals.pop(rivals.index(stronger)))
        return None

    def _guess(self, batch: Batch) -> Indices:
        distinct, places = batch.distinct()
        tableaux = [(violations.tobytes(), violations) for violations in distinct]
        new = {key: violations for key, violations in tableaux if key not in self._choices}
        self._count_support(_erc(violations, 0, 1) for violations in new.values())
        self._choices.update((key, self._choice(violations)) for key, violations in new.items())
        return np.array([self._choices[key] for key, _ in tableaux])[places]

    def _choice(self, violations: Violations) -> int:
        if (favourite := self.favourite(violations)) is not None:
            return favourite
        rows = contending(violations)
        counts = self._counts([_erc(violations, row, other) for other in rows] for row in rows)
        return rows[counts.index(max(counts))]

    def _stronger(self, violations: Violations, row: int, rivals: Iterable[int]) -> int | None:
        for rival in rivals:
            if rival != row and 2 * self._supporting(_erc(violations, row, rival)) < self.viable:
                return rival
        return None

    def _supporting(self, row: ERC) -> int:
        """The number of viable rankings that satisfy the row."""
        if not row.l or not row.w:
            return 0 if row.l else self.viable
        self._count_support([row])
        return self._support[row]

    def _count_support(self, rows: Iterable[ERC]) -> None:
        if new := [row for row in set(rows) if row.w and row.l and row not in self._support]:
            for row, count in zip(new, self._counts([row] for row in new), strict=True):
                self._support[row], self._support[negate(row)] = count, self.viable - count

    def _counts(self, additions: Iterable[list[ERC]]) -> list[int]:
        checkpoint()
        sets = [self.knowledge.rows + rows for rows in additions]
        return count_each(self.knowledge.given.size, sets)


def _erc(violations: Violations, winner: int, loser: int) -> ERC:
    return erc_of(comparison(violations, winner, loser))


def compress(source: Source, *, given: Given = None) -> ERCSet:
    """At most log₂ k! rows from which :func:`decompress` recovers every winner of the tableaux.

    They are the rows that the r-volume learner stores in one pass, in that order.

    Parameters
    ----------
    source : Tableaux or path
        Each input must have a winner, and some ranking must give them all.
    given : optional
        Rankings known beforehand. Give the same to :func:`decompress`.

    Examples
    --------
    >>> from otsolve import Tableau
    >>> marks = [[0, 0, 1], [1, 1, 0]]
    >>> data = Tableaux([Tableau("x", "ab", marks, [0, 1])], "ABC")
    >>> compress(data).texts
    ('LLW',)
    >>> decompress(Tableaux([Tableau("x", "ab", marks)], "ABC"), ["LLW"])[0].observed
    (1,)

    References
    ----------
    Riggle (2010), "Sampling Rankings", footnote 4.
    """
    problem = load(source, given=given)
    if not is_consistent(problem.ercs):
        raise InputError("no ranking gives all these winners", file=problem.file)
    learner = RVolumeLearner(problem.given)
    winners = {each.position: each.winner for each in problem.observations}
    for position, tableau in enumerate(problem.tableaux):
        if (winner := winners.get(position)) is None:
            raise InputError(f"{tableau.input!r} has no winner to compress", file=problem.file)
        learner.update(tableau.violations, winner, winner)
    return problem.given.with_rows(learner.knowledge.rows[len(problem.given) :])


def decompress(source: Source, rows: Iterable[ERC | str], *, given: Given = None) -> Tableaux:
    """The tableaux with the winners that :func:`compress` turned into these rows.

    Winners already marked play no part. Candidates with equal violations win together.
    """
    problem = load(source, given=given)
    code = problem.given.with_rows(rows)
    mismatch = InputError("these rows are not the compression of these tableaux", file=problem.file)
    if not is_consistent(problem.given + code):
        raise mismatch
    learner, unread, tableaux = RVolumeLearner(problem.given), list(reversed(code.rows)), []
    for tableau in problem.tableaux:
        while (winner := learner.favourite(tableau.violations)) is None or (
            unread and negate(unread[-1]) in tableau.ercs(winner)
        ):
            if not unread:
                raise mismatch
            learner.store(unread.pop())
        wins = (tableau.violations == tableau.violations[winner]).all(axis=1)
        tableaux.append(replace(tableau, frequencies=wins))
    if unread:
        raise mismatch
    return replace(problem.tableaux, tableaux=tuple(tableaux))
