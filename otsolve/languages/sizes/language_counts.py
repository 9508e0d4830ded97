"""Count the languages of a typology, by whichever of two methods finishes first."""

import threading
from collections.abc import Iterator
from itertools import chain
from math import factorial, inf, prod
from typing import NamedTuple

import numpy as np

from otsolve.core.problems import Problem
from otsolve.languages.sizes.memo_counting import MemoCounter
from otsolve.languages.sizes.separation import separated
from otsolve.languages.sizes.survivors import TooManyStates, build_automaton
from otsolve.languages.typology_problem import TypologyProblem
from otsolve.runtime.limits import checkpoint, limits, supervise
from otsolve.utils.errors import Stop, Stopped
from otsolve.utils.numerals import printable

QUICK_STEPS = 160
"""Enough steps for a count of about three seconds."""

_SLOW_TO_ENUMERATE = 10_000_000
_FAR_AHEAD = 20
_PAUSE_SECONDS = 0.05


class TypologySize(NamedTuple):
    """A number of languages or inventories."""

    size: int
    """The number."""
    stopped: Stop | None
    """Why ``size`` is only a lower bound, if it is."""


def memo_counts(system: TypologyProblem, possible: np.ndarray) -> Iterator[tuple[int, bool]]:
    """After each step of a memoised count, yield a lower bound and whether it is the count.

    Only the groups for which ``possible`` is true take part.
    """
    spans = map(system.groups_of, range(system.table.input_count))
    tableaux = [system.table.merged.ranks[span][possible[span]] for span in spans]
    bound = min(prod(map(len, tableaux)), factorial(system.given.size))
    tableaux, conditions = separated(tableaux, system.given)
    rows = list(dict.fromkeys(chain(system.given, *conditions)))
    automaton = build_automaton(tableaux, system.given.with_rows(rows))
    counter, total = MemoCounter(automaton, bound), 0
    for condition, times in conditions.most_common():
        # State i + 1 is the i-th given row. The memo serves for all the conditions.
        unused = [i + 1 for i, row in enumerate(rows) if row not in (*system.given, *condition)]
        counter.start(np.setdiff1d(automaton.initial, unused))
        while not counter.finished:
            yield printable(total + times * counter.count), False
            counter.advance()
        total += times * counter.count
    yield printable(total), True


def count_languages(problem: Problem, steps: float = inf) -> TypologySize:
    """Count the languages that the problem's tableaux and given rankings allow.

    Enumeration and a memoised count run in two threads. The memoised count is far quicker on
    large typologies, but can take exponential time on small ones, such as one large tableau.

    Parameters
    ----------
    problem : Problem
    steps : int, optional
        Give up after each method has taken so many steps, of some 20 ms each. Unlike a time
        limit, this gives the same answer on any machine.

    Returns
    -------
    TypologySize
        At a limit, a lower bound.

    Examples
    --------
    >>> import otsolve
    >>> from otsolve.formats.loading import load
    >>> count_languages(load(otsolve.example("finnish"))).size
    3
    """
    system = TypologyProblem(problem)
    search = system.search()
    found = [search.skip(), 0]  # The lower bound from each method.
    if search.finished:
        return TypologySize(found[0], None)
    done, memo_ended = threading.Event(), threading.Event()
    answers = []

    def by_enumeration() -> None:
        taken = 0
        while not (search.finished or done.is_set()) and taken < steps:
            if found[1] < max(_SLOW_TO_ENUMERATE, _FAR_AHEAD * found[0]):
                found[0] += search.skip()
                taken += 1
            elif memo_ended.wait(_PAUSE_SECONDS):  # The memo is far ahead, so spare this core.
                return
        if search.finished:
            answers.append(found[0])
            done.set()

    def by_memo() -> None:
        try:
            with limits(interrupted=done):
                for taken, (found[1], finished) in enumerate(memo_counts(system, search.possible)):
                    if finished:
                        answers.append(found[1])
                        done.set()
                    elif taken >= steps:
                        break
                    checkpoint()
        except (TooManyStates, Stopped):  # supervise() reports any limit.
            pass
        finally:
            memo_ended.set()

    try:
        supervise([by_enumeration, by_memo], done.set, lambda: f"At least {max(found):,} languages")
    except Stopped as stop:
        if not answers:
            return TypologySize(max(found), stop.reason)
    return TypologySize(answers[0], None) if answers else TypologySize(max(found), Stop.GAVE_UP)
