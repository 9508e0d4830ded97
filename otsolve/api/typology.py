"""The ``typology`` command: the languages that a constraint set predicts, and their volumes."""

import os
from collections import abc, deque
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import TYPE_CHECKING, Any, ClassVar, Literal, get_args

from otsolve.core.errors import InputError, Stopped
from otsolve.core.limits import limits
from otsolve.core.results import Result
from otsolve.formats.files import FilePath, check_target
from otsolve.formats.loading import Given, Source, load
from otsolve.languages.attestation import AttestedSource, Comparison, read_attestation
from otsolve.languages.copies import best_copies, copies_by_column, formula_text, volume_formula
from otsolve.languages.inventories import Inventory, count_inventories
from otsolve.languages.listing import Language, Space
from otsolve.languages.streams import stream_format, write_entries
from otsolve.languages.surveys import Survey
from otsolve.languages.systems import Mapping, System
from otsolve.languages.tally import count_languages
from otsolve.logic.conflicts import minimal_conflict

if TYPE_CHECKING:
    import sympy

By = Literal["language", "inventory"]

_MOST_KEPT = 200_000
_MOST_CELLS_KEPT = 10_000_000
_FORMULAS = 20


@dataclass(frozen=True)
class Typology(Result):
    """The languages or inventories of a constraint set, largest first."""

    view: ClassVar[str] = "typology"

    by: By
    count: int
    """How many there are, as ``by`` says; a lower bound unless ``exact``."""
    exact: bool
    system: System = field(repr=False, compare=False)
    languages: tuple[Language, ...] = field(default=(), repr=False)
    inventories: tuple[Inventory, ...] = field(default=(), repr=False)
    rankings: int | None = None
    """What the volumes are shares of. None if no volume was sought."""
    listed: int = 0
    """The number of languages whose volume was found."""
    bounded: tuple[Mapping, ...] = ()
    """The candidates that no ranking lets win."""
    excluded: tuple[Mapping, ...] = ()
    """The further candidates that the given rankings keep from winning."""
    merged: tuple[Mapping, ...] = ()
    """The candidates that have equal violations."""
    comparison: Comparison | None = None
    copies: abc.Mapping[str, int] | None = None
    copies_proved: bool | None = None
    """Where the copies were fitted, whether they are proved best."""
    formulas: tuple["sympy.Expr", ...] = field(default=(), repr=False)
    written: str | None = None
    shown: int | None = None
    """How many entries the summary shows, if the caller chose."""

    def _json_fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"by": self.by, "count": self.count, "exact": self.exact}
        if self.conflict is not None:
            return fields | {"languages": [], "conflict": list(self.conflict.origins)}
        if self.copies or self.rankings is not None:
            fields["copies"] = self.copies and dict(self.copies)
            fields["copies_proved"] = self.copies_proved
        if self.rankings is None:
            return fields
        constraints = self.system.given.constraints
        entries = [entry.to_json() for entry in self.languages or self.inventories]
        for entry, formula in zip(entries, self.formulas, strict=False):
            entry["formula"] = formula_text(formula, constraints)
        return fields | {
            "constraints": list(constraints.names),
            "rankings": str(self.rankings),
            "listed": self.listed,
            "languages": entries,
            "bounded": [mapping._asdict() for mapping in self.bounded],
            "excluded": [mapping._asdict() for mapping in self.excluded],
            "merged": [mapping._asdict() for mapping in self.merged],
            "attested": self.comparison and self.comparison.to_json(),
        }


def typology(
    source: Source,
    *,
    by: By = "language",
    count_only: bool = False,
    top: int | None = None,
    output: FilePath | None = None,
    attested: AttestedSource = None,
    copies: abc.Mapping[str, int] | None = None,
    fit_copies: int | None = None,
    formulas: bool = False,
    given: Given = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    seed: int | None = None,
) -> Typology:
    """Every language that some ranking gives, with its basis, a ranking and its exact r-volume.

    Parameters
    ----------
    source : path or tableaux
        Observed winners play no part.
    by : {"language", "inventory"}
        Keep languages apart, or gather those that have the same surface forms.
    count_only : bool
        Only count, which is far quicker and need not visit each language.
    top : int, optional
        Keep and show so many of the largest. By default up to 200,000 are kept.
    output : path, optional
        A ``.csv`` or ``.jsonl`` file that gets every language, as it is found.
    attested : path or dict, optional
        Frequencies to compare with the volumes: a table, or counts keyed by a tuple of winners.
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
    if by not in get_args(By):
        raise InputError(f"a typology is by 'language' or 'inventory', not {by!r}")
    if top is not None and top < 1:
        raise InputError(f"--top must be at least 1, not {top}")
    if count_only and (output or attested or copies or fit_copies or formulas):
        raise InputError("--count-only finds no volumes to write, compare or weight")
    if copies and fit_copies:
        raise InputError("give --copies or --fit-copies, not both")
    if formulas and by == "inventory":
        raise InputError("--formulas are for languages, not inventories")
    if output is not None:
        stream_format(output)
    with limits(time_limit, memory_limit):
        problem = load(source, given=given)
        system, notes = System.of(problem), problem.data.notes
        inputs: list[FilePath] = [*problem.data.paths]
        if isinstance(attested, str | os.PathLike):
            inputs.append(attested)
        if output is not None:
            check_target(output, inputs)
        if (conflict := minimal_conflict(system.given)) is not None:
            return Typology(by, 0, True, system, conflict=conflict, notes=notes)
        if count_only:
            count, stopped = (count_languages if by == "language" else count_inventories)(problem)
            return Typology(by, count, not stopped, system, notes=notes, stopped=stopped)

        attestation = read_attestation(attested, system, by)
        result = Typology(by, 1, False, system, shown=top, notes=notes)
        weights = copies_by_column(copies or {}, problem.constraints)
        if fit_copies is not None:
            if attestation is None:
                raise InputError("--fit-copies needs frequencies: give them with --attested")
            patterns = attestation.conditions()
            weights, proved, stopped = best_copies(patterns, system.given, fit_copies, seed)
            result = replace(result, copies_proved=proved, stopped=stopped)
        if copies or fit_copies:
            named = dict(zip(problem.constraints.names, weights, strict=True))
            result = replace(result, copies=named)
        if result.stopped:
            return result
        space = Space(system, weights)
        result = replace(_with_candidates_named(result), rankings=space.rankings)

        survey = Survey(space, by, top or _kept(system), attestation)
        if output is not None and by == "language":
            write_entries(output, survey.batches(), space, by, inputs)
        else:
            deque(survey.batches(), maxlen=0)
            if survey.stopped:  # No inventory's volume is known until the end.
                output = None
            elif output is not None:
                try:
                    write_entries(output, survey.inventory_batches(), space, by, inputs)
                except Stopped as stop:
                    notes += ("No file is written.",)
                    result, output = replace(result, stopped=stop.reason, notes=notes), None
        written = None if output is None else os.fspath(output)
        result = replace(_with_entries(result, survey), written=written)
        if attestation and not survey.stopped:
            result = replace(result, comparison=attestation.compare())
        return _with_formulas(result) if formulas else result


def _kept(system: System) -> int:
    """Fewer languages are kept where each is long, so that memory stays bounded."""
    cells = len(system.tableaux) + system.given.size
    return min(_MOST_KEPT, 1 + _MOST_CELLS_KEPT // max(1, cells))


def _with_candidates_named(result: Typology) -> Typology:
    system = result.system
    possible = contending = system.search().possible
    if system.given:
        contending = replace(system, given=system.given.with_rows([])).search().possible
    return replace(
        result,
        bounded=tuple(compress(system.mappings, ~contending)),
        excluded=tuple(compress(system.mappings, contending & ~possible)),
        merged=tuple(compress(system.mappings, (forms[1:] for forms in system.forms))),
    )


def _with_entries(result: Typology, survey: Survey) -> Typology:
    inventories, notes, kept = survey.inventories, result.notes, _kept(result.system)
    (count, unfinished), found = survey.tally, survey.listed
    if result.by == "inventory":
        count, unfinished, found = len(inventories), survey.stopped, len(inventories)
        if unfinished:
            notes += ("Each inventory's figures are lower bounds, and no file is written.",)
    if result.shown is None and found > kept:
        notes += (f"Only the largest {kept:,} are kept; --top keeps more, and -o writes all.",)
    return replace(
        result,
        count=count,
        exact=not unfinished,
        languages=survey.largest,
        inventories=inventories[: result.shown or kept],
        listed=survey.listed,
        notes=notes,
        stopped=survey.stopped or result.stopped,
    )


def _with_formulas(result: Typology) -> Typology:
    formulas, notes, stopped = [], result.notes, result.stopped
    try:
        whole = volume_formula(result.system.given)
        for language in result.languages[: result.shown or _FORMULAS]:
            formulas.append(volume_formula(language.ercs) / whole)
    except InputError as error:
        notes += (f"The formulas end before language {len(formulas) + 1}: {error}.",)
    except Stopped as stop:
        stopped = stop.reason
    return replace(result, formulas=tuple(formulas), notes=notes, stopped=stopped)
