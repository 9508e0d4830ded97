"""The ``fit`` command: the sampling grammar that explains the frequencies of variants."""

import re
from contextvars import Context
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import inf, isfinite
from typing import Any, ClassVar

from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.errors import InputError
from otsolve.core.limits import limits
from otsolve.core.rankings import Ranking
from otsolve.core.results import fraction_text
from otsolve.formats.loading import Given, Source, load
from otsolve.languages.systems import System
from otsolve.logic.reduction import skeletal_basis
from otsolve.logic.repairs import DiagnosedResult, diagnose
from otsolve.variation.goodness import (
    Goodness,
    Prediction,
    goodness_of,
    observed_counts,
    predictions,
)
from otsolve.variation.grammars import Rankings, shares_of_ercs, shares_of_rankings
from otsolve.variation.kinds import ERCSets, Kind, PartialOrders, Strata, levels_of
from otsolve.variation.searches import Best, best_grammar

_MOST_ERCS = 50


@dataclass(frozen=True)
class Fit(DiagnosedResult):
    """A sampling grammar, what it predicts, and how well that matches what is observed."""

    view: ClassVar[str] = "fit"

    grammar: str
    """Its kind, as asked for."""
    system: System = field(repr=False, compare=False)
    ercs: ERCSet | None = None
    """The grammar, with whatever is given. None for a set of rankings, or if none fits."""
    strata: Ranking | None = None
    rankings: int = 0
    predicted: tuple[Prediction, ...] = ()
    goodness: Goodness | None = None
    """None if no frequency is observed."""
    proved_best: bool | None = None
    """Whether no grammar of its kind has a smaller χ². None if there was no search."""
    tried: int = 0

    @property
    def chi_square(self) -> float | None:
        return self.goodness.chi_square if self.goodness else None

    @property
    def proved(self) -> bool:
        return super().proved and self.proved_best is not False

    def _json_fields(self) -> dict[str, Any]:
        goodness, found = self.goodness, self.inconsistency
        return {
            "grammar": self.grammar,
            "constraints": list(self.system.given.constraints.names),
            "ercs": None if self.ercs is None else list(self.ercs.texts),
            "strata": self.strata and self.strata.to_json(),
            "rankings": str(self.rankings),
            "predicted": [
                {
                    "input": cell.input,
                    "output": cell.output,
                    "probability": fraction_text(cell.probability),
                    "observed": cell.observed,
                    "expected": cell.expected,
                }
                for cell in self.predicted
            ],
            # JSON has no infinity; a p-value of 0 then tells it from a lack of data.
            "chi_square": self.chi_square if goodness and isfinite(goodness.chi_square) else None,
            "degrees_of_freedom": goodness and goodness.degrees_of_freedom,
            "p_value": goodness and goodness.p_value,
            "r_squared": goodness and goodness.r_squared,
            "proved": self.proved_best,
            "tried": self.tried,
            **(found.to_json() if found else {"conflict": None, "repair": None}),
        }


def fit(
    source: Source,
    *,
    grammar: str | None = None,
    rankings: Rankings | None = None,
    effort: float = 1,
    given: Given = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    seed: int | None = None,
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
    given : ranking text, path or ERCs, optional
        Rankings that join every grammar.
    time_limit, memory_limit : float, optional
        In seconds and gigabytes. At a limit, the result has the best grammar so far.
    seed : int, optional
        For hill-climbing, which is repeatable without one too.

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
        raise InputError("give --grammar or --ranking, not both")
    if not 0 < effort < inf:
        raise InputError(f"the effort must be a number above 0, not {effort}")
    grammar = "rankings" if rankings is not None else grammar or "categorical"
    with limits(time_limit, memory_limit):
        problem = load(source, given=given, variation="skip")
        system = System.of(problem)
        kind = None if rankings is not None else _kind(grammar, system.given.size)
        problem.observations  # noqa: B018 - refuses hidden structure, whose tokens count many times.
        result = Fit(grammar, system, notes=problem.data.notes + _caveats(system))
        if grammar != "categorical":
            problem = replace(problem, data=problem.given.with_rows([]))
        if found := diagnose(problem):
            return replace(result, inconsistency=found)
        if rankings is not None:
            return _judged(result, *shares_of_rankings(system, rankings))
        if kind is None:
            ercs = skeletal_basis(problem.ercs)
            return _judged(
                replace(result, ercs=ercs), *shares_of_ercs(system, ercs, ercs.with_rows([]))
            )

        if not any(observed := observed_counts(system)):
            raise InputError("no candidate has a frequency to fit", file=problem.file)
        best = best_grammar(system, observed, kind, effort, seed)
    # A new context has no limits. The search has counted this grammar before, so it is quick.
    return Context().run(_found, result, kind, best)


def _found(result: Fit, kind: Kind, best: Best) -> Fit:
    given = result.system.given
    own = given.with_rows([ERC(w, l) for w, l in best.grammar if l])
    ercs = own + given if isinstance(kind, ERCSets) else skeletal_basis(own + given)
    if isinstance(kind, Strata):
        result = replace(result, strata=Ranking(tuple(levels_of(best.grammar)), ercs.constraints))
    result = replace(
        result, ercs=ercs, proved_best=best.proved, tried=best.tried, stopped=best.stopped
    )
    return _judged(result, *shares_of_ercs(result.system, own, given))


def _kind(grammar: str, size: int) -> Kind | None:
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


def _caveats(system: System) -> tuple[str, ...]:
    if any(frequency % 1 for tableau in system.tableaux for frequency in tableau.frequencies):
        return ("Some frequencies are not whole: χ² and its p-value assume counts of tokens.",)
    return ()


def _judged(result: Fit, rankings: int, shares: list[Fraction]) -> Fit:
    predicted = predictions(result.system, shares)
    return replace(result, rankings=rankings, predicted=predicted, goodness=goodness_of(predicted))
