"""The ``fit`` command: the grammar that explains the frequencies of variants."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, get_args

from otsolve.answers.remarks import only_contenders, with_remarks
from otsolve.api.command import IMAGE_FORMATS, check_output, command, take_load_options
from otsolve.core.candidates import ALL, CandidateSet
from otsolve.core.constraints import Constraints
from otsolve.core.tableaux import Tableaux
from otsolve.formats.files import FilePath
from otsolve.formats.generated.system_files import is_system
from otsolve.formats.loading import Source, load
from otsolve.formats.reading import Opened, open_source, open_words
from otsolve.theories.theory import share_options, theory_named
from otsolve.utils.bits import members
from otsolve.utils.errors import InputError, Stopped
from otsolve.utils.options import Whole, option, refuse_options
from otsolve.variation.fits import Fit, FitComparison, Fitter
from otsolve.variation.from_files import tableaux_to_predict
from otsolve.variation.goodness_of_fit import Evaluation
from otsolve.variation.model_comparison import Folds, divide

_LAYOUT_OPTIONS = ("sign", "encoding", "column", "ignore", "overt")
_INPUT_OPTIONS = ("inputs", "words", "length")


@command
def fit(
    source: Source,
    *,
    grammar: str | Sequence[str] | None = None,
    predict: "Source | None" = None,
    drop: str | Iterable[str] = (),
    folds: int | None = None,
    plot: FilePath | None = None,
    axes: Sequence[tuple[str, str]] = (),
    seed: Whole | None = None,
    **options: Any,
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
    seed : int, optional
        For hill-climbing and for the folds, which are repeatable without one too.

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
    names = [grammar] if isinstance(grammar, str) else grammar or ()
    if names and options.get("rankings") is not None:
        raise InputError(f"give {option('grammar')} or {option('rankings')}, not both")
    kinds = list(dict.fromkeys(str(name).strip().lower() for name in names or ["categorical"]))
    theories = [theory_named(kind, "fit", "grammar") for kind in kinds]
    loading = take_load_options(options)
    shares = share_options(theories, "fit", options | {"seed": seed})
    # Grammars that have no number for each constraint are sets of rankings.
    have_numbers = [bool(theory.numbers) for theory in theories]
    if axes and plot is None:
        raise InputError(f"the axes are for a plot, so give {option('plot')}")
    if have_numbers != [False]:
        refuse_options("is only for the plot of one sampling grammar", axes=axes)
    if all(have_numbers):
        refuse_options("is only for sampling grammars", given=loading.get("given") is not None)
    if not any(have_numbers):
        refuse_options("is only for weights and ranking values", drop=drop)

    needs = max((theory.needs for theory in theories), key=get_args(CandidateSet).index)
    opened = open_source(source, loading)  # type: ignore[arg-type]
    target = None if predict is None else open_source(predict, loading)  # type: ignore[arg-type]
    for_source, for_target = _shared_out({"variation": "skip"} | loading, opened, target)
    problem = load(opened, framework=needs, **for_source)
    other = (
        tableaux_to_predict(target, problem.constraints, needs, **for_target) if target else None
    )
    check_output(plot, IMAGE_FORMATS, (*problem.tableaux.paths, *(other.paths if other else ())))
    columns = _columns_to_drop(drop, problem.constraints)
    parts = None if folds is None else divide(problem, folds, seed)
    if plot is not None:
        Fit(kinds[0], problem)._call_view("check_plot", axes, have_numbers != [False])

    fits: list[Fit] = []
    stopped = None
    for kind, theory, own in zip(kinds, theories, shares, strict=True):
        fitter: Fitter = partial(theory.fit, **own)
        try:
            found = replace(fitter(problem), _read=tableaux_to_predict)
            fits.append(_judged(found, fitter, other, columns if theory.numbers else [], parts))
        except Stopped as stop:
            if not fits:
                raise
            stopped = stop.reason
            fits[-1] = fits[-1]._noting(f"No {kind} grammar was fitted: {stop}.")
        if stopped := stopped or fits[-1].stopped:
            break

    notes = [note for each in fits for note in (*each.assumptions(len(kinds) > 1), *each.notes)]
    if needs == ALL and isinstance(opened.content, bytes):  # A file of tableaux.
        notes += only_contenders(problem.tableaux)
    result: Any = FitComparison(tuple(fits)) if kinds[1:] else fits[0]
    result = replace(result, stopped=stopped, notes=tuple(notes))
    grammars = [each.grammar for each in fits if each.grammar and each.evaluation]
    result = with_remarks(result, problem, uses_winners=False, grammars=grammars)
    if plot is not None and not result.refuted:
        try:
            result.plot(plot, axes) if axes else result.plot(plot)
        except Stopped as stop:
            return replace(result, stopped=stop.reason)._noting("No plot was written.")
    return result


def _judged(
    result: Fit, fitter: Fitter, other: Tableaux | None, columns: list[int], folds: Folds | None
) -> Fit:
    """The fit with its predictions for other tableaux, its tests and its cross-validation."""
    if result.grammar is None or result.stopped:
        return result
    try:
        if other is not None:
            result = replace(result, prediction=Evaluation.of(result.grammar, other))
        if columns:
            result = result.with_tests(fitter, columns)
        return result.with_folds(fitter, folds) if folds and not result.stopped else result
    except Stopped as stop:
        return replace(result, stopped=stop.reason)


def _shared_out(reading: dict[str, Any], source: Opened, target: Opened | None) -> tuple[Any, Any]:
    """The options for the fitted source and the predicted one. Inputs go to any system."""
    layout = {key: value for key, value in reading.items() if key in _LAYOUT_OPTIONS}
    if not (target and is_system(target.content)):
        return reading, layout
    inputs = {key: value for key, value in reading.items() if key in _INPUT_OPTIONS}
    if (words := reading.get("words")) is not None:
        inputs["words"] = open_words(words)
    rest = {key: value for key, value in reading.items() if key not in inputs}
    return rest | inputs if is_system(source.content) else rest, layout | inputs


def _columns_to_drop(drop: str | Iterable[str], constraints: Constraints) -> list[int]:
    patterns = [drop] if isinstance(drop, str) else list(drop)
    if unmatched := [each for each in patterns if not constraints.matching(each)]:
        raise InputError(f"no constraint's name begins as {unmatched[0]!r} does")
    return list(members(constraints.matching(patterns)))
