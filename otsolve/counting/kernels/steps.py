"""List the steps that a state allows, and split what each leaves into connected components."""

import numpy as np

from otsolve.counting.kernels import inlined, workspace
from otsolve.counting.kernels.memo import slots_in
from otsolve.counting.kernels.workspace import Set, SharedMemo, Workspace, cell_of, get, push, put
from otsolve.runtime.jit import prefetch
from otsolve.runtime.wide_words import bucket, first, read, single, size_of, write
from otsolve.utils.arrays import Integers


@inlined
def load_rows(
    work: Workspace, ws: Integers, ls: Integers, start: int, end: int, size: int, like: Set
) -> bool:
    """Fill the workspace from the rows ``start`` to ``end``; return False if one has Ls and no W.

    Rows with one W are closed under transitivity by Warshall's algorithm.
    """
    for element in range(size):
        put(work.below, element, like)
        put(work.above, element, like)
    parents, disjunctions = like, 0
    for row in range(start, end):
        w, l = get(ws, row, like), get(ls, row, like)
        if size_of(l) and size_of(w) == 0:
            return False
        if size_of(l) and size_of(w) == 1:
            put(work.below, first(w), get(work.below, first(w), like) | l)
            parents |= w
        elif l:
            put(work.disjunctions, 2 * disjunctions, w)
            put(work.disjunctions, 2 * disjunctions + 1, l)
            disjunctions += 1
    for middle in range(size):
        lower = get(work.below, middle, like)
        for high in range(size):
            if get(work.below, high, like) & single(like, middle):
                put(work.below, high, get(work.below, high, like) | lower)
                put(work.above, middle, get(work.above, middle, like) | single(like, high))
    work.registers[workspace.DISJUNCTIONS] = disjunctions
    write(work.registers, workspace.PARENTS, parents)
    return True


@inlined
def gather_live(work: Workspace, state: Set) -> int:
    """List the disjunctions that no placed W has satisfied; return how many."""
    live = 0
    for row in range(work.registers[workspace.DISJUNCTIONS]):
        w = get(work.disjunctions, 2 * row, state)
        put(work.live, 2 * live, w)
        put(work.live, 2 * live + 1, get(work.disjunctions, 2 * row + 1, state))
        live += (w & state) == w
    return live


@inlined
def list_edges(work: Workspace, elements: Set, joined: Set, live: int) -> int:
    """List connected sets that cover the rows among ``elements``; return how many.

    ``joined`` is already known to be connected, and to include everything below its members.
    """
    put(work.edges, 0, joined)
    count = 1 if joined else 0
    parents = elements & ~joined & read(work.registers, workspace.PARENTS, joined)
    # Elements are in topological order, so the first parent left is below no other.
    while parents:
        edge = get(work.below, first(parents), joined) | single(joined, first(parents))
        parents &= ~edge
        put(work.edges, count, edge)
        count += 1
    for row in range(live):
        w = get(work.live, 2 * row, joined)
        put(work.edges, count, w | get(work.live, 2 * row + 1, joined))
        count += (w & elements) == w
    return count


@inlined
def _pop_component(edges: Integers, count: int, like: Set) -> tuple[Set, int]:
    """Remove the first edge's connected component from the list; return it and the edges left."""
    part = get(edges, 0, like)
    if count == 1:
        return part, 0
    while True:
        earlier, apart = part, 0
        for i in range(count):
            edge = get(edges, i, like)
            put(edges, apart, edge)
            apart += not bool(edge & part)
            part |= edge if edge & part else part
        count = apart
        if count == 0 or part == earlier:
            return part, count


@inlined
def _stable_part(work: Workspace, state: Set, movable: Set, live: int) -> tuple[Set, int]:
    """Find a large part of a state that stays connected after any step, to save searching it again.

    The live disjunctions inside it are removed from the list. Return it and the number that remain.
    """
    nothing = state & ~state
    stable, count = nothing, list_edges(work, state & ~movable, nothing, live)
    while count:
        part, count = _pop_component(work.edges, count, state)
        stable = part if size_of(part) > size_of(stable) else stable
    outside = 0
    for row in range(live):
        w, l = get(work.live, 2 * row, state), get(work.live, 2 * row + 1, state)
        put(work.live, 2 * outside, w)
        put(work.live, 2 * outside + 1, l)
        outside += bool(w & ~stable)
    branches, parents = nothing, movable & read(work.registers, workspace.PARENTS, state)
    while parents:
        parent = single(state, first(parents))
        branches |= nothing if get(work.below, first(parents), state) & ~stable else parent
        parents &= ~parent
    return stable | branches, outside


@inlined
def push_step(
    memo: SharedMemo, work: Workspace, top: int, placed: Set, rest: Set, count: int
) -> int:
    """Push a step and its factors: the components of its edges, and the densities of the rest."""
    stack, step, top = work.stack, top, top + 1
    while count:
        part, count = _pop_component(work.edges, count, rest)
        prefetch(memo.table, cell_of(bucket(part, slots_in(memo.table, part)), part))
        top = push(stack, top, part, 0)
        rest &= ~part
    sources = get(memo.special, 0, rest)
    leaving = (placed | rest) & get(memo.special, 1, rest) | rest & sources
    while leaving:
        element = single(rest, first(leaving))
        leaving &= ~element
        if element & sources:
            when = workspace.BEFORE if element & placed else workspace.ANYWHERE
        else:
            when = workspace.AT if element & placed else workspace.AFTER
        factor = memo.densities[first(element), np.int64(when)]
        if factor != workspace.ONE:
            top = push(stack, top, element, factor)
    if top == step + 1:
        top = push(stack, top, placed, workspace.ONE)
    push(stack, step, placed, step - top)
    return top


@inlined
def push_steps(memo: SharedMemo, work: Workspace, top: int, state: Set) -> int:
    """Push every step that a state allows; return the new top, or −1 if they do not fit."""
    sources, live = get(memo.special, 0, state), gather_live(work, state)
    free = state & ~sources
    parents = free & read(work.registers, workspace.PARENTS, state)
    while parents:
        lower = get(work.below, first(parents), state)
        free &= ~lower
        parents &= ~(lower | single(state, first(parents)))
    waiting = free & ~free
    for row in range(live):
        l = get(work.live, 2 * row + 1, state)
        has_source = bool(get(work.live, 2 * row, state) & sources)
        waiting |= l if has_source else waiting
        free &= free if has_source else ~l
    if cell_of(top + size_of(free) * (size_of(state) + 2), state) >= len(work.stack):
        return -1
    stable, live = _stable_part(work, state, free | sources & state, live)
    while free:
        element = single(state, first(free))
        placed = element | get(work.above, first(free), state) & state
        free &= ~element
        for row in range(live if element & waiting else 0):
            if get(work.live, 2 * row + 1, state) & element:
                placed |= get(work.live, 2 * row, state) & sources
        rest = state & ~placed
        count = list_edges(work, rest, stable & rest, live)
        top = push_step(memo, work, top, placed, rest, count)
    return top
