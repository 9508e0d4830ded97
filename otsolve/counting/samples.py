"""The answer of ``sample``: rankings drawn exactly uniformly, or by a random walk."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import inf, log
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from otsolve.answers.results import Result
from otsolve.counting.fitting_rankings import sampler_of
from otsolve.logic.analyses import AnalysisSearch
from otsolve.logic.conflicts import conflict_of
from otsolve.runtime.limits import checkpoint
from otsolve.utils.displayed import dataframe
from otsolve.utils.errors import InputError, Stopped
from otsolve.utils.options import option

_MOST_PLACES = 10**8
"""A sample has a place for each constraint in each of its rankings."""
_STATES_BEFORE_WALKING = 10**7
_PLACES_PER_BATCH = 1 << 16
_STEPS_PER_BATCH = 1 << 25

SampleMethod = Literal["exact", "walk"]
_Draw = Callable[[int, np.random.Generator], NDArray[Any]]
"""Draws so many rankings, each as a row of columns from the top."""


@dataclass(frozen=True, kw_only=True)
class Sample(Result):
    """Random rankings, and the method that drew them."""

    view = "sample"
    json_fields = "method population:text burn_in steps analyses"

    rankings: tuple[tuple[str, ...], ...] = ()
    """Each ranking, as the constraints' names from the top."""
    method: SampleMethod | None = None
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


def draw_sample(
    search: AnalysisSearch,
    n: int,
    method: SampleMethod | None,
    burn_in: int | None,
    steps: int | None,
    rng: np.random.Generator,
) -> Sample:
    """Return ``n`` rankings that fit or, if a limit comes first, those drawn so far."""
    names = np.array(search.problem.constraints.names, object)
    if n > (most := _MOST_PLACES // max(len(names), 1)):
        raise InputError(f"n must be from 0 to {most:,} here, not {n:,}")
    if not search.first:
        return Sample(conflict=conflict_of(search.problem), analyses=0)
    result = Sample()
    rankings: list[tuple[str, ...]] = []
    try:
        result, draw, batch = _exact(search, method) or _walk(search, burn_in, steps)
        while len(rankings) < n:
            rankings += map(tuple, names[draw(min(batch, n - len(rankings)), rng)].tolist())
    except Stopped as stop:
        result = replace(result, stopped=stop.reason)
    return replace(result, rankings=tuple(rankings))


def _exact(search: AnalysisSearch, method: SampleMethod | None) -> tuple[Sample, _Draw, int] | None:
    """Return an empty result, the exact sampler and its batch size; or None in order to walk."""
    from otsolve.counting.uniform import UniformSampler  # It loads Numba.

    if method != "walk":
        may_walk = method is None and search.count() == 1
        with suppress(*(Stopped, InputError) if may_walk else ()):
            most_states = _STATES_BEFORE_WALKING if may_walk else inf
            sampler = (
                UniformSampler(search.first.ercs, most_states=most_states)
                if search.first and search.count() == 1
                else sampler_of(search)
            )
            result = Sample(method="exact", population=sampler.rankings, analyses=search.count())
            return (
                result,
                sampler.draw,
                1 + _PLACES_PER_BATCH // (len(search.problem.constraints) + 1),
            )
    checkpoint()  # The time limit or Ctrl-C, unlike a full memo, is no reason to walk.
    return None


def _walk(
    search: AnalysisSearch, burn_in: int | None, steps: int | None
) -> tuple[Sample, _Draw, int]:
    """Return an empty result, the random walk and its batch size."""
    from otsolve.counting.walk import walk  # It loads Numba.

    if not search.first or search.count() != 1:
        raise InputError(
            "the walk cannot pass from one analysis of hidden structure to another, so use "
            f"{option('method', 'exact')}"
        )
    cube = max(search.first.ercs.size, 4) ** 3
    burn_in = round(cube * log(cube) / 3) if burn_in is None else burn_in
    steps = steps or cube // 2
    draw = partial(walk, search.first.ercs, burn_in=burn_in, steps_between=steps)
    # Each batch is a walk of its own, so that a limit keeps the batches before it.
    batch = 1 + max(_STEPS_PER_BATCH, 4 * burn_in) // steps
    return Sample(method="walk", burn_in=burn_in, steps=steps, analyses=1), draw, batch
