"""Riggle's random walk over the rankings that satisfy an ERC set.

A step swaps two neighbouring constraints. For each position the walk keeps the set of rows that
are satisfied above it, and a swap changes only one of those sets, so a step is cheap.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.ercs import ERCSet
from otsolve.core.rcd_kernels import compiler, next_stratum, place
from otsolve.runtime.limits import checkpoint
from otsolve.utils.arrays import Floats, Integers, Words
from otsolve.utils.bits import to_words

_WORDS_PER_CALL = 1 << 21


class MarkedRows(NamedTuple):
    """For each constraint, the rows that mark it W and those that mark it L, as words."""

    w: Words
    l: Words

    @classmethod
    def of(cls, ercs: ERCSet) -> "MarkedRows":
        return cls(to_words(ercs.w_rows, len(ercs)), to_words(ercs.l_rows, len(ercs)))


class Visits(NamedTuple):
    """Sampled rankings, with consecutive repeats merged.

    Walk number ``walks[i]`` gave the ranking ``orders[i]``, ``repeats[i]`` times in a row.
    """

    orders: NDArray[np.int32]
    walks: Integers
    repeats: Integers


def walk(
    ercs: ERCSet,
    n: int,
    rng: np.random.Generator,
    *,
    burn_in: int | None = None,
    steps_between: int = 1,
) -> NDArray[np.int32]:
    """Rankings that satisfy consistent rows, from a walk that tends to the uniform distribution.

    The walk starts from a ranking built from the top, each time with a random constraint that
    no unsatisfied row marks L. A step picks two neighbours and, if the rows allow it, swaps
    them with probability (k − 1) / k.

    Parameters
    ----------
    ercs : ERCSet
    n : int
        The number of rankings.
    rng : numpy.random.Generator
    burn_in : int, optional
        The steps discarded first. The default is Riggle's 2k, too few to forget the start.
    steps_between : int
        The steps taken before each ranking.

    Returns
    -------
    array of shape (n, k)
        Column positions from the top.

    Examples
    --------
    >>> orders = walk(ERCSet(["WLe", "WeL"]), 50, np.random.default_rng(0))
    >>> np.unique(orders, axis=0).tolist()
    [[0, 1, 2], [0, 2, 1]]

    References
    ----------
    Riggle (2010), "Sampling Rankings", (19) and (20).
    """
    pieces = [np.empty((0, ercs.size), np.int32)]
    drawn = 0
    for visits in walks(MarkedRows.of(ercs.informative()), 1, n, rng, burn_in, steps_between):
        pieces.append(np.repeat(visits.orders, visits.repeats, axis=0))
        drawn += len(pieces[-1])
        checkpoint(f"Walking: {drawn:,} of {n:,} rankings")
    return np.concatenate(pieces)


def walks(
    columns: MarkedRows,
    count: int,
    n: int,
    rng: np.random.Generator,
    burn_in: int | None = None,
    steps_between: int = 1,
) -> Iterator[Visits]:
    """Yield ``n`` rankings from each of ``count`` walks on consistent rows, a piece at a time."""
    size, width = columns.w.shape
    orders = _starting_orders(columns, rng.random((count, size)))
    wait = (2 * size if burn_in is None else burn_in) + steps_between
    left = wait + (n - 1) * steps_between if n and count else 0
    while left:
        checkpoint()
        steps = min(left, 1 + _WORDS_PER_CALL // (count * (width + size // steps_between)))
        draws = rng.random((count, steps), np.float32)
        yield Visits(*_advance(columns, orders, draws, wait, steps_between))
        left -= steps
        wait = wait - steps if wait > steps else steps_between - (steps - wait) % steps_between


@compiler.kernel
def _starting_orders(columns: MarkedRows, draws: Floats) -> NDArray:
    """Build a ranking for each row of ``draws``, each time placing a random free constraint.

    ``draws`` has a uniform number per position.
    """
    w, l = columns
    size, width = w.shape
    orders = np.empty(draws.shape, np.int32)
    satisfied = np.empty(width, np.uint64)
    for order, draw in zip(orders, draws):  # noqa: B905
        satisfied[:] = 0
        for position in range(size):
            order[position] = position
        free = 0  # The constraints from `top` up to here may be placed; the rest still wait.
        for top in range(size):
            free = next_stratum(l, order, free, size, satisfied)
            chosen = top + int(draw[top] * (free - top))
            order[top], order[chosen] = order[chosen], order[top]
            place(w, order[top], satisfied)
    return orders


@compiler.kernel
def _advance(
    columns: MarkedRows,
    orders: NDArray[np.int32],
    draws: NDArray[np.float32],
    wait: int,
    every: int,
) -> tuple[NDArray, NDArray, NDArray]:
    """Move each ranking in ``orders`` by one step for each uniform number in its row of ``draws``.

    Return the :class:`Visits` after ``wait`` steps, and from then on after each ``every`` steps.
    """
    w, l = columns
    size, width = w.shape
    count, steps = draws.shape
    room = count * max(0, 1 + (steps - wait) // every)
    visited = np.empty((room, size), np.int32)
    walkers, repeats = np.empty(room, np.int64), np.empty(room, np.int64)
    above = np.zeros((size + 1, width), np.uint64)
    found = 0
    for walker in range(count):
        for position in range(size):
            for word in range(width):
                above[position + 1, word] = (
                    above[position, word] | w[orders[walker, position], word]
                )
        moved, due = True, wait
        for step in range(steps):
            # Of k outcomes, k − 1 are pairs of neighbours and one stays put.
            position = int(np.float64(draws[walker, step]) * size)
            if position < size - 1:
                high, low = orders[walker, position], orders[walker, position + 1]
                broken = np.uint64(0)
                for word in range(width):
                    broken |= w[high, word] & l[low, word] & ~above[position, word]
                if not broken:
                    orders[walker, position], orders[walker, position + 1] = low, high
                    for word in range(width):
                        above[position + 1, word] = above[position, word] | w[low, word]
                    moved = True
            due -= 1
            if not due:
                if moved:
                    for position in range(size):
                        visited[found, position] = orders[walker, position]
                    walkers[found], repeats[found] = walker, 0
                    found += 1
                repeats[found - 1] += 1
                moved, due = False, every
    return visited[:found], walkers[:found], repeats[:found]
