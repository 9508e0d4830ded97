"""The contenders of Harmonic Grammar: the violation vectors that some weights prefer."""

from collections.abc import Iterable
from fractions import Fraction
from math import inf, lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray

from otsolve.encoding.linear import LinearProgram

_TOLERANCE = 1e-9
_WEIGHT_SCALE = 2**40


def harmonic_contenders(vectors: NDArray[Any], known: Iterable[int]) -> list[int]:
    """The rows, of distinct vectors, that win alone under some positive weights.

    ``known`` are some rows that do, such as the contenders of OT. A linear program seeks weights
    under which a row beats the contenders found so far, and the best row under those weights is
    a new one. A row is dropped only if, in exact arithmetic, it has at least the violations of a
    weighted average of contenders.

    >>> harmonic_contenders(np.array([[0, 3], [3, 0], [1, 1], [1, 2]]), known=[0, 1])
    [0, 1, 2]
    """
    found = list(known)
    vectors = (vectors - vectors.min(axis=0))[:, np.ptp(vectors, axis=0) > 0]
    size = vectors.shape[1]
    # The variables are the weights, and a penalty that no contender goes below.
    rows = np.column_stack([vectors, np.full(len(vectors), -1)])
    program = LinearProgram(np.zeros(size + 1), upper=[1] * size + [inf])
    program.add_rows(rows[found], lower=0)
    undecided = np.ones(len(vectors), bool)
    undecided[found] = False
    for row in np.argsort(vectors.sum(axis=1)).tolist():
        while undecided[row]:
            program.set_cost(rows[row])
            solution = program.minimize()
            assert solution is not None  # Zero meets every bound.
            if rows[row] @ solution < -_TOLERANCE:
                weights = np.rint(solution[:size].clip(0) * _WEIGHT_SCALE).astype(np.int64)
                penalties = vectors @ weights
                tied = np.flatnonzero(penalties == penalties.min())
                best = int(tied[np.lexsort(vectors[tied].T)[0]])
            else:
                undecided &= ~_bounded(vectors, found, program.duals())
                best = row
            if undecided[row]:  # If rounding leaves it in doubt, it stays.
                best = best if undecided[best] else row
                found.append(best)
                undecided[best] = False
                program.add_rows(rows[[best]], lower=0)
    return sorted(found)


def _bounded(vectors: NDArray[Any], found: list[int], shares: NDArray[Any]) -> NDArray[np.bool_]:
    """Which vectors have at least the average violations of ``found``, in about these shares."""
    used = np.flatnonzero(shares > _TOLERANCE)
    exact = [Fraction(share).limit_denominator(10**6) for share in shares[used] / shares.sum()]
    scale = lcm(*(share.denominator for share in exact))
    parts = [int(share * scale) for share in exact]
    if not 0 < sum(parts) < _WEIGHT_SCALE:
        return np.zeros(len(vectors), bool)
    return (vectors * sum(parts) >= parts @ vectors[np.array(found)[used]]).all(axis=1)
