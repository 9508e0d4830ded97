"""The ``basis`` command: what the data say, without redundancy."""

from dataclasses import dataclass
from typing import Any, ClassVar

from otsolve.core.ercs import ERCSet
from otsolve.core.errors import Stopped
from otsolve.core.limits import limits
from otsolve.core.problems import Variation
from otsolve.formats.loading import Given, Source, load
from otsolve.logic.antimatroids import OrderType, order_type
from otsolve.logic.reduction import most_informative_basis, skeletal_basis, supports
from otsolve.logic.repairs import REPAIR_SECONDS, DiagnosedResult, diagnose
from otsolve.logic.wording import reading


@dataclass(frozen=True)
class Basis(DiagnosedResult):
    """A basis of the data, or why they have none."""

    view: ClassVar[str] = "basis"

    skeletal: bool
    ercs: ERCSet | None = None
    """None if no ranking fits."""
    support: tuple[ERCSet, ...] = ()
    """For each row, winner–loser pairs or given rows that entail it, none of them spare."""
    order_type: OrderType | None = None

    @property
    def readings(self) -> tuple[str, ...]:
        """Each row in words."""
        return (
            () if self.ercs is None else tuple(reading(e, self.ercs.constraints) for e in self.ercs)
        )

    def _json_fields(self) -> dict[str, Any]:
        found = self.inconsistency
        return {
            "ercs": None if self.ercs is None else list(self.ercs.texts),
            "constraints": None if self.ercs is None else list(self.ercs.constraints.names),
            "skeletal": self.skeletal,
            "readings": list(self.readings),
            "support": [list(rows.origins) for rows in self.support],
            "order_type": self.order_type,
            **(found.to_json() if found else {"conflict": None, "repair": None}),
        }


def basis(
    source: Source,
    *,
    skeletal: bool = False,
    given: Given = None,
    variation: Variation = "refuse",
    repair_time: float = REPAIR_SECONDS,
    time_limit: float | None = None,
    memory_limit: float | None = None,
) -> Basis:
    """The fewest ERCs that say all the data say, each with the pairs that support it.

    Parameters
    ----------
    source : path, tableaux, ERC set or list of rows
    skeletal : bool
        Leave out the Ls that follow from other rows. By default every entailed L is kept, which
        gives the most informative basis.
    given : ranking text, path or ERCs, optional
        Rankings to assume beside the data.
    variation : {"refuse", "top", "skip"}
        What to do with an input that has several winners.
    repair_time : float
        If no ranking fits, the seconds to spend on finding the fewest winners to give up.
    time_limit, memory_limit : float, optional
        In seconds and gigabytes.

    Returns
    -------
    Basis
        Its ``ercs``, ``readings`` and ``support``, or its ``inconsistency``.

    Examples
    --------
    >>> basis(["WeeeL", "WWWeL", "WLeWL", "WLWWe"]).readings
    ('C1 or C4 ≫ {C2, C5}', 'C1 ≫ C5')

    References
    ----------
    Brasoveanu and Prince (2011), "Ranking and necessity: the Fusional Reduction Algorithm".
    """
    with limits(time_limit, memory_limit):
        problem = load(source, given=given, variation=variation)
        if found := diagnose(problem, repair_time=repair_time):
            return Basis(skeletal, inconsistency=found, notes=problem.notes)
        skeleton = skeletal_basis(problem.ercs)
        rows = skeleton if skeletal else most_informative_basis(skeleton)
        kind, support, stopped = order_type(skeleton), [], None
        try:
            for pairs in supports(problem.ercs, rows):
                support.append(pairs)
        except Stopped as stop:
            stopped = stop.reason
        return Basis(skeletal, rows, tuple(support), kind, notes=problem.notes, stopped=stopped)
