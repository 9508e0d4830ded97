"""Polynomials that let one element stand for a whole group of constraints.

Give each constraint a uniform random time between 0 and 1, earlier meaning higher ranked. The
r-volume is then the probability that every row holds. Suppose that the other rows depend on a
group of constraints only through one of them, its *representative*. The group can be replaced by
the density of that constraint's time, jointly with the group's own rows holding.

Two kinds of group qualify: identical columns, represented by whichever comes first, and a tree of
dominations attached to one constraint.
"""

from dataclasses import dataclass
from itertools import accumulate, zip_longest
from math import comb, factorial


@dataclass(frozen=True)
class Density:
    """The polynomial with terms ``ways[j]`` · tʲ/j! · (1 − t)ⁿ⁻ʲ/(n − j)!, where n is ``degree``.

    ``ways[j]`` counts the orders of n constraints in which j of them come before the time t. Here
    one constraint must precede another, which is true of one order of the two:

    >>> pair = (UNIFORM * UNIFORM.after()).after()
    >>> pair.degree, pair.ways
    (2, (1,))
    """

    degree: int
    ways: tuple[int, ...]

    @classmethod
    def first_of(cls, copies: int) -> "Density":
        """The density of the earliest time among ``copies`` constraints."""
        return cls(copies - 1, (factorial(copies),))

    def __mul__(self, other: "Density") -> "Density":
        degree = self.degree + other.degree
        ways = [0] * (len(self.ways) + len(other.ways) - 1)
        theirs = [(j, b) for j, b in enumerate(other.ways) if b]
        for i, a in enumerate(self.ways):
            for j, b in theirs if a else ():
                ways[i + j] += a * b * comb(i + j, i) * comb(degree - i - j, self.degree - i)
        return Density(degree, tuple(ways))

    def after(self) -> "Density":
        """The probability that the representative comes after t: the integral from t to 1."""
        return Density(self.degree + 1, tuple(accumulate(reversed(self.ways)))[::-1])

    def before(self) -> "Density":
        """The probability that the representative comes before t."""
        return self.reflected().after().reflected()

    def anywhere(self) -> "Density":
        """The integral from 0 to 1, a constant, written with the degree of the other two."""
        pairs = zip_longest(self.before().ways, self.after().ways, fillvalue=0)
        return Density(self.degree + 1, tuple(map(sum, pairs)))

    def reflected(self) -> "Density":
        """The polynomial with 1 − t in place of t."""
        leading_zeros = next(j for j, ways in enumerate(self.ways) if ways)
        padding = (0,) * (self.degree + 1 - len(self.ways))
        return Density(self.degree, padding + self.ways[leading_zeros:][::-1])

    def denominators(self) -> list[int]:
        """What each of ``ways`` is divided by, to give the coefficient of tʲ (1 − t)ⁿ⁻ʲ."""
        return [factorial(j) * factorial(self.degree - j) for j in range(len(self.ways))]


UNIFORM = Density.first_of(1)
"""The density of a single constraint."""
