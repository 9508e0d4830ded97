"""The most restrictive ranking that fits a problem, by any objective, with its evidence."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from otsolve.answers.remarks import with_remarks
from otsolve.core.constraints import Constraints
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.rcd import rcd_strata
from otsolve.grammars import StrictRanking
from otsolve.logic.analyses import AnalysisSearch, Parse, with_fewest_ties
from otsolve.logic.repairs import DiagnosedResult, diagnose
from otsolve.restrictive.inventories import BaseCheck, Inventory, SmallestInventory
from otsolve.restrictive.inventories.rich_base import Outputs
from otsolve.restrictive.objectives import Objective, choose_objective, measure_of
from otsolve.restrictive.optima import Method, minimise
from otsolve.restrictive.over_analyses import all_optima, minimal_inventories, smallest_inventory
from otsolve.restrictive.strata import stratify
from otsolve.utils.displayed import dataframe
from otsolve.utils.errors import CheckFailed, InputError, Stopped
from otsolve.utils.numerals import printable
from otsolve.utils.options import option
from otsolve.utils.records import Forwarded


@dataclass(frozen=True, kw_only=True)
class Solution(DiagnosedResult):
    """The answer of :func:`solve`. Fields that do not apply to it are None."""

    view = "solve"
    json_fields = (
        "status objective strata mu lower_bound specific specific_bound faithfulness "
        "more_specific method checked_by analyses parses weights_fit fewest_ties ranking.names "
        "inventory inventory_bound unobserved unavoidable mappings base inventories?"
    )

    objective: Objective
    """What was minimised."""
    constraints: Constraints
    """The constraints, with their classes."""
    more_specific: tuple[tuple[str, str], ...] = ()
    """Each faithfulness constraint that is more specific than another, paired with that other."""
    ranking: Ranking | None = None
    """Strata whose refinements all fit the data, and are equally good by the objective."""
    lower_bound: int | None = None
    """A proved bound on μ_PT. Unless the objective is ``mu``, it holds among its optima."""
    specific: int | None = None
    """The pairs (F, M) in which F, or a more general faithfulness constraint, outranks M."""
    specific_bound: int | None = None
    """A proved bound on ``specific``. If the objective is ``mu``, it holds among its optima."""
    method: str | None = None
    """The engine that found the ranking."""
    checked_by: str | None = None
    """The second route, if one confirmed the answer: a certificate, or another engine."""
    analyses: int | None = None
    """The ways to parse the observed forms that some ranking gives; None if there are over 1,000.

    Data without hidden structure have one, if any ranking fits.
    """
    parses: tuple[Parse, ...] = ()
    """The structure that the ranking assigns to each observed form that has any."""
    fewest_ties: bool = False
    """Whether only the rankings under which the most observed forms win alone were compared.

    That is the default wherever some parse of an observed form ties with an unobserved form.
    """
    weights_fit: bool | None = None
    """If no ranking fits, whether the weights of Harmonic Grammar would; None if unknown."""
    language: SmallestInventory | None = None
    """The inventory, what the unobserved inputs map to, and the forms that cannot be excluded."""
    arrangements: tuple[Ranking, ...] | None = None
    """With ``all``, a ranking for each optimal way to put the Fs among the Ms."""
    arrangement_count: int | None = None
    """How many optimal arrangements there are, which may be more than are listed."""
    minimal_inventories: tuple[Inventory, ...] | None = None
    """With ``all``, each inventory that has no other properly inside it."""

    @property
    def status(self) -> Literal["optimal", "feasible", "inconsistent"]:
        """Whether the ranking is proved best, merely fits, or does not exist."""
        if self.ranking is None:
            return "inconsistent"
        if self.objective == "language":
            return "optimal" if self.language and not self.language.stopped else "feasible"
        attained = (self.mu, self.specific) == (self.lower_bound, self.specific_bound)
        return "optimal" if attained and self.specific is not None else "feasible"

    mu = Forwarded[int | None]("ranking.mu")
    """μ_PT: the pairs of a faithfulness constraint above a markedness constraint."""
    strata = Forwarded[tuple[tuple[str, ...], ...] | None]("ranking.strata")
    """The names in each stratum, from the top."""

    @property
    def faithfulness(self) -> tuple[str, ...]:
        """The constraints taken as faithfulness."""
        return self.constraints.names_of(self.constraints.faithfulness)

    inventory = Forwarded[tuple[str, ...] | None]("language.inventory.forms")
    """The surface forms, under the objective ``language``."""
    inventory_bound = Forwarded[int | None]("language.size_bound")
    """A proved bound on the number of surface forms."""
    unobserved = Forwarded[tuple[str, ...] | None]("language.inventory.unobserved")
    """The surface forms that were not observed."""
    unavoidable = Forwarded[tuple[str, ...] | None]("language.unavoidable")
    """Those of :attr:`unobserved` that surface under every ranking that fits."""
    mappings = Forwarded[tuple[Outputs, ...] | None]("language.inventory.mappings")
    """Each unobserved input with its outputs."""
    base = Forwarded[BaseCheck | None]("language.base")
    """If a system generated the rich base, its length and whether that mattered."""
    inventories = Forwarded[tuple[Inventory, ...] | None]("minimal_inventories")
    """The same as ``minimal_inventories``."""

    @property
    def grammar(self) -> StrictRanking | None:
        """The ranking as a grammar."""
        return StrictRanking(self.ranking) if self.ranking else None

    def to_dataframe(self) -> Any:
        """A pandas table of each constraint's stratum and class; empty if no ranking fits."""
        rows = [
            (name, number, "F" if name in self.faithfulness else "M")
            for number, stratum in enumerate(self.strata or (), 1)
            for name in stratum
        ]
        return dataframe(rows, ["constraint", "stratum", "class"])

    def to_json(self) -> dict[str, Any]:
        fields = super().to_json()
        if self.arrangements is not None:
            fields["arrangements"] = [
                {"ranking": list(each.ranking), "strata": each.to_json(), "mu": each.mu}
                for each in self.arrangements
            ]
            fields["arrangement_count"] = self.arrangement_count and str(self.arrangement_count)
        return fields


def most_restrictive(
    problem: Problem,
    objective: Objective | None,
    all: bool,
    method: Method,
    check: bool,
    seed: int | None,
) -> Solution:
    """Return the best ranking, or the conflict if none fits. The options are those of ``solve``."""
    is_default, objective = objective is None, choose_objective(problem, objective)
    if objective == "language" and method not in ("auto", "cpsat"):
        others = f"{option('objective', 'specific')} or {option('objective', 'mu')}"
        raise InputError(f"the method {method!r} is for {others}")
    names = problem.constraints.names
    pairs = tuple((names[s], names[g]) for s, g in measure_of(problem, objective).pairs())
    blank = Solution(objective=objective, constraints=problem.constraints, more_specific=pairs)
    search = AnalysisSearch(problem)
    if not search.first:
        solution = replace(blank, inconsistency=diagnose(problem), analyses=0)
        return with_remarks(solution, problem, uses_classes=True)
    if objective != "language":
        problem.require_classes()
    try:
        among = with_fewest_ties(search) if is_default else search
        blank = replace(blank, fewest_ties=among is not search)
        if objective == "language":
            solution = _smallest_language(among, blank, all, check, seed)
        else:
            solution = _least_cost(among, blank, all, method, check, seed)
    except Stopped as stop:  # The limit came before any better ranking was found.
        ranking = stratify(search.first.ercs, rcd_strata(search.first.ercs).order)
        solution = replace(blank, ranking=ranking, lower_bound=0, stopped=stop.reason)
    assert solution.ranking
    shown, analysis = [StrictRanking(solution.ranking)], search.under(solution.ranking.order)
    if broken := solution.ranking.failures(analysis.ercs.informative()):
        raise CheckFailed(f"the ranking found breaks the ERC {broken[0]}")
    try:
        solution = replace(solution, parses=analysis.parses, analyses=search.count())
    except Stopped as stop:
        solution = replace(solution, parses=analysis.parses, stopped=stop.reason)
    return with_remarks(solution, problem, uses_classes=True, fits=True, grammars=shown)


def _least_cost(
    search: AnalysisSearch,
    blank: Solution,
    all: bool,
    method: Method,
    check: bool,
    seed: int | None,
) -> Solution:
    """Fill in the solution for the objective ``mu`` or ``specific``."""
    measure = measure_of(search.problem, blank.objective)
    optimum = minimise(search, measure, method=method, check=check, seed=seed)
    assert optimum is not None
    cost, bound = optimum.cost, optimum.bound
    # The bound on the tie-break says nothing of the optima until the first count is proved.
    if cost.value > bound.value and optimum.measure.specifics:
        bound = bound._replace(tie_break=0)
    if blank.objective == "mu":
        specific, (mu_bound, specific_bound) = cost.tie_break, bound
    else:
        specific, (specific_bound, mu_bound) = cost.value, bound
    solution = replace(
        blank,
        ranking=optimum.value,
        lower_bound=mu_bound,
        specific=specific,
        specific_bound=specific_bound,
        method=optimum.method,
        checked_by=optimum.checked_by,
        stopped=optimum.stopped,
    )
    if not all or solution.stopped:
        return solution
    try:
        count, listed = all_optima(search, optimum)
    except Stopped as stop:
        return replace(solution, stopped=stop.reason)
    return replace(solution, arrangements=listed, arrangement_count=count and printable(count))


def _smallest_language(
    search: AnalysisSearch, blank: Solution, all: bool, check: bool, seed: int | None
) -> Solution:
    """Fill in the solution for the objective ``language``."""
    smallest = smallest_inventory(search, seed=seed)
    ranking, size = smallest.inventory.ranking, len(smallest.inventory.forms)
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
        for found in minimal_inventories(search):
            minimal.append(found)  # One at a time, so that a limit keeps those found.
    except Stopped as stop:
        solution = replace(solution, stopped=stop.reason)
    minimal.sort(key=lambda found: (len(found.forms), found.forms))
    if check and not solution.stopped:
        if (fewest := len(minimal[0].forms)) != size:
            raise CheckFailed(f"the smallest inventory has {size} forms, but {fewest} by listing")
        solution = replace(solution, checked_by="listing")
    return replace(solution, minimal_inventories=tuple(minimal)) if all else solution
