"""The role of each column of numbers: the frequencies, a constraint, or derived from the others.

A column starts with all three roles, and each of ``RULES`` that applies to it narrows them, unless
that would leave none. A column that ends with more than one is refused.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from otsolve.formats import cells
from otsolve.formats.grids import ROWS_SAMPLED, column_cells
from otsolve.formats.labels import folded
from otsolve.formats.tables import harmony, titles
from otsolve.formats.tables.rows import HeadedTable
from otsolve.utils.arrays import Floats
from otsolve.utils.errors import InputError
from otsolve.utils.options import option

FREQUENCY, CONSTRAINT, DERIVED = "frequency", "constraint", "ignore"
_READINGS = {
    FREQUENCY: "the frequencies",
    CONSTRAINT: "a constraint",
    DERIVED: "a figure worked out from the others",
}
_ROWS_FITTED = 1000
_DECIMALS = re.compile(r"-?\d*[.,]\d{2,}")
_WEIGHT_IN_TITLE = re.compile(r"^w(?:eight(?:ed)?)?[ *×]+|[ *×]+(?:w|weight|weighted)$", re.I)


class NumericColumns:
    """The columns of numbers of one table, each with its role.

    ``tableau`` has the number of each candidate's tableau.
    """

    def __init__(self, table: HeadedTable, tableau: NDArray[np.int_], has_hands: bool) -> None:
        self.table, self.tableau, self.has_hands = table, tableau, has_hands
        rows = [table.header, *table.candidates]
        self.positions = [c for c in table.columns.numeric if any(row.cell(c) for row in rows)]
        self.values = table.numbers(self.positions, cells.violations)
        self.columns = [
            NumericColumn(self, c, table.header.cell(c), own, table.chosen.get(c))
            for c, own in zip(self.positions, self.values.T, strict=True)
        ]
        self._assign_roles()

    def having(self, role: str) -> list["NumericColumn"]:
        return [column for column in self.columns if column.role == role]

    def release(self) -> None:
        """Break the reference cycles among the columns, so that the cells are freed at once."""
        for column in self.columns:
            vars(column).clear()

    def _assign_roles(self) -> None:
        """Settle the columns from left to right, or refuse the first that stays in doubt."""
        for place, column in enumerate(self.columns):
            for product in _products(self.columns[:place], self.columns[place:]):
                product.role = product.role or DERIVED
            roles = {column.role} if column.role else set(_READINGS)
            for applies, allowed in RULES:
                if len(roles) > 1 and roles & allowed and applies(column):
                    roles &= allowed
            if CONSTRAINT in roles and not column.title:
                row = next(row for row in self.table.candidates if row.cell(column.position))
                raise InputError(
                    f"{row.cell(column.position)[:40]!r} stands under no constraint's name; to "
                    f"leave the column out, say {option('ignore', column.position + 1)}",
                    row=row.number,
                    column=column.position + 1,
                )
            if len(roles) > 1:
                left = [role for role in _READINGS if role in roles]
                readings = " or ".join(_READINGS[role] for role in left)
                raise titles.ambiguous(self.table.header, column.position, readings, *left)
            (column.role,) = roles


@dataclass(eq=False)
class NumericColumn:
    """A column of numbers, with the facts about it that the rules ask for."""

    group: NumericColumns
    position: int
    title: str
    values: NDArray[Any]
    """Integers or floats. NaN stands for a cell that is no count, such as ``20%``."""
    role: str | None

    # Its place.

    @cached_property
    def earlier(self) -> list["NumericColumn"]:
        return [c for c in self.group.columns if c.position < self.position]

    @cached_property
    def later(self) -> list["NumericColumn"]:
        return [c for c in self.group.columns if c.position > self.position]

    @property
    def is_first(self) -> bool:
        """Whether it is the first column of numbers to the right of the candidates."""
        output = self.group.table.columns.output
        return self.position > output and all(c.position < output for c in self.earlier)

    @cached_property
    def follows_derived(self) -> bool:
        """Whether a derived column stands between it and the first constraint."""
        roles = [c.role for c in self.earlier]
        return CONSTRAINT in roles and DERIVED in roles[roles.index(CONSTRAINT) :]

    @property
    def precedes_parses(self) -> bool:
        columns = self.group.table.columns
        return columns.output < self.position < (columns.hidden or 0)

    # Its title.

    @cached_property
    def has_constraint_name(self) -> bool:
        """Whether its title is the usual kind of name for a constraint, or one of A, B, C."""
        title, others = self.title, {c.title for c in self.group.columns}
        is_letter = len(title) == 1 and title.isalpha() and not titles.suggests_frequency(title)
        is_in_series = is_letter and any(chr(ord(title) + step) in others for step in (-1, 1))
        return is_in_series or titles.suggests_constraint(title)

    @cached_property
    def is_titled_as_derived(self) -> bool:
        return titles.role_of(self.title) in ("derived", "frequency")

    @property
    def is_titled_as_harmony(self) -> bool:
        return folded(self.title) in ("h", "harmony")

    @property
    def is_titled_as_frequency(self) -> bool:
        """Whether its title marks frequencies.

        After the constraints, ``prob`` and ``observed`` may head a model's predictions. There they
        count only if the table has no decimals and no hands.
        """
        if folded(self.title) not in ("prob", "probability", "observed") or self.is_first:
            return titles.role_of(self.title) == "frequency"
        return all(c.is_whole for c in self.group.columns) and not self.group.has_hands

    # Its cells.

    @cached_property
    def numbers(self) -> Floats:
        return self.values.astype(np.float64)

    @cached_property
    def sample(self) -> set[str]:
        return set(column_cells(self.group.table.candidates[:ROWS_SAMPLED], self.position)) - {""}

    @cached_property
    def has_stars(self) -> bool:
        return any(cells.is_mark(cell) for cell in self.sample if "*" in cell)

    @cached_property
    def has_fixed_decimals(self) -> bool:
        """Whether it is written as ``0.00`` is, and lacks a weight or differs so from another."""
        padded = (any(map(_DECIMALS.fullmatch, c.sample)) for c in self.group.columns if c.sample)
        is_padded = any(map(_DECIMALS.fullmatch, self.sample))
        return is_padded and (self.lacks_weight or not all(padded))

    @cached_property
    def is_whole(self) -> bool:
        has_integers = self.values.dtype.kind != "f" or not np.any(self.values % 1)
        return has_integers and not self.has_fixed_decimals

    @cached_property
    def has_fine_fractions(self) -> bool:
        """Whether it has a number that is no multiple of 0.25, and so was hardly typed by hand."""
        return not self.is_whole and bool(np.any(self.numbers % 0.25 > 0))

    @property
    def looks_computed(self) -> bool:
        return self.has_fine_fractions or self.has_fixed_decimals

    @cached_property
    def is_probability(self) -> bool:
        if any(cell.endswith("%") for cell in self.sample):
            return True
        return not self.is_whole and harmony.is_probability(self.numbers, self.group.tableau)

    @cached_property
    def largest(self) -> float:
        return float(np.abs(self.numbers).max())

    @cached_property
    def is_large(self) -> bool:
        """Whether it has a number from 10 up that is over twice any in the other whole columns."""
        others = [c for c in self.group.columns if c is not self and c.is_whole]
        largest = max((c.largest for c in others), default=0)
        return bool(self.numbers.max() > max(9, 2 * largest))

    @cached_property
    def has_one_per_tableau(self) -> bool:
        """Whether it has a single 1 in each tableau, as a column of winners does."""
        sums = np.bincount(self.group.tableau, self.numbers)
        return self.is_whole and self.numbers.min() == 0 and bool(np.all(sums == 1))

    # Its relation to the weights.

    @cached_property
    def weight(self) -> float | None:
        values = next(iter(self.group.table.values.values()), {})
        row = values.get("weights") or values.get("numbers")
        return cells.value_of(row.cell(self.position)) if row else None

    @property
    def lacks_weight(self) -> bool:
        return self.weight is None and any(c.weight is not None for c in self.group.columns)

    @cached_property
    def terms(self) -> list["NumericColumn"]:
        """The columns of violations that it would be the weighted sum of, were it the harmony."""
        before = [c for c in self.earlier if c.role == CONSTRAINT]
        after = [c for c in self.later if c.is_whole and not c.is_titled_as_derived]
        return before + after if not before or any(c.has_constraint_name for c in after) else before

    def _with_terms(self, rows: slice) -> tuple[Floats, Floats]:
        """Its numbers in these rows, and the matrix of the ``terms`` in the same rows."""
        found = np.nan_to_num(np.column_stack([c.numbers[rows] for c in (self, *self.terms)]))
        return found[:, 0], found[:, 1:]

    @cached_property
    def is_weighted_sum(self) -> bool:
        """Whether it is the violations times the table's first row of weights, summed."""
        weights = np.array([c.weight or 0.0 for c in self.terms])
        start, stop, *_ = *self.group.table.values, _ROWS_FITTED, _ROWS_FITTED
        return any(weights) and harmony.is_weighted_sum(
            *self._with_terms(slice(start, stop)), weights
        )

    @property
    def is_titled_as_product(self) -> bool:
        """Whether it is a multiple of one constraint, under a title such as ``Max*w``."""
        name = _WEIGHT_IN_TITLE.sub("", self.title)
        return name != self.title and any(
            c.title == name and harmony.is_multiple(self.numbers, c.numbers) for c in self.earlier
        )

    @cached_property
    def is_weighted_copy(self) -> bool:
        """Whether it has no weight, and is one constraint's violations times that one's weight."""
        return self.weight is None and any(
            np.allclose(np.abs(self.numbers), np.abs(c.weight * c.numbers), atol=0.01)
            for c in self.earlier
            if c.weight and c.weight != 1 and self.numbers.any()
        )

    def _gives_probabilities(self) -> bool:
        """Whether a later column can be computed from it, as probabilities are from harmonies."""
        tableau, own = self.group.tableau, self.numbers
        # Any column that is constant within each tableau would give equal probabilities.
        varies = bool(np.diff(own)[np.diff(tableau) == 0].any())
        return varies and any(harmony.is_exponential(c.numbers, own, tableau) for c in self.later)

    @cached_property
    def harmony_evidence(self) -> int:
        """How surely it is a weighted sum of the violations: 0 not, 1 perhaps, 2 surely."""
        if self.is_weighted_sum:
            is_like_constraint = self.has_constraint_name or self.weight is not None
            return 1 if self.is_whole and is_like_constraint else 2
        if self.is_weighted_copy:
            return 1
        shown, marks = map(np.abs, self._with_terms(slice(_ROWS_FITTED)))
        is_titled = self.is_titled_as_derived or self.is_titled_as_harmony
        exceeds = np.all(shown >= marks.sum(axis=1)) and marks.any(axis=0).sum() > 1
        excess = shown.max() / marks.max(initial=1)
        # A harmony that is shown without decimals fits no weights exactly.
        is_rounded = self.is_whole and excess > (1 if is_titled else 2)
        spare = harmony.confirming_rows(shown, marks, 0.5 * is_rounded)
        if spare is None:
            return 0
        if self.has_constraint_name:
            return int(spare > 1)
        if not self.is_first and self._gives_probabilities():
            return 2 if exceeds or not self.is_whole else 1
        if self.is_whole:
            is_sure = is_titled and exceeds and excess > 1 and spare > 0
            if is_titled or exceeds or excess > 2:
                return 2 if is_sure else 1
            # No weight is negative, so a harmony of 0 leaves none to the constraints violated.
            weighted = marks[:, ~marks[shown == 0].any(axis=0)]
            fits = harmony.confirming_rows(shown, weighted, 0) is not None
            return int(excess > 1 and spare > 1 and fits)
        is_sure = (is_titled and self.has_fine_fractions) or (spare > 1 and exceeds)
        return 2 if is_sure and not self.is_probability else 1


def _products(earlier: list[NumericColumn], rest: list[NumericColumn]) -> list[NumericColumn]:
    """The next columns, if they repeat all the constraints by name, each times some weight.

    One such column alone proves nothing: a true constraint may well count twice what another does.
    """
    constraints = [column for column in earlier if column.role == CONSTRAINT]
    pairs = list(zip(constraints, rest, strict=False))
    if not 1 < len(pairs) == len(constraints) or any(
        own.title.casefold() not in column.title.casefold() for own, column in pairs
    ):
        return []
    is_scaled = any(0 < c.largest != own.largest for own, c in pairs)
    are_multiples = all(harmony.is_multiple(c.numbers, own.numbers) for own, c in pairs)
    return rest[: len(pairs)] if is_scaled and are_multiples else []


def _could_be_frequencies(column: NumericColumn) -> bool:
    """Whether a column whose title does not say so could hold the frequencies or winners."""
    group, layout = column.group, column.group.table.columns
    is_unlike_violations = column.is_large or column.is_probability
    if layout.start not in (c.position for c in group.columns):
        return False  # They have their own column, which is empty.
    if any(c.is_titled_as_frequency for c in column.later):
        return False
    if group.has_hands:
        return column.is_first and is_unlike_violations
    if column.follows_derived and not column.is_whole:
        return folded(column.title) == "observed"
    if column.is_first and layout.input is not None:
        return True
    is_likely = (
        is_unlike_violations
        or titles.suggests_frequency(column.title)
        or any(map(cells.is_winner_mark, column.sample))
        or (column.has_one_per_tableau and (group.tableau.any() or _others_are_named(column)))
    )
    return column.is_probability or (is_likely and (column.is_first or not column.later))


def _holds_frequencies(column: NumericColumn) -> bool:
    """Whether a column that could hold the frequencies differs enough from a constraint."""
    is_suggested = titles.suggests_frequency(column.title)
    if not column.is_whole and all(map(cells.is_winner_mark, column.sample)):
        return True
    if not column.is_first:
        return is_suggested and column.is_whole and column.is_large
    if column.is_large or column.is_probability:
        is_harmony = column.harmony_evidence and column.is_titled_as_harmony
        return is_suggested or not (column.group.has_hands or is_harmony)
    others_have_capitals = not any(c.title.islower() for c in column.later if c.is_whole)
    is_set_apart = (
        column.lacks_weight
        or any(c.has_stars for c in column.group.columns)
        or (column.title.islower() and others_have_capitals)
        or (not column.is_whole and any(c.is_whole for c in column.later))
    )
    is_likely = is_suggested or column.has_one_per_tableau
    return column.precedes_parses or (is_likely and is_set_apart) or _marks_winners(column)


def _others_are_named(column: NumericColumn) -> bool:
    others = (c for c in column.group.columns if c is not column and c.is_whole)
    return all(c.has_constraint_name or c.has_stars for c in others)


def _marks_winners(column: NumericColumn) -> bool:
    """Whether the column looks like winners' marks and not violations.

    It must have a single 1 in each of three tableaux or more, on candidates that no rival
    harmonically bounds and that violate two constraints or more. The other columns must have the
    usual names of constraints.
    """
    tableau, others = column.group.tableau, [c for c in column.later if c.is_whole]
    if not column.has_one_per_tableau or tableau.max() < 2 or not _others_are_named(column):
        return False
    marks = np.abs([c.numbers for c in others]).reshape(-1, len(tableau)).T
    rows = np.flatnonzero(column.numbers)
    winners = marks[rows[np.argsort(tableau[rows])]]
    is_bounded = np.all(marks <= winners[tableau], axis=1) & (column.numbers == 0)
    return bool(winners.any(axis=0).sum() > 1 and not is_bounded.any())


def _is_no_constraint(column: NumericColumn) -> bool:
    """Whether a column is surely no constraint, as one of predicted probabilities is not."""
    if column.follows_derived:
        return column.is_titled_as_derived or column.lacks_weight or not column.is_whole
    if column.has_constraint_name:
        return False
    if column.looks_computed or np.isnan(column.numbers).all():
        is_beside = column.lacks_weight or column.precedes_parses
        return column.is_titled_as_derived or column.is_probability or is_beside
    winners = [c.numbers > 0 for c in column.group.having(FREQUENCY)]
    return column.is_titled_as_derived and np.array_equal([column.numbers > 0], winners)


def _could_be_derived(column: NumericColumn) -> bool:
    """Whether anything suggests that a column is computed from the others."""
    return (
        column.position < column.group.table.columns.output
        or column.is_titled_as_derived
        or column.follows_derived
        or column.is_probability
        or (column.looks_computed and not column.has_constraint_name)
        or column.harmony_evidence > 0
    )


def _is_named_constraint(column: NumericColumn) -> bool:
    """Whether a column has a constraint's kind of name, and numbers that could be violations."""
    is_product = column.lacks_weight and (column.is_weighted_sum or column.is_weighted_copy)
    return column.has_constraint_name and not column.has_fine_fractions and not is_product


def _is_otsoft_constraint(column: NumericColumn) -> bool:
    """Whether a column has small counts in OTSoft's layout, which has no place for a harmony."""
    table = column.group.table
    if table.values or not table.abbreviations.cell(column.position) or column.is_first:
        return False
    is_titled = column.is_titled_as_derived or column.is_titled_as_harmony
    return column.is_whole and not is_titled and column.largest < 10


def _has_own_weight(column: NumericColumn) -> bool:
    """Whether a column has a weight, and not a total that merely stands in the row of weights."""
    if column.weight is None or column.looks_computed:
        return False
    return not (column.is_titled_as_derived or column.follows_derived or column.is_weighted_sum)


RULES: list[tuple[Callable[[NumericColumn], bool], set[str]]] = [
    (lambda c: c.has_stars, {CONSTRAINT}),
    (lambda c: bool(c.group.having(FREQUENCY)), {CONSTRAINT, DERIVED}),
    (lambda c: c.is_titled_as_frequency or (c.is_first and not c.title), {FREQUENCY}),
    (lambda c: c.weight is None and c.is_titled_as_product, {DERIVED}),
    (_is_named_constraint, {CONSTRAINT}),
    (lambda c: _has_own_weight(c) or _is_otsoft_constraint(c), {CONSTRAINT}),
    (lambda c: c.harmony_evidence == 2, {DERIVED}),
    (lambda c: c.has_constraint_name or not _could_be_frequencies(c), {CONSTRAINT, DERIVED}),
    (_holds_frequencies, {FREQUENCY}),
    (_is_no_constraint, {FREQUENCY, DERIVED}),
    (lambda c: not _could_be_derived(c), {FREQUENCY, CONSTRAINT}),
]
"""When each rule applies, and the roles that it allows. ``docs/tables.md`` has them in order."""
