"""Check weights: the pairs that Harmonic Grammar gets wrong, and the likelihood of the data."""

from decimal import Context

import numpy as np

from otsolve.core.problems import Problem
from otsolve.core.tableaux import Tableaux
from otsolve.grammars import Grammar, HarmonicGrammar, MaxEnt
from otsolve.verification.verdicts import Failure, comparison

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


def log_likelihood(tableaux: Tableaux, grammar: Grammar) -> float:
    """The natural log of the probability of the frequencies. A form's parses add their chances."""
    table, observations = tableaux.table, tableaux.observations
    if not observations:
        return 0.0
    with np.errstate(divide="ignore", over="ignore"):
        if isinstance(grammar, MaxEnt):
            logs = grammar.log_probabilities(table)
        else:
            logs = np.log(np.array(grammar.probabilities(table), float))
        rows = [table.starts[each.position] + row for each in observations for row in each.parses]
        starts = np.cumsum([0, *(len(each.parses) for each in observations[:-1])])
        forms = np.logaddexp.reduceat(logs[rows], starts)
        return float(forms @ [each.frequency for each in observations])
