"""Verify a reduction by solving both its source and its target."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from otsolve.answers.results import Result
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.hardness.cyclic_ordering import respects
from otsolve.hardness.instances import Instance
from otsolve.hardness.reductions import TargetName
from otsolve.hardness.sources import cyclic_order, satisfies, satisfying_assignment
from otsolve.restrictive import inventories
from otsolve.restrictive.optima import minimise
from otsolve.runtime.limits import checkpoint
from otsolve.utils.errors import CheckFailed, Stopped
from otsolve.utils.records import Forwarded

Answer = Literal["yes", "no", "unknown"]


@dataclass(frozen=True, kw_only=True)
class InstanceCheck(Result):
    """The answer of :func:`check`. Fields that it did not compute are None."""

    view: ClassVar[str] = "hard"
    json_fields = (
        "answer order assignment source_answer value lower_bound forward_value most_ws faults "
        "failures to threshold ranking.names"
    )

    instance: Instance
    """The instance, as built again from its source."""
    faults: tuple[str, ...] = ()
    """The first few differences between the stored files and that instance."""
    most_ws: int | None = None
    """The greatest number of Ws in an ERC of the data."""
    source_answer: Answer = "unknown"
    """Whether the source has a solution, by SAT."""
    forward_value: int | None = None
    """The μ_PT, or the number of forms, of the ranking built from that solution."""
    answer: Answer = "unknown"
    """Whether a fitting ranking is within the threshold, by the solver or by the claim."""
    claimed: bool = False
    """Whether ``ranking`` was claimed by the user, and not found by the solver."""
    ranking: Ranking | None = None
    """The ranking that was evaluated."""
    failures: tuple[str, ...] = ()
    """The winner–loser pairs that a claim gets wrong."""
    value: int | None = None
    """The same measure of ``ranking``, with markedness first in each stratum."""
    lower_bound: int | None = None
    """The solver's proved bound on that measure, over all fitting rankings."""
    order: tuple[str, ...] | None = None
    """The cyclic order that ``ranking`` encodes, if it is within the threshold."""
    assignment: tuple[int, ...] | None = None
    """The true literals that ``order`` encodes, if the source is a formula."""

    @property
    def refuted(self) -> bool:
        return bool(self.faults or self.failures)

    @property
    def proved(self) -> bool:
        """Whether the check finished, with an answer or with a fault in the files or the claim."""
        return not self.stopped and (self.refuted or self.answer != "unknown")

    to = Forwarded[TargetName]("instance.to")
    """The instance's ranking problem."""
    threshold = Forwarded[int]("instance.threshold")
    """The instance's threshold."""


def check_instance(
    instance: Instance, problem: Problem, claim: Ranking | None, seed: int | None
) -> InstanceCheck:
    """The answers of an instance's source and of its ``problem``, or else the worth of a claim."""
    result = InstanceCheck(instance=instance, most_ws=_most_ws(problem), claimed=claim is not None)
    try:
        if claim:
            result = _evaluate_ranking(result, problem, claim)
        result = _decide_source(result, problem)
        if not claim:
            result = _decide_target(result, problem, seed)
    except Stopped as stop:
        result = replace(result, stopped=stop.reason)
    if {result.source_answer, result.answer} == {"yes", "no"}:
        raise CheckFailed(f"the source says {result.source_answer}, the target {result.answer}")
    return result


def _most_ws(problem: Problem) -> int:
    """Confirm (51) of Magri's handout: at most two Ws in a row, and no F an L."""
    most = max((row.w.bit_count() for row in problem.ercs), default=0)
    if most > 2 or any(row.l & problem.constraints.faithfulness for row in problem.ercs):
        raise CheckFailed("a row has more than two Ws, or an L for faithfulness")
    return most


def _measure(instance: Instance, problem: Problem, ranking: Ranking) -> int:
    if instance.to == "mu":
        return ranking.mu
    return len(inventories.admitted_forms(problem, ranking))


def _decide_source(result: InstanceCheck, problem: Problem) -> InstanceCheck:
    """Solve the source by SAT, and check the ranking that its solution maps to."""
    checkpoint("Deciding the source")
    instance = result.instance
    order: Sequence[int] | None
    if reduction := instance.reduction:
        assignment = satisfying_assignment(reduction.formula)
        order = None if assignment is None else reduction.order_of(assignment)
    else:
        order = cyclic_order(instance.triples)
    if order is None:
        return replace(result, source_answer="no")
    ranking = instance.target.ranking_of(order)
    value = _measure(instance, problem, ranking)
    fits = not ranking.failures(problem.ercs)
    if not (respects(order, instance.triples.triples) and fits and value <= instance.threshold):
        raise CheckFailed("the source's solution gives no fitting ranking within the threshold")
    return replace(result, source_answer="yes", forward_value=value)


def _decide_target(result: InstanceCheck, problem: Problem, seed: int | None) -> InstanceCheck:
    """Solve the ranking problem from its tableaux alone."""
    checkpoint("Deciding the target")
    to, threshold = result.to, result.threshold
    if to == "mu":
        optimum = minimise(problem, goal=(threshold, threshold), seed=seed)
        assert optimum
        ranking, bound, stopped = optimum.value, optimum.bound.value, optimum.stopped
    elif to == "language":
        smallest = inventories.smallest_inventory(problem, goal=threshold, seed=seed)
        ranking, bound, stopped = smallest.inventory.ranking, smallest.size_bound, smallest.stopped
    else:
        # The observed forms are in every inventory, so if they make one it is the only minimal one.
        minimal = next(inventories.minimal_inventories(problem))
        ranking, bound, stopped = minimal.ranking, threshold + bool(minimal.unobserved), None
    result = replace(_evaluate_ranking(result, problem, ranking), lower_bound=bound)
    if result.failures:
        raise CheckFailed(f"the solver's ranking breaks {result.failures[0]}")
    if bound > threshold:
        result = replace(result, answer="no")
    return replace(result, stopped=stopped) if result.answer == "unknown" else result


def _evaluate_ranking(result: InstanceCheck, problem: Problem, ranking: Ranking) -> InstanceCheck:
    """Measure a ranking and, if it is within the threshold, map it back to the source."""
    instance, constraints = result.instance, problem.constraints
    failures = tuple(str(row.origin) for row in ranking.failures(problem.ercs))
    split = ranking.refined_by([constraints.markedness, constraints.faithfulness])
    total = Ranking.from_order(split.order, constraints)
    value = _measure(instance, problem, total)
    result = replace(result, ranking=ranking, failures=failures, value=value)
    if failures or value > instance.threshold:
        return result
    order, assignment = instance.target.order_of(total), None
    solved = respects(order, instance.triples.triples)
    if reduction := instance.reduction:
        assignment = reduction.assignment_of(order)
        solved &= satisfies(assignment, reduction.formula)
    if not solved:
        raise CheckFailed("a ranking within the threshold gives no solution of the source")
    names = tuple(instance.triples.elements[element] for element in order)
    return replace(result, answer="yes", order=names, assignment=assignment)
