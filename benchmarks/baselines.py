"""Least μ_PT as a user would first write it: ``python -m benchmarks.baselines NAME FILE``.

Prints the optimum and the seconds that modelling and solving took.
"""

import sys
import time

from ortools.sat.python import cp_model
from pysat.examples.rc2 import RC2
from pysat.formula import WCNF

import otsolve
from otsolve.encoding import OrderEncoding, to_cnf
from otsolve.utils.bits import members


def _pairs(constraints):
    return [
        (f, m) for f in members(constraints.faithfulness) for m in members(constraints.markedness)
    ]


def by_positions(ercs):
    """The textbook CP-SAT model: an integer position for each constraint."""
    model = cp_model.CpModel()
    position = [model.new_int_var(0, ercs.size - 1, "") for _ in range(ercs.size)]
    model.add_all_different(position)
    literals = {}

    def above(high, low):
        if (high, low) not in literals:
            literal = model.new_bool_var("")
            model.add(position[high] < position[low]).only_enforce_if(literal)
            model.add(position[high] > position[low]).only_enforce_if(~literal)
            literals[high, low], literals[low, high] = literal, ~literal
        return literals[high, low]

    for row in ercs:
        for low in members(row.l):
            model.add_bool_or([above(high, low) for high in members(row.w)])
    model.minimize(sum(above(f, m) for f, m in _pairs(ercs.constraints)))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 8
    assert solver.solve(model) == cp_model.OPTIMAL
    return round(solver.objective_value)


def by_maxsat(ercs):
    """RC2 over the order encoding, with a soft clause for each F and M."""
    encoding, formula = OrderEncoding(ercs.size), WCNF()
    formula.extend(to_cnf(ercs).clauses)
    for f, m in _pairs(ercs.constraints):
        formula.append([encoding.above(m, f)], weight=1)
    with RC2(formula, exhaust=True, minz=True) as solver:
        solver.compute()
        return solver.cost


if __name__ == "__main__":
    baseline = {"positions": by_positions, "maxsat": by_maxsat}[sys.argv[1]]
    problem = otsolve.read(sys.argv[2])
    start = time.perf_counter()
    print(baseline(problem), time.perf_counter() - start)
