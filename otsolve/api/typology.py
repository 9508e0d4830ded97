"""The ``typology`` command: the languages that a constraint set predicts, and their volumes."""

import os
from collections import abc, deque
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, Unpack

from otsolve.api.outputs import IMAGE_FORMATS, check_output
from otsolve.api.remarks import with_remarks
from otsolve.core.constraints import Constraints
from otsolve.core.errors import InputError, Stopped
from otsolve.core.limits import limits
from otsolve.core.numerals import count_text
from otsolve.core.options import check_choice, option
from otsolve.core.results import Result, dataframe
from otsolve.formats.files import FilePath
from otsolve.formats.loading import Given, ReadOptions, Source, load
from otsolve.languages.attestation import AttestedSource, Comparison, read_attestation
from otsolve.languages.counting import count_languages
from otsolve.languages.inventories import Inventory, count_inventories
from otsolve.languages.listing import Language, RankingSpace
from otsolve.languages.redundant_constraints import (
    best_copies,
    copies_by_column,
    formula_text,
    volume_formula,
)
from otsolve.languages.systems import TIE, Mapping, OTSystem
from otsolve.languages.top_languages import TopLanguages
from otsolve.languages.writing import partial_path, table_layout, write_entries
from otsolve.logic.conflicts import minimal_conflict

if TYPE_CHECKING:
    import sympy
    from matplotlib.figure import Figure

By = Literal["language", "inventory"]

_MOST_KEPT = 200_000
_MOST_CELLS_KEPT = 10_000_000
_FORMULAS = 20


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
    system: OTSystem = field(repr=False, compare=False)
    """The tableaux and the given rankings."""
    languages: tuple[Language, ...] = field(default=(), repr=False)
    """The largest languages, if ``by`` is ``"language"``."""
    inventories: tuple[Inventory, ...] = field(default=(), repr=False)
    """The largest inventories, if ``by`` is ``"inventory"``."""
    rankings: int | None = None
    """The number of rankings that volumes are shares of. None if no volume was sought."""
    listed: int = 0
    """The number of languages whose volume was found."""
    bounded: tuple[Mapping, ...] = ()
    """The overt forms that no ranking lets win, under any parse."""
    excluded: tuple[Mapping, ...] = ()
    """The further overt forms that the given rankings keep from winning."""
    merged: tuple[Mapping, ...] = ()
    """The overt forms that win together, because they have equal violations."""
    comparison: Comparison | None = None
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

    @property
    def proved(self) -> bool:
        """Whether the work finished, and any fitted copies are proved best."""
        return super().proved and self.copies_proved is not False

    def to_dataframe(self) -> Any:
        """A pandas table with a row for each kept entry, and the columns of the CSV file."""
        space = RankingSpace(self.system, copies_by_column(self.copies or {}, self.constraints))
        header, cells = table_layout(space, self.by)
        entries = self.languages or self.inventories
        table = dataframe(map(cells, entries), header)
        for column, name in enumerate(header[: header.index("volume")]):
            if name != "inventory":  # The file has its counts as text.
                table.isetitem(column, [getattr(entry, name) for entry in entries])
        return table

    def plot(self, path: FilePath | None = None) -> "Figure":
        """Draw the volumes, beside any attested frequencies, and save them to ``path`` if given."""
        return self._call_view("plot", path)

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
        if self.rankings is None:
            return fields
        entries = [entry.to_json() for entry in self.languages or self.inventories]
        for entry, formula in zip(entries, self.formulas, strict=False):
            entry["formula"] = formula_text(formula, self.constraints)
        return fields | {
            "constraints": self.constraints.names,
            "rankings": count_text(self.rankings),
            "listed": self.listed,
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
    by: By = "language",
    count_only: bool = False,
    top: int | None = None,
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
) -> Typology:
    """Every language that some ranking gives, with its basis, a ranking and its exact r-volume.

    Parameters
    ----------
    source : path or tableaux
        Observed winners play no part.
    by : {"language", "inventory"}
        Keep languages apart, or gather those that have the same overt forms.
    count_only : bool
        Only count, which is far quicker and need not visit each language.
    top : int, optional
        Keep and show so many of the largest. By default up to 200,000 are kept.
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
    Typology

    Examples
    --------
    >>> import otsolve
    >>> for language in typology(otsolve.example("finnish")).languages:
    ...     print(language.volume, *language.inventory)
    1/2 ruotsi-a suome-a
    1/3 ruotsi-i suome-e
    1/6 ruotsi-a suome-e

    References
    ----------
    Riggle (2010), "Sampling Rankings", §4.1–4.3.
    """
    check_choice("by", by, By)
    if top is not None and top < 1:
        raise InputError(f"{option('top')} must be at least 1, not {top}")
    if count_only and (output or plot or attested or copies or fit_copies or formulas):
        raise InputError(f"{option('count_only', True)} finds no volumes to write, plot or compare")
    if copies and fit_copies:
        raise InputError(f"give {option('copies')} or {option('fit_copies')}, not both")
    if formulas and by == "inventory":
        raise InputError(f"{option('formulas', True)} is for languages, not inventories")
    with limits(time_limit, memory_limit):
        problem = load(source, given=given, **reading)
        system = OTSystem(problem)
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
        found = TopLanguages(space, by, top or _kept(system), attestation)
        if output is None:
            deque(found.batches(), maxlen=0)
        else:
            result = replace(result, written=write_entries(output, found, space, by))
        result = _with_entries(result, found)
        if attestation and found.complete:
            result = replace(result, comparison=attestation.compare())
        if formulas:
            result = _with_formulas(result)
    if plot is not None and result.listed:
        result.plot(plot if found.complete else (plot := partial_path(plot)))
        if not found.complete:
            result = result._noting(f"The unfinished plot is in {plot}.")
    return result


def _kept(system: OTSystem) -> int:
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

    def named(wanted: abc.Callable[[tuple[int, str]], bool]) -> tuple[Mapping, ...]:
        chosen = ((i, [form for form in forms if wanted((i, form))]) for i, forms in groups)
        return tuple({Mapping(system.inputs[i], TIE.join(f)): None for i, f in chosen if f})

    return replace(
        result,
        bounded=named(lambda form: form not in contending),
        excluded=named((contending - possible).__contains__),
        merged=tuple(Mapping(system.inputs[i], TIE.join(f)) for i, f in groups if f[1:]),
    )


def _with_entries(result: Typology, found: TopLanguages) -> Typology:
    """The result with the largest languages or inventories, once the search has ended."""
    inventories, kept = found.inventories, _kept(result.system)
    count, exact, entries = found.size.size, not found.size.stopped, found.listed
    if result.by == "inventory":
        count, exact, entries = len(inventories), found.complete, len(inventories)
        if not exact:
            result = result._noting("Each inventory's figures are lower bounds.")
    if result.shown is None and entries > kept:
        more = f"{option('top')} keeps more, and {option('output')} writes all"
        result = result._noting(f"Only the largest {kept:,} are kept; {more}.")
    result = replace(result, count=count, exact=exact, listed=found.listed, stopped=found.stopped)
    return replace(result, languages=found.largest, inventories=inventories[: result.shown or kept])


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
