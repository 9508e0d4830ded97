"""The dual simplex method in integers, for the least weights that meet linear requirements.

A *requirement* is a row ``[*a, -m]`` that stands for ``a @ weights >= m``. Nothing is rounded,
so neither huge counts nor nearly equal rows can give a false answer. More requirements can be
imposed on a solution, which then moves on from where it is.
"""

from fractions import Fraction
from math import lcm
from typing import NamedTuple, Self

import numpy as np

from otsolve.encoding.integers import Exact, as_integers, exact_product, largest
from otsolve.runtime.limits import checkpoint

_SAFE_FACTOR = 2**30


class Vertex(NamedTuple):
    """The least weights, from 1 up, for the requirements imposed so far.

    Of several with the least sum, it is the one with the lightest first constraint, then second,
    and so on. That lexicographic rule also keeps the method from cycling [1]_.

    Examples
    --------
    >>> requirements = np.array([[1, -2, -1], [-1, 1, -1]])
    >>> vertex = Vertex.start(2).impose(requirements[:1])
    >>> vertex.weights
    (Fraction(3, 1), Fraction(1, 1))
    >>> vertex.impose(requirements).refutation(requirements)
    {0: 1, 1: 1}

    References
    ----------
    .. [1] George Dantzig, Alex Orden and Philip Wolfe (1955). The generalized simplex method for
       minimizing a linear form under linear inequality restraints.
    """

    vectors: Exact
    """For each tight requirement, the direction that loosens it alone, followed by 0. The last
    row is the point itself: the weights' numerators, followed by their denominator."""
    tight: tuple[int, ...]
    """The row number of each tight requirement; ``~c`` for the bound on constraint ``c``."""
    unmet: int | None = None
    """If no weights meet the requirements, the number of one that contradicts the tight ones."""

    @classmethod
    def start(cls, size: int) -> Self:
        """Every weight at 1."""
        vectors = np.eye(size + 1, dtype=np.int64)
        vectors[-1] = 1
        return cls(vectors, tuple(~c for c in range(size)))

    @property
    def feasible(self) -> bool:
        return self.unmet is None

    @property
    def weights(self) -> tuple[Fraction, ...]:
        *numerators, denominator = self.vectors[-1].tolist()
        return tuple(Fraction(numerator, denominator) for numerator in numerators)

    def impose(self, requirements: Exact) -> "Vertex":
        """The vertex for these requirements, which must begin with those imposed before."""
        vertex = self
        while vertex.feasible and len(requirements):
            point = vertex.vectors[-1]
            if point[lightest := int(point.argmin())] < point[-1]:
                vertex = vertex._pivot(_bound(lightest, len(self.tight)), ~lightest)
                continue
            slack = exact_product(requirements, point)
            if slack[worst := int(slack.argmin())] >= 0:
                break
            checkpoint("Finding the least weights")
            vertex = vertex._pivot(requirements[worst], worst)
        return vertex

    def _pivot(self, row: Exact, number: int) -> "Vertex":
        """Move along the cheapest direction that helps an unmet row, until the row is tight."""
        gains = exact_product(self.vectors, row)
        if not len(helpful := (gains > 0).nonzero()[0]):
            return self._replace(unmet=number)
        vectors, gains = _with_room(self.vectors, gains)
        pivot = helpful[_cheapest(vectors[helpful], gains[helpful].tolist())]
        return self._exchange(vectors, gains, pivot, number)

    def _exchange(self, vectors: Exact, gains: Exact, pivot: int, number: int) -> "Vertex":
        """Make a row tight in place of another. It changes ``vectors`` and their ``gains``."""
        gain, gains[pivot] = gains[pivot], 0
        if gain < 0:
            gain, vectors[pivot] = -gain, -vectors[pivot]
        changed = gains.nonzero()[0]
        moved = gain * vectors[changed] - gains[changed, None] * vectors[pivot]
        vectors[changed] = moved // np.gcd.reduce(moved, axis=1)[:, None]
        return Vertex(vectors, (*self.tight[:pivot], number, *self.tight[pivot + 1 :]))

    @classmethod
    def near(cls, rows: Exact, lightest: list[int]) -> "Vertex":
        """A start from a guess at the rows that will be tight and the weights that will be 1.

        From a good guess, the method needs few pivots. If loosening one of those requirements would
        give a lesser sum, the guess is of no use, and this is the usual start.
        """
        size = rows.shape[1] - 1
        vertex, spare = cls.start(size), np.isin(range(size), lightest, invert=True)
        for number, row in enumerate(rows):
            checkpoint("Finding the least weights")
            gains = exact_product(vertex.vectors, row)
            for pivot in np.flatnonzero(spare & (gains[:-1] != 0))[:1].tolist():
                vertex = vertex._exchange(*_with_room(vertex.vectors, gains), pivot, number)
                spare[pivot] = False
        while (costs := vertex.vectors[:-1].astype(object).sum(axis=1)).min(initial=0) >= 0:
            # A direction that keeps the sum must not lighten the first weight that it changes.
            level = np.flatnonzero(costs == 0).tolist()
            firsts = {j: int(vertex.vectors[j].nonzero()[0][0]) for j in level}
            if not (wrong := [(j, c) for j, c in firsts.items() if vertex.vectors[j, c] < 0]):
                return vertex
            pivot, c = wrong[0]
            gains = exact_product(vertex.vectors, _bound(c, size))
            vertex = vertex._exchange(*_with_room(vertex.vectors, gains), pivot, ~c)
        return cls.start(size)

    def duals(self, requirements: Exact) -> dict[int, Fraction]:
        """Multipliers under which the tight requirements add up to a bound on the weights' sum."""
        return self._in_terms_of_tight(requirements, [1] * len(self.tight) + [0])

    def refutation(self, requirements: Exact) -> dict[int, int]:
        """If infeasible, whole multipliers under which some rows add up to no positive entry."""
        assert self.unmet is not None
        unmet = _bound(~self.unmet, len(self.tight)) if self.unmet < 0 else requirements[self.unmet]
        terms = self._in_terms_of_tight(requirements, (-unmet).tolist()) | {self.unmet: Fraction(1)}
        scale = lcm(*(each.denominator for each in terms.values()))
        return {row: int(terms[row] * scale) for row in sorted(terms) if row >= 0}

    def _in_terms_of_tight(self, requirements: Exact, target: list[int]) -> dict[int, Fraction]:
        directions = self.vectors[:-1].astype(object)
        amounts = directions @ np.array(target, object)
        return {
            row: Fraction(amount, direction[~row] if row < 0 else direction @ requirements[row])
            for row, direction, amount in zip(self.tight, directions, amounts, strict=True)
            if amount
        }


def requirements_of(differences: Exact, margin: int) -> Exact:
    """The rows that ask for each weighted sum of differences to reach the margin."""
    return np.column_stack([differences, np.repeat(as_integers([-margin])[0], len(differences))])


def _bound(constraint: int, size: int) -> Exact:
    """The requirement that a weight is at least 1."""
    row = np.zeros(size + 1, np.int64)
    row[constraint], row[-1] = 1, -1
    return row


def _with_room(vectors: Exact, gains: Exact) -> tuple[Exact, Exact]:
    """Copies in a type that holds their products."""
    is_large = vectors.dtype == object or max(largest(vectors), largest(gains)) >= _SAFE_FACTOR
    kind = object if is_large else np.int64
    return vectors.astype(kind), gains.astype(kind)


def _cheapest(directions: Exact, gains: list[int]) -> int:
    """The direction with the least sum for a unit of gain; of several, the least as a list."""
    costs, best = directions.sum(axis=1).tolist(), 0
    for rival in range(1, len(gains)):
        excess = costs[rival] * gains[best] - costs[best] * gains[rival]
        if not excess:
            differences = directions[rival] * gains[best] - directions[best] * gains[rival]
            excess = differences[differences.nonzero()[0][0]]
        if excess < 0:
            best = rival
    return best
