"""The ``fit`` command: the sampling grammar that explains the frequencies of variants."""

import re
from collections.abc import Sequence
from contextvars import Context
from dataclasses import dataclass, field, replace
from math import inf, isfinite
from typing import TYPE_CHECKING, Any, Unpack

from otsolve.api.outputs import IMAGE_FORMATS, check_output
from otsolve.api.remarks import with_remarks
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.errors import InputError, Stopped
from otsolve.core.limits import limits
from otsolve.core.numerals import count_text
from otsolve.core.options import option
from otsolve.core.rankings import Ranking
from otsolve.core.results import dataframe
from otsolve.formats.files import FilePath
from otsolve.formats.loading import Given, ReadOptions, Source, load
from otsolve.languages.systems import OTSystem
from otsolve.logic.bases import skeletal_basis
from otsolve.logic.repairs import DiagnosedResult, diagnose
from otsolve.variation.goodness_of_fit import Goodness, Prediction, goodness_of, predictions
from otsolve.variation.grammar_search import BestGrammar, best_grammar
from otsolve.variation.grammar_spaces import ERCSets, GrammarSpace, PartialOrders, Strata, levels_of
from otsolve.variation.grammars import ERCGrammar, RankingMultiset, Rankings, SamplingGrammar

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ERCS = 50
_FRACTIONAL_COUNTS = "Some frequencies are not whole: χ² and its p-value assume counts of tokens."
_PREDICTED = ("input", "output", "probability", "observed", "expected")


@dataclass(frozen=True)
class Fit(DiagnosedResult):
    """A sampling grammar, what it predicts, and how well that matches what is observed."""

    view = "fit"

    kind: str
    """The kind of grammar that was asked for, such as ``"strata"``."""
    system: OTSystem = field(repr=False, compare=False)
    """The tableaux and the given rankings."""
    grammar: SamplingGrammar | None = field(default=None, repr=False)
    """The grammar, which can be applied to other tableaux. None if no ranking fits."""
    ercs: ERCSet | None = None
    """Its ERCs, with the given ones. None for a set of rankings, or if no ranking fits."""
    strata: Ranking | None = None
    """Its strata, if strata were asked for."""
    rankings: int = 0
    """The number of its rankings."""
    predicted: tuple[Prediction, ...] = ()
    """The observed and predicted frequency of each candidate."""
    goodness: Goodness | None = None
    """The statistics of the fit. None if no frequency is observed."""
    proved_best: bool | None = None
    """Whether none of its kind has a smaller χ², or the same and more rankings.

    None if there was no search.
    """
    tried: int = 0
    """The number of grammars that the search scored."""

    @property
    def chi_square(self) -> float | None:
        """Pearson's χ², or None if no frequency is observed."""
        return self.goodness.chi_square if self.goodness else None

    @property
    def proved(self) -> bool:
        """Whether the work finished, and any search proved its grammar best."""
        return super().proved and self.proved_best is not False

    def to_dataframe(self) -> Any:
        """A pandas table of :attr:`predicted`, with the expected number of tokens."""
        rows = [(*cell, cell.expected) for cell in self.predicted]
        table = dataframe(rows, [*Prediction._fields, "expected"])
        return table.astype({"probability": float})

    def plot(self, path: FilePath | None = None, axes: Sequence[tuple[str, str]] = ()) -> "Figure":
        """Draw two variants' rates over those that each kind of grammar can reach.

        ``axes`` names the variants by input and output. The plot is saved to ``path`` if given.
        """
        return self._call_view("plot", path, axes)

    def _json_fields(self) -> dict[str, Any]:
        goodness = self.goodness
        return {
            "grammar": self.kind,
            "constraints": self.system.given.constraints.names,
            "ercs": None if self.ercs is None else self.ercs.texts,
            "strata": self.strata,
            "rankings": count_text(self.rankings),
            "predicted": [{n: getattr(cell, n) for n in _PREDICTED} for cell in self.predicted],
            # JSON has no infinity; a p-value of 0 then tells it from a lack of data.
            "chi_square": self.chi_square if goodness and isfinite(goodness.chi_square) else None,
            "degrees_of_freedom": goodness and goodness.degrees_of_freedom,
            "p_value": goodness and goodness.p_value,
            "r_squared": goodness and goodness.r_squared,
            "proved": self.proved_best,
            "tried": self.tried,
            **self._conflict_json(),
        }


def fit(
    source: Source,
    *,
    grammar: str | None = None,
    rankings: Rankings | None = None,
    effort: float = 1,
    plot: FilePath | None = None,
    axes: Sequence[tuple[str, str]] = (),
    given: Given = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    seed: int | None = None,
    **reading: Unpack[ReadOptions],
) -> Fit:
    """Find a grammar whose rankings, drawn at random, give variants at their observed rates.

    Parameters
    ----------
    source : path or tableaux
        The frequencies are counts of tokens.
    grammar : {"categorical", "strata", "partial", "ercs:N", "given"}
        By default Bane's grammar: the ERCs of the inputs that do not vary. Or the strata, the
        partial order or the N ERCs with the least χ². Or just what is ``given``.
    rankings : list or dict, optional
        A set or multiset of total orders to judge, in place of ``grammar``.
    effort : float
        Scales the work allowed, both for trying every grammar and for hill-climbing.
    plot : path, optional
        A ``.svg``, ``.png`` or ``.pdf`` file that gets :meth:`Fit.plot`.
    axes : two pairs of an input and an output, optional
        The variants to plot across and up.
    given : ranking text, path or ERCs, optional
        Rankings that join every grammar.
    time_limit, memory_limit : float, optional
        In seconds and gigabytes. At a limit, the result has the best grammar so far.
    seed : int, optional
        For hill-climbing, which is repeatable without one too.
    **reading
        Options of :func:`otsolve.read`.

    Returns
    -------
    Fit

    Examples
    --------
    >>> import otsolve
    >>> best = fit(otsolve.example("td-tejano"), grammar="ercs:2")
    >>> round(best.chi_square, 3), best.proved
    (0.17, True)

    References
    ----------
    Riggle (2010), "Sampling Rankings", §4.4–4.7.
    """
    if rankings is not None and grammar is not None:
        raise InputError("give a kind of grammar or a list of rankings, not both")
    if not 0 < effort < inf:
        raise InputError(f"the effort must be a number above 0, not {effort}")
    if axes and plot is None:
        raise InputError(f"the axes are for a plot, so give {option('plot')}")
    kind = "rankings" if rankings is not None else grammar or "categorical"
    with limits(time_limit, memory_limit):
        problem = load(source, given=given, variation="skip", **reading)
        system = OTSystem(problem)
        space = None if rankings is not None else _space(kind, system.given.size)
        problem.observations  # noqa: B018 - This raises an error for hidden structure.
        result = with_remarks(Fit(kind, system), problem, uses_winners=False)
        if any(each.frequency % 1 for each in problem.tableaux.observations):
            result = result._noting(_FRACTIONAL_COUNTS)
        required = problem
        if kind != "categorical":
            required = replace(problem, data=problem.given.with_rows([]))
        if found := diagnose(required):
            return replace(result, inconsistency=found)
        if plot is not None:
            check_output(plot, IMAGE_FORMATS, problem.data.paths)
            result._call_view("check_axes", axes)
        if rankings is not None:
            listed = RankingMultiset(rankings, problem.constraints).satisfying(system.given)
            result = _with_grammar(result, listed)
        elif space is None:
            ercs = skeletal_basis(required.ercs)
            result = _with_grammar(replace(result, ercs=ercs), ERCGrammar(ercs))
        elif not problem.tableaux.observations:
            raise InputError("no candidate has a frequency to fit", file=problem.file)
        else:
            best = best_grammar(problem, space, effort, seed)
            # A new context has no limits. The search has counted this grammar, so this is quick.
            result = Context().run(_with_best, result, space, best)
        if plot is not None:
            try:
                result.plot(plot, axes)
            except Stopped as stop:
                return replace(result, stopped=stop.reason)._noting("No plot was written.")
        return result


def _with_best(result: Fit, space: GrammarSpace, best: BestGrammar) -> Fit:
    """The result with the grammar that a search found."""
    given = result.system.given
    own = given.with_rows([ERC(w, l) for w, l in best.grammar if l])
    ercs = own + given if isinstance(space, ERCSets) else skeletal_basis(own + given)
    if isinstance(space, Strata):
        result = replace(result, strata=Ranking(tuple(levels_of(best.grammar)), ercs.constraints))
    result = replace(
        result, ercs=ercs, proved_best=best.proved, tried=best.tried, stopped=best.stopped
    )
    return _with_grammar(result, ERCGrammar(own, given))


def _space(grammar: str, size: int) -> GrammarSpace | None:
    """The space to search for this kind of grammar, or None if it needs no search."""
    if grammar in ("categorical", "given"):
        return None
    if grammar in ("strata", "partial"):
        return Strata(size) if grammar == "strata" else PartialOrders(size)
    if (match := re.fullmatch(r"ercs:(\d{1,9})", grammar)) and 1 <= int(match[1]) <= _MOST_ERCS:
        return ERCSets(size, int(match[1]))
    raise InputError(
        f"the grammar is categorical, strata, partial, given or ercs:N with N from 1 to "
        f"{_MOST_ERCS}, not {grammar!r}"
    )


def _with_grammar(result: Fit, grammar: SamplingGrammar) -> Fit:
    """The result with a grammar, its predictions and their goodness of fit."""
    rankings, shares = grammar.shares(result.system.table)
    predicted = predictions(result.system, shares)
    result = replace(result, grammar=grammar, rankings=rankings, predicted=predicted)
    return replace(result, goodness=goodness_of(predicted))
