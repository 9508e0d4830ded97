"""Enumerate the languages of a typology by depth-first search, in bounded memory.

The search chooses a winner for one input at a time. A node holds the ERCs of the winners chosen
so far and, for each undecided input, the *live* candidates: those that can still win. After each
choice, Recursive Constraint Demotion (Tesar and Smolensky 2000) removes the candidates of other
inputs that can no longer win. This is forward checking, and it has three effects: every branch
leads to a language, an input with one live candidate needs no branch and no ERC, and a winner is
compared only with its live rivals.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import Indices
from otsolve.core.ercs import ERCSet
from otsolve.core.rcd import is_consistent
from otsolve.runtime.jit import bare_kernel, inlined
from otsolve.utils.arrays import Words
from otsolve.utils.bits import packed

_ROWS_TESTED_PER_CALL = 1 << 21
_ROWS_PER_LANGUAGE = 64
# The fields of a frame, and of the cursor.
_INPUT, _NEXT, _OPEN, _TRAIL, _ROWS = range(5)
_DEPTH, _TRAIL_TOP = range(2)


class LanguageArrays(NamedTuple):
    """Languages as arrays. Rows ``starts[i]:starts[i + 1]`` are the ERCs of the i-th."""

    winners: Indices
    ws: Words
    ls: Words
    starts: Indices


class Branches(NamedTuple):
    """What :meth:`LanguageSearch.branch` makes of some partial languages."""

    live: NDArray[np.bool_]
    """For each partial language, the candidates that can still win."""
    parents: Indices
    """For each child, the partial language that it extends. A whole language has no child."""
    ws: Words
    ls: Words
    starts: Indices
    """Rows ``starts[i]:starts[i + 1]`` are the ERCs of the i-th child."""


class _SearchArrays(NamedTuple):
    """The arrays of the search. A set of constraints is a row of 64-bit words."""

    planes: Words
    """Violations by candidate, word of constraints and binary digit, the highest first."""
    starts: Indices
    live: Indices
    """From ``starts[i]``, the ``sizes[i]`` candidates that can still win input i."""
    sizes: Indices
    open: Indices
    """The inputs, undecided ones first."""
    winners: Indices
    trail: Indices
    """The input of each candidate that was ruled out on the way to this node."""
    frames: Indices
    """By depth: its input, its next candidate, and the lengths of ``open``, ``trail``, ``ws``."""
    cursor: Indices
    """The current depth, and the length of ``trail``."""
    ws: Words
    ls: Words
    """The W and L sets of the stack of ERCs."""
    waiting: Indices
    blocked: Words
    """Scratch space for RCD: the unsatisfied ERCs, and the constraints that have an L in them."""


class LanguageSearch:
    """The languages of tableaux whose candidates, within an input, all differ.

    ``ranks`` has a row of small whole numbers for each candidate, and input i owns the rows
    ``starts[i]:starts[i + 1]``. Winners are positions in ``ranks``.

    >>> ranks = np.array([[0, 1], [1, 0], [1, 1]])
    >>> search = LanguageSearch(ranks, np.array([0, 3]), ERCSet([], "AB"))
    >>> search.possible.tolist(), search.skip()
    ([True, True, False], 2)
    """

    def __init__(self, ranks: Indices, starts: Indices, given: ERCSet) -> None:
        inputs, candidates = len(starts) - 1, len(ranks)
        planes = _bit_planes(ranks)
        ws, ls = np.zeros((2, len(given) + 2 * candidates + 1, planes.shape[1]), np.uint64)
        self._input_of = np.repeat(np.arange(inputs), np.diff(starts))
        self._state = _SearchArrays(
            planes=planes,
            starts=np.array(starts, np.int64),
            live=np.arange(candidates + 1, dtype=np.int64),
            sizes=np.ones(inputs + 1, np.int64),
            open=np.zeros(inputs, np.int64),
            winners=np.zeros(inputs + 1, np.int64),
            trail=np.zeros(candidates, np.int64),
            frames=np.zeros((inputs + 1, 5), np.int64),
            cursor=np.array([-1, 0], np.int64),
            ws=ws,
            ls=ls,
            waiting=np.zeros(len(ws), np.int64),
            blocked=np.zeros(planes.shape[1], np.uint64),
        )
        self.possible = np.zeros(candidates, np.bool_)
        """Whether each candidate wins in some language."""
        if is_consistent(given):
            self.possible = self.restart(~self.possible, *given.words)

    def restart(self, live: NDArray[np.bool_], ws: Words, ls: Words) -> NDArray[np.bool_]:
        """Begin again under these ERCs, and return the ``live`` candidates that can still win.

        The ERCs must be consistent, and no more than the given ones and the candidates together.
        """
        state, inputs = self._state, len(self._state.open)
        state.ws[: len(ws)], state.ls[: len(ls)] = ws, ls
        state.live[:-1] = np.lexsort((~live, self._input_of))
        state.sizes[:-1] = np.bincount(self._input_of[live], minlength=inputs)
        state.open[:], state.cursor[:] = np.arange(inputs), 0
        # The first frame branches on an extra input that has one candidate.
        state.frames[0] = inputs, 0, inputs, 0, len(ws)
        if _advance(state, self._buffer(0), 1):  # The first step found the only language.
            state.frames[0, _NEXT] = 0
        possible, ends = np.empty_like(live), state.starts + state.sizes
        possible[state.live[:-1]] = np.arange(len(live)) < ends[self._input_of]
        return possible

    @property
    def finished(self) -> bool:
        return bool(self._state.cursor[_DEPTH] < 0)

    def skip(self) -> int:
        """Search for a few milliseconds, and return only the number of languages found."""
        return _advance(self._state, self._buffer(0), _ROWS_TESTED_PER_CALL)

    def batches(self, size: int) -> Iterator[LanguageArrays]:
        """Yield the remaining languages in batches of at most ``size``, each found quickly."""
        while not self.finished:
            winners, ws, ls, starts = buffer = self._buffer(size)
            found = _advance(self._state, buffer, _ROWS_TESTED_PER_CALL)
            end = starts[found]
            yield LanguageArrays(winners[:found], ws[:end], ls[:end], starts[: found + 1])

    def branch(self, live: NDArray[np.bool_], ws: Words, ls: Words, starts: Indices) -> Branches:
        """Give one more input each of its possible winners, in each of some partial languages.

        The i-th has the ERCs ``starts[i]:starts[i + 1]``, and ``live[i]`` includes the candidates
        that can win under them. This ends the depth-first search, whose arrays it uses.
        """
        self._state.cursor[_DEPTH] = -1
        most = int(
            np.add.reduceat(self.possible, self._state.starts[:-1], dtype=int).max(initial=1)
        )
        stack = np.empty((2, np.diff(starts).max() + most, ws.shape[1]), np.uint64)
        state = self._state._replace(
            ws=stack[0], ls=stack[1], waiting=np.empty(stack.shape[1], np.int64)
        )
        rows = np.empty((2, most * (len(ws) + most * len(live)), ws.shape[1]), np.uint64)
        parents, cuts = np.zeros((2, most * len(live) + 1), np.int64)
        out = Branches(live.copy(), parents, rows[0], rows[1], cuts)
        found = _branch(state, ws, ls, starts, out)
        end = cuts[found]
        return Branches(out.live, parents[:found], rows[0, :end], rows[1, :end], cuts[: found + 1])

    def _buffer(self, size: int) -> LanguageArrays:
        longest, width = self._state.ws.shape
        ws, ls = np.empty((2, size * _ROWS_PER_LANGUAGE + longest, width), np.uint64)
        winners = np.empty((size, len(self._state.open)), np.int64)
        return LanguageArrays(winners, ws, ls, np.zeros(size + 1, np.int64))


def _bit_planes(ranks: Indices) -> Words:
    digits = max(1, int(ranks.max(initial=0)).bit_length())
    return np.stack([packed(ranks >> digit & 1) for digit in reversed(range(digits))], axis=2)


@inlined
def _add_rows(state: _SearchArrays, input: int, place: int, rows: int) -> int:
    """Push the ERCs of a live candidate against its live rivals. Return the new stack height."""
    start, planes = state.starts[input], state.planes
    winner = state.live[start + place]
    for other in range(state.sizes[input]):
        if other != place:
            loser = state.live[start + other]
            for word in range(planes.shape[1]):
                w = l = np.uint64(0)
                for digit in range(planes.shape[2]):
                    own, theirs = planes[winner, word, digit], planes[loser, word, digit]
                    first_difference = (own ^ theirs) & ~(w | l)
                    w |= first_difference & theirs
                    l |= first_difference & own
                state.ws[rows, word], state.ls[rows, word] = w, l
            rows += 1
    return rows


@inlined
def _consistent(state: _SearchArrays, rows: int) -> bool:
    """Whether constraint demotion satisfies every row on the stack."""
    ws, ls, waiting, blocked = state.ws, state.ls, state.waiting, state.blocked
    # An unsigned index spares the test for a negative one.
    for row in range(rows):
        waiting[row] = row
    while rows:
        for word in range(len(blocked)):
            marked = np.uint64(0)
            for slot in range(rows):
                marked |= ls[np.uint64(waiting[slot]), word]
            blocked[word] = marked
        left = 0
        for slot in range(rows):
            at = np.uint64(waiting[slot])
            free = ws[at, 0] & ~blocked[0]
            for word in range(1, len(blocked)):
                free |= ws[at, word] & ~blocked[word]
            waiting[np.uint64(left)] = at
            left += free == 0
        if left == rows:
            return False
        rows = left
    return True


@inlined
def _propagate(state: _SearchArrays, undecided: int, rows: int) -> tuple[int, int]:
    """Rule out candidates that can no longer win. Return the inputs left, and the work done."""
    live, sizes, open = state.live, state.sizes, state.open
    work = 1
    for slot in range(undecided - 1, -1, -1):
        input = open[slot]
        start = state.starts[input]
        for place in range(sizes[input] - 1, -1, -1):
            if sizes[input] == 1:
                break
            height = _add_rows(state, input, place, rows)
            work += height
            if not _consistent(state, height):
                sizes[input] -= 1
                last = start + sizes[input]
                live[start + place], live[last] = live[last], live[start + place]
                state.trail[state.cursor[_TRAIL_TOP]] = input
                state.cursor[_TRAIL_TOP] += 1
        if sizes[input] == 1:
            state.winners[input] = live[start]
            undecided -= 1
            open[slot], open[undecided] = open[undecided], input
    return undecided, work


@inlined
def _descend(state: _SearchArrays, undecided: int, rows: int) -> None:
    """Branch on the input with most candidates, whose winner tends to decide most others."""
    open, sizes, best = state.open, state.sizes, 0
    for slot in range(undecided):
        if sizes[open[slot]] > sizes[open[best]]:
            best = slot
    open[best], open[undecided - 1] = open[undecided - 1], open[best]
    state.cursor[_DEPTH] += 1
    frame = state.frames[state.cursor[_DEPTH]]
    frame[_INPUT], frame[_NEXT], frame[_OPEN] = open[undecided - 1], 0, undecided - 1
    frame[_TRAIL], frame[_ROWS] = state.cursor[_TRAIL_TOP], rows


@inlined
def _record(state: _SearchArrays, rows: int, out: LanguageArrays, found: int) -> None:
    for input in range(len(state.open)):
        out.winners[found, input] = state.winners[input]
    _record_rows(state, rows, out, found)


@inlined
def _record_rows(
    state: _SearchArrays, rows: int, out: LanguageArrays | Branches, found: int
) -> None:
    start = out.starts[found]
    out.starts[found + 1] = start + rows
    for row in range(rows):
        for word in range(state.ws.shape[1]):
            out.ws[start + row, word] = state.ws[row, word]
            out.ls[start + row, word] = state.ls[row, word]


@bare_kernel
def _advance(state: _SearchArrays, out: LanguageArrays, most: int) -> int:
    """Search until ``out`` is full or ``most`` rows are tested. An empty ``out`` only counts."""
    cursor, room = state.cursor, len(out.winners)
    found = work = 0
    while cursor[_DEPTH] >= 0 and work < most:
        frame = state.frames[cursor[_DEPTH]]
        while cursor[_TRAIL_TOP] > frame[_TRAIL]:
            cursor[_TRAIL_TOP] -= 1
            state.sizes[state.trail[cursor[_TRAIL_TOP]]] += 1
        input, place = frame[_INPUT], frame[_NEXT]
        if place == state.sizes[input]:
            cursor[_DEPTH] -= 1
            continue
        if room and (found == room or out.starts[found] + len(state.ws) > len(out.ws)):
            break
        frame[_NEXT] += 1
        state.winners[input] = state.live[state.starts[input] + place]
        rows = _add_rows(state, input, place, frame[_ROWS])
        undecided, tested = _propagate(state, frame[_OPEN], rows)
        work += tested
        if undecided:
            _descend(state, undecided, rows)
        else:
            if room:
                _record(state, rows, out, found)
            found += 1
    return found


@bare_kernel
def _branch(state: _SearchArrays, ws: Words, ls: Words, starts: Indices, out: Branches) -> int:
    """Fill ``out``, whose ``live`` is narrowed in place, and return the number of children."""
    inputs, found = len(state.open), 0
    for parent in range(len(out.live)):
        live, rows = out.live[parent], starts[parent + 1] - starts[parent]
        for row in range(rows):
            for word in range(ws.shape[1]):
                state.ws[row, word] = ws[starts[parent] + row, word]
                state.ls[row, word] = ls[starts[parent] + row, word]
        for input in range(inputs):
            start, size = state.starts[input], 0
            for candidate in range(start, state.starts[input + 1]):
                state.live[start + size] = candidate
                size += live[candidate]
                live[candidate] = False
            state.open[input], state.sizes[input] = input, size
        state.cursor[_TRAIL_TOP] = 0
        undecided, _ = _propagate(state, inputs, rows)
        best = 0
        for input in range(inputs):
            for place in range(state.sizes[input]):
                live[state.live[state.starts[input] + place]] = True
            if state.sizes[input] > state.sizes[best]:
                best = input
        for place in range(state.sizes[best] if undecided else 0):
            _record_rows(state, _add_rows(state, best, place, rows), out, found)
            out.parents[found] = parent
            found += 1
    return found
