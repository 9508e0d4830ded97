"""An automaton that tracks the surviving candidates of each tableau as constraints are ranked.

A state is a set of candidates that the constraints ranked so far have not eliminated. Ranking
one more constraint is a transition, to the subset that this constraint prefers.
"""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from otsolve.core.ercs import ERCSet
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import from_matrix, mask_of, members, to_words

_Transitions: TypeAlias = tuple[tuple[int, int, int], ...]
"""For each active constraint: its column, the next state, and its ``eliminated`` set."""

_MOST_CELLS = 1 << 23
_MOST_SURVIVOR_SETS = 1 << 18


class SurvivorAutomaton(NamedTuple):
    """The states and transitions. States with equal transitions are merged, across tableaux too.

    State 0 is a tableau whose winner is decided. The next states are the given ERCs, one each.
    """

    active: NDArray[np.uint64]
    """By state, the constraints on which its candidates differ."""
    forbidden: NDArray[np.uint64]
    """For state 0 and each given row, the constraints that may not come next."""
    after: NDArray[np.uint32]
    """By constraint and state, the state left if that constraint comes next."""
    eliminated: NDArray[np.uint64]
    """By constraint and state, the constraints whose preferred candidates then all lose."""
    initial: NDArray[np.uint32]
    """The states before any constraint is ranked."""


class TooManyStates(Exception):
    """The automaton would be too large to build."""


def build_automaton(tableaux: Iterable[NDArray[np.int64]], given: ERCSet) -> SurvivorAutomaton:
    """Build the automaton. Each tableau is the matrix of violation ranks of its contenders."""
    size = given.size
    width = to_words([], size).shape[1]
    numbers: dict[_Transitions, int] = {}
    first = 1 + len(given)

    def number(transitions: _Transitions) -> int:
        if len(numbers) * size * width > _MOST_CELLS:
            raise TooManyStates
        return numbers.setdefault(transitions, first + len(numbers))

    initial = set(range(1, first))
    for ranks in tableaux:
        levels = [from_matrix(column == np.unique(column)[:, None]) for column in ranks.T]
        seen = {1 << row: 0 for row in range(len(ranks))}
        # The second visit to a set of survivors finds all its subsets numbered.
        stack: list[tuple[int, dict[int, int] | None]] = [((1 << len(ranks)) - 1, None)]
        while stack:
            survivors, preferred = stack.pop()
            if preferred is not None:
                seen[survivors] = number(_transitions(preferred, seen))
            elif survivors not in seen:
                checkpoint()
                if len(seen) > _MOST_SURVIVOR_SETS:
                    raise TooManyStates
                preferred = _preferred(survivors, levels)
                stack.append((survivors, preferred))
                stack += [(subset, None) for subset in set(preferred.values())]
        initial.add(seen[(1 << len(ranks)) - 1])

    count = first + len(numbers)
    after = np.tile(np.arange(count, dtype=np.uint32), (size, 1))
    eliminated = np.zeros((size, count, width), np.uint64)
    for state, row in enumerate(given, 1):
        after[list(members(row.w)), state] = 0
    for transitions, state in numbers.items():
        constraints, following, losses = map(list, zip(*transitions, strict=True))
        after[constraints, state] = following
        eliminated[constraints, state] = to_words(losses, size)
    active = [0, *(row.w | row.l for row in given)]
    active += [mask_of(each[0] for each in transitions) for transitions in numbers]
    forbidden = to_words([0, *(row.l for row in given)], size)
    return SurvivorAutomaton(
        to_words(active, size), forbidden, after, eliminated, np.array([*initial - {0}], np.uint32)
    )


def _preferred(survivors: int, levels: list[list[int]]) -> dict[int, int]:
    """For each constraint on which the survivors differ, those with its fewest violations."""
    preferred = {}
    for constraint, column in enumerate(levels):
        for level in column:
            if best := level & survivors:
                if best != survivors:
                    preferred[constraint] = best
                break
    return preferred


def _transitions(preferred: dict[int, int], seen: dict[int, int]) -> _Transitions:
    eliminated = {
        kept: sum([1 << other for other, best in preferred.items() if not best & kept])
        for kept in set(preferred.values())
    }
    return tuple([(c, seen[kept], eliminated[kept]) for c, kept in preferred.items()])
