"""Read Praat's OTGrammar and PairDistribution, alone or among the objects of a Collection."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import TypeAlias, TypeVar

import numpy as np

from otsolve.core.candidates import CandidateTable
from otsolve.core.tableaux import OVERT_ARROW, Tableau, Tableaux, split_tableaux
from otsolve.formats import cells
from otsolve.formats.grids import check_size
from otsolve.formats.labels import constraints_of, overt_form
from otsolve.formats.praat.markup import plain_text, read_label
from otsolve.formats.praat.values import ValueStream
from otsolve.formats.ranking_text import fixed_rankings
from otsolve.runtime.limits import checkpoint
from otsolve.utils.errors import InputError
from otsolve.utils.messages import listed
from otsolve.utils.options import option

T = TypeVar("T")
Pairs: TypeAlias = list[tuple[str, str, float]]
"""Rows of an input, an output and a frequency."""

BINARY_SIGNATURE = b"ooBinaryFile"
_HEADER = re.compile(r'\s*(?:File type\s*=\s*)?"ooTextFile[^"]*"', re.IGNORECASE)
_READABLE_CLASS = re.compile(r"OTGrammar(?: ([012]))?|PairDistribution")
# Jarosz's learner leaves the class unquoted, and adds an id and the bare input to each pair.
_JAROSZ_HEADER = re.compile(_HEADER.pattern + r"\s*PairDistribution\s+(\d{1,9})[^\n]*")
_JAROSZ_PAIR = re.compile(r'\s*"[^"]*"\s+"([^"]*)"\s+(\S+)\s+\S+\s+(\S.*?)\s*')
# Its grammars may lack the header, and the count of fixed rankings before that of the tableaux.
_JAROSZ_GRAMMAR = re.compile(r'\s*\d+ constraints:?\s+constraint \[1\]: "')
_JAROSZ_TABLEAUX = re.compile(r"^(?=\d+ tableaus)", re.MULTILINE)
_LARGEST_EXPONENT = 709
# The weight that each decision strategy makes of a constraint's number.
_WEIGHT: dict[str, Callable[[float], float]] = {
    "LinearOT": lambda value: max(value, 0.0),
    "PositiveHG": lambda value: max(value, 1.0),
    **dict.fromkeys(
        ["ExponentialHG", "ExponentialMaximumEntropy"],
        lambda value: math.exp(min(value, _LARGEST_EXPONENT)),
    ),
}


@dataclass(frozen=True)
class OTGrammar:
    """A Praat grammar."""

    tableaux: Tableaux
    """Its ``values`` are the ranking values, or the weights that the strategy makes of them."""
    strategy: str
    """The decision strategy. Under any but ``OptimalityTheory``, constraints are weighted."""


@dataclass(frozen=True)
class PraatFile:
    """The OT data of a Praat file."""

    grammar: OTGrammar | None = None
    pairs: Pairs | None = None
    """The PairDistribution, with its labels as typed."""
    left_out: tuple[str, ...] = ()
    """The other objects of a Collection."""


def is_praat(text: str) -> bool:
    """Whether the text starts as a Praat file does, with or without its header."""
    return bool(_HEADER.match(text) or _JAROSZ_GRAMMAR.match(text))


def parse_praat(text: str, name: str | None = None) -> PraatFile:
    """Read a grammar, pairs, or both. ``name`` chooses among several objects of one class.

    >>> parse_praat('"ooTextFile" "PairDistribution" 1 pairs "pat" "pa" 0.5').pairs
    [('pat', 'pa', 0.5)]
    """
    if header := _JAROSZ_HEADER.match(text):
        return PraatFile(pairs=_jarosz_pairs(text, header))
    if _JAROSZ_GRAMMAR.match(text):
        text = text if "fixed rankings" in text else _JAROSZ_TABLEAUX.sub("0 ", text, count=1)
        text = f'"ooTextFile" "OTGrammar" {text}'
    values = ValueStream(text)
    values.string("the file type")
    kind = values.string("the object's class")
    is_collection = kind == "Collection"
    remaining = values.count("the number of objects") if is_collection else 1
    grammars, distributions, left_out, title = [], [], [], ""
    while remaining:
        remaining -= 1
        if is_collection:
            kind, title = values.string("an object's class"), values.string("the object's name")
        if kind == "PairDistribution":
            distributions.append((title, _pairs(values)))
        elif match := _READABLE_CLASS.fullmatch(kind):
            grammars.append((title, _grammar(values, version=int(match[1] or 0))))
        elif is_collection:
            left_out.append(f"{kind} {title!r}")
            values.skip_to(_READABLE_CLASS)
        else:
            raise values.error(f"a Praat {kind} is not an OTGrammar or a PairDistribution")
        # Where an unknown object ends is unknown, so further ones may have been skipped with it.
        if left_out and remaining and values.at_end:
            left_out.append(f"{remaining} more object{'s' * (remaining > 1)}")
            break
    values.finish()
    if name is not None and name not in dict(grammars) | dict(distributions):
        raise InputError(f"this Praat file has no grammar or distribution named {name!r}")
    grammar = _chosen(grammars, "OTGrammar", name, left_out)
    pairs = _chosen(distributions, "PairDistribution", name, left_out)
    return PraatFile(grammar, pairs, tuple(left_out))


def _chosen(
    objects: list[tuple[str, T]], kind: str, name: str | None, left_out: list[str]
) -> T | None:
    """The only object of a class, or else the one with this name."""
    if len(objects) < 2:
        return objects[0][1] if objects else None
    titles = [title for title, _ in objects]
    if titles.count(name or "") != 1:
        raise InputError(
            f"the Collection has several of class {kind}: {listed(titles)}; choose one with "
            f"{option('sheet', titles[0])}, or save it apart"
        )
    left_out += [f"{kind} {title!r}" for title in titles if title != name]
    return dict(objects)[name or ""]


def _grammar(values: ValueStream, version: int) -> OTGrammar:
    strategy = values.choice("the decision strategy") if version >= 1 else "OptimalityTheory"
    if version >= 2:
        values.number("the leak")
    names, rankings = [], []
    for _ in range(values.count("the number of constraints", least=1)):
        names.append(read_label(values.string("a constraint's name")))
        rankings.append(values.number("the constraint's ranking"))
        values.number("the constraint's disharmony")
        if version >= 2:
            values.number("the constraint's plasticity")
    notes: list[str] = []
    constraints = constraints_of(names, notes)
    position = partial(values.count, "a constraint's number", 1, len(names))
    count = values.count("the number of fixed rankings")
    fixed = [(position() - 1, position() - 1) for _ in range(count)]
    tableaux = _tableaux(values, len(names))
    meaning = "ranking values" if strategy == "OptimalityTheory" else "weights"
    numbers = {meaning: tuple(map(_WEIGHT.get(strategy, float), rankings))}
    given = fixed_rankings(fixed, constraints)
    return OTGrammar(Tableaux(tableaux, constraints, given, notes, values=numbers), strategy)


def _tableaux(values: ValueStream, width: int) -> list[Tableau]:
    """Each input is a string and a count. So many candidates follow, each a string and marks."""
    inputs, forms, marks, starts = [], [], [], [0]
    for _ in range(values.count("the number of tableaux")):
        inputs.append(values.string("an input"))
        for _ in range(values.count(f"the number of candidates of {inputs[-1]!r}", least=1)):
            forms.append(values.string("a candidate"))
            marks.append(values.marks(width))
        starts.append(len(forms))
        check_size(len(forms), width)
        checkpoint()
    labels = list(map(cache(read_label), forms))
    overt = [
        plain_text(overt_form(form)) if OVERT_ARROW.strip() in form else label
        for form, label in zip(forms, labels, strict=True)
    ]
    kind = float if any("." in row or "e" in row for row in marks) else np.int64
    violations = np.loadtxt(marks, kind, ndmin=2) if marks else np.empty((0, width))
    table = CandidateTable(violations, np.array(starts), overt)
    return split_tableaux(table, list(map(read_label, inputs)), labels)


def _pairs(values: ValueStream) -> Pairs:
    return [
        (values.string("an input"), values.string("an output"), values.number("a pair's weight"))
        for _ in range(values.count("the number of pairs"))
    ]


def _jarosz_pairs(text: str, header: re.Match[str]) -> Pairs:
    pairs = []
    for number, line in enumerate(text[header.end() :].split("\n"), header[0].count("\n") + 1):
        if match := _JAROSZ_PAIR.fullmatch(line):
            pairs.append((match[3], match[1], cells.frequency(match[2])))
        elif line.strip():
            raise InputError("expected two strings, a count, an id and the input", row=number)
    if len(pairs) != int(header[1]):
        raise InputError(f"the file announces {header[1]} pairs but has {len(pairs)}")
    return pairs
