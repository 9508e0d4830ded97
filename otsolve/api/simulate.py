"""The ``simulate`` command: count the mistakes of online learners on random target rankings."""

import os
import re
from collections.abc import Iterable
from concurrent.futures import Executor
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any, Literal, Unpack

from otsolve.answers.remarks import with_remarks
from otsolve.api.command import IMAGE_FORMATS, check_output, command
from otsolve.core.rcd import is_consistent
from otsolve.formats.files import FilePath, located
from otsolve.formats.journals import add_trials, open_journal
from otsolve.formats.loading import LoadOptions, Source, load
from otsolve.learning.learners.names import ONLINE, canonical, name_of
from otsolve.learning.learners.protocol import MakeLearner
from otsolve.learning.simulations.simulation import Simulation, run_trials
from otsolve.learning.simulations.trials import Experiment
from otsolve.learning.simulations.workers import dask_executor
from otsolve.utils.errors import InputError
from otsolve.utils.options import AtLeastOne, Whole, option

FIGURES = {
    1: ("edcd,rvl0,rvl3", "2-12"),
    2: ("edcd,rvl0,rvl1,rvl2,rvl3,rvl4", "12"),
    3: ("strata-constant,edcd,strata-error,ercs-constant,ercs-error", "2-12"),
}
"""The learners and the numbers of constraints in each of Riggle's figures."""

MAX_CONSTRAINTS = 1000


@command
def simulate(
    source: "Source | None" = None,
    *,
    learner: str | MakeLearner | Iterable[str | MakeLearner] | None = None,
    constraints: int | str | Iterable[int] | None = None,
    trials: AtLeastOne = 1000,
    tableaux: AtLeastOne | None = None,
    figure: Literal[1, 2, 3] = 1,
    output: FilePath | None = None,
    journal: FilePath | None = None,
    workers: AtLeastOne | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    seed: Whole | None = None,
    **options: Unpack[LoadOptions],
) -> Simulation:
    """Count the mistakes of online learners on random target rankings.

    Each trial draws a target and a sequence of tableaux, which all the learners see. Trials are
    seeded one by one, so no count depends on the workers or on which other learners run. Every
    target obeys ``given``, which the learners that store ERCs know.

    Parameters
    ----------
    source : path or Tableaux, optional
        Tableaux to draw from, whose marked winners play no part. Without them, each tableau is
        two candidates with random violations of 0 or 1.
    learner : name, class, or several
        As in :func:`otsolve.learn`, but for the batch learners. By default the figure's.
    constraints : int, several, or text such as ``"2-12"``
        For random tableaux. By default the figure's.
    trials : int
        The number of trials for each learner and number of constraints.
    tableaux : int, optional
        The number of tableaux in a trial. By default 100k², for k constraints.
    figure : {1, 2, 3}
        Which of Riggle's figures supplies the defaults.
    output : path, optional
        A ``.svg``, ``.png`` or ``.pdf`` file that gets :meth:`Simulation.plot`.
    journal : path, optional
        A file that keeps each trial as it finishes. Trials found there are not run again.
    workers : int, optional
        The most processes to use. There is never more than one for each core.
    executor : concurrent.futures.Executor, optional
        Runs the trials instead, and is left open.
    scheduler : str, optional
        The address of a Dask scheduler that runs them instead.
    seed : int, optional
        By default 0.

    Returns
    -------
    Simulation
        After a limit or Ctrl-C it holds the trials that had finished.

    Examples
    --------
    >>> (series,) = simulate(learner="rvl", constraints=4, trials=20).results
    >>> len(series.mistakes), 2 ** max(series.mistakes) <= 24
    (20, True)

    References
    ----------
    Riggle (2010), "Sampling Rankings", §3.5.
    """
    if sum(choice is not None for choice in (workers, executor, scheduler)) > 1:
        raise InputError(
            f"give only one of {option('workers')}, {option('scheduler')} and an executor"
        )
    if output and journal and os.path.realpath(output) == os.path.realpath(journal):
        raise InputError("the plot and the journal need different names")
    learners = _learners(learner or FIGURES[figure][0])
    problem = None if source is None else load(source, **options)
    if problem is None:
        if any(options.values()):
            raise InputError("given rankings and reading options need a file of tableaux")
        experiment = Experiment(learners, seed or 0, tableaux)
        sizes = _sizes(FIGURES[figure][1] if constraints is None else constraints)
    else:
        if not len(problem.tableaux) or not problem.constraints:
            raise InputError("there are no tableaux to draw from", file=problem.file)
        if constraints is not None:
            raise InputError("a file fixes the number of constraints; give only one of the two")
        if not is_consistent(problem.given):
            raise InputError("the given rankings contradict each other", file=problem.file)
        experiment = Experiment(learners, seed or 0, tableaux, problem.tableaux, problem.given)
        sizes = [len(problem.constraints)]
    paths = problem.data.paths if problem else ()
    check_output(output, IMAGE_FORMATS, paths)
    with nullcontext(executor) if scheduler is None else dask_executor(scheduler) as pool:
        known, record = {}, None
        if journal is not None:
            known = open_journal(journal, experiment.settings, paths)
            record, paths = partial(add_trials, journal), (*paths, located(journal))
        result = run_trials(experiment, sizes, trials, known, record, workers, pool)
    result = replace(result, paths=paths)
    if output is not None and result.results:
        result.plot(output)
        result = replace(result, output=os.fspath(output))
    return with_remarks(result, problem, uses_winners=False) if problem else result


def _learners(chosen: Any) -> dict[str, str | MakeLearner]:
    """The learners by name, from one or several classes or comma-separated names."""
    learners: dict[str, str | MakeLearner] = {}
    several = isinstance(chosen, Iterable) and not isinstance(chosen, str)
    for entry in chosen if several else [chosen]:
        parts = re.findall(r"[^,\s]+", entry) or [entry] if isinstance(entry, str) else [entry]
        for part in parts:
            learner = canonical(part, ONLINE) if isinstance(part, str) else part
            if learners.setdefault(name_of(learner), learner) != learner:
                raise InputError(f"two different learners are named {name_of(learner)!r}")
    return learners


def _sizes(constraints: int | str | Iterable[int]) -> list[int]:
    """The distinct numbers of constraints, in increasing order.

    >>> _sizes("8, 2-4")
    [2, 3, 4, 8]
    """
    text = str(constraints)
    if not isinstance(constraints, str | Integral) and isinstance(constraints, Iterable):
        text = ",".join(map(str, constraints))
    sizes: set[int] = set()
    for part in text.split(","):
        span = re.fullmatch(r"\s*(\d{1,9})(?:\s*(?:-|–|…|\.\.\.?)\s*(\d{1,9}))?\s*", part)
        if not span or not 1 <= int(span[1]) <= int(span[2] or span[1]) <= MAX_CONSTRAINTS:
            allowed = f"numbers from 1 to {MAX_CONSTRAINTS}, such as 12, 2-12 or 4,8,16"
            raise InputError(f"the constraints are {allowed}, not {constraints!r}")
        sizes.update(range(int(span[1]), int(span[2] or span[1]) + 1))
    return sorted(sizes)
