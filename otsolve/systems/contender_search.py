"""Find the contenders of inputs from an infinite Gen (Riggle 2004).

The input is read from left to right. Two partial candidates that leave the automata in the same
state have the same futures, and adding the same marks to both keeps their order under any ranking
or weights. So at each state only those that could win against the others are kept. Inputs that
begin alike share that work.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import ALL, CandidateSet
from otsolve.runtime.limits import checkpoint
from otsolve.runtime.threads import run_in_thread, stop_flag
from otsolve.systems import contender_kernels as kernels
from otsolve.systems.alphabet import NOTHING, Form
from otsolve.systems.automata import (
    Acceptor,
    Budget,
    OutputMatcher,
    Transitions,
    Wanted,
    mark_counter,
)
from otsolve.systems.columns import END, START, STAY, GenColumns
from otsolve.systems.contender_kernels import SCRATCH_ROWS, Partials, Room, Scratch, Step
from otsolve.systems.patterns import Pattern
from otsolve.systems.pruning import harmonic_rows
from otsolve.systems.ties import Lattice
from otsolve.utils.errors import InputError
from otsolve.utils.messages import listed

MOST_BYTES_IN_A_STEP = 500_000_000
"""The most memory for the partial candidates that reading one symbol gives, and those before."""
LONGEST_INSERTION = 40
"""The most symbols that Gen may insert in a row, beyond those of an output that is given."""

_KEEP = {
    "ot": kernels.KEEP_OT_CONTENDERS,
    "hg": kernels.KEEP_UNDOMINATED,
    ALL: kernels.KEEP_ALL,
}
_VECTORS_WORTH_WEIGHING = 32
_ROWS_WORTH_REUSING = 256
_ROWS_WORTH_A_THREAD = 10_000
_NEVER = stop_flag()
_NO_ROWS = np.zeros(0, bool)
_STAY, _START, _END = (np.array([column]) for column in (STAY, START, END))


class Outputs(NamedTuple):
    """Whole candidates. Those with equal violations are adjacent."""

    texts: list[str]
    violations: NDArray[Any]

    @classmethod
    def of(cls, rows: Iterable[tuple[str, Sequence[float]]]) -> Self:
        """The candidates of some pairs of a text and a vector, less any repetitions."""
        texts, vectors = zip(*dict.fromkeys(rows), strict=True)
        return cls(list(texts), np.array(vectors))

    @property
    def rows(self) -> list[tuple[str, tuple[float, ...]]]:
        """Each candidate's text and violations."""
        return list(zip(self.texts, map(tuple, self.violations.tolist()), strict=True))

    def only(self, rows: NDArray[Any]) -> "Outputs":
        """The candidates that an array of numbers or of flags selects."""
        return Outputs(np.array(self.texts, object)[rows].tolist(), self.violations[rows])


class Machine:
    """The automata of a system's constraints and shape, side by side."""

    def __init__(
        self, columns: GenColumns, constraints: dict[str, Sequence[Pattern]], shape: Pattern
    ) -> None:
        self.columns, self.size = columns, len(constraints)
        self.words = -(-self.size // 4)
        self.named = {s for patterns in constraints.values() for p in patterns for s in p.named}
        self.named |= shape.named
        parts: list[tuple[Any, str, int]] = [(OutputMatcher(columns), "the observed outputs", 0)]
        work = Budget()
        acceptor = Acceptor(shape, columns, work.account("the shape"))
        self.is_finite = not acceptor.allows_endless(columns.reading.get(NOTHING, ()))
        parts.append((acceptor, "the shape", 0))
        for number, (name, patterns) in enumerate(constraints.items()):
            counters = (mark_counter(p, columns, work.account(name), acceptor) for p in patterns)
            parts += [(counter, name, number) for counter in counters]
        self.violable = {name for counter, name, _ in parts[2:] if counter.can_match()}
        """The constraints with a pattern that some columns match."""
        automata, names, numbers = zip(*parts, strict=True)
        self.constraint_of = np.array(numbers)
        self.transitions = Transitions(automata, names, len(columns.pairs))
        self._start = [self.transitions.number(i, a.start) for i, a in enumerate(automata) if i]
        self.reading = {symbol: np.array(each) for symbol, each in columns.reading.items()}
        self.insertions = np.array([STAY, *columns.reading.get(NOTHING, ())])
        """The columns that read no input, with ``STAY`` first."""

        gap = " " if columns.alphabet.is_ambiguous else ""
        outputs = [output.strip() and output + gap for _, output in columns.pairs]
        self.output_spellings = np.array(outputs).view(np.int32).reshape(len(outputs), -1)
        self.alignment_spellings = np.arange(len(outputs), dtype=np.int32)[:, None].copy()
        self.alignment_spellings[: END + 1] = 0

    def arrays(self, arcs: int, extensions: int, letters: int) -> tuple[Room, Scratch]:
        """Empty arrays for a step of this size, whose texts have up to so many letters."""
        reached = np.empty((arcs, len(self.constraint_of)), np.int32)
        costs, sums = (np.empty((rows, self.words), np.uint64) for rows in (arcs, extensions))
        per_arc, texts = np.empty((3, arcs), np.int64), np.empty((extensions, letters), np.int32)
        slots = np.empty(2 * (arcs + extensions), np.int64)
        rows = np.empty((SCRATCH_ROWS, extensions), np.int64)
        room = Room(reached, costs, per_arc, sums, sums.view(np.int32), texts)
        free = np.empty((4 * self.words + 1, self.words), np.uint64)
        return room, Scratch(free, slots, rows)

    def start(self, output: Wanted | None) -> Partials:
        """The one empty candidate, which may have to become a given output."""
        return Partials(
            np.array([[self.transitions.number(0, output), *self._start]], np.int32),
            np.zeros(1, np.int64),
            np.zeros((1, self.words), np.uint64),
            np.zeros((1, 1), np.int32),
        )


class Search:
    """One run of a machine over inputs.

    Parameters
    ----------
    machine
        The automata.
    framework
        Whose contenders to keep; ``ALL`` keeps every candidate.
    listed
        The most outputs to keep for one violation vector.
    output
        If given, only its parses are candidates, and their texts are alignments: the numbers of
        their columns as code points.
    lattice
        Records how the candidates were built. It needs ``listed=1`` and a single input.
    """

    def __init__(
        self,
        machine: Machine,
        framework: CandidateSet,
        listed: int,
        output: Wanted | None = None,
        lattice: Lattice | None = None,
    ) -> None:
        self.machine, self.framework = machine, framework
        self.output, self.lattice = output, lattice
        self.inserts = len(machine.insertions) > 1
        self.spellings = machine.output_spellings if output is None else machine.alignment_spellings
        self._kept = _KEEP[framework], listed
        self._reused_arrays = lru_cache(machine.arrays)
        self.input: Form = ()
        self._held = 0  # The bytes kept for the beginnings of the input.

    def run(self, inputs: Iterable[Form]) -> Iterator[Outputs]:
        """The candidates of each input. Sorted inputs share the most work."""
        stack: list[Partials] = []  # For each beginning of the input before.
        for input in inputs:
            checkpoint()
            before, self.input = self.input, input
            # Without insertion, the last symbol and the edge are read at once, and pruned once.
            body, last = (input, ()) if self.inserts else (input[:-1], input[-1:])
            while stack[1:] and before[: len(stack) - 1] != body[: len(stack) - 1]:
                self._held -= stack.pop().size
            if not stack:
                stack.append(self._insert(self._step(self.machine.start(self.output), _START)))
            for symbol in body[len(stack) - 1 :]:
                checkpoint()
                stack.append(self._read(stack[-1], symbol))
                self._held += stack[-1].size
            columns = self.machine.reading[last[0]] if last else _STAY
            yield self._found(self._step(stack[-1], columns, closing=True))

    def _read(self, partials: Partials, symbol: str) -> Partials:
        machine = self.machine
        if self.framework == "hg" and not self.lattice:
            partials = self._weigh(partials)
        partials = self._step(partials, machine.reading[symbol])
        if symbol in machine.columns.alphabet.boundaries and symbol not in machine.named:
            return partials  # Nothing could tell an insertion here from one before the boundary.
        return self._insert(partials)

    def _weigh(self, partials: Partials) -> Partials:
        """Drop from each crowded state the candidates that no weights let win there."""
        if len(partials.vectors) < _VECTORS_WORTH_WEIGHING:
            return partials
        kept, marks = np.ones(len(partials.vectors), bool), self._marks(partials)
        for state in np.flatnonzero(np.bincount(partials.state_of) >= _VECTORS_WORTH_WEIGHING):
            rows = np.flatnonzero(partials.state_of == state)
            kept[rows] = harmonic_rows(marks[rows])
        return partials.only(kept)

    def _marks(self, partials: Partials) -> NDArray[np.int64]:
        return partials.vectors.view(np.uint16)[:, : self.machine.size].astype(np.int64)

    def _found(self, whole: Partials) -> Outputs:
        violations = self._marks(whole)
        texts = whole.texts.view(f"U{whole.texts.shape[1]}")[:, 0]
        if self.framework == "hg":
            rows = np.flatnonzero(harmonic_rows(violations))
            violations, texts = violations[rows], texts[rows]
            if self.lattice:
                self.lattice.ends = rows.tolist()
        alphabet = self.machine.columns.alphabet
        if alphabet.is_ambiguous and self.output is None:
            return Outputs([alphabet.spell(text.split()) for text in texts.tolist()], violations)
        return Outputs(texts.tolist(), violations)

    def _step(self, partials: Partials, columns: NDArray[Any], closing: bool = False) -> Partials:
        extension = self._extend(partials, columns, closing, _NO_ROWS)
        assert extension
        extended, _, row_of = extension
        if self.lattice:
            self.lattice.add_layer(columns, row_of, len(extended.vectors))
        return extended

    def _extend(
        self, partials: Partials, columns: NDArray[Any], closing: bool, new: NDArray[np.bool_]
    ) -> tuple[Partials, NDArray[np.int64], NDArray[np.int64]] | None:
        """Call ``kernels.extend``, and give it the transitions that it lacks.

        Returns the new rows, the extension that made each, and the row of each extension. The
        next call may overwrite the last two.
        """
        states, _, vectors, texts = partials
        size = 2 * partials.size + 100 * len(vectors)
        if size * len(columns) + self._held > MOST_BYTES_IN_A_STEP:
            limit = MOST_BYTES_IN_A_STEP // 10**6
            raise self._fault(f"has more candidates than fit in the limit of {limit} MB")
        table, spellings = self.machine.transitions, self.spellings
        total = len(vectors) * len(columns)
        allocate = self._reused_arrays if total <= _ROWS_WORTH_REUSING else self.machine.arrays
        room, scratch = allocate(
            len(states) * len(columns), total, texts.shape[1] + spellings.shape[1]
        )
        while True:
            automata = table.targets, table.marks, self.machine.constraint_of
            step = Step(columns, closing, new, *automata, spellings)
            extend = partial(kernels.extend, partials, step, *self._kept, room, scratch)
            is_long = total > _ROWS_WORTH_A_THREAD  # In a thread, a limit or Ctrl-C can stop it.
            status, rows, state_count, width = run_in_thread(extend) if is_long else extend(_NEVER)
            if status != kernels.NEEDS_TRANSITIONS:
                break
            targets = table.fill(states, columns)
            if closing:
                table.fill(targets, _END)
        if status == kernels.TOO_MANY_MARKS:
            raise self._fault(f"earns more than the limit of {kernels.MOST_MARKS:,} marks")
        if status == kernels.UNCHANGED:
            return None
        (reached, _, per_arc, sums, _, spelled), results = room, scratch.rows
        made_by = results[kernels.MADE_BY, :rows]
        extended = Partials(
            reached.take(per_arc[0, :state_count], 0),
            results[kernels.STATE_OF, :rows].copy(),
            sums.take(made_by, 0),
            spelled[:rows, :width].copy(),
        )
        return extended, made_by, results[kernels.ROW_OF]

    def _insert(self, partials: Partials) -> Partials:
        """Add insertions, round after round, until a round gives nothing worth keeping."""
        machine, rounds = self.machine, 0
        most = LONGEST_INSERTION + len(self.output.symbols if self.output else ())
        columns, made_by, size = machine.insertions, np.arange(len(partials.vectors)), 0
        while self.inserts and len(made_by):
            checkpoint()
            # A lattice needs every insertion, even from rows that an earlier round extended.
            new, size = made_by >= (0 if self.lattice else size), len(made_by)
            if not (extension := self._extend(partials, columns, False, new)):
                break
            partials, made_by, row_of = extension
            unbounded = not machine.is_finite and machine.transitions.counts_matches
            if unbounded and self.framework != ALL and made_by.max() >= size:
                kept = ~self._outcounted(partials, made_by >= size)
                partials, made_by = partials.only(kept), made_by[kept]
                row_of = np.append(np.where(kept, kept.cumsum() - 1, -1), -1)[row_of]
            settled = made_by.max() < size
            if self.lattice:
                self.lattice.add_layer(_STAY, row_of[:size], len(made_by))
                if settled:
                    self.lattice.add_insertions(columns, row_of)
            if settled:
                break
            # A new text for an old state and vector does not count, as ``listed`` bounds those.
            inserted = made_by[(made_by >= size) & (row_of[made_by] == np.arange(len(made_by)))]
            rounds += len(inserted) > 0
            if not machine.is_finite and rounds > most:
                pairs = self.machine.columns.pairs
                symbols = listed(pairs[column][1] for column in columns[inserted // size])
                raise self._fault(
                    f"takes more than the limit of {LONGEST_INSERTION} insertions in a row, as "
                    f"nothing stops Gen from inserting {symbols}; restrict it by the shape, or "
                    "charge for it by a constraint"
                )
        return partials

    def _outcounted(self, partials: Partials, new: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Which ``new`` rows lose to one whose state differs only by fewer open matches.

        Counts of open matches have no bound, so without this test insertion would reach new
        states for ever. With it, it ends unless an insertion is free, by Dickson's lemma.
        """
        beaten = np.zeros(len(new), bool)
        rests, counts = self.machine.transitions.without_counts(partials.states)
        alike = defaultdict(list)
        for row, state in enumerate(partials.state_of.tolist()):
            alike[rests[state]].append(row)
        marks = partials.vectors.view(np.uint16)
        totals, costs = marks.sum(axis=1), np.column_stack([marks, counts[partials.state_of]])
        for rows in map(np.array, alike.values()):
            checkpoint()
            rivals, rival_totals = costs[rows], totals[rows]
            for row in rows[new[rows]].tolist():
                beaten[row] = (rivals[rival_totals < totals[row]] <= costs[row]).all(axis=1).any()
        return beaten

    def _fault(self, cause: str) -> InputError:
        return InputError(f"the input {self.machine.columns.alphabet.spell(self.input)!r} {cause}")
