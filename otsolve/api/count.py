"""The ``count`` command: how many rankings fit."""

from dataclasses import dataclass, replace
from fractions import Fraction
from math import factorial, log, prod
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np

from otsolve.answers.remarks import with_remarks
from otsolve.answers.results import Result
from otsolve.core.problems import Problem, Variation
from otsolve.core.rankings import Ranking
from otsolve.core.rcd import rcd_strata
from otsolve.counting.exact import count_rankings, upper_bound
from otsolve.counting.fitting_rankings import count_by_sat, count_fitting
from otsolve.formats.loading import Given, ReadOptions, Source, load
from otsolve.logic.analyses import MOST_LISTED, AnalysisSearch, Parse
from otsolve.logic.conflicts import conflict_of
from otsolve.runtime.limits import limits
from otsolve.utils.errors import CheckFailed, InputError, Stopped
from otsolve.utils.numerals import count_text, printable
from otsolve.utils.options import check_choice, check_seed, option, refuse_options

if TYPE_CHECKING:
    from otsolve.counting.estimates import Estimate

Method = Literal["recursive", "sat"]


@dataclass(frozen=True)
class AnalysisShare:
    """An analysis of hidden structure, with the rankings that give it."""

    rankings: int
    """Their number."""
    share: Fraction
    """Their share of all the rankings that fit."""
    parses: tuple[Parse, ...]
    """The parse of each observed form."""

    def to_json(self) -> dict[str, Any]:
        return {"rankings": count_text(self.rankings), "share": self.share, "parses": self.parses}


@dataclass(frozen=True, kw_only=True)
class Count(Result):
    """The rankings that fit. What was not asked for, or not reached before a limit, is None."""

    view = "count"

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

    def _json_fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "rankings": count_text(self.rankings),
            "volume": self.volume,
            "out_of": count_text(self.out_of),
            "method": self.method,
            "checked": self.checked,
            "bounds": self.bounds and map(str, self.bounds),
            "example": self.example and self.example.names,
            "analyses": self.analyses,
            "by_analysis": self.by_analysis,
        }
        if self.method == "approximate":
            fields["log_rankings"] = self.estimate and self.estimate.log
            fields["log_interval"] = self.estimate and [self.estimate.low, self.estimate.high]
            fields["log_volume"] = self.log_volume
        return fields


def count(
    source: Source,
    *,
    method: Method = "recursive",
    check: bool = False,
    approximate: bool = False,
    error: float | None = None,
    given: Given = None,
    variation: Variation = "refuse",
    time_limit: float | None = None,
    memory_limit: float | None = None,
    seed: int | None = None,
    **reading: Unpack[ReadOptions],
) -> Count:
    """Count the rankings that fit the data, and give their r-volume.

    With hidden structure, a ranking fits if it makes some parse of each observed form optimal.

    Parameters
    ----------
    source : path, Tableaux, ERCSet or list of ERC strings
    method : {"recursive", "sat"}
        Decompose the ERC set, or count the models of its CNF.
    check : bool
        Count by both methods.
    approximate : bool
        Estimate the count instead.
    error : float, optional
        The relative error at which an estimate's 95% interval is narrow enough; by default 0.05.
    given : ranking text, path or ERCs, optional
        Consider only these rankings, which makes the volume conditional.
    variation : {"refuse", "top", "skip"}
        Where an input has several winners, refuse, keep the most frequent or leave it out.
    time_limit, memory_limit : float, optional
        Seconds and gigabytes. At a limit, the result has ``bounds`` in place of a count.
    seed : int, optional
        Fixes an estimate's random choices.
    **reading
        Options of :func:`otsolve.read`.

    Returns
    -------
    Count

    Raises
    ------
    InputError
        If the data cannot be read, or vary while ``variation`` is "refuse".
    CheckFailed
        If the two methods disagree.

    Examples
    --------
    >>> result = count(["WeeL", "WLWL"])
    >>> result.rankings, result.volume
    (9, Fraction(3, 8))
    >>> count(["WeeL", "WLWL"], given="C1 >> C2").volume
    Fraction(2, 3)

    References
    ----------
    Riggle (2010), "Sampling Rankings", §2.2 and (12).
    """
    check_seed(seed)
    check_choice("method", method, Method)
    if approximate and (check or method == "sat"):
        other = option("check", True) if check else option("method", "sat")
        raise InputError(f"an estimate cannot be combined with {other}")
    if not approximate:
        refuse_options(
            f"is for an estimate, so it needs {option('approximate', True)}", error=error
        )
    with limits(time_limit, memory_limit):
        problem = load(source, given=given, variation=variation, **reading)
        search = AnalysisSearch(problem)
        example = rcd_strata(search.first.ercs) if search.first else None
        result = Count(
            method="approximate" if approximate else method,
            conditional=any(row.l for row in problem.given),
            example=example,
            conflict=None if example else conflict_of(problem),
            rankings=None if example else 0,
        )
        result = with_remarks(result, problem)
        try:
            result = replace(result, analyses=search.count())
            if approximate:
                error = 0.05 if error is None else error
                return _estimated(result, search, error, seed) if example else result
            result = _counted(result, search, method)
            result = replace(result, out_of=count_rankings(problem.given))
            return _checked(result, search) if check else result
        except Stopped as stop:
            if example and result.rankings is None:
                refinements = prod(factorial(len(stratum)) for stratum in example.strata)
                bounds = printable(refinements), upper_bound(search.forced)
                result = replace(result, bounds=bounds)
                if not approximate and result.analyses and _is_small_enough(problem):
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
        if search.problem.has_hidden_structure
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


def _is_small_enough(problem: Problem) -> bool:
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
