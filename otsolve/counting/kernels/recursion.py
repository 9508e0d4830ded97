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
from otsolve.counting.kernels.steps import gather_live, list_edges, load_rows, push_step, push_steps
from otsolve.counting.kernels.workspace import (
    RowSets,
    Set,
    SharedMemo,
    Workspace,
    cell_of,
    everything_in,
    get,
    key_of,
)
from otsolve.runtime.jit import atomic_read, prefetch
from otsolve.runtime.wide_words import empty, size_of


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


@inlined
def _begin(memo: SharedMemo, work: Workspace) -> bool:
    """Reserve the temporary polynomials; return False if the arena is full."""
    work.registers[workspace.NEXT] = work.registers[workspace.LIMIT] = 0
    work.registers[workspace.SCRATCH] = allocate(memo, work, 3 * (1 + len(work.moduli)))
    return work.registers[workspace.SCRATCH] > 0


@bare_kernel
def count_sets(
    width: tuple[int, ...], memo: SharedMemo, work: Workspace, sets: RowSets, forget_from: int
) -> None:
    """Fill in the volume and the status of each ERC set.

    Unless ``forget_from`` is 0, each set begins with an empty table, and with the arena free from
    that offset on.
    """
    ws, ls, starts, volumes, statuses = sets
    like, size = empty(width), len(memo.densities)
    everything = everything_in(size, like)
    for i in range(len(starts) - 1):
        if forget_from:
            for word in range(len(memo.table)):
                memo.table[word] = 0
            memo.control[workspace.ARENA_USED] = forget_from
        statuses[i] = workspace.DONE if _begin(memo, work) else workspace.ARENA_FULL
        first, last = starts[i], starts[i + 1]
        if statuses[i] == workspace.DONE and load_rows(work, ws, ls, first, last, size, like):
            count = list_edges(work, everything, like, gather_live(work, everything))
            end = push_step(memo, work, 0, like, everything, count)
            statuses[i] = evaluate_states(memo, work, end, like)
            if statuses[i] == workspace.DONE:
                # At t = 0 only the first coefficient is left.
                value = term_of(memo, work, 0, like)
                for lane in range(volumes.shape[1]):
                    volumes[i, lane] = memo.arena[value + 1 + lane]
