"""Count languages without visiting them.

Of all the rankings that give a language, one always takes next the first constraint, in column
order, that spares all its winners. So languages are counted by counting such rankings. To pass
over a constraint is to owe a *debt*: some winner must turn out not to be among its favourites.
The debt is paid when all its favourites in some tableau have lost, and a branch dies once it can
no longer be paid. A state is a set of residues and a set of debts. It splits into parts that share
no active constraint, whose counts multiply, and each part is counted once and remembered.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.jit import Compiler, lowest_bit
from otsolve.core.limits import bytes_left
from otsolve.languages.residues import Residues

# The kernels read the fields of Residues by position.
bare_kernel = Compiler([Path(__file__).with_name("residues.py")]).bare_kernel

Words = NDArray[np.uint64]
Cells = NDArray[np.uint32]

_STEPS_PER_CALL = 1 << 21
_FIRST_SLOTS = 1 << 14
_MOST_CELLS = 1 << 32
_SHARE_OF_MEMORY = 0.8
_HALF = np.uint64(32)
_LOW = np.uint64(0xFFFFFFFF)
_ONE = np.uint64(1)
_MIX = np.uint64(0x9E3779B97F4A7C15)
# The fields of a frame, and of the cursor.
_BEGIN, _END, _PARENT, _STARTED, _HASH = range(5)
_TOP, _STAMP, _ENTRIES, _CELLS = range(4)


class _Stack(NamedTuple):
    """A frame for each part that is being counted or waits to be."""

    words: tuple[int, ...]
    """As long as a set of constraints. A tuple's length is known when the kernels compile."""
    frames: NDArray[np.int64]
    members: Cells
    """The residues of each frame."""
    debts: Words
    passed: Words
    """The debts, and the constraints whose branches have been taken."""
    untried: Words
    totals: Words
    """The finished branches of each frame, in limbs of 32 bits."""
    products: Words
    """The finished parts of its current branch."""
    cursor: NDArray[np.int64]
    stamps: NDArray[np.int64]
    """By residue; a fresh stamp makes a set of those that bear it."""
    salts: Words
    unpaid: Words
    reach: Words


class _Memo(NamedTuple):
    slots: Words
    """Open addressing: 32 bits of hash, then the place of a record."""
    records: Cells
    """Each is its number of residues, the debts, the count and the residues."""


class Census:
    """The count in progress. It is known to be at most ``bound``."""

    def __init__(self, residues: Residues, bound: int) -> None:
        (size, count), width = residues.after.shape, residues.active.shape[1]
        depth, limbs, roots = size + 2, bound.bit_length() // 32 + 1, len(residues.initial)
        debts, passed, untried = np.zeros((3, depth, width), np.uint64)
        totals, products = np.zeros((2, depth, limbs), np.uint64)
        self._residues = residues
        self._stack = stack = _Stack(
            words=(0,) * width,
            frames=np.zeros((depth, 5), np.int64),
            members=np.zeros(depth * roots, np.uint32),
            debts=debts,
            passed=passed,
            untried=untried,
            totals=totals,
            products=products,
            cursor=np.array([0, 0, 0, 1], np.int64),
            stamps=np.zeros(count, np.int64),
            salts=np.random.default_rng(0).integers(0, 2**64, [count], np.uint64),
            unpaid=np.zeros(width, np.uint64),
            reach=np.zeros(width, np.uint64),
        )
        self._longest = 1 + 2 * width + limbs + roots
        self._memo = _Memo(
            np.zeros(_FIRST_SLOTS, np.uint64), np.empty(_FIRST_SLOTS + self._longest, np.uint32)
        )
        # Frame 0 stands for no part: its one branch is the product of the initial parts.
        stack.members[:roots] = residues.initial
        _split(residues, stack, 0, 0, roots)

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
            elif stack.debts[frame].any():  # Without debts, a waiting part has some language.
                known = 0
        return known

    def advance(self) -> None:
        """Count on for some milliseconds."""
        self._make_room()
        _advance(self._residues, self._stack, self._memo, self._longest)

    def _make_room(self) -> None:
        """Grow the memo or, if memory is short, forget it: that costs only time."""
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
        self._memo = _Memo(slots, records)


def _number(limbs: Words) -> int:
    return int.from_bytes(limbs.astype("<u4").tobytes(), "little")


@bare_kernel
def _home(slots: Words, entry: np.uint64) -> np.uint64:
    return (entry >> _HALF) * np.uint64(len(slots)) >> _HALF


@bare_kernel
def _insert(slots: Words, entry: np.uint64) -> None:
    slot = _home(slots, entry)
    while slots[slot]:
        slot = (slot + _ONE) & np.uint64(len(slots) - 1)
    slots[slot] = entry


@bare_kernel
def _rehash(old: Words, slots: Words) -> None:
    for entry in old:
        if entry:
            _insert(slots, entry)


@bare_kernel
def _recall(stack: _Stack, memo: _Memo, top: int) -> bool:
    """If the frame's part has been counted before, make that its total."""
    frame, (slots, records), width = stack.frames[top], memo, len(stack.words)
    stack.cursor[_STAMP] += 1
    stamp, key = stack.cursor[_STAMP], np.uint64(0)
    for word in range(width):
        key = (key ^ stack.debts[top, word]) * _MIX
    for residue in stack.members[frame[_BEGIN] : frame[_END]]:
        stack.stamps[residue] = stamp
        key += stack.salts[residue]
    key = (key ^ key >> _HALF) * _MIX & ~_LOW
    frame[_HASH] = key
    slot = _home(slots, key)
    while slots[slot]:
        if slots[slot] & ~_LOW == key:
            at = np.int64(slots[slot] & _LOW)
            length, count = np.int64(records[at]), at + 1 + 2 * width
            same = length == frame[_END] - frame[_BEGIN]
            for word in range(width):
                low, high = records[at + 1 + 2 * word], records[at + 2 + 2 * word]
                same &= np.uint64(high) << _HALF | low == stack.debts[top, word]
            first = count + stack.totals.shape[1]
            for residue in records[first : first + length]:
                same &= stack.stamps[residue] == stamp
            if same:
                for limb in range(stack.totals.shape[1]):
                    stack.totals[top, limb] = records[count + limb]
                return True
        slot = (slot + _ONE) & np.uint64(len(slots) - 1)
    return False


@bare_kernel
def _remember(stack: _Stack, memo: _Memo, top: int) -> None:
    frame, records, at = stack.frames[top], memo.records, stack.cursor[_CELLS]
    _insert(memo.slots, np.uint64(frame[_HASH] | at))
    records[at] = frame[_END] - frame[_BEGIN]
    at += 1
    for debts in stack.debts[top]:
        records[at], records[at + 1] = debts & _LOW, debts >> _HALF
        at += 2
    for limb in stack.totals[top]:
        records[at] = limb
        at += 1
    for residue in stack.members[frame[_BEGIN] : frame[_END]]:
        records[at] = residue
        at += 1
    stack.cursor[_CELLS] = at
    stack.cursor[_ENTRIES] += 1


@bare_kernel
def _split(residues: Residues, stack: _Stack, parent: int, begin: int, end: int) -> None:
    """Push a frame for each part of these members, unless some debt can never be paid."""
    members, reach, unpaid = stack.members, stack.reach, stack.unpaid
    width, given, top = len(stack.words), len(residues.forbidden), parent
    for word in range(width):
        payable = np.uint64(0)
        for residue in members[begin:end]:
            if residue >= given:
                payable |= residues.active[residue, word]
        if unpaid[word] & ~payable:
            return
    while begin < end:
        for word in range(width):
            reach[word] = residues.active[members[begin], word]
        taken, grown = begin + 1, True
        while grown:
            grown = False
            for place in range(taken, end):
                residue, shared = members[np.uint64(place)], np.uint64(0)
                for word in range(width):
                    shared |= residues.active[residue, word] & reach[word]
                if shared:
                    for word in range(width):
                        reach[word] |= residues.active[residue, word]
                    members[np.uint64(place)] = members[np.uint64(taken)]
                    members[np.uint64(taken)] = residue
                    taken, grown = taken + 1, True
        top += 1
        choices = np.uint64(0)
        for word in range(width):
            stack.debts[top, word] = stack.passed[top, word] = unpaid[word] & reach[word]
            stack.untried[top, word] = reach[word] & ~unpaid[word]
            if given > 1:
                for residue in members[begin:taken]:
                    if residue < given:
                        stack.untried[top, word] &= ~residues.forbidden[residue, word]
            choices |= stack.untried[top, word]
        if not choices:
            return
        frame = stack.frames[top]
        frame[_BEGIN], frame[_END], frame[_PARENT], frame[_STARTED] = begin, taken, parent, 0
        begin = taken
    stack.products[parent, 0] = 1
    stack.cursor[_TOP] = top


@bare_kernel
def _branch(residues: Residues, stack: _Stack, top: int) -> bool:
    """Rank the frame's next untried constraint, if it has one."""
    width, word = len(stack.words), 0
    while not stack.untried[top, word]:
        word += 1
        if word == width:
            return False
    bit = lowest_bit(stack.untried[top, word])
    after, spoilt = residues.after[64 * word + bit], residues.spoilt[64 * word + bit]
    for other in range(width):
        stack.unpaid[other] = stack.passed[top, other]
    stack.untried[top, word] ^= _ONE << np.uint64(bit)
    stack.passed[top, word] |= _ONE << np.uint64(bit)
    stack.cursor[_STAMP] += 1
    stamp = stack.stamps[0] = stack.cursor[_STAMP]
    begin = end = stack.frames[top, _END]
    for residue in stack.members[stack.frames[top, _BEGIN] : begin]:
        for other in range(width):
            stack.unpaid[other] &= ~spoilt[residue, other]
        left = after[residue]
        stack.members[np.uint64(end)] = left
        end += stack.stamps[left] != stamp
        stack.stamps[left] = stamp
    _split(residues, stack, top, begin, end)
    return True


@bare_kernel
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
def _advance(residues: Residues, stack: _Stack, memo: _Memo, longest: int) -> None:
    cursor, steps = stack.cursor, 0
    while cursor[_TOP] and steps < _STEPS_PER_CALL:
        if 2 * cursor[_ENTRIES] >= len(memo.slots) or cursor[_CELLS] + longest > len(memo.records):
            return
        top = cursor[_TOP]
        frame, total, product = stack.frames[top], stack.totals[top], stack.products[top]
        steps += 8 + frame[_END] - frame[_BEGIN]
        if frame[_STARTED] or not _recall(stack, memo, top):
            carry = np.uint64(0)
            for limb in range(len(total)):
                if frame[_STARTED]:
                    carry += total[limb] + product[limb]
                total[limb], product[limb], carry = carry & _LOW, 0, carry >> _HALF
            frame[_STARTED] = 1
            if _branch(residues, stack, top):
                continue
            _remember(stack, memo, top)
        positive = _multiply(stack.products[frame[_PARENT]], total)
        cursor[_TOP] = top - 1 if positive else frame[_PARENT]
