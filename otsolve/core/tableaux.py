"""Violation tableaux."""

import math
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from otsolve.core.candidates import CandidateSet, CandidateTable
from otsolve.core.constraints import Constraint, Constraints
from otsolve.core.ercs import ERC, Pair, compare
from otsolve.utils.displayed import Displayed
from otsolve.utils.errors import InputError
from otsolve.utils.messages import listed
from otsolve.utils.readings import Reading

OVERT_ARROW = " \\-> "
"""Praat's arrow, between what is heard of a candidate and its full structure."""

_ENCLOSING = "/[]| "


def bare_form(form: str) -> str:
    """A form without the slashes or brackets around it.

    >>> bare_form("/ta/") == bare_form("[ta]")
    True
    """
    return unicodedata.normalize("NFC", form).strip(_ENCLOSING)


def _without_boundaries(text: str) -> bytes:
    return text.encode(errors="surrogatepass").translate(None, b".+=-")


@dataclass(frozen=True, init=False, eq=False)
class Tableau(Displayed):
    """One input and its candidates.

    ``violations`` has a row per candidate, of integers unless some count is fractional. A
    candidate with a positive frequency is an observed winner. ``overt`` is what is heard of each
    candidate, by default its label; candidates that share it are parses of one form.

    >>> pat = Tableau("pat", ["pat", "pa"], [[0, 1], [1, 0]], frequencies=[1, 0])
    >>> [erc.text(2) for erc in pat.ercs(0)]
    ['WL']
    """

    view: ClassVar[str] = "data"

    input: str
    candidates: tuple[str, ...]
    violations: NDArray[Any]
    frequencies: tuple[float, ...]
    overt: tuple[str, ...]

    def __init__(
        self,
        input: str,
        candidates: Iterable[str],
        violations: ArrayLike,
        frequencies: Iterable[float] | None = None,
        overt: Iterable[str] | None = None,
    ) -> None:
        candidates = tuple(candidates)
        frequencies = tuple(
            map(float, [0] * len(candidates) if frequencies is None else frequencies)
        )
        overt = candidates if overt is None else tuple(overt)
        marks = _violation_matrix(violations, input)
        if not 0 < len(candidates) == len(marks) == len(frequencies) == len(overt):
            raise InputError(f"{input!r} needs a row of violations and a frequency per candidate")
        if min(frequencies) < 0 or not all(map(math.isfinite, frequencies)):
            raise InputError(f"the frequencies of {input!r} must be numbers from 0 up")
        vars(self).update(vars(self.unchecked(input, candidates, marks, frequencies, overt)))

    @classmethod
    def unchecked(
        cls,
        input: str,
        candidates: tuple[str, ...],
        violations: NDArray[np.int64],
        frequencies: tuple[float, ...] | None = None,
        overt: tuple[str, ...] | None = None,
    ) -> Self:
        """A tableau of parts that are known to be valid, which are neither checked nor copied.

        This is for generating many tableaux quickly. ``violations`` must be read-only.
        """
        self = object.__new__(cls)
        vars(self).update(
            input=input,
            candidates=candidates,
            violations=violations,
            frequencies=frequencies or (0.0,) * len(candidates),
            overt=overt or candidates,
        )
        return self

    def __repr__(self) -> str:
        return f"<Tableau {self.input!r}: {len(self.candidates)} candidates>"

    def _labels(self) -> tuple[object, ...]:
        return self.input, self.candidates, self.frequencies, self.overt

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Tableau)
            and self._labels() == other._labels()
            and np.array_equal(self.violations, other.violations)
        )

    def __hash__(self) -> int:
        return hash(self._labels())

    @property
    def observed(self) -> tuple[int, ...]:
        """The rows of the observed winners."""
        if not any(self.frequencies):  # As in nearly all of a rich base.
            return ()
        return tuple(row for row, frequency in enumerate(self.frequencies) if frequency > 0)

    @cached_property
    def faithful(self) -> tuple[int, ...]:
        """The rows that equal the input, if need be apart from syllable and morpheme boundaries."""
        input, text = bare_form(self.input), unicodedata.normalize("NFC", "\0".join(self.overt))
        if _without_boundaries(input) not in _without_boundaries(text):
            return ()
        forms = [form.strip(_ENCLOSING) for form in text.split("\0")]
        if input in forms:
            return tuple(row for row, form in enumerate(forms) if form == input)
        wanted, joined = _without_boundaries(input), _without_boundaries("\0".join(forms))
        return tuple(row for row, form in enumerate(joined.split(b"\0")) if form == wanted)

    def with_all_parses(self) -> "Tableau":
        """The tableau with each observed form's frequency on every one of its parses."""
        heard: dict[str, float] = {}
        for form, frequency in zip(self.overt, self.frequencies, strict=True):
            heard[form] = max(frequency, heard.get(form, 0))
        return replace(self, frequencies=tuple(heard[form] for form in self.overt))

    def groups(self) -> tuple[tuple[int, ...], ...]:
        """The rows gathered by equal violations: each group wins or loses together."""
        return self.table.group_rows

    def ercs(self, winner: int) -> list[ERC]:
        """What the candidate in row ``winner`` needs in order to win: an ERC per other row."""
        pairs, size = compare(self.violations[winner], self.violations), self.violations.shape[1]
        return [
            ERC(*pairs[row], Pair(self.input, self.candidates[winner], loser), size)
            for row, loser in enumerate(self.candidates)
            if row != winner
        ]

    def optimal(self, order: Sequence[int]) -> tuple[int, ...]:
        """The rows that win under a total order of column positions; several only if equal."""
        return tuple(self.table.optimal(order).tolist())

    @property
    def table(self) -> CandidateTable:
        """This one tableau in the form that a grammar evaluates."""
        return CandidateTable(self.violations, np.array([0, len(self.overt)]), self.overt)


def split_tableaux(
    table: CandidateTable,
    inputs: Sequence[str],
    candidates: Sequence[str],
    frequencies: NDArray[np.float64] | None = None,
) -> list[Tableau]:
    """A tableau for each input of a table, whose numbers a reader has already checked."""
    marks = _violation_matrix(table.violations, "the table")
    # Where only some tableaux have fractions, the others still get integers.
    make: Callable[..., Tableau] = Tableau.unchecked if marks.dtype.kind == "i" else Tableau
    labels, overt = tuple(candidates), tuple(table.overt)
    counts = () if frequencies is None else tuple(frequencies.tolist())
    if overt == labels:
        overt = ()
    return [
        make(input, labels[a:b], marks[a:b], counts[a:b] or None, overt[a:b] or None)
        for input, (a, b) in zip(inputs, pairwise(table.starts.tolist()), strict=True)
    ]


@dataclass(frozen=True)
class Observation:
    """An overt form that was heard for an input, and the candidates that are its parses."""

    tableau: Tableau
    position: int
    """The number of its tableau, from 0."""
    parses: tuple[int, ...]
    """Rows of the tableau. With several that differ, the form's structure is hidden."""

    def __str__(self) -> str:
        return f"{self.input}: {self.tableau.candidates[self.winner] or '∅'}"

    @property
    def input(self) -> str:
        return self.tableau.input

    @property
    def winner(self) -> int:
        """The row of its first parse."""
        return self.parses[0]

    @property
    def overt(self) -> str:
        return self.tableau.overt[self.winner]

    @property
    def frequency(self) -> float:
        """Each parse carries the frequency of the whole form, so it is counted once."""
        return max(self.tableau.frequencies[row] for row in self.parses)

    def ercs(self) -> list[ERC]:
        """What :attr:`winner` needs in order to win."""
        return self.tableau.ercs(self.winner)


def _violation_matrix(violations: ArrayLike, input: str) -> NDArray[Any]:
    fault = InputError(f"the violations of {input!r} must be equally long rows of numbers")
    try:
        marks = np.array(violations)
    except ValueError:
        raise fault from None
    if marks.ndim != 2 or marks.dtype.kind not in "biuf":
        raise fault
    if np.can_cast(marks.dtype, np.int64):
        marks = marks.astype(np.int64, copy=False)
    else:
        if not np.isfinite(marks).all():
            raise fault
        with np.errstate(invalid="ignore"):  # A count too large for an integer stays a float.
            whole = marks.astype(np.int64)
        # Adding 0.0 turns -0.0 into 0.0, so that equal rows have equal bytes.
        marks = whole if np.array_equal(whole, marks) else marks.astype(np.float64) + 0.0
    marks.flags.writeable = False
    return marks


@dataclass(frozen=True, kw_only=True)
class SourceDetails:
    """What a reader or a system records beside the tableaux. It plays no part in equality."""

    notes: tuple[str, ...] = field(default=(), compare=False)
    """What a reader had to decide or pass over."""
    file: str = field(default="", compare=False)
    """What messages call the file that the tableaux came from."""
    paths: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """Every file that was read for them, which no writer may replace."""
    read: Reading | None = field(default=None, compare=False, repr=False)
    """How the file was read."""
    values: Mapping[str, tuple[float, ...]] = field(default_factory=dict, compare=False, repr=False)
    """Numbers that the file gives each constraint, under ``"weights"``, ``"ranking values"``,
    ``"mu"`` or ``"sigma"``; or under ``"numbers"`` if it does not say what they are."""
    pruned_to: CandidateSet | None = field(default=None, compare=False, repr=False)
    """The theory whose contenders these are, if a system left the other candidates out."""
    base_lengths: Mapping[str, int] = field(default_factory=dict, compare=False, repr=False)
    """The number of segments in each input that a system added as the rich base."""
    unlisted: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """The inputs that have more outputs with equal violations than a system could list."""
    heard_as: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    """What is heard of each overt form that keeps marks, to tell two observed parses apart."""


@dataclass(frozen=True, init=False)
class Tableaux(Displayed, SourceDetails):
    """Tableaux over one constraint set, with any a priori rankings that their file fixes."""

    view: ClassVar[str] = "data"

    tableaux: tuple[Tableau, ...]
    constraints: Constraints
    given: tuple[ERC, ...]

    def __init__(
        self,
        tableaux: Iterable[Tableau],
        constraints: Iterable[Constraint | str],
        given: Iterable[ERC] = (),
        notes: Iterable[str] = (),
        **details: Any,
    ) -> None:
        tableaux, constraints = tuple(tableaux), Constraints(constraints)
        for tableau in tableaux:
            if (columns := tableau.violations.shape[1]) != len(constraints):
                raise InputError(
                    f"{tableau.input!r} has {columns} columns for {len(constraints)} constraints"
                )
        SourceDetails.__init__(self, notes=tuple(notes), **details)
        vars(self).update(tableaux=tableaux, constraints=constraints, given=tuple(given))

    def __repr__(self) -> str:
        return f"<Tableaux: {len(self)} inputs, {len(self.constraints)} constraints>"

    def __len__(self) -> int:
        return len(self.tableaux)

    def __iter__(self) -> Iterator[Tableau]:
        return iter(self.tableaux)

    @overload
    def __getitem__(self, key: int | str) -> Tableau: ...
    @overload
    def __getitem__(self, key: slice) -> Self: ...
    def __getitem__(self, key: int | str | slice) -> Tableau | Self:
        """The tableau at this position or with this input, or the ``Tableaux`` of a slice."""
        if isinstance(key, slice):
            inputs = {tableau.input for tableau in self.tableaux[key]}
            lengths = {input: n for input, n in self.base_lengths.items() if input in inputs}
            unlisted = tuple(filter(inputs.__contains__, self.unlisted))
            return replace(
                self, tableaux=self.tableaux[key], base_lengths=lengths, unlisted=unlisted
            )
        if not isinstance(key, str):
            return self.tableaux[key]
        first, *others = self.with_input(key)
        if others:
            raise InputError(f"{len(others) + 1} tableaux have the input {key!r}", file=self.file)
        return first

    def with_input(self, input: str) -> list[Tableau]:
        """The tableaux that have this input, whose slashes and spaces can be left out."""
        for key in (str, bare_form, lambda form: bare_form(form).replace(" ", "")):
            wanted = key(input)
            if found := [tableau for tableau in self if key(tableau.input) == wanted]:
                return found
        known = listed(tableau.input for tableau in self)
        raise InputError(f"there is no input {input!r} among {known}", file=self.file)

    def require_all_outputs(self) -> None:
        """Refuse tableaux that leave tied outputs out, before an answer that needs every form."""
        if self.unlisted:
            raise InputError(
                f"this needs every output, but too many tie for {listed(self.unlisted)}; shorten "
                "the inputs, or add a constraint that tells their outputs apart",
                file=self.file,
            )

    @cached_property
    def table(self) -> CandidateTable:
        """All the candidates as one array."""
        overt = [form for tableau in self for form in tableau.overt]
        if self.heard_as:
            overt = [self.heard_as.get(form, form) for form in overt]
        return CandidateTable.stack([t.violations for t in self], len(self.constraints), overt)

    @cached_property
    def observations(self) -> tuple["Observation", ...]:
        """Each overt form that has a frequency, input by input."""
        found = []
        for position, tableau in enumerate(self):
            parses: dict[str, list[int]] = {}
            for row in tableau.observed:
                parses.setdefault(tableau.overt[row], []).append(row)
            found += [Observation(tableau, position, tuple(rows)) for rows in parses.values()]
        return tuple(found)

    def to_dataframe(self) -> Any:
        """A pandas table with a row per candidate, which every command takes as its source.

        The columns are ``input``, ``output``, ``frequency`` and the constraints. ``hidden`` is
        added for candidates that are parses of an overt form, and ``tableau``, a number, where
        two tableaux share their input. Its ``attrs`` record whether a system left candidates out.
        """
        import pandas as pd

        labels: dict[str, list[Any]] = {
            "tableau": [number for number, t in enumerate(self, 1) for _ in t.candidates],
            "input": [t.input for t in self for _ in t.candidates],
            "output": [form for t in self for form in t.overt],
            "hidden": [form for t in self for form in t.candidates],
            "frequency": [frequency for t in self for frequency in t.frequencies],
        }
        if labels["hidden"] == labels["output"]:
            del labels["hidden"]
        if len(set(labels["input"])) == len(self):
            del labels["tableau"]
        marks = np.concatenate([t.violations for t in self]) if self.tableaux else None
        violations = pd.DataFrame(marks, columns=self.constraints.names)
        frame = pd.concat([pd.DataFrame(labels), violations], axis=1)
        if self.pruned_to:
            frame.attrs.update(pruned_to=self.pruned_to, unlisted=self.unlisted)
        return frame
