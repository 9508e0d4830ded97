"""Lossless compression of the winners of tableaux into a few ERCs, by the r-volume learner."""

from collections.abc import Iterable
from dataclasses import replace

from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rcd import is_consistent
from otsolve.core.tableaux import Tableaux
from otsolve.learning.learners.rvolume_learner import RVolumeLearner
from otsolve.logic.entailment import negate
from otsolve.utils.errors import InputError


def encode_winners(problem: Problem) -> ERCSet:
    """The rows that the r-volume learner stores in one pass over the tableaux."""
    if not is_consistent(problem.ercs):
        raise InputError("no ranking gives all these winners", file=problem.file)
    learner = RVolumeLearner(problem.given)
    winners = {each.position: each.winner for each in problem.observations}
    for position, tableau in enumerate(problem.tableaux):
        if (winner := winners.get(position)) is None:
            raise InputError(f"{tableau.input!r} has no winner to compress", file=problem.file)
        learner.update(tableau.violations, winner, winner)
    return problem.given.with_rows(learner.hypothesis.rows[len(problem.given) :])


def decode_winners(problem: Problem, rows: Iterable[ERC | str]) -> Tableaux:
    """The tableaux, marked with the winners from which the learner would store these rows."""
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
