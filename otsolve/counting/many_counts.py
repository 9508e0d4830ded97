"""Count the rankings of many small ERC sets in one call, without presolving each."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain
from math import factorial

import numpy as np

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERC, ERCSet
from otsolve.counting.densities import UNIFORM
from otsolve.counting.exact import count_rankings
from otsolve.counting.memo_search import MemoSearch
from otsolve.counting.simplification import ReducedERCs
from otsolve.runtime.limits import checkpoint, cores
from otsolve.runtime.threads import map_in_threads, slices
from otsolve.utils.arrays import Integers, Words
from otsolve.utils.bits import from_words, to_words

_SETS_WORTH_A_THREAD = 64
_SETS_PER_CALL = 1024
_MOST_CONSTRAINTS = 64


def count_each(size: int, sets: Iterable[Sequence[ERC]]) -> list[int]:
    """Return the number of rankings that satisfy each of many sets of rows.

    Parameters
    ----------
    size : int
        The number of constraints.
    sets : iterable of sequences of ERC

    Returns
    -------
    list of int

    Examples
    --------
    >>> count_each(3, [[ERC.parse("WLL")], [ERC.parse("WWL")], [ERC.parse("eeL")], []])
    [2, 4, 0, 6]
    """
    sets = list(sets)
    ws = to_words([row.w for rows in sets for row in rows], size)
    ls = to_words([row.l for rows in sets for row in rows], size)
    return count_packed(size, ws, ls, np.array([0, *accumulate(map(len, sets))], np.int64))


def count_packed(size: int, ws: Words, ls: Words, starts: Integers) -> list[int]:
    """As :func:`count_each`, with the rows' W sets and L sets as arrays of 64-bit words.

    Set i has the rows from ``starts[i]`` to ``starts[i + 1]``. A set that overflows the kernel's
    small memo is counted again by :func:`count_rankings`.
    """
    small = size <= _MOST_CONSTRAINTS
    counts = _count_small(size, ws, ls, starts) if small else [None] * (len(starts) - 1)

    def by_itself(start: int, end: int) -> int:
        checkpoint()
        rows = map(ERC, from_words(ws[start:end]), from_words(ls[start:end]))
        return count_rankings(ERCSet(rows, Constraints.numbered(size)))

    return [
        by_itself(starts[i], starts[i + 1]) if count is None else count
        for i, count in enumerate(counts)
    ]


def _count_small(size: int, ws: Words, ls: Words, starts: Integers) -> list[int | None]:
    """The count of each set, or None where it needs a larger memo."""
    sets, most_rows = len(starts) - 1, int(np.diff(starts).max(initial=0))
    rows = [np.ascontiguousarray(side).view(np.int64).ravel() for side in (ws, ls)]

    def count_part(part: slice, _: object = None) -> list[int | None]:
        # The empty rows only make room for those of the sets.
        search = MemoSearch(ReducedERCs((UNIFORM,) * size, ((0, 0),) * most_rows), factorial(size))
        return search.count_sets_of(rows[0], rows[1], starts[part.start : part.stop + 1])

    if sets < _SETS_WORTH_A_THREAD:
        return count_part(slice(0, sets))
    parts = slices(sets, max(cores(), sets // _SETS_PER_CALL))
    return list(chain.from_iterable(map_in_threads(count_part, parts)))
