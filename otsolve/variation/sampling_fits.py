"""Fit a sampling grammar of a named kind."""

import re
from contextvars import Context
from dataclasses import replace

from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.logic.analyses import analyses_of
from otsolve.logic.bases import skeletal_basis
from otsolve.logic.repairs import diagnose
from otsolve.utils.errors import InputError
from otsolve.variation.fits import SamplingFit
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

_MOST_ERCS = 50


def space_of(kind: str, size: int) -> GrammarSpace | None:
    """The space to search for this kind of grammar, or None if it needs no search."""
    if kind in ("categorical", "given"):
        return None
    if kind in ("strata", "partial"):
        return Strata(size) if kind == "strata" else PartialOrders(size)
    if (match := re.fullmatch(r"ercs:(\d{1,9})", kind)) and 1 <= int(match[1]) <= _MOST_ERCS:
        return ERCSets(size, int(match[1]))
    raise InputError(
        f"the grammar is maxent, stochastic, categorical, strata, partial, given or ercs:N with N "
        f"from 1 to {_MOST_ERCS}, not {kind!r}"
    )


def fit_sampling(
    problem: Problem, kind: str, rankings: Rankings | None, effort: float, seed: int | None
) -> SamplingFit:
    """Fit a kind of sampling grammar, or judge the listed ``rankings`` if there are any."""
    result, given = SamplingFit(kind, problem), problem.given.informative()
    required = problem if kind == "categorical" else replace(problem, data=given.with_rows([]))
    if found := diagnose(required):
        return replace(result, inconsistency=found)
    if rankings is not None:
        listed = RankingMultiset(rankings, problem.constraints).satisfying(given)
        return _with_grammar(result, listed)
    if (space := space_of(kind, given.size)) is None:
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


def _rows_beyond(given: ERCSet, basis: ERCSet) -> int:
    return len(set(basis) - set(skeletal_basis(given)))


def _with_best(result: SamplingFit, space: GrammarSpace, best: BestGrammar) -> SamplingFit:
    """The result with the grammar that a search found."""
    given = result.problem.given.informative()
    own = given.with_rows([ERC(w, l) for w, l in best.grammar if l])
    basis = skeletal_basis(own + given)
    if isinstance(space, Strata):
        result = replace(result, strata=Ranking(tuple(levels_of(best.grammar)), own.constraints))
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
