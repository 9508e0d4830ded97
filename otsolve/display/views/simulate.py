"""Display the result of ``simulate``: a table or plot of each learner's mistakes."""

from typing import Any

from otsolve.display.blocks import Blocks, Facts, Table, describe
from otsolve.formats.files import FilePath
from otsolve.learning.simulations.simulation import Simulation


@describe.register
def _(simulation: Simulation) -> Blocks:
    results = simulation.results
    if not results:
        yield "No trial finished."
        return
    counts = sorted({series.trials for series in results})
    trials = f"{counts[0]:,}" + f" to {counts[-1]:,}" * (len(counts) > 1)
    if counts != [simulation.trials]:
        trials += f" of {simulation.trials:,}"
    drawn = "random binary tableaux" if simulation.random_tableaux else "tableaux from the file"
    caption = f"Mistakes on {drawn}: mean ± sd of {trials} trials, seed {simulation.seed}"
    learners = list(dict.fromkeys(series.learner for series in results))
    cells = {(s.constraints, s.learner): f"{s.mean:.2f} ± {s.sd:.2f}" for s in results}
    rows = [
        [size, f"{length:,}", *(cells.get((size, learner), "") for learner in learners)]
        for size, length in sorted({(series.constraints, series.tableaux) for series in results})
    ]
    yield Table(["Constraints", "Tableaux", *learners], rows, labels=2, caption=caption)
    if simulation.output:
        yield Facts({"Wrote": simulation.output})


def plot(simulation: Simulation, path: FilePath | None) -> Any:
    from otsolve.display import mistake_plots, plotting  # matplotlib is slow to import.

    return plotting.saved(mistake_plots.plot_mistakes(simulation), path, simulation.paths)
