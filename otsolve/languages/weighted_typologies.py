"""``solve`` and ``typology`` under Harmonic Grammar, and data for a theory other than OT."""

import json
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import Any

from otsolve.answers.remarks import with_remarks
from otsolve.answers.results import Result
from otsolve.api.outputs import check_output, format_of
from otsolve.core.problems import Problem
from otsolve.core.tableaux import Tableaux
from otsolve.formats.files import FilePath, name_of, write_file
from otsolve.formats.labels import distinct
from otsolve.formats.writers.table_rows import Cells, comma_text
from otsolve.grammars.weighted import HarmonicGrammar
from otsolve.languages.typology_problem import tie_name
from otsolve.runtime.limits import checkpoint
from otsolve.runtime.time_budgets import TimeBudget
from otsolve.utils.displayed import dataframe
from otsolve.utils.errors import Stop
from otsolve.utils.options import option, refuse_options
from otsolve.weights.least_weights import least_weights

_SECONDS_TO_LIST = 2.0
_STEPS_TO_COUNT = 20
_LANGUAGES_BETWEEN_REPORTS = 100
_MOST_CELLS_KEPT = 10_000_000
_TABLE_FORMATS = ("csv", "jsonl")
_GIVEN = "A given A >> B is taken to mean that A outweighs B by at least 1."


def refuse_for_weights(**options: object) -> None:
    """Raise ``InputError`` if any of these options, which are about rankings, is set."""
    refuse_options(f"is for rankings, and does not go with {option('framework', 'hg')}", **options)


def _exact_weights(grammar: HarmonicGrammar) -> dict[str, Fraction]:
    return dict(zip(grammar.constraints.names, map(Fraction, grammar.weights), strict=True))


@dataclass(frozen=True)
class HarmonicLanguage:
    """One winner for each input, with the least weights that give them all."""

    in_ot: bool
    """Whether some ranking gives the language too."""
    _groups: tuple[int, ...] = field(repr=False)
    _least: tuple[int, ...] = field(repr=False)
    _labels: "_Labels" = field(repr=False, compare=False)

    @cached_property
    def grammar(self) -> HarmonicGrammar:
        """The least weights."""
        *numerators, denominator = self._least
        weights = tuple(Fraction(numerator, denominator) for numerator in numerators)
        return HarmonicGrammar(weights, self._labels.tableaux.constraints)

    @property
    def winners(self) -> dict[str, tuple[str, ...]]:
        """Each input's output, or its several outputs if they have equal violations."""
        outputs = map(self._labels.outputs.__getitem__, self._groups)
        return dict(zip(self._labels.inputs, outputs, strict=True))

    @property
    def weights(self) -> Mapping[str, Fraction]:
        """Each constraint's weight, exactly."""
        return _exact_weights(self.grammar)

    def to_json(self) -> dict[str, Any]:
        return {"winners": self.winners, "weights": self.grammar.by_name(), "in_ot": self.in_ot}

    def _cells(self) -> list[Any]:
        outputs = map(tie_name, self.winners.values())
        return ["yes" if self.in_ot else "no", *outputs, *self.grammar.by_name().values()]


@dataclass(frozen=True)
class _Labels:
    """The names that all the languages of a typology share."""

    tableaux: Tableaux

    @cached_property
    def inputs(self) -> list[str]:
        return distinct([tableau.input for tableau in self.tableaux])

    @cached_property
    def outputs(self) -> list[tuple[str, ...]]:
        forms = [form for tableau in self.tableaux for form in tableau.candidates]
        groups = self.tableaux.table.group_rows
        return [tuple(dict.fromkeys(forms[row] for row in rows)) for rows in groups]

    @property
    def header(self) -> list[str]:
        return ["in_ot", *self.inputs, *self.tableaux.constraints.names]


@dataclass(frozen=True, kw_only=True)
class HarmonicTypology(Result):
    """The languages that weights predict. Those that OT lacks come first."""

    view = "harmonic"
    json_fields = "count ot_count exact ot_exact languages"

    count: int
    """How many there are; a lower bound unless ``exact``."""
    ot_count: int
    """How many of them some ranking gives. These are all the languages of OT."""
    exact: bool
    """Whether the counts are the whole numbers."""
    ot_exact: bool
    """Whether ``ot_count`` is the whole number, as it may be when ``count`` is not."""
    languages: tuple[HarmonicLanguage, ...] = field(repr=False)
    """Those that were kept."""
    written: str | None = None
    """The file that was written."""
    shown: int | None = None
    """How many languages the summary shows, if the caller chose."""
    _labels: _Labels = field(repr=False, compare=False)

    @property
    def proved(self) -> bool:
        """Whether the search reached every language."""
        return super().proved and self.exact

    def to_dataframe(self) -> Any:
        """A pandas table with a row for each kept language, and the columns of the CSV file."""
        rows = ([each.in_ot, *each._cells()[1:]] for each in self.languages)
        return dataframe(rows, self._labels.header)

    def _json_fields(self) -> dict[str, Any]:
        return {"framework": "hg", **super()._json_fields()}


def harmonic_typology(
    problem: Problem,
    count_only: bool = False,
    top: int | None = None,
    output: FilePath | None = None,
    exhaustive: bool = False,
) -> HarmonicTypology:
    """The languages that some weights give. A file is written only if the search ends.

    The search gets a few seconds, unless it has a time limit or the options ask for every language.
    """
    from otsolve.languages.sizes.language_counts import count_languages  # These import Numba.
    from otsolve.weights.harmonic_typology import harmonic_languages

    problem = problem.with_candidates("hg")
    tableaux = problem.tableaux
    check_output(output, _TABLE_FORMATS, tableaux.paths)
    labels, counts = _Labels(tableaux), [0, 0]
    most = 0 if count_only else top or 1 + _MOST_CELLS_KEPT // (10 * len(labels.header))
    kept: tuple[list[HarmonicLanguage], ...] = [], []

    def languages() -> Iterator[HarmonicLanguage]:
        for groups, least, in_ot in harmonic_languages(tableaux.table, problem.given):
            counts[in_ot] += 1
            if counts[in_ot] % _LANGUAGES_BETWEEN_REPORTS == 1:
                checkpoint(f"At least {sum(counts):,} languages")
            if output or counts[in_ot] <= most:
                yield (language := HarmonicLanguage(in_ot, groups, least, labels))
                if counts[in_ot] <= most:
                    kept[in_ot].append(language)

    budget, notes = TimeBudget(), [_GIVEN] * bool(problem.given)
    with budget.allot("count", inf if exhaustive or count_only or output else _SECONDS_TO_LIST):
        if output is None:
            deque(languages(), maxlen=0)
        else:
            write_file(output, _lines(languages(), labels, output), tableaux.paths)
    stopped = budget.stopped
    exact = ot_exact = not budget.unproved
    if not (count_only or top) and sum(counts) > most:
        notes.append(f"Only {most:,} are kept; {option('output')} writes all.")
    if stopped:
        notes += ["The file was not written."] * bool(output)
    elif not exact:
        in_ot = count_languages(problem, _STEPS_TO_COUNT)
        counts[True], ot_exact = max(counts[True], in_ot.size), not in_ot.stopped
        stopped = None if in_ot.stopped is Stop.GAVE_UP else in_ot.stopped
        notes.append(f"{option('exhaustive', True)} goes on until every language is found.")
    conflict = None
    if exact and not sum(counts):
        unobserved = replace(problem, data=replace(tableaux, tableaux=()))
        conflict = least_weights(unobserved).pairs  # type: ignore[union-attr]
    result = HarmonicTypology(
        count=sum(counts),
        ot_count=counts[True],
        exact=exact,
        ot_exact=ot_exact,
        languages=(*kept[False], *kept[True])[:most],
        written=name_of(output) if output and not stopped else None,
        shown=top,
        _labels=labels,
        conflict=conflict,
        stopped=stopped,
        notes=tuple(notes),
    )
    return with_remarks(result, problem, uses_winners=False)


def _lines(languages: Iterator[HarmonicLanguage], labels: _Labels, path: FilePath) -> Iterator[str]:
    if format_of(path, _TABLE_FORMATS) == "jsonl":
        yield from (json.dumps(each.to_json(), ensure_ascii=False) + "\n" for each in languages)
        return
    header: Cells = labels.header
    yield "\ufeff" + comma_text([header])  # The byte order mark tells Excel that this is UTF-8.
    yield from (comma_text([each._cells()]) for each in languages)
