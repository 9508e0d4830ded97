"""The ``basis`` command: reduce the data to the fewest equivalent ERCs."""

from dataclasses import dataclass, replace
from typing import Any, Unpack

from otsolve.answers.remarks import with_remarks
from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Variation
from otsolve.formats.loading import Given, ReadOptions, Source, load
from otsolve.logic import wording
from otsolve.logic.agreement import shared_basis
from otsolve.logic.analyses import Analysis, AnalysisSearch, Parse
from otsolve.logic.antimatroids import OrderType, order_type
from otsolve.logic.bases import most_informative_basis, skeletal_basis, supports
from otsolve.logic.repairs import REPAIR_SECONDS, DiagnosedResult, diagnose
from otsolve.runtime.limits import limits
from otsolve.utils.errors import Stopped


@dataclass(frozen=True)
class Basis(DiagnosedResult):
    """The result of :func:`basis`. If no ranking fits, only ``inconsistency`` is filled in."""

    view = "basis"
    json_fields = "skeletal readings order_type analyses parses"

    skeletal: bool
    """Whether this is the Skeletal Basis, and not the Most Informative Basis."""
    ercs: ERCSet | None = None
    """The rows of the basis. With several analyses, those that hold under all of them."""
    support: tuple[ERCSet, ...] = ()
    """For each row, a minimal set of winner–loser pairs or given ERCs that entails it.

    With several analyses it is empty, as each has its own.
    """
    order_type: OrderType | None = None
    """The narrowest kind of order that describes the rankings that fit."""
    analyses: int | None = None
    """The ways to parse the observed forms that some ranking gives; None if over 1,000."""
    parses: tuple[Parse, ...] = ()
    """If this is the basis of one analysis, the parse of each observed form."""
    by_analysis: tuple["Basis", ...] = ()
    """With several analyses, the basis of each."""

    @property
    def readings(self) -> tuple[str, ...]:
        """Each row in words."""
        ercs = self.ercs or ERCSet()
        return tuple(wording.in_words(erc, ercs.constraints) for erc in ercs)

    def to_dataframe(self) -> Any:
        """Return a pandas table of W, L and e, with the rows in words as its index."""
        table = (ERCSet() if self.ercs is None else self.ercs).to_dataframe()
        return table.set_axis(list(self.readings)).rename_axis("ERC")

    def _own_json(self) -> dict[str, Any]:
        fields = self._json_fields()
        return {key: fields[key] for key in ("ercs", "readings", "order_type", "support", "parses")}

    def _json_fields(self) -> dict[str, Any]:
        return {
            "ercs": None if self.ercs is None else self.ercs.texts,
            "constraints": None if self.ercs is None else self.ercs.constraints.names,
            **super()._json_fields(),
            "support": [rows.origins for rows in self.support],
            "by_analysis": [each._own_json() for each in self.by_analysis],
            **self._conflict_json(),
        }


def basis(
    source: Source,
    *,
    skeletal: bool = False,
    analysis: int | None = None,
    given: Given = None,
    variation: Variation = "refuse",
    repair_time: float = REPAIR_SECONDS,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    **reading: Unpack[ReadOptions],
) -> Basis:
    """Return the Most Informative Basis of the data, with the pairs that support each row.

    A basis is a smallest set of ERCs that admits exactly the rankings that the data admit.
    Hidden structure can have several analyses, each with a basis of its own. The result then has
    the ERCs that hold under all of them, which may also admit rankings that do not fit.

    Parameters
    ----------
    source : path, Tableaux, ERCSet or list of ERC strings
    skeletal : bool
        Leave out the Ls that follow from other rows. By default every entailed L is kept, which
        gives the most informative basis.
    analysis : int, optional
        Take only this analysis, as :func:`otsolve.count` numbers them.
    given : ranking text, path or ERCs, optional
        Rankings to assume beside the data.
    variation : {"refuse", "top", "skip"}
        What to do with an input that has several winners.
    repair_time : float
        If no ranking fits, the seconds to spend on finding the fewest winners to give up.
    time_limit, memory_limit : float, optional
        In seconds and gigabytes.
    **reading
        How to read a file, as for :func:`otsolve.read`.

    Returns
    -------
    Basis
        Its ``ercs``, ``readings`` and ``support``, or its ``inconsistency``.

    Examples
    --------
    >>> basis(["WeeeL", "WWWeL", "WLeWL", "WLWWe"]).readings
    ('C1 or C4 ≫ {C2, C5}', 'C1 ≫ C5')

    References
    ----------
    Brasoveanu and Prince (2011), "Ranking and necessity: the Fusional Reduction Algorithm".
    """
    with limits(time_limit, memory_limit):
        problem = load(source, given=given, variation=variation, **reading)
        search = AnalysisSearch(problem)
        if not search.first:
            found = diagnose(problem, repair_time=repair_time)
            return with_remarks(Basis(skeletal, inconsistency=found, analyses=0), problem)
        if analysis is not None:
            result = replace(
                _of_analysis(search.numbered(analysis), skeletal), analyses=search.count()
            )
        elif not search.has_choices:
            result = replace(_of_analysis(search.first, skeletal), analyses=1)
        else:
            result = _of_all_analyses(search, skeletal)
        if problem.given and not result.support:  # Otherwise the support names them.
            result = result._noting("These rows rest on the given rankings too.")
        return with_remarks(result, problem)


def _of_all_analyses(search: AnalysisSearch, skeletal: bool) -> Basis:
    """At a limit, this has the rows that are forced before any choice of parses."""
    forced = result = _of_skeleton(skeletal_basis(search.forced), skeletal)
    try:
        result = _of_skeleton(shared_basis(search), skeletal)
        result = replace(result, analyses=search.count())
        own = tuple(_of_analysis(each, skeletal) for each in search.listed() or ())
    except Stopped as stop:
        if result is forced:
            result = result._noting("The analyses may agree on more than these rows.")
        return replace(result, stopped=stop.reason)
    if len(own) == 1:
        return replace(own[0], analyses=1)
    return replace(result, by_analysis=own, stopped=own[-1].stopped if own else None)


def _of_skeleton(skeleton: ERCSet, skeletal: bool) -> Basis:
    rows = skeleton if skeletal else most_informative_basis(skeleton)
    return Basis(skeletal, rows, order_type=order_type(skeleton))


def _of_analysis(analysis: Analysis, skeletal: bool) -> Basis:
    result = _of_skeleton(skeletal_basis(analysis.ercs), skeletal)
    assert result.ercs is not None
    support, stopped = [], None
    try:
        for pairs in supports(analysis.problem.ercs, result.ercs):
            support.append(pairs)
    except Stopped as stop:
        stopped = stop.reason
    return replace(result, support=tuple(support), parses=analysis.parses, stopped=stopped)
