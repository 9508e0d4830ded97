"""Check a claimed basis: ERCs that are said to allow exactly the rankings that fit the data."""

from dataclasses import dataclass
from typing import Any

from otsolve.core.ercs import ERCSet
from otsolve.core.limits import checkpoint
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.rcd import all_rows, is_consistent
from otsolve.logic.conflicts import minimal_conflict
from otsolve.logic.entailment import counterexample, irredundant
from otsolve.logic.rcd import columns_of, dominated_by
from otsolve.verification.verdicts import Failure, Verdict


@dataclass(frozen=True, kw_only=True)
class BasisVerdict(Verdict):
    """The verdict on a basis. Its ``failures`` are the pairs that the claim does not entail."""

    ercs: ERCSet
    """The claimed rows."""
    unsupported: ERCSet
    """The claimed rows that do not follow from the data."""
    redundant: ERCSet
    """Claimed rows that the rest of them entail. They do not make the claim fail."""
    counterexample: Ranking | None
    """Strata that fit the data but not the first unsupported row or, if there is none, the
    claimed rows but not the first failure."""

    def _json_fields(self) -> dict[str, Any]:
        return super()._json_fields() | {
            "ercs": self.ercs.texts,
            "unsupported": self.unsupported.texts,
            "redundant": self.redundant.texts,
            "counterexample": self.counterexample and self.counterexample.names,
        }


def judge_basis(problem: Problem, claimed: ERCSet, label: str) -> BasisVerdict:
    """Test entailment in both directions. The given rankings may be assumed on either side."""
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
        conflict=minimal_conflict(data),
    )


def _not_entailed(premises: ERCSet, rows: ERCSet) -> ERCSet:
    """A row is entailed if RCD on the premises can place none of its Ls without one of its Ws."""
    premises = premises.informative()
    if not is_consistent(premises):
        return rows.with_rows(())
    columns, live, outranked = columns_of(premises), all_rows(premises), {}
    for ws in {row.w for row in rows if row.l}:
        checkpoint("Comparing the claimed rows with the data")
        outranked[ws] = dominated_by(columns, ws, live)
    return rows.with_rows(row for row in rows if row.l and row.l & ~outranked[row.w])
