"""Compare typed tableaux with a system: recount their cells and add the contenders they lack."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from otsolve.answers.remarks import with_remarks
from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import OVERT_ARROW, Tableau, Tableaux
from otsolve.grammars import StrictRanking
from otsolve.logic.repairs import DiagnosedResult, diagnose
from otsolve.runtime.limits import checkpoint
from otsolve.theories.theory import ask, theory_named
from otsolve.utils.displayed import dataframe
from otsolve.utils.errors import InputError
from otsolve.utils.messages import listed
from otsolve.verification.basis_verdicts import closest_completion
from otsolve.verification.refinements import lost_by

if TYPE_CHECKING:
    from otsolve.systems import System
    from otsolve.systems.system import Candidate


@dataclass(frozen=True)
class Miscount:
    """A cell whose count, ``found``, is not the system's, ``expected``."""

    input: str
    candidate: str
    constraint: str
    found: float
    expected: float


@dataclass(frozen=True)
class Missing:
    """A contender whose violations no row has, or an untyped form that ties with a winner."""

    input: str
    candidate: str
    violations: tuple[float, ...]
    beats: str | None = None
    """The observed winner that it beats under the ranking, if it does."""
    tableau: int = 0
    """The position of its tableau, from 0."""


@dataclass(frozen=True)
class Ungenerated:
    """A typed candidate that Gen does not make from its input."""

    input: str
    candidate: str


@dataclass(frozen=True, kw_only=True)
class Audit(DiagnosedResult):
    """The answer of :func:`~otsolve.audit`. Its ``conflict`` is that of the mended tableaux."""

    view: ClassVar[str] = "audit"
    json_fields = "miscounts missing ungenerated consistent constraints strata"

    miscounts: tuple[Miscount, ...]
    """The cells that the system counts otherwise."""
    missing: tuple[Missing, ...]
    """The contenders that the tableaux lack, those that beat an observed winner first."""
    ungenerated: tuple[Ungenerated, ...]
    """The candidates that Gen does not make, which cannot be recounted."""
    mended: Tableaux
    """The tableaux with the right counts, and the missing contenders added."""
    ranking: Ranking | None = None
    """The ranking under which the missing contenders were tried."""
    ranking_source: str = ""
    """Where that ranking came from."""

    strata = property(attrgetter("ranking"), doc="The same as ``ranking``.")
    constraints = property(attrgetter("mended.constraints.names"), doc="The names of the columns.")

    @property
    def consistent(self) -> bool:
        """Whether some ranking fits the mended tableaux."""
        return self.conflict is None

    @property
    def refuted(self) -> bool:
        return bool(self.miscounts or self.missing or self.ungenerated)

    def to_dataframe(self) -> Any:
        """A pandas table with a row for each finding."""
        kinds = ("missing", self.missing), ("miscount", self.miscounts)
        columns = ["input", "candidate", "constraint", "found", "expected", "beats"]
        rows = [
            (kind, *(getattr(finding, column, None) for column in columns))
            for kind, findings in (*kinds, ("ungenerated", self.ungenerated))
            for finding in findings
        ]
        return dataframe(rows, ["kind", *columns])


def audit_tableaux(problem: Problem, system: "System", ranking: Ranking | None) -> Audit:
    """Mend the tableaux, and try the missing contenders under this ranking or one that fits."""
    found = _mend(problem.tableaux, system)
    constraints, width = found.mended.constraints, len(problem.constraints)
    mended = replace(problem, data=found.mended, given=ERCSet(problem.given, constraints))
    typed = replace(
        problem, data=replace(problem.data, constraints=Constraints(constraints[:width]))
    )
    origin = "the given ranking" if ranking else ""
    if not ranking and found.missing and typed.observations:
        ranking, origin = _own_ranking(typed)
    if ranking and len(constraints) > width:
        ranking = closest_completion(mended, ERCSet(ranking.ercs(), constraints))
        origin += ", with the system's other constraints where they keep most winners"
    result = replace(
        found,
        missing=_with_beaten_winners(found.missing, mended, ranking),
        ranking=ranking,
        ranking_source=origin,
        inconsistency=diagnose(mended),
    )
    shown = [StrictRanking(ranking)] if ranking else []
    return with_remarks(result, mended, uses_winners=bool(mended.varying), grammars=shown)


def _own_ranking(problem: Problem) -> tuple[Ranking | None, str]:
    """The file's ranking if it gives the observed winners, or else one that does, if any."""
    if values := problem.tableaux.values.get("ranking values"):
        ranking = Ranking.from_values(values, problem.constraints)
        if not lost_by(ranking, problem)[1]:
            return ranking, "the file's ranking"
    solution = ask(theory_named("ot", "solve"), "solve", problem, {})
    return solution.ranking, "the ranking that solve finds for the file as typed"


def _mend(typed: Tableaux, system: "System") -> Audit:
    """Give each row the violations of its nearest analysis, and append the missing contenders.

    The system's constraints that the tableaux lack become further columns.
    """
    columns, notes = _matched_columns(typed.constraints, system.constraints)
    names, width = typed.constraints.names, len(typed.constraints)
    padding = [0] * (len(columns) - width)
    tableaux, miscounts, missing, ungenerated = [], [], [], []
    for position, tableau in enumerate(typed):
        checkpoint(f"Auditing input {position + 1:,} of {len(typed):,}")
        input, rows = tableau.input, [row + padding for row in tableau.violations.tolist()]
        parses: dict[tuple[float, ...], int] = {}  # An observed row, by the marks of each analysis.
        typed_rows = set(map(tuple, tableau.violations.tolist()))
        # The input comes first, so that a fault in it is not blamed on the candidates.
        contenders = system.contenders(input)
        found = {tuple(each.violations[c] for c in columns): each.outputs for each in contenders}
        analyses = {form: _analyses(system, input, form) for form in set(tableau.candidates)}
        for row, form in enumerate(tableau.candidates):
            if not analyses[form]:
                ungenerated.append(Ungenerated(input, form))
                continue
            vectors = np.array([each.violations for each in analyses[form]])[:, columns]
            distances = np.abs(vectors - rows[row])[:, :width].sum(axis=1)
            # Of equally near analyses, the row more likely meant one that no other row has.
            is_taken = [marks in typed_rows for marks in map(tuple, vectors[:, :width].tolist())]
            nearest = vectors[np.lexsort((vectors.sum(axis=1), is_taken, distances))[0]].tolist()
            cells = zip(names, rows[row], nearest, strict=False)
            miscounts += [Miscount(input, form, *cell) for cell in cells if cell[1] != cell[2]]
            rows[row] = nearest
            if tableau.frequencies[row]:
                parses |= dict.fromkeys(map(tuple, vectors.tolist()), row)
        forms, overt = list(tableau.candidates), list(tableau.overt)
        frequencies, present = list(tableau.frequencies), set(map(tuple, rows))
        # Another analysis of an observed form is no rival to it, and may win in its place.
        added = [(m, outputs[0], parses.get(m)) for m, outputs in found.items() if m not in present]
        typed_forms = {own[0].overt for own in analyses.values() if own}
        for marks in dict.fromkeys(tuple(rows[row]) for row in tableau.observed):
            ties = {system.overt(form): form for form in found.get(marks, ())}
            added += [(marks, ties[form], None) for form in ties if form not in typed_forms]
        for marks, form, heard in added:
            missing.append(Missing(input, form or "∅", marks, tableau=position))
            overt.append(form or "∅" if heard is None else overt[heard])
            frequencies.append(0 if heard is None else frequencies[heard])
            forms.append(form or "∅")
            rows.append(list(marks))
        tableaux.append(Tableau(input, forms, rows, frequencies, overt))
    defined = [system.constraints[column] for column in columns]
    kinds = zip(typed.constraints, defined, strict=False)
    constraints = Constraints(
        [*(replace(own, kind=own.kind or other.kind) for own, other in kinds), *defined[width:]]
    )
    mended = replace(
        typed,
        tableaux=tuple(tableaux),
        constraints=constraints,
        notes=(*typed.notes, *notes),
        values={} if padding else typed.values,
    )
    return Audit(
        mended=mended,
        miscounts=tuple(miscounts),
        missing=tuple(missing),
        ungenerated=tuple(ungenerated),
    )


def _matched_columns(typed: Constraints, defined: Constraints) -> tuple[list[int], list[str]]:
    """The system's positions of the typed constraints and then of its others, and notes."""
    by_name: dict[int, int] = {}
    for column, constraint in enumerate(typed):
        for label in (constraint.abbreviation, constraint.name):
            with suppress(InputError):
                by_name[column] = defined.position(label)
    columns = [by_name.get(column, column) for column in range(len(typed))]
    unknown = [name for column, name in enumerate(typed.names) if column not in by_name]
    if unknown and not (len(typed) == len(defined) and columns == list(range(len(typed)))):
        raise InputError(
            f"the system does not define {listed(unknown)}; its constraints are "
            f"{listed(defined.names, 12)}"
        )
    notes = []
    if unknown:
        pairs = (f"{name} as {defined.names[typed.position(name)]}" for name in unknown)
        notes.append(f"Matched by position: {', '.join(pairs)}.")
    if unused := [column for column in range(len(defined)) if column not in columns]:
        added = listed(defined.names[column] for column in unused)
        notes.append(f"Added the system's {added}, which the tableaux do not have.")
    return columns + unused, notes


def _analyses(system: "System", input: str, form: str) -> list["Candidate"]:
    """Each alignment and parse of a form; none if Gen does not make it."""
    # A label may have the overt form before its structure, and an alignment after it.
    form = form.rpartition(OVERT_ARROW)[2].rpartition(" → ")[2].partition(" ⟨")[0]
    # Typed candidates often show syllables, though the system may have no mark for them.
    for spelling in dict.fromkeys([form, form.replace(".", " ").replace("∅", "")]):
        with suppress(InputError):
            if found := system.evaluate(input, spelling):
                return found
    return []


def _with_beaten_winners(
    missing: Iterable[Missing], mended: Problem, ranking: Ranking | None
) -> tuple[Missing, ...]:
    """Say which observed winner each contender beats, and put those that beat one first.

    It must beat every parse of the observed form, under some refinement of the ranking.
    """
    observed = {each.position: each for each in mended.observations}
    result = []
    for each in missing:
        beaten = None
        if ranking and (winner := observed.get(each.tableau)):
            rows = [each.violations, *winner.tableau.violations[list(winner.parses)].tolist()]
            rivals = Tableau(each.input, [""] * len(rows), rows)
            if not any(ranking.satisfies(rivals.ercs(row)[0]) for row in range(1, len(rows))):
                beaten = winner.tableau.candidates[winner.winner]
        result.append(replace(each, beats=beaten))
    return tuple(sorted(result, key=lambda each: each.beats is None))
