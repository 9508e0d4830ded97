"""Plots of r-volumes, in the manner of Riggle's figures 4 and 7."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from otsolve.display.plotting import COLOURS, literal, new_figure
from otsolve.languages.attestation import AttestedFit, Pattern
from otsolve.languages.typologies import Typology
from otsolve.utils.errors import InputError

_MOST_BARS = 20
_FEW_PATTERNS = 8
_LONGEST_LABEL = 36
_CONFIDENCE = 0.99


def plot_volumes(typology: Typology) -> Figure:
    """Attested frequencies beside r-volumes or, with none attested, the volumes by rank.

    >>> import otsolve
    >>> figure = plot_volumes(otsolve.typology(otsolve.example("rounding")))
    >>> len(figure.axes[0].get_yticklabels())
    4
    """
    if typology.comparison:
        return _against_attested(typology.comparison)
    volumes = [float(entry.volume) for entry in typology.languages or typology.inventories]
    if not volumes:
        raise InputError("there are no volumes to plot")
    with new_figure() as figure:
        axes = figure.add_subplot(xlabel=f"Rank of the {typology.by}", ylabel="r-volume")
        ranks = range(1, len(volumes) + 1)
        if len(volumes) <= _MOST_BARS:
            axes.bar(ranks, volumes)
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        else:
            axes.loglog(ranks, volumes)
        among = f"of {'' if typology.exact else 'at least '}{typology.count:,}"
        among = among if typology.largest_proved else "found"
        whole = len(volumes) == typology.count and not typology.stopped
        axes.set_title(
            f"All {len(volumes):,}" if whole else f"The largest {len(volumes):,} {among}"
        )
    return figure


def _against_attested(comparison: AttestedFit) -> Figure:
    patterns = comparison.patterns
    tokens = sum(pattern.attested for pattern in patterns)
    title = f"KL divergence {comparison.divergence:.3f} bits".replace("inf bits", "infinite")
    if comparison.correlation is not None:
        title += f", r = {comparison.correlation:.2f}"
    panels = {"": patterns}
    if len(patterns) > _FEW_PATTERNS:
        largest = sorted(patterns, key=lambda pattern: -pattern.volume)
        panels = {
            "Most attested": tuple(p for p in patterns[:_MOST_BARS] if p.attested),
            "Largest by r-volume": tuple(p for p in largest[:_MOST_BARS] if p.volume),
        }
    bars = max(map(len, panels.values()))
    with new_figure(6.5 * len(panels), 2.2 + 0.3 * bars) as figure:
        grid = figure.subplots(1, len(panels), sharex=True, squeeze=False)[0]
        for axes, (name, shown) in zip(grid, panels.items(), strict=True):
            _paired_bars(axes, shown, tokens)
            axes.set(title=name, ylim=(bars - 0.5, -0.5))
        figure.suptitle(title)
        figure.legend(*grid[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def _paired_bars(axes: Axes, patterns: Sequence[Pattern], tokens: float) -> None:
    places = np.arange(len(patterns))
    shares = np.array([pattern.attested / tokens for pattern in patterns])
    axes.barh(places - 0.2, shares, 0.4, color=COLOURS[0], label="Attested")
    volumes = [float(pattern.volume) for pattern in patterns]
    axes.barh(places + 0.2, volumes, 0.4, color=COLOURS[4], label="r-volume")
    if all(pattern.attested % 1 == 0 for pattern in patterns):  # Proportions have no sample size.
        spread = NormalDist().inv_cdf((1 + _CONFIDENCE) / 2) ** 2 / tokens
        centres = (shares + spread / 2) / (1 + spread)
        margins = np.sqrt(spread * shares * (1 - shares) + spread**2 / 4) / (1 + spread)
        label = f"{_CONFIDENCE:.0%} Wilson interval"
        axes.hlines(places - 0.2, centres - margins, centres + margins, "black", lw=1, label=label)
    axes.set_yticks(places, [literal(_shortened(pattern.name)) for pattern in patterns])
    axes.set_xlabel("Share")
    axes.grid(axis="y", visible=False)


def _shortened(name: str) -> str:
    half = _LONGEST_LABEL // 2
    return name if len(name) <= _LONGEST_LABEL else f"{name[:half]}…{name[-half:]}"
