"""The candidates of an input and the parses of an output: by automata, or listed by functions."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import repeat
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import ALL, CandidateSet
from otsolve.core.constraints import Constraints
from otsolve.core.tableaux import Tableau
from otsolve.runtime.limits import checkpoint
from otsolve.systems.alphabet import Form
from otsolve.systems.automata import Wanted
from otsolve.systems.contender_search import Machine, Outputs, Search
from otsolve.systems.definitions import Definition, Gen
from otsolve.systems.pruning import contender_rows
from otsolve.systems.ties import Lattice
from otsolve.utils.errors import InputError
from otsolve.utils.records import Forwarded


class Candidate(NamedTuple):
    """One analysis of an output."""

    output: str
    """The output with all its marks."""
    overt: str
    """Its segments alone."""
    violations: tuple[float, ...]
    alignment: str
    """Its columns, such as ``t>0 a 0>t``. Empty if only functions count marks."""


class Generator:
    """Gen and constraints that are all patterns, so that a search finds the contenders."""

    lists_ties = False
    """Whether every output with a contender's violations is always listed."""

    def __init__(self, gen: Gen, definitions: Sequence[Definition]) -> None:
        self.gen, self.definitions, self.alphabet = gen, definitions, gen.columns.alphabet
        self.constraints = Constraints(each.constraint for each in definitions)

    @cached_property
    def _machine(self) -> Machine:
        patterns = {each.constraint.name: each.patterns for each in self.definitions}
        return Machine(self.gen.columns, patterns, self.gen.shape)

    is_finite: Any = Forwarded[bool]("_machine.is_finite")
    """Whether each input has finitely many candidates."""

    @property
    def never_violated(self) -> list[str]:
        """The constraints whose patterns need a column that Gen does not make."""
        names = [each.constraint.name for each in self.definitions if each.patterns]
        return [name for name in names if name not in self._machine.violable]

    def search(self, inputs: Sequence[Form], needs: CandidateSet, listed: int) -> Iterator[Outputs]:
        """The contenders of each input, with one tied output too many where there are more."""
        if needs == ALL and not self.is_finite:
            raise InputError(
                "Gen is infinite, so its candidates cannot all be listed; "
                "restrict insertions and marks by the shape"
            )
        for input, found in zip(inputs, self._search(inputs, needs, listed + 1), strict=True):
            if not found.texts:
                spelled = self.alphabet.spell(input)
                raise InputError(f"Gen has no candidate for the input {spelled!r}")
            yield found

    def _search(
        self, inputs: Sequence[Form], needs: CandidateSet, listed: int
    ) -> Iterator[Outputs]:
        return Search(self._machine, needs, listed).run(inputs)

    def count_ties(
        self, input: Form, needs: CandidateSet, most_nodes: float = math.inf
    ) -> dict[tuple[float, ...], int]:
        """The number of outputs of each contender; empty if counting takes more nodes."""
        lattice = Lattice(self.gen.columns)
        (found,) = Search(self._machine, needs, 1, lattice=lattice).run([input])
        if not (counts := lattice.counts(self.alphabet.spell(input), most_nodes)):
            return {}
        return dict(zip((vector for _, vector in found.rows), counts, strict=True))

    def parses(self, input: Form, output: Form, needs: CandidateSet) -> list[Candidate]:
        """The analyses of a typed output, one for each violation vector."""
        return self.alignments(input, Wanted(self._required(output)), needs)

    def alignments(self, input: Form, wanted: Wanted, needs: CandidateSet) -> list[Candidate]:
        """The alignments of an input with an output, with only the marks that patterns give."""
        (found,) = Search(self._machine, needs, 1, wanted).run([input])
        columns, parses = self.gen.columns, []
        for text, vector in found.rows:
            alignment = list(map(ord, text))
            form = tuple(filter(None, (columns.pairs[column][1] for column in alignment)))
            spelled = self.alphabet.spell(form), self.alphabet.overt(form)
            parses.append(Candidate(*spelled, vector, columns.describe(alignment)))
        return parses

    def overt(self, text: str) -> str:
        """What is heard of a spelled form."""
        return self.alphabet.overt(self.alphabet.split(text))

    def is_parse(self, candidate: str, output: Form) -> bool:
        """Whether a candidate sounds like a typed output, and has any marks typed in that."""
        symbols = iter(self.alphabet.split(candidate))
        return self.overt(candidate) == self.alphabet.overt(output) and all(
            symbol in symbols for symbol in self._required(output)
        )

    def _required(self, output: Form) -> Form:
        """The symbols of a typed output, less the boundaries whose place no pattern sees."""
        boundaries = self.alphabet.boundaries
        return tuple(s for s in output if s not in boundaries or s in self._machine.named)


class ListingGenerator(Generator):
    """Lists every candidate and then prunes, since functions give candidates or count marks."""

    lists_ties = True
    is_finite = True

    def __init__(
        self,
        gen: Gen,
        definitions: Sequence[Definition],
        candidates: Callable[[str], Iterable[str]] | None,
    ) -> None:
        super().__init__(gen, definitions)
        self._candidates = candidates
        if not (candidates or self._machine.is_finite):
            raise InputError("a constraint that is a function needs a finite Gen, or candidates")

    def _search(
        self, inputs: Sequence[Form], needs: CandidateSet, listed: int
    ) -> Iterator[Outputs]:
        for every in map(self._all_candidates, inputs):
            yield every.only(contender_rows(every.violations, needs))

    def parses(self, input: Form, output: Form, needs: CandidateSet) -> list[Candidate]:
        every = self._all_candidates(input)
        found = every.only(np.array([self.is_parse(text, output) for text in every.texts], bool))
        found = found.only(contender_rows(found.violations, needs))
        texts = {vector: text for text, vector in found.rows}
        return [Candidate(text, self.overt(text), vector, "") for vector, text in texts.items()]

    def _all_candidates(self, input: Form) -> Outputs:
        checkpoint()
        text = self.alphabet.spell(input)
        outputs, marks = self._counted_by_patterns(input)
        columns = list(marks.T)
        for column, (constraint, _, function) in enumerate(self.definitions):
            if function and outputs:
                counts = list(map(function, repeat(text), outputs))
                columns[column] = _numbers(counts, constraint.name, text, outputs)
        return Outputs(outputs, np.column_stack(columns))

    def _counted_by_patterns(self, input: Form) -> Outputs:
        """Every candidate, with no marks yet for the constraints that are functions."""
        if not self._candidates:
            return next(Search(self._machine, ALL, sys.maxsize).run([input]))
        spell = self.alphabet.spell
        forms = dict.fromkeys(map(self.alphabet.split, self._candidates(spell(input))))
        if not (forms and any(each.patterns for each in self.definitions)):
            marks = np.zeros((len(forms), len(self.constraints)), np.int64)
            return Outputs(list(map(spell, forms)), marks)
        parses = []
        for form in forms:
            if not (own := super().parses(input, form, ALL)):
                raise InputError(
                    f"gen allows no alignment of {spell(input)!r} with {spell(form)!r}"
                )
            parses += own
        return Outputs.of((parse.output, parse.violations) for parse in parses)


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
