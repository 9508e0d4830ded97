"""Lossless compression of the winners of tableaux into a few ERCs, by the r-volume learner."""

from collections.abc import Iterable
from dataclasses import replace

from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.rcd import is_consistent
from otsolve.core.tableaux import Tableaux
from otsolve.formats.loading import Given, Source, load
from otsolve.learning.learners.rvolume_learner import RVolumeLearner
from otsolve.logic.entailment import negate
from otsolve.utils.errors import InputError


def compress(source: Source, *, given: Given = None) -> ERCSet:
    """Encode the winners of tableaux as at most log₂ k! ERCs, for k constraints.

    They are the rows that the r-volume learner stores in one pass, in that order.

    Parameters
    ----------
    source : Tableaux or path
        Each input must have a winner, and some ranking must give them all.
    given : optional
        Rankings known beforehand. Give the same to :func:`decompress`.

    Returns
    -------
    ERCSet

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
    return problem.given.with_rows(learner.hypothesis.rows[len(problem.given) :])


def decompress(source: Source, rows: Iterable[ERC | str], *, given: Given = None) -> Tableaux:
    """Recover the winners that :func:`compress` encoded.

    Parameters
    ----------
    source : Tableaux or path
        The tableaux that were compressed. Any winners marked in them are ignored.
    rows : iterable of ERC or str
        The result of :func:`compress`, in its order.
    given : optional
        The rankings that were given to :func:`compress`.

    Returns
    -------
    Tableaux
        With the winners marked. Candidates with equal violations win together.
    """
    problem = load(source, given=given)
    code = problem.given.with_rows(rows)
    mismatch = InputError("these rows are not the compression of these tableaux", file=problem.file)
    if not is_consistent(problem.given + code):
        raise mismatch
    learner, unread, tableaux = RVolumeLearner(problem.given), list(reversed(code.rows)), []
    for tableau in problem.tableaux:
        while (winner := learner.condorcet_winner(tableau.violations)) is None or (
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
