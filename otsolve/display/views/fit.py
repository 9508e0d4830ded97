"""A fitted grammar with its observed and predicted frequencies, and a comparison of several."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import islice
from math import inf, isfinite
from typing import Any

from otsolve.display.blocks import Blocks, FactPairs, Facts, Heading, Table, describe
from otsolve.display.views.data import first_rows, numbered_tableau, strata_table
from otsolve.display.views.inconsistency import describe_if_consistent
from otsolve.display.views.wording import counted, rankings_text, share_text
from otsolve.formats.files import FilePath
from otsolve.theories.maxent import MaxEntFit
from otsolve.theories.sampling import SamplingFit
from otsolve.theories.stochastic import StochasticFit
from otsolve.utils.errors import InputError
from otsolve.utils.messages import listed
from otsolve.utils.options import option
from otsolve.variation.fits import Fit, FitComparison
from otsolve.variation.goodness_of_fit import Evaluation, Prediction

_TITLES = {
    "categorical": "the ERCs of the inputs that do not vary",
    "given": "the given rankings",
    "rankings": "the listed rankings",
    "strata": "strata",
    "partial": "a partial order",
}
_HEADER = ["Input", "Output", "Probability", "Rate", "Observed", "Expected"]
_MOST_ROWS = 120
_LEAST_SHOWN = 0.00005


@describe_if_consistent
def _(fit: Fit) -> Blocks:
    search = None if fit.proved_best is None else _search(fit)
    yield Facts([("Grammar", fit.title), ("Search", search), *_likelihood_facts(fit)])
    if fit.grammar and (values := fit.grammar.constraint_values()):
        columns = ([f"{number:.6g}" for number in own] for own in values.values())
        rows = zip(fit.constraints, *columns, strict=True)
        yield Table(["Constraint", *values], list(map(list, rows)))
    yield from _details(fit)


@describe_if_consistent
def _(fit: SamplingFit) -> Blocks:
    yield Facts([*_sampling_facts(fit), *_validation_facts(fit)])
    if fit.strata:
        yield strata_table(fit.strata)
    elif fit.ercs:
        yield numbered_tableau(fit.ercs)
    elif fit.ercs is not None:
        yield "The grammar leaves every constraint free."
    elif fit.kind == "categorical":
        yield "Those forms have several analyses, and the grammar has the rankings of them all."

    cells = [cell for cell in fit.predicted if cell.observed or cell.probability]
    variants = Counter(cell.input for cell in cells)
    varying = [cell for cell in cells if variants[cell.input] > 1]
    yield from first_rows(_table(varying, fit.goodness is not None), _MOST_ROWS)
    if fixed := list(variants.values()).count(1):
        yield f"Inputs with one output, as observed or unobserved: {fixed:,}."
    yield from _prediction(fit)


@describe.register
def _(fit: MaxEntFit) -> Blocks:
    maximum = "maximum" if fit.attained else "supremum"
    verdict = f"proved {maximum}" if fit.proved_best else f"not proved to be the {maximum}"
    likelihood = _number(fit.log_likelihood, 6)
    facts = {
        "Grammar": f"MaxEnt, with weights {'of either sign' if fit.negative else 'from 0 up'}",
        "Log-likelihood": likelihood if fit.prior else f"{likelihood} ({verdict})",
        "With the prior": fit.prior and f"{_number(fit.objective, 6)} ({verdict})",
    }
    yield Facts([*facts.items(), *_criteria(fit), *_validation_facts(fit)])
    yield _weight_table(fit)
    if not fit.attained:
        candidates = listed(f"{input} → {output}" for input, output in fit.vanishing)
        yield (
            f"No finite weights are best. The fit keeps improving as those of "
            f"{listed(fit.diverging, 12)} go to infinity, which takes all probability from "
            f"{candidates}. The weights shown come within rounding of that limit; a prior "
            f"({option('sigma')}) gives finite ones."
        )
    if fit.unidentified:
        others = "have the same likelihood, and these are one choice"
        if fit.prior:
            others = "fit as well or better, and the prior chooses among them"
        names = listed(fit.unidentified, 12)
        yield f"The data do not identify the weights of {names}: other values {others}."
    yield from _details(fit)


@describe.register
def _(fit: StochasticFit) -> Blocks:
    search = f"{counted(fit.climbs, 'starting point')}, not proved best"
    grammar = f"Stochastic OT, with noise {fit.noise:g}"
    yield Facts([("Grammar", grammar), ("Search", search), *_likelihood_facts(fit)])
    values = sorted(fit.values.items(), key=lambda item: -item[1])
    yield Table(["Constraint", "Ranking value"], [[name, f"{v:.3f}"] for name, v in values])
    if fit.diverging:
        yield (
            f"No finite values are best. The fit keeps improving as {listed(fit.diverging, 12)} "
            "rise, so their strata are set 20 apart, where noise no longer reverses them."
        )
    if fit.log_likelihood == -inf:
        never = (cell for cell in fit.predicted if cell.observed and not cell.probability)
        forms = listed(f"{cell.input} → {cell.output}" for cell in never)
        yield f"No ranking gives {forms}, so the values are fitted to the other forms."
    yield from _details(fit)


@describe.register
def _(comparison: FitComparison) -> Blocks:
    rows = [_comparison_row(fit) for fit in comparison.fits]
    fullest = max(rows, key=len)
    header = list(fullest)
    yield Table(header, [[row.get(title, "") for title in header] for row in rows])
    verdicts = []
    for name in "aic", "bic":
        scores = {fit.kind: getattr(fit, name) for fit in comparison.fits if fit.evaluation}
        if (least := min((s for s in scores.values() if s is not None), default=inf)) < inf:
            kinds = [kind for kind, score in scores.items() if round(score - least, 6) == 0]
            verdicts.append(f"Least {name.upper()}: {', '.join(kinds)}.")
    if verdicts:
        yield " ".join(verdicts)
    for fit in comparison.fits:
        yield from _tests(fit)
    for fit in comparison.fits:
        yield from _prediction(fit, f" under {fit.kind}")


def _comparison_row(fit: Fit) -> dict[str, object]:
    if fit.refuted:
        return {"Grammar": fit.kind, "Log-likelihood": "no ranking fits"}
    row = {
        "Grammar": fit.kind,
        "Log-likelihood": _number(fit.log_likelihood, 3),
        "Parameters": fit.parameters,
        "AIC": _number(fit.aic, 2),
        "BIC": _number(fit.bic, 2),
        "Mean error": _number(fit.mean_error, 4),
    }
    if validation := fit.cross_validation:
        row["Held out"] = _number(validation.log_likelihood, 3)
    if fit.prediction and fit.prediction.log_likelihood is not None:
        row["Other file"] = _number(fit.prediction.log_likelihood, 3)
    return row | {"Search": _search(fit)}


def _search(fit: Fit) -> str:
    verdict = {True: "proved", False: "not proved", None: "none"}[fit.proved_best]
    return ", ".join([verdict, *fit.qualifiers])


def _number(number: float | None, places: int) -> str:
    if number is None:
        return ""
    if not isfinite(number):
        return "∞" if number > 0 else "-∞"
    return f"{number:z,.{places}f}" if abs(number) < 1e15 else f"{number:.6g}"


def _likelihood(evaluation: Evaluation) -> str:
    if evaluation.log_likelihood == -inf:
        return "-∞ (some observed form has no chance)"
    return _number(evaluation.log_likelihood, 6)


def _likelihood_facts(fit: Fit) -> FactPairs:
    if fit.evaluation:
        yield from [("Log-likelihood", _likelihood(fit.evaluation)), *_criteria(fit)]
    yield from _validation_facts(fit)


def _criteria(fit: Fit) -> FactPairs:
    parameters = counted(fit.parameters, "parameter")
    yield "AIC, BIC", f"{_number(fit.aic, 2)}, {_number(fit.bic, 2)} ({parameters})"
    yield "Mean error", _number(fit.mean_error, 4)


def _validation_facts(fit: Fit) -> FactPairs:
    if each := fit.cross_validation:
        how = f"log-likelihood over {each.folds} folds of the {each.unit}"
        yield "Held out", f"{_number(each.log_likelihood, 3)} ({how})"


def _sampling_facts(fit: SamplingFit) -> FactPairs:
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


def _weight_table(fit: MaxEntFit) -> Table:
    def short(number: float) -> str:
        return f"{number:.4f}" if not number or 0.1 <= abs(number) < 1e6 else f"{number:#.4g}"

    rows = []
    for name, weight in fit.weights.items():
        if (error := fit.standard_errors[name]) is not None:
            text = short(error)
        elif name in fit.diverging:
            text = "diverges"
        else:
            text = "held at 0" * (not weight)
            if name in fit.unidentified and not (text and fit.prior):
                text = "not identified"
        rows.append([name, short(weight), text])
    if fit.prior:
        for row, mu, sigma in zip(rows, *fit.prior, strict=True):
            row += [f"{mu:g}", f"{sigma:g}"] if sigma < inf else ["", ""]
    return Table(["Constraint", "Weight", "Standard error", "μ", "σ"][: len(rows[0])], rows)


def _details(fit: Fit) -> Blocks:
    yield from _tests(fit)
    if fit.evaluation and not fit.prediction:
        yield from _likely_variants(fit.evaluation)
    yield from _prediction(fit)


def _tests(fit: Fit) -> Blocks:
    rows = [
        [name, _number(likelihood, 3), _number(chi_square, 3), f"{p_value:.3g}"]
        for name, likelihood, chi_square, p_value, _ in fit.dropped
    ]
    if rows:
        unproved = "; fits not proved best" * (not all(test.proved for test in fit.dropped))
        sides = ", one-sided" * fit.is_one_sided
        caption = f"Likelihood-ratio tests for {fit.test_title} (df = 1{sides}{unproved}):"
        yield Table(["Without", "Log-likelihood", "χ²", "p"], rows, caption=caption)


def _prediction(fit: Fit, under: str = "") -> Blocks:
    if other := fit.prediction:
        yield Heading(f"Predictions for {other.tableaux.file or 'the other tableaux'}{under}")
        if other.log_likelihood is not None:
            error = _number(other.mean_error, 4)
            yield Facts([("Log-likelihood", _likelihood(other)), ("Mean error", error)])
        yield from _likely_variants(other)


def _likely_variants(evaluation: Evaluation) -> Blocks:
    """The first variants that are observed, or whose probability does not print as 0."""
    likely = (cell for cell in evaluation if cell.observed or cell.probability >= _LEAST_SHOWN)
    cells = list(islice(likely, _MOST_ROWS))
    yield _table(cells, evaluation.log_likelihood is not None)
    if rest := len(evaluation.frequencies.counts) - len(cells):
        yield f"The JSON has {counted(rest, 'more candidate')}."


def _table(cells: Sequence[Prediction], has_tokens: bool) -> Table:
    width = len(_HEADER) if has_tokens else 3
    return Table(_HEADER[:width], [_row(cell)[:width] for cell in cells], labels=2)


def _row(cell: Prediction) -> list[str]:
    share = cell.probability
    text = share_text(share) if isinstance(share, Fraction) else f"{share:.4f}"
    if not cell.tokens:
        return [cell.input, cell.output, text, "", "", ""]
    counts = f"{cell.observed / cell.tokens:.3f}", f"{cell.observed:.10g}", f"{cell.expected:.1f}"
    return [cell.input, cell.output, text, *counts]


def check_plot(fit: Fit, axes: Sequence[tuple[str, str]], against_observed: bool) -> None:
    """Refuse bad axes for a plot, or data that leave nothing to plot, before any long work."""
    from otsolve.display import rate_plots  # matplotlib is slow to import.

    if not (against_observed or rate_plots.has_hidden_structure(fit)) or axes:
        rate_plots.chosen_axes(fit, axes)
    elif not fit.problem.tableaux.observations:
        raise InputError("no candidate has a frequency to plot", file=fit.problem.file)


def plot_reach(fit: Fit, path: FilePath | None, axes: Sequence[tuple[str, str]]) -> Any:
    from otsolve.display import plotting, rate_plots

    if rate_plots.has_hidden_structure(fit) and not axes:
        return plot(fit, path)
    return plotting.saved(rate_plots.plot_reach(fit, axes), path, fit.problem.data.paths)


def plot(result: Fit | FitComparison, path: FilePath | None) -> Any:
    from otsolve.display import plotting, rate_plots

    fits = [result] if isinstance(result, Fit) else result.fits
    return plotting.saved(rate_plots.plot_predicted(fits), path, fits[0].problem.data.paths)
