"""The rates at which many grammars give each variant, by counting their rankings.

A variant is an output that wins under some of a grammar's rankings, and its rate is their share.
Up to seven constraints, sets of rankings are bit sets from a table. Beyond, they are counted.
"""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property, reduce
from itertools import accumulate, pairwise, permutations
from math import factorial, inf, log
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.rcd import is_consistent
from otsolve.counting.simplification import ReducedERCs
from otsolve.logic.bases import skeletal_basis
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import from_matrix, to_words
from otsolve.utils.errors import Stopped

ERCPairs: TypeAlias = tuple[tuple[int, int], ...]
"""A grammar as the W and L sets of its ERCs."""

Grammars: TypeAlias = NDArray[Any]
"""Grammars with equally many ERCs, indexed by grammar, by ERC, and then 0 for W or 1 for L."""

LARGEST_TABULATED = 7
_LARGEST_IN_BATCHES = 64
_MICROSECONDS_TO_COUNT_ALONE = 1000
_MOST_STATES_TO_ESTIMATE = 1 << 18


def stacked(grammars: Sequence[ERCPairs], size: int) -> Grammars:
    """Grammars on ``size`` constraints as one array."""
    rows = np.array(grammars, np.int64 if size < 64 else object)
    return rows.reshape(len(grammars), len(grammars[0]), 2)


class CountedRates:
    """The rates of some variants. ``conditions`` has the ERCs under which each one wins."""

    fewest_at_once = 1

    def __init__(self, conditions: Iterable[Iterable[ERC]], given: ERCSet) -> None:
        self.size = given.size
        impossible = given.with_rows([ERC(0, given.constraints.everything)])
        sets = [given, *(given + rows for rows in conditions)]
        self._sets = [skeletal_basis(s) if is_consistent(s) else impossible for s in sets]

    @cached_property
    def microseconds(self) -> float:
        """The estimated time for one grammar. It is not measured, so searches are repeatable."""
        if self.size <= LARGEST_TABULATED:
            return 0.1 + (len(self._sets) + 2) * factorial(self.size) / 25_000
        in_batches = self.size <= _LARGEST_IN_BATCHES
        least = self.size**2 / 40 if in_batches else _MICROSECONDS_TO_COUNT_ALONE
        return sum(max(least, _states(ercs)) for ercs in self._sets)

    def counts(self, grammars: Grammars) -> NDArray[Any]:
        """For each grammar, its number of rankings and then the number that give each variant."""
        if self.size <= LARGEST_TABULATED:
            return self._by_table(grammars)
        return self._by_counter(grammars)

    def rates(self, grammars: Grammars) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The log of each grammar's number of rankings, and their shares by variant."""
        counts = self.counts(grammars)
        if counts.dtype == object:  # These may be too large for a float.
            sizes = np.array([log(count) if count else -inf for count in counts[:, 0]])
        else:
            with np.errstate(divide="ignore"):
                sizes = np.log(counts[:, 0])
        return sizes, (counts[:, 1:] / np.maximum(counts[:, :1], 1)).astype(float)

    def _by_table(self, grammars: Grammars) -> NDArray[np.int64]:
        table = _satisfying(self.size)
        rows = grammars[:, :, 0] << self.size | grammars[:, :, 1]
        fitting = np.tile(table[:, :1], len(grammars))
        for row in rows.T:
            fitting &= table.take(row, axis=1)
        counts = np.empty((len(self._sets), len(grammars)), np.int64)
        for own, ercs in zip(counts, self._sets, strict=True):
            columns = (table[:, row.w << self.size | row.l] for row in ercs)
            choosing = reduce(np.bitwise_and, columns, table[:, 0])
            own[:] = np.bitwise_count(fitting & choosing[:, None]).sum(axis=0, dtype=np.uint16)
        return counts.T

    def _by_counter(self, grammars: Grammars) -> NDArray[Any]:
        from otsolve.counting.many_counts import count_bases  # Numba is imported only now.

        count, own = grammars.shape[:2]
        fixed = [(row.w, row.l) for ercs in self._sets for row in ercs]
        lengths = [len(ercs) for ercs in self._sets]
        # Each set is a variant's rows and then the grammar's, picked from one list of both.
        spans = pairwise(accumulate(lengths, initial=0))
        picks = np.concatenate([np.r_[a:b, len(fixed) : len(fixed) + own] for a, b in spans])
        picks = (picks + own * np.arange(count)[:, None] * (picks >= len(fixed))).ravel()
        ws, ls = (
            to_words([row[side] for row in fixed] + grammars[..., side].ravel().tolist(), self.size)
            for side in (0, 1)
        )
        starts = np.r_[0, np.tile(np.add(lengths, own), count).cumsum()]
        counts, _ = count_bases(self.size, ws[picks], ls[picks], starts)
        return np.array(counts, object).reshape(count, -1)


def _states(ercs: ERCSet) -> int:
    """Roughly how many states a count visits, in about a microsecond each."""
    from otsolve.counting.memo_search import MemoSearch  # Numba is imported only now.

    if not ercs:
        return 0
    reduced = ReducedERCs.of(ercs.without_idle_columns())
    search = MemoSearch(reduced, factorial(reduced.size))
    try:
        search.count(most_states=_MOST_STATES_TO_ESTIMATE)
    except Stopped:
        checkpoint()  # Raise again only if the caller's limit was reached.
    return 1 << search.states.bit_length()


@cache
def _satisfying(size: int) -> NDArray[np.uint64]:
    """In column ``w << size | l``, the set of the rankings that satisfy that ERC."""
    depths = np.array(list(permutations(range(size)))).T
    rankings = factorial(size)
    outranking = [to_words(from_matrix(depth < depths), rankings) for depth in depths]
    every = to_words([(1 << rankings) - 1], rankings)
    some_w = np.zeros((1, size, every.shape[1]), np.uint64)
    for outranked in outranking:
        some_w = np.concatenate([some_w, some_w | outranked])
    table = np.tile(every, (1 << size, 1, 1))
    for l in range(size):
        table = np.concatenate([table, table & some_w[:, l, None]], axis=1)
    return np.ascontiguousarray(table.reshape(4**size, -1).T)
