"""The answer of ``sample``: rankings drawn exactly uniformly, or by a random walk."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import log
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from otsolve.answers.results import Result
from otsolve.core.ercs import ERCSet
from otsolve.counting.fitting_rankings import sampler_of
from otsolve.logic.analyses import AnalysisSearch
from otsolve.logic.conflicts import conflict_of
from otsolve.runtime.limits import checkpoint
from otsolve.utils.displayed import dataframe
from otsolve.utils.errors import InputError, Stopped
from otsolve.utils.options import option

if TYPE_CHECKING:  # It loads Numba.
    from otsolve.counting.uniform import UniformSampler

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
    draw: _Draw
    rankings: list[tuple[str, ...]] = []
    try:
        analyses, ercs = search.count(), search.first.ercs
        if method == "walk" and analyses != 1:
            raise InputError(
                "the walk cannot pass from one analysis of hidden structure to another, so use "
                f"{option('method', 'exact')}"
            )
        sampler = _uniform_sampler(ercs, method) if analyses == 1 else sampler_of(search)
        if sampler:
            result = Sample(method="exact", population=sampler.rankings, analyses=analyses)
            draw, batch = sampler.draw, 1 + _PLACES_PER_BATCH // (ercs.size + 1)
        else:
            result, draw, batch = _walk(ercs, burn_in, steps)
        while len(rankings) < n:
            rankings += map(tuple, names[draw(min(batch, n - len(rankings)), rng)].tolist())
    except Stopped as stop:
        result = replace(result, stopped=stop.reason)
    return replace(result, rankings=tuple(rankings))


def _uniform_sampler(ercs: ERCSet, method: SampleMethod | None) -> "UniformSampler | None":
    """Return the exact sampler, or None in order to walk."""
    from otsolve.counting.uniform import UniformSampler

    if method == "exact":
        return UniformSampler(ercs)
    if method is None:
        with suppress(Stopped, InputError):
            return UniformSampler(ercs, most_states=_STATES_BEFORE_WALKING)
    checkpoint()  # The time limit or Ctrl-C, unlike a full memo, is no reason to walk.
    return None


def _walk(ercs: ERCSet, burn_in: int | None, steps: int | None) -> tuple[Sample, _Draw, int]:
    """Return an empty result, the random walk and its batch size."""
    from otsolve.counting.walk import walk  # It loads Numba.

    cube = max(ercs.size, 4) ** 3
    burn_in = round(cube * log(cube) / 3) if burn_in is None else burn_in
    steps = steps or cube // 2
    draw = partial(walk, ercs, burn_in=burn_in, steps_between=steps)
    # Each batch is a walk of its own, so that a limit keeps the batches before it.
    batch = 1 + max(_STEPS_PER_BATCH, 4 * burn_in) // steps
    return Sample(method="walk", burn_in=burn_in, steps=steps, analyses=1), draw, batch
