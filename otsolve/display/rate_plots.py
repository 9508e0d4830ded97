"""Plots of fitted rates: against the observed ones, and among those that grammars can reach."""

from collections.abc import Mapping, Sequence
from math import log, sqrt

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse

from otsolve.display.plotting import COLOURS, literal, new_figure
from otsolve.languages.typology_problem import TypologyProblem, possible_groups
from otsolve.utils.errors import InputError
from otsolve.variation.fits import Fit
from otsolve.variation.goodness_of_fit import Prediction
from otsolve.variation.grammar_spaces import ERCSets, PartialOrders, Strata
from otsolve.variation.reachable_rates import reachable_rates
from otsolve.weights.likelihood import Frequencies

_PANELS_ACROSS = 3
_MOST_VECTOR_POINTS = 5_000
_RADIUS = sqrt(-2 * log(1 - 0.95))
"""The radius, in standard errors, that holds 95% of a two-dimensional normal distribution."""


def plot_predicted(fits: Sequence[Fit]) -> Figure:
    """A panel for each fit, with each variant's probability against its observed rate.

    A point's area grows with the tokens of its input. A perfect fit lies on the diagonal.
    """
    panels = [(fit.title, fit.evaluation) for fit in fits if fit.evaluation and fit.goodness]
    if not panels:
        raise InputError("there is no grammar to plot, or no observed frequency")
    columns = min(len(panels), _PANELS_ACROSS)
    rows = -(-len(panels) // columns)
    side = 4.6 if len(panels) == 1 else 3.3
    with new_figure(side * columns, (side + 0.35) * rows) as figure:
        for number, (kind, evaluation) in enumerate(panels, 1):
            plot = figure.add_subplot(rows, columns, number, xlim=(-0.04, 1.04), ylim=(-0.04, 1.04))
            plot.axline((0, 0), slope=1, color=COLOURS[7], linewidth=0.8, zorder=1)
            variants = evaluation.frequencies
            tokens = variants.tokens[variants.input_of]
            heard = tokens > 0
            plot.scatter(
                variants.counts[heard] / tokens[heard],
                variants.by_outcome(evaluation.probabilities).astype(float)[heard],
                12 + 38 * np.sqrt(tokens[heard] / tokens.max()),
                COLOURS[(number - 1) % len(COLOURS)],
                alpha=0.6,
                linewidths=0,
                rasterized=heard.sum() > _MOST_VECTOR_POINTS,
            )
            title = f"{literal(kind)}\nmean error {evaluation.mean_error:.3f}"
            plot.set(aspect=1, title=title, xlabel="Observed rate", ylabel="Predicted probability")
    return figure


def plot_reach(fits: Fit | Mapping[str, Fit], axes: Sequence[tuple[str, str]] = ()) -> Figure:
    """Two variants' observed and fitted rates, over those that each kind of grammar can reach.

    This is in the manner of Riggle's figures 9 and 10.

    Parameters
    ----------
    fits : Fit or dict
        One fit, or by name the fits of dialects that have the same tableaux.
    axes : two pairs of an input and an output, optional
        By default, the last variant of each of the first two inputs that vary.

    Examples
    --------
    >>> import otsolve
    >>> plot_reach(otsolve.fit(otsolve.example("finnish"))).axes[0].get_ylabel()
    'Rate of ruotsi-a → ruotsi-i'
    """
    named = {"": fits} if isinstance(fits, Fit) else fits
    if not named or any(fit.refuted for fit in named.values()):
        raise InputError("there is no grammar to plot")
    system, *others = (TypologyProblem(fit.problem) for fit in named.values())
    if any(other.mappings != system.mappings for other in others):
        raise InputError("the fits in one plot need the same inputs and candidates")
    across, up = groups = chosen_axes(next(iter(named.values())), axes)
    size = system.given.size
    layers = [
        ("Two ERCs", ERCSets(size, 2), {"s": 5, "color": "#C4C4C4"}),
        ("Partial orders", PartialOrders(size), {"s": 7, "color": COLOURS[5]}),
        ("Strata", Strata(size), {"s": 36, "color": COLOURS[0], "marker": "^"}),
    ]
    with new_figure(7.2, 5.6) as figure:
        plot = figure.add_subplot(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
        for name, space, style in layers:
            rates, complete = reachable_rates(system, groups, space)
            label = name if complete else f"{name} (a sample)"
            plot.scatter(*rates.T, label=label, linewidths=0, **style)  # type: ignore[arg-type]
        for name, fit in named.items():
            _draw_fit(plot, name, _of_group(fit, across), _of_group(fit, up))
        plot.set_xlabel(literal(f"Rate of {system.mappings[across]}"))
        plot.set_ylabel(literal(f"Rate of {system.mappings[up]}"))
        handles, labels = plot.get_legend_handles_labels()
        by_label = dict(zip(labels, handles, strict=True))
        figure.legend(by_label.values(), by_label, loc="outside right upper", markerscale=1.3)
    return figure


def has_hidden_structure(fit: Fit) -> bool:
    """Whether some observed form has parses that differ, so that it has no one set of ERCs."""
    return bool(len(Frequencies.of(fit.problem.tableaux).hidden_inputs))


def _of_group(fit: Fit, group: int) -> Prediction:
    """The figures of a group's rows together, since the plot is of the rankings that choose it."""
    assert fit.evaluation
    variants, shares = fit.evaluation.frequencies, fit.evaluation.probabilities
    rows = variants.table.group_rows[group]
    cells = [fit.predicted[outcome] for outcome in {*variants.outcome_of[list(rows)]}]
    observed = sum(cell.observed for cell in cells)
    return cells[0]._replace(observed=observed, probability=sum(shares[row] for row in rows))


def chosen_axes(fit: Fit, axes: Sequence[tuple[str, str]] = ()) -> tuple[int, int]:
    """The two groups of candidates whose rates are plotted across and up."""
    if has_hidden_structure(fit):
        raise InputError("the rates that grammars can reach are not drawn for hidden structure")
    system = TypologyProblem(fit.problem)
    possible = set(possible_groups(system.table, system.given))
    if axes:
        if len(axes) != 2:
            raise InputError(f"a plot needs two axes, not {len(axes)}")
        if unknown := [input for input, _ in axes if input not in system.inputs]:
            raise InputError(f"there is no input {unknown[0]!r}")
        across, up = (system.group_named(system.inputs.index(i), output) for i, output in axes)
        if never := [o for o in (across, up) if o not in possible]:
            raise InputError(f"no ranking gives {system.mappings[never[0]]}, so it has no rates")
        return across, up
    observed = set(system.table.group_of[Frequencies.of(fit.problem.tableaux).observed_rows])
    spans = [[o for o in system.groups_of(i) if o in possible] for i in range(len(system.inputs))]
    attested = [[group for group in span if group in observed] for span in spans]
    varying = [s for s in attested if len(s) > 1] or [s for s in spans if len(s) > 1]
    if not varying:
        raise InputError("no input can vary, so there are no rates to plot")
    return (varying[1][-1], varying[0][-1]) if varying[1:] else (varying[0][-1], varying[0][0])


def _draw_fit(plot: Axes, name: str, across: Prediction, up: Prediction) -> None:
    cells = across, up
    fitted = float(across.probability), float(up.probability)
    plot.scatter(*fitted, 45, "black", marker="x", linewidths=1.2, label="Fitted", zorder=5)
    place = fitted
    if across.tokens and up.tokens:
        place = across.observed / across.tokens, up.observed / up.tokens
        width, height = (
            2 * _RADIUS * sqrt(rate * (1 - rate) / cell.tokens)
            for rate, cell in zip(place, cells, strict=True)
        )
        plot.scatter(*place, 28, COLOURS[1], label="Observed", zorder=4)
        if across.input != up.input and not (across.tokens % 1 or up.tokens % 1):
            plot.add_patch(Ellipse(place, width, height, fill=False, color=COLOURS[1]))
            plot.scatter([], [], 70, "none", edgecolors=COLOURS[1], label="95% region")
    backing = {"boxstyle": "round,pad=0.15", "facecolor": "white", "alpha": 0.8, "linewidth": 0}
    if name:
        plot.annotate(literal(name), place, (14, 0), textcoords="offset points", bbox=backing)
