"""Running the counting kernels: their memory, their threads and their limits."""

from functools import partial
from math import factorial, inf

import numpy as np

from otsolve.core.bits import mask_of, to_words
from otsolve.core.errors import InputError, Stop, Stopped
from otsolve.core.limits import bytes_left, cores, supervise
from otsolve.counting.kernels import layout
from otsolve.counting.kernels.drawing import draw_orders
from otsolve.counting.kernels.layout import Memo, Words, Work
from otsolve.counting.kernels.memo import move_slots
from otsolve.counting.kernels.recursion import count_sets
from otsolve.counting.kernels.residues import Residues, residues_for
from otsolve.counting.presolve import System
from otsolve.counting.weights import PLAIN, Weight

MOST_ELEMENTS = 2048
_FIRST_SLOTS = 1 << 13
"""What a search starts with: it fills them within milliseconds, so needs no watching till then."""

_WIDTHS = (1, 2, 3, 4, 8, 32)
_MOST_THREADS = 16
_SLOTS_PER_STATE = 3.5
"""Twice what a full table has, as estimates often fall short and growing is slow."""
_compiled_widths: set[tuple[int, ...]] = set()


class Search:
    """A memo of a system's states. ``sources`` are the elements to leave unbranched."""

    def __init__(self, system: System, bound: int, sources: int = 0) -> None:
        size = len(system.weights)
        if size > MOST_ELEMENTS:
            raise InputError(
                f"exact counting is limited to {MOST_ELEMENTS:,} distinct, entangled constraints, "
                f"and this set has {size:,}"
            )
        self.system = system
        self.words = next(words for words in _WIDTHS if 64 * words >= size)
        self.width = (0,) * self.words
        self.residues = residues_for(bound, system.mass)
        self.memo = _new_memo(system, sources, self.residues, self.words)
        self.work = self._new_work(0)
        self._ws = self._sets([w for w, _ in system.rows])
        self._ls = self._sets([l for _, l in system.rows])
        self._status = layout.DONE

    def _sets(self, masks: list[int]) -> Words:
        return to_words(masks, 64 * self.words).view(np.int64).ravel()

    def _new_work(self, worker: int) -> Work:
        return layout.new_work(self.memo, self.words, len(self.system.rows), worker)

    @property
    def states(self) -> int:
        return int(self.memo.control[layout.STATES])

    def attempt(self) -> int | None:
        """The count, if the memo as it stands has room for it."""
        self.memo.control[layout.HALT] = 0
        small = len(self.memo.table) <= (self.words + 1) * _FIRST_SLOTS
        if small and self.width in _compiled_widths:
            outcomes = [self._count(self.work)]
        else:
            helpers = range(1, 1 if small else min(cores(), _MOST_THREADS))
            works = [self.work, *map(self._new_work, helpers)]
            outcomes = supervise(
                [partial(self._count, work) for work in works], self.halt, self._progress
            )
        for status, volume in outcomes:
            if status == layout.DONE:
                return self.residues.decode(volume, factorial(self.system.mass))
        self._status = max(status for status, _ in outcomes)
        return None

    def _count(self, work: Work) -> tuple[int, list[int]]:
        volumes, statuses = np.zeros((1, self.residues.lanes), np.int64), np.zeros(1, np.int64)
        starts = np.array([0, len(self.system.rows)], np.int64)
        count_sets(self.width, self.memo, work, self._ws, self._ls, starts, volumes, statuses, 0)
        _compiled_widths.add(self.width)
        self.halt()  # Whether it is done or needs room, the other threads should return.
        return int(statuses[0]), volumes[0].tolist()

    def halt(self) -> None:
        self.memo.control[layout.HALT] = 1

    def _progress(self) -> str:
        return f"Counting: {self.states:,} states"

    def count(self, expected_states: float = 0, most_states: float = inf) -> int:
        """The count, with the memo grown as needed, or at once for the states expected."""
        self._grow_table(min(expected_states, most_states, bytes_left() / 800) * _SLOTS_PER_STATE)
        while (rankings := self.attempt()) is None:
            if self.states > most_states:
                raise Stopped(Stop.GAVE_UP, f"more than {most_states:,.0f} states to count")
            self._make_room(self._status)
        return rankings

    def count_apart(self, ws: Words, ls: Words, starts: Words) -> list[int | None]:
        """The count of each set of other rows, or None where the first memo is too small."""
        sets = len(starts) - 1
        volumes = np.zeros((sets, self.residues.lanes), np.int64)
        statuses = np.zeros(sets, np.int64)
        used = int(self.memo.control[layout.ARENA_USED])
        count_sets(self.width, self.memo, self.work, ws, ls, starts, volumes, statuses, used)
        orders = factorial(self.system.mass)
        return [
            self.residues.decode(volume, orders) if status == layout.DONE else None
            for volume, status in zip(volumes.tolist(), statuses.tolist(), strict=True)
        ]

    def draw(self, radix_inverses: Words, groups: Words, noise: Words, orders: Words) -> int:
        """After :meth:`count`, fill ``orders`` while the noise lasts; return how many are."""
        while True:
            self.memo.control[layout.HALT] = 0
            status, drawn = draw_orders(
                self.width, self.memo, self.work, radix_inverses, groups, noise, orders
            )
            if status == layout.DONE:
                return drawn
            self._make_room(status)
            self.count()

    def _make_room(self, status: int) -> None:
        """Enlarge what a kernel found full. It starts again, and finds its work in the memo."""
        if status == layout.TABLE_FULL:
            slots = len(self.memo.table) // (self.words + 1)
            self._grow_table(slots * (8 if slots < 1 << 19 else 2))
        elif status == layout.ARENA_FULL:
            old = self.memo.arena
            # Pages cost nothing until they are written, and copying a full arena does.
            room = min(16 * len(old) if len(old) < 1 << 20 else inf, bytes_left() // 8)
            arena = _empty(int(room) if room > len(old) else 0)
            arena[: len(old)] = old
            self.memo.control[layout.ARENA_USED] = len(old)
            self.memo = self.memo._replace(arena=arena)
        else:
            raise Stopped(Stop.GAVE_UP, "too many constraints are free at once to count exactly")

    def _grow_table(self, slots: float) -> None:
        old = self.memo.table
        if (length := int(slots) * (self.words + 1)) <= len(old):
            return
        table = _empty(length if 8 * length < bytes_left() else 0)
        # The system is slow to hand over fresh pages, so every core asks for its share.
        supervise([partial(part.fill, 0) for part in np.array_split(table, cores())], self.halt)
        cuts = np.linspace(0, len(old) // (self.words + 1), cores() + 1).astype(int).tolist()
        move = partial(move_slots, self.width, old, table)
        supervise([partial(move, *cuts[i : i + 2]) for i in range(cores())], self.halt)
        self.memo = self.memo._replace(table=table)


def blank_search(size: int, rows: int) -> Search:
    """A search over plain constraints, with room for so many rows that are given later."""
    return Search(System((PLAIN,) * size, ((0, 0),) * rows), factorial(size))


def _empty(length: int) -> Words:
    if not length:
        raise Stopped(Stop.MEMORY)
    return np.empty(length, np.int64)


def _new_memo(system: System, sources: int, residues: Residues, words: int) -> Memo:
    contents = [0]
    places: dict[tuple[int, ...], int] = {}

    def place(polynomial: Weight) -> int:
        key = (len(polynomial.ways), *residues.encode(polynomial.ways, polynomial.denominators()))
        if key not in places:
            places[key] = len(contents)
            contents.extend(key)
        return places[key]

    place(PLAIN)  # layout.ONE
    kinds = [(weight, bool(sources >> i & 1)) for i, weight in enumerate(system.weights)]
    described = {
        (weight, is_source): (weight.degree, 0, place(weight.before()), 0, place(weight.anywhere()))
        if is_source
        else (weight.degree, place(weight), 0, place(weight.after()), 0)
        for weight, is_source in set(kinds)
    }
    longest = 1 + sum(w.degree + 1 if is_source else len(w.ways) - 1 for w, is_source in kinds)
    weighted = mask_of(i for i, weight in enumerate(system.weights) if weight != PLAIN)
    arena = np.empty(len(contents) + (_FIRST_SLOTS + 4 * longest) * (residues.lanes + 8), np.int64)
    arena[: len(contents)] = contents
    control = np.zeros(layout.CONTROLS, np.int64)
    control[layout.ARENA_USED] = len(contents)
    return Memo(
        table=np.zeros((words + 1) * _FIRST_SLOTS, np.int64),
        arena=arena,
        control=control,
        kinds=to_words([sources, weighted], 64 * words).view(np.int64).ravel(),
        weights=np.array([described[kind] for kind in kinds], np.int64).reshape(-1, 5),
        numbers=residues.table,
        longest=longest,
    )
