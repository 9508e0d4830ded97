"""Rankings of constraints: total orders, and strata within which constraints are tied."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, Self

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERC
from otsolve.core.ranking_syntax import parse_chains
from otsolve.utils.bits import members
from otsolve.utils.displayed import Displayed
from otsolve.utils.errors import InputError
from otsolve.utils.records import Forwarded

_NEEDS_QUOTES = re.compile(r'[,;{}>≫»⪢"“\n]|^\s|\s$|(?:^|\s)or(?:\s|$)')


def quoted(name: str) -> str:
    """A constraint's name, in quotation marks if ranking text would be ambiguous without."""
    if not _NEEDS_QUOTES.search(name):
        return name
    return '"' + name.replace('"', '""') + '"'


@dataclass(frozen=True)
class Ranking(Displayed):
    """Strata that hold every constraint once. A *refinement* is a total order that breaks ties.

    A ranking prints as phonologists write it, and :meth:`parse` reads that text back.

    Examples
    --------
    >>> constraints = Constraints(["Max", "Dep", "NoCoda"])
    >>> ranking = Ranking.from_names([["Max", "NoCoda"], "Dep"], constraints)
    >>> print(ranking)
    {Max, NoCoda} >> Dep
    >>> ranking.mu, ranking.worst_mu
    (0, 1)
    """

    view: ClassVar[str] = "data"

    levels: tuple[int, ...]
    """The strata from the top, each an int whose bit ``i`` stands for column ``i``."""
    constraints: Constraints
    """The constraints, in column order."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "levels", tuple(level for level in self.levels if level))
        seen = 0
        for level in self.levels:
            if twice := seen & level:
                raise InputError(f"{self.constraints.names_of(twice)[0]!r} is ranked twice")
            seen |= level
        if missing := self.constraints.names_of(self.constraints.everything & ~seen):
            raise InputError(f"the ranking leaves out {', '.join(map(repr, missing))}")

    @classmethod
    def parse(cls, text: str, constraints: Constraints) -> Self:
        """Read text such as ``A >> {B, C}`` that names every constraint.

        >>> print(Ranking.parse("Align(a,b) > Max", Constraints(["Max", "Align(a,b)"])))
        "Align(a,b)" >> Max
        """
        first, *others = chains = parse_chains(text, Constraints(constraints))
        if others:
            cause = f"a ranking is one chain such as A >> B >> C, not {len(chains)} chains"
            raise InputError(cause)
        return cls(tuple(first), Constraints(constraints))

    @classmethod
    def from_order(cls, order: Iterable[int], constraints: Constraints) -> Self:
        """A total order, from column positions."""
        return cls(tuple(1 << int(position) for position in order), constraints)

    @classmethod
    def from_names(cls, strata: Iterable[str | Iterable[str]], constraints: Constraints) -> Self:
        """Strata from the top, each a name or several."""
        levels = []
        for stratum in strata:
            names = [stratum] if isinstance(stratum, str) else stratum
            levels.append(sum({1 << constraints.position(name) for name in names}))
        return cls(tuple(levels), constraints)

    @classmethod
    def from_values(cls, values: Iterable[float], constraints: Constraints) -> Self:
        """Strata from a ranking value for each column, the highest value at the top."""
        levels: dict[float, int] = {}
        for position, value in enumerate(values):
            levels[value] = levels.get(value, 0) | 1 << position
        return cls(tuple(levels[value] for value in sorted(levels, reverse=True)), constraints)

    def __repr__(self) -> str:
        return f"<Ranking: {self}>"

    def __str__(self) -> str:
        strata = ([quoted(name) for name in stratum] for stratum in self.strata)
        return " >> ".join(s[0] if len(s) == 1 else "{" + ", ".join(s) + "}" for s in strata)

    @property
    def strata(self) -> tuple[tuple[str, ...], ...]:
        """The names in each stratum, from the top."""
        return tuple(self.constraints.names_of(level) for level in self.levels)

    def to_json(self) -> list[list[str]]:
        """The strata as lists of names."""
        return [list(stratum) for stratum in self.strata]

    @cached_property
    def order(self) -> tuple[int, ...]:
        """Column positions from the top, ties in column order."""
        return tuple(position for level in self.levels for position in members(level))

    @property
    def names(self) -> tuple[str, ...]:
        """The names of :attr:`order`."""
        return tuple(self.constraints.names[position] for position in self.order)

    ranking = Forwarded[tuple[str, ...]]("names")
    """The same as :attr:`names`, by the name that it has in JSON."""

    @property
    def mu(self) -> int:
        """μ_PT: the pairs of a faithfulness constraint in a stratum above a markedness one."""
        faithfulness = self.constraints.faithfulness
        above = pairs = 0
        for level in self.levels:
            pairs += above * (level & ~faithfulness).bit_count()
            above += (level & faithfulness).bit_count()
        return pairs

    @property
    def worst_mu(self) -> int:
        """μ_PT of the refinement that puts faithfulness first in every stratum."""
        faithfulness = self.constraints.faithfulness
        return self.mu + sum(
            (level & faithfulness).bit_count() * (level & ~faithfulness).bit_count()
            for level in self.levels
        )

    def refined_by(self, sets: Iterable[int]) -> Self:
        """Split each stratum by these disjoint sets of constraints, the first set on top."""
        sets = tuple(sets)
        levels = tuple(level & part for level in self.levels for part in sets)
        return type(self)(levels, self.constraints)

    def ercs(self) -> list[ERC]:
        """The ERCs that just the refinements satisfy: each constraint above the next stratum.

        >>> [erc.text(3) for erc in Ranking.parse("{A, B} >> C", Constraints("ABC")).ercs()]
        ['WeL', 'eWL']
        """
        neighbours = pairwise(self.levels)
        return [ERC(1 << high, lower) for upper, lower in neighbours for high in members(upper)]

    def satisfies(self, erc: ERC) -> bool:
        """Whether every refinement puts some W above all the Ls."""
        for level in self.levels:
            if level & erc.l:
                return False
            if level & erc.w:
                break
        return True

    def failures(self, ercs: Iterable[ERC]) -> tuple[ERC, ...]:
        """The rows that some refinement breaks."""
        return tuple(erc for erc in ercs if not self.satisfies(erc))


def set_text(subset: int, constraints: Constraints) -> str:
    """Return a set of constraints as their names in braces."""
    return "{" + ", ".join(map(quoted, constraints.names_of(subset))) + "}"


def in_words(erc: ERC, constraints: Constraints) -> str:
    """Return an ERC in words: one of the constraints on the left outranks all on the right.

    >>> in_words(ERC.parse("WWLL"), Constraints("ABCD"))
    'A or B ≫ {C, D}'
    """
    above = " or ".join(map(quoted, constraints.names_of(erc.w)))
    below = set_text(erc.l, constraints)
    return f"{above or 'nothing'} ≫ {below[1:-1] if erc.l.bit_count() == 1 else below}"
