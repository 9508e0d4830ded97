"""The answer of ``count``: an exact number of rankings, an estimate, or bounds."""

from dataclasses import dataclass, replace
from fractions import Fraction
from math import factorial, log, prod
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from otsolve.answers.remarks import with_remarks
from otsolve.answers.results import Result
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.rcd import rcd_strata
from otsolve.counting.exact import count_rankings, upper_bound
from otsolve.counting.fitting_rankings import count_by_sat, count_fitting
from otsolve.logic.analyses import MOST_LISTED, AnalysisSearch, Parse
from otsolve.logic.conflicts import conflict_of
from otsolve.utils.errors import CheckFailed, InputError, Stopped
from otsolve.utils.numerals import printable
from otsolve.utils.options import option
from otsolve.utils.records import Forwarded, Record

if TYPE_CHECKING:  # Numba is imported only for an estimate.
    from otsolve.counting.estimates import Estimate

CountMethod = Literal["recursive", "sat"]


@dataclass(frozen=True)
class AnalysisShare(Record):
    """An analysis of hidden structure, with the rankings that give it."""

    json_fields = "rankings:text share parses"

    rankings: int
    """Their number."""
    share: Fraction
    """Their share of all the rankings that fit."""
    parses: tuple[Parse, ...]
    """The parse of each observed form."""


@dataclass(frozen=True, kw_only=True)
class Count(Result):
    """The rankings that fit. What was not asked for, or not reached before a limit, is None."""

    view = "count"
    json_fields = """rankings:text volume out_of:text method checked bounds example.names analyses
        by_analysis log_rankings log_interval log_volume"""

    method: str
    """What ran: "recursive", "sat" or "approximate"."""
    conditional: bool
    """Whether given rankings narrow what is considered."""
    rankings: int | None = None
    """The exact number of rankings that fit."""
    out_of: int | None = None
    """The rankings considered: k!, or those that satisfy the given ones."""
    checked: bool = False
    """Whether both methods gave this count."""
    estimate: "Estimate | None" = None
    """The estimate and its confidence interval, if one was asked for."""
    log_volume: float | None = None
    """The natural log of the estimated r-volume."""
    bounds: tuple[int, int] | None = None
    """If a limit came before the count, proved bounds on it."""
    example: Ranking | None = None
    """Strata whose every refinement fits."""
    analyses: int | None = None
    """The ways to parse the observed forms that some ranking gives; None if over 1,000."""
    by_analysis: tuple[AnalysisShare, ...] = ()
    """With hidden structure, how the rankings divide among the analyses."""

    @property
    def volume(self) -> Fraction | None:
        """The r-volume: ``rankings`` as a share of ``out_of``."""
        if self.rankings == 0:
            return Fraction(0)
        if self.rankings is None or self.out_of is None:
            return None
        return printable(Fraction(self.rankings, self.out_of))

    @property
    def proved(self) -> bool:
        """Whether the count is exact and finished."""
        return not self.stopped and self.rankings is not None

    log_rankings = Forwarded[float | None]("estimate.log")
    """The natural log of the estimated number of rankings."""

    @property
    def log_interval(self) -> tuple[float, float] | None:
        """The natural logs of the ends of the estimate's 95% confidence interval."""
        return (self.estimate.low, self.estimate.high) if self.estimate else None

    def to_json(self) -> dict[str, Any]:
        """The object that ``--json`` prints, in which the bounds are strings like the count."""
        return super().to_json() | {"bounds": self.bounds and list(map(str, self.bounds))}


def count_problem(
    problem: Problem,
    method: CountMethod | Literal["approximate"],
    check: bool,
    error: float,
    seed: int | None,
) -> Count:
    """Return the count by this method or, if a limit comes first, bounds on it."""
    search = AnalysisSearch(problem)
    example = rcd_strata(search.first.ercs) if search.first else None
    result = Count(
        method=method,
        conditional=any(row.l for row in problem.given),
        example=example,
        conflict=None if example else conflict_of(problem),
        rankings=None if example else 0,
    )
    result = with_remarks(result, problem)
    try:
        result = replace(result, analyses=search.count())
        if method == "approximate":
            return _estimated(result, search, error, seed) if example else result
        result = _counted(result, search, method)
        result = replace(result, out_of=count_rankings(problem.given))
        return _checked(result, search) if check else result
    except Stopped as stop:
        if example and result.rankings is None:
            refinements = prod(factorial(len(stratum)) for stratum in example.strata)
            result = replace(result, bounds=(printable(refinements), upper_bound(search.forced)))
            if method != "approximate" and result.analyses and _can_be_estimated(problem):
                instead = " in place of the SAT count" * (check or method == "sat")
                advice = f"Try {option('approximate', True)}{instead} for an estimate."
                result = result._noting(advice)
        result = replace(result, stopped=stop.reason)
        return result._noting(f"The count gave up: {stop.detail}.") if stop.detail else result


def _counted(result: Count, search: AnalysisSearch, method: str) -> Count:
    """Add the exact count, and by the recursive method the shares of the analyses."""
    if method == "sat":
        return replace(result, rankings=count_by_sat(search.problem))
    total, counts = count_fitting(search)
    shares = (
        AnalysisShare(rankings, printable(Fraction(rankings, total)), analysis.parses)
        for analysis, rankings in counts or ()
        if search.problem.choices
    )
    return replace(result, rankings=total, by_analysis=tuple(shares))


def _checked(result: Count, search: AnalysisSearch) -> Count:
    """Count again by the other method, and compare."""
    other = "recursive" if result.method == "sat" else "sat"
    second = _counted(result, search, other)
    if second.rankings != result.rankings:
        raise CheckFailed(
            f"the {result.method} method counts {result.rankings} rankings "
            f"and the {other} method {second.rankings}"
        )
    return replace(second, checked=True)


def _can_be_estimated(problem: Problem) -> bool:
    """Whether the data are sure to be within an estimate's limits on size."""
    from otsolve.counting.estimates import MOST_CONSTRAINTS, MOST_ROWS

    # A basis has at most one row for each distinct set of Ws.
    rows = len({row.w for row in problem.certain if row.l})
    rows += sum(len(each.tableau.candidates) for each in problem.hidden)
    return len(problem.constraints) <= MOST_CONSTRAINTS and rows <= MOST_ROWS


def _estimated(result: Count, search: AnalysisSearch, error: float, seed: int | None) -> Count:
    """Add an estimate. The given rankings are counted exactly if that is quick."""
    from otsolve.counting.estimates import Estimate, estimate_rankings

    if (analyses := search.listed()) is None:
        raise InputError(
            f"an estimate is limited to {MOST_LISTED:,} analyses of hidden structure; without "
            f"{option('approximate', True)} the count has no such limit"
        )
    rng, given = np.random.default_rng(seed), search.problem.given
    try:
        out_of = count_rankings(given, most_states=1e6)
        log_out_of = log(out_of)
    except Stopped:
        out_of, log_out_of = None, estimate_rankings(given, rng, error).log
    # The ends of the intervals add. As the errors are independent, that is wider than need be.
    parts = [estimate_rankings(analysis.ercs, rng, error) for analysis in analyses]
    middle, low, high = np.logaddexp.reduce([(p.log, p.low, p.high) for p in parts]).tolist()
    estimate = Estimate(middle, low, high, parts[-1].stopped)
    return replace(
        result,
        estimate=estimate,
        out_of=out_of,
        log_volume=min(0.0, estimate.log - log_out_of),
        stopped=estimate.stopped,
    )
