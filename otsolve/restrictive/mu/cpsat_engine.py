"""The CP-SAT engine: choose a model and solver settings, and record what it finds."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal

from otsolve.core.problems import Problem, distinct_parses
from otsolve.encoding.cpsat import RankingModel, to_cpsat
from otsolve.encoding.solving import NO_PRESOLVE, Values, minimize, value_of
from otsolve.restrictive.measures import Measure
from otsolve.restrictive.mu.order_search import OrderSearch
from otsolve.runtime.limits import checkpoint, cores
from otsolve.utils.bits import members
from otsolve.utils.errors import CheckFailed

# Core-guided search alone, without linear programs.
_CORE_GUIDED = NO_PRESOLVE | {"optimize_with_core": True, "linearization_level": 0}
# The workers beyond these two search the neighbourhood of the best solution.
_PORTFOLIO: dict[str, Any] = {"subsolvers": ["core", "default_lp"], "num_workers": max(3, cores())}


def solve(search: OrderSearch, seed: int | None) -> None:
    """Improve ``search`` until it is settled, or raise ``Stopped``."""
    reduced, run = search.reduced, partial(_minimize, search, seed=seed)
    weights = reduced.weights[reduced.fs :]
    if not reduced.has_few_ms:
        run("stages", weights, goal=search.goal)
        return
    if reduced.has_majority_class and not reduced.measure.specifics:
        # The fewest Fs that free that class decide most of μ_PT, and CP-SAT's core-guided search
        # is fastest without weights.
        total, heaviest = sum(weights), max(weights)
        alone = [int(weight == heaviest) for weight in weights]
        run("pairs", alone, lambda fs: total + heaviest * (fs - 1), num_workers=1, **_CORE_GUIDED)
    if not search.settled:
        run("pairs", weights, goal=search.goal, **_PORTFOLIO, **NO_PRESOLVE)


def least_score(problem: Problem, measure: Measure, seed: int | None) -> int:
    """Return the least score under any analysis, from one model with a selector for each parse."""
    encoded, constraints = to_cpsat(problem), problem.constraints
    weights = dict.fromkeys(members(constraints.markedness), 1)
    _count_specifics(encoded, measure, range(len(constraints)), weights)
    if problem.most_ties is not None:
        hidden = {each.position for each in problem.hidden}
        tied = (
            selector
            for each, selectors in zip(problem.observations, encoded.selectors, strict=True)
            for row, selector in zip(distinct_parses(each), selectors, strict=True)
            if each.position in hidden and (each.position, row) in problem.tied_rivals
        )
        encoded.model.add(sum(tied) <= problem.most_ties)
    score = 0

    def follow(_: Values | None, bound: int) -> str:
        nonlocal score
        score = bound
        return "Checking with CP-SAT"

    if not minimize(encoded.model, follow, seed=seed):
        raise CheckFailed("CP-SAT ended without a proof")
    return score


def _count_specifics(
    encoded: RankingModel, measure: Measure, columns: Sequence[int], weights: dict[int, int]
) -> None:
    """Minimise the measure's score. The model's Fs have these ``columns``, its Ms ``weights``."""
    model, node = encoded.model, {column: f for f, column in enumerate(columns)}
    # True for a specific F that is not above the M, though a more general F is.
    indirect: dict[tuple[int, int], Any] = defaultdict(lambda: model.new_bool_var(""))
    for specific, general in measure.pairs():
        checkpoint("Building the model")
        for m in weights:
            direct = [encoded.above(node[specific], m)] if specific in node else []
            model.add_bool_or([~encoded.above(node[general], m), *direct, indirect[specific, m]])
    extra = sum(weights[m] * literal for (_, m), literal in indirect.items())
    per_specific, per_pair = measure.coefficients
    model.minimize(per_specific * (encoded.mu + extra) + per_pair * encoded.mu)


def _minimize(
    search: OrderSearch,
    by: Literal["stages", "pairs"],
    weights: Sequence[int],
    implied: Callable[[int], int] = int,
    **settings: Any,
) -> None:
    """Run one model. ``implied`` turns a bound on its objective into one on the score."""
    reduced = search.reduced
    encoded = to_cpsat(reduced.ercs, by, weights)
    _count_specifics(
        encoded, reduced.measure, reduced.columns, dict(enumerate(weights, reduced.fs))
    )

    def follow(values: Values | None, bound: int) -> str:
        if values is not None:
            search.offer(encoded.order(partial(value_of, values)))
        search.prove(implied(bound))
        return str(search)

    minimize(encoded.model, follow, **settings)
