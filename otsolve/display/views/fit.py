"""A sampling grammar, and observed against predicted frequencies."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isfinite
from typing import TYPE_CHECKING

from otsolve.api.fit import Fit
from otsolve.display.blocks import Block, Facts, Table, describe
from otsolve.display.views.data import comparative_tableau, strata_table
from otsolve.display.views.inconsistency import inconsistency_blocks
from otsolve.display.views.shares import rankings_text, share_text
from otsolve.formats.files import FilePath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TITLES = {
    "categorical": "the ERCs of the inputs that do not vary",
    "given": "the given rankings",
    "rankings": "the listed rankings",
    "strata": "strata",
    "partial": "a partial order",
}
_MOST_ROWS = 120


@describe.register
def _(fit: Fit) -> Iterator[Block]:
    if fit.inconsistency:
        yield from inconsistency_blocks(fit.inconsistency)
        return
    yield Facts(list(_facts(fit)))
    if fit.strata:
        yield strata_table(fit.strata)
    elif fit.ercs:
        numbered = (replace(row, origin=str(n)) for n, row in enumerate(fit.ercs, 1))
        yield comparative_tableau(fit.ercs.with_rows(numbered))
    elif fit.ercs is not None:
        yield "The grammar leaves every constraint free."

    cells = [cell for cell in fit.predicted if cell.observed or cell.probability]
    variants = Counter(cell.input for cell in cells)
    rows = [
        [
            cell.input,
            cell.output,
            share_text(cell.probability),
            *(
                [
                    f"{cell.observed / cell.tokens:.3f}",
                    f"{cell.observed:.10g}",
                    f"{cell.expected:.1f}",
                ]
                if cell.tokens
                else [""] * 3
            ),
        ]
        for cell in cells
        if variants[cell.input] > 1
    ]
    header = ["Input", "Output", "Probability", "Rate", "Observed", "Expected"]
    width = len(header) if fit.goodness else 3
    if rows:
        yield Table(header[:width], [row[:width] for row in rows[:_MOST_ROWS]], labels=2)
    if len(rows) > _MOST_ROWS:
        yield f"The other {len(rows) - _MOST_ROWS:,} variants are in the JSON."
    if fixed := list(variants.values()).count(1):
        yield f"Inputs with one output, as observed or unobserved: {fixed:,}."


def check_plot(fit: Fit, path: FilePath, axes: Sequence[tuple[str, str]]) -> None:
    """Refuse a bad name or bad axes for a plot, before any long work."""
    from otsolve.display import plotting, rate_plots

    plotting.image_format(path)
    rate_plots.chosen_axes(fit.system, axes)


def plot(fit: Fit, path: FilePath | None, axes: Sequence[tuple[str, str]]) -> "Figure":
    from otsolve.display import plotting, rate_plots

    figure = rate_plots.plot_reach(fit, axes)
    if path is not None:
        plotting.save(figure, path, fit.system.problem.data.paths)
    return figure


def _facts(fit: Fit) -> Iterator[tuple[str, object]]:
    yield "Grammar", _TITLES.get(fit.kind) or f"ERCs, at most {fit.kind.partition(':')[2]}"
    if fit.proved_best is not None:
        verdict = "proved best" if fit.proved_best else "the best found, not proved best"
        yield "Search", f"{verdict}; {fit.tried:,} grammars tried"
    yield "Rankings", rankings_text(fit.rankings)
    if goodness := fit.goodness:
        if isfinite(goodness.chi_square):
            freedom = f"df = {goodness.degrees_of_freedom}, p = {goodness.p_value:.3g}"
            yield "χ²", f"{goodness.chi_square:,.3f} ({freedom})"
        else:
            tokens = sum(cell.observed for cell in fit.predicted if not cell.probability)
            yield "χ²", f"infinite: the grammar never gives {tokens:.10g} of the observed tokens"
        if goodness.r_squared is not None:
            yield "R²", f"{goodness.r_squared:.4f}"
