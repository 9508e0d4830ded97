"""Make a system's tableaux: the contenders of each input, and the parses of observed outputs."""

import math
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from otsolve.core.candidates import ALL, CandidateSet
from otsolve.core.tableaux import Tableau, Tableaux
from otsolve.systems.alphabet import Alphabet, Form
from otsolve.systems.automata import Wanted
from otsolve.systems.contender_search import Outputs
from otsolve.systems.generators import Generator
from otsolve.utils import messages
from otsolve.utils.errors import InputError

LISTED = 32
"""How many outputs with the same violations are listed if they cannot all be."""
MOST_TIED = 20_000
"""The most outputs of one input's contenders that are all listed."""
MOST_TIED_IN_ALL = 1_000_000
"""The most such outputs over the inputs that have more than ``LISTED`` in a tie."""
_MOST_NODES_FOR_TIES = 500_000

Observed = Iterable[Sequence[Any]] | Mapping[str, str | Mapping[str, float]]


class Generated(NamedTuple):
    """Generated tableaux, and what their notes say as data."""

    tableaux: Tableaux
    unlisted: tuple[str, ...]
    """The inputs that have more outputs with equal violations than are listed."""
    bounded: tuple[tuple[str, str], ...]
    """The observed inputs and outputs that are harmonically bounded, and so are no contenders."""


class TableauBuilder:
    """Makes one set of tableaux. The options are those of ``System.generate``."""

    def __init__(self, generator: Generator, needs: CandidateSet, listed: int | None) -> None:
        self._generator, self._alphabet, self._needs = generator, generator.alphabet, needs
        self._room, self._listed = (MOST_TIED_IN_ALL, LISTED) if listed is None else (0, listed)
        if needs == ALL or generator.lists_ties:
            self._listed = sys.maxsize - 1
        self._unlisted: list[str] = []
        self._bounded: list[tuple[str, str]] = []

    def build(self, inputs: Iterable[str], observed: Observed, file: str) -> Generated:
        """The tableaux of the observed inputs, and then of the others."""
        generator, alphabet, needs = self._generator, self._alphabet, self._needs
        heard = _frequencies(observed, alphabet)
        tableaux: dict[Form, Any] = dict.fromkeys([*heard, *map(alphabet.split_input, inputs)])
        forms = sorted(tableaux)
        for form, found in zip(forms, generator.search(forms, needs, self._listed), strict=True):
            found = self._with_ties(form, found)
            marked = self._marked(form, found, heard[form]) if form in heard else (found,)
            tableaux[form] = self._tableau(form, *marked)
        made = Tableaux(
            tableaux.values(),
            generator.constraints,
            notes=tuple(self._notes()),
            file=file,
            pruned_to=None if needs == ALL else needs,
            unlisted=tuple(self._unlisted),
            heard_as={
                text: sound
                for outputs in heard.values()
                if len(outputs) > 1
                for text in map(alphabet.spell, outputs)
                if (sound := generator.overt(text)) != text
            },
        )
        return Generated(made, tuple(self._unlisted), tuple(self._bounded))

    def _with_ties(self, input: Form, found: Outputs) -> Outputs:
        """The contenders with all their outputs if there is room, and else with the first few."""
        listed = self._listed
        if len(found.texts) <= listed:
            return found
        shown = np.ones(len(found.texts), bool)
        shown[listed:] = (found.violations[listed:] != found.violations[:-listed]).any(axis=1)
        if shown.all():
            return found
        counts = self._generator.count_ties(input, self._needs, _MOST_NODES_FOR_TIES).values()
        if counts and sum(counts) <= min(self._room, MOST_TIED):
            self._room -= sum(counts)
            return next(self._generator.search([input], self._needs, max(counts)))
        self._unlisted.append(self._alphabet.spell(input))
        return found.only(shown)

    def _marked(
        self, input: Form, found: Outputs, heard: dict[Form, float]
    ) -> tuple[Outputs, tuple[float, ...], list[str]]:
        """The candidates with the observed outputs' parses, their frequencies and overt forms."""
        generator, spell, rows = self._generator, self._alphabet.spell, found.rows
        winning = {vector for _, vector in rows}
        for output, frequency in heard.items():
            if not (parses := generator.parses(input, output, self._needs)):
                raise InputError(f"Gen cannot make {spell(output)!r} from {spell(input)!r}")
            if frequency and winning.isdisjoint(parse.violations for parse in parses):
                self._bounded.append((spell(input), spell(output)))
            rows += [(parse.output, parse.violations) for parse in parses]
        found = Outputs.of(rows)
        frequencies, overt = [0.0] * len(found.texts), list(map(generator.overt, found.texts))
        sounds = {output: self._alphabet.overt(output) for output in heard if heard[output]}
        alike = [row for row, sound in enumerate(overt) if sound in sounds.values()]
        for output, sound in sounds.items():
            for row in alike:
                if generator.is_parse(found.texts[row], output):
                    if frequencies[row]:
                        pair = f"{spell(input)!r} as {found.texts[row]!r}"
                        raise InputError(f"two observed outputs fit {pair}; type their marks alike")
                    frequencies[row] = heard[output]
                    if list(sounds.values()).count(sound) > 1:  # Only their marks tell them apart.
                        overt[row] = spell(output)
        return found, tuple(frequencies), overt

    def _tableau(
        self,
        input: Form,
        found: Outputs,
        frequencies: tuple[float, ...] | None = None,
        overt: Sequence[str] | None = None,
    ) -> Tableau:
        labels, alphabet = found.texts, self._alphabet
        if overt is None and (alphabet.marks or not alphabet.segments.keys() >= set(input)):
            overt = list(map(self._generator.overt, labels))
        if len(set(labels)) < len(labels):
            overt, labels = overt or labels, self._told_apart(input, found)
        found.violations.flags.writeable = False
        text, overt = alphabet.spell(input), tuple(overt) if overt else None
        return Tableau.unchecked(text, tuple(labels), found.violations, frequencies, overt)

    def _told_apart(self, input: Form, found: Outputs) -> list[str]:
        """Labels that add the alignment to each output that has several rows."""
        labels = list(found.texts)
        by_pattern = [bool(each.patterns) for each in self._generator.definitions]
        for text in [text for text, count in Counter(labels).items() if count > 1]:
            wanted = Wanted(self._alphabet.split(text), exact=True)
            exact = self._generator.alignments(input, wanted, self._needs)
            alignments = {tuple(compress(p.violations, by_pattern)): p.alignment for p in exact}
            for row in (row for row, each in enumerate(found.texts) if each == text):
                vector = tuple(compress(found.violations[row].tolist(), by_pattern))
                labels[row] = f"{text} ⟨{alignments[vector]}⟩"
        return labels

    def _notes(self) -> Iterator[str]:
        if unused := self._generator.never_violated:
            yield (
                f"Nothing can violate {messages.listed(unused)}: the pattern needs a segment "
                "that is not declared, or a change that [gen] does not allow."
            )
        if self._unlisted:
            yield (
                f"Of outputs with equal violations only {self._listed:,} are listed; "
                f"there are more for {messages.listed(self._unlisted)}."
            )
        if self._bounded:
            pairs = messages.listed(f"{input} → {output or '∅'}" for input, output in self._bounded)
            grammars = "no ranking lets" if self._needs == "ot" else "no weights let"
            yield f"Observed but harmonically bounded, so that {grammars} it win: {pairs}."


def _frequencies(observed: Observed, alphabet: Alphabet) -> dict[Form, dict[Form, float]]:
    """For each observed input, the total frequency of each of its outputs."""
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
        outputs, form = heard.setdefault(alphabet.split_input(input), {}), alphabet.split(output)
        outputs[form] = outputs.get(form, 0) + float(frequency)
    return heard
