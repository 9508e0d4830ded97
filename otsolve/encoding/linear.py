"""Linear programs, solved in floating point by OR-Tools' simplex solver GLOP."""

from math import inf
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from otsolve.runtime.limits import checkpoint, supervise
from otsolve.utils.errors import Stop, Stopped

_ROWS_BETWEEN_CHECKPOINTS = 1024
_COEFFICIENTS_WORTH_A_THREAD = 50_000


class LinearProgram:
    """Minimise ``cost @ x``, with bounds on each variable and on each row ``a @ x``.

    Rows can be added between solves, and each starts from the last one's basis. Answers
    are subject to rounding, so a caller that claims a proof must check them.

    Examples
    --------
    >>> program = LinearProgram([1, 1], lower=1)
    >>> program.add_rows([[1, -2]], lower=1)
    >>> program.minimize().round(9).tolist()
    [3.0, 1.0]
    >>> program.add_rows([[-1, 1]], lower=1)
    >>> program.minimize() is None
    True
    """

    def __init__(self, cost: ArrayLike, lower: ArrayLike = 0, upper: ArrayLike = inf) -> None:
        from ortools.linear_solver import pywraplp

        self._solver = pywraplp.Solver.CreateSolver("GLOP")
        # Presolve would discard the basis, and not tell infeasible from unbounded.
        self._parameters = pywraplp.MPSolverParameters()
        self._parameters.SetIntegerParam(self._parameters.PRESOLVE, self._parameters.PRESOLVE_OFF)
        self._parameters.SetIntegerParam(self._parameters.LP_ALGORITHM, self._parameters.DUAL)
        bounds = _pairs(lower, upper, np.size(cost))
        self._variables = [self._solver.NumVar(low, high, "") for low, high in bounds]
        self._rows: list[Any] = []
        objective = self._solver.Objective()
        for variable, each in zip(self._variables, np.asarray(cost, float).tolist(), strict=True):
            objective.SetCoefficient(variable, each)

    def add_rows(self, matrix: ArrayLike, lower: ArrayLike = -inf, upper: ArrayLike = inf) -> None:
        """Require ``lower <= matrix @ x <= upper``."""
        rows = np.asarray(matrix, float)
        for row, (low, high) in zip(rows, _pairs(lower, upper, len(rows)), strict=True):
            self._rows.append(constraint := self._solver.Constraint(low, high))
            columns = row.nonzero()[0]
            for column, coefficient in zip(columns.tolist(), row[columns].tolist(), strict=True):
                constraint.SetCoefficient(self._variables[column], coefficient)
            if not len(self._rows) % _ROWS_BETWEEN_CHECKPOINTS:
                checkpoint()

    def minimize(self) -> NDArray[np.float64] | None:
        """An optimal ``x``, or None if no ``x`` meets the bounds.

        Raises ``Stopped`` at a limit, or if the program is unbounded or too ill-conditioned.
        """
        solver = self._solver
        if len(self._rows) * len(self._variables) < _COEFFICIENTS_WORTH_A_THREAD:
            checkpoint()
            status = solver.Solve(self._parameters)
        else:
            (status,) = supervise([lambda: solver.Solve(self._parameters)], solver.InterruptSolve)
        if status == solver.INFEASIBLE:
            return None
        if status != solver.OPTIMAL:
            raise Stopped(Stop.GAVE_UP, "a linear program could not be solved in floating point")
        return np.array([variable.solution_value() for variable in self._variables])

    def basis(self) -> tuple[list[int], list[int]]:
        """The rows, and the variables, whose bounds fix the optimum just found."""
        basic = self._solver.BASIC
        return (
            [i for i, row in enumerate(self._rows) if row.basis_status() != basic],
            [i for i, variable in enumerate(self._variables) if variable.basis_status() != basic],
        )


def _pairs(lower: ArrayLike, upper: ArrayLike, count: int) -> list[list[float]]:
    bounds = np.empty((count, 2))
    bounds[:, 0], bounds[:, 1] = lower, upper
    return bounds.tolist()
