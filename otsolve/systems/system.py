"""A system: segments, Gen and constraints, and the tableaux that follow from them."""

import math
import sys
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import compress, repeat
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import CandidateSet
from otsolve.core.constraints import Constraints
from otsolve.core.tableaux import Tableau, Tableaux
from otsolve.runtime.limits import checkpoint
from otsolve.systems.alphabet import Form
from otsolve.systems.automata import Wanted
from otsolve.systems.base import rich_base
from otsolve.systems.contender_search import Found, Machine, Search
from otsolve.systems.definitions import (
    define_constraints,
    define_gen,
    define_notation,
    located,
    table,
)
from otsolve.systems.features import FeatureChart
from otsolve.systems.pruning import contender_rows
from otsolve.systems.ties import Lattice
from otsolve.utils import messages
from otsolve.utils.errors import InputError
from otsolve.utils.options import check_choice

LISTED = 32
"""How many outputs with the same violations are listed if they cannot all be."""
MOST_TIED = 20_000
"""The most outputs of one input's contenders that are all listed."""
MOST_TIED_IN_ALL = 1_000_000
"""The most such outputs over the inputs that have more than ``LISTED`` in a tie."""
_MOST_NODES_FOR_TIES = 500_000

Observed = Iterable[Sequence[Any]] | Mapping[str, str | Mapping[str, float]]


class Candidate(NamedTuple):
    """One analysis of an output."""

    output: str
    """The output with all its marks."""
    overt: str
    """Its segments alone."""
    violations: tuple[float, ...]
    alignment: str
    """Its columns, such as ``t>0 a 0>t``. Empty if only functions count marks."""


class Contender(NamedTuple):
    """A violation vector that can win, and the outputs that have it."""

    violations: tuple[float, ...]
    outputs: tuple[str, ...]
    """The first few outputs."""
    count: int  # type: ignore[assignment]
    """The number of distinct outputs, listed or not."""


class Generated(NamedTuple):
    """Generated tableaux, and what their notes say as data."""

    tableaux: Tableaux
    unlisted: tuple[str, ...]
    """The inputs that have more outputs with equal violations than are listed."""
    bounded: tuple[tuple[str, str], ...]
    """The observed inputs and outputs that are harmonically bounded, and so are no contenders."""


class System:
    """Segments, Gen and constraints, from which the contenders of any input are computed.

    A *contender* is a candidate that some ranking lets win. The first five parameters take what
    the keys of the same names take in a system's file.

    Parameters
    ----------
    segments
        Their names, or a mapping from each to its features, such as ``"-son +voice"``.
    constraints
        A mapping from each name to a pattern, a list of patterns or a table. In place of a pattern
        may stand a function of input and output that returns the number of violations. A function
        needs a finite Gen, or ``candidates``.
    classes
        A mapping from names to patterns.
    gen
        A mapping with any of ``change``, ``delete``, ``insert``, ``marks``, ``shape`` and ``base``.
    features
        ``"panphon"``, the text of a feature table, or a name for ``read_file``.
    candidates
        A function that lists the outputs of an input. Patterns count their marks in each alignment
        that ``gen`` allows. Without patterns no segments are needed, and forms are any strings.
    file
        What messages call the system.
    read_file
        A function that returns the text of a file that the system names.

    Attributes
    ----------
    constraints : Constraints
        The constraints, with their classes.
    segments : tuple of str
        The names of the segments.

    Examples
    --------
    >>> system = System(
    ...     segments={"t": "-son -voice", "d": "-son +voice", "a": "+son +voice"},
    ...     gen={"change": ["voice"]},
    ...     constraints={"*D#": "d #", "Ident": "[αvoice] > [-αvoice]"},
    ... )
    >>> [(contender.outputs, contender.violations) for contender in system.contenders("dad")]
    [(('dad',), (1, 0)), (('dat',), (0, 1))]
    >>> system.tableaux(system.base(3), observed=[("dad", "dat")])
    <Tableaux: 39 inputs, 2 constraints>
    """

    def __init__(
        self,
        segments: str | Sequence[str] | Mapping[str, str] | None = None,
        constraints: Mapping[str, Any] | None = None,
        *,
        classes: Mapping[str, str] | None = None,
        gen: Mapping[str, Any] | None = None,
        features: str | FeatureChart | None = None,
        candidates: Callable[[str], Iterable[str]] | None = None,
        file: str = "",
        read_file: Callable[[str], str] | None = None,
    ) -> None:
        self.file, self._candidates = file, candidates
        with located(file=file):
            notation = define_notation(segments, features, classes, gen, read_file)
            self._alphabet, self.segments = notation.alphabet, tuple(notation.alphabet.segments)
            if not (self.segments or candidates):
                raise InputError("a system needs segments")
            self._gen = define_gen(gen or {}, notation)
            self._definitions = define_constraints(constraints, notation)
            self.constraints = Constraints(each.constraint for each in self._definitions)
            self._has_patterns = any(each.patterns for each in self._definitions)
            self._lists_all = bool(candidates or any(each.function for each in self._definitions))
            if self._lists_all and not self.is_finite:
                raise InputError(
                    "a constraint that is a function needs a finite Gen, or candidates"
                )

    @classmethod
    def parse(
        cls, text: str, *, file: str = "", read_file: Callable[[str], str] | None = None
    ) -> Self:
        """The system that the text of a TOML file declares."""
        try:
            declared = tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"this is not valid TOML: {error}", file=file) from None
        return cls.from_dict(declared, file=file, read_file=read_file)

    @classmethod
    def from_dict(
        cls,
        declared: Mapping[str, Any],
        *,
        file: str = "",
        read_file: Callable[[str], str] | None = None,
    ) -> Self:
        """The system that a mapping declares, with the keys of a system's file."""
        with located(file=file):
            table(declared, ["segments", "features", "classes", "gen", "constraints"])
        return cls(**declared, file=file, read_file=read_file)

    def __repr__(self) -> str:
        return f"<System: {len(self.segments)} segments, {len(self.constraints)} constraints>"

    @property
    def is_finite(self) -> bool:
        """Whether each input has finitely many candidates."""
        return bool(self._candidates) or self._machine.is_finite

    @cached_property
    def _machine(self) -> Machine:
        patterns = {each.constraint.name: each.patterns for each in self._definitions}
        return Machine(self._gen.columns, patterns, self._gen.shape)

    @property
    def _never_violated(self) -> list[str]:
        """The constraints whose patterns need a column that Gen does not make."""
        if not self._has_patterns:
            return []
        return [
            each.constraint.name
            for each in self._definitions
            if each.patterns and each.constraint.name not in self._machine.violable
        ]

    def split(self, form: str) -> Form:
        """The segments, marks and boundaries of a form. Without segments it stays whole."""
        if not isinstance(form, str):
            raise InputError(f"a form must be text, not {form!r}", file=self.file)
        try:
            return self._alphabet.split(form) if self.segments else (form,)
        except InputError as error:
            raise InputError(error.cause, file=self.file) from None

    def normalize(self, form: str) -> str:
        """A form as tableaux spell it: without slashes, brackets or needless spaces."""
        return self._spell(self.split(form))

    def overt(self, form: str) -> str:
        """What is heard of a form: its segments, without marks and morpheme boundaries."""
        return self._alphabet.overt(self.split(form)) if self.segments else form

    def _spell(self, form: Form) -> str:
        return self._alphabet.spell(form) if self.segments else form[0]

    def _input(self, text: str) -> Form:
        form = self.split(text)
        if marks := [mark for mark in self._alphabet.marks if mark in form]:
            cause = f"the input {text!r} has the mark {marks[0]!r}, but only outputs have marks"
            raise InputError(cause, file=self.file)
        return form

    def base(self, length: int) -> list[str]:
        """The rich base: every string of 1 to ``length`` segments that ``base`` allows.

        The shortest come first. A base of more than a million inputs is refused.
        """
        with located(file=self.file):
            if not self.segments:
                raise InputError("a rich base needs segments")
            return list(map(self._spell, rich_base(self._gen.columns, self._gen.base, length)))

    def evaluate(
        self, input: str, output: str, framework: CandidateSet = "maxent"
    ) -> list[Candidate]:
        """The analyses of an output: its alignments, with any marks that are not typed in it.

        There is one for each violation vector, and none if Gen cannot make the output. With
        ``framework`` ``"ot"`` or ``"hg"``, those that other analyses of it bound are left out.
        """
        with located(file=self.file):
            return self._parses(self._input(input), self.split(output), _checked(framework))

    def contenders(
        self, input: str, framework: CandidateSet = "ot", listed: int = LISTED
    ) -> list[Contender]:
        """The violation vectors that can win for an input, each with its outputs.

        Parameters
        ----------
        input
            The form, with any morpheme boundaries.
        framework
            ``"ot"``, ``"hg"`` for Harmonic Grammar, or ``"maxent"`` for all of a finite Gen.
        listed
            The most outputs to list for one vector. All are counted.
        """
        with located(file=self.file):
            form = self._input(input)
            (found,) = self._search([form], _checked(framework, listed), listed)
            ties: dict[tuple[float, ...], dict[str, None]] = {}
            for text, vector in zip(found.texts, found.violations.tolist(), strict=True):
                ties.setdefault(tuple(vector), {})[text] = None
            counts = {vector: len(outputs) for vector, outputs in ties.items()}
            if max(counts.values()) > listed and not self._lists_all:
                counts = self._count_ties(form, framework)
        return [Contender(v, tuple(outputs)[:listed], counts[v]) for v, outputs in ties.items()]

    def tableaux(
        self,
        inputs: Iterable[str] = (),
        observed: Observed = (),
        *,
        framework: CandidateSet = "ot",
        listed: int | None = None,
    ) -> Tableaux:
        """The tableaux of :meth:`generate`, which every command takes as its source."""
        return self.generate(inputs, observed, framework=framework, listed=listed).tableaux

    def generate(
        self,
        inputs: Iterable[str] = (),
        observed: Observed = (),
        *,
        framework: CandidateSet = "ot",
        listed: int | None = None,
    ) -> Generated:
        """Make a tableau for each input, with a row for each output of each contender.

        Parameters
        ----------
        inputs
            Inputs with no observed output, such as those of :meth:`base`.
        observed
            Rows of input, output and perhaps frequency; or a mapping from each input to its output,
            or to the frequencies of its outputs. Their tableaux come first. Every parse of such an
            output gets its frequency, and it stays even if it is harmonically bounded.
        framework
            ``"ot"``, ``"hg"`` for Harmonic Grammar, or ``"maxent"`` for all of a finite Gen.
        listed
            The most outputs to list for one violation vector. By default all are listed, or 32 if
            the input has over 20,000. MaxEnt lists them all.
        """
        with located(file=self.file):
            room, listed = (MOST_TIED_IN_ALL, LISTED) if listed is None else (0, listed)
            _checked(framework, listed)
            if framework == "maxent" or self._lists_all:
                listed = sys.maxsize - 1
            heard = self._frequencies(observed)
            typed = [inputs] if isinstance(inputs, str) else inputs
            tableaux: dict[Form, Any] = dict.fromkeys([*heard, *map(self._input, typed)])
            forms, unlisted, bounded = sorted(tableaux), [], []
            for form, found in zip(forms, self._search(forms, framework, listed), strict=True):
                input = self._spell(form)
                if (few := _first_of_ties(found, listed)) is not found:
                    counts = self._count_ties(form, framework, _MOST_NODES_FOR_TIES).values()
                    if counts and sum(counts) <= min(room, MOST_TIED):
                        (found,) = self._search([form], framework, max(counts))
                        room -= sum(counts)
                    else:
                        found = few
                        unlisted.append(input)
                frequencies = overt = None
                if form in heard:
                    found, frequencies, overt, lost = self._mark(
                        form, found, heard[form], framework
                    )
                    bounded += [(input, output) for output in lost]
                tableaux[form] = self._tableau(form, found, framework, frequencies, overt)
        made = Tableaux(
            tableaux.values(),
            self.constraints,
            notes=_notes(self._never_violated, unlisted, bounded, listed, framework),
            file=self.file,
            pruned_to=None if framework == "maxent" else framework,
            unlisted=unlisted,
            heard_as={
                text: sound
                for outputs in heard.values()
                if len(outputs) > 1
                for text in map(self._spell, outputs)
                if (sound := self.overt(text)) != text
            },
        )
        return Generated(made, tuple(unlisted), tuple(bounded))

    def _frequencies(self, observed: Observed) -> dict[Form, dict[Form, float]]:
        if isinstance(observed, Mapping):
            observed = [
                (input, *row)
                for input, outputs in observed.items()
                for row in (outputs.items() if isinstance(outputs, Mapping) else [[outputs]])
            ]
        heard: dict[Form, dict[Form, float]] = {}
        for row in observed:
            if isinstance(row, str) or len(row) not in (2, 3):
                raise InputError(f"{row!r} must be an input, an output and perhaps a frequency")
            input, output, frequency = row[0], row[1], row[2] if len(row) == 3 else 1
            if not (isinstance(frequency, Real) and 0 <= float(frequency) < math.inf):
                raise InputError(f"the frequency of {output!r} must be a number from 0 up")
            outputs, form = heard.setdefault(self._input(input), {}), self.split(output)
            outputs[form] = outputs.get(form, 0) + float(frequency)
        return heard

    def _search(
        self, inputs: Sequence[Form], framework: CandidateSet, listed: int
    ) -> Iterator[Found]:
        """The contenders of each input, with one tied output too many where there are more."""
        if framework == "maxent" and not self.is_finite:
            raise InputError(
                "Gen is infinite, so its candidates cannot all be listed; "
                "restrict insertions and marks by the shape"
            )
        if self._lists_all:
            every = map(self._all_candidates, inputs)
            results = (_selected(f, contender_rows(f.violations, framework)) for f in every)
        else:
            results = Search(self._machine, framework, listed + 1).run(inputs)  # type: ignore[assignment]
        for input, found in zip(inputs, results, strict=True):
            if not found.texts:
                raise InputError(f"Gen has no candidate for the input {self._spell(input)!r}")
            yield found

    def _count_ties(
        self, input: Form, framework: CandidateSet, most_nodes: float = math.inf
    ) -> dict[tuple[float, ...], int]:
        """The number of outputs of each contender; empty if counting takes more nodes."""
        lattice = Lattice(self._gen.columns)
        (found,) = Search(self._machine, framework, 1, lattice=lattice).run([input])
        vectors = map(tuple, found.violations.tolist())
        counts = lattice.counts(self._spell(input), most_nodes)
        return dict(zip(vectors, counts, strict=True)) if counts else {}

    def _all_candidates(self, input: Form) -> Found:
        """Every candidate, where functions list them or count their marks."""
        checkpoint()
        text = self._spell(input)
        outputs, marks = self._counted_by_patterns(input)
        columns = list(marks.T)
        for column, (constraint, _, function) in enumerate(self._definitions):
            if function and outputs:
                counts = list(map(function, repeat(text), outputs))
                columns[column] = _numbers(counts, constraint.name, text, outputs)
        violations = np.column_stack(columns)
        violations.flags.writeable = False
        return Found(outputs, violations)

    def _counted_by_patterns(self, input: Form) -> Found:
        """Every candidate, with no marks yet for the constraints that are functions."""
        if not self._candidates:
            return next(Search(self._machine, "maxent", sys.maxsize).run([input]))
        text = self._spell(input)
        forms = dict.fromkeys(map(self.split, self._candidates(text)))
        if not (self._has_patterns and forms):
            marks = np.zeros((len(forms), len(self.constraints)), np.int64)
            return Found(list(map(self._spell, forms)), marks)
        rows: dict[tuple[str, tuple[float, ...]], None] = {}
        for form in forms:
            if not (parses := self._alignments(input, form, "maxent")):
                raise InputError(f"gen allows no alignment of {text!r} with {self._spell(form)!r}")
            rows |= dict.fromkeys((parse.output, parse.violations) for parse in parses)
        return Found([output for output, _ in rows], _matrix(vector for _, vector in rows))

    def _required(self, output: Form) -> Form:
        """The symbols of a typed output, less the boundaries whose place no pattern sees."""
        ignored = set(self._alphabet.boundaries) - self._machine.named if self.segments else ()
        return tuple(symbol for symbol in output if symbol not in ignored)

    def _is_parse(self, candidate: str, output: Form) -> bool:
        symbols = iter(self.split(candidate))
        return self.overt(candidate) == self.overt(self._spell(output)) and all(
            symbol in symbols for symbol in self._required(output)
        )

    def _alignments(
        self, input: Form, output: Form, framework: CandidateSet, exact: bool = False
    ) -> list[Candidate]:
        wanted = Wanted(output if exact else self._required(output), exact)
        (found,) = Search(self._machine, framework, 1, wanted).run([input])
        columns, parses = self._gen.columns, []
        for text, vector in zip(found.texts, found.violations.tolist(), strict=True):
            alignment = list(map(ord, text))
            form = tuple(filter(None, (columns.pairs[column][1] for column in alignment)))
            spelled = self._spell(form), self._alphabet.overt(form)
            parses.append(Candidate(*spelled, tuple(vector), columns.describe(alignment)))
        return parses

    def _parses(self, input: Form, output: Form, framework: CandidateSet) -> list[Candidate]:
        if not self._lists_all:
            return self._alignments(input, output, framework)
        every = self._all_candidates(input)
        found = _selected(every, np.array([self._is_parse(t, output) for t in every.texts], bool))
        if found.texts:
            found = _selected(found, contender_rows(found.violations, framework))
        texts = dict(zip(map(tuple, found.violations.tolist()), found.texts, strict=True))
        return [Candidate(text, self.overt(text), vector, "") for vector, text in texts.items()]

    def _mark(
        self, input: Form, found: Found, heard: dict[Form, float], framework: CandidateSet
    ) -> tuple[Found, tuple[float, ...], list[str], list[str]]:
        """Add the parses of observed outputs. Also return frequencies, overt forms and losers."""
        rows = list(zip(found.texts, map(tuple, found.violations.tolist()), strict=True))
        winning, bounded = {vector for _, vector in rows}, []
        for output, frequency in heard.items():
            parses = self._parses(input, output, framework)
            if not parses:
                pair = f"{self._spell(output)!r} from {self._spell(input)!r}"
                raise InputError(f"Gen cannot make {pair}")
            if frequency and winning.isdisjoint(parse.violations for parse in parses):
                bounded.append(self._spell(output))
            rows += [(parse.output, parse.violations) for parse in parses]
        rows = list(dict.fromkeys(rows))
        frequencies, overt = [0.0] * len(rows), [self.overt(text) for text, _ in rows]
        sounds = {output: self.overt(self._spell(output)) for output in heard if heard[output]}
        alike = [row for row, sound in enumerate(overt) if sound in sounds.values()]
        for output, sound in sounds.items():
            for row in alike:
                if self._is_parse(rows[row][0], output):
                    if frequencies[row]:
                        pair = f"{self._spell(input)!r} as {rows[row][0]!r}"
                        raise InputError(f"two observed outputs fit {pair}; type their marks alike")
                    frequencies[row] = heard[output]
                    if list(sounds.values()).count(sound) > 1:  # Only their marks tell them apart.
                        overt[row] = self._spell(output)
        found = Found([text for text, _ in rows], _matrix(vector for _, vector in rows))
        return found, tuple(frequencies), overt, bounded

    def _tableau(
        self,
        input: Form,
        found: Found,
        framework: CandidateSet,
        frequencies: tuple[float, ...] | None,
        overt: Sequence[str] | None,
    ) -> Tableau:
        labels, alphabet = found.texts, self._alphabet
        if overt is None and (alphabet.marks or not alphabet.segments.keys() >= set(input)):
            overt = list(map(self.overt, labels))
        if len(set(labels)) < len(labels):
            overt, labels = overt or labels, self._told_apart(input, found, framework)
        overt = tuple(overt) if overt else None
        text = self._spell(input)
        return Tableau.unchecked(text, tuple(labels), found.violations, frequencies, overt)

    def _told_apart(self, input: Form, found: Found, framework: CandidateSet) -> list[str]:
        """Labels that add the alignment to each output that has several rows."""
        labels = list(found.texts)
        by_pattern = [bool(each.patterns) for each in self._definitions]
        for text in [text for text, count in Counter(labels).items() if count > 1]:
            exact = self._alignments(input, self.split(text), framework, exact=True)
            alignments = {tuple(compress(p.violations, by_pattern)): p.alignment for p in exact}
            for row in (row for row, each in enumerate(found.texts) if each == text):
                vector = tuple(compress(found.violations[row].tolist(), by_pattern))
                labels[row] = f"{text} ⟨{alignments[vector]}⟩"
        return labels


def _checked(framework: CandidateSet, listed: int = 1) -> CandidateSet:
    check_choice("framework", framework, CandidateSet)
    if listed < 1:
        raise InputError("at least one output must be listed")
    return framework


def _matrix(vectors: Iterable[Sequence[float]]) -> NDArray[Any]:
    matrix = np.array(list(vectors), ndmin=2)
    matrix.flags.writeable = False
    return matrix


def _numbers(counts: list[Any], name: str, input: str, outputs: Sequence[str]) -> NDArray[Any]:
    """What a function gave for some outputs, as integers unless some count is fractional."""
    if set(map(type, counts)) <= {int, bool}:
        with suppress(OverflowError):
            return np.array(counts, np.int64)
    for count, output in zip(counts, outputs, strict=True):
        if not (isinstance(count, Real | np.bool_) and math.isfinite(count)):
            cause = f"gives {count!r} for {input!r} and {output!r}, which is not a number"
            raise InputError(f"the constraint {name!r} {cause}")
    return Tableau(input, outputs, [[float(count)] for count in counts]).violations[:, 0]


def _selected(found: Found, rows: NDArray[Any]) -> Found:
    if not found.texts:
        return found
    violations = found.violations[rows]
    violations.flags.writeable = False
    return Found(np.array(found.texts, object)[rows].tolist(), violations)


def _first_of_ties(found: Found, listed: int) -> Found:
    """The first ``listed`` rows of each violation vector; the same object if that is all."""
    if len(found.texts) <= listed:
        return found
    shown = np.ones(len(found.texts), bool)
    shown[listed:] = (found.violations[listed:] != found.violations[:-listed]).any(axis=1)
    return found if shown.all() else _selected(found, shown)


def _notes(
    never_violated: Sequence[str],
    unlisted: Sequence[str],
    bounded: Sequence[tuple[str, str]],
    listed: int,
    framework: CandidateSet,
) -> Iterator[str]:
    if never_violated:
        yield (
            f"Nothing can violate {messages.listed(never_violated)}: the pattern needs a segment "
            "that is not declared, or a change that [gen] does not allow."
        )
    if unlisted:
        yield (
            f"Of outputs with equal violations only {listed:,} are listed; "
            f"there are more for {messages.listed(unlisted)}."
        )
    if bounded:
        pairs = messages.listed(f"{input} → {output or '∅'}" for input, output in bounded)
        grammars = "no ranking lets" if framework == "ot" else "no weights let"
        yield f"Observed but harmonically bounded, so that {grammars} it win: {pairs}."
