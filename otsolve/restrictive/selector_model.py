"""Minimise a measure over all analyses in one CP-SAT model, as a check on the branching search."""

from otsolve.core.bits import members
from otsolve.core.errors import CheckFailed
from otsolve.core.problems import Problem
from otsolve.encoding.cpsat import to_cpsat
from otsolve.encoding.solving import Values, minimize
from otsolve.restrictive.measures import Cost, Measure


def least_cost(problem: Problem, measure: Measure, seed: int | None = None) -> Cost:
    """Return the least cost of a ranking that fits consistent data, or raise ``Stopped``."""
    encoded, constraints = to_cpsat(problem), problem.constraints
    model, (per_specific, per_pair), counted = encoded.model, measure.coefficients, []
    for f in members(constraints.faithfulness if per_specific else 0):
        covering = [f, *(general for specific, general in measure.pairs() if specific == f)]
        for m in members(constraints.markedness):
            counted.append(model.new_bool_var(""))
            for high in covering:
                model.add_implication(encoded.above(high, m), counted[-1])
    model.minimize(per_specific * sum(counted) + per_pair * encoded.mu)
    score = 0

    def follow(_: Values | None, bound: int) -> str:
        nonlocal score
        score = bound
        return "Checking with CP-SAT"

    if not minimize(model, follow, seed=seed):
        raise CheckFailed("CP-SAT ended without a proof")
    return measure.cost(score)
