"""The CP-SAT engine: choose a model and solver settings, and record what it finds."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal

from otsolve.encoding.cpsat import RankingModel, to_cpsat
from otsolve.encoding.solving import NO_PRESOLVE, Values, minimize, value_of
from otsolve.restrictive.mu.order_search import OrderSearch
from otsolve.restrictive.mu.presolve import ReducedProblem
from otsolve.runtime.limits import checkpoint, cores

# Core-guided search alone, without linear programs.
_CORE_GUIDED = NO_PRESOLVE | {"optimize_with_core": True, "linearization_level": 0}
# The workers beyond these two search the neighbourhood of the best solution.
_PORTFOLIO: dict[str, Any] = {"subsolvers": ["core", "default_lp"], "num_workers": max(3, cores())}


def solve(search: OrderSearch, seed: int | None) -> None:
    """Improve ``search`` until it is settled, or raise ``Stopped``."""
    weights = search.reduced.weights[search.reduced.fs :]
    if not search.reduced.has_few_ms:
        _minimize(search, "stages", weights, seed=seed, goal=search.goal)
        return
    if search.reduced.has_majority_class and not search.reduced.measure.specifics:
        _free_majority_class(search, weights, seed)
    if not search.settled:
        _minimize(
            search, "pairs", weights, seed=seed, goal=search.goal, **_PORTFOLIO, **NO_PRESOLVE
        )


def _free_majority_class(search: OrderSearch, weights: Sequence[int], seed: int | None) -> None:
    """Find the fewest Fs that free a class of Ms that outweighs all the others together.

    That decides most of μ_PT, and CP-SAT's core-guided search is fastest without weights.
    """
    heaviest = max(weights)
    alone = [int(weight == heaviest) for weight in weights]

    def implied(fewest: int) -> int:
        return sum(weights) + heaviest * (fewest - 1)

    _minimize(search, "pairs", alone, implied, seed=seed, num_workers=1, **_CORE_GUIDED)


def _count_specifics(encoded: RankingModel, reduced: ReducedProblem) -> None:
    """Change the model's objective from μ_PT to the score of the problem's measure."""
    model, node = encoded.model, {column: f for f, column in enumerate(reduced.columns)}
    # True for a specific F that is not above the M, though a more general F is.
    indirect: dict[tuple[int, int], Any] = defaultdict(lambda: model.new_bool_var(""))
    for specific, general in reduced.measure.pairs():
        checkpoint("Building the model")
        for m in range(reduced.fs, len(reduced.weights)):
            direct = [encoded.above(node[specific], m)] if specific in node else []
            model.add_bool_or([~encoded.above(node[general], m), *direct, indirect[specific, m]])
    extra = sum(reduced.weights[m] * literal for (_, m), literal in indirect.items())
    per_specific, per_pair = reduced.measure.coefficients
    model.minimize(per_specific * (encoded.mu + extra) + per_pair * encoded.mu)


def _minimize(
    search: OrderSearch,
    by: Literal["stages", "pairs"],
    weights: Sequence[int],
    implied: Callable[[int], int] = int,
    **settings: Any,
) -> None:
    """Run one model. ``implied`` turns a bound on its objective into one on the score."""
    encoded = to_cpsat(search.reduced.ercs, by, weights)
    if search.reduced.measure.specifics:
        _count_specifics(encoded, search.reduced)

    def follow(values: Values | None, bound: int) -> str:
        if values is not None:
            search.offer(encoded.order(partial(value_of, values)))
        search.prove(implied(bound))
        return str(search)

    minimize(encoded.model, follow, **settings)
