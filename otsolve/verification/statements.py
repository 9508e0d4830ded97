"""What every verdict has, and the verdicts on claims that are not rankings."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar

from otsolve.core.ercs import ERCSet
from otsolve.core.errors import Stopped
from otsolve.core.limits import checkpoint
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.rcd import all_rows, is_consistent
from otsolve.core.results import Result, fraction_text
from otsolve.counting.exact import count_rankings
from otsolve.formats.claims.kinds import CountClaim, Quantity
from otsolve.logic.entailment import counterexample, irredundant
from otsolve.logic.rcd import columns_of, unplaced
from otsolve.logic.repairs import Inconsistency, diagnose
from otsolve.restrictive.heuristics import rcd
from otsolve.verification.refinements import Failure


@dataclass(frozen=True, kw_only=True)
class Verdict(Result):
    """The answer of ``verify`` for one claim."""

    view: ClassVar[str] = "verify"

    claim: str
    """The claim's file or text."""
    consistent: bool
    """Whether the data bear the claim out."""
    failures: tuple[Failure, ...] = ()

    @property
    def refuted(self) -> bool:
        return not self.consistent

    def _json_fields(self) -> dict[str, Any]:
        return {
            "claim": self.claim,
            "consistent": self.consistent,
            "failures": [failure.pair for failure in self.failures],
            "reasons": [failure.reason for failure in self.failures],
        }


@dataclass(frozen=True, kw_only=True)
class NoRankingVerdict(Verdict):
    """On the claim that no ranking fits: the conflict if it is right, and else a ranking."""

    inconsistency: Inconsistency | None
    better: Ranking | None

    def _json_fields(self) -> dict[str, Any]:
        return {
            **super()._json_fields(),
            "better": list(self.better.names) if self.better else None,
            **(self.inconsistency.to_json() if self.inconsistency else {"conflict": None}),
        }


def judge_no_ranking(problem: Problem, label: str) -> NoRankingVerdict:
    found = diagnose(problem)
    return NoRankingVerdict(
        claim=label, consistent=found is not None, inconsistency=found, better=rcd(problem)
    )


@dataclass(frozen=True, kw_only=True)
class CountVerdict(Verdict):
    """On a number of rankings or languages, or an r-volume."""

    claimed: Mapping[Quantity, Fraction]
    actual: Mapping[Quantity, Fraction]

    def _json_fields(self) -> dict[str, Any]:
        def texts(figures: Mapping[Quantity, Fraction]) -> dict[str, str]:
            return {q: fraction_text(n) if q == "volume" else str(n) for q, n in figures.items()}

        return {
            **super()._json_fields(),
            "claimed": texts(self.claimed),
            "actual": texts(self.actual),
        }


def judge_count(problem: Problem, claim: CountClaim) -> CountVerdict:
    actual = _count(problem, next(iter(claim.figures)))
    actual = {quantity: actual[quantity] for quantity in claim.figures}
    return CountVerdict(
        claim=claim.label, consistent=actual == claim.figures, claimed=claim.figures, actual=actual
    )


def _count(problem: Problem, quantity: Quantity) -> dict[Quantity, Fraction]:
    if quantity in ("rankings", "volume"):
        rankings = count_rankings(problem.ercs)
        volume = Fraction(rankings, count_rankings(problem.given) or 1)
        return {"rankings": Fraction(rankings), "volume": volume}
    from otsolve.api.typology import By, typology  # It imports Numba.

    by: By = "inventory" if quantity == "inventories" else "language"
    found = typology(problem.tableaux, given=problem.given, by=by, count_only=True)
    if found.stopped:
        raise Stopped(found.stopped)
    return {quantity: Fraction(found.count)}


@dataclass(frozen=True, kw_only=True)
class BasisVerdict(Verdict):
    """On rows said to be equivalent to the data. ``failures`` are the pairs that they miss."""

    ercs: ERCSet
    unsupported: ERCSet
    """The claimed rows that do not follow from the data."""
    redundant: ERCSet
    """Claimed rows that the rest of them entail. They do not make the claim fail."""
    counterexample: Ranking | None
    """Strata that fit the data but not the first unsupported row or, if there is none, the
    claimed rows but not the first failure."""

    def _json_fields(self) -> dict[str, Any]:
        return {
            **super()._json_fields(),
            "ercs": list(self.ercs.texts),
            "unsupported": list(self.unsupported.texts),
            "redundant": list(self.redundant.texts),
            "counterexample": list(self.counterexample.names) if self.counterexample else None,
        }


def judge_basis(problem: Problem, claimed: ERCSet, label: str) -> BasisVerdict:
    """Test entailment both ways. The given rankings may be assumed on either side."""
    data, assumed = problem.ercs, claimed + problem.given
    unsupported, missed = _not_entailed(data, claimed), _not_entailed(assumed, problem.observed)
    example = None
    if unsupported:
        example = counterexample(data, unsupported.rows[0])
    elif missed:
        example = counterexample(assumed, missed.rows[0])
    needed = set(irredundant(claimed) if is_consistent(claimed) else claimed)
    redundant = []
    for row in claimed:
        if row not in needed:
            redundant.append(row)
        needed.discard(row)
    return BasisVerdict(
        claim=label,
        consistent=example is None,
        failures=tuple(
            Failure(pair, "the claimed rows do not entail it", row)
            for pair, row in zip(missed.origins, missed, strict=True)
        ),
        ercs=claimed,
        unsupported=unsupported,
        redundant=claimed.with_rows(redundant),
        counterexample=example,
    )


def _not_entailed(premises: ERCSet, rows: ERCSet) -> ERCSet:
    premises = premises.informative()
    if not is_consistent(premises):
        return rows.with_rows(())
    columns, live, outranked = columns_of(premises), all_rows(premises), {}
    for ws in {row.w for row in rows if row.l}:
        checkpoint("Comparing the claimed rows with the data")
        outranked[ws] = unplaced(columns, ws, live)
    return rows.with_rows(row for row in rows if row.l and row.l & ~outranked[row.w])
