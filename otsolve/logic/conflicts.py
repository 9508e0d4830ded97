"""Find a minimal set of ERCs that no ranking satisfies."""

from bisect import bisect_left

from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rcd import is_consistent, run_rcd
from otsolve.logic.analyses import AnalysisSearch
from otsolve.logic.overt_conflicts import OvertDiagnosis
from otsolve.utils.bits import members


def conflict_of(problem: Problem) -> ERCSet | None:
    """Return a minimal conflict, or None. With hidden structure it is one of overt forms."""
    if not problem.choices:
        return minimal_conflict(problem.certain)
    if AnalysisSearch(problem).first:
        return None
    return minimal_conflict(problem.given) or OvertDiagnosis(problem).conflict()


def minimal_conflict(ercs: ERCSet) -> ERCSet | None:
    """Return rows that are inconsistent though any fewer are not, or None if a ranking fits.

    Each row of the conflict is found by binary search, with RCD as the test.

    >>> minimal_conflict(ERCSet(["WLe", "eWL", "LWe"])).texts
    ('WLe', 'LWe')
    """
    outcome = run_rcd(ercs)
    if outcome.placed == ercs.constraints.everything:
        return None
    live = dict.fromkeys(ercs.rows[row] for row in members(outcome.live) if ercs.rows[row].l)
    # Rows with few Ws go first, for a conflict that is short and easy to read.
    ordered = ercs.with_rows(sorted(live, key=lambda row: row.w.bit_count()))
    needed, last = 0, len(ordered)

    def prefix_conflicts(last: int) -> bool:
        return not is_consistent(ordered, needed | (2 << last) - 1)

    while is_consistent(ordered, needed):
        # The last row of the shortest inconsistent prefix belongs to every conflict within it.
        last = bisect_left(range(last), True, key=prefix_conflicts)
        needed |= 1 << last
    conflict = {ordered.rows[row] for row in members(needed)}
    return ercs.with_rows(filter(conflict.__contains__, live))
