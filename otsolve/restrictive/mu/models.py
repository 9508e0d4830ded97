"""Least μ_PT by CP-SAT."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from otsolve.core.errors import CheckFailed, Stopped
from otsolve.core.limits import cores
from otsolve.encoding.cpsat import to_cpsat
from otsolve.encoding.solving import Outcome, minimize
from otsolve.restrictive.mu.knowledge import Knowledge

# The model by pairs is nearly all transitivity, which presolve and probing only slow down.
_BY_CORES: dict[str, Any] = {
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
}


def solve_by_cpsat(known: Knowledge, seed: int | None) -> None:
    """Improve ``known`` until it is settled, or raise ``Stopped``."""
    weights = known.reduced.weights[known.reduced.fs :]
    if not known.reduced.has_few_ms:
        _minimize(known, "stages", weights, seed=seed, goal=known.goal)
        return
    if known.reduced.is_lopsided:
        _free_the_heaviest(known, weights, seed)
    if not known.settled:
        # The workers beyond these two search the neighbourhood of the best solution.
        workers: dict[str, Any] = {
            "subsolvers": ["core", "default_lp"],
            "num_workers": max(3, cores()),
        }
        _minimize(known, "pairs", weights, seed=seed, goal=known.goal, **workers, **_BY_CORES)


def _free_the_heaviest(known: Knowledge, weights: Sequence[int], seed: int | None) -> None:
    """Find the fewest Fs that free a class of Ms that outweighs all the others together.

    That fixes most of μ_PT, and without weights a search by unsatisfiable cores is at its best.
    """
    heaviest = max(weights)
    alone = [int(weight == heaviest) for weight in weights]
    workers: dict[str, Any] = {
        "optimize_with_core": True,
        "linearization_level": 0,
        "num_workers": 1,
    }

    def implied(fewest: int) -> int:
        return sum(weights) + heaviest * (fewest - 1)

    _minimize(known, "pairs", alone, implied, seed=seed, **workers, **_BY_CORES)


def _minimize(
    known: Knowledge,
    by: Literal["stages", "pairs"],
    weights: Sequence[int],
    implied: Callable[[int], int] = int,
    **settings: Any,
) -> None:
    """``implied`` turns a bound on the objective with these ``weights`` into one on μ_PT."""
    encoded = to_cpsat(known.reduced.ercs, by, weights)

    def follow(outcome: Outcome) -> str:
        if outcome.values is not None:
            known.offer(encoded.order(outcome.value))
        known.prove(implied(outcome.bound or 0))
        return str(known)

    outcome = minimize(encoded.model, follow=follow, **settings)
    if outcome.status == "infeasible":
        raise CheckFailed("CP-SAT finds no ranking, though constraint demotion does")
    follow(outcome)
    if outcome.stopped:
        raise Stopped(outcome.stopped)
