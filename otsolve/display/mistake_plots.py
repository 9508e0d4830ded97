"""Plots of a simulation, in the manner of Riggle's figures 1 to 3."""

from collections.abc import Sequence
from itertools import cycle
from math import lgamma, log
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from otsolve.display.plotting import COLOURS, literal, new_figure
from otsolve.learning.simulations.simulation import Simulation, TrialSeries

_MARKERS = "os^DvP*X"
_OFFSET = 0.05


def plot_mistakes(simulation: Simulation) -> Figure:
    """Mean mistakes against the number of constraints, or box plots if there is just one.

    >>> import otsolve
    >>> figure = plot_mistakes(otsolve.simulate(learner="edcd", constraints="2-4", trials=5))
    >>> figure.axes[0].get_xlabel()
    'Constraints (k)'
    """
    results = simulation.results
    sizes = sorted({series.constraints for series in results})
    trials = min((series.trials for series in results), default=0)
    with new_figure() as figure:
        axes = figure.add_subplot()
        if len(sizes) == 1:
            _boxes(axes, results)
            detail = f"of {results[0].tableaux:,} tableaux at k = {sizes[0]}; diamonds are means"
        else:
            _curves(axes, results, sizes)
            detail = "at each k; bars are one standard deviation"
        axes.set_title(f"{trials:,} trials {detail}", loc="left", fontsize="medium")
        axes.set_ylabel("Mistakes")
        axes.set_ylim(bottom=0)
        axes.yaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    return figure


def _curves(axes: Axes, results: Sequence[TrialSeries], sizes: list[int]) -> None:
    learners = list(dict.fromkeys(series.learner for series in results))
    for place, (learner, marker) in enumerate(zip(learners, cycle(_MARKERS))):
        own = [series for series in results if series.learner == learner]
        shift = _OFFSET * (place - (len(learners) - 1) / 2)  # so that the bars do not overlap
        axes.errorbar(
            [series.constraints + shift for series in own],
            [series.mean for series in own],
            [series.sd for series in own],
            label=literal(learner),
            marker=marker,
            markersize=4,
            elinewidth=0.7,
        )
    guide: dict[str, Any] = {"color": "0.45", "linewidth": 1.0, "zorder": 1}
    axes.plot(sizes, [k * log(k) for k in sizes], "--", label="k ln k", **guide)
    axes.plot(sizes, [lgamma(k + 1) for k in sizes], ":", label="ln k!", **guide)
    axes.set_xlabel("Constraints (k)")
    axes.xaxis.set_major_locator(MaxNLocator(12, integer=True))
    axes.legend(loc="upper left")


def _boxes(axes: Axes, results: Sequence[TrialSeries]) -> None:
    drawn = axes.boxplot(
        [series.mistakes for series in results],
        tick_labels=[literal(series.learner) for series in results],
        patch_artist=True,
        showmeans=True,
        meanprops={"marker": "D", "markerfacecolor": "white", "markeredgecolor": "black"},
        medianprops={"color": "black"},
        flierprops={"markersize": 3, "markeredgecolor": "0.45"},
    )
    for box, colour in zip(drawn["boxes"], cycle(COLOURS)):
        box.set_facecolor((colour, 0.55))
    axes.grid(axis="x", visible=False)
    if sum(len(series.learner) for series in results) > 60:
        axes.tick_params(axis="x", labelrotation=45, labelrotation_mode="xtick")
