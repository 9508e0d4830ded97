"""The memo: a hash table of states, and the arena that holds their values.

There are no locks. A thread claims a slot by an atomic increment of its low bits, writes the state,
and then publishes the value's offset in the high bits. Two threads may both store one state, which
wastes a slot and does no harm.
"""

from otsolve.counting.kernels import bare_kernel, inlined, workspace
from otsolve.counting.kernels.workspace import Set, SharedMemo, Workspace, cell_of, key_of
from otsolve.runtime.jit import atomic_add, atomic_read
from otsolve.runtime.wide_words import bucket, empty, words_in, write
from otsolve.utils.arrays import Integers

_MOST_PROBES = 64
_CLAIM_BITS = 16
_CHUNK = 1 << 11


@inlined
def slots_in(table: Integers, like: Set) -> int:
    """The slots that a state can hash to. The last few are kept for probing past them."""
    return len(table) // (words_in(like) + 1) - _MOST_PROBES


@inlined
def find(table: Integers, state: Set) -> int:
    """The offset of a state's value, or 0 if it is not in the table."""
    home = bucket(state, slots_in(table, state))
    for slot in range(home, home + _MOST_PROBES):
        mark = atomic_read(table, cell_of(slot, state))
        if mark == 0:
            break
        if mark >> _CLAIM_BITS and key_of(table, slot, state) == state:
            return mark >> _CLAIM_BITS
    return 0


@inlined
def remember(table: Integers, state: Set, value: int) -> bool:
    """Store the offset of a state's value; return False if the table is too full."""
    home = bucket(state, slots_in(table, state))
    for slot in range(home, home + _MOST_PROBES):
        cell = cell_of(slot, state)
        if atomic_read(table, cell) == 0 and atomic_add(table, cell, 1) == 0:
            write(table, cell - words_in(state), state)
            atomic_add(table, cell, value << _CLAIM_BITS)
            return True
    return False


@bare_kernel
def move_slots(width: tuple[int, ...], old: Integers, new: Integers, start: int, end: int) -> None:
    """Copy the slots from ``start`` to ``end`` of a hash table into a larger one."""
    like = empty(width)
    for slot in range(start, end):
        value = old[cell_of(slot, like)] >> _CLAIM_BITS
        if value:
            remember(new, key_of(old, slot, like), value)


@inlined
def allocate(memo: SharedMemo, work: Workspace, size: int) -> int:
    """The offset of ``size`` free words, or 0 if the arena is full. Threads reserve in chunks."""
    registers = work.registers
    if registers[workspace.NEXT] + size > registers[workspace.LIMIT]:
        start = atomic_add(memo.control, workspace.ARENA_USED, size + _CHUNK)
        if start + size + _CHUNK > len(memo.arena):
            return 0
        registers[workspace.NEXT], registers[workspace.LIMIT] = start, start + size + _CHUNK
        atomic_add(memo.control, workspace.STATES, registers[workspace.NEW_STATES])
        registers[workspace.NEW_STATES] = 0
    registers[workspace.NEXT] += size
    return registers[workspace.NEXT] - size
