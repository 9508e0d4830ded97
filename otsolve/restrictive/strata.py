"""Turn an order of the faithfulness constraints into strata whose refinements are all as good."""

from collections.abc import Iterable

from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import Ranking
from otsolve.core.rcd import run_rcd
from otsolve.utils.bits import members


def stratify(ercs: ERCSet, order: Iterable[int]) -> Ranking:
    """Keep the Fs of a fitting ``order`` in turn, and place every M as early as it can go.

    The order may end once every M is free. No stratum mixes the two classes, so all refinements
    have one μ_PT, which is at most the order's; and they all fit.

    >>> print(stratify(ERCSet(["WeL"], ["Max", "Dep", "NoCoda"]), [0, 1, 2]))
    Max >> NoCoda >> Dep
    """
    constraints, l_rows = ercs.constraints, ercs.l_rows
    top = run_rcd(ercs, constraints.markedness)
    levels, live, rest = list(top.rounds), top.live, constraints.everything & ~top.placed
    # The rows that hold back each M. Thousands of Ms may share a few such sets.
    blockers = {l_rows[m] for m in members(rest & constraints.markedness)}
    block, unsatisfied = 0, live
    for f in order:
        if not (rest & constraints.faithfulness) >> f & 1:
            continue
        block |= 1 << f
        unsatisfied &= ~ercs.w_rows[f]
        if all(rows & unsatisfied for rows in blockers):
            continue
        for allowed in (block, rest & constraints.markedness):
            step = run_rcd(ercs, allowed, live)
            levels += step.rounds
            live, rest = step.live, rest & ~step.placed
        blockers = {rows for rows in blockers if rows & live}
        block, unsatisfied = block & rest, unsatisfied & live  # An F may wait for a later one.
    return Ranking((*levels, *run_rcd(ercs, rest, live).rounds), constraints)
