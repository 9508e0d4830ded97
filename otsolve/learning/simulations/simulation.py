"""Run all the trials of an experiment, and gather each learner's counts of mistakes."""

import os
import statistics
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field
from itertools import product
from typing import TYPE_CHECKING, Any, ClassVar

from otsolve.answers.results import Result
from otsolve.learning.simulations.trials import Experiment, Task, Trial
from otsolve.learning.simulations.workers import on_cores, on_executor
from otsolve.runtime.limits import checkpoint, cores
from otsolve.utils.displayed import dataframe
from otsolve.utils.errors import Stop, Stopped
from otsolve.utils.records import Record

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class TrialSeries(Record):
    """The finished trials of one learner at one number of constraints."""

    json_fields = "learner constraints tableaux mistakes trials mean sd"

    learner: str
    """The learner's name."""
    constraints: int
    """The number of constraints."""
    tableaux: int
    """The number of tableaux in each trial."""
    mistakes: tuple[int, ...]
    """The number of mistakes in each trial."""

    @property
    def trials(self) -> int:
        """The number of finished trials."""
        return len(self.mistakes)

    @property
    def mean(self) -> float:
        """The mean number of mistakes."""
        return statistics.fmean(self.mistakes)

    @property
    def sd(self) -> float:
        """The sample standard deviation, or 0 for a single trial."""
        return statistics.stdev(self.mistakes) if self.trials > 1 else 0.0


@dataclass(frozen=True, kw_only=True)
class Simulation(Result):
    """The answer of :func:`otsolve.simulate`."""

    view: ClassVar[str] = "simulate"
    json_fields = "results trials seed"

    results: tuple[TrialSeries, ...]
    """One series for each learner and number of constraints."""
    trials: int
    """How many trials were asked for in each series."""
    seed: int
    """The seed from which every trial's seed was derived."""
    random_tableaux: bool
    """Whether the tableaux were random, and not drawn from a source."""
    paths: tuple[str, ...] = field(default=(), compare=False)
    """The data's files and the journal, which a plot never replaces."""
    output: str | None = None
    """The file in which the plot was saved."""

    @property
    def proved(self) -> bool:
        """Always False, since means over random trials are estimates."""
        return False

    def to_dataframe(self) -> Any:
        """A pandas table with a row for each finished trial."""
        rows = [(s.learner, s.constraints, s.tableaux, n) for s in self.results for n in s.mistakes]
        return dataframe(rows, ["learner", "constraints", "tableaux", "mistakes"])

    def plot(self, output: str | os.PathLike[str] | None = None) -> "Figure":
        """Plot the mistakes, and save the plot if ``output`` names an SVG, PNG or PDF file."""
        return self._call_view("plot", output)


def run_trials(
    experiment: Experiment,
    sizes: list[int],
    trials: int,
    known: Mapping[Trial, int],
    record: Callable[[Mapping[Trial, int]], None] | None,
    workers: int | None,
    executor: Executor | None,
) -> Simulation:
    """Run ``trials`` trials at each number of constraints, except those already ``known``.

    ``record`` is given the mistakes of trials as they finish. A limit or Ctrl-C ends the run, and
    the result then holds the trials that had finished.
    """
    done = dict(known)

    def tasks() -> Iterator[Task]:
        # Sizes vary fastest, so that a run that stops early has some trials of every size.
        for number in range(trials):
            for size in sizes:
                trial = (Trial(name, size, number) for name in experiment.learners)
                if missing := tuple(each.learner for each in trial if each not in done):
                    yield Task(size, number, missing)

    def series() -> tuple[TrialSeries, ...]:
        counts: dict[tuple[str, int], list[int]]
        counts = {key: [] for key in product(experiment.learners, sizes)}
        for (name, size, number), mistakes in sorted(done.items()):
            if (name, size) in counts and number < trials:
                counts[name, size].append(mistakes)
        return tuple(
            TrialSeries(name, size, experiment.length(size), tuple(found))
            for (name, size), found in counts.items()
            if found
        )

    count = trials * len(sizes)
    left = count * len(experiment.learners) - sum(each.trials for each in series())
    if executor is None:
        results = on_cores(min(workers or cores(), cores()), experiment.run, tasks(), count)
    else:
        results = on_executor(executor, experiment.run, tasks(), count)
    stop = None
    try:
        with closing(results):
            for finished in results:
                done |= finished
                if record:
                    record(finished)
                if left := left - len(finished):
                    checkpoint(f"{left:,} runs to go")
    except (Stopped, KeyboardInterrupt) as error:
        stop = error if isinstance(error, Stopped) else Stopped(Stop.INTERRUPT)
    return Simulation(
        results=series(),
        trials=trials,
        seed=experiment.seed,
        random_tableaux=experiment.data is None,
        stopped=stop.reason if stop else None,
        notes=(f"Gave up: {stop}.",) if stop and stop.reason is Stop.GAVE_UP else (),
    )
