"""Least μ_PT by CP-SAT."""

from otsolve.core.errors import CheckFailed, Stopped
from otsolve.encoding.cpsat import to_cpsat
from otsolve.encoding.solving import minimize
from otsolve.restrictive.mu.knowledge import Knowledge


def solve_by_cpsat(known: Knowledge, seed: int | None) -> None:
    """Improve ``known`` until it is settled, or raise ``Stopped``."""
    reduced = known.reduced
    by_pairs = reduced.fs >= 2 * reduced.ms
    encoded = to_cpsat(
        reduced.ercs, "pairs" if by_pairs else "stages", reduced.weights[reduced.fs :]
    )
    outcome = minimize(encoded.model, seed=seed, goal=known.goal, progress="Least μ_PT")
    if outcome.status == "infeasible":
        raise CheckFailed("CP-SAT finds no ranking, though constraint demotion does")
    if outcome.values is not None:
        known.offer(encoded.order(outcome.value))
    known.prove(outcome.bound or 0)
    if outcome.stopped:
        raise Stopped(outcome.stopped)
