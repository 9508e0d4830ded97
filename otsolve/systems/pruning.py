"""Pick the contenders among candidates whose violations are already counted."""

from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import ALL, CandidateSet
from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.rcd_columns import contending_rows
from otsolve.encoding.simplex_kernel import unweighted, winnable, working_integers
from otsolve.runtime.limits import checkpoint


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
    distinct, places = np.unique(violations, axis=0, return_inverse=True)
    if framework == "ot":
        kept = list(contending_rows(distinct, ERCSet((), Constraints.numbered(size))))
    else:
        kept = []
        for row, vector in enumerate(distinct):  # As they are sorted, none bounds an earlier one.
            checkpoint()
            if not (distinct[kept] <= vector).all(axis=1).any():
                kept.append(row)
        kept = list(compress(kept, harmonic_rows(distinct[kept])))
    return np.flatnonzero(np.isin(places, kept))
