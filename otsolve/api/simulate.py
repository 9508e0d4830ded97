"""How many mistakes learners make on random targets: the experiments of Riggle's §3.5."""

import hashlib
import re
import statistics
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from numbers import Integral
from typing import Any, ClassVar, NamedTuple

from otsolve.core.errors import InputError, Stop, Stopped
from otsolve.core.limits import checkpoint, cores, limits
from otsolve.core.problems import Problem
from otsolve.core.rcd import is_consistent
from otsolve.core.results import Result
from otsolve.formats.files import FilePath
from otsolve.formats.loading import Given, Source, load
from otsolve.learning.journal import Journal, Trial
from otsolve.learning.names import ONLINE, canonical, name_of
from otsolve.learning.protocol import MakeLearner
from otsolve.learning.trials import Experiment, Task
from otsolve.learning.workers import dask_executor, on_cores, on_executor

FIGURES = {
    1: ("edcd,rvl0,rvl3", "2-12"),
    2: ("edcd,rvl0,rvl1,rvl2,rvl3,rvl4", "12"),
    3: ("strata-constant,edcd,strata-error,ercs-constant,ercs-error", "2-12"),
}
"""The learners and the numbers of constraints in each of Riggle's figures."""

MOST_CONSTRAINTS = 1000


class Series(NamedTuple):
    """The finished trials of one learner at one number of constraints."""

    learner: str
    constraints: int
    tableaux: int
    mistakes: tuple[int, ...]

    @property
    def mean(self) -> float:
        return statistics.fmean(self.mistakes)

    @property
    def sd(self) -> float:
        """The sample standard deviation, or 0 for a single trial."""
        return statistics.stdev(self.mistakes) if len(self.mistakes) > 1 else 0.0


@dataclass(frozen=True, kw_only=True)
class Simulation(Result):
    """The answer of :func:`otsolve.simulate`."""

    view: ClassVar[str] = "simulate"

    results: tuple[Series, ...]
    trials: int
    """How many were asked for in each series."""
    seed: int
    random_tableaux: bool
    plot: str | None = None
    """The file that the command line drew the results in."""

    def _json_fields(self) -> dict[str, Any]:
        results = [
            {**series._asdict(), "trials": len(series.mistakes)}
            | {"mean": series.mean, "sd": series.sd, "mistakes": list(series.mistakes)}
            for series in self.results
        ]
        return {"results": results, "trials": self.trials, "seed": self.seed}


def simulate(
    source: "Source | None" = None,
    *,
    learner: str | MakeLearner | Iterable[str | MakeLearner] | None = None,
    constraints: int | str | Iterable[int] | None = None,
    trials: int = 1000,
    tableaux: int | None = None,
    figure: int = 1,
    given: Given = None,
    journal: FilePath | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    seed: int | None = None,
) -> Simulation:
    """Count the mistakes of online learners on random target rankings.

    Each trial draws a target and a sequence of tableaux, which all the learners see. Trials are
    seeded one by one, so no count depends on the workers or on which other learners run.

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
    tableaux : int, optional
        How many each trial shows. By default 100k².
    figure : {1, 2, 3}
        Which of Riggle's figures supplies the defaults.
    given : optional
        With ``source``, rankings that every target obeys and learners that store ERCs know.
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
    if figure not in FIGURES:
        raise InputError(f"the figures are 1, 2 and 3, not {figure!r}")
    for name, number in (("trials", trials), ("tableaux", tableaux), ("workers", workers)):
        if number is not None and number < 1:
            raise InputError(f"the number of {name} must be 1 or more, not {number}")
    if sum(choice is not None for choice in (workers, executor, scheduler)) > 1:
        raise InputError("give only one of workers, an executor and a scheduler")
    learners = _learners(learner or FIGURES[figure][0])
    seed = seed or 0
    with limits(time_limit, memory_limit), ExitStack() as stack:
        if source is None:
            if given:
                raise InputError("given rankings need a file of tableaux")
            problem, experiment = None, Experiment(learners, seed, tableaux)
            sizes = _sizes(FIGURES[figure][1] if constraints is None else constraints)
        else:
            problem = _checked(load(source, given=given), constraints)
            experiment = Experiment(learners, seed, tableaux, problem.tableaux, problem.given)
            sizes = [len(problem.constraints)]
        if scheduler is not None:
            executor = stack.enter_context(dask_executor(scheduler))
        settings = {"seed": seed, "tableaux": tableaux, "data": problem and _fingerprint(problem)}
        kept = Journal(journal, settings, problem.data.paths if problem else ())
        tasks, count = _tasks(list(learners), sizes, trials, kept), trials * len(sizes)
        if executor is None:
            finished = on_cores(min(workers or cores(), cores()), experiment.run, tasks, count)
        else:
            finished = on_executor(executor, experiment.run, tasks, count)
        done = sum(len(series.mistakes) for series in _series(experiment, sizes, trials, kept))
        stack.enter_context(closing(finished))
        stopped = _collect(finished, kept, count * len(learners) - done)
    return Simulation(
        results=tuple(_series(experiment, sizes, trials, kept)),
        trials=trials,
        seed=seed,
        random_tableaux=problem is None,
        notes=problem.data.notes if problem else (),
        stopped=stopped,
    )


def _learners(chosen: Any) -> dict[str, str | MakeLearner]:
    learners: dict[str, str | MakeLearner] = {}
    for entry in (
        chosen if isinstance(chosen, Iterable) and not isinstance(chosen, str) else [chosen]
    ):
        parts = re.findall(r"[^,\s]+", entry) or [entry] if isinstance(entry, str) else [entry]
        for part in parts:
            learner = canonical(part, ONLINE) if isinstance(part, str) else part
            if learners.setdefault(name_of(learner), learner) != learner:
                raise InputError(f"two different learners are named {name_of(learner)!r}")
    return learners


def _sizes(constraints: int | str | Iterable[int]) -> list[int]:
    """Numbers of constraints, each once and rising.

    >>> _sizes("8, 2-4")
    [2, 3, 4, 8]
    """
    fault = InputError(
        f"the constraints are numbers from 1 to {MOST_CONSTRAINTS}, such as 12, 2-12 or 4,8,16, "
        f"not {constraints!r}"
    )
    text = str(constraints)
    if not isinstance(constraints, str | Integral) and isinstance(constraints, Iterable):
        text = ",".join(map(str, constraints))
    sizes: set[int] = set()
    for part in text.split(","):
        span = re.fullmatch(r"\s*(\d{1,9})(?:\s*(?:-|–|…|\.\.\.?)\s*(\d{1,9}))?\s*", part)
        if not span or not 1 <= int(span[1]) <= int(span[2] or span[1]) <= MOST_CONSTRAINTS:
            raise fault
        sizes.update(range(int(span[1]), int(span[2] or span[1]) + 1))
    return sorted(sizes)


def _checked(problem: Problem, constraints: object) -> Problem:
    if not len(problem.tableaux) or not problem.constraints:
        raise InputError("there are no tableaux to draw from", file=problem.file)
    if constraints is not None:
        raise InputError("a file fixes the number of constraints, so give only one of the two")
    if not is_consistent(problem.given):
        raise InputError("the given rankings contradict each other", file=problem.file)
    return problem


def _fingerprint(problem: Problem) -> str:
    marks = [tableau.violations.tolist() for tableau in problem.tableaux]
    return hashlib.sha256(repr((marks, problem.given.texts)).encode()).hexdigest()[:16]


def _tasks(names: list[str], sizes: list[int], trials: int, kept: Journal) -> Iterator[Task]:
    """The missing trials, with the sizes interleaved so that a sweep cut short has them all."""
    for number in range(trials):
        for size in sizes:
            if missing := tuple(n for n in names if Trial(n, size, number) not in kept.mistakes):
                yield Task(size, number, missing)


def _collect(finished: Iterator[dict[Trial, int]], kept: Journal, left: int) -> Stop | None:
    """Keep the trials as they come, and return why they ended early, if they did."""
    try:
        for trials in finished:
            kept.add(trials)
            if left := left - len(trials):
                checkpoint(f"{left:,} runs to go")
    except Stopped as stop:
        return stop.reason
    except KeyboardInterrupt:
        return Stop.INTERRUPT
    return None


def _series(
    experiment: Experiment, sizes: list[int], trials: int, kept: Journal
) -> Iterator[Series]:
    counts: dict[tuple[str, int], list[int]] = {
        (name, size): [] for name in experiment.learners for size in sizes
    }
    for (name, size, number), mistakes in sorted(kept.mistakes.items()):
        if (name, size) in counts and number < trials:
            counts[name, size].append(mistakes)
    for (name, size), found in counts.items():
        if found:
            yield Series(name, size, experiment.length(size), tuple(found))
