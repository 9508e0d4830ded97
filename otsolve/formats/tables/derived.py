"""Find the columns that are worked out from the violations: harmony, probability and the like.

A candidate's harmony is the sum of its violations times the constraints' weights. A spreadsheet
for Maximum Entropy grammar goes on to its exponential, the sum Z of those, and a probability.
Titles vary, so these columns are known by their numbers, to within the rounding that they show.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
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
    shows_decimals: Sequence[bool] = ()
    """Whether each column is written to several decimal places, as in ``0.00``."""

    @cached_property
    def whole(self) -> NDArray[np.bool_]:
        """For each column, whether its numbers are whole, and not just rounded to ``0.00``."""
        whole = np.asarray((self.numbers == np.rint(self.numbers)).all(axis=0))
        if any(self.shows_decimals) and not all(self.shows_decimals):
            whole &= ~np.array(self.shows_decimals)
        return whole


def classify(table: NumericTable, declared: set[int]) -> Iterator[Verdict]:
    """Say from left to right what each column is. Those in ``declared`` are constraints.

    >>> numbers = np.array([[1, 0, 2.5, 0.198], [0, 1, 1.1, 0.802]])
    >>> table = NumericTable("ABXY", numbers, None, np.zeros(2, int), np.ones(2))
    >>> list(classify(table, set()))
    ['constraint', 'constraint', 'harmony', 'probability']
    """
    kept: list[int] = []
    is_past = False  # Whether a derived column has already followed the constraints.
    for column in range(len(table.titles)):
        verdict = (
            ("constraint" if column in declared else None)
            or _by_weights(table, column, kept, is_past)
            or _by_own_numbers(table, column, is_past)
            or _by_fitted_weights(table, column, kept, is_past)
        )
        if verdict == "constraint":
            kept.append(column)
        is_past |= bool(kept) and verdict != "constraint"
        yield verdict


def _is_suspect(title: str) -> bool:
    """Whether a title is one that derived columns often have."""
    return role_of(title) in ("derived", "frequency")


def _by_weights(table: NumericTable, column: int, kept: list[int], is_past: bool) -> Verdict | None:
    """The verdict that the file's own weights give, if it has any and they decide."""
    title, is_whole = table.titles[column], table.whole[column]
    if table.weights is None or (is_whole and suggests_constraint(title)):
        return None
    weighted = np.asarray(~np.isnan(table.weights).all(axis=0))
    later = [int(c) for c in np.flatnonzero(weighted & table.whole) if c > column]
    is_weighted = weighted[column] and not _is_suspect(title)
    if is_weighted and is_whole:
        return "constraint"
    rows = ~np.isnan(table.weights).all(axis=1)
    numbers, weights = table.numbers[rows], np.nan_to_num(table.weights[rows])
    for others in (kept, kept + later):
        if is_weighted_sum(numbers[:, column], numbers[:, others], weights[:, others]):
            return "harmony"
    exponential = np.exp(-np.abs((numbers[:, kept] * weights[:, kept]).sum(axis=1)))
    bound = _error_bound(numbers[:, column]) + 4 * _rounding(weights[:, kept]) * exponential
    if not is_whole and kept and np.all(np.abs(numbers[:, column] - exponential) <= bound):
        return "derived"
    if is_past and not later and not suggests_constraint(title):
        return "derived"
    return (
        "constraint"
        if is_weighted and np.any(weights[:, column] > 0) and not _is_computed(numbers[:, column])
        else None
    )


def _by_own_numbers(table: NumericTable, column: int, is_past: bool) -> Verdict | None:
    """The verdict that a column's title and numbers give, without those of the constraints."""
    title, numbers = table.titles[column], table.numbers[:, column]
    is_named, is_suspect = suggests_constraint(title), _is_suspect(title)
    if np.isnan(numbers).any():  # In a constraint's column, the reader will name the bad cell.
        is_count = np.any(numbers == np.rint(numbers)) and not _is_computed(np.nan_to_num(numbers))
        return "derived" if is_suspect or (is_past and not is_count) else "constraint"
    if is_named and not _is_computed(numbers):
        return "constraint"
    is_constant = not np.diff(numbers)[np.diff(table.tableau) == 0].any()
    if not table.whole[column]:
        if _is_probability(numbers, table.tableau):
            is_sure = is_past or is_suspect or (_is_computed(numbers) and not is_named)
            return "probability" if is_sure or folded(title) == "p" else "doubtful"
        is_sum = is_constant and _is_computed(numbers) and np.bincount(table.tableau).max() > 1
        return "derived" if is_past or (is_sum and not is_named) else None
    marks_winners = np.array_equal(numbers > 0, table.frequencies > 0)
    if is_suspect and (is_past or is_constant or marks_winners):
        return "derived"
    return None if numbers.any() or is_past else "constraint"


def _by_fitted_weights(table: NumericTable, column: int, kept: list[int], is_past: bool) -> Verdict:
    """The verdict from whether some weights would make this column the harmony."""
    title, numbers, is_whole = table.titles[column], table.numbers[:, column], table.whole[column]
    is_named, is_suspect = suggests_constraint(title), _is_suspect(title)
    # A constraint too may be called Harmony, or be the eighth of A, B, C and so on.
    is_lettered = len(title) == 1 and (title.upper() not in "HPZ" or "G" in table.titles)
    is_called_harmony = folded(title) in _HARMONY and not is_lettered
    later = [int(c) for c in np.flatnonzero(table.whole) if c > column]
    is_last = not any(suggests_constraint(table.titles[c]) for c in later) and len(later) < 4
    if is_whole and not (is_last or is_called_harmony or is_suspect or is_past):
        return "constraint"
    others = kept if is_last and kept else kept + later
    marks, shown = np.abs(table.numbers[:_ROWS_FITTED, others]), np.abs(numbers[:_ROWS_FITTED])
    exceeds = bool(np.all(shown >= marks.sum(axis=1))) and marks.any(axis=0).sum() > 1
    # Whole numbers fit by chance, so they must also be large, or have figures after them.
    is_plain = table.whole[column:].all() and not exceeds and shown.max() <= marks.max(initial=0)
    weights, spare_rows = (None, 0) if is_plain else _fit(shown, marks)
    if weights is not None:
        is_heavy = weights.max() > 1.01 and shown.max() > marks.max()
        is_overdetermined = spare_rows > 1 and np.count_nonzero(weights > 1e-6) > 1
        if _is_exponentiated(table, column) or (is_suspect and exceeds):
            return "harmony"
        if not is_whole and (is_called_harmony or is_suspect or is_overdetermined):
            return "doubtful" if is_named else "harmony"
        if is_called_harmony and (exceeds or is_heavy):
            return "harmony" if exceeds and is_heavy else "doubtful"
        if is_heavy and is_overdetermined and not is_lettered:
            return "doubtful"
        is_sum = exceeds and (is_heavy or not later)
        if (is_sum or not is_whole) and not is_named and not is_lettered:
            return "doubtful"
    is_padded = not is_whole and not np.any(numbers % 1)
    is_computed = _is_computed(numbers) and not is_named and not is_lettered
    if is_suspect or is_past or is_padded or is_computed:
        return "doubtful"
    # A harmony that is shown without decimals fits no weights exactly.
    is_large = shown.max() > (1 if is_called_harmony else 3) * marks.max(initial=1)
    could_be_rounded = is_large and is_last and not is_lettered and not is_named
    return (
        "doubtful" if could_be_rounded and _fit(shown, marks, 0.5)[0] is not None else "constraint"
    )


def _is_computed(numbers: Numbers) -> bool:
    """Whether some number is finer than the halves and quarters that one might type."""
    return bool(np.any(numbers % 0.25))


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


def _fit(column: Numbers, marks: Numbers, slack: float = 0) -> tuple[Numbers | None, int]:
    """Weights that give the column from the marks, if any do, by least squares.

    Also returns how many distinct rows there are beyond those that any column would fit.
    """
    if not marks.any() or np.isnan(marks).any():
        return None, 0
    weights, _, rank, _ = np.linalg.lstsq(marks, column)
    if (
        np.linalg.norm(marks @ weights - column)
        > np.linalg.norm(_error_bound(column) + slack) + 1e-6
    ):
        return None, 0
    return weights.astype(np.float64), len(np.unique(marks[marks.any(axis=1)], axis=0)) - int(rank)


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
