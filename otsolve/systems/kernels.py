"""Kernels that extend partial candidates by a column and drop those that cannot win.

A *vector* of violations is packed into 64-bit words, 16 bits for each constraint, so that one
addition or comparison serves four constraints. The top bit of each count stays clear.
"""

from typing import Any

import numpy as np

from otsolve.core.jit import inlined, is_set, kernel

KEEP_ALL, KEEP_UNDOMINATED, KEEP_UNBOUNDED_BY_PAIRS, KEEP_OT_CONTENDERS = range(4)
"""Which vectors to keep: all; those that no other bounds; nor a weighted average of two others;
or only those that some ranking prefers."""
DONE, UNCHANGED, NEEDS_TRANSITIONS, TOO_MANY_MARKS = range(4)
MOST_MARKS = 2**15 - 1

_TOP_BITS = np.uint64(0x8000_8000_8000_8000)
_ZERO = np.uint64(0)
_UNKNOWN = -1
_END = 2
_NEAREST = 100


@inlined
def _fewer(a: Any, b: Any) -> Any:
    """The top bit of each count in which word ``a`` has fewer marks than word ``b``."""
    return ~((a | _TOP_BITS) - b) & _TOP_BITS


@inlined
def _equal(rows: Any, a: int, b: int) -> bool:
    for word in range(rows.shape[1]):  # noqa: SIM110
        if rows[a, word] != rows[b, word]:
            return False
    return True


@kernel
def _first_equal(rows: Any, groups: Any) -> Any:
    """For each row, the first row of its group that equals it, or -1 if its group is -1."""
    size = 2
    while size < 2 * len(rows):
        size *= 2
    slots, firsts = np.zeros(size, np.int64), np.empty(len(rows), np.int64)
    for row in range(len(rows)):
        firsts[row] = -1
        if groups[row] < 0:
            continue
        code = np.uint64(groups[row])
        for word in range(rows.shape[1]):
            code = code * np.uint64(1_000_003) + np.uint64(rows[row, word])
        slot = np.int64(code * np.uint64(0x9E37_79B9_7F4A_7C15) >> np.uint64(33)) & size - 1
        while slots[slot] and not (
            groups[slots[slot] - 1] == groups[row] and _equal(rows, slots[slot] - 1, row)
        ):
            slot = slot + 1 & size - 1
        if not slots[slot]:
            slots[slot] = row + 1
        firsts[row] = slots[slot] - 1
    return firsts


@kernel
def _by_group(groups: Any, count: int) -> Any:
    """The rows whose group is not -1, sorted stably by group, and where each group starts."""
    starts = np.zeros(count + 2, np.int64)
    for row in range(len(groups)):
        if groups[row] >= 0:
            starts[groups[row] + 2] += 1
    for group in range(count):
        starts[group + 2] += starts[group + 1]
    rows = np.empty(starts[count + 1], np.int64)
    for row in range(len(groups)):
        if groups[row] >= 0:
            rows[starts[groups[row] + 1]] = row
            starts[groups[row] + 1] += 1
    return rows, starts


@inlined
def _demote(vectors: Any, row: int, live: Any, count: int, blocked: Any) -> int:
    """Run RCD for ``row`` against the rivals ``live[:count]``.

    Returns the number of rounds, or -1 if no ranking lets it win. ``blocked[i]`` is left holding
    the constraints that cannot be placed in round ``i``, and the entry after the last is empty.
    """
    words, rounds = vectors.shape[1], 0
    while True:
        for word in range(words):
            losing = _ZERO
            for i in range(count):
                losing |= _fewer(vectors[live[i], word], vectors[row, word])
            blocked[rounds, word] = losing
        if not count:
            return rounds
        left = 0
        for i in range(count):
            winning = _ZERO
            for word in range(words):
                winning |= (
                    _fewer(vectors[row, word], vectors[live[i], word]) & ~blocked[rounds, word]
                )
            live[left] = live[i]
            left += winning == _ZERO
        if left == count:
            return -1
        count, rounds = left, rounds + 1


@inlined
def _average_bounds(counts: Any, a: int, b: int, row: int) -> bool:
    """Whether a weighted average of ``a`` and ``b`` has no more marks than ``row`` anywhere."""
    low, low_over, high, high_over = 0, 1, 1, 1  # The bounds on the share of a, as fractions.
    for constraint in range(counts.shape[1]):
        own = np.int64(counts[row, constraint])
        x: Any = np.int64(counts[a, constraint]) - own
        y: Any = np.int64(counts[b, constraint]) - own
        if x > 0 and y > 0:
            return False
        if x > 0 and -y * high_over < high * (x - y):
            high, high_over = -y, x - y
        elif y > 0 and y * low_over > low * (y - x):
            low, low_over = y, y - x
    return low * high_over <= high * low_over


@inlined
def _pair_bounds(
    vectors: Any, counts: Any, row: int, winners: Any, rivals: Any, flags: Any
) -> bool:
    """Whether an average of two ``winners`` near ``row`` bounds it.

    Trying only near ones may miss a bound, which a linear program finds in the end. ``rivals``
    and ``flags`` are scratch space.
    """
    distances, sizes = rivals[0], rivals[1]
    for i in range(len(sizes)):
        sizes[i] = 0
    for i in range(len(winners)):
        distance: Any = 0
        for constraint in range(counts.shape[1]):
            distance += abs(
                np.int64(counts[winners[i], constraint]) - np.int64(counts[row, constraint])
            )
        distances[i] = min(distance, len(sizes) - 1)
        sizes[distances[i]] += 1
    farthest = within = 0
    while within < min(_NEAREST, len(winners)):
        within, farthest = within + sizes[farthest], farthest + 1
    near = 0
    for i in range(len(winners)):
        if not 0 < distances[i] < farthest:
            continue
        # A bit for each of 64 constraints: wherever one has more marks, the other needs fewer.
        rival, more, fewer = winners[i], _ZERO, _ZERO
        for word in range(min(vectors.shape[1], 16)):
            more |= _fewer(vectors[row, word], vectors[rival, word]) >> np.uint64(word)
            fewer |= _fewer(vectors[rival, word], vectors[row, word]) >> np.uint64(word)
        for j in range(near):
            possible = not (more & ~flags[1, j] | flags[0, j] & ~fewer)
            if possible and _average_bounds(counts, rival, rivals[2, j], row):
                return True
        rivals[2, near], flags[0, near], flags[1, near] = rival, more, fewer
        near += 1
    return False


@kernel
def prune(vectors: Any, groups: Any, group_count: int, keep: int, stop: Any) -> Any:
    """For each row, the first equal row of its group, or -1 if ``keep`` drops it.

    A row is tested only against the winners found so far. If they do not bound it, the test gives
    a ranking whose optimum is a new winner (as in Clarkson 1994). So the work is proportional to
    the rows times the winners.
    """
    if keep == KEEP_ALL:
        return _first_equal(vectors.view(np.int32), groups)
    counts, words = vectors.view(np.uint16), vectors.shape[1]
    rows, starts = _by_group(groups, group_count)
    firsts, winners = np.empty(len(groups), np.int64), np.empty(len(groups), np.int64)
    live, ranking = np.empty(len(groups), np.int64), np.empty(4 * words, np.int64)
    blocked = np.empty((4 * words + 1, words), np.uint64)
    blocked_counts = blocked.view(np.uint16)
    for row in range(len(groups)):
        firsts[row] = -1
    for group in range(group_count):
        found, at, end = 0, starts[group], starts[group + 1]
        if end - at == 1:
            firsts[rows[at]] = rows[at]
            continue
        while at < end:
            row, settled = rows[at], False
            for i in range(found):
                winner, better = winners[i], _ZERO
                for word in range(words):
                    better |= _fewer(vectors[row, word], vectors[winner, word])
                if not better:
                    if _equal(vectors, row, winner):
                        firsts[row] = winner
                    winners[i], winners[i // 2] = winners[i // 2], winner  # It may serve again.
                    settled = True
                    break
                live[i] = winner
            rounds = 0
            if not settled and keep == KEEP_OT_CONTENDERS:
                rounds = _demote(vectors, row, live, found, blocked)
            if settled or rounds < 0:
                at += 1
                continue
            if is_set(stop):
                return firsts
            best = row
            if keep == KEEP_OT_CONTENDERS:
                placed = 0
                for i in range(rounds + 1):
                    for constraint in range(4 * words):
                        was_blocked = i == 0 or blocked_counts[i - 1, constraint] != 0
                        if was_blocked and not blocked_counts[i, constraint]:
                            ranking[placed] = constraint
                            placed += 1
                for i in range(at + 1, end):
                    for j in range(placed):
                        mine, least = counts[rows[i], ranking[j]], counts[best, ranking[j]]
                        if mine != least:
                            if mine < least:
                                best = rows[i]
                            break
            else:
                for i in range(at + 1, end):
                    worse = _ZERO
                    for word in range(words):
                        worse |= _fewer(vectors[best, word], vectors[rows[i], word])
                    if not worse and not _equal(vectors, best, rows[i]):
                        best = rows[i]
            winners[found], found = best, found + 1
        if keep == KEEP_UNBOUNDED_BY_PAIRS and found > 2:
            rivals, flags = np.empty((3, found + 2), np.int64), np.empty((2, found), np.uint64)
            for row in winners[:found]:
                if is_set(stop) or _pair_bounds(
                    vectors, counts, row, winners[:found], rivals, flags
                ):
                    firsts[row] = -1
            for i in range(starts[group], end):
                if firsts[rows[i]] >= 0:
                    firsts[rows[i]] = firsts[firsts[rows[i]]]
    return firsts


@kernel
def _follow(states: Any, columns: Any, closing: bool, table: Any, words: int) -> Any:
    """Where each column leads from each state, and at what cost, in the order of the columns."""
    targets, marks, constraints = table
    arcs, automata = len(columns) * len(states), states.shape[1]
    reached, alive = np.zeros((arcs, automata), np.int32), np.zeros(arcs, np.int64)
    costs = np.zeros((arcs, words), np.uint64)
    counts, status = costs.view(np.uint16), DONE
    for arc in range(arcs):
        column, source = columns[arc // len(states)], arc % len(states)
        for automaton in range(automata):
            state = states[source, automaton]
            target, cost = targets[state, column], np.int64(marks[state, column])
            if closing and target >= 0:
                cost += marks[target, _END]
                target = min(targets[target, _END], 0)
            if target < 0:
                if target == _UNKNOWN:
                    return reached, alive, costs, NEEDS_TRANSITIONS
                alive[arc] = -1
                break
            reached[arc, automaton] = target
            if cost:
                cost += counts[arc, constraints[automaton]]
                counts[arc, constraints[automaton]] = cost
                if cost > MOST_MARKS:
                    status = TOO_MANY_MARKS
    return reached, _first_equal(reached, alive), costs, status


@kernel
def extend(
    states: Any,
    state_of: Any,
    vectors: Any,
    texts: Any,
    columns: Any,
    closing: bool,
    new: Any,
    table: Any,
    spellings: Any,
    keep: int,
    listed: int,
    stop: Any,
) -> Any:
    """Extend each partial candidate by each column, and then by the word's end if ``closing``.

    Candidate ``i`` is in the product state ``states[state_of[i]]``, has the violations
    ``vectors[i]``, and is spelled ``texts[i]``, in code points padded with zeros, as each column
    is in ``spellings``. ``table`` has the targets and marks of the transitions, and the constraint
    of each automaton. Of the extensions that reach one state, ``keep`` says which vectors stay,
    each with up to ``listed`` different texts in adjacent rows.

    In a round of insertion the first column leaves a candidate as it is, and the others extend
    only the candidates that ``new`` marks. Otherwise ``new`` is empty.

    Extension ``j * len(vectors) + i`` adds ``columns[j]`` to candidate ``i``. Returns a status,
    the four new arrays, the extension that made each new row, and for each extension the first
    new row that has its state and vector, or -1.
    """
    size, words = len(vectors), vectors.shape[1]
    reached, state_after, costs, status = _follow(states, columns, closing, table, words)
    if status != DONE:
        return status, states, state_of, vectors, texts, state_of, state_of
    total = size * len(columns)
    sums, groups, overflow = np.empty((total, words), np.uint64), np.empty(total, np.int64), _ZERO
    contested = np.zeros(len(reached), np.int64)
    for j in range(len(columns)):
        for i in range(size):
            arc = j * len(states) + state_of[i]
            group = -1 if j and len(new) and not new[i] else state_after[arc]
            groups[j * size + i] = group
            if group < 0:
                continue
            if j or not len(new):
                contested[group] = 1
            for word in range(words):
                sums[j * size + i, word] = vectors[i, word] + costs[arc, word]
                overflow |= sums[j * size + i, word]
    if overflow & _TOP_BITS:
        return TOO_MANY_MARKS, states, state_of, vectors, texts, state_of, state_of
    if len(new) and not contested.sum():
        return UNCHANGED, states, state_of, vectors, texts, state_of, state_of
    for i in range(len(new)):  # A state that no insertion reaches needs no more pruning.
        if not contested[groups[i]]:
            groups[i] = -1
    firsts = prune(sums, groups, len(reached), keep, stop)
    if is_set(stop):
        return UNCHANGED, states, state_of, vectors, texts, state_of, state_of
    for i in range(len(new)):
        if groups[i] < 0:
            tied = i and state_of[i] == state_of[i - 1] and _equal(vectors, i, i - 1)
            groups[i], firsts[i] = state_after[state_of[i]], firsts[i - 1] if tied else i
    kept, ties = _by_group(firsts, total)

    spelled = np.zeros((len(kept), texts.shape[1] + spellings.shape[1]), np.int32)
    tie_of, width = np.empty(len(kept), np.int64), 1
    for k in range(len(kept)):
        column, i, length = columns[kept[k] // size], kept[k] % size, 0
        while length < texts.shape[1] and texts[i, length]:
            spelled[k, length] = texts[i, length]
            length += 1
        for letter in range(spellings.shape[1]):
            if spellings[column, letter]:
                spelled[k, length] = spellings[column, letter]
                length += 1
        first, width = firsts[kept[k]], max(width, length)
        tie_of[k] = first if ties[first + 1] - ties[first] > 1 else -1
    same_text = _first_equal(spelled, tie_of)

    chosen, row_of = np.empty(len(kept), np.int64), np.empty(total, np.int64)
    number_of, rows, state_count, first = np.zeros(len(reached), np.int64), 0, 0, 0
    for extension in range(total):
        row_of[extension] = -1
    for k in range(len(kept)):
        if firsts[kept[k]] == kept[k]:
            first = rows
        row_of[kept[k]] = first
        if (same_text[k] < 0 or same_text[k] == k) and rows - first < listed:
            chosen[rows], rows = k, rows + 1
        if not number_of[groups[kept[k]]]:
            state_count += 1
            number_of[groups[kept[k]]] = state_count

    states = np.empty((state_count, states.shape[1]), np.int32)
    for arc in range(len(reached)):
        if number_of[arc]:
            for automaton in range(states.shape[1]):
                states[number_of[arc] - 1, automaton] = reached[arc, automaton]
    state_of, made_by = np.empty(rows, np.int64), np.empty(rows, np.int64)
    vectors, texts = np.empty((rows, words), np.uint64), np.empty((rows, width), np.int32)
    for row in range(rows):
        extension = made_by[row] = kept[chosen[row]]
        state_of[row] = number_of[groups[extension]] - 1
        for word in range(words):
            vectors[row, word] = sums[extension, word]
        for letter in range(width):
            texts[row, letter] = spelled[chosen[row], letter]
    return DONE, states, state_of, vectors, texts, made_by, row_of
