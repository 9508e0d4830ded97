"""Run the counting kernels on every core, and enlarge their memo as it fills."""

from contextlib import suppress
from functools import cache, partial
from math import factorial, inf

import numpy as np

from otsolve.counting.densities import UNIFORM, Density
from otsolve.counting.kernels import workspace
from otsolve.counting.kernels.drawing import draw_orders
from otsolve.counting.kernels.memo import move_slots
from otsolve.counting.kernels.recursion import find_volume
from otsolve.counting.kernels.residues import MODULI, ResidueSystem, residues_for
from otsolve.counting.kernels.workspace import SharedMemo, Workspace
from otsolve.counting.simplification import ReducedERCs
from otsolve.runtime.limits import bytes_left, cores, supervise
from otsolve.runtime.threads import map_in_threads, slices
from otsolve.utils.arrays import Integers
from otsolve.utils.bits import mask_of, members, transpose, union
from otsolve.utils.errors import InputError, Stop, Stopped

MOST_ELEMENTS = 2048
_FIRST_SLOTS = 1 << 13
"""The size of a new hash table. It fills within milliseconds, so it is searched without threads."""

_WIDTHS = (1, 2, 3, 4, 8, 32)
"""The numbers of 64-bit words in a set for which the kernels are compiled."""
_MOST_THREADS = 16
_SLOTS_PER_STATE = 3.5
"""Twice what a full table has, as estimates often fall short and growing is slow."""
_WORDS_PER_MOVE = 1 << 22
_compiled_widths: set[tuple[int, ...]] = set()


class MemoSearch:
    """A memoised search that counts the rankings of reduced ERCs, and can then draw them.

    ``bound`` is an upper bound on the count, and ``sources`` the elements not to branch on.
    :mod:`otsolve.counting.kernels` describes the algorithm.

    >>> from otsolve import ERCSet
    >>> MemoSearch(ReducedERCs.of(ERCSet(["WeeL", "WLWL"])), bound=24).count()
    9
    """

    def __init__(self, reduced: ReducedERCs, bound: int, sources: int = 0) -> None:
        size = len(reduced.densities)
        if size > MOST_ELEMENTS:
            raise InputError(
                f"exact counting is limited to {MOST_ELEMENTS:,} distinct, connected constraints, "
                f"and this set has {size:,}"
            )
        self.reduced = reduced
        self.words = next(words for words in _WIDTHS if 64 * words >= size)
        self.width = (0,) * self.words
        self.residues = residues_for(bound, reduced.size)
        self.memo = _new_memo(reduced, sources, self.residues, self.words)
        self.work = self._new_work(0)
        self._status = workspace.DONE

    def _sets(self, masks: list[int]) -> Integers:
        return workspace.packed(masks, 64 * self.words)

    def _new_work(self, worker: int) -> Workspace:
        """The arrays of thread number ``worker``."""
        reduced, size = self.reduced, len(self.reduced.densities)
        above = list(reduced.parents)
        for element in reduced.topological_order():
            above[element] |= union(above[parent] for parent in members(above[element]))
        disjunctions = [side for w, l in reduced.rows if w.bit_count() > 1 for side in (w, l)]
        registers = np.zeros(workspace.REGISTERS, np.int64)
        registers[workspace.WORKER] = worker
        return Workspace(
            below=self._sets(transpose(above, size)),
            above=self._sets(above),
            parents=self._sets([union(above)]),
            disjunction_count=len(disjunctions) // 2,
            disjunctions=self._sets(disjunctions),
            live=np.empty(self.words * len(disjunctions), np.int64),
            edges=np.empty(self.words * (size + len(reduced.rows) + 1), np.int64),
            stack=np.empty((self.words + 1) * (size + 2) * (10 * size + 64), np.int64),
            frames=np.empty((size + 1, 3), np.int64),
            moduli=np.tile(self.memo.numbers[MODULI], self.memo.longest),
            registers=registers,
        )

    @property
    def states(self) -> int:
        """About how many states the memo holds."""
        return int(self.memo.control[workspace.STATES])

    def attempt(self) -> int | None:
        """Return the count, or None if the memo fills up first."""
        self.memo.control[workspace.HALT] = 0
        small = len(self.memo.table) <= (self.words + 1) * _FIRST_SLOTS
        if small and self.width in _compiled_widths:
            outcomes = [self._count(self.work)]
        else:
            helpers = range(1, 1 if small else min(cores(), _MOST_THREADS))
            works = [self.work, *map(self._new_work, helpers)]
            jobs = [partial(self._count, work) for work in works]
            outcomes = supervise(jobs, self.halt, lambda: f"Counting: {self.states:,} states")
        self._status = max(status for status, _ in outcomes)
        return next((count for status, count in outcomes if status == workspace.DONE), None)

    def _count(self, work: Workspace) -> tuple[int, int]:
        """Return a status, and the count if that status is ``DONE``."""
        volume = np.zeros(self.residues.lanes, np.int64)
        status = find_volume(self.width, self.memo, work, volume)
        _compiled_widths.add(self.width)
        self.halt()  # Whether it is done or needs room, the other threads should return.
        return status, self.residues.decode(volume.tolist(), factorial(self.reduced.size))

    def halt(self) -> None:
        """Ask every thread to return."""
        self.memo.control[workspace.HALT] = 1

    def count(self, expected_states: float = 0, most_states: float = inf) -> int:
        """Return the count. The memo is sized for ``expected_states``, and grows as needed."""
        self._grow_table(min(expected_states, most_states, bytes_left() / 800) * _SLOTS_PER_STATE)
        if (rankings := self.count_within(most_states)) is None:
            raise Stopped(Stop.GAVE_UP, f"more than {most_states:,.0f} states to count")
        return rankings

    def count_within(self, most_states: float) -> int | None:
        """Return the count, or None if the memo fills up with more than ``most_states``."""
        while (rankings := self.attempt()) is None and self.states <= most_states:
            self._make_room(self._status)
        return rankings

    def draw(self, groups: Integers, random_words: Integers, orders: Integers) -> int:
        """After :meth:`count`, fill ``orders`` until the random words run out; return how many."""
        while True:
            self.memo.control[workspace.HALT] = 0
            status, drawn = draw_orders(
                self.width,
                self.memo,
                self.work,
                self.residues.radix_inverses,
                groups,
                random_words,
                orders,
            )
            if status == workspace.DONE:
                return drawn
            self._make_room(status)
            self.count()

    def _make_room(self, status: int) -> None:
        """Enlarge whatever a kernel found full. Its finished states stay in the memo."""
        if status == workspace.TABLE_FULL:
            slots = len(self.memo.table) // (self.words + 1)
            self._grow_table(slots * (8 if slots < 1 << 19 else 2))
        elif status == workspace.ARENA_FULL:
            self._grow_arena()
        else:
            raise Stopped(Stop.GAVE_UP, "too many constraints are free at once to count exactly")

    def _grow_arena(self) -> None:
        """Move the values to a larger arena, releasing the old one piece by piece."""
        memo, used = self.memo, len(self.memo.arena)
        factor = 16 if used < 1 << 20 else 4 if used < 1 << 25 else 2
        # Half of the memory that is left stays free for the hash table.
        arena = _allocate(min(factor * used, used + int(bytes_left()) // 16), used + used // 32)
        del self.memo  # Should the move be interrupted, no kernel may see the half-moved memo.
        for start in reversed(range(0, used, _WORDS_PER_MOVE)):
            arena[start : len(memo.arena)] = memo.arena[start:]
            memo.arena.resize(start, refcheck=False)
        memo.control[workspace.ARENA_USED] = used
        self.memo = memo._replace(arena=arena)

    def _grow_table(self, slots: float) -> None:
        old = self.memo.table
        if (length := int(slots) * (self.words + 1)) <= len(old):
            return
        if 8 * length > bytes_left():
            raise Stopped(Stop.MEMORY)
        table = _allocate(length, length)
        map_in_threads(
            lambda part, _: move_slots(self.width, old, table, part.start, part.stop),
            slices(len(old) // (self.words + 1)),
        )
        self.memo = self.memo._replace(table=table)


def _allocate(wanted: int, least: int) -> Integers:
    """An array of ``wanted`` words, or if the system refuses that, of no fewer than ``least``."""
    while wanted >= least:
        with suppress(MemoryError):
            return np.zeros(wanted, np.int64)
        wanted = (wanted + least - 1) // 2
    raise Stopped(Stop.MEMORY)


def _new_memo(
    reduced: ReducedERCs, sources: int, residues: ResidueSystem, words: int
) -> SharedMemo:
    """An empty memo, whose arena starts with the elements' densities and their integrals."""
    contents = [0]
    places: dict[tuple[int, ...], int] = {}

    def place(polynomial: Density) -> int:
        key = (len(polynomial.ways), *residues.encode(polynomial.ways, polynomial.denominators()))
        if key not in places:
            places[key] = len(contents)
            contents.extend(key)
        return places[key]

    @cache
    def describe(density: Density, is_source: bool) -> tuple[int, ...]:
        """An element's row of ``SharedMemo.densities``."""
        if is_source:
            return density.degree, 0, place(density.before()), 0, place(density.anywhere())
        return density.degree, place(density), 0, place(density.after()), 0

    place(UNIFORM)  # workspace.ONE
    kinds = [(density, bool(sources >> i & 1)) for i, density in enumerate(reduced.densities)]
    densities = np.array([describe(*kind) for kind in kinds], np.int64).reshape(-1, 5)
    longest = 1 + sum(w.degree + 1 if is_source else len(w.ways) - 1 for w, is_source in kinds)
    nonuniform = mask_of(i for i, density in enumerate(reduced.densities) if density != UNIFORM)
    arena = np.empty(len(contents) + (_FIRST_SLOTS + 4 * longest) * (residues.lanes + 8), np.int64)
    arena[: len(contents)] = contents
    control = np.zeros(workspace.CONTROLS, np.int64)
    control[workspace.ARENA_USED] = len(contents)
    return SharedMemo(
        table=np.zeros((words + 1) * _FIRST_SLOTS, np.int64),
        arena=arena,
        control=control,
        special=workspace.packed([sources, nonuniform, (1 << len(kinds)) - 1], 64 * words),
        densities=densities,
        numbers=residues.table,
        longest=longest,
    )
