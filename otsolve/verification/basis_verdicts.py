"""Check ranking conditions that leave some of the ranking open: a partial ranking, or a basis.

A *completion* is a total order that satisfies the claim and the given rankings. A partial ranking
fits if all its completions fit the data. A basis must also have every fitting ranking as one.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal

from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking, in_words
from otsolve.core.rcd import all_rows, is_consistent, rcd_strata
from otsolve.core.rcd_columns import columns_of, dominated_by
from otsolve.counting.exact import count_rankings
from otsolve.counting.fitting_rankings import count_fitting
from otsolve.grammars.strict_ranking import best_parse
from otsolve.logic.analyses import AnalysisSearch
from otsolve.logic.conflicts import conflict_of
from otsolve.logic.entailment import counterexample, fitting_ranking, irredundant, negate
from otsolve.logic.repairs import diagnose
from otsolve.runtime.limits import checkpoint
from otsolve.runtime.time_budgets import TimeBudget
from otsolve.utils.bits import members
from otsolve.verification.verdicts import Failure, Verdict, comparison

_COUNTING_SECONDS = 5.0


@dataclass(frozen=True, kw_only=True)
class BasisVerdict(Verdict):
    """The verdict on a partial ranking or a basis.

    Its ``failures`` are the pairs that some completion gets wrong.
    """

    json_fields = (
        "completions share equivalent unproved ercs.texts unsupported.texts redundant.texts "
        "counterexample.names completion.names contradiction.origins"
    )

    partial: bool
    """Whether the claim is a partial ranking, which may say more than the data force."""
    ercs: ERCSet
    """The claimed rows."""
    unsupported: ERCSet
    """The claimed rows that do not follow from the data."""
    redundant: ERCSet
    """Claimed rows that the rest of them entail. They do not make the claim fail."""
    counterexample: Ranking | None
    """Strata that fit the data but not the first unsupported row of a basis or, if there is none,
    the claimed rows but not the first failure."""
    completion: Ranking | None
    """Strata that satisfy both the claim and the data, if there are any."""
    missing: ERCSet
    """What a partial ranking lacks for all completions to fit. It has no redundant row."""
    is_only_repair: bool
    """Whether every fitting completion satisfies ``missing``. Hidden structure may allow others."""
    contradiction: ERCSet | None
    """If only the claim keeps a ranking from fitting, claimed rows and pairs that conflict."""
    share: Fraction | None = None
    """The share of a partial ranking's completions that fit."""

    @property
    def completions(self) -> Literal["all", "some", "none"]:
        """How many of the completions fit the data."""
        return "none" if not self.completion else "some" if self.failures else "all"

    @property
    def equivalent(self) -> bool:
        """Whether the completions are exactly the rankings that fit."""
        return not (self.failures or self.unsupported)

    def to_json(self) -> dict[str, Any]:
        missing = [in_words(row, self.ercs.constraints) for row in self.missing]
        return super().to_json() | {"missing": missing}


def judge_basis(
    problem: Problem, claimed: ERCSet, label: str, partial: bool = False
) -> BasisVerdict:
    """Test entailment in both directions. The given rankings may be assumed on either side.

    >>> from otsolve.formats.loading import load
    >>> verdict = judge_basis(load(["WLe", "eWL"]), ERCSet(["WLe"]), "C1 >> C2", partial=True)
    >>> verdict.completions, verdict.missing.texts
    ('some', ('eWL',))
    """
    assumed, unsupported = claimed + problem.given, _not_entailed(problem.certain, claimed)
    if problem.hidden:  # Every choice of parses may entail a row that the rest of the data do not.
        unsupported = claimed.with_rows(row for row in unsupported if _breaking(problem, row))
    missed = list(_missed(problem, assumed))
    example = missed[0][1] if missed else None
    if unsupported and not partial:
        example = _breaking(problem, unsupported.rows[0])
    both = _assuming(problem, claimed)
    search, conflict = AnalysisSearch(both), conflict_of(problem)
    analysis = search.first
    needed = irredundant(claimed) if is_consistent(claimed) else claimed
    redundant = Counter(claimed) - Counter(set(needed))
    pairs, missing = claimed.with_rows(row for row, _ in missed), claimed.with_rows(())
    if partial and analysis and missed:
        missing = _missing(assumed, analysis.ercs)
    reason = "the claimed rows do not entail it"
    return BasisVerdict(
        claim=label,
        consistent=not missed and (bool(analysis) if partial else not unsupported),
        failures=tuple(
            Failure(pair, _reason(row, assumed) if partial else reason, row)
            for pair, row in zip(pairs.origins, pairs, strict=True)
        ),
        partial=partial,
        ercs=claimed,
        unsupported=unsupported,
        redundant=claimed.with_rows(redundant.elements()),
        counterexample=example,
        completion=rcd_strata(analysis.ercs) if analysis else None,
        missing=missing,
        is_only_repair=not search.has_choices,
        contradiction=None if analysis or conflict else conflict_of(both),
        conflict=conflict,
    )


def with_share(verdict: BasisVerdict, problem: Problem) -> BasisVerdict:
    """The verdict with the share of completions that fit, if they can be counted in time."""
    if verdict.completions != "some":
        return replace(verdict, share=Fraction(verdict.completions == "all"))
    both, budget, share = _assuming(problem, verdict.ercs), TimeBudget(), None
    with budget.allot("share", _COUNTING_SECONDS):
        share = Fraction(int(count_fitting(both).rankings), int(count_rankings(both.given)))
    return replace(verdict, share=share, unproved=tuple(budget.unproved), stopped=budget.stopped)


def closest_completion(problem: Problem, claimed: ERCSet) -> Ranking:
    """Strata that obey consistent rows, and give as many observed winners as can soon be found."""
    both = _assuming(problem, claimed)
    repair = diagnose(both)
    return (repair.ranking if repair else fitting_ranking(both)) or rcd_strata(claimed)


def _assuming(problem: Problem, rows: Iterable[ERC]) -> Problem:
    return replace(problem, given=problem.given + list(rows))


def _breaking(problem: Problem, row: ERC) -> Ranking | None:
    """Strata that fit the data but not this row."""
    return fitting_ranking(_assuming(problem, [negate(row)]))


def _missed(problem: Problem, assumed: ERCSet) -> Iterator[tuple[ERC, Ranking | None]]:
    """Each pair that some completion gets wrong; the first comes with such a completion.

    A form with several parses is missed if some loser can beat them all at once.
    """
    for number, row in enumerate(_not_entailed(assumed, problem.certain)):
        yield row, None if number else counterexample(assumed, row)
    for each in problem.hidden:
        tableau = each.tableau
        for loser, *_ in (g for g in tableau.groups() if set(g).isdisjoint(each.parses)):
            checkpoint()
            wins = assumed + [comparison(tableau, loser, parse) for parse in each.parses]
            if is_consistent(wins):
                ranking = rcd_strata(wins)
                yield comparison(tableau, best_parse(each, ranking), loser), ranking


def _reason(row: ERC, assumed: ERCSet) -> str:
    if not row.w:
        return "no constraint prefers the winner"
    needs = f"it needs {in_words(row, assumed.constraints)}"
    is_possible = is_consistent(assumed.with_rows([*assumed, row]))
    return needs if is_possible else f"{needs}, which the claim rules out"


def _missing(assumed: ERCSet, whole: ERCSet) -> ERCSet:
    """The few short rows that strengthen ``assumed`` to ``whole``, which must entail it."""
    columns, live = columns_of(whole), all_rows(whole)
    known = columns_of(assumed)
    merged: dict[int, int] = {}
    for row in _not_entailed(assumed, irredundant(whole)):
        checkpoint("Finding what the claim leaves out")
        ws = row.w
        for w in members(row.w):  # A W is of no use if the Ls must lie below the other Ws.
            if not row.l & ~dominated_by(columns, ws ^ 1 << w, live):
                ws ^= 1 << w
        merged[ws] = merged.get(ws, 0) | row.l & ~dominated_by(known, ws, all_rows(assumed))
    rows = assumed + [ERC(ws, 1 << l) for ws, ls in merged.items() for l in members(ls)]
    columns, live, merged = columns_of(rows), all_rows(rows), {}
    for index, row in enumerate(rows.rows[len(assumed) :], len(assumed)):
        checkpoint()
        if row.l & ~dominated_by(columns, row.w, live ^ 1 << index):
            merged[row.w] = merged.get(row.w, 0) | row.l
        else:
            live ^= 1 << index
    return assumed.with_rows(ERC(ws, ls) for ws, ls in merged.items())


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
