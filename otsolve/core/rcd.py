"""Recursive Constraint Demotion (RCD), which decides consistency and entailment.

RCD builds a ranking from the top (Tesar and Smolensky 1998). An ERC is *live* until one of its Ws
is placed. Each round places every constraint that no live ERC marks L. The ERCs are consistent
exactly if all the constraints get placed. Sets of rows and of constraints are ints, so one AND
tests a whole column.

RCD is written three ways, each for its own use:

- This module gives the strata. Use it unless it is too slow.
- ``rcd_columns`` gives only what stays unplaced, for asking thousands of times about one set of
  rows with some left out.
- ``rcd_kernels`` has the same steps on arrays, for compiled code. The kernel in
  ``logic.basis_kernel`` also makes 64 runs at once, in the bits of a word.

Two kernels cannot call these, as they never hold the ERCs by column: ``languages.enumeration``
keeps a stack of rows, and ``systems.contender_kernels`` works on the violations themselves.
"""

from collections.abc import Iterable
from typing import NamedTuple

from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import Ranking
from otsolve.utils.bits import members


class RCDOutcome(NamedTuple):
    """The outcome of RCD."""

    rounds: tuple[int, ...]
    """The constraints placed in each round."""
    placed: int
    """The constraints placed in any round."""
    live: int
    """The rows that no placed W satisfies."""


def all_rows(ercs: ERCSet) -> int:
    """Return the set of all the rows."""
    return (1 << len(ercs)) - 1


def run_rcd(ercs: ERCSet, allowed: int | None = None, live: int | None = None) -> RCDOutcome:
    """Run RCD, placing only ``allowed`` constraints and heeding only the rows ``live``.

    By default all constraints are allowed and all rows are live.

    >>> run_rcd(ERCSet(["WLe", "eWL"])).rounds
    (1, 2, 4)
    """
    w_rows, l_rows = ercs.w_rows, ercs.l_rows
    waiting: Iterable[int] = range(ercs.size) if allowed is None else members(allowed)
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
            return RCDOutcome(tuple(rounds), sum(rounds), live)
        rounds.append(free)
        live &= ~satisfied
        waiting = blocked


def rcd_strata(ercs: ERCSet) -> Ranking:
    """Return the ranking that RCD gives for ERCs that are known to be consistent."""
    return Ranking(run_rcd(ercs).rounds, ercs.constraints)


def is_consistent(ercs: ERCSet, live: int | None = None) -> bool:
    """Return whether some ranking satisfies the rows ``live``, by default all."""
    return run_rcd(ercs, live=live).placed == ercs.constraints.everything
