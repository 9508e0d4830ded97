"""Kernels that extend partial candidates by a column and drop those that cannot win.

A *vector* of violations is packed into 64-bit words, 16 bits for each constraint from the lowest
up, so that one addition or comparison serves four constraints. The top bit of each count stays
clear. The kernels allocate nothing, which makes them far quicker to compile. So the caller
provides the arrays that they fill, and scratch space.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import Indices
from otsolve.runtime.jit import bare_kernel, inlined, is_set
from otsolve.utils.arrays import Flags, Words

Codes = NDArray[np.int32]

KEEP_ALL, KEEP_UNDOMINATED, KEEP_OT_CONTENDERS = range(3)
"""Which vectors to keep: all; those that no other bounds; or those that some ranking prefers."""
DONE, UNCHANGED, NEEDS_TRANSITIONS, TOO_MANY_MARKS = range(4)
MOST_MARKS = 2**15 - 1
GROUPS, FIRSTS, MADE_BY, STATE_OF, ROW_OF, SCRATCH_ROWS = range(4, 10)

_TOP_BITS = np.uint64(0x8000_8000_8000_8000)
_COUNT_BITS = np.uint64(0xFFFF)
_HASH_FACTOR = np.uint64(0x9E37_79B9_7F4A_7C15)
_ZERO, _FIFTEEN, _HALF = np.uint64(0), np.uint64(15), np.uint64(32)
_UNKNOWN = -1
_END = 2


class Partials(NamedTuple):
    """The partial candidates for the beginning of an input.

    Candidate ``i`` is in the product state ``states[state_of[i]]``, has the violations
    ``vectors[i]``, and is spelled ``texts[i]``, in code points padded with zeros. Those with the
    same state and vector are adjacent.
    """

    states: Codes
    state_of: Indices
    vectors: Words
    texts: Codes

    @property
    def size(self) -> int:
        """The memory that they take, in bytes."""
        return self.states.nbytes + self.vectors.nbytes + self.texts.nbytes

    def only(self, rows: Flags) -> "Partials":
        return Partials(self.states, self.state_of[rows], self.vectors[rows], self.texts[rows])


class Step(NamedTuple):
    """The columns by which to extend partial candidates, and the automata that read them."""

    columns: Indices
    closing: bool
    """Whether the word's end follows the column."""
    new: Flags
    """In a round of insertion, the candidates to extend by any column but the first. Else empty."""
    targets: Codes
    marks: Codes
    """By state and column, as in ``Transitions``."""
    constraint_of: Indices
    """The constraint for which each automaton counts."""
    spellings: Codes
    """The text that each column adds."""


class Room(NamedTuple):
    """The arrays that a step fills.

    Arc ``j * len(states) + i`` is ``columns[j]`` from state i, and extension
    ``j * len(vectors) + i`` adds that column to candidate i.
    """

    reached: Codes
    costs: Words
    """The state and the marks of each arc."""
    per_arc: Indices
    """Three rows. The first ends with an arc that reaches each new state."""
    sums: Words
    halves: Codes
    """The vector of each extension, and the same memory as 32-bit words."""
    texts: Codes
    """The text of each new row."""


class Scratch(NamedTuple):
    """Working space."""

    free: Words
    """A vector for each constraint, and one more."""
    slots: Indices
    """Two places for each group and each row."""
    rows: Indices
    """``SCRATCH_ROWS`` arrays, each with a place for each row."""


@inlined
def _fewer(a: Any, b: Any) -> Any:
    """The top bit of each count in which word ``a`` has fewer marks than word ``b``."""
    return ~((a | _TOP_BITS) - b) & _TOP_BITS


@inlined
def _escapes(vectors: Words, a: int, b: int) -> bool:
    """Whether row ``a`` has fewer marks than row ``b`` on some constraint."""
    fewer = _ZERO
    for word in range(vectors.shape[1]):
        fewer |= _fewer(vectors[a, word], vectors[b, word])
    return fewer != _ZERO


@inlined
def _first_equal(rows: NDArray[Any], groups: Indices, firsts: Indices, slots: Indices) -> None:
    """For each row, the first row of its group that equals it, or -1 if its group is -1.

    ``slots`` is room for a hash table, twice as long as ``rows``.
    """
    size, words = 2 * len(rows), rows.shape[1]
    for i in range(size):
        slots[i] = -1
    for row in range(len(rows)):
        firsts[row] = -1
        if groups[row] < 0:
            continue
        code = groups[row]
        for word in range(words):
            code = code * 1_000_003 + rows[row, word]
        slot: Any = np.int64(np.uint64(code) * _HASH_FACTOR >> _HALF) * size >> 32
        while slots[slot] >= 0:
            differs = groups[slots[slot]] ^ groups[row]
            for word in range(words):
                differs |= rows[slots[slot], word] ^ rows[row, word]
            if not differs:
                break
            slot = slot + 1 if slot + 1 < size else 0
        if slots[slot] < 0:
            slots[slot] = row
        firsts[row] = slots[slot]


@inlined
def _link(groups: Indices, heads: Indices, nexts: Indices) -> None:
    """Chain the rows by group, in order. Each chain ends with -1."""
    for group in range(len(heads)):
        heads[group] = -1
    for row in range(len(groups) - 1, -1, -1):
        if groups[row] >= 0:
            nexts[row], heads[groups[row]] = heads[groups[row]], row


@inlined
def _demote(vectors: Words, row: int, live: Indices, count: int, free: Words) -> int:
    """Run RCD for ``row`` against the rivals ``live[:count]``.

    Returns the number of rounds, or 0 if no ranking lets it win. ``free[i]`` is left as a mask of
    the constraints that are placed by the end of round ``i``. The last has them all.
    """
    words = vectors.shape[1]
    for stratum in range(len(free)):
        for word in range(words):
            losing = _ZERO
            for i in range(count):
                losing |= _fewer(vectors[live[i], word], vectors[row, word])
            free[stratum, word] = ~((losing >> _FIFTEEN) * _COUNT_BITS)
        if not count:
            return stratum + 1
        left = count
        for i in range(count - 1, -1, -1):
            winning = _ZERO
            for word in range(words):
                winning |= _fewer(vectors[row, word], vectors[live[i], word]) & free[stratum, word]
            if winning:
                left -= 1
                live[i] = live[left]
        if left == count:
            break
        count = left
    return 0


@inlined
def _precedes(vectors: Words, a: int, b: int, free: Words, rounds: int) -> bool:
    """Whether row ``a`` beats row ``b`` under one ranking that refines the rounds in ``free``."""
    for stratum in range(rounds):
        for word in range(vectors.shape[1]):
            mask = free[stratum, word]
            if (vectors[a, word] ^ vectors[b, word]) & mask:
                return vectors[a, word] & mask < vectors[b, word] & mask
    return False


@inlined
def _prune(vectors: Words, by_ranking: bool, scratch: Scratch, stop: Indices) -> None:
    """For each row, the first equal row of its group, or -1 if it is dropped or its group is -1.

    The groups are in ``scratch.rows[GROUPS]``, each with a slot, and the answer in ``FIRSTS``.
    A row is dropped if another has no more marks anywhere or, ``by_ranking``, if no ranking lets
    it win. It is tested only against the winners found so far. If they do not bound it, the test
    gives a ranking whose optimum is a new winner (as in Clarkson 1994). So the work is proportional
    to the rows times the winners.
    """
    free, heads, work = scratch
    nexts, rows, winners, live = work[0], work[1], work[2], work[3]
    groups, firsts = work[GROUPS], work[FIRSTS]
    _link(groups, heads, nexts)
    for row in range(len(vectors)):
        firsts[row] = -1
    for group in range(len(heads)):
        row, at, end, found = heads[group], 0, 0, 0
        while row >= 0:
            rows[end], row, end = row, nexts[row], end + 1
        if end == 1:
            firsts[rows[0]], at = rows[0], 1
        while at < end:
            best, rounds = rows[at], 1
            for i in range(found):
                winner = live[i] = winners[i]
                if not _escapes(vectors, best, winner):
                    firsts[best], rounds = -1 if _escapes(vectors, winner, best) else winner, 0
                    winners[i], winners[i // 2] = winners[i // 2], winner  # It may serve again.
                    break
            if rounds:
                rounds = _demote(vectors, best, live, found * by_ranking, free)
            if not rounds:
                at += 1
                continue
            if is_set(stop):
                return
            for i in range(at + 1, end):
                is_rival = by_ranking or not _escapes(vectors, best, rows[i])
                if is_rival and _precedes(vectors, rows[i], best, free, rounds):
                    best = rows[i]
            winners[found], found = best, found + 1


@inlined
def _follow(states: Codes, step: Step, room: Room) -> int:
    """Give each arc its state and its marks, and in ``per_arc[0]`` 0, or -1 if it is rejected."""
    columns, closing, _, targets, marks, constraints, _ = step
    reached, costs, alive = room.reached, room.costs, room.per_arc[0]
    for arc in range(len(reached)):
        column, source = columns[arc // len(states)], arc % len(states)
        alive[arc] = 0
        for word in range(costs.shape[1]):
            costs[arc, word] = 0
        for automaton in range(states.shape[1]):
            state = states[source, automaton]
            target, cost = targets[state, column], np.int64(marks[state, column])
            if closing and target >= 0:
                cost += marks[target, _END]
                target = targets[target, _END] if targets[target, _END] < 0 else 0
            if target == _UNKNOWN:
                return NEEDS_TRANSITIONS
            if target < 0:
                alive[arc] = -1
                break
            reached[arc, automaton] = target
            word, place = constraints[automaton] >> 2, constraints[automaton] & 3
            costs[arc, word] += np.uint64(cost << 16 * place)
            if cost > MOST_MARKS or costs[arc, word] & _TOP_BITS:
                return TOO_MANY_MARKS
    return DONE


@inlined
def _add_costs(partials: Partials, step: Step, room: Room, groups: Indices) -> int:
    """Give each extension its vector in ``sums``, and in ``groups`` its state, or -1.

    A state is named by the first arc that reaches it, which ``per_arc[1]`` has for each arc.
    """
    state_of, vectors, columns, new = partials.state_of, partials.vectors, step.columns, step.new
    sums, costs, contested, state_after = room.sums, room.costs, room.per_arc[0], room.per_arc[1]
    size, states = len(vectors), len(costs) // len(columns)
    overflow, status = _ZERO, UNCHANGED if len(new) else DONE
    for arc in range(len(costs)):
        contested[arc] = 0
    for j in range(len(columns)):
        for i in range(size):
            arc = j * states + state_of[i]
            group = groups[j * size + i] = -1 if j and len(new) and not new[i] else state_after[arc]
            if group < 0:
                continue
            if j:
                contested[group], status = 1, DONE
            for word in range(vectors.shape[1]):
                sums[j * size + i, word] = vectors[i, word] + costs[arc, word]
                overflow |= sums[j * size + i, word]
    # A state that no insertion reaches needs no more pruning, so each of its vectors is set apart.
    for i in range(len(new)):
        if not contested[groups[i]]:
            tied = i > 0 and state_of[i] == state_of[i - 1]
            for word in range(vectors.shape[1]):
                tied &= vectors[i, word] == vectors[i - tied, word]
            groups[i] = groups[i - 1] if tied else len(costs) + i
    return TOO_MANY_MARKS if overflow & _TOP_BITS else status


@inlined
def _spell(
    texts: Codes, columns: Indices, spellings: Codes, spelled: Codes, work: Indices
) -> tuple[int, int]:
    """List in ``work[0]`` the extensions that pruning kept, with equal ones together.

    Each gets its text in ``spelled``, and in ``work[1]`` its first, or -1 if it has no equal.
    Returns how many there are, and the length of the longest text.
    """
    kept, ties, nexts, heads, firsts = work[0], work[1], work[2], work[GROUPS], work[FIRSTS]
    count, width = 0, 1
    _link(firsts, heads, nexts)
    for first in range(len(firsts)):
        extension = heads[first]
        while extension >= 0:
            column, i, length = columns[extension // len(texts)], extension % len(texts), 0
            while length < texts.shape[1] and texts[i, length]:
                spelled[count, length] = texts[i, length]
                length += 1
            for letter in range(spellings.shape[1]):
                spelled[count, length] = spellings[column, letter]
                length += spellings[column, letter] != 0
            for letter in range(length, spelled.shape[1]):
                spelled[count, letter] = 0
            kept[count], ties[count] = extension, first if nexts[first] >= 0 else -1
            extension, count = nexts[extension], count + 1
            width = length if length > width else width
    for k in range(count, len(kept)):
        ties[k] = -1
    return count, width


@bare_kernel
def extend(
    partials: Partials,
    step: Step,
    keep: int,
    listed: int,
    room: Room,
    scratch: Scratch,
    stop: Indices,
) -> tuple[int, int, int, int]:
    """Extend each partial candidate by each column, and keep those that ``keep`` says.

    Each vector that stays at a state gets up to ``listed`` adjacent rows, with different texts.
    Returns a status, the numbers of new rows and states, and the length of the longest text.
    In ``scratch.rows``, each new row gets its extension in ``MADE_BY`` and state in ``STATE_OF``,
    and each extension in ``ROW_OF`` the first new row with its state and vector, or -1.
    """
    states, state_of, vectors, texts = partials
    reached, _, per_arc, sums, halves, spelled = room
    free, slots, work = scratch
    made_by, new_state_of, row_of = work[MADE_BY], work[STATE_OF], work[ROW_OF]
    arc_to, state_after, number_of = per_arc[0], per_arc[1], per_arc[2]
    kept, ties, same_text, groups, firsts = work[0], work[1], work[2], work[GROUPS], work[FIRSTS]
    status = _follow(states, step, room)
    if status == DONE:
        _first_equal(reached, arc_to, state_after, slots)
        status = _add_costs(partials, step, room, groups)
    if status != DONE:
        return status, 0, 0, 0
    if keep == KEEP_ALL:
        _first_equal(halves, groups, firsts, slots)
    else:
        heads = slots[: len(arc_to) + len(step.new)]
        _prune(sums, keep == KEEP_OT_CONTENDERS, Scratch(free, heads, work), stop)
    count, width = _spell(texts, step.columns, step.spellings, spelled, work)
    _first_equal(spelled, ties, same_text, slots)

    size, rows, first, state_count = len(vectors), 0, 0, 0
    for extension in range(len(row_of)):
        row_of[extension] = -1
    for arc in range(len(arc_to)):
        number_of[arc] = -1
    for k in range(count):
        if firsts[kept[k]] == kept[k]:
            first = rows
        row_of[kept[k]] = first
        if (same_text[k] < 0 or same_text[k] == k) and rows - first < listed:
            arc = state_after[kept[k] // size * len(states) + state_of[kept[k] % size]]
            if number_of[arc] < 0:
                number_of[arc], arc_to[state_count] = state_count, arc
                state_count += 1
            made_by[rows], new_state_of[rows] = kept[k], number_of[arc]
            for letter in range(width if rows < k else 0):
                spelled[rows, letter] = spelled[k, letter]
            rows += 1
    return DONE, rows, state_count, width
