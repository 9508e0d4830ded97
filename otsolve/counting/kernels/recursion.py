"""The depth-first search that gives each state its value."""

import numpy as np

from otsolve.counting.kernels import bare_kernel, inlined, workspace
from otsolve.counting.kernels.memo import allocate, find, remember
from otsolve.counting.kernels.polynomials import (
    add,
    degree_of,
    integrate,
    lengthen,
    scratch,
    term_of,
)
from otsolve.counting.kernels.steps import gather_live, list_edges, push_step, push_steps
from otsolve.counting.kernels.workspace import Set, SharedMemo, Workspace, cell_of, get, key_of
from otsolve.runtime.jit import atomic_read, prefetch
from otsolve.runtime.wide_words import empty, size_of
from otsolve.utils.arrays import Integers


@inlined
def _evaluate(
    memo: SharedMemo, work: Workspace, entry: int, start: int, end: int, like: Set
) -> int:
    """Compute and store the value of an entry's state, once its steps' factors are known."""
    arena, stack, lanes = memo.arena, work.stack, memo.numbers.shape[1]
    plain_sources = get(memo.special, 0, like) & ~get(memo.special, 1, like)
    total = scratch(memo, work, 0)
    arena[total] = 0
    lengthen(arena, total, 1, lanes)
    step = start
    while step < end:
        shift = size_of(key_of(stack, step, like) & plain_sources)
        add(memo, work, total, term_of(memo, work, step, like), shift)
        step -= stack[np.uint64(cell_of(step, like))]
    state, value = key_of(stack, entry, like), allocate(memo, work, 1 + arena[total] * lanes)
    if not value:
        return workspace.ARENA_FULL
    integrate(memo, total, degree_of(memo, state), value)
    if not remember(memo.table, state, value):
        return workspace.TABLE_FULL
    stack[cell_of(entry, like)] = value
    work.registers[workspace.NEW_STATES] += 1
    return workspace.DONE


@inlined
def evaluate_states(memo: SharedMemo, work: Workspace, end: int, like: Set) -> int:
    """Find the value of every state in the first ``end`` entries of the stack; return a status.

    The search is depth first. Each thread takes the steps in a different order, so that two seldom
    work on the same state.
    """
    stack, frames, worker = work.stack, work.frames, work.registers[workspace.WORKER]
    depth = start = visited = 0
    while True:
        if visited < end - start:
            turn = visited + worker // 2 * 7 % (end - start) if worker > 1 else visited
            turn -= end - start if turn >= end - start else 0
            entry = end - 1 - turn if worker & 1 else start + turn
            visited += 1
            if stack[np.uint64(cell_of(entry, like))]:
                continue
            state = key_of(stack, entry, like)
            value = find(memo.table, state)
            if value:
                stack[np.uint64(cell_of(entry, like))] = value
                prefetch(memo.arena, value)
                prefetch(memo.arena, value + 8)
                continue
            if atomic_read(memo.control, workspace.HALT):
                return workspace.HALTED
            frames[depth, 0], frames[depth, 1], frames[depth, 2] = start, visited, entry
            depth, visited, start = depth + 1, 0, end
            end = push_steps(memo, work, start, state)
            if end < 0:
                return workspace.STACK_FULL
        elif depth == 0:
            return workspace.DONE
        else:
            depth -= 1
            status = _evaluate(memo, work, frames[depth, 2], start, end, like)
            if status:
                return status
            start, end, visited = frames[depth, 0], start, frames[depth, 1]


@bare_kernel
def find_volume(width: tuple[int, ...], memo: SharedMemo, work: Workspace, volume: Integers) -> int:
    """Return a status and, if it is ``DONE``, write the residues of the r-volume to ``volume``."""
    registers, like = work.registers, empty(width)
    registers[workspace.NEXT] = registers[workspace.LIMIT] = 0
    registers[workspace.SCRATCH] = allocate(memo, work, 3 * (1 + len(work.moduli)))
    if not registers[workspace.SCRATCH]:
        return workspace.ARENA_FULL
    everything = get(memo.special, 2, like)
    count = list_edges(work, everything, gather_live(work, everything))
    status = evaluate_states(memo, work, push_step(memo, work, 0, like, everything, count), like)
    if status == workspace.DONE:
        value = term_of(memo, work, 0, like)
        for lane in range(len(volume)):  # At t = 0 only the first coefficient is left.
            volume[lane] = memo.arena[value + 1 + lane]
    return status
