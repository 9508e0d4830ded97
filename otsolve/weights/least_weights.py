"""Harmonic Grammar: the least weights that give the observed winners, or a proof that none do.

Every weight is at least 1, every winner beats each rival by a margin of at least 1, and the sum
of the weights is least. That is a linear program (Potts, Pater, Jesney, Bhatt and Becker 2010).
"""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from math import gcd

import numpy as np

from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.problems import Problem
from otsolve.encoding.integers import Exact, as_integers, exact_product
from otsolve.encoding.linear import minimize
from otsolve.encoding.simplex import Vertex, requirements_of
from otsolve.grammars import HarmonicGrammar
from otsolve.utils.bits import members
from otsolve.utils.errors import CheckFailed, InputError, Stopped

# Exact pivots are slow on large problems, so there a floating-point solver guides them.
_MOST_ENTRIES_UNAIDED = 100_000
_PRICE_OF_MARGIN = 1e7


@dataclass(frozen=True)
class WeightConflict:
    """Winner–loser pairs that no weights satisfy together, though some do if any is dropped."""

    pairs: ERCSet
    """The pairs, with the signs of their differences."""
    differences: tuple[tuple[Fraction, ...], ...]
    """For each pair and constraint, the loser's violations less the winner's."""
    multipliers: tuple[int, ...]
    """With so many copies of each pair, no constraint favours the winners in all."""

    @property
    def totals(self) -> tuple[Fraction, ...]:
        """For each constraint, the sum of the multiplied differences. None is positive."""
        return tuple(np.array(self.multipliers, object) @ np.array(self.differences, object))


def binding(requirements: Exact) -> Exact:
    """The numbers of the rows that some weights from 1 up fail. Equal candidates ask nothing."""
    differences, ones = requirements[:, :-1], np.ones(requirements.shape[1], np.int64)
    is_short = (differences != 0).any(axis=1) & (exact_product(requirements, ones) < 0)
    return np.flatnonzero(is_short | (differences < 0).any(axis=1))


def given_differences(given: ERCSet) -> tuple[Exact, list[ERC]]:
    """A row for each given domination, which is taken to ask for the greater weight."""
    rows = []
    for erc, origin in zip(given, given.origins, strict=True):
        if erc.l and erc.w.bit_count() > 1:
            raise InputError(
                f"in Harmonic Grammar a given A >> B makes A the heavier, so the either/or "
                f"ranking {origin!r} cannot be given"
            )
        rows += [ERC(erc.w, 1 << low, origin) for low in members(erc.l)]
    signs = [[(row.w >> c & 1) - (row.l >> c & 1) for c in range(given.size)] for row in rows]
    return np.array(signs, np.int64).reshape(len(rows), given.size), rows


def least_weights(problem: Problem) -> HarmonicGrammar | WeightConflict:
    """The least weights that give the winners, or a minimal conflict. Either is checked exactly.

    Examples
    --------
    >>> from otsolve.formats.loading import load
    >>> print(least_weights(load({"in": {"☞ a": {"A": 2}, "b": {"B": 1}}})))
    A = 1, B = 3
    """
    table, observations = problem.observed_table, problem.observations
    if problem.has_hidden_structure:
        raise InputError(
            "otsolve cannot solve Harmonic Grammar with hidden structure; mark one parse of each "
            "observed form as its winner",
            file=problem.file,
        )
    marks, scale = as_integers(table.violations)
    winners = table.starts[:-1] + np.array([each.winner for each in observations], np.int64)
    differences, given = given_differences(problem.given)
    observed = requirements_of(marks - marks[winners[table.input_of]], scale)
    requirements = np.concatenate([observed, requirements_of(differences, 1)])
    numbers = binding(requirements)
    distinct = dict(
        zip(map(tuple, requirements[numbers[::-1]].tolist()), numbers[::-1], strict=True)
    )
    numbers = np.array(sorted(distinct.values()), np.int64)
    likely, lightest = _likely_tight(requirements[numbers])
    numbers = np.concatenate([numbers[likely], numbers])
    start, rows = Vertex.start(len(problem.constraints)), requirements[numbers]
    tight = rows[: len(likely)]
    vertex = Vertex.near(tight, lightest).impose(tight) if likely else start
    if (vertex := vertex.impose(rows)).feasible:
        _check_least(vertex, rows)
        return HarmonicGrammar(vertex.weights, problem.constraints)

    def pair(row: int) -> ERC:
        if row >= len(table):
            return given[row - len(table)]
        each = observations[input := table.input_of[row]]
        loser = row - table.starts[input]
        return each.ercs()[loser - (loser > each.winner)]

    multipliers = _minimal(vertex.refutation(rows), rows, start)
    chosen = rows[list(multipliers)].tolist()
    times = [n * -row[-1] for n, row in zip(multipliers.values(), chosen, strict=True)]
    conflict = WeightConflict(
        problem.given.with_rows(pair(numbers[row]) for row in multipliers),
        tuple(tuple(Fraction(entry, -row[-1]) for entry in row[:-1]) for row in chosen),
        tuple(n // gcd(*times) for n in times),
    )
    if min(conflict.multipliers) < 1 or max(conflict.totals) > 0:
        raise CheckFailed("the pairs found do not show that no weights fit")
    return conflict


def _likely_tight(rows: Exact) -> tuple[list[int], list[int]]:
    """For a large problem, the rows and the weights of 1 that decide it in floating point."""
    with suppress(OverflowError, Stopped):
        if rows.size > _MOST_ENTRIES_UNAIDED:
            # The variables are the weights less 1, and one that pays dearly to shrink the margins.
            matrix = np.column_stack([rows[:, :-1], -rows[:, -1]]).astype(float)
            cost = np.append(np.ones(rows.shape[1] - 1), _PRICE_OF_MARGIN)
            lower = -rows.astype(float).sum(axis=1)
            if found := minimize(cost, np.inf, matrix, lower, np.full(len(rows), np.inf)):
                return found.tight, found.bounded
    return [], []


def _minimal(multipliers: dict[int, int], rows: Exact, start: Vertex) -> dict[int, int]:
    """Shrink a refutation until each of its rows is needed."""
    for dropped in list(multipliers):
        if dropped in multipliers:
            rest = [row for row in multipliers if row != dropped]
            if not (vertex := start.impose(rows[rest])).feasible:
                multipliers = {rest[row]: n for row, n in vertex.refutation(rows[rest]).items()}
    return multipliers


def _check_least(vertex: Vertex, rows: Exact) -> None:
    """Check that the weights meet every row, and that a dual solution bounds their sum."""
    weights, duals = vertex.weights, vertex.duals(rows)
    fits = min(weights, default=1) >= 1 and (exact_product(rows, vertex.vectors[-1]) >= 0).all()
    combined = np.zeros(rows.shape[1], object)
    for row, multiplier in duals.items():
        if row < 0:
            combined[~row] += multiplier
            combined[-1] -= multiplier
        else:
            combined += multiplier * rows[row].astype(object)
    is_bound = combined.tolist() == [1] * len(weights) + [-sum(weights)]
    if not (fits and is_bound and min(duals.values(), default=0) >= 0):
        raise CheckFailed("the weights found are not the least that fit")
