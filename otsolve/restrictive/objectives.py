"""The measures of restrictiveness, and which is the default for some data."""

from typing import Literal, get_args

from otsolve.core.ercs import ERCSet
from otsolve.core.errors import InputError
from otsolve.core.problems import Problem
from otsolve.restrictive import inventories

Objective = Literal["mu", "language"]


def choose_objective(problem: Problem, objective: Objective | None) -> Objective:
    """The objective asked for, if it applies; by default the language, given a rich base."""
    if objective not in (None, *get_args(Objective)):
        raise InputError(f"the objective is 'mu' or 'language', not {objective!r}")
    if objective == "language" and isinstance(problem.data, ERCSet):
        cause = "the language objective needs tableaux of violations, not ERCs"
        raise InputError(cause, file=problem.file)
    return objective or ("language" if inventories.has_rich_base(problem) else "mu")
