"""Why no ranking fits: a minimal set of rows that contradict each other."""

from otsolve.core.bits import mask_of, members
from otsolve.core.ercs import ERCSet
from otsolve.core.rcd import closure, is_consistent


def minimal_conflict(ercs: ERCSet) -> ERCSet | None:
    """Rows that no ranking satisfies together, though one does if any is dropped; or None.

    >>> minimal_conflict(ERCSet(["WLe", "eWL", "LWe"])).texts
    ('WLe', 'LWe')
    """
    stuck = closure(ercs)
    if stuck.placed == ercs.constraints.everything:
        return None
    # Rows with few marks go first, for a conflict that is short and easy to read.
    suspects = ercs.with_rows(ercs.rows[row] for row in members(stuck.live)).informative()
    order = sorted(range(len(suspects)), key=lambda row: suspects.rows[row].w.bit_count())
    needed = 0
    while is_consistent(suspects, needed):
        # The last row of the shortest inconsistent prefix belongs to every conflict within it.
        low, high = 0, len(order) - 1
        while low < high:
            middle = (low + high) // 2
            if is_consistent(suspects, needed | mask_of(order[: middle + 1])):
                low = middle + 1
            else:
                high = middle
        needed |= 1 << order[low]
        order = order[:low]
    return ercs.with_rows(suspects.rows[row] for row in members(needed))
