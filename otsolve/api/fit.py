"""The ``fit`` command: the grammar that explains the frequencies of variants."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from math import inf
from typing import TYPE_CHECKING, Any, Unpack

from otsolve.answers import slips
from otsolve.answers.remarks import with_remarks
from otsolve.api.outputs import IMAGE_FORMATS, check_output
from otsolve.core.candidates import CandidateSet, CandidateTable
from otsolve.core.constraints import Constraints
from otsolve.core.problems import Problem
from otsolve.core.tableaux import Tableaux
from otsolve.formats.files import FilePath, naming
from otsolve.formats.generated.system_files import is_system
from otsolve.formats.loading import Given, ReadOptions, Source, load
from otsolve.formats.reading import Opened, open_source, open_words
from otsolve.runtime.limits import limits
from otsolve.utils.bits import members
from otsolve.utils.errors import InputError, Stopped
from otsolve.utils.messages import listed
from otsolve.utils.options import check_seed, option
from otsolve.variation.fits import Fit, FitComparison, MaxEntFit, StochasticFit
from otsolve.variation.goodness_of_fit import Evaluation
from otsolve.variation.model_comparison import Folds, cross_validate, divide, ratio_tests
from otsolve.weights.maxent_weights import best_maxent
from otsolve.weights.priors import ByConstraint, Prior, prior_of
from otsolve.weights.stochastic_values import best_stochastic

if TYPE_CHECKING:
    from otsolve.variation.sampling_grammars import Rankings

_NUMERICAL = ("maxent", "stochastic")
_LAYOUT_OPTIONS = ("sign", "encoding", "column", "ignore", "overt")
_INPUT_OPTIONS = ("inputs", "words", "length")


def fit(
    source: Source,
    *,
    grammar: str | Sequence[str] | None = None,
    rankings: "Rankings | None" = None,
    mu: ByConstraint = None,
    sigma: ByConstraint = None,
    negative: bool = False,
    predict: "Source | None" = None,
    drop: str | Iterable[str] = (),
    folds: int | None = None,
    effort: float = 1,
    plot: FilePath | None = None,
    axes: Sequence[tuple[str, str]] = (),
    given: Given = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    seed: int | None = None,
    **reading: Unpack[ReadOptions],
) -> Fit | FitComparison:
    """Find a grammar that gives variants at their observed rates, or compare several kinds.

    Parameters
    ----------
    source : path or tableaux
        The frequencies are counts of tokens.
    grammar : str or list of str
        ``"maxent"`` weights or ``"stochastic"`` ranking values, by maximum likelihood. Or a
        grammar whose rankings are drawn at random: by default ``"categorical"``, the ERCs of the
        inputs that do not vary; the ``"strata"``, ``"partial"`` order or ``"ercs:N"`` with the
        least χ²; or just what is ``"given"``.
    rankings : list or dict, optional
        A set or multiset of total orders to judge, in place of ``grammar``.
    mu, sigma : float, list or dict, optional
        A Gaussian prior for MaxEnt: one number for all constraints, one for each, or some by
        name or prefix. The defaults are the file's, or else 0 and ``inf``, which is no prior.
    negative : bool
        Let MaxEnt weights go below 0.
    predict : path, tableaux or System, optional
        Other tableaux, with the same constraints, to apply the fitted grammar to. A system
        generates those of ``inputs``, ``words`` and ``length``.
    drop : str or list of str, optional
        Names or prefixes of constraints, each to be dropped in turn for a likelihood-ratio test.
    folds : int, optional
        Cross-validate with so many parts.
    effort : float
        Scales the work allowed for searching and hill-climbing.
    plot : path, optional
        A ``.svg``, ``.png`` or ``.pdf`` file that gets the result's plot.
    axes : two pairs of an input and an output, optional
        The variants to plot across and up, for a sampling grammar.
    given : ranking text, path or ERCs, optional
        Rankings that join every sampling grammar.
    time_limit, memory_limit : float, optional
        In seconds and gigabytes. At a limit, a search gives its best grammar so far.
    seed : int, optional
        For hill-climbing and for the folds, which are repeatable without one too.
    **reading
        Options of :func:`otsolve.read`.

    Returns
    -------
    Fit or FitComparison
        A :class:`SamplingFit`, :class:`MaxEntFit` or :class:`StochasticFit`; or, for two or more
        kinds of grammar, their comparison.

    Examples
    --------
    >>> import otsolve
    >>> best = fit(otsolve.example("td-tejano"), grammar="ercs:2")
    >>> round(best.chi_square, 3), best.proved
    (0.17, True)
    >>> both = fit(otsolve.example("td-tejano"), grammar=["ercs:2", "maxent"])
    >>> [each.parameters for each in both.fits]
    [1, 6]

    References
    ----------
    Riggle (2010), "Sampling Rankings", §4.4–4.7.
    """
    check_seed(seed)
    kinds = _kinds(grammar)
    if rankings is not None and kinds:
        raise InputError(f"give {option('grammar')} or {option('rankings')}, not both")
    kinds = kinds or ["categorical" if rankings is None else "rankings"]
    sampling = [kind for kind in kinds if kind not in _NUMERICAL]
    if not 0 < effort < inf:
        raise InputError(f"the effort must be a number above 0, not {effort}")
    if axes and plot is None:
        raise InputError(f"the axes are for a plot, so give {option('plot')}")
    for keyword, is_misplaced, purpose in [
        ("mu", mu is not None and "maxent" not in kinds, option("grammar", "maxent")),
        ("sigma", sigma is not None and "maxent" not in kinds, option("grammar", "maxent")),
        ("negative", negative and "maxent" not in kinds, option("grammar", "maxent")),
        ("drop", drop and sampling == kinds, "MaxEnt and Stochastic OT"),
        ("given", given is not None and not sampling, "sampling grammars"),
        ("axes", axes and (kinds[1:] or not sampling), "the plot of one sampling grammar"),
    ]:
        if is_misplaced:
            raise InputError(f"{option(keyword)} is only for {purpose}")

    with limits(time_limit, memory_limit):
        framework: CandidateSet = "maxent" if "maxent" in kinds else "ot"
        opened = open_source(source, reading)
        target = None if predict is None else open_source(predict, reading)
        for_source, for_target = _shared_out(reading, opened, target)
        problem = load(opened, given=given, variation="skip", framework=framework, **for_source)
        tableaux, other = problem.tableaux, None
        if sampling and rankings is None:
            from otsolve.variation.sampling_fits import space_of

            for kind in sampling:
                space_of(kind, 0)  # Refuse a misspelt kind before any long work.
        if target:
            other = _aligned(load(target, framework=framework, **for_target).tableaux, tableaux)
        check_output(plot, IMAGE_FORMATS, (*tableaux.paths, *(other.paths if other else ())))
        prior = prior_of(tableaux, mu, sigma) if "maxent" in kinds else None
        fitter = _Fitter(rankings, prior, negative, effort, seed)
        columns = _columns_to_drop(drop, problem.constraints)
        parts = None if folds is None else divide(problem, folds, seed)
        if plot is not None:
            Fit(kinds[0], problem)._call_view("check_plot", axes, kinds[1:] or not sampling)

        fits: list[Fit] = []
        stopped = None
        for kind in kinds:
            try:
                fits.append(_judged(fitter(kind, problem), fitter, other, columns, parts))
            except Stopped as stop:
                if not fits:
                    raise
                stopped = stop.reason
                fits[-1] = fits[-1]._noting(f"No {kind} grammar was fitted: {stop}.")
            if stopped := stopped or fits[-1].stopped:
                break
        notes = (*_notes(fits, sigma), *(note for each in fits for note in each.notes))
        if framework == "maxent" and isinstance(opened.content, bytes):  # A file of tableaux.
            notes += tuple(slips.only_contenders(tableaux))
        result: Any = FitComparison(tuple(fits)) if kinds[1:] else fits[0]
        result = replace(result, stopped=stopped, notes=notes)
        grammars = [each.grammar for each in fits if each.grammar and each.evaluation]
        result = with_remarks(result, problem, uses_winners=False, grammars=grammars)
        if plot is not None and not result.refuted:
            try:
                result.plot(plot, axes) if axes else result.plot(plot)
            except Stopped as stop:
                return replace(result, stopped=stop.reason)._noting("No plot was written.")
        return result


def _shared_out(reading: ReadOptions, source: Opened, target: Opened | None) -> tuple[Any, Any]:
    """The options for the fitted source and the predicted one. Inputs go to any system."""
    layout = {key: value for key, value in reading.items() if key in _LAYOUT_OPTIONS}
    if not (target and is_system(target.content)):
        return reading, layout
    inputs = {key: value for key, value in reading.items() if key in _INPUT_OPTIONS}
    if (words := reading.get("words")) is not None:
        inputs["words"] = open_words(words)
    rest = {key: value for key, value in reading.items() if key not in inputs}
    return rest | inputs if is_system(source.content) else rest, layout | inputs


def _kinds(grammar: str | Sequence[str] | None) -> list[str]:
    names = [grammar] if isinstance(grammar, str) else grammar or ()
    kinds = list(dict.fromkeys(str(name).strip().lower() for name in names))
    if "hg" in kinds:
        raise InputError(
            "Harmonic Grammar gives no variation to fit; for its weights, use solve with "
            + option("framework", "hg")
        )
    return kinds


@dataclass(frozen=True)
class _Fitter:
    """Fits any kind of grammar to any data, with the command's options."""

    rankings: "Rankings | None"
    prior: Prior | None
    negative: bool
    effort: float
    seed: int | None

    def __call__(self, kind: str, problem: Problem) -> Fit:
        size = len(problem.constraints)
        if kind == "maxent":
            best = best_maxent(problem, self.prior, self.negative)
            evaluation = Evaluation.of(best.grammar, problem.tableaux)
            fields: Any = {"best": best, "prior": self.prior, "negative": self.negative}
            return MaxEntFit(kind, problem, best.grammar, evaluation, size, best.proved, **fields)
        if kind == "stochastic":
            found = best_stochastic(problem, self.effort, self.seed)
            fields = {"grammar": found.grammar, "climbs": found.climbs, "stopped": found.stopped}
            fields |= {"diverging": found.diverging, "parameters": max(size - 1, 0)}
            result = StochasticFit(kind, problem, proved_best=False, **fields)
            try:
                return replace(result, evaluation=Evaluation.of(found.grammar, problem.tableaux))
            except Stopped as stop:
                return replace(result, stopped=stop.reason)
        from otsolve.variation.sampling_fits import fit_sampling  # MaxEnt starts sooner without.

        return fit_sampling(problem, kind, self.rankings, self.effort, self.seed)


def _judged(
    result: Fit, fitter: _Fitter, other: Tableaux | None, columns: list[int], folds: Folds | None
) -> Fit:
    """The fit with its predictions for other tableaux, its tests and its cross-validation."""
    kind = result.kind
    if result.grammar is None or result.stopped:
        return result
    try:
        if other is not None:
            result = replace(result, prediction=Evaluation.of(result.grammar, other))
        if columns and kind == "stochastic" and result.log_likelihood == -inf:
            result = result._noting(
                "Stochastic OT has no likelihood-ratio tests, since some observed form wins under "
                "no ranking."
            )
        elif columns and kind in _NUMERICAL:
            for test in ratio_tests(result, partial(replace(fitter, prior=None), kind), columns):
                result = replace(result, dropped=(*result.dropped, test))
        if folds:
            validation, arbitrary = cross_validate(result, partial(fitter, kind), folds)
            result = replace(result, cross_validation=validation)
            if arbitrary:
                numbers = "weights" if kind == "maxent" else "ranking values"
                remedy = f"; a prior ({option('sigma')}) settles that" * (kind == "maxent")
                result = result._noting(
                    f"Some folds have no single best {numbers}, so the held-out log-likelihood "
                    f"for {kind} depends on which were chosen{remedy}."
                )
    except Stopped as stop:
        return replace(result, stopped=stop.reason)
    return result


def _columns_to_drop(drop: str | Iterable[str], constraints: Constraints) -> list[int]:
    patterns = [drop] if isinstance(drop, str) else list(drop)
    if unmatched := [each for each in patterns if not constraints.matching(each)]:
        raise InputError(f"no constraint's name begins as {unmatched[0]!r} does")
    return list(members(constraints.matching(patterns)))


def _aligned(other: Tableaux, fitted: Tableaux) -> Tableaux:
    """The other tableaux, with their columns in the order of the fitted ones."""
    constraints = fitted.constraints
    with naming(other.file):
        places = [constraints.position(name) for name in other.constraints.names]
        if missing := [name for c, name in enumerate(constraints.names) if places.count(c) != 1]:
            raise InputError(f"the tableaux to predict need one column for {listed(missing)}")
    order = sorted(range(len(places)), key=places.__getitem__)
    tableaux = tuple(replace(each, violations=each.violations[:, order]) for each in other)
    return replace(other, tableaux=tableaux, constraints=constraints, given=(), values={})


def _arbitrary_in_predictions(fit: MaxEntFit) -> list[str]:
    """The arbitrary weights that tell apart the candidates of some input that was not fitted."""
    if not (arbitrary := fit.arbitrary):
        return []
    new = [tableau for tableau in fit.problem.tableaux if not tableau.observed]
    new += fit.prediction.tableaux if fit.prediction else []
    names = fit.problem.constraints.names
    table = CandidateTable.stack([tableau.violations for tableau in new], len(names))
    differs = (table.violations != table.violations[table.starts[table.input_of]]).any(axis=0)
    return [name for name in compress(names, differs) if name in arbitrary]


def _notes(fits: list[Fit], sigma: ByConstraint) -> Iterable[str]:
    """What the fits had to assume about the data."""
    problem, evaluation = fits[0].problem, fits[0].evaluation
    numerical = [each for each in fits if each.kind in _NUMERICAL]
    if evaluation and (evaluation.frequencies.counts % 1).any():
        if numerical or fits[1:]:
            yield (
                "Some frequencies are not whole: standard errors, p-values, AIC and BIC assume "
                "counts of tokens."
            )
        else:
            yield "Some frequencies are not whole: χ² and its p-value assume counts of tokens."
    for each in fits:
        if isinstance(each, MaxEntFit) and (unfixed := _arbitrary_in_predictions(each)):
            yield (
                f"The data do not fix the weights of {listed(unfixed)}, so the predictions for "
                f"new inputs may be arbitrary; a prior ({option('sigma')}) settles that."
            )
    if numerical and problem.given.rows:
        yield "Given and a priori rankings do not bind weights or ranking values."
    if sigma is None and any(isinstance(each, MaxEntFit) and each.prior for each in fits):
        yield f"The prior is the file's; {option('sigma', inf)} removes it."
