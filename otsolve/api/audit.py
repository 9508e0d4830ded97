"""The ``audit`` command: are these tableaux counted right, and complete?"""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Unpack

from otsolve.answers.remarks import with_remarks
from otsolve.api.solve import solve
from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem, Variation
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Tableaux
from otsolve.formats.claims.claim_sources import ClaimSource, read_ranking
from otsolve.formats.files import naming
from otsolve.formats.generated.system_files import is_system
from otsolve.formats.loading import Given, ReadOptions, Source, load
from otsolve.formats.reading import open_source
from otsolve.grammars import StrictRanking
from otsolve.logic.repairs import DiagnosedResult, diagnose
from otsolve.runtime.limits import limits
from otsolve.systems.feature_typologies import FeatureSystem
from otsolve.utils.displayed import dataframe
from otsolve.utils.errors import InputError
from otsolve.verification.audits import Miscount, Missing, Ungenerated, mend, with_beaten_winners
from otsolve.verification.basis_verdicts import closest_completion


@dataclass(frozen=True, kw_only=True)
class Audit(DiagnosedResult):
    """The answer of :func:`audit`. Its ``conflict`` is that of the mended tableaux."""

    view: ClassVar[str] = "audit"
    json_fields = "miscounts missing ungenerated consistent"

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

    def _json_fields(self) -> dict[str, Any]:
        own = {"constraints": self.mended.constraints.names, "strata": self.ranking}
        return super()._json_fields() | own | self._conflict_json()


def audit(
    source: Source,
    system: Source,
    *,
    ranking: "ClaimSource | None" = None,
    given: Given = None,
    variation: Variation = "top",
    time_limit: float | None = None,
    memory_limit: float | None = None,
    **reading: Unpack[ReadOptions],
) -> Audit:
    """Recount every cell of some tableaux by a system, and list the contenders that they lack.

    Parameters
    ----------
    source : path, Tableaux or table
        The tableaux.
    system : path or System
        Defines each of their constraints, under the same name or in the same position.
    ranking : Ranking, text or path, optional
        The missing contenders that beat an observed winner under it are listed first. By
        default it is the file's own ranking values if they fit, or else what :func:`solve` finds.
    given, variation, time_limit, memory_limit
        As for :func:`solve`, except that the most frequent of several winners is kept by default.
    **reading
        How to read the tableaux, as for :func:`read`.

    Returns
    -------
    Audit

    Examples
    --------
    >>> from otsolve import example
    >>> typed = {"tad": {"☞ tad": {"*Lar": 1, "IdLar": 0}, "dad": {"*Lar": 1, "IdLar": 1}}}
    >>> found = audit(typed, example("lombardi-system"))
    >>> found.miscounts
    (Miscount(input='tad', candidate='dad', constraint='*Lar', found=1, expected=2),)
    >>> [each.candidate for each in found.missing], found.consistent
    (['tat'], True)
    """
    with limits(time_limit, memory_limit):
        opened = open_source(system)
        if not is_system(opened.content):
            raise InputError("this is not a system", file=opened.file)
        content = opened.content
        definitions = content.system if isinstance(content, FeatureSystem) else content
        problem = load(source, given=given, variation=variation, **reading)
        with naming(problem.file):
            found = mend(problem.tableaux, definitions)
        constraints = found.tableaux.constraints
        mended = replace(problem, data=found.tableaux, given=ERCSet(problem.given, constraints))
        with_classes = Constraints(mended.constraints[: len(problem.constraints)])
        typed = replace(problem, data=replace(problem.data, constraints=with_classes))
        chosen, origin = None, ""
        if ranking is not None:
            chosen, origin = read_ranking(ranking, problem.constraints), "the given ranking"
        elif found.missing and typed.observations:
            chosen, origin = _own_ranking(typed)
        if chosen and len(constraints) > len(with_classes):
            chosen = closest_completion(mended, ERCSet(chosen.ercs(), constraints))
            origin += ", with the system's other constraints where they keep most winners"
        result = Audit(
            miscounts=found.miscounts,
            missing=with_beaten_winners(found.missing, mended, chosen),
            ungenerated=found.ungenerated,
            mended=found.tableaux,
            ranking=chosen,
            ranking_source=origin,
            inconsistency=diagnose(mended),
        )
        shown = [StrictRanking(chosen)] if chosen else []
        return with_remarks(result, mended, uses_winners=bool(mended.varying), grammars=shown)


def _own_ranking(problem: Problem) -> tuple[Ranking | None, str]:
    """The file's ranking if it gives the observed winners, or else one that does, if any."""
    if values := problem.tableaux.values.get("ranking values"):
        ranking = Ranking.from_values(values, problem.constraints)
        if all(
            any(not ranking.failures(each.tableau.ercs(parse)) for parse in each.parses)
            for each in problem.observations
        ):
            return ranking, "the file's ranking"
    return solve(problem).ranking, "the ranking that solve finds for the file as typed"
