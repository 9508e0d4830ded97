"""Run CP-SAT within the limits in force, and keep the best that it has found."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from ortools.sat.python import cp_model

from otsolve.core.errors import Stop, Stopped
from otsolve.core.limits import cores, supervise

Status = Literal["optimal", "feasible", "infeasible", "unknown"]

_STATUSES: dict[Any, Status] = {
    cp_model.OPTIMAL: "optimal",
    cp_model.FEASIBLE: "feasible",
    cp_model.INFEASIBLE: "infeasible",
    cp_model.UNKNOWN: "unknown",
}
# With fewer workers CP-SAT leaves out the strategies that prove bounds, however few the cores.
_FEWEST_WORKERS = 8


@dataclass(frozen=True)
class Outcome:
    """The result of a run: CP-SAT's best solution, if any, and a proved bound on the objective."""

    status: Status = "unknown"
    values: Sequence[int] | None = None
    objective: int | None = None
    bound: int | None = None
    stopped: Stop | None = None

    def value(self, variable: Any) -> int:
        """The value of a variable or a negated Boolean in the best solution."""
        assert self.values is not None
        index = variable.index
        return self.values[index] if index >= 0 else 1 - self.values[-index - 1]


class _Callback(cp_model.CpSolverSolutionCallback):
    """Saves each solution and bound as it arrives, since the solver may be slow to stop."""

    def __init__(self, solver: cp_model.CpSolver, goal: int | None) -> None:
        super().__init__()
        self.solver, self.goal = solver, goal
        self.solution = Outcome()
        self.bound: int | None = None
        self.abandoned = False
        self._reported = self.solution

    def on_solution_callback(self) -> None:
        objective = round(self.objective_value)
        self.solution = Outcome("feasible", tuple(self.response_proto.solution), objective)
        if self.abandoned or (self.goal is not None and objective <= self.goal):
            self.solver.stop_search()

    def on_bound(self, bound: float) -> None:
        if math.isfinite(bound):
            self.bound = round(bound)
        if self.abandoned or (self.goal is not None and bound > self.goal):
            self.solver.stop_search()

    def abandon(self) -> None:
        self.abandoned = True
        self.solver.stop_search()

    def poll(self) -> Outcome:
        """The bound, with the best solution if that is new since the last call."""
        before, self._reported = self._reported, self.solution
        return replace(Outcome() if before is self._reported else self._reported, bound=self.bound)


def minimize(
    model: cp_model.CpModel,
    *,
    seed: int | None = None,
    goal: int | None = None,
    follow: Callable[[Outcome], str] = lambda _: "Solving",
    **parameters: Any,
) -> Outcome:
    """Solve a model that has an integer objective to minimise, or none.

    A limit or Ctrl-C ends the search with ``stopped`` set. With a ``goal`` it also ends once the
    objective is at most that or is proved greater. ``follow`` is called often with the
    bound and any new solution, and returns a line of progress. ``parameters`` are CP-SAT's.

    >>> model = cp_model.CpModel()
    >>> x = model.new_int_var(3, 9, "x")
    >>> model.minimize(x)
    >>> outcome = minimize(model)
    >>> outcome.status, outcome.value(x), outcome.bound
    ('optimal', 3, 3)
    """
    solver = cp_model.CpSolver()
    settings = {
        "num_workers": max(_FEWEST_WORKERS, cores()),
        "random_seed": (seed or 0) % 2**31,
        "catch_sigint_signal": False,
        **parameters,
    }
    for name, setting in settings.items():
        if isinstance(setting, list):
            getattr(solver.parameters, name).extend(setting)
        else:
            setattr(solver.parameters, name, setting)
    callback = _Callback(solver, goal)
    solver.best_bound_callback = callback.on_bound
    try:
        (native,) = supervise(
            [lambda: solver.solve(model, callback)],
            callback.abandon,
            lambda: follow(callback.poll()),
        )
    except Stopped as stop:
        return replace(callback.solution, bound=callback.bound, stopped=stop.reason)
    if native not in _STATUSES:
        raise RuntimeError(f"CP-SAT refused the model: {solver.solution_info()}")
    status = _STATUSES[native]
    if status in ("infeasible", "unknown"):
        return Outcome(status, bound=callback.bound)
    values = tuple(solver.response_proto.solution)
    return Outcome(
        status, values, round(solver.objective_value), round(solver.best_objective_bound)
    )
