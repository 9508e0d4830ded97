"""Add to a result what every command says about its data."""

from dataclasses import replace
from typing import TypeVar

from otsolve.core import slips
from otsolve.core.problems import Problem
from otsolve.core.results import Result

R = TypeVar("R", bound=Result)


def with_remarks(
    result: R,
    problem: Problem,
    *,
    uses_winners: bool = True,
    uses_classes: bool = False,
    fits: bool = False,
) -> R:
    """The result with what was read, the likely slips in the data, and the routine notes.

    An answer says nothing of the observed winners, or of the constraints' classes, unless it
    rests on them. If the caller knows that a ranking ``fits``, no winner can be bounded.
    """
    found = [
        *(slips.unmarked_winners(problem) if uses_winners else ()),
        *(slips.bounded_winners(problem) if uses_winners and not fits else ()),
        *slips.unviolated_constraints(problem),
        *(slips.uncertain_classes(problem) if uses_classes else ()),
    ]
    notes = problem.notes if uses_winners else problem.data.notes
    return replace(
        result,
        read=problem.data.read,
        warnings=tuple(dict.fromkeys((*found, *result.warnings))),
        notes=tuple(dict.fromkeys((*notes, *result.notes))),
    )
