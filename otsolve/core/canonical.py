"""Put data in one fixed order, so that a search or a random draw cannot depend on the file's."""

from dataclasses import replace

from otsolve.core.problems import Problem
from otsolve.core.tableaux import Tableau, Tableaux


def sorted_rows(tableaux: Tableaux) -> Tableaux:
    """The same tableaux, with their inputs and candidates in alphabetical order."""
    found = []
    for t in tableaux:
        labels = zip(t.candidates, t.frequencies, t.overt, range(len(t.overt)), strict=True)
        candidates, frequencies, overt, rows = zip(*sorted(labels), strict=True)
        found.append(Tableau(t.input, candidates, t.violations[rows, :], frequencies, overt))
    found.sort(key=lambda t: (t.input, t.candidates, t.frequencies))
    return replace(tableaux, tableaux=tuple(found))


def canonical(problem: Problem) -> Problem:
    """The problem's observed tableaux, with inputs, candidates and constraints in order of name."""
    return problem.with_sorted_columns(t for t in sorted_rows(problem.tableaux) if t.observed)
