"""Random triples and formulas that a seed fixes for good."""

import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from math import comb
from typing import Literal, TypeVar, get_args

from otsolve.core.errors import InputError
from otsolve.formats.dimacs import Formula
from otsolve.formats.triples import Triples
from otsolve.hardness.cyclic import respects

Of = Literal["triples", "clauses"]
Kind = Literal["planted", "unsolvable", "free"]
Item = tuple[int, int, int]
T = TypeVar("T")

_LONGEST_CONTRADICTION = 5


class _Dice:
    """Uses only ``Random.random``, the one method whose sequence Python promises to keep."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed).random

    def below(self, bound: int) -> int:
        return int(self._random() * bound)

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self._random())

    def distinct(self, count: int, bound: int, beside: Iterable[int] = ()) -> list[int]:
        """So many different numbers below a bound, starting with those ``beside``."""
        drawn = dict.fromkeys(beside)
        while len(drawn) < count:
            drawn[self.below(bound)] = None
        return list(drawn)


@dataclass(frozen=True)
class Draw:
    """``m`` different triples on ``n`` elements, or clauses on ``n`` variables.

    A planted source keeps to a hidden solution, and an unsolvable one holds a small
    contradiction among items that are otherwise free.

    >>> Draw(4, 2, "triples", "planted", seed=1).source().names
    [['e1', 'e4', 'e3'], ['e1', 'e4', 'e2']]
    """

    n: int
    m: int
    of: Of
    kind: Kind
    seed: int

    def __post_init__(self) -> None:
        if self.of not in get_args(Of) or self.kind not in get_args(Kind):
            raise InputError(f"a random source is of {get_args(Of)} and one of {get_args(Kind)}")
        if not all(type(number) is int and number >= 0 for number in (self.n, self.m, self.seed)):
            raise InputError("the sizes and the seed of a random source are whole numbers")
        ways, fewest, things = (2, 2, "elements") if self.of == "triples" else (8, 8, "variables")
        least = fewest if self.kind == "unsolvable" else 1
        most = (ways - (self.kind == "planted")) * comb(self.n, 3)
        if not most:
            raise InputError(f"{self.of} need at least 3 {things}, not {self.n}")
        if not least <= self.m <= most:
            raise InputError(
                f"on {self.n} {things} there can be from {least} to {most} {self.kind} "
                f"{self.of}, not {self.m}"
            )

    def source(self) -> Formula | Triples:
        dice = _Dice(self.seed)
        return self._triples(dice) if self.of == "triples" else self._formula(dice)

    def _triples(self, dice: _Dice) -> Triples:
        hidden = dice.shuffled(range(self.n))
        # Seen from the hub, each element of the rim comes before the next, all the way round.
        hub, *rim = hidden[: 1 + min(self.m, _LONGEST_CONTRADICTION)]
        contradiction = [_rotated(hub, a, b) for a, b in pairwise([*rim, rim[0]])]
        triples = self._fill(
            dice,
            contradiction,
            lambda: _rotated(*dice.distinct(3, self.n)),
            lambda triple: respects(hidden, [triple]),
        )
        return Triples(tuple(f"e{i + 1}" for i in range(self.n)), triples)

    def _formula(self, dice: _Dice) -> Formula:
        def signed(index: int) -> int:
            return (index + 1) * (-1) ** dice.below(2)

        hidden = {signed(index) for index in range(self.n)}
        # The leaves of a decision tree: every assignment falsifies one of them.
        paths: list[list[int]] = [[]]
        for depth in (1, 2, 3):
            asked = [dice.distinct(depth, self.n, (abs(v) - 1 for v in p))[-1] + 1 for p in paths]
            paths = [[*p, sign * v] for p, v in zip(paths, asked, strict=True) for sign in (1, -1)]
        clauses = self._fill(
            dice,
            [_by_variable(path) for path in paths],
            lambda: _by_variable(map(signed, dice.distinct(3, self.n))),
            lambda clause: not hidden.isdisjoint(clause),
        )
        return Formula(self.n, clauses)

    def _fill(
        self,
        dice: _Dice,
        contradiction: list[Item],
        draw: Callable[[], Item],
        suits_hidden: Callable[[Item], bool],
    ) -> tuple[Item, ...]:
        items = dict.fromkeys(contradiction if self.kind == "unsolvable" else [])
        while len(items) < self.m:
            item = draw()
            if self.kind != "planted" or suits_hidden(item):
                items[item] = None
        return tuple(dice.shuffled(items))


def _rotated(a: int, b: int, c: int) -> Item:
    return min((a, b, c), (b, c, a), (c, a, b))


def _by_variable(literals: Iterable[int]) -> Item:
    a, b, c = sorted(literals, key=abs)
    return a, b, c
