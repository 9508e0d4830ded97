"""Two counts of how high a ranking puts faithfulness (F) relative to markedness (M).

μ_PT counts the pairs of an F above an M. The *specific count* also counts the pair (F, M) when a
more general F is above M: a high Ident protects onsets, wherever Ident/Onset stands.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Tableaux
from otsolve.restrictive.heuristics import generalisations
from otsolve.utils.bits import mask_of, members


class Cost(NamedTuple):
    """A ranking's two counts, in the order in which they are minimised. Less is better."""

    value: int
    """The count that the objective names."""
    tie_break: int
    """The other count."""


def more_specific(data: Tableaux | ERCSet) -> dict[int, int]:
    """Map each F that is more general than others to the set of those others.

    S is more specific than G if S is violated somewhere, and G has at least S's violations on
    every candidate and more on some. ERCs have no violations, so for them the map is empty.

    >>> from otsolve import Tableau
    >>> dad = Tableau("dad", ["dad", "dat", "tat"], [[0, 0], [0, 1], [1, 2]])
    >>> more_specific(Tableaux([dad], ["Ident-Onset", "Ident"]))
    {1: 1}
    """
    if isinstance(data, ERCSet):
        return {}
    general = generalisations(data)
    violated = {f for f in general if data.table.violations[:, f].any()}
    found = {
        g: mask_of(s for s in violated if general[s] >> g & 1 and not general[g] >> s & 1)
        for g in general
    }
    return {g: specifics for g, specifics in found.items() if specifics}


@dataclass(frozen=True)
class Measure:
    """An objective as one integer *score*, which orders rankings as their :class:`Cost` does.

    The score is ``base * value + tie_break``. Without ``specifics`` the two counts are equal,
    and the score is simply μ_PT.
    """

    specifics: Mapping[int, int] = field(default_factory=dict)
    """As from :func:`more_specific`."""
    specific_first: bool = False
    """Whether the specific count is the value, and μ_PT breaks its ties, or the reverse."""
    base: int = 1
    """More than either count can be."""

    @classmethod
    def of(cls, data: Tableaux | ERCSet, specific_first: bool = False) -> "Measure":
        """The measure for these data's constraints."""
        fs, ms = data.constraints.faithfulness, data.constraints.markedness
        return cls(more_specific(data), specific_first, fs.bit_count() * ms.bit_count() + 1)

    @property
    def coefficients(self) -> tuple[int, int]:
        """What the specific count and μ_PT are multiplied by in the score."""
        if not self.specifics:
            return 0, 1
        return (self.base, 1) if self.specific_first else (1, self.base)

    def with_specifics(self, fs: int) -> int:
        """A set of Fs, and every F that is more specific than one of them."""
        for general, specifics in self.specifics.items():
            if fs >> general & 1:
                fs |= specifics
        return fs

    def price(self, fs: int) -> int:
        """What one M adds to the score if just these Fs are above it."""
        per_specific, per_pair = self.coefficients
        return per_specific * self.with_specifics(fs).bit_count() + per_pair * fs.bit_count()

    def score(self, ranking: Ranking) -> int:
        """The score of the worst refinement, which puts the Fs first in each stratum."""
        faithfulness, above, total = ranking.constraints.faithfulness, 0, 0
        for level in ranking.levels:
            above |= level & faithfulness
            total += self.price(above) * (level & ~faithfulness).bit_count()
        return total

    def cost(self, score: int) -> Cost:
        """The two counts that a score stands for."""
        return Cost(*divmod(score, self.base)) if self.specifics else Cost(score, score)

    def greatest_score(self, cost: tuple[int, int]) -> int:
        """The greatest score whose cost is at most this."""
        value, tie_break = cost
        if self.specifics:
            return value * self.base + min(tie_break, self.base - 1)
        return value - (tie_break < value)

    def restricted(self, fs: tuple[int, ...]) -> "Measure":
        """The measure for rankings in which only these Fs are above any M."""
        specifics = {f: self.specifics[f] for f in fs if f in self.specifics}
        return Measure(specifics, self.specific_first, self.base)

    def pairs(self) -> list[tuple[int, int]]:
        """Each F that is more specific than another, with that other."""
        return sorted((s, g) for g, each in self.specifics.items() for s in members(each))


PLAIN_MU = Measure()
