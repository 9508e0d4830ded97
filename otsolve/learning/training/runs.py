"""The result of running one learner on one set of data."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, Literal

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet, Pair
from otsolve.core.rankings import Ranking
from otsolve.grammars import RankingValues
from otsolve.logic.repairs import DiagnosedResult
from otsolve.utils.displayed import dataframe
from otsolve.utils.records import Forwarded, Record

LearningStatus = Literal["converged", "stalled", "finished", "unfinished", "inconsistent"]


@dataclass(frozen=True)
class Mistake(Record):
    """One wrong prediction, and the learner's state after it."""

    json_fields = "step input predicted winner strata volume rankings:text"

    step: int
    """The number of tableaux shown so far."""
    input: str
    winner: str
    predicted: str
    ranking: Ranking
    """The learner's strata after the update."""
    values: tuple[float, ...] | None = None
    """For an update rule, the ranking values after the update."""
    volume: Fraction | None = None
    """For RVL, the share of the rankings then viable under which its prediction wins."""
    viable: int | None = None
    """For RVL, the rankings that remain."""

    @property
    def pair(self) -> Pair:
        """The input, its winner, and as the loser what the learner predicted."""
        return Pair(self.input, self.winner, self.predicted)

    strata = Forwarded[tuple[tuple[str, ...], ...]]("ranking.strata")
    """The names in each stratum of ``ranking``."""
    rankings = Forwarded[int | None]("viable")
    """The same as ``viable``."""

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"values": _named(self.values, self.ranking.constraints)}


@dataclass(frozen=True)
class LearningRun(DiagnosedResult):
    """The answer of :func:`otsolve.learn`."""

    view: ClassVar[str] = "learn"
    json_fields = (
        "learner status converged strata mu worst_mu faithfulness mistakes trace ercs.texts noise "
        "tableaux"
    )

    learner: str
    """The learner's name."""
    constraints: Constraints
    """The constraints of the data."""
    status: LearningStatus
    """``converged``, ``inconsistent``, ``unfinished``, or ``stalled`` if the learner stopped
    making mistakes although its strata do not fit the data. ``finished`` means that it saw
    all the data that were to be drawn, and that they vary or its strata do not fit them."""
    ranking: Ranking | None = None
    """The final strata, or None if the data are inconsistent."""
    mistakes: int | None = None
    """The number of wrong predictions. None for the batch learners, which predict nothing."""
    failures: ERCSet | None = None
    """The ERCs of the data that some refinement of the strata violates."""
    ercs: ERCSet | None = None
    """The stored ERCs, for a learner that stores them."""
    values: tuple[float, ...] | None = None
    """The final ranking values of an update rule, in column order."""
    trace: tuple[Mistake, ...] | None = None
    """Every mistake, if a trace was asked for."""
    noise: float | None = None
    """The evaluation noise, if the data were drawn at random."""
    tableaux: int | None = None
    """How many data were drawn at random, if they were."""

    @property
    def grammar(self) -> RankingValues | None:
        """The ranking values with their noise, for :func:`otsolve.verify` and ``show``."""
        values = self.values
        return None if values is None else RankingValues(values, self.constraints, self.noise or 0)

    @property
    def converged(self) -> bool:
        """Whether the learner ended with strata that fit the data."""
        return self.status == "converged"

    strata = Forwarded[tuple[tuple[str, ...], ...] | None]("ranking.strata")
    """The names in each final stratum, from the top."""
    mu = Forwarded[int | None]("ranking.mu")
    """μ_PT of the final strata: the pairs in which faithfulness outranks markedness."""
    worst_mu = Forwarded[int | None]("ranking.worst_mu")
    """The greatest μ_PT of a refinement of the final strata."""

    @property
    def faithfulness(self) -> tuple[str, ...]:
        """The names of the faithfulness constraints."""
        return self.constraints.names_of(self.constraints.faithfulness)

    @property
    def refuted(self) -> bool:
        fails = self.status == "finished" and bool(self.failures)
        return fails or self.status in ("stalled", "inconsistent")

    @property
    def proved(self) -> bool:
        """Whether the strata were checked to fit the data, or a conflict shows that none do."""
        return self.status in ("converged", "inconsistent")

    def to_dataframe(self) -> Any:
        """A pandas table with each constraint's stratum, from 1, and any ranking value."""
        strata = enumerate(self.strata or (), 1)
        rows = [(name, number) for number, stratum in strata for name in stratum]
        frame = dataframe(rows, ["constraint", "stratum"])
        values = _named(self.values, self.constraints)
        return frame.assign(value=frame["constraint"].map(values)) if values else frame

    def to_json(self) -> dict[str, Any]:
        failures = list(self.failures.origins if self.failures else ())
        return super().to_json() | {
            "failures": failures,
            "values": _named(self.values, self.constraints),
        }


def _named(values: tuple[float, ...] | None, constraints: Constraints) -> dict[str, float] | None:
    return None if values is None else dict(zip(constraints.names, values, strict=True))
