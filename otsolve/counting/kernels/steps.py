"""List the steps that a state allows, and split what each leaves into connected components."""

import numpy as np

from otsolve.counting.kernels import inlined, workspace
from otsolve.counting.kernels.memo import slots_in
from otsolve.counting.kernels.workspace import Set, SharedMemo, Workspace, cell_of, get, push, put
from otsolve.runtime.jit import prefetch
from otsolve.runtime.wide_words import bucket, first, single, size_of
from otsolve.utils.arrays import Integers


@inlined
def gather_live(work: Workspace, state: Set) -> int:
    """List the disjunctions that no placed W has satisfied; return how many."""
    live = 0
    for row in range(work.disjunction_count):
        w = get(work.disjunctions, 2 * row, state)
        put(work.live, 2 * live, w)
        put(work.live, 2 * live + 1, get(work.disjunctions, 2 * row + 1, state))
        live += (w & state) == w
    return live


@inlined
def list_edges(work: Workspace, elements: Set, live: int) -> int:
    """List connected sets that cover the rows among ``elements``; return how many."""
    count, parents = 0, elements & get(work.parents, 0, elements)
    # Elements are in topological order, so the first parent left is below no other.
    while parents:
        edge = get(work.below, first(parents), elements) | single(elements, first(parents))
        parents &= ~edge
        put(work.edges, count, edge)
        count += 1
    for row in range(live):
        w = get(work.live, 2 * row, elements)
        put(work.edges, count, w | get(work.live, 2 * row + 1, elements))
        count += (w & elements) == w
    return count


@inlined
def _pop_component(edges: Integers, count: int, like: Set) -> tuple[Set, int]:
    """Remove the first edge's connected component from the list; return it and the edges left."""
    part = get(edges, 0, like)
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
    parents = free & get(work.parents, 0, state)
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
    while free:
        element = single(state, first(free))
        placed = element | get(work.above, first(free), state) & state
        free &= ~element
        for row in range(live if element & waiting else 0):
            if get(work.live, 2 * row + 1, state) & element:
                placed |= get(work.live, 2 * row, state) & sources
        rest = state & ~placed
        count = list_edges(work, rest, live)
        top = push_step(memo, work, top, placed, rest, count)
    return top
