"""Sampling grammars: each output comes from a ranking drawn at random (Riggle 2010)."""

import re
from collections.abc import Iterator, Sequence
from contextvars import Context
from dataclasses import dataclass, replace
from os import PathLike
from typing import TYPE_CHECKING, Self

from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.grammars import Grammar
from otsolve.logic.analyses import analyses_of
from otsolve.logic.bases import skeletal_basis
from otsolve.logic.repairs import diagnose
from otsolve.theories.theory import Theory
from otsolve.utils.errors import InputError
from otsolve.utils.options import Positive
from otsolve.utils.records import Forwarded
from otsolve.variation.fits import Fit
from otsolve.variation.goodness_of_fit import Evaluation
from otsolve.variation.grammar_search import BestGrammar, best_grammar
from otsolve.variation.grammar_spaces import ERCSets, GrammarSpace, PartialOrders, Strata, levels_of
from otsolve.variation.sampling_grammars import (
    DisjointUnion,
    ERCGrammar,
    RankingMultiset,
    Rankings,
    SamplingGrammar,
    row_probabilities,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ERCS = 50
_SPACES = {"categorical": None, "strata": Strata, "partial": PartialOrders, "given": None}


@dataclass(frozen=True)
class SamplingFit(Fit):
    """The fit of a sampling grammar. The best has the least χ², and then the most rankings."""

    json_fields = "ercs.texts strata rankings:text tried sampled"

    ercs: ERCSet | None = None
    """Its ERCs, with the given ones. None for listed rankings, or for several analyses."""
    strata: Ranking | None = None
    """Its strata, if strata were asked for."""
    rankings: int = 0
    """The number of its rankings."""
    tried: int = 0
    """The number of grammars that the search scored."""

    sampled = Forwarded[Grammar | None]("grammar")
    """The grammar. Its JSON is what ``verify`` and ``show`` rebuild it from."""

    def plot(
        self, path: str | PathLike[str] | None = None, axes: Sequence[tuple[str, str]] = ()
    ) -> "Figure":
        """Draw two variants' rates over those that each kind of grammar can reach.

        ``axes`` names the variants by input and output. The plot is saved to ``path`` if given.
        With hidden structure, it is that of :meth:`Fit.plot`.
        """
        return self._call_view("plot_reach", path, axes)

    def assumptions(self, is_compared: bool) -> Iterator[str]:
        if self.evaluation and (self.evaluation.frequencies.counts % 1).any():
            if is_compared:
                yield next(super().assumptions(is_compared))
            else:
                yield "Some frequencies are not whole: χ² and its p-value assume counts of tokens."


@dataclass(frozen=True)
class Sampling(Theory):
    """Grammars that draw equally from the rankings that satisfy some ERCs."""

    name, title, needs, numbers = "sampling", "sampling grammars", "ot", ""

    kind: str = "categorical"
    """Which ERCs: one of the :meth:`spellings`."""

    @classmethod
    def spellings(cls) -> list[str]:
        return [*_SPACES, "ercs:N"]

    @classmethod
    def parse(cls, text: str) -> Self | None:
        if not text.startswith("ercs:"):
            return cls(text) if text in _SPACES else cls() if text == cls.name else None
        if not (re.fullmatch(r"\d{1,9}", text[5:]) and 1 <= int(text[5:]) <= _MOST_ERCS):
            raise InputError(f"the grammar is ercs:N with N from 1 to {_MOST_ERCS}, not {text!r}")
        return cls(text)

    def fit(
        self,
        problem: Problem,
        *,
        rankings: Rankings | None = None,
        effort: Positive = 1,
        seed: int | None = None,
    ) -> SamplingFit:
        """The best grammar of this kind, or the fit of the listed ``rankings`` if there are any."""
        kind = self.kind if rankings is None else "rankings"
        result, given = SamplingFit(kind, problem), problem.given.informative()
        required = problem if kind == "categorical" else replace(problem, data=given.with_rows([]))
        if found := diagnose(required):
            return replace(result, inconsistency=found)
        if rankings is not None:
            listed = RankingMultiset(rankings, problem.constraints).satisfying(given)
            return _with_grammar(result, listed)
        if (space := self._space(given.size)) is None:
            bases = [skeletal_basis(analysis.ercs) for analysis in analyses_of(required)]
            result = replace(result, parameters=max(_rows_beyond(given, basis) for basis in bases))
            if len(bases) > 1:
                return _with_grammar(result, DisjointUnion(tuple(map(ERCGrammar, bases))))
            return _with_grammar(replace(result, ercs=bases[0]), ERCGrammar(bases[0]))
        if not problem.tableaux.observations:
            raise InputError("no candidate has a frequency to fit", file=problem.file)
        best = best_grammar(problem, space, effort, seed)
        # A new context has no limits. The search has counted this grammar, so this is quick.
        return Context().run(_with_best, result, space, best)

    def _space(self, size: int) -> GrammarSpace | None:
        """The grammars to search, or None if this kind needs no search."""
        if self.kind not in _SPACES:
            return ERCSets(size, int(self.kind.removeprefix("ercs:")))
        return space(size) if (space := _SPACES[self.kind]) else None


def _rows_beyond(given: ERCSet, basis: ERCSet) -> int:
    return len(set(basis) - set(skeletal_basis(given)))


def _with_best(result: SamplingFit, space: GrammarSpace, best: BestGrammar) -> SamplingFit:
    """The result with the grammar that a search found."""
    given = result.problem.given.informative()
    own = given.with_rows([ERC(w, l) for w, l in best.value if l])
    basis = skeletal_basis(own + given)
    if isinstance(space, Strata):
        result = replace(result, strata=Ranking(tuple(levels_of(best.value)), own.constraints))
    result = replace(
        result,
        ercs=own + given if isinstance(space, ERCSets) else basis,
        parameters=min(len(own), _rows_beyond(given, basis)),
        proved_best=best.proved,
        tried=best.tried,
        stopped=best.stopped,
    )
    return _with_grammar(result, ERCGrammar(own, given))


def _with_grammar(result: SamplingFit, grammar: SamplingGrammar) -> SamplingFit:
    """The result with a grammar and its predictions."""
    tableaux = result.problem.tableaux
    rankings, shares = grammar.shares(tableaux.table)
    evaluation = Evaluation.of(grammar, tableaux, row_probabilities(tableaux.table, shares))
    return replace(result, grammar=grammar, rankings=rankings, evaluation=evaluation)
