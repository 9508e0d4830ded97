"""Find the contenders of inputs from an infinite Gen (Riggle 2004).

The input is read from left to right. Two partial candidates that leave the automata in the same
state have the same futures, and adding the same marks to both keeps their order under any ranking
or weights. So at each state only those that could win against the others are kept. Inputs that
begin alike share that work.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import CandidateSet
from otsolve.runtime.limits import checkpoint
from otsolve.systems import contender_kernels
from otsolve.systems.alphabet import NOTHING, Form
from otsolve.systems.automata import (
    Acceptor,
    OutputMatcher,
    Transitions,
    Wanted,
    Work,
    mark_counter,
)
from otsolve.systems.columns import END, START, STAY, Columns
from otsolve.systems.patterns import Pattern
from otsolve.systems.pruning import harmonic_rows, room_for_strata, stoppable
from otsolve.systems.ties import Lattice
from otsolve.utils.errors import InputError
from otsolve.utils.messages import listed

MOST_BYTES_IN_A_STEP = 500_000_000
"""The most memory for the partial candidates that reading one symbol gives, and those before."""
LONGEST_INSERTION = 40
"""The most symbols that Gen may insert in a row, beyond those of an output that is given."""

_KEEP = {
    "ot": contender_kernels.KEEP_OT_CONTENDERS,
    "hg": contender_kernels.KEEP_UNDOMINATED,
    "maxent": contender_kernels.KEEP_ALL,
}
_VECTORS_WORTH_WEIGHING = 32
_NO_ROWS = np.zeros(0, bool)
_STAY, _START, _END = (np.array([column]) for column in (STAY, START, END))


class Partials(NamedTuple):
    """The partial candidates for the beginning of an input.

    Candidate ``i`` is in the product state ``states[state_of[i]]``, has the violations
    ``vectors[i]``, and is spelled ``texts[i]``, in code points padded with zeros. Those with the
    same state and vector are adjacent.
    """

    states: NDArray[np.int32]
    state_of: NDArray[np.int64]
    vectors: NDArray[np.uint64]
    texts: NDArray[np.int32]

    @property
    def size(self) -> int:
        """The memory that they take, in bytes."""
        return self.states.nbytes + self.vectors.nbytes + self.texts.nbytes

    def only(self, rows: NDArray[Any]) -> "Partials":
        return Partials(self.states, self.state_of[rows], self.vectors[rows], self.texts[rows])


class Found(NamedTuple):
    """Whole candidates. Those with equal violations are adjacent."""

    texts: list[str]
    violations: NDArray[np.int64]


class Machine:
    """The automata of a system's constraints and shape, side by side."""

    def __init__(
        self, columns: Columns, constraints: dict[str, Sequence[Pattern]], shape: Pattern
    ) -> None:
        self.columns, self.size = columns, len(constraints)
        self.words = -(-self.size // 4)
        self.named = {s for patterns in constraints.values() for p in patterns for s in p.named}
        self.named |= shape.named
        parts: list[tuple[Any, str, int]] = [(OutputMatcher(columns), "the observed outputs", 0)]
        work = Work()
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
        Whose contenders to keep; ``"maxent"`` keeps every candidate.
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
        free = room_for_strata(machine.words)
        self.settings = machine.constraint_of, self.spellings, _KEEP[framework], listed, free
        self.input: Form = ()
        self._held = 0  # The bytes kept for the beginnings of the input.

    def run(self, inputs: Iterable[Form]) -> Iterator[Found]:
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

    def _found(self, whole: Partials) -> Found:
        violations = self._marks(whole)
        texts = whole.texts.view(f"U{whole.texts.shape[1]}")[:, 0]
        if self.framework == "hg":
            rows = np.flatnonzero(harmonic_rows(violations))
            violations, texts = violations[rows], texts[rows]
            if self.lattice:
                self.lattice.ends = rows.tolist()
        violations.flags.writeable = False
        alphabet = self.machine.columns.alphabet
        if alphabet.is_ambiguous and self.output is None:
            return Found([alphabet.spell(text.split()) for text in texts.tolist()], violations)
        return Found(texts.tolist(), violations)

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

        Returns the new rows, the extension that made each, and the row of each extension.
        """
        states, _, vectors, texts = partials
        size = 2 * partials.size + 100 * len(vectors)
        if size * len(columns) + self._held > MOST_BYTES_IN_A_STEP:
            limit = MOST_BYTES_IN_A_STEP // 10**6
            raise self._fault(f"has more candidates than fit in the limit of {limit} MB")
        table, words, int64 = self.machine.transitions, self.machine.words, np.int64
        arcs, total = len(states) * len(columns), len(vectors) * len(columns)
        reached, per_arc = np.empty((arcs, states.shape[1]), np.int32), np.empty((3, arcs), int64)
        sums, results = np.empty((total, words), np.uint64), np.empty((3, total), int64)
        spelled = np.empty((total, texts.shape[1] + self.spellings.shape[1]), np.int32)
        scratch = np.empty((contender_kernels.SCRATCH_ROWS, total), int64)
        room = np.empty((arcs, words), np.uint64), np.empty(2 * (arcs + total), int64), scratch
        filled = reached, sums, sums.view(np.int32), spelled, results, per_arc
        while True:
            step = columns, closing, new, table.targets, table.marks
            arguments = partials + step + self.settings + filled + room
            status, rows, state_count, width = stoppable(contender_kernels.extend, arguments, total)
            if status != contender_kernels.NEEDS_TRANSITIONS:
                break
            targets = table.fill(states, columns)
            if closing:
                table.fill(targets, _END)
        if status == contender_kernels.TOO_MANY_MARKS:
            raise self._fault(
                f"earns more than the limit of {contender_kernels.MOST_MARKS:,} marks"
            )
        if status == contender_kernels.UNCHANGED:
            return None
        made_by = results[0, :rows]
        extended = Partials(
            reached.take(per_arc[0, :state_count], 0),
            results[1, :rows].copy(),
            sums.take(made_by, 0),
            spelled[:rows, :width].copy(),
        )
        return extended, made_by, results[2]

    def _insert(self, partials: Partials) -> Partials:
        """Add insertions, round after round, until a round gives nothing worth keeping."""
        machine, rounds = self.machine, 0
        columns, made_by, size = machine.insertions, np.arange(len(partials.vectors)), 0
        while self.inserts and len(made_by):
            checkpoint()
            # A lattice needs every insertion, even from rows that an earlier round extended.
            new, size = made_by >= (0 if self.lattice else size), len(made_by)
            if not (extension := self._extend(partials, columns, False, new)):
                break
            partials, made_by, row_of = extension
            unbounded = not machine.is_finite and machine.transitions.counts_matches
            if unbounded and self.framework != "maxent" and made_by.max() >= size:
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
            if not machine.is_finite and rounds > LONGEST_INSERTION + len(
                self.output.symbols if self.output else ()
            ):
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
