"""Riggle's recursion (9) as compiled kernels: count rankings, and draw them uniformly.

Give each element a time between 0 and 1. A *state* is a connected set of unplaced elements, and
its value is a polynomial in t: the chance that its rows hold while all of it comes after t,
except that its *sources* may come at any time. A *step* places one element that is no source,
with the sources that it waits for. What remains falls into states again, whose values
multiply; the state's value is the integral from t to 1 of the sum over its steps.

Polynomials have terms tʲ (1 − t)ⁿ⁻ʲ, so a plain source that is placed shifts the coefficients
and a plain element that drops out leaves them as they are. In the arena a polynomial is its
number of coefficients, then each coefficient's residues.

The kernels share one file because Numba's cache does not notice a change in another.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.jit import atomic_add, atomic_read, bare_kernel, inlined, kernel, prefetch
from otsolve.counting.machine import (
    bucket,
    empty,
    first,
    montgomery,
    read,
    single,
    size_of,
    words_in,
    write,
)
from otsolve.counting.residues import (
    FACTORIAL,
    INTEGERS,
    INVERSES,
    MODULI,
    NUMBER,
    RECIPROCAL,
    ROWS_PER_INTEGER,
)

Words = NDArray[np.int64]
Set = Any  # a machine.WideSet

DONE, HALTED, TABLE_FULL, ARENA_FULL, STACK_FULL = range(5)
HALT, ARENA_USED, STATES, CONTROLS = 0, 8, 16, 24  # a cache line apart
DEGREE, AT, BEFORE, AFTER, ANYWHERE = range(5)
ONE = 1
"""Where the arena holds the polynomial 1. Nothing lies at 0, which means "not known yet"."""

_MOST_PROBES = 64
_CLAIM_BITS = 16
_CHUNK = 1 << 11


class Memo(NamedTuple):
    """What all threads share."""

    table: Words
    """Open addressing: in each slot a state, then where its value lies in the arena."""
    arena: Words
    control: Words
    kinds: Words
    """Two sets: the sources, and the elements that have a weight."""
    weights: Words
    """For each element, its weight's degree and where its four polynomials lie."""
    numbers: Words
    """``Residues.table``."""
    longest: int
    """The most coefficients that a polynomial can have."""


class _Work(NamedTuple):
    """What each thread has to itself."""

    below: Words
    """For each element, all that it must outrank through rows with one W."""
    above: Words
    disjunctions: Words
    """The W set and the L set of each other row."""
    live: Words
    edges: Words
    stack: Words
    """Entries of a set and a number. A step has what it places and minus its length in entries;
    each of its factors follows, as a state and where its value lies."""
    frames: Words
    moduli: Words
    """The moduli, repeated for each coefficient."""
    registers: Words


_DISJUNCTIONS, _SCRATCH, _NEXT, _LIMIT, _NEW_STATES, _WORKER, _PARENTS = range(7)


# Sets in arrays


@inlined
def _get(sets: Words, index: int, like: Set) -> Set:
    return read(sets, index * words_in(like), like)


@inlined
def _put(sets: Words, index: int, members: Set) -> None:
    write(sets, index * words_in(members), members)


@inlined
def _key(entries: Words, index: int, like: Set) -> Set:
    return read(entries, index * (words_in(like) + 1), like)


@inlined
def _cell(index: int, like: Set) -> int:
    """Where the number lies that follows the set of a slot or a stack entry."""
    return index * (words_in(like) + 1) + words_in(like)


@inlined
def _push(stack: Words, top: int, members: Set, number: int) -> int:
    write(stack, top * (words_in(members) + 1), members)
    stack[np.uint64(_cell(top, members))] = number
    return top + 1


# The memo. It is only a cache, so threads may race to one state and need no lock.


@inlined
def _slots(table: Words, like: Set) -> int:
    return len(table) // (words_in(like) + 1) - _MOST_PROBES


@inlined
def _find(table: Words, state: Set) -> int:
    home = bucket(state, _slots(table, state))
    for slot in range(home, home + _MOST_PROBES):
        mark = atomic_read(table, _cell(slot, state))
        if mark == 0:
            break
        if mark >> _CLAIM_BITS and _key(table, slot, state) == state:
            return mark >> _CLAIM_BITS
    return 0


@inlined
def _remember(table: Words, state: Set, value: int) -> bool:
    home = bucket(state, _slots(table, state))
    for slot in range(home, home + _MOST_PROBES):
        cell = _cell(slot, state)
        if atomic_read(table, cell) == 0 and atomic_add(table, cell, 1) == 0:
            write(table, cell - words_in(state), state)
            atomic_add(table, cell, value << _CLAIM_BITS)
            return True
    return False


@bare_kernel
def move_slots(width: tuple[int, ...], old: Words, new: Words, start: int, end: int) -> None:
    """Enter some slots of a table into a larger one."""
    like = empty(width)
    for slot in range(start, end):
        value = old[_cell(slot, like)] >> _CLAIM_BITS
        if value:
            _remember(new, _key(old, slot, like), value)


@inlined
def _allocate(memo: Memo, work: _Work, size: int) -> int:
    """Room in the arena, or 0. Threads take it a chunk at a time."""
    registers = work.registers
    if registers[_NEXT] + size > registers[_LIMIT]:
        start = atomic_add(memo.control, ARENA_USED, size + _CHUNK)
        if start + size + _CHUNK > len(memo.arena):
            return 0
        registers[_NEXT], registers[_LIMIT] = start, start + size + _CHUNK
        atomic_add(memo.control, STATES, registers[_NEW_STATES])
        registers[_NEW_STATES] = 0
    registers[_NEXT] += size
    return registers[_NEXT] - size


# Polynomials. Unsigned indices spare Numba its test for negative ones.


@inlined
def _plus(a: int, b: int, modulus: int) -> int:
    excess = a + b - modulus
    return excess + (excess >> 63 & modulus)


@inlined
def _lengthen(arena: Words, polynomial: int, length: int, lanes: int) -> None:
    for i in range(polynomial + 1 + arena[polynomial] * lanes, polynomial + 1 + length * lanes):
        arena[np.uint64(i)] = 0
    arena[polynomial] = max(arena[polynomial], length)


@inlined
def _add(memo: Memo, work: _Work, total: int, term: int, shift: int) -> None:
    """Add t to the power ``shift``, times ``term``, to ``total``."""
    arena, lanes = memo.arena, memo.numbers.shape[1]
    _lengthen(arena, total, arena[term] + shift, lanes)
    to, start = np.uint64(total + 1 + shift * lanes), np.uint64(term + 1)
    for i in range(np.uint64(arena[term] * lanes)):
        arena[to + i] = _plus(arena[to + i], arena[start + i], work.moduli[i])


@inlined
def _multiply(memo: Memo, a: int, b: int, product: int) -> None:
    arena, numbers, lanes = memo.arena, memo.numbers, memo.numbers.shape[1]
    if arena[a] > arena[b]:
        a, b = b, a
    arena[product] = 0
    _lengthen(arena, product, arena[a] + arena[b] - 1, lanes)
    for lane in range(lanes):
        modulus, inverse = numbers[MODULI, lane], numbers[INVERSES, lane]
        for i in range(arena[a]):
            factor = arena[a + 1 + i * lanes + lane]
            if factor:
                for j in range(arena[b]):
                    to = np.uint64(product + 1 + (i + j) * lanes + lane)
                    other = arena[np.uint64(b + 1 + j * lanes + lane)]
                    arena[to] = _plus(
                        arena[to], montgomery(factor, other, modulus, inverse), modulus
                    )


@inlined
def _times(numbers: Words, residue: int, kind: int, n: int, lane: int) -> int:
    """A residue times the integer n, its reciprocal or its factorial."""
    column = np.uint64(lane)
    factor = numbers[np.uint64(INTEGERS + n * ROWS_PER_INTEGER + kind), column]
    return montgomery(residue, factor, numbers[MODULI, column], numbers[INVERSES, column])


@inlined
def _integrate(memo: Memo, density: int, degree: int, integral: int) -> None:
    """From t to 1: A[j] = (a[j] + (j + 1) A[j + 1]) / (n − j), where n is the new degree."""
    arena, numbers, lanes = memo.arena, memo.numbers, memo.numbers.shape[1]
    length = arena[integral] = arena[density]
    for j in range(length - 1, -1, -1):
        for lane in range(lanes):
            at = 1 + j * lanes + lane
            value = arena[np.uint64(density + at)]
            if j + 1 < length:
                carried = _times(
                    numbers, arena[np.uint64(integral + at + lanes)], NUMBER, j + 1, lane
                )
                value = _plus(value, carried, numbers[MODULI, lane])
            arena[np.uint64(integral + at)] = _times(numbers, value, RECIPROCAL, degree - j, lane)


@inlined
def _scratch(memo: Memo, work: _Work, which: int) -> int:
    return work.registers[_SCRATCH] + which * (1 + len(work.moduli))


@inlined
def _term(memo: Memo, work: _Work, step: int, like: Set) -> int:
    """The product of a step's factors."""
    stack = work.stack
    end = step - stack[np.uint64(_cell(step, like))]
    product = stack[np.uint64(_cell(step + 1, like))]
    for entry in range(step + 2, end):
        spare = _scratch(memo, work, 1 + entry % 2)
        _multiply(memo, product, stack[_cell(entry, like)], spare)
        product = spare
    return product


@inlined
def _degree(memo: Memo, state: Set) -> int:
    degree, weighted = size_of(state), state & _get(memo.kinds, 1, state)
    while weighted:
        degree += memo.weights[first(weighted), DEGREE]
        weighted &= ~single(state, first(weighted))
    return degree


# States and steps


@inlined
def _link(work: _Work, ws: Words, ls: Words, start: int, end: int, size: int, like: Set) -> bool:
    """Take in the rows from ``start`` to ``end``; False if one has Ls and no W."""
    work.below[:] = 0
    work.above[:] = 0
    parents, disjunctions = like, 0
    for row in range(start, end):
        w, l = _get(ws, row, like), _get(ls, row, like)
        if size_of(l) and size_of(w) == 0:
            return False
        if size_of(l) and size_of(w) == 1:
            _put(work.below, first(w), _get(work.below, first(w), like) | l)
            parents |= w
        elif l:
            _put(work.disjunctions, 2 * disjunctions, w)
            _put(work.disjunctions, 2 * disjunctions + 1, l)
            disjunctions += 1
    for middle in range(size):
        lower = _get(work.below, middle, like)
        for high in range(size):
            if _get(work.below, high, like) & single(like, middle):
                _put(work.below, high, _get(work.below, high, like) | lower)
                _put(work.above, middle, _get(work.above, middle, like) | single(like, high))
    work.registers[_DISJUNCTIONS] = disjunctions
    write(work.registers, _PARENTS, parents)
    return True


@inlined
def _gather_live(work: _Work, state: Set) -> int:
    """List the disjunctions that no placed W has satisfied; return how many."""
    live = 0
    for row in range(work.registers[_DISJUNCTIONS]):
        w = _get(work.disjunctions, 2 * row, state)
        _put(work.live, 2 * live, w)
        _put(work.live, 2 * live + 1, _get(work.disjunctions, 2 * row + 1, state))
        live += (w & state) == w
    return live


@inlined
def _list_edges(work: _Work, elements: Set, joined: Set, live: int) -> int:
    """List sets that hang together and cover the rows among ``elements``; return how many.

    ``joined`` is known to hang together, and to hold all that lies below its members.
    """
    _put(work.edges, 0, joined)
    count, parents = int(bool(joined)), elements & ~joined & read(work.registers, _PARENTS, joined)
    # Elements run from the top, so the first parent left covers as much as any can.
    while parents:
        edge = _get(work.below, first(parents), joined) | single(joined, first(parents))
        parents &= ~edge
        _put(work.edges, count, edge)
        count += 1
    for row in range(live):
        w = _get(work.live, 2 * row, joined)
        _put(work.edges, count, w | _get(work.live, 2 * row + 1, joined))
        count += (w & elements) == w
    return count


@inlined
def _take_part(edges: Words, count: int, like: Set) -> tuple[Set, int]:
    """Take the connected part of the first edge off the list; return it and the edges left."""
    part = _get(edges, 0, like)
    if count == 1:
        return part, 0
    while True:
        earlier, apart = part, 0
        for i in range(count):
            edge = _get(edges, i, like)
            _put(edges, apart, edge)
            apart += not bool(edge & part)
            part |= edge if edge & part else part
        count = apart
        if count == 0 or part == earlier:
            return part, count


@inlined
def _trunk(work: _Work, state: Set, movable: Set, live: int) -> tuple[Set, int]:
    """A large part of a state that hangs together after any step, which spares each step the
    search through it. The live disjunctions inside it leave the list; how many stay is returned.
    """
    nothing = state & ~state
    trunk, count = nothing, _list_edges(work, state & ~movable, nothing, live)
    while count:
        part, count = _take_part(work.edges, count, state)
        trunk = part if size_of(part) > size_of(trunk) else trunk
    outside = 0
    for row in range(live):
        w, l = _get(work.live, 2 * row, state), _get(work.live, 2 * row + 1, state)
        _put(work.live, 2 * outside, w)
        _put(work.live, 2 * outside + 1, l)
        outside += bool(w & ~trunk)
    branches, parents = nothing, movable & read(work.registers, _PARENTS, state)
    while parents:
        parent = single(state, first(parents))
        branches |= nothing if _get(work.below, first(parents), state) & ~trunk else parent
        parents &= ~parent
    return trunk | branches, outside


@inlined
def _push_step(memo: Memo, work: _Work, top: int, placed: Set, rest: Set, count: int) -> int:
    """Push a step with its factors: the states that its edges leave, and the weights of all else."""
    stack, step, top = work.stack, top, top + 1
    while count:
        part, count = _take_part(work.edges, count, rest)
        prefetch(memo.table, _cell(bucket(part, _slots(memo.table, part)), part))
        top = _push(stack, top, part, 0)
        rest &= ~part
    sources = _get(memo.kinds, 0, rest)
    leaving = (placed | rest) & _get(memo.kinds, 1, rest) | rest & sources
    while leaving:
        element = single(rest, first(leaving))
        leaving &= ~element
        if element & sources:
            when = BEFORE if element & placed else ANYWHERE
        else:
            when = AT if element & placed else AFTER
        factor = memo.weights[first(element), np.int64(when)]
        if factor != ONE:
            top = _push(stack, top, element, factor)
    if top == step + 1:
        top = _push(stack, top, placed, ONE)
    _push(stack, step, placed, step - top)
    return top


@inlined
def _push_steps(memo: Memo, work: _Work, top: int, state: Set) -> int:
    """Push every step that a state allows; return the new top, or −1 if they do not fit."""
    sources, live = _get(memo.kinds, 0, state), _gather_live(work, state)
    free = state & ~sources
    parents = free & read(work.registers, _PARENTS, state)
    while parents:
        lower = _get(work.below, first(parents), state)
        free &= ~lower
        parents &= ~(lower | single(state, first(parents)))
    waiting = free & ~free
    for row in range(live):
        l = _get(work.live, 2 * row + 1, state)
        has_source = bool(_get(work.live, 2 * row, state) & sources)
        waiting |= l if has_source else waiting
        free &= free if has_source else ~l
    if _cell(top + size_of(free) * (size_of(state) + 2), state) >= len(work.stack):
        return -1
    trunk, live = _trunk(work, state, free | sources & state, live)
    while free:
        element = single(state, first(free))
        placed = element | _get(work.above, first(free), state) & state
        free &= ~element
        for row in range(live if element & waiting else 0):
            if _get(work.live, 2 * row + 1, state) & element:
                placed |= _get(work.live, 2 * row, state) & sources
        rest = state & ~placed
        count = _list_edges(work, rest, trunk & rest, live)
        top = _push_step(memo, work, top, placed, rest, count)
    return top


@inlined
def _settle(memo: Memo, work: _Work, entry: int, start: int, end: int, like: Set) -> int:
    """Work out and remember the value of an entry's state, from its steps with all factors known."""
    arena, stack, lanes = memo.arena, work.stack, memo.numbers.shape[1]
    plain_sources = _get(memo.kinds, 0, like) & ~_get(memo.kinds, 1, like)
    total = _scratch(memo, work, 0)
    arena[total] = 0
    _lengthen(arena, total, 1, lanes)
    step = start
    while step < end:
        shift = size_of(_key(stack, step, like) & plain_sources)
        _add(memo, work, total, _term(memo, work, step, like), shift)
        step -= stack[np.uint64(_cell(step, like))]
    state, value = _key(stack, entry, like), _allocate(memo, work, 1 + arena[total] * lanes)
    if not value:
        return ARENA_FULL
    _integrate(memo, total, _degree(memo, state), value)
    if not _remember(memo.table, state, value):
        return TABLE_FULL
    stack[_cell(entry, like)] = value
    work.registers[_NEW_STATES] += 1
    return DONE


@bare_kernel
def _resolve(width: tuple[int, ...], memo: Memo, work: _Work, end: int) -> int:
    """Find the value of every state in the first ``end`` entries of the stack, depth first.

    Each thread takes the steps in an order of its own, so that they seldom meet.
    """
    like, stack, frames, worker = empty(width), work.stack, work.frames, work.registers[_WORKER]
    depth = start = visited = 0
    while True:
        if visited < end - start:
            turn = visited + worker // 2 * 7 % (end - start) if worker > 1 else visited
            turn -= end - start if turn >= end - start else 0
            entry = end - 1 - turn if worker & 1 else start + turn
            visited += 1
            if stack[np.uint64(_cell(entry, like))]:
                continue
            state = _key(stack, entry, like)
            value = _find(memo.table, state)
            if value:
                stack[np.uint64(_cell(entry, like))] = value
                prefetch(memo.arena, value)
                prefetch(memo.arena, value + 8)
                continue
            if atomic_read(memo.control, HALT):
                return HALTED
            frames[depth, 0], frames[depth, 1], frames[depth, 2] = start, visited, entry
            depth, visited, start = depth + 1, 0, end
            end = _push_steps(memo, work, start, state)
            if end < 0:
                return STACK_FULL
        elif depth == 0:
            return DONE
        else:
            depth -= 1
            status = _settle(memo, work, frames[depth, 2], start, end, like)
            if status:
                return status
            start, end, visited = frames[depth, 0], start, frames[depth, 1]


@inlined
def _begin(memo: Memo, work: _Work) -> bool:
    work.registers[_NEXT] = work.registers[_LIMIT] = 0
    work.registers[_SCRATCH] = _allocate(memo, work, 3 * (1 + len(work.moduli)))
    return work.registers[_SCRATCH] > 0


@inlined
def _everything(size: int, like: Set) -> Set:
    for element in range(size):
        like |= single(like, element)
    return like


def new_work(memo: Memo, words: int, rows: int, worker: int) -> _Work:
    """A thread's own arrays, for sets of at most so many rows."""
    size = len(memo.weights)
    registers = np.zeros(_PARENTS + words, np.int64)
    registers[_WORKER] = worker

    def sets(count: int) -> Words:
        return np.empty(count * words, np.int64)

    return _Work(
        below=sets(size),
        above=sets(size),
        disjunctions=sets(2 * rows),
        live=sets(2 * rows),
        edges=sets(size + rows + 1),
        stack=np.empty((words + 1) * (size + 2) * (10 * size + 64), np.int64),
        frames=np.empty((size + 1, 3), np.int64),
        moduli=np.tile(memo.numbers[MODULI], memo.longest),
        registers=registers,
    )


@bare_kernel
def count_sets(
    width: tuple[int, ...],
    memo: Memo,
    work: _Work,
    ws: Words,
    ls: Words,
    starts: Words,
    volumes: Words,
    statuses: Words,
    forget_from: int,
) -> None:
    """Write the residues of each set's volume, and how its count ended.

    Set i has the rows from ``starts[i]`` to ``starts[i + 1]``. Unless ``forget_from`` is 0, each
    set begins with an empty table, and with the arena free from there on.
    """
    like, size = empty(width), len(memo.weights)
    everything = _everything(size, like)
    for i in range(len(starts) - 1):
        if forget_from:
            memo.table[:] = 0
            memo.control[ARENA_USED] = forget_from
        statuses[i] = DONE if _begin(memo, work) else ARENA_FULL
        if statuses[i] == DONE and _link(work, ws, ls, starts[i], starts[i + 1], size, like):
            count = _list_edges(work, everything, like, _gather_live(work, everything))
            end = _push_step(memo, work, 0, like, everything, count)
            statuses[i] = _resolve(width, memo, work, end)
            if statuses[i] == DONE:
                # At t = 0 only the first coefficient is left.
                value = _term(memo, work, 0, like)
                for lane in range(volumes.shape[1]):
                    volumes[i, lane] = memo.arena[value + 1 + lane]


# Uniform rankings. With no sources, a step's term is one number: its share of the state's rankings.


@inlined
def _to_digits(memo: Memo, radix_inverses: Words, number: Words, degree: int) -> None:
    """Turn a volume's residues, times ``degree``!, into mixed-radix digits (Garner 1959)."""
    numbers = memo.numbers
    for lane in range(len(number)):
        modulus, inverse = numbers[MODULI, lane], numbers[INVERSES, lane]
        digit = montgomery(
            _times(numbers, number[lane], FACTORIAL, degree, lane), 1, modulus, inverse
        )
        for lower in range(lane):
            digit = _plus(digit, modulus - number[lower] % modulus, modulus)
            digit = montgomery(digit, radix_inverses[lower, lane], modulus, inverse)
        number[lane] = digit


@inlined
def _is_less(a: Words, b: Words) -> bool:
    for lane in range(len(a) - 1, -1, -1):
        if a[lane] != b[lane]:
            return a[lane] < b[lane]
    return False


@inlined
def _below(bound: int, noise: Words, used: Words) -> int:
    """A uniform integer by rejection from 63 random bits at a time; 0 once the noise is spent."""
    while used[0] < len(noise):
        draw = noise[used[0]]
        used[0] += 1
        if draw - draw % bound <= np.iinfo(np.int64).max - bound + 1:
            return draw % bound
    used[0] = len(noise) + 1
    return 0


@inlined
def _choose(memo: Memo, totals: Words, steps: int, noise: Words, used: Words) -> int:
    """One of the steps, in proportion to its count, given the running totals as digits."""
    whole, draw = totals[steps - 1], totals[-1]
    leading = len(whole) - 1
    while whole[leading] == 0:
        leading -= 1
    draw[:] = 0
    while True:
        for lane in range(leading + 1):
            radix = whole[lane] + 1 if lane == leading else memo.numbers[MODULI, lane]
            draw[lane] = _below(radix, noise, used)
        for step in range(steps):
            if _is_less(draw, totals[step]):
                return step


@kernel
def draw_orders(
    width: tuple[int, ...],
    memo: Memo,
    work: _Work,
    radix_inverses: Words,
    groups: Words,
    noise: Words,
    orders: Words,
) -> tuple[int, int]:
    """Fill ``orders`` while the noise lasts; return a status and how many are filled.

    ``work`` has just counted the set. ``groups`` gives the element of each constraint.
    """
    like, size, lanes = empty(width), len(memo.weights), memo.numbers.shape[1]
    totals, choices = np.empty((size + 1, lanes), np.int64), np.empty(size, np.int64)
    used, everything = np.zeros(1, np.int64), _everything(size, like)
    for sample in range(len(orders)):
        order, unplaced = orders[sample], everything
        for position in range(len(order)):
            order[position] = position
        for top in range(len(order)):
            # A copy of an element already placed is free, and comes next as often as any other.
            pick = top + _below(len(order) - top, noise, used)
            if unplaced & single(like, groups[order[pick]]):
                end = _push_steps(memo, work, 0, unplaced)
                status = _resolve(width, memo, work, end)
                if status:
                    return status, sample
                step = steps = 0
                while step < end:
                    value = _term(memo, work, step, like)
                    for lane in range(lanes):
                        so_far = totals[steps - 1, lane] if steps else 0
                        share = memo.arena[value + 1 + lane]
                        totals[steps, lane] = _plus(so_far, share, work.moduli[lane])
                    choices[steps] = first(_key(work.stack, step, like))
                    step, steps = step - work.stack[_cell(step, like)], steps + 1
                for step in range(steps):
                    _to_digits(memo, radix_inverses, totals[step], _degree(memo, unplaced) - 1)
                element = choices[_choose(memo, totals, steps, noise, used)]
                unplaced &= ~single(like, element)
                copy = _below(memo.weights[element, DEGREE] + 1, noise, used)
                for pick in range(top, len(order)):
                    copy -= groups[order[pick]] == element
                    if copy < 0:
                        break
            order[top], order[pick] = order[pick], order[top]
        if used[0] > len(noise):
            return DONE, sample
    return DONE, len(orders)
