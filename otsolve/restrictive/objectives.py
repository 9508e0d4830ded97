"""The objectives of ``solve``, the default among them, and a ranking's cost under each."""

from typing import Literal

from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.restrictive import inventories
from otsolve.restrictive.measures import Cost, Measure, more_specific
from otsolve.utils.errors import InputError
from otsolve.utils.options import check_choice

Objective = Literal["mu", "specific", "language"]


def choose_objective(problem: Problem, objective: Objective | None) -> Objective:
    """Return the objective asked for, if it applies, or else the default.

    The default is ``language`` for phonotactic data with a rich base, ``specific`` for other
    tableaux in which one faithfulness constraint is more specific than another, and else ``mu``.
    """
    if objective is not None:
        check_choice("objective", objective, Objective)
    if objective in ("language", "specific") and isinstance(problem.data, ERCSet):
        cause = f"the {objective} objective needs tableaux of violations, not ERCs"
        raise InputError(cause, file=problem.file)
    if objective:
        return objective
    if inventories.has_rich_base(problem):
        return "language"
    return "specific" if more_specific(problem.data) else "mu"


def measure_of(problem: Problem, objective: Objective) -> Measure:
    """Return the measure for ``specific``, or for any other objective that of ``mu``."""
    return Measure.of(problem.data, objective == "specific")


def cost(problem: Problem, ranking: Ranking, objective: Objective) -> Cost:
    """Return the cost of a ranking's worst refinement under ``mu`` or ``specific``.

    Costs compare as tuples: the objective's own count, then the other one.
    """
    measure = measure_of(problem, objective)
    return measure.cost(measure.score(ranking))
