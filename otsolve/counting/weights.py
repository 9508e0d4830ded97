"""Groups of constraints that the rest of an ERC set sees through one of their members.

Give each constraint a uniform time between 0 and 1, earlier meaning higher, so that the
r-volume is a probability. A group then enters the count only as a polynomial: the density of
its visible member's time, with the group's own rows satisfied. Identical columns form such a
group, seen through the first of them, and so does a tree that hangs from one constraint.
"""

from dataclasses import dataclass
from itertools import accumulate, zip_longest
from math import comb, factorial


@dataclass(frozen=True)
class Weight:
    """The polynomial with terms ``ways[j]`` · tʲ/j! · (1 − t)ⁿ⁻ʲ/(n − j)!, where n is ``degree``.

    ``ways[j]`` counts the orders of n constraints in which j of them come before the time t.

    >>> pair = (Weight.first_of(1) * Weight.first_of(1).after()).after()
    >>> pair.degree, pair.ways
    (2, (1,))
    """

    degree: int
    ways: tuple[int, ...]

    @classmethod
    def first_of(cls, copies: int) -> "Weight":
        """The density of the first of so many constraints."""
        return cls(copies - 1, (factorial(copies),))

    def __mul__(self, other: "Weight") -> "Weight":
        degree = self.degree + other.degree
        ways = [0] * (len(self.ways) + len(other.ways) - 1)
        theirs = [(j, b) for j, b in enumerate(other.ways) if b]
        for i, a in enumerate(self.ways):
            for j, b in theirs if a else ():
                ways[i + j] += a * b * comb(i + j, i) * comb(degree - i - j, self.degree - i)
        return Weight(degree, tuple(ways))

    def after(self) -> "Weight":
        """The chance that the visible member comes after t: the integral from t to 1."""
        return Weight(self.degree + 1, tuple(accumulate(reversed(self.ways)))[::-1])

    def before(self) -> "Weight":
        return self.mirrored().after().mirrored()

    def anywhere(self) -> "Weight":
        pairs = zip_longest(self.before().ways, self.after().ways, fillvalue=0)
        return Weight(self.degree + 1, tuple(map(sum, pairs)))

    def mirrored(self) -> "Weight":
        """The same with time reversed."""
        leading_zeros = next(j for j, ways in enumerate(self.ways) if ways)
        padding = (0,) * (self.degree + 1 - len(self.ways))
        return Weight(self.degree, padding + self.ways[leading_zeros:][::-1])

    def denominators(self) -> list[int]:
        return [factorial(j) * factorial(self.degree - j) for j in range(len(self.ways))]


PLAIN = Weight.first_of(1)
