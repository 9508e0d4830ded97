"""The arithmetic that shows a column to be a harmony or a probability, to within its rounding.

A candidate's harmony is the sum of its violations times the constraints' weights. A spreadsheet
for Maximum Entropy grammar goes on to its exponential, the sum Z of those, and a probability.
"""

import numpy as np
from numpy.typing import NDArray

from otsolve.utils.arrays import Floats


def _rounding(numbers: Floats) -> float:
    """Half a unit in the last decimal place that these numbers show; 0 if they are whole."""
    places = next((p for p in range(7) if np.allclose(numbers, numbers.round(p), 0, 1e-12)), 7)
    return 0.5 * 10.0**-places if places else 0.0


def _error_bound(numbers: Floats) -> Floats:
    """How far rounding may have moved each number, whether to decimal or significant places."""
    rounding = _rounding(numbers)
    return rounding + 1e-9 + np.abs(numbers) * (0.004 if rounding else 0.0)


def is_weighted_sum(column: Floats, marks: Floats, weights: Floats) -> bool:
    """Whether a column is the marks times the weights, in either sign.

    >>> is_weighted_sum(np.array([-2.46, -2.2]), np.array([[1, 0], [0, 2]]), np.array([2.5, 1.1]))
    True
    """
    total, rounding = (marks * weights).sum(axis=1), _rounding(weights)
    bound = _error_bound(column) + rounding * np.abs(marks).sum(axis=1)
    if rounding and not _rounding(column):
        bound += 0.5
    return bool(column.any()) and any(np.all(np.abs(column - s * total) <= bound) for s in (1, -1))


def is_multiple(column: Floats, marks: Floats) -> bool:
    """Whether a column is one constraint's marks times some weight.

    >>> [is_multiple(np.array(c), np.array([0, 1, 3])) for c in ([0, 0.33, 1], [0, 1, 2])]
    [True, False]
    """
    most = np.abs(marks).argmax()
    weight = column[most] / (marks[most] or 1)
    return bool(np.all(np.abs(column - weight * marks) <= 2 * _error_bound(column)))


def confirming_rows(column: Floats, marks: Floats, slack: float) -> int | None:
    """How many rows confirm that a column is a weighted sum of the marks, or None.

    With k independent constraints, some weights fit any k rows. Only further distinct rows count.

    >>> marks = np.array([[1, 0], [0, 1], [1, 1]])
    >>> [confirming_rows(np.array(column), marks, 0) for column in ([3, 2, 5], [3, 2, 4])]
    [1, None]
    """
    if not marks.any() or not column.any():
        return None
    weights, _, rank, _ = np.linalg.lstsq(marks, column)
    error = np.linalg.norm(marks @ weights - column)
    if error > np.linalg.norm(_error_bound(column) + slack) + 1e-6:
        return None
    return len(np.unique(marks[marks.any(axis=1)], axis=0)) - int(rank)


def is_probability(column: Floats, tableau: NDArray[np.int_]) -> bool:
    """Whether a column sums to 1 or 100, over each tableau that it covers or over them all."""
    for groups in (tableau, np.zeros_like(tableau)):
        sums, bounds = np.bincount(groups, column), np.bincount(groups, _error_bound(column))
        if any(np.all((np.abs(sums - one) <= bounds) | (sums == 0)) for one in (1, 100)):
            return bool(column.min() >= 0)
    return False


def is_exponential(column: Floats, harmony: Floats, tableau: NDArray[np.int_]) -> bool:
    """Whether a column is the exponential of a harmony, or the probability that it gives."""
    exponential = np.exp(-np.minimum(np.abs(harmony), 700))
    probability = exponential / np.bincount(tableau, exponential)[tableau]
    return bool(np.any(column % 1)) and any(
        np.all(np.abs(column - due) <= _error_bound(column) + 2 * _rounding(harmony) * due)
        for due in (exponential, probability)
    )
