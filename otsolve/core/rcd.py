"""The closure that decides consistency and entailment: Recursive Constraint Demotion.

Starting from nothing, keep placing every allowed constraint that no unsatisfied row marks L
(Tesar and Smolensky 1998). Sets of rows are ints too, so one AND tests a whole column.
"""

from typing import NamedTuple

from otsolve.core.bits import members
from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import Ranking


class Closure(NamedTuple):
    rounds: tuple[int, ...]
    """The constraints placed in each round."""
    placed: int
    live: int
    """The rows that no placed W satisfies."""


def all_rows(ercs: ERCSet) -> int:
    return (1 << len(ercs)) - 1


def closure(ercs: ERCSet, allowed: int | None = None, live: int | None = None) -> Closure:
    """Place what can be placed of ``allowed`` under the rows ``live``; by default, all of each.

    >>> closure(ERCSet(["WLe", "eWL"])).rounds
    (1, 2, 4)
    """
    w_rows, l_rows = ercs.w_rows, ercs.l_rows
    waiting = list(range(ercs.size) if allowed is None else members(allowed))
    live = all_rows(ercs) if live is None else live
    rounds: list[int] = []
    while True:
        free = satisfied = 0
        blocked = []
        for constraint in waiting:
            if l_rows[constraint] & live:
                blocked.append(constraint)
            else:
                free |= 1 << constraint
                satisfied |= w_rows[constraint]
        if not free:
            return Closure(tuple(rounds), sum(rounds), live)
        rounds.append(free)
        live &= ~satisfied
        waiting = blocked


def rcd_strata(ercs: ERCSet) -> Ranking:
    """The closure's rounds as a ranking, for rows that are known to be consistent."""
    return Ranking(closure(ercs).rounds, ercs.constraints)


def is_consistent(ercs: ERCSet, live: int | None = None) -> bool:
    """Whether some ranking satisfies the rows ``live``, by default all."""
    return closure(ercs, live=live).placed == ercs.constraints.everything
