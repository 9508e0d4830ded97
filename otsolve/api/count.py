"""The ``count`` command: how many rankings fit."""

from dataclasses import dataclass, replace
from fractions import Fraction
from math import factorial, log, prod
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np

from otsolve.api.remarks import with_remarks
from otsolve.core.ercs import ERCSet
from otsolve.core.errors import CheckFailed, InputError, Stopped
from otsolve.core.limits import limits
from otsolve.core.numerals import count_text, printable
from otsolve.core.options import check_choice, option
from otsolve.core.problems import Problem, Variation
from otsolve.core.rankings import Ranking
from otsolve.core.results import Result
from otsolve.counting.exact import count_rankings, upper_bound
from otsolve.counting.model_counting import count_models
from otsolve.formats.loading import Given, ReadOptions, Source, load
from otsolve.logic.conflicts import minimal_conflict
from otsolve.logic.entailment import fitting_ranking

if TYPE_CHECKING:
    from otsolve.counting.estimates import Estimate

Method = Literal["recursive", "sat"]

_METHODS = {"recursive": count_rankings, "sat": count_models}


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
    error: float = 0.05,
    given: Given = None,
    variation: Variation = "refuse",
    time_limit: float | None = None,
    memory_limit: float | None = None,
    seed: int | None = None,
    **reading: Unpack[ReadOptions],
) -> Count:
    """Count the rankings that fit the data, and give their r-volume.

    Parameters
    ----------
    source : path, Tableaux, ERCSet or list of ERC strings
    method : {"recursive", "sat"}
        Decompose the ERC set, or count the models of its CNF.
    check : bool
        Count by both methods.
    approximate : bool
        Estimate the count instead.
    error : float
        The relative error at which an estimate's 95% interval is narrow enough.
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
    check_choice("method", method, Method)
    if approximate and (check or method == "sat"):
        other = option("check", True) if check else option("method", "sat")
        raise InputError(f"an estimate cannot be combined with {other}")
    with limits(time_limit, memory_limit):
        problem = load(source, given=given, variation=variation, **reading)
        example = fitting_ranking(problem.ercs)
        result = Count(
            method="approximate" if approximate else method,
            conditional=any(row.l for row in problem.given),
            example=example,
            conflict=None if example else minimal_conflict(problem.ercs),
            rankings=None if example else 0,
        )
        result = with_remarks(result, problem)
        try:
            if approximate:
                return _estimated(result, problem, error, seed) if example else result
            result = replace(result, rankings=_METHODS[method](problem.ercs))
            result = replace(result, out_of=count_rankings(problem.given))
            return _checked(result, problem.ercs) if check else result
        except Stopped as stop:
            if example and result.rankings is None:
                refinements = prod(factorial(len(stratum)) for stratum in example.strata)
                result = replace(result, bounds=(printable(refinements), upper_bound(problem.ercs)))
            result = replace(result, stopped=stop.reason)
            return result._noting(f"The count gave up: {stop.detail}.") if stop.detail else result


def _checked(result: Count, ercs: ERCSet) -> Count:
    """Count again by the other method, and compare."""
    (other,) = _METHODS.keys() - {result.method}
    if (second := _METHODS[other](ercs)) != result.rankings:
        raise CheckFailed(
            f"the {result.method} method counts {result.rankings} rankings "
            f"and the {other} method {second}"
        )
    return replace(result, checked=True)


def _estimated(result: Count, problem: Problem, error: float, seed: int | None) -> Count:
    """Add an estimate. The given rankings are counted exactly if that is quick."""
    from otsolve.counting.estimates import estimate_rankings

    rng = np.random.default_rng(seed)
    try:
        out_of = count_rankings(problem.given, most_states=1e6)
        log_out_of = log(out_of)
    except Stopped:
        out_of, log_out_of = None, estimate_rankings(problem.given, rng, error).log
    estimate = estimate_rankings(problem.ercs, rng, error)
    return replace(
        result,
        estimate=estimate,
        out_of=out_of,
        log_volume=min(0.0, estimate.log - log_out_of),
        stopped=estimate.stopped,
    )
