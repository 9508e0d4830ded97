"""The ``typology`` command: the languages that a constraint set predicts, and their volumes."""

import json
import os
from collections import abc, deque
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import inf
from typing import TYPE_CHECKING, Any, Literal, Unpack

from otsolve.answers.remarks import with_remarks
from otsolve.answers.results import Result
from otsolve.api.outputs import IMAGE_FORMATS, check_output
from otsolve.core.constraints import Constraints
from otsolve.formats.files import FilePath
from otsolve.formats.loading import Given, ReadOptions, Source, load
from otsolve.languages.attestation import Attestation, AttestedFit, AttestedSource, read_attestation
from otsolve.languages.inventory_volumes import Inventory, count_inventories
from otsolve.languages.largest_search import largest_languages
from otsolve.languages.lines import json_formatter
from otsolve.languages.listing import Language, LanguageBatch, RankingSpace
from otsolve.languages.sizes.language_counts import QUICK_STEPS, TypologySize, count_languages
from otsolve.languages.top_languages import TopLanguages
from otsolve.languages.typology_problem import IOMapping, TypologyProblem, tie_name
from otsolve.languages.volumes.redundant_constraints import (
    best_copies,
    copies_by_column,
    formula_text,
    volume_formula,
)
from otsolve.languages.weighted_typologies import (
    HarmonicTypology,
    harmonic_typology,
    refuse_for_weights,
)
from otsolve.languages.writing import partial_path, table_layout, write_entries
from otsolve.logic.conflicts import minimal_conflict
from otsolve.runtime.limits import limits, seconds_left
from otsolve.utils.displayed import dataframe
from otsolve.utils.errors import InputError, Stop, Stopped
from otsolve.utils.numerals import count_text, printable
from otsolve.utils.options import check_choice, check_seed, option

if TYPE_CHECKING:
    import sympy
    from matplotlib.figure import Figure

By = Literal["language", "inventory"]
Framework = Literal["ot", "hg"]

_MOST_KEPT = 200_000
_MOST_CELLS_KEPT = 10_000_000
_FORMULAS = 20
_LARGEST = 10
_LISTED_FOR_EACH_SOUGHT = 100
"""Up to so many languages for each one that is wanted, it is quicker to list them all."""
_SECONDS_FOR_EACH_SOUGHT = 1.5
"""The search is bounded by its work. This only ends one in which single volumes are very slow."""
_LANGUAGES_PER_CHUNK = 2048


@dataclass(frozen=True)
class Typology(Result):
    """The languages or inventories of a constraint set, largest first."""

    view = "typology"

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
    copies: abc.Mapping[str, int] | None = None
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
        return self.languages[self.number - 1] if self.number else None

    @property
    def proved(self) -> bool:
        """Whether the count is exact, and the largest entries and any fitted copies are proved."""
        best = self.largest_proved and self.copies_proved is not False
        return super().proved and self.exact and best

    def to_dataframe(self) -> Any:
        """A pandas table with a row for each kept entry, and the columns of the CSV file."""
        header, cells = table_layout(self._space(), self.by)
        entries = self.languages or self.inventories
        table = dataframe(map(cells, entries), header)
        for column, name in enumerate(header[: header.index("volume")]):
            if name != "inventory":  # The file has its counts as text.
                table.isetitem(column, [getattr(entry, name) for entry in entries])
        return table

    def plot(self, path: FilePath | None = None) -> "Figure":
        """Draw the volumes beside any attested frequencies, or the Hasse diagram of ``language``.

        The figure is saved to ``path`` if that is given.
        """
        return self._call_view("plot", path)

    def json_chunks(self) -> abc.Iterator[str]:
        """Yield the text of :meth:`to_json` in pieces, without building it whole."""
        if len(self.languages) <= _LANGUAGES_PER_CHUNK or self.formulas or self.number:
            yield json.dumps(self.to_json())
            return
        fields = replace(self, languages=()).to_json()
        del fields["languages"]
        yield json.dumps(fields)[:-1] + ', "languages": ['
        format_all = json_formatter(self._space(), ", ", ensure_ascii=True)
        for first in range(0, len(self.languages), _LANGUAGES_PER_CHUNK):
            last = first + _LANGUAGES_PER_CHUNK
            text = str(
                format_all(LanguageBatch.from_languages(self.languages[first:last])), "ascii"
            )
            yield text if last < len(self.languages) else text.removesuffix(", ")
        yield "]}"

    def _repr_html_(self) -> str:
        return super()._repr_html_() + (self._call_view("diagram_svg") if self.number else "")

    def _space(self) -> RankingSpace:
        return RankingSpace(self.system, copies_by_column(self.copies or {}, self.constraints))

    @property
    def constraints(self) -> Constraints:
        """The constraints, in the order of the columns of the ERCs."""
        return self.system.given.constraints

    def _json_fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"by": self.by, "count": self.count, "exact": self.exact}
        if self.conflict is not None:
            return fields | {"languages": []}
        if self.copies or self.rankings is not None:
            fields |= {"copies": self.copies, "copies_proved": self.copies_proved}
        if self.support is not None:
            fields["support"] = self.support
        if self.rankings is None:
            return fields
        if self.language:
            readings = {"number": self.number, "readings": self.language.readings}
            fields["language"] = self.language.to_json() | readings
        entries = [entry.to_json() for entry in self.languages or self.inventories]
        for entry, formula in zip(entries, self.formulas, strict=False):
            entry["formula"] = formula_text(formula, self.constraints)
        return fields | {
            "constraints": self.constraints.names,
            "rankings": count_text(self.rankings),
            "listed": self.listed,
            "largest_proved": self.largest_proved,
            "rest_at_most": self.rest_at_most,
            "languages": entries,
            **{
                name: [mapping._asdict() for mapping in getattr(self, name)]
                for name in ("bounded", "excluded", "merged")
            },
            "attested": self.comparison,
        }


def typology(
    source: Source,
    *,
    framework: Framework = "ot",
    by: By = "language",
    count_only: bool = False,
    top: int | None = None,
    exhaustive: bool = False,
    language: int | None = None,
    support: bool = False,
    output: FilePath | None = None,
    plot: FilePath | None = None,
    attested: AttestedSource = None,
    copies: abc.Mapping[str, int] | None = None,
    fit_copies: int | None = None,
    formulas: bool = False,
    given: Given = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    seed: int | None = None,
    **reading: Unpack[ReadOptions],
) -> Typology | HarmonicTypology:
    """The languages that rankings give, each with its basis, a ranking and its exact r-volume.

    Up to 200,000 languages are all listed. Of more, only the largest are sought, and the count is a
    lower bound unless it is quick to find. ``exact`` and ``largest_proved`` say what is proved.

    Parameters
    ----------
    source : path or tableaux
        Observed winners play no part.
    framework : {"ot", "hg"}
        With ``hg``, the languages of Harmonic Grammar, which have weights and no volumes. They are
        sought for two seconds, unless ``exhaustive``, ``count_only``, ``output`` or a time limit
        is given.
    by : {"language", "inventory"}
        Keep languages apart, or gather those that have the same overt forms.
    count_only : bool
        Only count, which is far quicker and need not visit each language.
    top : int, optional
        Keep and show so many of the largest. By default all are kept, or ten of very many.
    exhaustive : bool
        Visit every language however many there are, and keep the largest 200,000 or ``top``.
        ``output``, ``attested`` and ``by="inventory"`` visit them all too.
    language : int, optional
        Show the language with this number in full. ``plot`` then gets its Hasse diagram.
    support : bool
        Find the fewest inputs whose winners tell all the languages apart.
    output : path, optional
        A ``.csv`` or ``.jsonl`` file that gets every language. If the work is stopped, this file
        is left as it was, and what was found goes to a name such as ``all.partial.csv``.
    plot : path, optional
        A ``.svg``, ``.png`` or ``.pdf`` file that gets :meth:`Typology.plot`, on the same terms.
    attested : path or dict, optional
        Frequencies to compare with the volumes: a table, or counts keyed by a tuple of overt forms.
        By default, the frequencies of a lone tableau that has several winners.
    copies : dict, optional
        The number of copies of redundant constraints, by name.
    fit_copies : int, optional
        Use the copies, up to so many of each constraint, that best fit the attested frequencies.
    formulas : bool
        Give the volumes of the ``top`` languages, or 20, as SymPy expressions in the copies.
    given : ranking text, path or ERCs, optional
        Only the rankings that satisfy it count, and volumes are shares of those.
    time_limit, memory_limit : float, optional
        In seconds and gigabytes. At a limit, the result holds what was found.
    seed : int, optional
        For ``fit_copies``, where there are too many choices to try.
    **reading
        Options of :func:`otsolve.read`.

    Returns
    -------
    Typology or HarmonicTypology

    Examples
    --------
    >>> import otsolve
    >>> for each in typology(otsolve.example("finnish")).languages:
    ...     print(each.volume, *each.inventory)
    1/2 ruotsi-a suome-a
    1/3 ruotsi-i suome-e
    1/6 ruotsi-a suome-e

    References
    ----------
    Riggle (2010), "Sampling Rankings", §4.1–4.3.
    """
    check_choice("by", by, By)
    check_choice("framework", framework, Framework)
    check_seed(seed)
    for name, number in ("top", top), ("language", language):
        if number is not None and number < 1:
            raise InputError(f"{option(name)} must be at least 1, not {number}")
    if count_only and (language or support):
        raise InputError(f"{option('count_only', True)} finds no languages to show or tell apart")
    if count_only and (output or plot or attested or copies or fit_copies or formulas):
        raise InputError(f"{option('count_only', True)} finds no volumes to write, plot or compare")
    if copies and fit_copies:
        raise InputError(f"give {option('copies')} or {option('fit_copies')}, not both")
    for name, asked in ("formulas", formulas), ("language", language), ("support", support):
        if asked and by == "inventory":
            raise InputError(f"{option(name)} is for languages, not inventories")
    with limits(time_limit, memory_limit):
        problem = load(source, given=given, framework=framework, **reading)
        if framework == "hg":
            refuse_for_weights(
                by=by != "language",
                plot=plot,
                attested=attested,
                copies=copies,
                fit_copies=fit_copies,
                formulas=formulas,
                language=language,
                support=support,
            )
            return harmonic_typology(problem, count_only, top, output, exhaustive)
        system = TypologyProblem(problem)
        result = with_remarks(Typology(by, 1, False, system), problem, uses_winners=False)
        tables = [attested] if isinstance(attested, str | os.PathLike) else []
        check_output(output, ("csv", "jsonl"), [*problem.data.paths, *tables])
        check_output(plot, IMAGE_FORMATS, [*problem.data.paths, *tables])
        if (conflict := minimal_conflict(system.given)) is not None:
            return replace(result, count=0, exact=True, conflict=conflict)
        if count_only:
            count, stopped = (count_languages if by == "language" else count_inventories)(problem)
            return replace(result, count=count, exact=not stopped, stopped=stopped)

        attestation = read_attestation(attested, system, by)
        weights = copies_by_column(copies or {}, problem.constraints)
        if fit_copies is not None:
            if attestation is None:
                raise InputError(f"{option('fit_copies')} needs {option('attested')} frequencies")
            patterns = attestation.analyses()
            weights, proved, stopped = best_copies(patterns, system.given, fit_copies, seed)
            result = replace(result, copies_proved=proved, stopped=stopped)
        if copies or fit_copies:
            named = dict(zip(problem.constraints.names, weights, strict=True))
            result = replace(result, copies=named)
        if result.stopped:
            return result
        space = RankingSpace(system, weights)
        result = replace(_with_losing_forms(result), rankings=space.rankings, shown=top)
        if language:
            top = max(top or _LARGEST, language)
        if exhaustive or output is not None or attestation or by == "inventory":
            result = _with_every_language(result, space, top, attestation, output)
        else:
            result = _with_largest(result, space, top, _FORMULAS if formulas else _LARGEST)
        if language:
            result = _with_language(result, language)
        if formulas:
            result = _with_formulas(result)
        if support and not result.stopped:
            result = _with_support(result)
    if plot is not None and result.listed and (result.number or not language):
        finished = not result.stopped or (result.listed == result.count and result.exact)
        result.plot(plot if finished else (plot := partial_path(plot)))
        if not finished:
            result = result._noting(f"The unfinished plot is in {plot}.")
    return result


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

    def named(wanted: abc.Callable[[tuple[int, str]], bool]) -> tuple[IOMapping, ...]:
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
    is_unlimited, seconds = seconds_left() == inf, _SECONDS_FOR_EACH_SOUGHT * max(sought, _LARGEST)
    with limits(working_limit=seconds if is_unlimited else None):
        languages, rest, stopped = largest_languages(space, sought)
    proved = (len(languages) == sought and languages[-1].rankings >= rest) or not rest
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
    output: FilePath | None = None,
    size: TypologySize | None = None,
) -> Typology:
    """The result of a pass over all the languages, with the largest or the inventories."""
    kept = top or _kept(result.system)
    found = TopLanguages(space, result.by, kept, attestation, size)
    if output is None:
        deque(found.run(), maxlen=0)
    else:
        result = replace(result, written=write_entries(output, found, space, result.by))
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
    result = replace(result, count=count, exact=exact, listed=found.listed, stopped=found.stopped)
    result = replace(result, languages=found.largest, inventories=inventories[:kept])
    return replace(result, largest_proved=found.complete)


def _with_language(result: Typology, number: int) -> Typology:
    """The result with one language chosen, unless a limit left its number in doubt."""
    if result.exact and number > result.count:
        raise InputError(f"there is no language {number:,}: the last is {result.count:,}")
    if number > len(result.languages) or (result.stopped and not result.largest_proved):
        return result._noting(f"Language {number:,} was not reached.")
    return replace(result, number=number)


def _with_support(result: Typology) -> Typology:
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
    return replace(result, formulas=tuple(formulas))
