"""The number of languages, by whichever of two methods finishes first."""

import threading
from math import factorial, prod
from typing import NamedTuple

import numpy as np

from otsolve.core.errors import Stop, Stopped
from otsolve.core.limits import checkpoint, limits, supervise
from otsolve.core.problems import Problem
from otsolve.languages.census import Census
from otsolve.languages.residues import TooManyResidues, tabulate
from otsolve.languages.systems import System


class Tally(NamedTuple):
    languages: int
    stopped: Stop | None
    """Why ``languages`` is only a lower bound, if it is."""


def census_of(system: System, possible: np.ndarray) -> Census:
    """A count, not yet begun, over the outcomes that can win."""
    spans = [system.span(tableau) for tableau in range(len(system.tableaux))]
    contests = [system.ranks[span][possible[span]] for span in spans]
    bound = min(prod(map(len, contests)), factorial(system.given.size))
    return Census(tabulate(contests, system.given), bound)


def count_languages(problem: Problem) -> Tally:
    """Race the search, whose time grows with the answer, against the census.

    The census is far quicker on large typologies, but it can be exponential where the answer is
    small: in the contenders of one tableau, for instance.
    """
    system = System.of(problem)
    search = system.search()
    found = [search.skip(), 0]
    over = threading.Event()
    answers = []

    def visit() -> None:
        while not (search.finished or over.is_set()):
            found[0] += search.skip()
        if search.finished:
            answers.append(found[0])
            over.set()

    def memoise() -> None:
        try:
            with limits(interrupted=over):
                census = census_of(system, search.possible)
                while not census.finished:
                    checkpoint()
                    census.advance()
                    found[1] = census.count
        except (TooManyResidues, Stopped):  # The supervisor meets the same limits.
            return
        answers.append(census.count)
        over.set()

    if search.finished:
        return Tally(found[0], None)
    try:
        supervise([visit, memoise], over.set, lambda: f"At least {max(found):,} languages")
    except Stopped as stop:
        if not answers:
            return Tally(max(found), stop.reason)
    return Tally(answers[0], None)
