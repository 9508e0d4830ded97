"""Setting aside the constraints that no row marks, which leave an r-volume as it is."""

from otsolve.core.bits import transpose
from otsolve.core.ercs import ERC, ERCSet


def without_idle_columns(ercs: ERCSet) -> ERCSet:
    """The rows over only the constraints that one of them marks.

    >>> without_idle_columns(ERCSet(["WeeL", "eeWL"])).texts
    ('WeL', 'eWL')
    """
    marked = [c for c in range(ercs.size) if ercs.w_rows[c] | ercs.l_rows[c]]
    ws, ls = (
        transpose([side[c] for c in marked], len(ercs)) for side in (ercs.w_rows, ercs.l_rows)
    )
    return ERCSet(map(ERC, ws, ls), [ercs.constraints[c] for c in marked])
