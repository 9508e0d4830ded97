"""The typology of any theory of weights, from the languages that the theory yields."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import Any, NamedTuple, Protocol

from otsolve.answers.remarks import with_remarks
from otsolve.answers.results import Result
from otsolve.core.constraints import Constraints
from otsolve.core.problems import Problem
from otsolve.core.rcd import is_consistent
from otsolve.core.tableaux import Tableaux
from otsolve.languages.typology_problem import EntryWriter, TypologyProblem, tie_name
from otsolve.runtime.limits import checkpoint
from otsolve.runtime.time_budgets import TimeBudget
from otsolve.utils.displayed import dataframe
from otsolve.utils.options import option
from otsolve.utils.records import Record

_SECONDS_TO_LIST = 2.0
_LANGUAGES_BETWEEN_REPORTS = 100
_MOST_CELLS_KEPT = 1_000_000


class WeightedWinners(NamedTuple):
    """A language as a theory yields it."""

    groups: Sequence[int]
    """Each input's winner, as its row of ``problem.tableaux.table.merged``."""
    weights: Sequence[int]
    """Weights that give these winners, once they are divided by ``denominator``."""
    denominator: int = 1
    in_ot: bool | None = None
    """Whether some ranking gives them too. If this is None, it is worked out."""


class TheoryOfWeights(Protocol):
    """What a typology uses of a :class:`~otsolve.theories.theory.Theory`."""

    @property
    def name(self) -> str: ...
    @property
    def title(self) -> str: ...
    def grammar(self, numbers: Sequence[Any], constraints: Constraints) -> Any: ...
    def languages(self, problem: Problem) -> Iterator[WeightedWinners]: ...


@dataclass(frozen=True)
class HarmonicLanguage(Record):
    """One winner for each input, with weights that give them: in Harmonic Grammar, the least."""

    in_ot: bool
    """Whether some ranking gives the language too."""
    _found: WeightedWinners = field(repr=False)
    _system: TypologyProblem = field(repr=False, compare=False)
    _theory: TheoryOfWeights = field(repr=False, compare=False)

    @cached_property
    def grammar(self) -> Any:
        """The theory's grammar that has these weights."""
        return self._theory.grammar(tuple(self.weights.values()), self._system.given.constraints)

    @property
    def winners(self) -> dict[str, tuple[str, ...]]:
        """Each input's output, or its several outputs if they have equal violations."""
        return self._system.winners(self._found.groups)

    @property
    def weights(self) -> Mapping[str, Fraction]:
        """Each constraint's weight, exactly. The JSON has them as decimals."""
        weights = (Fraction(weight, self._found.denominator) for weight in self._found.weights)
        return dict(zip(self._system.given.constraints.names, weights, strict=True))

    def as_data(self) -> Tableaux:
        """The tableaux with these winners marked, which every command takes in its place."""
        return self._system.as_data(self._found.groups)

    def cells(self) -> list[str | float]:
        """Its row of a table: whether OT has it, each input's output, and the weights."""
        outputs = map(tie_name, self.winners.values())
        return ["yes" if self.in_ot else "no", *outputs, *map(float, self.weights.values())]

    def to_json(self) -> dict[str, Any]:
        winners = {input: list(forms) for input, forms in self.winners.items()}
        weights = {name: float(weight) for name, weight in self.weights.items()}
        return {"winners": winners, "weights": weights, "in_ot": self.in_ot}


@dataclass(frozen=True, kw_only=True)
class HarmonicTypology(Result):
    """The languages that weights predict. Those that OT lacks come first."""

    view = "harmonic"
    json_fields = "framework count ot_count exact ot_exact languages"

    framework: str
    """The name of the theory."""
    title: str
    """What answers call the theory."""
    count: int
    """How many there are; a lower bound unless ``exact``."""
    ot_count: int
    """How many of them some ranking gives. In Harmonic Grammar, these are all those of OT."""
    exact: bool
    """Whether the counts are the whole numbers."""
    ot_exact: bool
    """Whether ``ot_count`` is the whole number, as it may be when ``count`` is not."""
    languages: tuple[HarmonicLanguage, ...] = field(repr=False)
    """Those that were kept."""
    written: str | None = None
    """The file that was written: ``output`` or, if the work was stopped, a partial file."""
    shown: int | None = None
    """How many languages the summary shows, if the caller chose."""
    _system: TypologyProblem = field(repr=False, compare=False)

    @property
    def proved(self) -> bool:
        """Whether the search reached every language."""
        return super().proved and self.exact

    def to_dataframe(self) -> Any:
        """A pandas table with a row for each kept language, and the columns of the CSV file."""
        rows = ([each.in_ot, *each.cells()[1:]] for each in self.languages)
        return dataframe(rows, _header(self._system))


def weighted_typology(
    theory: TheoryOfWeights,
    problem: Problem,
    count_only: bool,
    top: int | None,
    output: EntryWriter | None,
    exhaustive: bool,
) -> HarmonicTypology:
    """The languages that a theory yields, counted and perhaps written.

    The search gets a few seconds, unless it has a time limit or the options ask for every language.
    """
    system = TypologyProblem(problem)
    header, counts = _header(system), [0, 0]  # Those that OT lacks, and those that it has.
    most = 0 if count_only else top or 1 + _MOST_CELLS_KEPT // len(header)
    kept: tuple[list[HarmonicLanguage], ...] = [], []

    def languages() -> Iterator[HarmonicLanguage]:
        for found in theory.languages(problem):
            if (in_ot := found.in_ot) is None:
                rows = [row for group in found.groups for row in system.ercs(group)]
                in_ot = is_consistent(system.given + rows)
            counts[in_ot] += 1
            language = HarmonicLanguage(in_ot, found, system, theory)
            if counts[in_ot] <= most:
                kept[in_ot].append(language)
            yield language
            if counts[in_ot] % _LANGUAGES_BETWEEN_REPORTS == 1:
                checkpoint(f"At least {sum(counts):,} languages")

    budget, notes = TimeBudget(), []
    with budget.allot("count", inf if exhaustive or count_only or output else _SECONDS_TO_LIST):
        if output:
            output.write(header, languages())
        else:
            deque(languages(), maxlen=0)
    if not (count_only or top) and sum(counts) > most:
        notes.append(f"Only {most:,} are kept; {option('output')} writes all.")
    if budget.unproved and not budget.stopped:
        notes.append(f"{option('exhaustive', True)} goes on until every language is found.")
    result = HarmonicTypology(
        framework=theory.name,
        title=theory.title,
        count=sum(counts),
        ot_count=counts[True],
        exact=not budget.unproved,
        ot_exact=not budget.unproved,
        languages=(*kept[False], *kept[True])[:most],
        written=output.written if output else None,
        shown=top,
        _system=system,
        stopped=budget.stopped,
        notes=tuple(notes),
    )
    return with_remarks(result, problem, uses_winners=False)


def _header(system: TypologyProblem) -> list[str]:
    return ["in_ot", *system.inputs, *system.given.constraints.names]
