"""Apply the option ``variation`` to the frequencies of tableaux."""

from dataclasses import replace

from otsolve.core.problems import Problem
from otsolve.core.tableaux import Tableaux


def counted_tableaux(problem: Problem) -> Tableaux:
    """The tableaux without the frequencies that the option ``variation`` leaves out."""
    if problem.variation == "refuse" or not problem.varying:
        return problem.tableaux
    tableaux, kept = list(problem.tableaux), {o.position: o.parses for o in problem.observations}
    for position in problem.varying:
        old, rows = tableaux[position], kept.get(position, ())
        frequencies = tuple(n * (row in rows) for row, n in enumerate(old.frequencies))
        tableaux[position] = replace(old, frequencies=frequencies)
    return replace(problem.tableaux, tableaux=tuple(tableaux))
