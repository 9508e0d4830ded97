"""Count and draw the rankings that give the observed overt forms, without listing analyses.

A ranking is built from the top. Each constraint removes the candidates that are not best on it,
and a tableau is *settled* once all its survivors are parses of the observed form, whichever of
them goes on to win. What can follow depends only on the survivors of the unsettled tableaux, so
that is the key of a memo. Only the constraints that tell some survivors apart are *active*, and
tableaux that share no active constraint are independent.
"""

from math import factorial
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import CandidateTable
from otsolve.logic.analyses import AnalysisSearch
from otsolve.logic.bases import skeletal_basis
from otsolve.logic.volume_recursion import Unmet, VolumeRecursion
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import from_matrix, to_matrix, union
from otsolve.utils.numerals import printable

_SETTLED = -1


class OvertSearch:
    """The number of ``rankings`` that fit consistent data, and exactly uniform draws from them.

    >>> from otsolve import Tableau, Tableaux
    >>> from otsolve.formats.loading import load
    >>> tableau = Tableau("x", "abc", [[0, 1, 1], [1, 0, 1], [1, 1, 0]], [1, 1, 0], "yyz")
    >>> OvertSearch(AnalysisSearch(load(Tableaux([tableau], "ABC")))).rankings
    4
    """

    def __init__(self, search: AnalysisSearch) -> None:
        self._size = size = len(search.problem.constraints)
        self._numbers: dict[tuple[bytes, bytes], int] = {}
        self._survivors: list[tuple[NDArray[Any], NDArray[np.bool_]]] = []
        """The violations of each set of survivors, and which of them are parses."""
        self._active: list[int] = []
        self._fatal: list[int] = []
        """For each set of survivors, the constraints that would remove all its parses."""
        self._steps: dict[tuple[int, int], int] = {}
        start = set()
        for each, parses in search.choices:
            marks = CandidateTable.stack([each.tableau.violations], size).ranks
            is_parse = (marks == marks[parses, None]).all(axis=2).any(axis=0)
            start.add(self._number(marks, is_parse))
        for erc in skeletal_basis(search.forced):  # An ERC is a tableau of a winner and a loser.
            marks = to_matrix([erc.l, erc.w], size).astype(np.int64)
            start.add(self._number(marks, np.array([True, False])))
        self._start = frozenset(start - {_SETTLED})
        recursion = VolumeRecursion(self._start, self._active, self._fatal, self._after)
        self._count = recursion.counter(size)
        self.rankings = printable(self._count(self._start))

    def _number(self, marks: NDArray[Any], is_parse: NDArray[np.bool_]) -> int:
        """Number a set of survivors. Sets that differ only by marks common to all are the same."""
        if is_parse.all():
            return _SETTLED
        marks = marks - marks.min(axis=0)
        key = marks.tobytes(), is_parse.tobytes()
        if key not in self._numbers:
            self._numbers[key] = len(self._survivors)
            self._survivors.append((marks, is_parse))
            self._active += from_matrix(marks.any(axis=0)[None])
            self._fatal += from_matrix((marks[is_parse].min(axis=0) > 0)[None])
        return self._numbers[key]

    def _after(self, state: Unmet, constraint: int) -> Unmet:
        """Return the unsettled survivors once a constraint that is fatal to none is placed."""
        after = []
        for number in state:
            if self._active[number] >> constraint & 1:
                if (step := (number, constraint)) not in self._steps:
                    marks, is_parse = self._survivors[number]
                    best = marks[:, constraint] == 0
                    self._steps[step] = self._number(marks[best], is_parse[best])
                number = self._steps[step]
            if number != _SETTLED:
                after.append(number)
        return frozenset(after)

    def draw(self, n: int, rng: np.random.Generator) -> NDArray[np.int64]:
        """Return ``n`` rankings, each a row of column positions from the top."""
        random = Random(int(rng.integers(2**63)))
        return np.array([self._draw_one(random) for _ in range(n)], np.int64)

    def _draw_one(self, random: Random) -> list[int]:
        """Choose each next constraint in proportion to the ways to finish the ranking."""
        checkpoint()
        state, order, rest = self._start, [], list(range(self._size))
        while state:
            repeats = factorial(self._size) // factorial(len(rest))  # Of each order of the rest.
            random_way = random.randrange(self._count(state) // repeats)
            fatal = union(map(self._fatal.__getitem__, state))
            for constraint in (each for each in rest if not fatal >> each & 1):
                after = self._after(state, constraint)
                random_way -= self._count(after) // (repeats * len(rest))
                if random_way < 0:
                    break
            state = after
            order.append(constraint)
            rest.remove(constraint)
        return order + random.sample(rest, len(rest))
