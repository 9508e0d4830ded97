"""The ``solve`` command: the most restrictive ranking that fits the data."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

from otsolve.api.remarks import with_remarks
from otsolve.core.constraints import Constraints
from otsolve.core.errors import CheckFailed, InputError, Stopped
from otsolve.core.limits import limits
from otsolve.core.problems import Problem, Variation
from otsolve.core.rankings import Ranking
from otsolve.core.rcd import is_consistent, rcd_strata
from otsolve.formats.loading import Faith, Given, Source, load
from otsolve.logic.repairs import DiagnosedResult, diagnose
from otsolve.restrictive import inventories
from otsolve.restrictive.objectives import Objective, choose_objective, measure_of, most_restrictive
from otsolve.restrictive.optima import Method
from otsolve.restrictive.strata import stratify

_JSON_FIELDS = (
    *("status", "objective", "ranking", "strata", "mu", "lower_bound", "faithfulness"),
    *("inventory", "inventory_bound", "unobserved", "unavoidable", "mappings"),
    *("conflict", "repair", "method", "checked_by"),
)
"""Always there, and null where they do not apply or are not known."""


@dataclass(frozen=True, kw_only=True)
class Solution(DiagnosedResult):
    """The answer of :func:`solve`. Fields that do not apply to it are None."""

    view: ClassVar[str] = "solve"

    objective: Objective
    constraints: Constraints
    ranking: Ranking | None = None
    """Strata of which every refinement fits the data and is as restrictive as the rest."""
    lower_bound: int | None = None
    """A proved bound on μ_PT; for the language objective, among the smallest inventories."""
    method: str | None = None
    checked_by: str | None = None
    language: "inventories.SmallestInventory | None" = None
    """The inventory, what the unobserved inputs map to, and the forms that cannot be excluded."""
    arrangements: tuple[Ranking, ...] | None = None
    arrangement_count: int | None = None
    """How many optimal arrangements there are, which may be more than are listed."""
    minimal_inventories: "tuple[inventories.Inventory, ...] | None" = None

    @property
    def status(self) -> Literal["optimal", "feasible", "inconsistent"]:
        if self.ranking is None:
            return "inconsistent"
        if self.objective == "language":
            return "optimal" if self.language and not self.language.stopped else "feasible"
        return "feasible" if self.stopped else "optimal"

    @property
    def mu(self) -> int | None:
        return self.ranking.mu if self.ranking else None

    @property
    def strata(self) -> tuple[tuple[str, ...], ...] | None:
        return self.ranking.strata if self.ranking else None

    @property
    def faithfulness(self) -> tuple[str, ...]:
        return self.constraints.names_of(self.constraints.faithfulness)

    @property
    def inventory(self) -> tuple[str, ...] | None:
        return self.language.inventory.forms if self.language else None

    def _json_fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = dict.fromkeys(_JSON_FIELDS) | {
            "status": self.status,
            "objective": self.objective,
            **_ranking_json(self.ranking),
            "lower_bound": self.lower_bound,
            "faithfulness": list(self.faithfulness),
            "method": self.method,
            "checked_by": self.checked_by,
        }
        if self.inconsistency:
            fields |= self.inconsistency.to_json()
        if self.language:
            fields |= _inventory_json(self.language.inventory)
            fields["inventory_bound"] = self.language.size_bound
            fields["unavoidable"] = list(self.language.unavoidable)
        if self.arrangements is not None:
            fields["arrangements"] = [_ranking_json(ranking) for ranking in self.arrangements]
            fields["arrangement_count"] = str(self.arrangement_count)
        if self.minimal_inventories is not None:
            fields["inventories"] = [_inventory_json(found) for found in self.minimal_inventories]
        return fields


def _ranking_json(ranking: Ranking | None) -> dict[str, Any]:
    if ranking is None:
        return {}
    return {"ranking": list(ranking.names), "strata": ranking.to_json(), "mu": ranking.mu}


def _inventory_json(found: "inventories.Inventory") -> dict[str, Any]:
    return {
        **_ranking_json(found.ranking),
        "inventory": list(found.forms),
        "unobserved": list(found.unobserved),
        "mappings": [{"input": input, "outputs": list(forms)} for input, forms in found.mappings],
    }


def solve(
    source: Source,
    *,
    objective: Objective | None = None,
    all: bool = False,
    method: Method = "auto",
    check: bool = False,
    faith: Faith = None,
    given: Given = None,
    variation: Variation = "refuse",
    time_limit: float | None = None,
    memory_limit: float | None = None,
    seed: int | None = None,
) -> Solution:
    """Find the most restrictive ranking that fits the data, and prove that it is.

    Parameters
    ----------
    source : path, Tableaux, ERCSet or list of ERC strings
    objective : {"mu", "language"}, optional
        The least μ_PT [1]_, or the fewest surface forms [2]_ and among those the least μ_PT.
        By default the latter for phonotactic data with a rich base, and else the former.
    all : bool
        Also list every optimal arrangement of the Fs among the Ms or, for the language
        objective, every inclusion-minimal inventory.
    method : {"auto", "search", "cpsat"}
        The engine for μ_PT. Both are exact.
    check : bool
        Solve again by an independent route, and raise ``CheckFailed`` if the two disagree.
    faith, given, variation
        Which constraints are faithfulness, rankings fixed beforehand, and what to do where an
        input has several winners.
    time_limit, memory_limit : float, optional
        Seconds and gigabytes. At a limit the best ranking so far is returned, with its bound.
    seed : int, optional
        For CP-SAT. It can change which optimum is found.

    Returns
    -------
    Solution
        If no ranking fits, its ``conflict`` is a minimal set of rows that contradict each other.

    Raises
    ------
    InputError
        If the data cannot be read, or the language objective is asked of ERCs.

    Examples
    --------
    >>> solution = solve(["WeeLeee", "eWeeLLL", "eeWeLLL"], faith=["C1", "C2", "C3"])
    >>> solution.status, solution.mu
    ('optimal', 9)
    >>> print(solution.ranking)
    {C2, C3} >> {C5, C6, C7} >> C1 >> C4

    References
    ----------
    .. [1] Alan Prince and Bruce Tesar (2004). Learning phonotactic distributions.
    .. [2] Giorgio Magri. The OT online model of the acquisition of phonotactics, problem (39).
    """
    with limits(time_limit, memory_limit):
        problem = load(source, faith=faith, given=given, variation=variation)
        objective = choose_objective(problem, objective)
        if objective == "language" and method not in ("auto", "cpsat"):
            raise InputError(f"the method {method!r} is for --objective mu")
        blank = Solution(objective=objective, constraints=problem.constraints)
        blank = with_remarks(blank, problem, uses_classes=True)
        if not is_consistent(problem.ercs):
            return replace(blank, inconsistency=diagnose(problem))
        if objective == "language":
            return _smallest_language(problem, blank, all, check, seed)
        problem.require_classes()
        return _least_mu(problem, blank, all, method, check, seed)


def _least_mu(
    problem: Problem, blank: Solution, all: bool, method: Method, check: bool, seed: int | None
) -> Solution:
    optimum = most_restrictive(problem, blank.objective, method=method, check=check, seed=seed)
    assert optimum is not None
    solution = replace(
        blank,
        ranking=optimum.ranking,
        lower_bound=optimum.lower_bound,
        method=optimum.method,
        checked_by=optimum.checked_by,
        stopped=optimum.stopped,
    )
    if not all or solution.stopped:
        return solution
    from otsolve.restrictive.mu.arrangements import optimal_arrangements

    try:
        count, listed = optimal_arrangements(
            problem.ercs, optimum.ranking, measure_of(problem, blank.objective)
        )
    except Stopped as stop:
        return replace(solution, stopped=stop.reason)
    return replace(solution, arrangements=listed, arrangement_count=count)


def _smallest_language(
    problem: Problem, blank: Solution, all: bool, check: bool, seed: int | None
) -> Solution:
    try:
        smallest = inventories.smallest_inventory(problem, seed=seed)
    except Stopped as stop:
        ranking = stratify(problem.ercs, rcd_strata(problem.ercs).order)
        return replace(blank, ranking=ranking, lower_bound=0, stopped=stop.reason)
    ranking, size = smallest.inventory.ranking, len(smallest.inventory.forms)
    if broken := ranking.failures(problem.ercs):
        raise CheckFailed(f"the ranking found breaks {broken[0].origin}")
    solution = replace(
        blank,
        ranking=ranking,
        lower_bound=smallest.mu_bound,
        method="cpsat",
        language=smallest,
        stopped=smallest.stopped,
    )
    if solution.stopped or not (all or check):
        return solution
    minimal = []
    try:
        for found in inventories.minimal_inventories(problem):
            minimal.append(found)  # One at a time, so that a limit keeps those found.
    except Stopped as stop:
        solution = replace(solution, stopped=stop.reason)
    minimal.sort(key=lambda found: (len(found.forms), found.forms))
    if check and not solution.stopped:
        if (fewest := len(minimal[0].forms)) != size:
            raise CheckFailed(f"the smallest inventory has {size} forms, but {fewest} by listing")
        solution = replace(solution, checked_by="listing")
    return replace(solution, minimal_inventories=tuple(minimal)) if all else solution
