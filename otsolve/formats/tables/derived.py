"""Find the columns that are worked out from the violations: harmony, probability and the like.

A candidate's harmony is the sum of its violations times the constraints' weights. A spreadsheet
for Maximum Entropy grammar goes on to its exponential, the sum Z of those, and a probability.
Titles vary, so these columns are known by their numbers, to within the rounding that they show.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from otsolve.formats.labels import folded
from otsolve.formats.tables.titles import role_of, suggests_constraint

Numbers = NDArray[np.float64]
Verdict = Literal["constraint", "harmony", "probability", "derived", "doubtful"]

_ROWS_FITTED = 1000
_HARMONY = ("h", "harmony")


@dataclass(frozen=True)
class NumericTable:
    """The numeric columns of some tableaux, with a row for each candidate."""

    titles: Sequence[str]
    numbers: Numbers
    """NaN stands for a cell that is no number of violations, such as ``20%``."""
    weights: Numbers | None
    """The weight that applies to each cell, or NaN; None if the file has no weights."""
    tableau: NDArray[np.int_]
    """The number of each row's tableau."""
    frequencies: Numbers


def classify(table: NumericTable, declared: set[int]) -> Iterator[Verdict]:
    """Say from left to right what each column is. Those in ``declared`` are constraints.

    >>> numbers = np.array([[1, 0, 2.5, 0.198], [0, 1, 1.1, 0.802]])
    >>> table = NumericTable("ABXY", numbers, None, np.zeros(2, int), np.ones(2))
    >>> list(classify(table, set()))
    ['constraint', 'constraint', 'harmony', 'probability']
    """
    whole = (table.numbers == np.rint(table.numbers)).all(axis=0)
    kept: list[int] = []
    is_past_harmony = False
    for column in range(len(table.titles)):
        verdict: Verdict = "constraint"
        if column not in declared:
            verdict = _verdict(table, column, kept, whole, is_past_harmony)
        if verdict == "constraint":
            kept.append(column)
        is_past_harmony |= bool(kept) and verdict != "constraint"
        yield verdict


def _verdict(
    table: NumericTable, column: int, kept: list[int], whole: NDArray[np.bool_], is_past: bool
) -> Verdict:
    title, numbers = table.titles[column], table.numbers[:, column]
    is_named = suggests_constraint(title)
    is_suspect = role_of(title) in ("derived", "frequency")
    if folded(title) in _HARMONY and "G" not in table.titles:  # Not just the eighth of A, B, C.
        is_harmony = True
    else:
        is_harmony = False
    if table.weights is not None:
        weighted = ~np.isnan(table.weights).all(axis=0)
        if weighted[column] and (whole[column] or not is_past) and not is_suspect:
            if whole[column] or not _has_weighted_sum(table, column, kept):
                return "constraint"
        later = [c for c in np.flatnonzero(weighted & whole) if c > column]
        if not (is_named and whole[column]) and _has_weighted_sum(table, column, kept + later):
            return "harmony"
        if is_past and not later and not (is_named and whole[column]):
            return "derived"
    if whole[column] and (is_named or not numbers.any()) and not is_suspect:
        return "constraint"
    if np.isnan(numbers).any():
        return "derived" if (is_past or is_suspect) and not is_named else "constraint"
    if not whole[column] and _is_probability(numbers, table.tableau):
        return "doubtful" if is_named and not is_past else "probability"
    if is_past and not whole[column]:
        return "doubtful" if is_named and not np.any(numbers % 0.25) else "derived"
    is_constant = not np.diff(numbers)[np.diff(table.tableau) == 0].any()
    if is_suspect and (is_constant or np.array_equal(numbers > 0, table.frequencies > 0)):
        return "derived"
    if is_past and is_suspect:
        return "derived"
    later_titles = [table.titles[c] for c in np.flatnonzero(whole) if c > column]
    is_last = all(role_of(t) or folded(t) in (*_HARMONY, "p", "z") for t in later_titles)
    if whole[column] and not (is_last or is_harmony or is_suspect or is_past):
        return "constraint"
    others = kept + [c for c in np.flatnonzero(whole) if c > column and not is_last]
    marks, shown = np.abs(table.numbers[:_ROWS_FITTED, others]), np.abs(numbers[:_ROWS_FITTED])
    weights, spare_rows = _fit(shown, marks)
    is_letter = len(title) == 1 and title.upper() not in "HPZ"
    if weights is not None:
        is_exponentiated = _is_exponentiated(table, column)
        # Whole numbers fit by chance, and Max may well be the sum of Max-C and Max-V.
        exceeds = bool(np.all(shown >= marks.sum(axis=1))) and marks.any(axis=0).sum() > 1
        is_heavy = weights.max() > 1.01 and shown.max() > marks.max()
        is_fitted = spare_rows > 1 and np.count_nonzero(weights > 1e-6) > 1
        if not whole[column] and (is_exponentiated or is_harmony or is_suspect or is_fitted):
            return "doubtful" if is_named and not is_exponentiated else "harmony"
        if is_exponentiated or (is_harmony and exceeds and is_heavy) or (is_suspect and exceeds):
            return "harmony"
        if is_harmony and (exceeds or is_heavy):
            return "doubtful"
        if (
            not is_named
            and not is_letter
            and (not whole[column] or exceeds or (is_heavy and is_fitted))
        ):
            return "doubtful"
    if is_constant and not whole[column] and not is_named and not is_letter:
        return "derived"
    looks_computed = bool(np.any(numbers % 0.25)) and not is_named and not is_letter
    is_rounded = is_harmony and shown.max() > 2 * marks.max(initial=0) and is_last
    return "doubtful" if is_suspect or is_past or looks_computed or is_rounded else "constraint"


def _rounding(numbers: Numbers) -> float:
    """Half a unit in the last decimal place that these numbers show; 0 if they are whole."""
    places = next((p for p in range(7) if np.allclose(numbers, numbers.round(p), 0, 1e-12)), 7)
    return 0.5 * 10.0**-places if places else 0.0


def _error_bound(numbers: Numbers) -> Numbers:
    """How far rounding may have moved each number, whether to decimal or significant places."""
    rounding = _rounding(numbers)
    return rounding + 1e-9 + np.abs(numbers) * (0.004 if rounding else 0.0)


def is_weighted_sum(column: Numbers, marks: Numbers, weights: Numbers) -> bool:
    """Whether a column is the marks times the weights, in either sign and after rounding.

    >>> is_weighted_sum(np.array([-2.46, -2.2]), np.array([[1, 0], [0, 2]]), np.array([2.5, 1.1]))
    True
    """
    total, rounding = (marks * weights).sum(axis=1), _rounding(weights)
    bound = _error_bound(column) + rounding * np.abs(marks).sum(axis=1)
    if rounding and not _rounding(column):
        bound += 0.5
    return bool(column.any()) and any(np.all(np.abs(column - s * total) <= bound) for s in (1, -1))


def _has_weighted_sum(table: NumericTable, column: int, others: list[int]) -> bool:
    assert table.weights is not None
    rows = ~np.isnan(table.weights).all(axis=1)
    marks, weights = table.numbers[rows][:, others], table.weights[rows][:, others]
    return is_weighted_sum(table.numbers[rows, column], marks, np.nan_to_num(weights))


def _fit(column: Numbers, marks: Numbers) -> tuple[Numbers | None, int]:
    """Weights that give the column from the marks, if any do, by least squares.

    Also returns how many distinct rows there are beyond those that any column would fit.
    """
    if not marks.any() or np.isnan(marks).any():
        return None, 0
    weights, _, rank, _ = np.linalg.lstsq(marks, column)
    if np.linalg.norm(marks @ weights - column) > np.linalg.norm(_error_bound(column)) + 1e-6:
        return None, 0
    return weights, len(np.unique(marks[marks.any(axis=1)], axis=0)) - int(rank)


def _is_probability(numbers: Numbers, tableau: NDArray[np.int_]) -> bool:
    """Whether a column sums to 1 or 100, over each tableau that it covers or over them all."""
    for groups in (tableau, np.zeros_like(tableau)):
        sums, bounds = np.bincount(groups, numbers), np.bincount(groups, _error_bound(numbers))
        if any(np.all((np.abs(sums - one) <= bounds) | (sums == 0)) for one in (1, 100)):
            return bool(numbers.min() >= 0)
    return False


def _is_exponentiated(table: NumericTable, column: int) -> bool:
    """Whether a later column is the exponential of this one, or the probability that it gives."""
    harmony = table.numbers[:, column]
    exponential = np.exp(-np.minimum(np.abs(harmony), 700))
    probability = exponential / np.bincount(table.tableau, exponential)[table.tableau]
    return any(
        np.all(np.abs(later - due) <= _error_bound(later) + 2 * _rounding(harmony) * due)
        for later in table.numbers[:, column + 1 :].T
        if np.any(later % 1 > 0)
        for due in (exponential, probability)
    )
