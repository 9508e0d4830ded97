"""The ``sample`` command: random rankings that fit."""

from typing import Unpack

import numpy as np

from otsolve.answers.remarks import with_remarks
from otsolve.api.command import command
from otsolve.counting.samples import Sample, SampleMethod, draw_sample
from otsolve.formats.loading import LoadOptions, Source, load
from otsolve.logic.analyses import AnalysisSearch
from otsolve.utils.options import AtLeastOne, Whole, option, refuse_options


@command
def sample(
    source: Source,
    n: Whole = 1,
    *,
    method: SampleMethod | None = None,
    burn_in: Whole | None = None,
    steps: AtLeastOne | None = None,
    seed: Whole | None = None,
    **options: Unpack[LoadOptions],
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
    seed : int, optional
        Makes the sample repeatable.

    Returns
    -------
    Sample
        At a limit, it has the rankings drawn so far.

    Examples
    --------
    >>> sample(["WLe", "eWL"], 2).rankings
    (('C1', 'C2', 'C3'), ('C1', 'C2', 'C3'))

    References
    ----------
    Riggle (2010), "Sampling Rankings", (19) and (20).
    """
    if method != "walk":
        refuse_options(f"needs {option('method', 'walk')}", burn_in=burn_in, steps=steps)
    problem, rng = load(source, **options), np.random.default_rng(seed)
    result = draw_sample(AnalysisSearch(problem), n, method, burn_in, steps, rng)
    return with_remarks(result, problem)
