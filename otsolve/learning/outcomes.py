"""What one learner arrives at on one file."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, Literal, NamedTuple

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet, Pair
from otsolve.core.rankings import Ranking
from otsolve.core.results import fraction_text
from otsolve.logic.repairs import DiagnosedResult

Status = Literal["converged", "stalled", "unfinished", "inconsistent"]


class Mistake(NamedTuple):
    """One wrong prediction, and the learner's state after it."""

    step: int
    """The number of tableaux shown so far."""
    pair: Pair
    """The input, its winner, and as the loser what the learner predicted."""
    ranking: Ranking
    values: tuple[float, ...] | None = None
    volume: Fraction | None = None
    """For RVL, the share of the rankings then viable under which its prediction wins."""
    viable: int | None = None
    """For RVL, the rankings that remain."""

    def to_json(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "input": self.pair.input,
            "predicted": self.pair.loser,
            "winner": self.pair.winner,
            "strata": self.ranking.to_json(),
            "values": _named(self.values, self.ranking.constraints),
            "volume": None if self.volume is None else fraction_text(self.volume),
            "rankings": None if self.viable is None else str(self.viable),
        }


@dataclass(frozen=True, kw_only=True)
class Learned(DiagnosedResult):
    """The answer of :func:`otsolve.learn`."""

    view: ClassVar[str] = "learn"

    learner: str
    constraints: Constraints
    status: Status
    """``stalled`` if the mistakes ceased although the strata do not fit the data."""
    ranking: Ranking | None = None
    mistakes: int | None = None
    """None for the batch learners, which predict nothing."""
    failures: ERCSet | None = None
    """The rows of the data that some refinement of the strata breaks."""
    ercs: ERCSet | None = None
    """The rows stored, for a learner that stores them."""
    values: tuple[float, ...] | None = None
    """The final vector of an update rule, in column order."""
    trace: tuple[Mistake, ...] | None = None

    @property
    def converged(self) -> bool:
        return self.status == "converged"

    @property
    def strata(self) -> tuple[tuple[str, ...], ...] | None:
        return self.ranking.strata if self.ranking else None

    @property
    def mu(self) -> int | None:
        return self.ranking.mu if self.ranking else None

    @property
    def refuted(self) -> bool:
        return self.status in ("stalled", "inconsistent")

    def _json_fields(self) -> dict[str, Any]:
        return {
            "learner": self.learner,
            "status": self.status,
            "converged": self.converged,
            "strata": self.ranking and self.ranking.to_json(),
            "mu": self.mu,
            "worst_mu": self.ranking and self.ranking.worst_mu,
            "faithfulness": list(self.constraints.names_of(self.constraints.faithfulness)),
            "mistakes": self.mistakes,
            "failures": list(self.failures.origins) if self.failures else [],
            "ercs": None if self.ercs is None else list(self.ercs.texts),
            "values": _named(self.values, self.constraints),
            "trace": None if self.trace is None else [step.to_json() for step in self.trace],
            "conflict": None,
            "repair": None,
            **(self.inconsistency.to_json() if self.inconsistency else {}),
        }


def _named(values: tuple[float, ...] | None, constraints: Constraints) -> dict[str, float] | None:
    return None if values is None else dict(zip(constraints.names, values, strict=True))
