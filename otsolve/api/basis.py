"""The ``basis`` command: reduce the data to the fewest equivalent ERCs."""

from dataclasses import dataclass
from typing import Any, Unpack

from otsolve.api.remarks import with_remarks
from otsolve.core.ercs import ERCSet
from otsolve.core.errors import Stopped
from otsolve.core.limits import limits
from otsolve.core.problems import Variation
from otsolve.formats.loading import Given, ReadOptions, Source, load
from otsolve.logic import wording
from otsolve.logic.antimatroids import OrderType, order_type
from otsolve.logic.bases import most_informative_basis, skeletal_basis, supports
from otsolve.logic.repairs import REPAIR_SECONDS, DiagnosedResult, diagnose


@dataclass(frozen=True)
class Basis(DiagnosedResult):
    """The result of :func:`basis`. If no ranking fits, only ``inconsistency`` is filled in."""

    view = "basis"
    json_fields = ("skeletal", "readings", "order_type")

    skeletal: bool
    """Whether this is the Skeletal Basis, and not the Most Informative Basis."""
    ercs: ERCSet | None = None
    """The rows of the basis."""
    support: tuple[ERCSet, ...] = ()
    """For each row, a minimal set of winner–loser pairs or given ERCs that entails it."""
    order_type: OrderType | None = None
    """The narrowest kind of order that describes the rankings that fit."""

    @property
    def readings(self) -> tuple[str, ...]:
        """Each row in words."""
        ercs = self.ercs or ERCSet()
        return tuple(wording.in_words(erc, ercs.constraints) for erc in ercs)

    def to_dataframe(self) -> Any:
        """Return a pandas table of W, L and e, with the rows in words as its index."""
        table = (ERCSet() if self.ercs is None else self.ercs).to_dataframe()
        return table.set_axis(list(self.readings)).rename_axis("ERC")

    def _json_fields(self) -> dict[str, Any]:
        return {
            "ercs": None if self.ercs is None else self.ercs.texts,
            "constraints": None if self.ercs is None else self.ercs.constraints.names,
            **super()._json_fields(),
            "support": [rows.origins for rows in self.support],
            **self._conflict_json(),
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
    **reading: Unpack[ReadOptions],
) -> Basis:
    """Return the Most Informative Basis of the data, with the pairs that support each row.

    A basis is a smallest set of ERCs that admits exactly the rankings that the data admit.

    Parameters
    ----------
    source : path, Tableaux, ERCSet or list of ERC strings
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
    **reading
        How to read a file, as for :func:`otsolve.read`.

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
        problem = load(source, given=given, variation=variation, **reading)
        if found := diagnose(problem, repair_time=repair_time):
            return with_remarks(Basis(skeletal, inconsistency=found), problem)
        skeleton = skeletal_basis(problem.ercs)
        rows = skeleton if skeletal else most_informative_basis(skeleton)
        kind, support, stopped = order_type(skeleton), [], None
        try:
            for pairs in supports(problem.ercs, rows):
                support.append(pairs)
        except Stopped as stop:
            stopped = stop.reason
        return with_remarks(Basis(skeletal, rows, tuple(support), kind, stopped=stopped), problem)
