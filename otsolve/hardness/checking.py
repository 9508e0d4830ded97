"""The ``hard check`` command: hold a reduction to its promise, in both directions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, ClassVar, Literal

from otsolve.core.errors import CheckFailed, Stopped
from otsolve.core.limits import checkpoint, limits
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.results import Result
from otsolve.core.tableaux import Tableaux
from otsolve.formats.claims import ClaimSource, read_ranking
from otsolve.formats.files import FilePath, naming, read_text
from otsolve.formats.loading import load
from otsolve.formats.reading import read
from otsolve.hardness.cyclic import respects
from otsolve.hardness.instances import Instance
from otsolve.hardness.manifests import MANIFEST, PROBLEM, manifest_of, parse_manifest
from otsolve.hardness.sources import cyclic_order, satisfies, satisfying_assignment
from otsolve.hardness.tampering import manifest_faults, problem_faults
from otsolve.restrictive import inventories
from otsolve.restrictive.optima import least_mu

Answer = Literal["yes", "no", "unknown"]
_FAULTS_LISTED = 10


@dataclass(frozen=True, kw_only=True)
class Audit(Result):
    """The answer of :func:`check`. Fields that it did not get to are None."""

    view: ClassVar[str] = "hard"

    instance: Instance
    faults: tuple[str, ...] = ()
    """The first places where the files are not what their source gives."""
    most_ws: int | None = None
    """The most Ws in a row of the data. No F is an L in any."""
    source_answer: Answer = "unknown"
    """Whether the source has a solution, by SAT."""
    forward_value: int | None = None
    """The measure of the ranking built from that solution."""
    answer: Answer = "unknown"
    """Whether a fitting ranking is within the threshold, by the solver or by the claim."""
    claimed: bool = False
    ranking: Ranking | None = None
    failures: tuple[str, ...] = ()
    """The winner–loser pairs that a claim gets wrong."""
    value: int | None = None
    """The measure of ``ranking``, with markedness first in each stratum."""
    lower_bound: int | None = None
    order: tuple[str, ...] | None = None
    """The cyclic order that ``ranking`` encodes, if it is within the threshold."""
    assignment: tuple[int, ...] | None = None
    """The true literals that ``order`` encodes, if the source is a formula."""

    @property
    def refuted(self) -> bool:
        return bool(self.faults or self.failures)

    def _json_fields(self) -> dict[str, Any]:
        return {
            "answer": self.answer,
            "order": None if self.order is None else list(self.order),
            "assignment": None if self.assignment is None else list(self.assignment),
            "source_answer": self.source_answer,
            "to": self.instance.to,
            "threshold": self.instance.threshold,
            "value": self.value,
            "lower_bound": self.lower_bound,
            "forward_value": self.forward_value,
            "ranking": list(self.ranking.names) if self.ranking else None,
            "most_ws": self.most_ws,
            "faults": list(self.faults),
            "failures": list(self.failures),
        }


def check(
    instance: Instance | FilePath,
    *,
    claim: "ClaimSource | None" = None,
    seed: int | None = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
) -> Audit:
    """Check that an instance is what its source gives, and that the two have the same answer.

    The source is decided by SAT, and any solution is mapped forward to a ranking. The target is
    decided from its tableaux alone, and a ranking within the threshold is mapped back.

    Parameters
    ----------
    instance : Instance, or the folder that :func:`make` stored one in
    claim : Ranking, ranking text or path, optional
        Another learner's ranking, in any form that :func:`otsolve.verify` takes, to judge in
        place of solving the target. It can prove the answer yes, but never no.
    seed : int, optional
        For the solver.
    time_limit, memory_limit : float, optional
        Seconds and gigabytes. At a limit the answer may be ``"unknown"``.

    Returns
    -------
    Audit
        It is ``refuted`` if the files were tampered with or the claim does not fit.

    Raises
    ------
    CheckFailed
        If source and target disagree, which would be a fault in otsolve.

    Examples
    --------
    >>> from otsolve.hardness import make
    >>> audit = check(make(triples=["abc", "acb"]))
    >>> audit.source_answer, audit.answer
    ('no', 'no')
    """
    with limits(time_limit, memory_limit):
        if isinstance(instance, Instance):
            audit, tableaux = Audit(instance=instance), instance.tableaux
        else:
            audit, tableaux = _compare(Path(instance))
        if audit.faults:
            return audit
        problem = load(tableaux)
        claimed = None if claim is None else read_ranking(claim, problem.constraints)
        audit = replace(audit, most_ws=_most_ws(problem), claimed=claimed is not None)
        try:
            if claimed:
                audit = _judge(audit, problem, claimed)
            audit = _decide_source(audit, problem)
            if not claimed:
                audit = _decide_target(audit, problem, seed)
        except Stopped as stop:
            audit = replace(audit, stopped=stop.reason)
    if {audit.source_answer, audit.answer} == {"yes", "no"}:
        raise CheckFailed(f"the source says {audit.source_answer}, the target {audit.answer}")
    return audit


def _compare(folder: Path) -> tuple[Audit, Tableaux]:
    with naming(str(folder / MANIFEST)):
        instance, manifest = parse_manifest(read_text(folder / MANIFEST))
    stored = read(folder / PROBLEM)
    faults = chain(
        manifest_faults(manifest, manifest_of(instance)), problem_faults(stored, instance.tableaux)
    )
    audit = Audit(instance=instance, faults=tuple(islice(faults, _FAULTS_LISTED)))
    return audit, stored if isinstance(stored, Tableaux) else instance.tableaux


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


def _decide_source(audit: Audit, problem: Problem) -> Audit:
    checkpoint("Deciding the source")
    instance = audit.instance
    order: Sequence[int] | None
    if reduction := instance.reduction:
        assignment = satisfying_assignment(reduction.formula)
        order = None if assignment is None else reduction.order_of(assignment)
    else:
        order = cyclic_order(instance.triples)
    if order is None:
        return replace(audit, source_answer="no")
    ranking = instance.target.ranking_of(order)
    value = _measure(instance, problem, ranking)
    fits = not ranking.failures(problem.ercs)
    if not (respects(order, instance.triples.triples) and fits and value <= instance.threshold):
        raise CheckFailed("the source's solution gives no fitting ranking within the threshold")
    return replace(audit, source_answer="yes", forward_value=value)


def _decide_target(audit: Audit, problem: Problem, seed: int | None) -> Audit:
    checkpoint("Deciding the target")
    to, threshold = audit.instance.to, audit.instance.threshold
    if to == "mu":
        optimum = least_mu(problem, goal=threshold, seed=seed)
        assert optimum
        ranking, bound, stopped = optimum.ranking, optimum.lower_bound, optimum.stopped
    elif to == "language":
        smallest = inventories.smallest_inventory(problem, goal=threshold, seed=seed)
        ranking, bound, stopped = smallest.inventory.ranking, smallest.size_bound, smallest.stopped
    else:
        # The observed forms are in every inventory, so if they make one it is the only minimal one.
        minimal = next(inventories.minimal_inventories(problem))
        ranking, bound, stopped = minimal.ranking, threshold + bool(minimal.unobserved), None
    audit = replace(_judge(audit, problem, ranking), lower_bound=bound)
    if audit.failures:
        raise CheckFailed(f"the solver's ranking breaks {audit.failures[0]}")
    if bound > threshold:
        audit = replace(audit, answer="no")
    return replace(audit, stopped=stopped) if audit.answer == "unknown" else audit


def _judge(audit: Audit, problem: Problem, ranking: Ranking) -> Audit:
    """Measure a ranking and, if it is within the threshold, map it back to the source."""
    instance, constraints = audit.instance, problem.constraints
    failures = tuple(str(row.origin) for row in ranking.failures(problem.ercs))
    classes = (constraints.markedness, constraints.faithfulness)
    split = Ranking(tuple(level & c for level in ranking.levels for c in classes), constraints)
    total = Ranking.from_order(split.order, constraints)
    value = _measure(instance, problem, total)
    audit = replace(audit, ranking=ranking, failures=failures, value=value)
    if failures or value > instance.threshold:
        return audit
    order, assignment = instance.target.order_of(total), None
    solved = respects(order, instance.triples.triples)
    if reduction := instance.reduction:
        assignment = reduction.assignment_of(order)
        solved &= satisfies(assignment, reduction.formula)
    if not solved:
        raise CheckFailed("a ranking within the threshold gives no solution of the source")
    names = tuple(instance.triples.elements[element] for element in order)
    return replace(audit, answer="yes", order=names, assignment=assignment)
