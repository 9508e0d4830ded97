"""The spaces of grammars that ``fit`` searches: strata, partial orders and small ERC sets.

Each space can list all its grammars, for exhaustive search, and give a grammar's neighbours, for
hill-climbing.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, islice, permutations, product
from math import comb, inf
from typing import ClassVar

import numpy as np

from otsolve.utils.bits import members
from otsolve.variation.counted_rates import ERCPairs, Grammars, stacked

_MARKS = ((0, 0), (1, 0), (0, 1))
"""The marks e, W and L, as whether each is W and whether it is L."""

_LARGEST_LISTED = 12
_MICROSECONDS_TO_LIST_AN_ORDER = 5.0


@dataclass(frozen=True)
class GrammarSpace(ABC):
    """The grammars of one kind on ``size`` constraints."""

    size: int

    @property
    @abstractmethod
    def free(self) -> ERCPairs:
        """The grammar that every ranking satisfies."""

    @abstractmethod
    def microseconds(self, each: float) -> float:
        """Estimate the time to list every grammar, if scoring one takes ``each`` microseconds."""

    @abstractmethod
    def every(self, batch: int) -> Iterator[Grammars]:
        """Yield all the grammars, about ``batch`` at a time."""

    @abstractmethod
    def neighbours(self, grammar: ERCPairs) -> list[ERCPairs]:
        """The grammars that are one small change away."""


class _OrderSpace(GrammarSpace):
    """Orders, each as one ERC per constraint: a W on it, and an L on all that it dominates."""

    _COUNTS: ClassVar[tuple[int, ...]]
    """The number of orders on 0, 1, 2... constraints, as far as they could ever be listed."""

    @property
    def free(self) -> ERCPairs:
        return _rows([0] * self.size)

    def microseconds(self, each: float) -> float:
        count = self._COUNTS[self.size] if self.size < len(self._COUNTS) else inf
        return count * (each + _MICROSECONDS_TO_LIST_AN_ORDER)

    @abstractmethod
    def _orders(self) -> Iterator[list[int]]:
        """Yield each order as the set that each constraint dominates."""

    def every(self, batch: int) -> Iterator[Grammars]:
        orders = self._orders()
        while below := list(islice(orders, batch)):
            grammars = np.tile(stacked([self.free], self.size), (len(below), 1, 1))
            grammars[:, :, 1] = below
            yield grammars


def _rows(below: Iterable[int]) -> ERCPairs:
    return tuple([(1 << constraint, lower) for constraint, lower in enumerate(below)])


def levels_of(grammar: ERCPairs) -> list[int]:
    """The strata of a weak order, from the top."""
    lowers = sorted({lower for _, lower in grammar}, reverse=True)
    return [sum(w for w, l in grammar if l == lower) for lower in lowers]


class Strata(_OrderSpace):
    """Stratified hierarchies, also called weak orders."""

    # OEIS A000670.
    _COUNTS = (
        *(1, 1, 3, 13, 75, 541, 4683, 47293, 545835, 7087261),
        *(102247563, 1622632573, 28091567595),
    )

    def _orders(self) -> Iterator[list[int]]:
        below = [0] * self.size

        def fill(unplaced: int) -> Iterator[list[int]]:
            if not unplaced:
                yield below.copy()
            level = unplaced
            while level:
                for constraint in members(level):
                    below[constraint] = unplaced ^ level
                yield from fill(unplaced ^ level)
                level = (level - 1) & unplaced

        return fill((1 << self.size) - 1)

    def neighbours(self, grammar: ERCPairs) -> list[ERCPairs]:
        """Move a constraint into a stratum or a gap, swap two, or merge adjacent strata."""
        levels = levels_of(grammar)
        depths = [next(2 * i for i, level in enumerate(levels) if level & w) for w, _ in grammar]
        moved = [
            [*depths[:c], depth, *depths[c + 1 :]]
            for c, depth in product(range(self.size), range(-1, 2 * len(levels)))
        ]
        moved += [[d - 2 * (d == depth) for d in depths] for depth in range(2, 2 * len(levels), 2)]
        for a, b in combinations(range(self.size), 2):
            if depths[a] != depths[b]:
                moved.append(swapped := depths.copy())
                swapped[a], swapped[b] = depths[b], depths[a]
        return list(dict.fromkeys(map(_stratified, moved)))


def _stratified(depths: list[int]) -> ERCPairs:
    lower = dict.fromkeys(depths, 0)
    for constraint, depth in enumerate(depths):
        lower[depth] |= 1 << constraint
    below = 0
    for depth in sorted(lower, reverse=True):
        lower[depth], below = below, below | lower[depth]
    return _rows(map(lower.__getitem__, depths))


class PartialOrders(_OrderSpace):
    """Partial orders of the constraints."""

    # OEIS A001035.
    _COUNTS = (1, 1, 3, 19, 219, 4231, 130023, 6129859)

    def _orders(self) -> Iterator[list[int]]:
        def extend(below: list[int]) -> Iterator[list[int]]:
            """Add the next constraint in every way that keeps the order transitive."""
            new = 1 << len(below)
            if len(below) == self.size:
                yield below
                return
            lower_sets = [s for s in range(new) if not any(below[c] & ~s for c in members(s))]
            for rest in reversed(lower_sets):
                under_all = rest
                for constraint in members(new - 1 - rest):
                    under_all &= below[constraint]
                raised = [l if rest >> c & 1 else l | new for c, l in enumerate(below)]
                for lower in lower_sets:
                    if not lower & ~under_all:
                        yield from extend([*raised, lower])

        return extend([])

    def neighbours(self, grammar: ERCPairs) -> list[ERCPairs]:
        """Add a domination, drop or reverse one that no others imply, or free a constraint."""
        below = [lower for _, lower in grammar]
        moved = [
            [0 if c == freed else lower & ~(1 << freed) for c, lower in enumerate(below)]
            for freed in range(self.size)
        ]
        for high, low in permutations(range(self.size), 2):
            if below[high] >> low & 1:
                if not any(below[between] >> low & 1 for between in members(below[high])):
                    dropped = [*below[:high], below[high] ^ 1 << low, *below[high + 1 :]]
                    moved += [dropped, _dominating(dropped, low, high)]
            elif not below[low] >> high & 1:
                moved.append(_dominating(below, high, low))
        return list(dict.fromkeys(map(_rows, moved)))


def _dominating(below: list[int], high: int, low: int) -> list[int]:
    added = below[low] | 1 << low
    return [l | added if c == high or l >> high & 1 else l for c, l in enumerate(below)]


@dataclass(frozen=True)
class ERCSets(GrammarSpace):
    """Sets of at most ``rows`` ERCs."""

    rows: int

    @property
    def free(self) -> ERCPairs:
        return ((0, 0),) * self.rows

    def microseconds(self, each: float) -> float:
        if self.size > _LARGEST_LISTED:
            return inf
        pool = 3**self.size - 2 * 2**self.size + 1
        return sum(comb(pool, rows) for rows in range(self.rows + 1)) * each

    def every(self, batch: int) -> Iterator[Grammars]:
        marks = np.arange(3**self.size)[:, None] // 3 ** np.arange(self.size) % 3
        pool = np.stack([(marks == mark) @ (1 << np.arange(self.size)) for mark in (1, 2)], axis=1)
        pool = pool[pool.all(axis=1)]
        yield stacked([()], self.size)
        for rows in range(1, min(self.rows, len(pool)) + 1):
            # The last two rows of each set are chosen by array, and any others one by one.
            tails = np.arange(len(pool))[:, None]
            if rows > 1:
                tails = np.stack(np.triu_indices(len(pool), 1), axis=1)
            for head in combinations(range(len(pool)), rows - tails.shape[1]):
                first = np.searchsorted(tails[:, 0], max(head, default=-1), side="right")
                for start in range(first, len(tails), batch):
                    chosen = tails[start : start + batch]
                    heads = np.tile(np.array(head, np.int64), (len(chosen), 1))
                    yield pool.take(np.hstack([heads, chosen]), axis=0)

    def neighbours(self, grammar: ERCPairs) -> list[ERCPairs]:
        """In one row, change a mark, or set a W and an L."""
        moved = []
        bits = [1 << constraint for constraint in range(self.size)]
        for position, (w, l) in enumerate(grammar):
            if (w, l) in grammar[:position]:
                continue
            rows = [(w & ~c | c * to_w, l & ~c | c * to_l) for c in bits for to_w, to_l in _MARKS]
            rows += [(w & ~b | a, l & ~a | b) for a, b in permutations(bits, 2)]
            moved += [
                (*grammar[:position], (w, l) if l else (0, 0), *grammar[position + 1 :])
                for w, l in rows
                if w or not l
            ]
        return list(dict.fromkeys(moved))
