"""Automata that read an alignment column by column, and count marks or reject it.

Each pattern becomes a position automaton (Glushkov 1961), which is made deterministic on demand.
A set of positions is an int: those that may match the next column, and bit 0 for a whole match.

An automaton's ``step`` gives its next state and the marks that a column earns, or None if it
rejects the column. Two columns have the same ``kind`` only if every state treats them alike.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from otsolve.runtime.limits import checkpoint
from otsolve.systems.alphabet import EDGE, NOTHING, Form
from otsolve.systems.columns import END, START, GenColumns
from otsolve.systems.patterns import (
    ANY_RUN,
    Choice,
    Concatenation,
    Pattern,
    Repetition,
    Symbols,
    Term,
    can_be_empty,
)
from otsolve.utils.bits import mask_of, members, union
from otsolve.utils.errors import InputError

MOST_STATES = 200_000
"""The most states that the automata of one system may have between them."""
MOST_TRANSITIONS = 50_000_000
"""The most states times columns."""
MOST_WORK = 1_000_000
"""The most operations on sets of positions for one system, which take about a second."""
UNKNOWN, REJECTED = -1, -2
_WORK_OF_A_STEP = 5
_POSITIONS_IN_AN_OPERATION = 1_000
_WORK_OF_A_SMALL_PATTERN = 300
_MATCHED = 1
_LONGEST_SEARCH = 1_000


Charge: TypeAlias = Callable[[int], None]


class Budget:
    """Refuses patterns whose automata take too long to build. Many small ones do not add up."""

    def __init__(self) -> None:
        self._left, self._by_name = MOST_WORK, Counter[str]()

    def account(self, name: str) -> Charge:
        """The function to which the automaton of one pattern reports its work."""
        self._left += _WORK_OF_A_SMALL_PATTERN

        def charge(amount: int) -> None:
            self._by_name[name] += amount
            self._left -= amount
            if self._left < 0:
                ((largest, _),) = self._by_name.most_common(1)
                raise InputError(
                    f"the automata need more than the limit of {MOST_WORK:,} operations, most of "
                    f"them for {largest}; write ... for a long run of items, or use a tier"
                )

        return charge


class _PositionAutomaton:
    def __init__(self, pattern: Pattern, columns: GenColumns, charge: Charge) -> None:
        self.columns, self.side, self._charge = columns, pattern.side or "output", charge
        self.visible = columns.visible_to(pattern)
        self.matches = [0]
        """For each position, the columns that it matches."""
        self.follows = [0]
        """For each position, those that may come after it."""
        self._positions: dict[int, int] = {}
        self._following: dict[int, int] = {}

    def add(self, node: Term, then: int) -> tuple[int, int]:
        """Add a node that ``then`` follows. Return where to begin, and its own positions."""
        before = len(self.matches)
        first, last = self._fragment(node)
        self._link(last, then)
        return first | (then if can_be_empty(node) else 0), (1 << len(self.matches)) - (1 << before)

    def _link(self, last: int, first: int) -> None:
        for position in members(last):
            self.follows[position] |= first

    def _fragment(self, node: Term) -> tuple[int, int]:
        """Add a node's positions, and return those at which a match can begin and end."""
        first = last = 0
        match node:
            case Concatenation(items):
                empty = True
                for item, (begins, ends) in reversed([(i, self._fragment(i)) for i in items]):
                    self._link(ends, first)
                    last |= ends if empty else 0
                    first = begins | (first if can_be_empty(item) else 0)
                    empty &= can_be_empty(item)
            case Choice(items):
                for begins, ends in map(self._fragment, items):
                    first, last = first | begins, last | ends
            case Repetition(item, _, repeated):
                first, last = self._fragment(item)
                if repeated:
                    self._link(last, first)
            case _:
                first = last = 1 << len(self.matches)
                self.matches.append(self.columns.matching(node, self.side) & self.visible)
                self.follows.append(0)
        return first, last

    def positions_for(self, column: int) -> int:
        """The positions that match a column, or -1 if it is invisible."""
        if not self.visible >> column & 1:
            return -1
        if column not in self._positions:
            matching = (p for p, columns in enumerate(self.matches) if columns >> column & 1)
            self._positions[column] = mask_of(matching)
        return self._positions[column]

    def kind(self, column: int) -> Hashable:
        return self.positions_for(column), column == END

    def after(self, positions: int, column: int) -> int:
        if (matching := self.positions_for(column)) < 0:
            return positions
        if (matched := positions & matching) not in self._following:
            self._charge(matched.bit_count())
            self._following[matched] = union(self.follows[p] for p in members(matched))
        return self._following[matched]


class MarkCounter(_PositionAutomaton):
    """Gives a mark for each stretch that a pattern's focus matches in its context.

    A state is the positions of the left context, and a count of the open matches at each set of
    positions. An open match either stands for one start of the focus, or for one whole stretch
    that waits for its right context. So two ways to match one stretch count once.
    """

    def __init__(self, pattern: Pattern, columns: GenColumns, charge: Charge) -> None:
        super().__init__(pattern, columns, charge)
        self._anywhere = self._focus = self.counted = 0
        for rule in pattern.rules:
            right, context = self.add(rule.right, _MATCHED)
            focus, positions = self.add(rule.focus, right)
            self._anywhere |= self.add(rule.left, focus)[0]
            self._focus |= positions
            self.counted |= positions | context
        self.start: Hashable = self._anywhere, ()

    def can_match(self) -> bool:
        """Whether some sequence of columns matches the pattern."""
        reached = new = self._anywhere
        while new:
            new = union(self.follows[p] for p in members(new) if self.matches[p]) & ~reached
            reached |= new
        return bool(reached & _MATCHED)

    def step(self, state: Any, column: int) -> tuple[Any, int]:
        if not self.visible >> column & 1:
            return state, 0
        left, open_matches = state
        size = 1 + len(self.matches) // _POSITIONS_IN_AN_OPERATION
        self._charge(_WORK_OF_A_STEP + size * len(open_matches))
        marks, counts = 0, Counter[int]()
        for positions, count in (*open_matches, (left & self._focus, 1)):
            following = self.after(positions, column)
            if following & self._focus:
                counts[following & self._focus] += count
            if following & _MATCHED:
                marks += count
            elif following & ~self._focus:
                counts[following & ~self._focus] += count
        left = self.after(left & ~self._focus, column) | self._anywhere
        return (left, tuple(sorted(counts.items()))), marks


class Acceptor(_PositionAutomaton):
    """Rejects the forms that a pattern does not match as a whole."""

    def __init__(self, pattern: Pattern, columns: GenColumns, charge: Charge) -> None:
        super().__init__(pattern, columns, charge)
        edge = Repetition(Symbols(frozenset([EDGE])), optional=True, repeated=False)
        whole = Concatenation((edge, Choice(tuple(rule.focus for rule in pattern.rules)), edge))
        self.start, _ = self.add(whole, _MATCHED)
        self.restricts = any(rule.focus != ANY_RUN for rule in pattern.rules)

    def step(self, state: int, column: int) -> tuple[int, int] | None:
        self._charge(_WORK_OF_A_STEP)
        state = self.after(state, column)
        return (state, 0) if (state & _MATCHED if column == END else state) else None

    def allows_endless(self, columns: Sequence[int]) -> bool:
        """Whether these columns can follow one another without end."""
        mask = mask_of(columns)
        before, left = 0, mask_of(p for p, matched in enumerate(self.matches) if matched & mask)
        while left != before:  # Drop the positions that lead nowhere. Any that stay reach a cycle.
            before = left
            for position in sorted(members(left), reverse=True):
                if not self.follows[position] & left:
                    left ^= 1 << position
        return bool(left or mask & ~self.visible)


class ShapedCounter(MarkCounter):
    """A counter that follows the shape too, and forgets the open matches that it rules out.

    If a word has one main stress, then after it nothing that waits for one need be counted.
    Candidates that differ only in such counts then share a state, and prune one another.
    """

    def __init__(
        self, pattern: Pattern, columns: GenColumns, charge: Charge, shape: Acceptor
    ) -> None:
        super().__init__(pattern, columns, charge)
        self._shape, self.start = shape, ((self._anywhere, shape.start), ())
        self._can_match: dict[tuple[int, int], bool] = {}

    def kind(self, column: int) -> Hashable:
        return self.positions_for(column), self._shape.positions_for(column)

    @cached_property
    def _distinct_columns(self) -> list[int]:
        return list({self.kind(c): c for c in range(END, len(self.columns.pairs))}.values())

    def step(self, state: Any, column: int) -> tuple[Any, int]:
        (left, shape), open_matches = state
        (left, open_matches), marks = super().step((left, open_matches), column)
        shape = self._shape.after(shape, column)
        alive = tuple(each for each in open_matches if self._may_match(each[0], shape))
        return ((left, shape), alive), marks

    def _may_match(self, positions: int, shape: int) -> bool:
        """Whether columns that the shape allows can complete a match: a breadth-first search."""
        start = positions, shape
        if start not in self._can_match:
            queue, seen = [start], {start}
            for positions, shape in queue:
                # A search that grows large is given up, as keeping a match is always right.
                if positions & _MATCHED or len(queue) > _LONGEST_SEARCH:
                    self._can_match[start] = True
                    break
                self._charge(len(self._distinct_columns))
                for column in self._distinct_columns:
                    pair = self.after(positions, column), self._shape.after(shape, column)
                    if all(pair) and pair not in seen:
                        seen.add(pair)
                        queue.append(pair)
            else:
                self._can_match |= dict.fromkeys(seen, False)
        return self._can_match[start]


def mark_counter(
    pattern: Pattern, columns: GenColumns, charge: Charge, shape: Acceptor
) -> MarkCounter:
    """A counter for a pattern, which follows the shape if its matches can stay open for long."""
    counter = MarkCounter(pattern, columns, charge)
    follows = enumerate(counter.follows)
    repeats = any(after >> p & 1 for p, after in follows if counter.counted >> p & 1)
    is_shaped = repeats and shape.restricts
    return ShapedCounter(pattern, columns, charge, shape) if is_shaped else counter


class Wanted(NamedTuple):
    """The symbols of an output. Unless ``exact``, more marks and boundaries may come."""

    symbols: Form
    exact: bool = False


class OutputMatcher:
    """Rejects all but a given output. A state is what is still wanted, or None for any output."""

    def __init__(self, columns: GenColumns) -> None:
        self.columns = columns

    def kind(self, column: int) -> Hashable:
        return self.columns.pairs[column][1], column == END

    def step(self, state: Wanted | None, column: int) -> tuple[Wanted | None, int] | None:
        output = self.columns.pairs[column][1]
        if state is None or output == NOTHING or column == START:
            return state, 0
        symbols, exact = state
        if symbols[:1] == (output,):
            return Wanted(symbols[1:], exact), 0
        rejected = symbols if column == END else exact or output in self.columns.alphabet.segments
        return None if rejected else (state, 0)


class Transitions:
    """The transitions of several automata as arrays for the kernels, filled in on demand.

    The states of all the automata are numbered together. ``targets[state, column]`` is the next
    state, ``UNKNOWN`` or ``REJECTED``, and ``marks[state, column]`` what the column earns.
    """

    def __init__(
        self,
        automata: Sequence[MarkCounter | Acceptor | OutputMatcher],
        names: Sequence[str],
        columns: int,
    ) -> None:
        self._automata, self._names = automata, names
        self._numbers: dict[tuple[int, Hashable], int] = {}
        self._states: list[tuple[int, Any]] = []
        self._known: dict[tuple[int, Hashable], tuple[int, int]] = {}
        self._most = min(MOST_STATES, MOST_TRANSITIONS // columns)
        self.targets = np.full((64, columns), UNKNOWN, np.int32)
        self.marks = np.zeros_like(self.targets)
        self.counts_matches = False
        """Whether some state has several open matches at the same positions."""

    def number(self, automaton: int, state: Any) -> int:
        """The number of a state of one automaton."""
        key = automaton, state
        if key not in self._numbers:
            if len(self._states) == len(self.targets):
                self._grow()
            self._numbers[key] = len(self._states)
            self._states.append(key)
            if isinstance(self._automata[automaton], MarkCounter):
                self.counts_matches |= any(count > 1 for _, count in state[1])
        return self._numbers[key]

    def _grow(self) -> None:
        size = len(self.targets)
        if size >= self._most:
            ((largest, _),) = Counter(automaton for automaton, _ in self._states).most_common(1)
            raise InputError(
                f"the automata need more than the limit of {self._most:,} states, "
                f"most of them for {self._names[largest]}"
            )
        more = (0, min(size, self._most - size)), (0, 0)
        self.targets = np.pad(self.targets, more, constant_values=UNKNOWN)
        self.marks = np.pad(self.marks, more)

    def fill(self, states: NDArray[Any], columns: NDArray[Any]) -> NDArray[Any]:
        """Work out the transitions from these states on these columns, and return the targets."""
        checkpoint()
        states = np.flatnonzero(np.bincount(states.ravel()))
        rows, places = np.nonzero(self.targets[states[:, None], columns] == UNKNOWN)
        for number, column in zip(states[rows].tolist(), columns[places].tolist(), strict=True):
            automaton, state = self._states[number]
            if (key := (number, self._automata[automaton].kind(column))) not in self._known:
                step = self._automata[automaton].step(state, column)
                target = self.number(automaton, step[0]) if step else REJECTED
                self._known[key] = target, min(step[1], 2**30) if step else 0
            self.targets[number, column], self.marks[number, column] = self._known[key]
        targets = self.targets[states[:, None], columns]
        return targets[targets >= 0]

    def without_counts(self, states: NDArray[Any]) -> tuple[list[Hashable], NDArray[Any]]:
        """Split each row of states into its counts of open matches and all the rest."""
        rests: list[Hashable] = []
        places: dict[Hashable, int] = {}
        entries = []
        for row, numbers in enumerate(states.tolist()):
            rest = []
            for automaton, state in map(self._states.__getitem__, numbers):
                if isinstance(self._automata[automaton], MarkCounter):
                    state, open_matches = state
                    for positions, count in open_matches:
                        place = places.setdefault((automaton, positions), len(places))
                        entries.append((row, place, count))
                rest.append(state)
            rests.append(tuple(rest))
        counts = np.zeros((len(states), len(places)), np.int64)
        for row, place, count in entries:
            counts[row, place] = count
        return rests, counts
