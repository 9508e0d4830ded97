"""Classical Optimality Theory: one ranking of the constraints, under strict domination."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from otsolve.core.constraints import Constraints
from otsolve.core.problems import Problem
from otsolve.grammars import RankingValues
from otsolve.restrictive.objectives import Objective
from otsolve.restrictive.optima import Method
from otsolve.restrictive.solutions import Solution, most_restrictive
from otsolve.runtime.limits import limits
from otsolve.theories.theory import Theory, ask, theory_named
from otsolve.utils.errors import InputError, Stopped

_SECONDS_FOR_A_REMARK = 2.0


class OptimalityTheory(Theory):
    """Optimality Theory (Prince and Smolensky 1993)."""

    name, title, needs, numbers = "ot", "OT", "ot", "ranking values"

    def grammar(self, numbers: Sequence[Any], constraints: Constraints) -> RankingValues:
        return RankingValues(tuple(map(float, numbers)), constraints)

    def solve(
        self,
        problem: Problem,
        *,
        objective: Objective | None = None,
        all: bool = False,
        method: Method = "auto",
        check: bool = False,
        seed: int | None = None,
    ) -> Solution:
        """The most restrictive ranking. If none fits, also whether weights would."""
        solution = most_restrictive(problem, objective, all, method, check, seed)
        if solution.refuted:
            with suppress(InputError, Stopped), limits(working_limit=_SECONDS_FOR_A_REMARK):
                weighted = ask(theory_named("hg", "solve"), "solve", problem, {})
                return replace(solution, weights_fit=not weighted.refuted)
        return solution
