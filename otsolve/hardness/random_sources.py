"""Random triples and formulas, which are the same for a seed on every version of Python."""

import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from math import comb
from typing import Literal, TypeVar, get_args

from otsolve.hardness.cyclic_ordering import respects
from otsolve.hardness.sources import Formula, Triples
from otsolve.utils.errors import InputError

ItemType = Literal["triples", "clauses"]
Solvability = Literal["planted", "unsolvable", "free"]
Item = tuple[int, int, int]
T = TypeVar("T")

_MAX_CONTRADICTION_LENGTH = 5


class _StableRandom:
    """Uses only ``Random.random``, the one method whose sequence Python promises to keep."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed).random

    def below(self, bound: int) -> int:
        return int(self._random() * bound)

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self._random())

    def distinct(self, count: int, bound: int, first: Iterable[int] = ()) -> list[int]:
        """``count`` different numbers below ``bound``, starting with those in ``first``."""
        drawn = dict.fromkeys(first)
        while len(drawn) < count:
            drawn[self.below(bound)] = None
        return list(drawn)


@dataclass(frozen=True)
class RandomSource:
    """``m`` different triples on ``n`` elements, or clauses on ``n`` variables.

    A planted source is drawn to fit a random solution. An unsolvable one contains a small
    contradiction, and its other items are unrestricted.

    >>> RandomSource(4, 2, "triples", "planted", seed=1).source().names
    [['e1', 'e4', 'e3'], ['e1', 'e4', 'e2']]
    """

    n: int
    m: int
    of: ItemType
    kind: Solvability
    seed: int

    def __post_init__(self) -> None:
        if self.of not in get_args(ItemType) or self.kind not in get_args(Solvability):
            raise InputError(
                f"a random source is of {get_args(ItemType)} and one of {get_args(Solvability)}"
            )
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
        rng = _StableRandom(self.seed)
        return self._triples(rng) if self.of == "triples" else self._formula(rng)

    def _triples(self, rng: _StableRandom) -> Triples:
        solution = rng.shuffled(range(self.n))
        # Counted clockwise from the centre, each element must precede the next, in a cycle.
        centre, *others = solution[: 1 + min(self.m, _MAX_CONTRADICTION_LENGTH)]
        contradiction = [_rotated(centre, a, b) for a, b in pairwise([*others, others[0]])]
        triples = self._fill(
            rng,
            contradiction,
            lambda: _rotated(*rng.distinct(3, self.n)),
            lambda triple: respects(solution, [triple]),
        )
        return Triples(tuple(f"e{i + 1}" for i in range(self.n)), triples)

    def _formula(self, rng: _StableRandom) -> Formula:
        def signed(index: int) -> int:
            return (index + 1) * (-1) ** rng.below(2)

        solution = {signed(index) for index in range(self.n)}
        # The leaves of a decision tree: every assignment falsifies one of them.
        paths: list[list[int]] = [[]]
        for depth in (1, 2, 3):
            asked = [rng.distinct(depth, self.n, (abs(v) - 1 for v in p))[-1] + 1 for p in paths]
            paths = [[*p, sign * v] for p, v in zip(paths, asked, strict=True) for sign in (1, -1)]
        clauses = self._fill(
            rng,
            [_by_variable(path) for path in paths],
            lambda: _by_variable(map(signed, rng.distinct(3, self.n))),
            lambda clause: not solution.isdisjoint(clause),
        )
        return Formula(self.n, clauses)

    def _fill(
        self,
        rng: _StableRandom,
        contradiction: list[Item],
        draw: Callable[[], Item],
        fits_solution: Callable[[Item], bool],
    ) -> tuple[Item, ...]:
        """Draw items until there are ``m`` different ones of the right kind, and shuffle them."""
        items = dict.fromkeys(contradiction if self.kind == "unsolvable" else [])
        while len(items) < self.m:
            item = draw()
            if self.kind != "planted" or fits_solution(item):
                items[item] = None
        return tuple(rng.shuffled(items))


def _rotated(a: int, b: int, c: int) -> Item:
    return min((a, b, c), (b, c, a), (c, a, b))


def _by_variable(literals: Iterable[int]) -> Item:
    a, b, c = sorted(literals, key=abs)
    return a, b, c
