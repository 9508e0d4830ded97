"""Pick the contenders among candidates whose violations are already counted."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from otsolve.core.errors import InputError
from otsolve.core.tableaux import Framework
from otsolve.core.threads import StopFlag, run_in_thread, stop_flag
from otsolve.systems.harmonic import harmonic_contenders
from otsolve.systems.kernels import KEEP_OT_CONTENDERS, KEEP_UNBOUNDED_BY_PAIRS, MOST_MARKS, prune

_ROWS_WORTH_A_THREAD = 10_000
_NEVER = stop_flag()


def stoppable(call: Callable[[StopFlag], Any], rows: int) -> Any:
    """Call a kernel, so that a limit or Ctrl-C can stop it if it has many rows."""
    return run_in_thread(call) if rows > _ROWS_WORTH_A_THREAD else call(_NEVER)


def contender_rows(violations: NDArray[Any], framework: Framework) -> NDArray[np.int64]:
    """The rows that some ranking lets win, or some weights for ``"hg"``, or all for ``"maxent"``.

    >>> violations = np.array([[0, 3], [3, 0], [1, 1], [0, 3], [2, 2]])
    >>> contender_rows(violations, "ot").tolist(), contender_rows(violations, "hg").tolist()
    ([0, 1, 3], [0, 1, 2, 3])
    """
    rows, size = violations.shape
    if framework == "maxent" or rows < 2:
        return np.arange(rows)
    ranks = violations
    if violations.dtype.kind == "f" or not 0 <= violations.min() <= violations.max() <= MOST_MARKS:
        ranks = np.column_stack([np.unique(c, return_inverse=True)[1] for c in violations.T])
        if ranks.max() > MOST_MARKS:
            raise InputError(f"a constraint has more than the limit of {MOST_MARKS:,} values")
    counts = np.zeros((rows, -(-size // 4) * 4), np.uint16)
    counts[:, :size] = ranks
    packed, one_group = counts.view(np.uint64), np.zeros(rows, np.int64)
    ranked = stoppable(partial(prune, packed, one_group, 1, KEEP_OT_CONTENDERS), rows)
    if framework == "ot":
        return np.flatnonzero(ranked >= 0)
    firsts = stoppable(partial(prune, packed, one_group, 1, KEEP_UNBOUNDED_BY_PAIRS), rows)
    distinct = np.flatnonzero(firsts == np.arange(rows))
    known = np.flatnonzero(ranked[distinct] >= 0)
    if len(known) < len(distinct):
        distinct = distinct[harmonic_contenders(violations[distinct], known.tolist())]
    return np.flatnonzero(np.isin(firsts, distinct))
