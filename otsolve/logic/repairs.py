"""Diagnose inconsistent data: find a conflict, and the fewest observed winners to give up."""

from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from otsolve.answers.results import Result
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.logic.conflicts import minimal_conflict
from otsolve.logic.correction_sets import CorrectionSetSearch
from otsolve.logic.entailment import fitting_ranking
from otsolve.logic.overt_conflicts import OvertDiagnosis, label
from otsolve.runtime.limits import limits
from otsolve.utils.displayed import Displayed
from otsolve.utils.errors import Stopped
from otsolve.utils.records import Forwarded, Record

REPAIR_SECONDS = 2.0


class Repair(NamedTuple):
    """The fields of an :class:`Inconsistency` that say what to give up, and what then fits."""

    give_up: tuple[str, ...]
    lower_bound: int | None
    proved: bool
    strata: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Inconsistency(Displayed, Record):
    """Why no ranking fits, and the least data to give up so that one does."""

    view: ClassVar[str] = "inconsistency"
    json_fields = "conflict.origins repair"

    conflict: ERCSet
    """Rows that no ranking satisfies together, though one does if any is dropped.

    With hidden structure it is a set of overt forms, which its ``origins`` name.
    """
    unit: str
    """What is given up: a ``winner``, an overt ``form``, or a ``row`` of an ERC table."""
    give_up: tuple[str, ...] | None = None
    """The winners or rows to give up. None if the given rankings contradict each other."""
    lower_bound: int | None = None
    """A proved lower bound on how many must be given up."""
    ranking: Ranking | None = None
    """Strata that fit the rest of the data."""

    @property
    def proved(self) -> bool:
        """Whether ``give_up`` is known to be as short as it can be."""
        return self.give_up is not None and len(self.give_up) == self.lower_bound

    @property
    def repair(self) -> Repair | None:
        """What to give up. None if the given rankings contradict each other."""
        if self.ranking is None:
            return None
        return Repair(self.give_up or (), self.lower_bound, self.proved, self.ranking.strata)


@dataclass(frozen=True, kw_only=True)
class DiagnosedResult(Result):
    """A result that, if no ranking fits, also says what to give up."""

    json_fields = "repair"

    inconsistency: Inconsistency | None = None
    """If no ranking fits: the conflict, and the fewest observed winners to give up."""

    def __post_init__(self) -> None:
        if self.inconsistency:
            object.__setattr__(self, "conflict", self.inconsistency.conflict)

    repair = Forwarded[Repair | None]("inconsistency.repair")
    """If no ranking fits, what to give up so that one does."""


def diagnose(problem: Problem, *, repair_time: float = REPAIR_SECONDS) -> Inconsistency | None:
    """Find a minimal conflict, and the fewest observed winners to give up.

    Given and a priori rankings are never given up.

    Parameters
    ----------
    repair_time : float
        Finding the fewest is NP-hard. After so many seconds, or at a limit, the best set found
        is returned with a lower bound.

    Returns
    -------
    Inconsistency or None
        None if a ranking fits.

    Examples
    --------
    >>> found = diagnose(Problem.of(ERCSet(["WLe", "eWL", "LWe", "LeW"])))
    >>> found.conflict.texts, found.give_up, found.proved
    (('WLe', 'LWe'), ('row 1',), True)
    """
    unit = "row" if isinstance(problem.data, ERCSet) else "winner"
    if conflict := minimal_conflict(problem.given):
        return Inconsistency(conflict, unit)
    if fitting_ranking(problem):
        return None
    search: OvertDiagnosis | CorrectionSetSearch
    if problem.choices:
        search, labels = OvertDiagnosis(problem), list(map(label, problem.observations))
        unit, conflict = "form", search.conflict()
    else:
        labels, groups = _observations(problem)
        conflict = minimal_conflict(problem.certain)
        search = CorrectionSetSearch(groups, problem.given)
    assert conflict is not None
    with suppress(Stopped), limits(repair_time):
        search.minimize()
    give_up = tuple(labels[index] for index in sorted(search.best))
    ranking = fitting_ranking(problem.given + search.kept)
    return Inconsistency(conflict, unit, give_up, search.lower_bound, ranking)


def _observations(problem: Problem) -> tuple[list[str], list[list[ERC]]]:
    """Return a label and a group of ERCs for each thing that can be given up."""
    if isinstance(problem.data, ERCSet):
        return list(problem.data.origins), [[row] for row in problem.data]
    return list(map(str, problem.observations)), [each.ercs() for each in problem.observations]
