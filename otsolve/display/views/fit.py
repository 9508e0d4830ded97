"""A sampling grammar, and observed against predicted frequencies."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import isfinite
from typing import Any

from otsolve.api.fit import Fit
from otsolve.display.blocks import Block, Facts, Table
from otsolve.display.views.data import numbered_tableau, strata_table, the_rest
from otsolve.display.views.inconsistency import describe_if_consistent
from otsolve.display.views.shares import rankings_text, share_text
from otsolve.formats.files import FilePath
from otsolve.variation.goodness_of_fit import Prediction

_TITLES = {
    "categorical": "the ERCs of the inputs that do not vary",
    "given": "the given rankings",
    "rankings": "the listed rankings",
    "strata": "strata",
    "partial": "a partial order",
}
_MOST_ROWS = 120


@describe_if_consistent
def _(fit: Fit) -> Iterator[Block]:
    yield Facts(list(_facts(fit)))
    if fit.strata:
        yield strata_table(fit.strata)
    elif fit.ercs:
        yield numbered_tableau(fit.ercs)
    elif fit.ercs is not None:
        yield "The grammar leaves every constraint free."

    cells = [cell for cell in fit.predicted if cell.observed or cell.probability]
    variants = Counter(cell.input for cell in cells)
    rows = [_row(cell) for cell in cells if variants[cell.input] > 1]
    header = ["Input", "Output", "Probability", "Rate", "Observed", "Expected"]
    width = len(header) if fit.goodness else 3
    if rows:
        yield Table(header[:width], [row[:width] for row in rows[:_MOST_ROWS]], labels=2)
    yield from the_rest(rows, _MOST_ROWS)
    if fixed := list(variants.values()).count(1):
        yield f"Inputs with one output, as observed or unobserved: {fixed:,}."


def _row(cell: Prediction) -> list[str]:
    row = [cell.input, cell.output, share_text(cell.probability)]
    if not cell.tokens:
        return [*row, "", "", ""]
    rate = cell.observed / cell.tokens
    return [*row, f"{rate:.3f}", f"{cell.observed:.10g}", f"{cell.expected:.1f}"]


def check_axes(fit: Fit, axes: Sequence[tuple[str, str]]) -> None:
    """Refuse bad axes for a plot, before any long work."""
    from otsolve.display import rate_plots

    rate_plots.chosen_axes(fit.system, axes)


def plot(fit: Fit, path: FilePath | None, axes: Sequence[tuple[str, str]]) -> Any:
    from otsolve.display import plotting, rate_plots  # matplotlib is slow to import.

    return plotting.saved(rate_plots.plot_reach(fit, axes), path, fit.system.problem.data.paths)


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
