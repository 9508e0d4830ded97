"""Find a minimal set of ERCs that no ranking satisfies."""

from otsolve.core.bits import mask_of, members
from otsolve.core.ercs import ERCSet
from otsolve.core.rcd import is_consistent, run_rcd


def minimal_conflict(ercs: ERCSet) -> ERCSet | None:
    """Return rows that are inconsistent though any fewer are not, or None if a ranking fits.

    Each row of the conflict is found by binary search, with RCD as the test.

    >>> minimal_conflict(ERCSet(["WLe", "eWL", "LWe"])).texts
    ('WLe', 'LWe')
    """
    outcome = run_rcd(ercs)
    if outcome.placed == ercs.constraints.everything:
        return None
    # Rows with few Ws go first, for a conflict that is short and easy to read.
    candidates = ercs.with_rows(ercs.rows[row] for row in members(outcome.live)).informative()
    order = sorted(range(len(candidates)), key=lambda row: candidates.rows[row].w.bit_count())
    needed = 0
    while is_consistent(candidates, needed):
        # The last row of the shortest inconsistent prefix belongs to every conflict within it.
        low, high = 0, len(order) - 1
        while low < high:
            middle = (low + high) // 2
            if is_consistent(candidates, needed | mask_of(order[: middle + 1])):
                low = middle + 1
            else:
                high = middle
        needed |= 1 << order[low]
        order = order[:low]
    return ercs.with_rows(candidates.rows[row] for row in members(needed))
