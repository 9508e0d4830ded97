"""Counts of many small ERC sets, at some microseconds each."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import accumulate, chain, pairwise

import numpy as np
from numpy.typing import NDArray

from otsolve.core.bits import from_words, to_words
from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.limits import checkpoint, cores, supervise
from otsolve.counting.exact import count_rankings
from otsolve.counting.searches import Search, blank_search

_SETS_WORTH_A_THREAD = 64
_LARGEST = 64


def count_each(size: int, sets: Iterable[Sequence[ERC]]) -> list[int]:
    """The number of rankings of ``size`` constraints that satisfy each set of rows.

    >>> count_each(3, [[ERC.parse("WLL")], [ERC.parse("WWL")], [ERC.parse("eeL")], []])
    [2, 4, 0, 6]
    """
    sets = list(sets)
    ws = to_words([row.w for rows in sets for row in rows], size)
    ls = to_words([row.l for rows in sets for row in rows], size)
    return count_packed(size, ws, ls, np.array([0, *accumulate(map(len, sets))], np.int64))


def count_packed(
    size: int, ws: NDArray[np.uint64], ls: NDArray[np.uint64], starts: NDArray[np.int64]
) -> list[int]:
    """As :func:`count_each`, where set i has the rows from ``starts[i]`` to ``starts[i + 1]``.

    The sets go to the kernel as they are. One that proves large is then counted by itself.
    """
    counts = _count_small(size, ws, ls, starts) if size <= _LARGEST else [None] * (len(starts) - 1)

    def by_itself(start: int, end: int) -> int:
        checkpoint()
        rows = map(ERC, from_words(ws[start:end]), from_words(ls[start:end]))
        return count_rankings(ERCSet(rows, Constraints.numbered(size)))

    return [
        by_itself(starts[i], starts[i + 1]) if count is None else count
        for i, count in enumerate(counts)
    ]


def _count_small(
    size: int, ws: NDArray[np.uint64], ls: NDArray[np.uint64], starts: NDArray[np.int64]
) -> list[int | None]:
    sets, most_rows = len(starts) - 1, int(np.diff(starts).max(initial=0))
    rows = [np.ascontiguousarray(side).view(np.int64).ravel() for side in (ws, ls)]
    if sets < _SETS_WORTH_A_THREAD:
        return blank_search(size, most_rows).count_apart(rows[0], rows[1], starts)
    searches = [blank_search(size, most_rows) for _ in range(cores())]
    cuts = pairwise(sets * thread // cores() for thread in range(cores() + 1))
    jobs = [
        partial(search.count_apart, rows[0], rows[1], starts[low : high + 1])
        for search, (low, high) in zip(searches, cuts, strict=True)
    ]
    shares = supervise(jobs, lambda: list(map(Search.halt, searches)))
    return list(chain.from_iterable(shares))
