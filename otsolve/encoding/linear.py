"""Linear programs, solved in floating point by OR-Tools' simplex solver GLOP."""

from typing import NamedTuple

import numpy as np

from otsolve.runtime.limits import supervise
from otsolve.utils.arrays import Floats
from otsolve.utils.errors import Stop, Stopped

ZERO = 1e-9
"""Smaller differences are put down to rounding."""
_ROWS_AT_ONCE = 40


class Optimum(NamedTuple):
    """The best ``x``, with the rows and the variables whose bounds fix it."""

    point: Floats
    tight: list[int]
    bounded: list[int]


def minimize(
    cost: Floats, most: float, rows: Floats, lower: Floats, upper: Floats
) -> Optimum | None:
    """The ``x`` from 0 to ``most`` with ``lower <= rows @ x <= upper`` and the least ``cost @ x``.

    It is None if there is none. The solver is given rows only as they are broken, so there can be
    very many. Answers are subject to rounding, so a caller that claims a proof must check them.

    >>> minimize(np.ones(2), 9, np.array([[1, -2]]), np.array([1]), np.array([5]))
    Optimum(point=array([1., 0.]), tight=[0], bounded=[1])
    """
    from ortools.linear_solver import pywraplp

    solver, parameters = pywraplp.Solver.CreateSolver("GLOP"), pywraplp.MPSolverParameters()
    # Presolve would discard the basis, and not tell infeasible from unbounded.
    parameters.SetIntegerParam(parameters.PRESOLVE, parameters.PRESOLVE_OFF)
    parameters.SetIntegerParam(parameters.LP_ALGORITHM, parameters.DUAL)
    variables = [solver.NumVar(0, most, "") for _ in cost]
    for variable, each in zip(variables, cost, strict=True):
        solver.Objective().SetCoefficient(variable, each)
    added: dict[int, pywraplp.Constraint] = {}
    while True:
        (status,) = supervise([lambda: solver.Solve(parameters)], solver.InterruptSolve)
        if status == solver.INFEASIBLE:
            return None
        if status != solver.OPTIMAL:
            raise Stopped(Stop.GAVE_UP, "a linear program could not be solved in floating point")
        point = np.array([variable.solution_value() for variable in variables])
        sums = rows @ point
        excess = np.maximum(lower - sums, sums - upper)
        excess[list(added)] = 0
        if not len(broken := np.flatnonzero(excess > ZERO)):
            break
        for row in broken[np.argsort(-excess[broken])[: max(_ROWS_AT_ONCE, len(cost))]].tolist():
            added[row] = solver.Constraint(float(lower[row]), float(upper[row]))
            for column in np.flatnonzero(rows[row]):
                added[row].SetCoefficient(variables[column], float(rows[row, column]))
    tight = [row for row, each in added.items() if each.basis_status() != solver.BASIC]
    bounded = [c for c, each in enumerate(variables) if each.basis_status() != solver.BASIC]
    return Optimum(point, tight, bounded)
