"""The base class of verdicts, and the verdicts on counts and on the claim that nothing fits."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar

from otsolve import languages
from otsolve.core.ercs import ERC, Pair, compare
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Tableau
from otsolve.counting.exact import count_rankings
from otsolve.counting.fitting_rankings import count_fitting
from otsolve.logic.conflicts import conflict_of, minimal_conflict
from otsolve.logic.entailment import fitting_ranking
from otsolve.logic.repairs import DiagnosedResult, diagnose
from otsolve.utils.displayed import dataframe
from otsolve.utils.errors import Stopped
from otsolve.utils.records import fraction_text
from otsolve.verification.claims import CountClaim, Quantity


@dataclass(frozen=True)
class Failure:
    """A winner–loser pair, or a row of an ERC table, that a claim gets wrong."""

    pair: str
    """Its label."""
    reason: str
    """Why the claim gets it wrong."""
    erc: ERC
    """The ranking condition that it stands for."""

    def __str__(self) -> str:
        return self.pair

    to_json = __str__


def comparison(tableau: Tableau, winner: int, loser: int) -> ERC:
    """The ERC of one row of a tableau against another."""
    ((w, l),) = compare(tableau.violations[winner], tableau.violations[[loser]])
    return ERC(w, l, Pair(tableau.input, tableau.candidates[winner], tableau.candidates[loser]))


@dataclass(frozen=True, kw_only=True)
class Verdict(DiagnosedResult):
    """The answer of ``verify`` for one claim."""

    view: ClassVar[str] = "verify"
    json_fields = "claim consistent failures reasons"

    claim: str
    """The claim's file or text."""
    consistent: bool
    """Whether the claim is true of the data."""
    failures: tuple[Failure, ...] = ()
    """The pairs that it gets wrong."""
    has_given: bool = False
    """Whether it was judged by given rankings too."""

    @property
    def refuted(self) -> bool:
        """Whether the claim is rejected, which gives the exit code 1."""
        return not self.consistent

    @property
    def reasons(self) -> tuple[str, ...]:
        """Why it gets each of ``failures`` wrong."""
        return tuple(failure.reason for failure in self.failures)

    def to_dataframe(self) -> Any:
        """A pandas table of the pairs that fail, with the reasons."""
        return dataframe([(each.pair, each.reason) for each in self.failures], ["pair", "reason"])


@dataclass(frozen=True, kw_only=True)
class NoRankingVerdict(Verdict):
    """The verdict on the claim that no ranking fits. If it is right, ``conflict`` shows why."""

    json_fields = "better.names"

    better: Ranking | None
    """A ranking that fits, if the claim is wrong."""


def judge_no_ranking(problem: Problem, label: str) -> NoRankingVerdict:
    """Check the claim that no ranking fits the data."""
    found, fitting = diagnose(problem), fitting_ranking(problem)
    return NoRankingVerdict(
        claim=label, consistent=not fitting, inconsistency=found, better=fitting
    )


@dataclass(frozen=True, kw_only=True)
class CountVerdict(Verdict):
    """The verdict on a number of rankings, languages or inventories, or on an r-volume."""

    claimed: Mapping[Quantity, Fraction]
    """The claimed figures."""
    actual: Mapping[Quantity, Fraction]
    """The true figures."""

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            key: {
                what: fraction_text(n) if what == "volume" else str(n)
                for what, n in figures.items()
            }
            for key, figures in (("claimed", self.claimed), ("actual", self.actual))
        }


def judge_count(problem: Problem, claim: CountClaim) -> CountVerdict:
    """Count exactly what the claim counts, and compare."""
    counts: dict[Quantity, Fraction]
    if not claim.uses_winners:
        (what,) = claim.figures
        counter = languages.count_languages if what == "languages" else languages.count_inventories
        conflict = minimal_conflict(problem.given)
        count, stopped = (0, None) if conflict else counter(problem)
        if stopped:
            raise Stopped(stopped)
        counts = {what: Fraction(count)}
    else:
        conflict, rankings = conflict_of(problem), count_fitting(problem).rankings
        volume = Fraction(rankings, count_rankings(problem.given) or 1)
        counts = {"rankings": Fraction(rankings), "volume": volume}
    actual = {what: counts[what] for what in claim.figures}
    return CountVerdict(
        claim=claim.label,
        consistent=actual == claim.figures,
        claimed=claim.figures,
        actual=actual,
        conflict=conflict,
    )
