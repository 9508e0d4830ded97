"""What is left of each tableau as constraints are ranked from the top, as one automaton."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from otsolve.core.bits import from_matrix, mask_of, members, to_words
from otsolve.core.ercs import ERCSet
from otsolve.core.limits import checkpoint

_Moves: TypeAlias = tuple[tuple[int, int, int], ...]
"""For each constraint that tells some survivors apart: itself, the next residue, those spoilt."""

_MOST_CELLS = 1 << 23
_MOST_SURVIVOR_SETS = 1 << 18


class Residues(NamedTuple):
    """Sets of surviving candidates. Those that behave alike are one, even in different tableaux.

    Residue 0 is a decided competition, and the next few are the given rows, one each.
    """

    active: NDArray[np.uint64]
    """By residue, the constraints on which its candidates differ."""
    forbidden: NDArray[np.uint64]
    """For residue 0 and each given row, the constraints that may not come next."""
    after: NDArray[np.uint32]
    """By constraint and residue, the residue left if that constraint comes next."""
    spoilt: NDArray[np.uint64]
    """By constraint and residue, the constraints that then lose all their favourites."""
    initial: NDArray[np.uint32]


class TooManyResidues(Exception):
    """A tableau's candidates can be whittled down in too many ways to tabulate."""


def tabulate(contests: Iterable[NDArray[np.int64]], given: ERCSet) -> Residues:
    """The automaton of tableaux, each as the distinct violation ranks of its possible winners."""
    size = given.size
    width = to_words([], size).shape[1]
    numbers: dict[_Moves, int] = {}
    first = 1 + len(given)

    def number(moves: _Moves) -> int:
        if len(numbers) * size * width > _MOST_CELLS:
            raise TooManyResidues
        return numbers.setdefault(moves, first + len(numbers))

    initial = set(range(1, first))
    for ranks in contests:
        levels = [from_matrix(column == np.unique(column)[:, None]) for column in ranks.T]
        seen = {1 << row: 0 for row in range(len(ranks))}
        # The second visit to a set of survivors finds all its subsets numbered.
        stack: list[tuple[int, dict[int, int] | None]] = [((1 << len(ranks)) - 1, None)]
        while stack:
            survivors, favourites = stack.pop()
            if favourites is not None:
                seen[survivors] = number(_moves(favourites, seen))
            elif survivors not in seen:
                checkpoint()
                if len(seen) > _MOST_SURVIVOR_SETS:
                    raise TooManyResidues
                favourites = _favourites(survivors, levels)
                stack.append((survivors, favourites))
                stack += [(subset, None) for subset in set(favourites.values())]
        initial.add(seen[(1 << len(ranks)) - 1])

    count = first + len(numbers)
    after = np.tile(np.arange(count, dtype=np.uint32), (size, 1))
    spoilt = np.zeros((size, count, width), np.uint64)
    for residue, row in enumerate(given, 1):
        after[list(members(row.w)), residue] = 0
    for moves, residue in numbers.items():
        constraints, following, losses = map(list, zip(*moves, strict=True))
        after[constraints, residue] = following
        spoilt[constraints, residue] = to_words(losses, size)
    active = [0, *(row.w | row.l for row in given)]
    active += [mask_of(move[0] for move in moves) for moves in numbers]
    forbidden = to_words([0, *(row.l for row in given)], size)
    return Residues(
        to_words(active, size), forbidden, after, spoilt, np.array([*initial - {0}], np.uint32)
    )


def _favourites(survivors: int, levels: list[list[int]]) -> dict[int, int]:
    """The survivors that each constraint likes best, where that is not all of them."""
    favourites = {}
    for constraint, column in enumerate(levels):
        for level in column:
            if best := level & survivors:
                if best != survivors:
                    favourites[constraint] = best
                break
    return favourites


def _moves(favourites: dict[int, int], seen: dict[int, int]) -> _Moves:
    spoilt = {
        kept: sum([1 << other for other, best in favourites.items() if not best & kept])
        for kept in set(favourites.values())
    }
    return tuple([(c, seen[kept], spoilt[kept]) for c, kept in favourites.items()])
