"""The basis of a problem with the pairs that support each row, as ``basis`` returns it."""

from dataclasses import dataclass, replace
from typing import Any

from otsolve.answers.remarks import with_remarks
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rankings import in_words
from otsolve.logic.analyses import Analysis, AnalysisSearch, Parse
from otsolve.logic.antimatroids import OrderType, join, order_type
from otsolve.logic.bases import most_informative_basis, skeletal_basis, supports
from otsolve.logic.repairs import DiagnosedResult, diagnose
from otsolve.utils.bits import members
from otsolve.utils.errors import Stopped

_FIELDS_OF_AN_ANALYSIS = ("ercs", "readings", "order_type", "support", "parses")


@dataclass(frozen=True)
class Basis(DiagnosedResult):
    """The result of :func:`basis`. If no ranking fits, only ``inconsistency`` is filled in."""

    view = "basis"
    json_fields = "ercs.texts constraints skeletal readings order_type analyses parses"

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
    def constraints(self) -> tuple[str, ...] | None:
        """The names of the columns of :attr:`ercs`."""
        return None if self.ercs is None else self.ercs.constraints.names

    @property
    def readings(self) -> tuple[str, ...]:
        """Each row in words."""
        ercs = self.ercs or ERCSet()
        return tuple(in_words(erc, ercs.constraints) for erc in ercs)

    def to_dataframe(self) -> Any:
        """Return a pandas table of W, L and e, with the rows in words as its index."""
        table = (ERCSet() if self.ercs is None else self.ercs).to_dataframe()
        return table.set_axis(list(self.readings)).rename_axis("ERC")

    def to_json(self) -> dict[str, Any]:
        own = (each.to_json() for each in self.by_analysis)
        return super().to_json() | {
            "support": [list(rows.origins) for rows in self.support],
            "by_analysis": [{key: each[key] for key in _FIELDS_OF_AN_ANALYSIS} for each in own],
        }


def basis_of(problem: Problem, skeletal: bool, analysis: int | None, repair_time: float) -> Basis:
    """Return the basis, or the conflict if no ranking fits. The options are those of ``basis``."""
    search = AnalysisSearch(problem)
    if not search.first:
        found = diagnose(problem, repair_time=repair_time)
        return with_remarks(Basis(skeletal, inconsistency=found, analyses=0), problem)
    if analysis is None and search.has_choices:
        result = _of_all_analyses(search, skeletal)
    else:
        one = search.first if analysis is None else search.numbered(analysis)
        result = replace(_of_analysis(one, skeletal), analyses=search.count())
    if problem.given and not result.support:  # Otherwise the support names them.
        result = result._noting("These rows rest on the given rankings too.")
    return with_remarks(result, problem)


def _of_all_analyses(search: AnalysisSearch, skeletal: bool) -> Basis:
    """Return the rows that all analyses share or, at a limit, those forced before any choice."""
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


def shared_basis(search: AnalysisSearch) -> ERCSet:
    """Return the skeletal basis of the ERCs that hold under every ranking that fits.

    This is the join of the analyses, which need not all be visited. Starting from the basis of
    one, it looks for an analysis that lets some L outrank all the Ws of its row, and joins that
    analysis in, until there is none. The data must be consistent.
    """
    assert search.first
    shared = skeletal_basis(search.first.ercs)
    refuted: set[ERC] = set()
    while search.has_choices:
        denials = (ERC(1 << low, row.w) for row in shared for low in members(row.l))
        if (denial := next((erc for erc in denials if erc not in refuted), None)) is None:
            break
        if leaf := next(search.leaves(allowing=denial), None):
            shared = join(shared, search.ercs(leaf))
        else:
            refuted.add(denial)
    return shared
