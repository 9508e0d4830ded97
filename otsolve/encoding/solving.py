"""Run CP-SAT within the limits in force, passing on its solutions and bounds as they come."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from ortools.sat.python import cp_model

from otsolve.runtime.limits import cores, supervise
from otsolve.utils.errors import CheckFailed

Values = Sequence[int]
"""A solution: the value of each variable, in the order of their creation."""

# With fewer workers CP-SAT leaves out the strategies that prove bounds, however few the cores.
_FEWEST_WORKERS = 8
NO_PRESOLVE: dict[str, Any] = {
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
}
"""Parameters for a model that is mostly transitivity clauses, which presolve only slows down."""


def value_of(values: Values, variable: Any) -> int:
    """The value of a variable or a negated Boolean in a solution."""
    return values[variable.index] if variable.index >= 0 else 1 - values[-variable.index - 1]


class _Callback(cp_model.CpSolverSolutionCallback):
    """Saves each solution and bound as it arrives, since the solver may be slow to stop."""

    def __init__(self, solver: cp_model.CpSolver, goal: int | None) -> None:
        super().__init__()
        self.solver, self.goal = solver, goal
        self.unreported: deque[Values] = deque(maxlen=1)
        self.bound, self.abandoned = 0, False

    def on_solution_callback(self) -> None:
        self.unreported.append(tuple(self.response_proto.solution))
        if self.abandoned or (self.goal is not None and round(self.objective_value) <= self.goal):
            self.solver.stop_search()

    def on_bound(self, bound: float) -> None:
        if math.isfinite(bound):
            self.bound = round(bound)
        if self.abandoned or (self.goal is not None and bound > self.goal):
            self.solver.stop_search()

    def abandon(self) -> None:
        self.abandoned = True
        self.solver.stop_search()


def minimize(
    model: cp_model.CpModel,
    follow: Callable[[Values | None, int], str],
    *,
    seed: int | None = None,
    goal: int | None = None,
    **parameters: Any,
) -> bool:
    """Minimise a count in a model known to be feasible, and return whether its least was proved.

    ``follow`` is called often, and once more at the end even if ``Stopped`` is raised. It takes
    the best solution if that is new, and a lower bound, and returns a line of progress. With a
    ``goal`` the search ends once the count is at most that or is proved greater. ``parameters``
    are CP-SAT's.

    >>> model, seen = cp_model.CpModel(), []
    >>> model.minimize(model.new_int_var(3, 9, "x"))
    >>> minimize(model, lambda *news: seen.append(news) or "Solving"), seen[-1]
    (True, ((3,), 3))
    """
    solver = cp_model.CpSolver()
    settings = {
        "num_workers": max(_FEWEST_WORKERS, cores()),
        "random_seed": (seed or 0) % 2**31,
        "catch_sigint_signal": False,
    }
    for name, setting in (settings | parameters).items():
        if isinstance(setting, list):
            getattr(solver.parameters, name).extend(setting)
        else:
            setattr(solver.parameters, name, setting)
    callback = _Callback(solver, goal)
    solver.best_bound_callback = callback.on_bound

    def report() -> str:
        return follow(callback.unreported.pop() if callback.unreported else None, callback.bound)

    try:
        (status,) = supervise([lambda: solver.solve(model, callback)], callback.abandon, report)
        if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            callback.unreported.append(tuple(solver.response_proto.solution))
            callback.bound = round(solver.best_objective_bound)
        elif status != cp_model.UNKNOWN:
            raise CheckFailed(f"CP-SAT answers {status.name}, though a ranking is known to fit")
    finally:
        report()
    return status == cp_model.OPTIMAL
