"""Add to a result what every command says about its data."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from otsolve.answers import slips
from otsolve.answers.results import Result
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Tableau
from otsolve.grammars import Grammar
from otsolve.utils.bits import members
from otsolve.utils.messages import listed

R = TypeVar("R", bound=Result)


def with_remarks(
    result: R,
    problem: Problem,
    *,
    uses_winners: bool = True,
    uses_classes: bool = False,
    fits: bool = False,
    grammars: Sequence[Grammar] = (),
) -> R:
    """The result with what was read, the likely slips in the data, and the routine notes.

    An answer says nothing of the observed winners, or of the constraints' classes, unless it
    rests on them. If the caller knows that a ranking ``fits``, no winner can be bounded. Ties
    are mentioned if they occur under the ``grammars`` that the answer shows.
    """
    found = [
        *(slips.unmarked_winners(problem) if uses_winners else ()),
        *(slips.bounded_winners(problem) if uses_winners and not fits else ()),
        *(
            _ties(problem, grammars)
            if grammars or (uses_winners and result.conflict is None)
            else ()
        ),
        *slips.lone_candidates(problem),
        *slips.unviolated_constraints(problem),
        *(slips.uncertain_classes(problem) if uses_classes else ()),
    ]
    notes = problem.notes if uses_winners else problem.data.notes
    if result.conflict and not set(problem.given).isdisjoint(result.conflict):
        notes += ("The conflict includes given rankings, so the data alone may be consistent.",)
    return replace(
        result,
        read=problem.data.read,
        warnings=tuple(dict.fromkeys((*found, *result.warnings))),
        notes=tuple(dict.fromkeys((*notes, *result.notes))),
    )


def _ties(problem: Problem, grammars: Sequence[Grammar]) -> Iterator[slips.Slip]:
    """The unobserved forms that win with an observed one; without grammars, those that must."""
    certain, tied = set(), []
    if problem.tied_rivals and not grammars:
        certain = {o.position for o in problem.observations} - {o.position for o in problem.hidden}
    for (position, row), rivals in problem.tied_rivals.items():
        tableau = problem.tableaux[position]
        if position in certain or any(_can_win(grammar, tableau, row) for grammar in grammars):
            tied += [f"{tableau.input} → {rival}" for rival in rivals]
    if tied:
        yield slips.Slip(
            "These were not observed, but have the winner's violations and would surface too: "
            f"{listed(dict.fromkeys(tied))}."
        )


def _can_win(grammar: Grammar, tableau: Tableau, row: int) -> bool:
    """Whether a row has a chance under a grammar or, for strata, under some refinement."""
    if grammar.is_categorical and (ranking := grammar.as_ranking()):
        return _wins_in_some_refinement(ranking, tableau, row)
    return grammar.probabilities(tableau.table)[row] > 0


def _wins_in_some_refinement(ranking: Ranking, tableau: Tableau, row: int) -> bool:
    """Whether each stratum has an order in which the row is among the best at every step."""
    left, own = tableau.violations, tableau.violations[row]
    for level in ranking.levels:
        waiting = set(members(level))
        while waiting:
            if not (free := [c for c in waiting if left[:, c].min() == own[c]]):
                return False
            left = left[(left[:, free] == own[free]).all(axis=1)]
            waiting.difference_update(free)
    return True
