"""Minimise a measure over all analyses in one CP-SAT model, as a check on the branching search."""

from otsolve.core.problems import Problem, distinct_parses
from otsolve.encoding.cpsat import to_cpsat
from otsolve.encoding.solving import Values, minimize
from otsolve.restrictive.measures import Cost, Measure
from otsolve.utils.bits import members
from otsolve.utils.errors import CheckFailed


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
    if problem.most_ties is not None:
        hidden = {each.position for each in problem.hidden}
        tied = (
            selector
            for each, selectors in zip(problem.observations, encoded.selectors, strict=True)
            for row, selector in zip(distinct_parses(each), selectors, strict=True)
            if each.position in hidden and (each.position, row) in problem.tied_rivals
        )
        model.add(sum(tied) <= problem.most_ties)
    model.minimize(per_specific * sum(counted) + per_pair * encoded.mu)
    score = 0

    def follow(_: Values | None, bound: int) -> str:
        nonlocal score
        score = bound
        return "Checking with CP-SAT"

    if not minimize(model, follow, seed=seed):
        raise CheckFailed("CP-SAT ended without a proof")
    return measure.cost(score)
