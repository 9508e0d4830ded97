"""Pick the contenders among candidates whose violations are already counted."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import ALL, CandidateSet
from otsolve.encoding.simplex_kernel import unweighted, winnable, working_integers
from otsolve.runtime.threads import run_in_thread, stop_flag
from otsolve.systems.contender_kernels import FIRSTS, MOST_MARKS, SCRATCH_ROWS, Scratch, prune
from otsolve.utils.errors import InputError

_ROWS_WORTH_A_THREAD = 10_000
_NEVER = stop_flag()


def stoppable(kernel: Callable[..., Any], arguments: tuple[Any, ...], rows: int) -> Any:
    """Call a kernel, so that a limit or Ctrl-C can stop it if it has many rows."""
    if rows > _ROWS_WORTH_A_THREAD:
        return run_in_thread(partial(kernel, *arguments))
    return kernel(*arguments, _NEVER)


def room_for_strata(words: int) -> NDArray[np.uint64]:
    """The array ``free`` that the kernels need, for vectors of so many words."""
    return np.empty((4 * words + 1, words), np.uint64)


def harmonic_rows(violations: NDArray[Any]) -> NDArray[np.bool_]:
    """Which rows some weights let win. Equal rows must be adjacent, and none bound another."""
    is_first = np.ones(len(violations), bool)
    is_first[1:] = (violations[1:] != violations[:-1]).any(axis=1)
    distinct = violations[is_first]
    if len(distinct) < 3:
        return np.ones(len(violations), bool)
    marks, _ = working_integers(distinct[:, np.ptp(distinct, axis=0) > 0])
    wins = np.zeros(len(marks), bool)
    wins[[row for row, _ in winnable(marks, 1, unweighted(marks.shape[1]))]] = True
    return wins[is_first.cumsum() - 1]


def contender_rows(violations: NDArray[Any], framework: CandidateSet) -> NDArray[np.int64]:
    """The rows that some ranking lets win, or some weights for ``"hg"``, or else ``ALL``.

    >>> violations = np.array([[0, 3], [3, 0], [1, 1], [0, 3], [2, 2]])
    >>> contender_rows(violations, "ot").tolist(), contender_rows(violations, "hg").tolist()
    ([0, 1, 3], [0, 1, 2, 3])
    """
    rows, size = violations.shape
    if framework == ALL or rows < 2:
        return np.arange(rows)
    ranks = violations
    if violations.dtype.kind == "f" or not 0 <= violations.min() <= violations.max() <= MOST_MARKS:
        ranks = np.column_stack([np.unique(c, return_inverse=True)[1] for c in violations.T])
        if ranks.max() > MOST_MARKS:
            raise InputError(f"a constraint has more than the limit of {MOST_MARKS:,} values")
    counts = np.zeros((rows, -(-size // 4) * 4), np.uint16)
    counts[:, :size] = ranks
    vectors, room = counts.view(np.uint64), np.zeros((SCRATCH_ROWS, rows), np.int64)
    scratch = Scratch(room_for_strata(vectors.shape[1]), np.empty(1, np.int64), room)
    stoppable(prune, (vectors, framework == "ot", scratch), rows)
    firsts = room[FIRSTS]
    if framework == "ot":
        return np.flatnonzero(firsts >= 0)
    distinct = np.flatnonzero(firsts == np.arange(rows))
    return np.flatnonzero(np.isin(firsts, distinct[harmonic_rows(violations[distinct])]))
