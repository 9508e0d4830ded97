"""The typology of rankings, and the steps that build it. Each step returns a fuller result."""

import json
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import inf
from os import PathLike
from typing import TYPE_CHECKING, Any

from otsolve.answers.remarks import with_remarks
from otsolve.answers.results import Result
from otsolve.core.constraints import Constraints
from otsolve.core.problems import Problem
from otsolve.languages.attestation import Attestation, AttestedFit
from otsolve.languages.inventory_volumes import Inventory, count_inventories
from otsolve.languages.largest_search import largest_languages
from otsolve.languages.listing import Language, RankingSpace
from otsolve.languages.redundant_constraints import (
    best_copies,
    copies_by_column,
    formula_text,
    volume_formula,
)
from otsolve.languages.sizes.language_counts import QUICK_STEPS, TypologySize, count_languages
from otsolve.languages.top_languages import TopLanguages
from otsolve.languages.typology_problem import By, EntryWriter, IOMapping, TypologyProblem, tie_name
from otsolve.logic.conflicts import minimal_conflict
from otsolve.runtime.limits import limits, seconds_left
from otsolve.utils.displayed import dataframe
from otsolve.utils.errors import InputError, Stop, Stopped
from otsolve.utils.numerals import printable
from otsolve.utils.options import option
from otsolve.utils.records import Forwarded

if TYPE_CHECKING:
    import sympy
    from matplotlib.figure import Figure

_MOST_KEPT = 200_000
_MOST_CELLS_KEPT = 10_000_000
_FORMULAS = 20
LARGEST = 10
_LISTED_FOR_EACH_SOUGHT = 100
"""Up to so many languages for each one that is wanted, it is quicker to list them all."""
_SECONDS_FOR_EACH_SOUGHT = 1.5
"""The search is bounded by its work. This only ends one in which single volumes are very slow."""
_ONLY_WITH_VOLUMES = (
    "constraints rankings listed largest_proved rest_at_most languages bounded excluded merged "
    "attested"
)


@dataclass(frozen=True)
class Typology(Result):
    """The languages or inventories of a constraint set, largest first."""

    view = "typology"
    json_fields = (
        "by count exact copies copies_proved support? constraints.names rankings:text listed "
        "largest_proved rest_at_most languages bounded excluded merged attested language?"
    )

    by: By
    """Whether the entries are languages or inventories."""
    count: int
    """How many there are, as ``by`` says; a lower bound unless ``exact``."""
    exact: bool
    """Whether ``count`` is the whole number."""
    system: TypologyProblem = field(repr=False, compare=False)
    """The tableaux and the given rankings."""
    languages: tuple[Language, ...] = field(default=(), repr=False)
    """The largest languages, if ``by`` is ``"language"``."""
    inventories: tuple[Inventory, ...] = field(default=(), repr=False)
    """The largest inventories, if ``by`` is ``"inventory"``."""
    rankings: int | None = None
    """The number of rankings that volumes are shares of. None if no volume was sought."""
    listed: int = 0
    """The number of languages whose volume was found."""
    bounded: tuple[IOMapping, ...] = ()
    """The overt forms that no ranking lets win, under any parse."""
    excluded: tuple[IOMapping, ...] = ()
    """The further overt forms that the given rankings keep from winning."""
    merged: tuple[IOMapping, ...] = ()
    """The overt forms that win together, because they have equal violations."""
    comparison: AttestedFit | None = None
    """The volumes against the attested frequencies, if there are any."""
    copies: Mapping[str, int] | None = None
    """The number of copies of each constraint, if these were given or fitted."""
    copies_proved: bool | None = None
    """Where the copies were fitted, whether they are proved best."""
    formulas: tuple["sympy.Expr", ...] = field(default=(), repr=False)
    """The volumes of the largest languages, in the numbers of copies."""
    written: str | None = None
    """The file that was written: ``output`` or, if the work was stopped, a partial file."""
    shown: int | None = None
    """How many entries the summary shows, if the caller chose."""
    largest_proved: bool = True
    """Whether it is proved that no entry that was left out is larger than one that was kept."""
    rest_at_most: Fraction | None = None
    """If only the largest languages were sought, a volume that none of the others exceeds."""
    number: int | None = None
    """The number of the language that was asked for in full, counting from 1."""
    support: tuple[str, ...] | None = None
    """If it was asked for, a smallest set of inputs whose winners tell all the languages apart."""

    @property
    def language(self) -> Language | None:
        """The language that was asked for in full."""
        return replace(self.languages[self.number - 1], number=self.number) if self.number else None

    attested = Forwarded[AttestedFit | None]("comparison")
    """The same as ``comparison``."""

    @property
    def proved(self) -> bool:
        """Whether the count is exact, and the largest entries and any fitted copies are proved."""
        best = self.largest_proved and self.copies_proved is not False
        return super().proved and self.exact and best

    def to_dataframe(self) -> Any:
        """A pandas table with a row for each kept entry, and the columns of the CSV file."""
        header, entries = _header(self), self.languages or self.inventories
        table = dataframe((entry.cells() for entry in entries), header)
        for column, name in enumerate(header[: header.index("volume")]):
            if name != "inventory":  # The file has its counts as text.
                table.isetitem(column, [getattr(entry, name) for entry in entries])
        return table

    def plot(self, path: str | PathLike[str] | None = None) -> "Figure":
        """Draw the volumes beside any attested frequencies, or the Hasse diagram of ``language``.

        The figure is saved to ``path`` if that is given.
        """
        return self._call_view("plot", path)

    def json_chunks(self) -> Iterator[str]:
        """Yield the text of :meth:`to_json` a language at a time, which takes far less memory."""
        if self.number or not self.languages:
            yield from super().json_chunks()
            return
        fields = replace(self, languages=()).to_json()
        del fields["languages"]
        yield json.dumps(fields)[:-1] + ', "languages": ['
        for place, language in enumerate(self.languages):
            yield ", " * bool(place) + json.dumps(language.to_json(), check_circular=False)
        yield "]}"

    def _repr_html_(self) -> str:
        return super()._repr_html_() + (self._call_view("diagram_svg") if self.number else "")

    constraints = Forwarded[Constraints]("system.given.constraints")
    """The constraints, in the order of the columns of the ERCs."""

    def to_json(self) -> dict[str, Any]:
        fields = super().to_json()
        if self.rankings is None:
            kept = {key: fields[key] for key in fields if key not in _ONLY_WITH_VOLUMES.split()}
            return kept | ({"languages": []} if self.refuted else {})
        fields["languages"] += [inventory.to_json() for inventory in self.inventories]
        return fields


def _header(result: Typology) -> list[str]:
    """The titles of the ``cells`` of the entries."""
    titles = ["inventory", "languages"] if result.by == "inventory" else []
    return [*titles, "rankings", "volume", *result.system.inputs, "ranking", "ercs"]


def begin(problem: Problem, by: By, count_only: bool) -> Typology:
    """A typology without entries. It has any conflict of the given rankings, or the count."""
    system = TypologyProblem(problem)
    result = with_remarks(Typology(by, 1, False, system), problem, uses_winners=False)
    if (conflict := minimal_conflict(system.given)) is not None:
        return replace(result, count=0, exact=True, conflict=conflict)
    if count_only:
        count, stopped = (count_languages if by == "language" else count_inventories)(problem)
        return replace(result, count=count, exact=not stopped, stopped=stopped)
    return result


def with_copies(result: Typology, copies: Mapping[str, int]) -> Typology:
    """The result with these numbers of copies, and one of each other constraint."""
    numbers = copies_by_column(copies, result.constraints)
    return replace(result, copies=dict(zip(result.constraints.names, numbers, strict=True)))


def with_fitted_copies(
    result: Typology, attestation: Attestation | None, most: int, seed: int | None
) -> Typology:
    """The result with the copies, up to ``most`` of each, that best fit the attested counts."""
    if attestation is None:
        raise InputError(f"{option('fit_copies')} needs {option('attested')} frequencies")
    best = best_copies(attestation.analyses(), result.system.given, most, seed)
    copies = dict(zip(result.constraints.names, best.value, strict=True))
    return replace(result, copies=copies, copies_proved=best.proved, stopped=best.stopped)


def with_entries(
    result: Typology,
    top: int | None,
    exhaustive: bool,
    attestation: Attestation | None,
    output: EntryWriter | None,
    formulas: bool,
) -> Typology:
    """The result with its ``top`` entries, by a pass over all the languages only if need be."""
    space = RankingSpace(result.system, copies_by_column(result.copies or {}, result.constraints))
    result = replace(_with_losing_forms(result), rankings=space.rankings)
    if exhaustive or output or attestation or result.by == "inventory":
        result = _with_every_language(result, space, top, attestation, output)
    else:
        result = _with_largest(result, space, top, _FORMULAS if formulas else LARGEST)
    return _with_formulas(result) if formulas else result


def _kept(system: TypologyProblem) -> int:
    """Fewer languages are kept where each is long, so that memory stays bounded."""
    cells = len(system.inputs) + system.given.size
    return min(_MOST_KEPT, 1 + _MOST_CELLS_KEPT // max(1, cells))


def _with_losing_forms(result: Typology) -> Typology:
    """The result with the overt forms that never win, and those that win only in a tie."""
    system = result.system
    possible = contending = system.overt_forms(system.search().possible)
    if system.given:
        contending = system.overt_forms(system.search(system.given.with_rows([])).possible)
    groups = [(system.input_of[g], system.overt[g]) for g in dict.fromkeys(system.first_parse)]

    def named(wanted: Callable[[tuple[int, str]], bool]) -> tuple[IOMapping, ...]:
        chosen = ((i, [form for form in forms if wanted((i, form))]) for i, forms in groups)
        return tuple({IOMapping(system.inputs[i], tie_name(f)): None for i, f in chosen if f})

    return replace(
        result,
        bounded=named(lambda form: form not in contending),
        excluded=named((contending - possible).__contains__),
        merged=tuple(IOMapping(system.inputs[i], tie_name(f)) for i, f in groups if f[1:]),
    )


def _with_largest(result: Typology, space: RankingSpace, top: int | None, default: int) -> Typology:
    """The result with all the languages if they are few, and otherwise with the largest."""
    half = max(seconds_left() / 2, 1e-6)
    with limits(half if half < inf else None):
        size = count_languages(space.system.problem, QUICK_STEPS)
    sought = top or default
    most = _LISTED_FOR_EACH_SOUGHT * sought
    can_list = not size.stopped and size.size <= max(most, _kept(space.system))
    if can_list and (top is None or size.size <= most):
        return _with_every_language(result, space, top, size=size)
    is_unlimited, seconds = seconds_left() == inf, _SECONDS_FOR_EACH_SOUGHT * max(sought, LARGEST)
    with limits(working_limit=seconds if is_unlimited else None):
        best = largest_languages(space, sought)
    languages, rest, proved, stopped = best.value, -best.bound, best.proved, best.stopped
    if can_list and not (proved or stopped):
        return _with_every_language(result, space, top, size=size)
    if not rest:  # The search has met every language.
        size = TypologySize(len(languages), None)
    if size.stopped is Stop.GAVE_UP:
        result = result._noting(f"{option('count_only', True)} goes on until the count is exact.")
    if is_unlimited and stopped is Stop.TIME:
        more, stopped = f"{option('time_limit')} allows the search longer", None
        result = result._noting(f"These languages' volumes are slow to count; {more}.")
    elif not (proved or stopped):
        result = result._noting(f"A larger {option('top')} searches longer for the largest.")
    return replace(
        result,
        count=max(size.size, len(languages), 1),
        exact=not size.stopped,
        languages=languages,
        listed=len(languages),
        largest_proved=proved,
        rest_at_most=printable(Fraction(rest, space.rankings)),
        stopped=stopped or (None if size.stopped is Stop.GAVE_UP else size.stopped),
    )


def _with_every_language(
    result: Typology,
    space: RankingSpace,
    top: int | None,
    attestation: Attestation | None = None,
    output: EntryWriter | None = None,
    size: TypologySize | None = None,
) -> Typology:
    """The result of a pass over all the languages, with the largest or the inventories."""
    kept = top or _kept(result.system)
    found = TopLanguages(space, result.by, kept, attestation, size)
    try:
        if output:
            output.write(_header(result), found.entries())
        else:
            deque(found.batches(), maxlen=0)
    except Stopped as stop:
        result = replace(result, stopped=stop.reason)
    if attestation and found.complete:
        result = replace(result, comparison=attestation.compare(top or 0))
    inventories = found.inventories
    count, exact, entries = found.size.size, not found.size.stopped, found.listed
    if result.by == "inventory":
        count, exact, entries = len(inventories), found.complete, len(inventories)
        if not exact:
            result = result._noting("Each inventory's figures are lower bounds.")
    if top is None and entries > kept:
        more = f"{option('top')} keeps more, and {option('output')} writes all"
        result = result._noting(f"Only the largest {kept:,} are kept; {more}.")
    result = replace(result, count=count, exact=exact, listed=found.listed)
    result = replace(result, languages=found.largest, inventories=inventories[:kept])
    return replace(
        result, largest_proved=found.complete, written=output.written if output else None
    )


def with_language(result: Typology, number: int) -> Typology:
    """The result with one language chosen, unless a limit left its number in doubt."""
    if result.exact and number > result.count:
        raise InputError(f"there is no language {number:,}: the last is {result.count:,}")
    if number > len(result.languages) or (result.stopped and not result.largest_proved):
        return result._noting(f"Language {number:,} was not reached.")
    return replace(result, number=number)


def with_support(result: Typology) -> Typology:
    """The result with a minimum support."""
    from otsolve.languages.support import minimum_support  # It imports OR-Tools.

    try:
        inputs = minimum_support(result.system, result.count)
    except Stopped as stop:
        return replace(result, stopped=stop.reason)._noting(
            "The search for a support did not finish."
        )
    return replace(result, support=tuple(result.system.inputs[input] for input in inputs))


def _with_formulas(result: Typology) -> Typology:
    """The result with the volumes of its largest languages as formulas."""
    formulas = []
    try:
        whole = volume_formula(result.system.given)
        for language in result.languages[: result.shown or _FORMULAS]:
            formulas.append(volume_formula(language.ercs) / whole)
    except InputError as error:
        result = result._noting(f"The formulas end before language {len(formulas) + 1}: {error}.")
    except Stopped as stop:
        result = replace(result, stopped=stop.reason)
    texts = (formula_text(formula, result.constraints) for formula in formulas)
    first = [replace(each, formula=t) for each, t in zip(result.languages, texts, strict=False)]
    languages = (*first, *result.languages[len(first) :])
    return replace(result, languages=languages, formulas=tuple(formulas))
