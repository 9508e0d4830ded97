"""The ``sample`` command: random rankings that fit."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import inf, log
from typing import Any, Literal, Unpack

import numpy as np
from numpy.typing import NDArray

from otsolve.answers.remarks import with_remarks
from otsolve.answers.results import Result
from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Variation
from otsolve.formats.loading import Given, ReadOptions, Source, load
from otsolve.logic.analyses import AnalysisSearch
from otsolve.logic.conflicts import conflict_of
from otsolve.runtime.limits import checkpoint, limits
from otsolve.utils.displayed import dataframe
from otsolve.utils.errors import InputError, Stopped
from otsolve.utils.numerals import count_text
from otsolve.utils.options import check_choice, check_seed, option, refuse_options

_MOST_PLACES = 10**8
"""A sample has a place for each constraint in each of its rankings."""
_STATES_BEFORE_WALKING = 10**7
_PLACES_PER_BATCH = 1 << 16
_STEPS_PER_BATCH = 1 << 25

Method = Literal["exact", "walk"]
Draw = Callable[[int, np.random.Generator], NDArray[Any]]
"""Draws so many rankings, each as a row of columns from the top."""


@dataclass(frozen=True, kw_only=True)
class Sample(Result):
    """Random rankings, and the method that drew them."""

    view = "sample"
    json_fields = "method burn_in steps analyses"

    rankings: tuple[tuple[str, ...], ...] = ()
    """Each ranking, as the constraints' names from the top."""
    method: Method | None = None
    """Whether the draws are exactly uniform or from a random walk."""
    population: int | None = None
    """The number of rankings that fit, where the exact method has counted them."""
    burn_in: int | None = None
    """The walk's steps before the first ranking."""
    steps: int | None = None
    """The walk's steps between two rankings."""
    analyses: int | None = None
    """The ways to parse the observed forms that some ranking gives; None if over 1,000."""

    @property
    def proved(self) -> bool:
        """Whether every draw was made, and exactly uniformly."""
        return not self.stopped and self.method != "walk"

    def to_dataframe(self) -> Any:
        """A pandas table with a row for each ranking and a column for each position, from 1."""
        return dataframe(self.rankings).rename(columns=lambda position: position + 1)

    def to_json(self) -> dict[str, Any]:
        """The object that ``--json`` prints."""
        # There may be millions of names, which need no conversion one by one.
        return {"rankings": list(map(list, self.rankings))} | super().to_json()

    def _json_fields(self) -> dict[str, Any]:
        return super()._json_fields() | {"population": count_text(self.population)}


def sample(
    source: Source,
    n: int = 1,
    *,
    method: Method | None = None,
    burn_in: int | None = None,
    steps: int | None = None,
    given: Given = None,
    variation: Variation = "refuse",
    time_limit: float | None = None,
    memory_limit: float | None = None,
    seed: int | None = None,
    **reading: Unpack[ReadOptions],
) -> Sample:
    """Draw ``n`` random rankings that fit the data.

    Parameters
    ----------
    source : path, Tableaux, ERCSet or list of ERC strings
    n : int
        The number of rankings.
    method : {"exact", "walk"}, optional
        Exactly uniform draws from the counter's memo, or Riggle's random walk, which only tends
        to uniform. By default the first, unless the memo passes ten million states. The walk
        cannot pass from one analysis of hidden structure to another, so it needs there to be one.
    burn_in, steps : int, optional
        With ``method="walk"``, the steps before the first ranking and between two. For k
        constraints the defaults are k³ ln k and k³ / 2.
    given, variation
        As in :func:`otsolve.count`.
    time_limit, memory_limit : float, optional
        Seconds and gigabytes. At a limit, the result has the rankings drawn so far.
    seed : int, optional
        Makes the sample repeatable.
    **reading
        Options of :func:`otsolve.read`.

    Returns
    -------
    Sample

    Examples
    --------
    >>> sample(["WLe", "eWL"], 2).rankings
    (('C1', 'C2', 'C3'), ('C1', 'C2', 'C3'))

    References
    ----------
    Riggle (2010), "Sampling Rankings", (19) and (20).
    """
    check_seed(seed)
    if method is not None:
        check_choice("method", method, Method)
    if method != "walk":
        refuse_options(f"needs {option('method', 'walk')}", burn_in=burn_in, steps=steps)
    with limits(time_limit, memory_limit):
        problem = load(source, given=given, variation=variation, **reading)
        search, size = AnalysisSearch(problem), len(problem.constraints)
        most = _MOST_PLACES // max(size, 1)
        if not 0 <= n <= most:
            raise InputError(f"n must be from 0 to {most:,} here, not {n:,}")
        if not search.first:
            return with_remarks(Sample(conflict=conflict_of(problem), analyses=0), problem)
        rankings: list[tuple[str, ...]] = []
        facts: dict[str, Any] = {}
        try:
            ercs = search.first.ercs
            if search.count() == 1:
                draw, batch, facts = _exact(ercs, method) or _walk(ercs, burn_in, steps)
            else:
                draw, batch, facts = _among_analyses(search, method)
            facts["analyses"] = search.count()
            names, rng = np.array(ercs.constraints.names, object), np.random.default_rng(seed)
            while len(rankings) < n:
                rankings += map(tuple, names[draw(min(batch, n - len(rankings)), rng)].tolist())
        except Stopped as stop:
            facts["stopped"] = stop.reason
        return with_remarks(Sample(rankings=tuple(rankings), **facts), problem)


def _exact(ercs: ERCSet, method: str | None) -> tuple[Draw, int, dict[str, Any]] | None:
    """Return the exact sampler, its batch size and the result's fields; None means to walk."""
    from otsolve.counting.uniform import UniformSampler

    if method != "walk":
        with suppress(*() if method else (Stopped, InputError)):
            sampler = UniformSampler(ercs, most_states=inf if method else _STATES_BEFORE_WALKING)
            batch = 1 + _PLACES_PER_BATCH // (ercs.size + 1)
            return sampler.draw, batch, {"method": "exact", "population": sampler.rankings}
    checkpoint()  # The time limit or Ctrl-C, unlike a full memo, is no reason to walk.
    return None


def _among_analyses(search: AnalysisSearch, method: str | None) -> tuple[Draw, int, dict[str, Any]]:
    """Return the exact sampler for several analyses, its batch size and the result's fields."""
    from otsolve.counting.fitting_rankings import sampler_of

    if method == "walk":
        raise InputError(
            "the walk cannot pass from one analysis of hidden structure to another, so use "
            f"{option('method', 'exact')}"
        )
    sampler = sampler_of(search)
    batch = 1 + _PLACES_PER_BATCH // len(search.problem.constraints)
    return sampler.draw, batch, {"method": "exact", "population": sampler.rankings}


def _walk(ercs: ERCSet, burn_in: int | None, steps: int | None) -> tuple[Draw, int, dict[str, Any]]:
    """Return the random walk, its batch size and the result's fields."""
    from otsolve.counting.walk import walk

    cube = max(ercs.size, 4) ** 3
    burn_in = round(cube * log(cube) / 3) if burn_in is None else burn_in
    steps = cube // 2 if steps is None else steps
    draw = partial(walk, ercs, burn_in=burn_in, steps_between=steps)
    # Each batch is a walk of its own, so that a limit keeps the batches before it.
    batch = 1 + max(_STEPS_PER_BATCH, 4 * burn_in) // max(steps, 1)
    return draw, batch, {"method": "walk", "burn_in": burn_in, "steps": steps}
