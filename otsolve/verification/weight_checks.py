"""Check weights: the pairs that Harmonic Grammar gets wrong, and the best likelihood to be had."""

from decimal import Context
from math import inf
from typing import NamedTuple

from otsolve.core.problems import Problem
from otsolve.grammars import Grammar, HarmonicGrammar, MaxEnt, RankingValues
from otsolve.verification.verdicts import Failure, comparison
from otsolve.weights.likelihood import Frequencies
from otsolve.weights.maxent_weights import best_maxent
from otsolve.weights.stochastic_values import best_stochastic

_DIGITS = Context(prec=10)


def harmonic_failures(problem: Problem, grammar: HarmonicGrammar) -> list[Failure]:
    """The losers that are at least as harmonic as the best parse of their input's observed form.

    >>> from otsolve.formats.loading import load
    >>> problem = load({"in": {"☞ a": {"A": 2}, "b": {"B": 1}}})
    >>> harmonic_failures(problem, HarmonicGrammar([2, 3], problem.constraints))[0].reason
    "the winner's harmony is -4, and the loser's -3"
    """
    table, failures = problem.observed_table, []
    penalties, scale = grammar.penalties(table)
    for input, each in enumerate(problem.observations):
        rows = slice(*table.starts[input : input + 2])
        own, groups = penalties[rows].tolist(), table.group_of[rows].tolist()
        best, parses = min(each.parses, key=own.__getitem__), {groups[row] for row in each.parses}
        for row, penalty in enumerate(own):
            if penalty <= own[best] and groups[row] not in parses:
                ours, theirs = (f"{_DIGITS.divide(-n, scale):g}" for n in (own[best], penalty))
                reason = f"the winner's harmony is {ours}, and the loser's {theirs}"
                if penalty == own[best]:
                    reason = f"they tie, with a harmony of {ours}"
                erc = comparison(each.tableau, best, row)
                failures.append(Failure(str(erc.origin), reason, erc))
    return failures


class BestFit(NamedTuple):
    """The best fit of a grammar of some kind."""

    log_likelihood: float | None = None
    ended: bool = True
    """Whether the search for it ended well."""
    grammar: Grammar | None = None
    """The grammar, if the search ended well and it gives every observed form some chance."""


def best_fit(problem: Problem, grammar: Grammar) -> BestFit:
    """The best fit of a grammar of the same kind.

    MaxEnt's weights may be negative if one of this grammar's is. It has no best on hidden
    structure, where its likelihood is not concave.
    """
    if not problem.tableaux.observations:
        return BestFit()
    if isinstance(grammar, MaxEnt) and not len(Frequencies.of(problem.tableaux).hidden_inputs):
        best = best_maxent(problem, negative=min(grammar.weights) < 0)
        return BestFit(best.log_likelihood, best.proved, best.grammar if best.proved else None)
    if isinstance(grammar, RankingValues):
        values = best_stochastic(problem)
        found = None if values.stopped or values.log_likelihood == -inf else values.grammar
        return BestFit(values.log_likelihood, not values.stopped, found)
    return BestFit()
