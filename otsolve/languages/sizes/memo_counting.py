"""Count languages without listing them, by a memoised search over the top of the ranking.

Each language has one canonical ranking: the one that always ranks next the first constraint, in
column order, that eliminates none of its winners. So it is enough to count canonical rankings.

Skipping a constraint creates an *obligation*: that constraint must eliminate some eventual winner.
The obligation is met once all the candidates that it prefers in some tableau have lost, and a
branch is abandoned when that can no longer happen. A subproblem is a set of obligations and a set
of states of the automaton in :mod:`.survivors`. It splits into *parts* that share
no active constraint, whose counts multiply. Each part is counted once and stored, as in the
component caching of Sang et al. (2004), "Combining component caching and clause learning for
effective model counting".
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.languages.sizes.survivors import SurvivorAutomaton
from otsolve.runtime.jit import Compiler, lowest_bit
from otsolve.runtime.limits import bytes_left
from otsolve.utils.arrays import Words

# The kernels read the fields of SurvivorAutomaton by position.
_compiler = Compiler([Path(__file__).with_name("survivors.py")])
bare_kernel, inlined = _compiler.bare_kernel, _compiler.inlined

HalfWords = NDArray[np.uint32]

_STEPS_PER_CALL = 1 << 21
_FIRST_SLOTS = 1 << 14
_MOST_CELLS = 1 << 32
_SHARE_OF_MEMORY = 0.8
_HALF = np.uint64(32)
_LOW = np.uint64(0xFFFFFFFF)
_ONE = np.uint64(1)
_MIX = np.uint64(0x9E3779B97F4A7C15)
_NONE = -1
# The fields of a frame, and of the cursor.
_BEGIN, _END, _PARENT, _STARTED, _HASH = range(5)
_TOP, _STAMP, _ENTRIES, _CELLS = range(4)


class _Stack(NamedTuple):
    """The search stack, with a frame for each part that is being counted or waits to be.

    A set of constraints is a row of 64-bit words, and a count is a row of 32-bit limbs.
    """

    words: tuple[int, ...]
    """An item for each word of a set. Unlike an array's, its length is known at compile time."""
    frames: NDArray[np.int64]
    """By frame: its span of ``members``, its parent, whether it has begun, and its hash."""
    members: HalfWords
    """The automaton states of all the frames."""
    obligations: Words
    """By frame, the constraints that must still eliminate some winner."""
    skipped: Words
    """By frame, its obligations and the constraints whose branches have been taken."""
    untried: Words
    """By frame, the constraints that remain to be branched on."""
    totals: Words
    """By frame, the sum of the counts of its finished branches."""
    products: Words
    """By frame, the product of the counts of the finished parts of its current branch."""
    cursor: NDArray[np.int64]
    """The top frame, the latest stamp, and the numbers of memo entries and cells in use."""
    stamps: NDArray[np.int64]
    """By state. The states that have the latest stamp form a set that needs no clearing."""
    hash_keys: Words
    """By state, a random number. A set of states is hashed by their sum."""
    unmet: Words
    component: Words
    """Scratch sets: the obligations of a new branch, and the constraints of a new part."""


class _PartCache(NamedTuple):
    """A hash table of the counts of finished parts."""

    slots: Words
    """Open addressing: 32 bits of hash, then the place of a record."""
    records: HalfWords
    """For each part in turn: its number of states, its obligations, its count and its states."""


class MemoCounter:
    """A count of languages that runs in short steps. ``bound`` must be at least the answer.

    Examples
    --------
    One input depends on A and B alone, and another on C and D. They are two parts with two
    languages each, so the 24 rankings give 2 × 2 languages:

    >>> from otsolve import ERCSet
    >>> from otsolve.languages.sizes.survivors import build_automaton
    >>> tableaux = np.array([[[0, 1, 0, 0], [1, 0, 0, 0]], [[0, 0, 0, 1], [0, 0, 1, 0]]])
    >>> counter = MemoCounter(build_automaton(tableaux, ERCSet([], "ABCD")), bound=24)
    >>> while not counter.finished:
    ...     counter.advance()
    >>> counter.count
    4
    """

    def __init__(self, automaton: SurvivorAutomaton, bound: int) -> None:
        (size, count), width = automaton.after.shape, automaton.active.shape[1]
        depth, limbs, roots = size + 2, bound.bit_length() // 32 + 1, len(automaton.initial)
        obligations, skipped, untried = np.zeros((3, depth, width), np.uint64)
        totals, products = np.zeros((2, depth, limbs), np.uint64)
        self._automaton = automaton
        self._stack = _Stack(
            words=(0,) * width,
            frames=np.zeros((depth, 5), np.int64),
            members=np.zeros(depth * roots, np.uint32),
            obligations=obligations,
            skipped=skipped,
            untried=untried,
            totals=totals,
            products=products,
            cursor=np.array([0, 0, 0, 1], np.int64),
            stamps=np.zeros(count, np.int64),
            hash_keys=np.random.default_rng(0).integers(0, 2**64, [count], np.uint64),
            unmet=np.zeros(width, np.uint64),
            component=np.zeros(width, np.uint64),
        )
        self._longest = 1 + 2 * width + limbs + roots
        self._memo = _PartCache(
            np.zeros(_FIRST_SLOTS, np.uint64), np.empty(_FIRST_SLOTS + self._longest, np.uint32)
        )
        self.start(automaton.initial)

    def start(self, states: HalfWords) -> None:
        """Begin a count from some of the initial states, keeping the memo."""
        # Frame 0 stands for no part: its one branch is the product of the initial parts.
        stack = self._stack
        stack.cursor[_TOP], stack.products[:], stack.unmet[:] = 0, 0, 0
        stack.members[: len(states)] = states
        _advance(self._automaton, stack, self._memo, self._longest, len(states), 0)

    @property
    def finished(self) -> bool:
        return bool(self._stack.cursor[_TOP] == 0)

    @property
    def count(self) -> int:
        """The number of languages if finished, and until then a lower bound."""
        stack, known = self._stack, 1
        for frame in range(stack.cursor[_TOP], -1, -1):
            if frame == 0 or stack.frames[frame, _STARTED]:
                known = _number(stack.totals[frame]) + _number(stack.products[frame]) * known
            elif stack.obligations[frame].any():  # Only then may a waiting part have no language.
                known = 0
        return known

    def advance(self) -> None:
        """Continue the count for a few milliseconds."""
        self._make_room()
        _advance(self._automaton, self._stack, self._memo, self._longest, _NONE, _STEPS_PER_CALL)

    def _make_room(self) -> None:
        """Grow the memo if it is full. If memory is short, clear it, which costs only time."""
        (slots, records), cursor = self._memo, self._stack.cursor
        more_slots = 2 * cursor[_ENTRIES] >= len(slots)
        more_records = cursor[_CELLS] + self._longest > len(records)
        if not (more_slots or more_records):
            return
        needed = 2 * (more_slots * slots.nbytes + more_records * records.nbytes)
        untouched = records[cursor[_CELLS] :].nbytes
        if needed > _SHARE_OF_MEMORY * bytes_left() - untouched or 2 * len(records) > _MOST_CELLS:
            slots[:], cursor[_ENTRIES], cursor[_CELLS] = 0, 0, 1
            return
        if more_slots:
            slots = np.zeros(2 * len(slots), np.uint64)
            _rehash(self._memo.slots, slots)
        if more_records:
            records = np.empty(2 * len(records), np.uint32)
            records[: cursor[_CELLS]] = self._memo.records[: cursor[_CELLS]]
        self._memo = _PartCache(slots, records)


def _number(limbs: Words) -> int:
    return int.from_bytes(limbs.astype("<u4").tobytes(), "little")


@inlined
def _first_slot(slots: Words, entry: np.uint64) -> np.uint64:
    return (entry >> _HALF) * np.uint64(len(slots)) >> _HALF


@inlined
def _insert(slots: Words, entry: np.uint64) -> None:
    slot = _first_slot(slots, entry)
    while slots[slot]:
        slot = (slot + _ONE) & np.uint64(len(slots) - 1)
    slots[slot] = entry


@bare_kernel
def _rehash(old: Words, slots: Words) -> None:
    for entry in old:
        if entry:
            _insert(slots, entry)


@inlined
def _look_up(stack: _Stack, memo: _PartCache, top: int) -> bool:
    """If the memo has the count of the frame's part, copy it to the frame and return True."""
    frame, (slots, records), width = stack.frames[top], memo, len(stack.words)
    stack.cursor[_STAMP] += 1
    stamp, key = stack.cursor[_STAMP], np.uint64(0)
    for word in range(width):
        key = (key ^ stack.obligations[top, word]) * _MIX
    for state in stack.members[frame[_BEGIN] : frame[_END]]:
        stack.stamps[state] = stamp
        key += stack.hash_keys[state]
    key = (key ^ key >> _HALF) * _MIX & ~_LOW
    frame[_HASH] = key
    slot = _first_slot(slots, key)
    while slots[slot]:
        if slots[slot] & ~_LOW == key:
            at = np.int64(slots[slot] & _LOW)
            length, count = np.int64(records[at]), at + 1 + 2 * width
            same = length == frame[_END] - frame[_BEGIN]
            for word in range(width):
                low, high = records[at + 1 + 2 * word], records[at + 2 + 2 * word]
                same &= np.uint64(high) << _HALF | low == stack.obligations[top, word]
            first = count + stack.totals.shape[1]
            for state in records[first : first + length]:
                same &= stack.stamps[state] == stamp
            if same:
                for limb in range(stack.totals.shape[1]):
                    stack.totals[top, limb] = records[count + limb]
                return True
        slot = (slot + _ONE) & np.uint64(len(slots) - 1)
    return False


@inlined
def _store(stack: _Stack, memo: _PartCache, top: int) -> None:
    """Add the frame's part and its count to the memo."""
    frame, records, at = stack.frames[top], memo.records, stack.cursor[_CELLS]
    _insert(memo.slots, np.uint64(frame[_HASH] | at))
    records[at] = frame[_END] - frame[_BEGIN]
    at += 1
    for obligations in stack.obligations[top]:
        records[at], records[at + 1] = obligations & _LOW, obligations >> _HALF
        at += 2
    for limb in stack.totals[top]:
        records[at] = limb
        at += 1
    for state in stack.members[frame[_BEGIN] : frame[_END]]:
        records[at] = state
        at += 1
    stack.cursor[_CELLS] = at
    stack.cursor[_ENTRIES] += 1


@inlined
def _split(automaton: SurvivorAutomaton, stack: _Stack, parent: int, begin: int, end: int) -> None:
    """Push a frame for each part of these members, unless some obligation cannot be met."""
    members, component, unmet = stack.members, stack.component, stack.unmet
    width, given, top = len(stack.words), len(automaton.forbidden), parent
    for word in range(width):
        meetable = np.uint64(0)
        for state in members[begin:end]:
            if state >= given:
                meetable |= automaton.active[state, word]
        if unmet[word] & ~meetable:
            return
    while begin < end:
        for word in range(width):
            component[word] = automaton.active[members[begin], word]
        taken, grown = begin + 1, True
        while grown:
            grown = False
            for place in range(taken, end):
                state, shared = members[np.uint64(place)], np.uint64(0)
                for word in range(width):
                    shared |= automaton.active[state, word] & component[word]
                if shared:
                    for word in range(width):
                        component[word] |= automaton.active[state, word]
                    members[np.uint64(place)] = members[np.uint64(taken)]
                    members[np.uint64(taken)] = state
                    taken, grown = taken + 1, True
        top += 1
        choices = np.uint64(0)
        for word in range(width):
            stack.obligations[top, word] = stack.skipped[top, word] = unmet[word] & component[word]
            stack.untried[top, word] = component[word] & ~unmet[word]
            if given > 1:
                for state in members[begin:taken]:
                    if state < given:
                        stack.untried[top, word] &= ~automaton.forbidden[state, word]
            choices |= stack.untried[top, word]
        if not choices:
            return
        frame = stack.frames[top]
        frame[_BEGIN], frame[_END], frame[_PARENT], frame[_STARTED] = begin, taken, parent, 0
        begin = taken
    stack.products[parent, 0] = 1
    stack.cursor[_TOP] = top


@inlined
def _branch(automaton: SurvivorAutomaton, stack: _Stack, top: int) -> int:
    """Rank the frame's next untried constraint, and return the end of the members that it leaves.

    They follow the frame's own. If no constraint is untried, return ``_NONE``.
    """
    width, word = len(stack.words), 0
    while not stack.untried[top, word]:
        word += 1
        if word == width:
            return _NONE
    bit = lowest_bit(stack.untried[top, word])
    after, eliminated = automaton.after[64 * word + bit], automaton.eliminated[64 * word + bit]
    for other in range(width):
        stack.unmet[other] = stack.skipped[top, other]
    stack.untried[top, word] ^= _ONE << np.uint64(bit)
    stack.skipped[top, word] |= _ONE << np.uint64(bit)
    stack.cursor[_STAMP] += 1
    stamp = stack.stamps[0] = stack.cursor[_STAMP]
    begin = end = stack.frames[top, _END]
    for state in stack.members[stack.frames[top, _BEGIN] : begin]:
        for other in range(width):
            stack.unmet[other] &= ~eliminated[state, other]
        left = after[state]
        stack.members[np.uint64(end)] = left
        end += stack.stamps[left] != stamp
        stack.stamps[left] = stamp
    return end


@inlined
def _multiply(product: Words, factor: Words) -> bool:
    """Multiply in place, and tell whether the factor is above 0."""
    positive = False
    for high in range(len(product) - 1, -1, -1):
        positive |= factor[high] != 0
        digit, carry, product[high] = product[high], np.uint64(0), 0
        if digit:
            for low in range(len(product) - high):
                carry += digit * factor[low] + product[high + low]
                product[high + low], carry = carry & _LOW, carry >> _HALF
    return positive


@bare_kernel
def _advance(
    automaton: SurvivorAutomaton, stack: _Stack, memo: _PartCache, longest: int, end: int, most: int
) -> None:
    """Search until the count ends, ``most`` steps are taken, or the memo may lack room.

    A new count starts from the first ``end`` members. To go on with one, ``end`` is ``_NONE``.
    """
    cursor, steps, top = stack.cursor, 0, 0
    while True:
        if end != _NONE:
            _split(automaton, stack, top, stack.frames[top, _END], end)
        if not cursor[_TOP] or steps >= most:
            return
        if 2 * cursor[_ENTRIES] >= len(memo.slots) or cursor[_CELLS] + longest > len(memo.records):
            return
        top, end = cursor[_TOP], _NONE
        frame, total, product = stack.frames[top], stack.totals[top], stack.products[top]
        steps += 8 + frame[_END] - frame[_BEGIN]
        if frame[_STARTED] or not _look_up(stack, memo, top):
            carry = np.uint64(0)
            for limb in range(len(total)):
                if frame[_STARTED]:
                    carry += total[limb] + product[limb]
                total[limb], product[limb], carry = carry & _LOW, 0, carry >> _HALF
            frame[_STARTED] = 1
            end = _branch(automaton, stack, top)
            if end != _NONE:
                continue
            _store(stack, memo, top)
        positive = _multiply(stack.products[frame[_PARENT]], total)
        cursor[_TOP] = top - 1 if positive else frame[_PARENT]
