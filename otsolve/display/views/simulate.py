"""The mistakes of each learner in a simulation."""

from collections.abc import Iterator

from otsolve.api.simulate import Series, Simulation
from otsolve.display.blocks import Block, Facts, Table, describe


@describe.register
def _(simulation: Simulation) -> Iterator[Block]:
    results = simulation.results
    if not results:
        yield "No trial finished."
        return
    counts = sorted({len(series.mistakes) for series in results})
    trials = f"{counts[0]:,}" + f" to {counts[-1]:,}" * (len(counts) > 1)
    if counts != [simulation.trials]:
        trials += f" of {simulation.trials:,}"
    drawn = "random binary tableaux" if simulation.random_tableaux else "tableaux from the file"
    caption = f"Mistakes on {drawn}: mean ± sd of {trials} trials, seed {simulation.seed}"
    learners = list(dict.fromkeys(series.learner for series in results))
    cells = {(series.constraints, series.learner): _summary(series) for series in results}
    rows = [
        [size, f"{length:,}", *(cells.get((size, learner), "") for learner in learners)]
        for size, length in sorted({(series.constraints, series.tableaux) for series in results})
    ]
    yield Table(["Constraints", "Tableaux", *learners], rows, labels=2, caption=caption)
    if simulation.plot:
        yield Facts([("Wrote", simulation.plot)])


def _summary(series: Series) -> str:
    return f"{series.mean:.2f} ± {series.sd:.2f}"
