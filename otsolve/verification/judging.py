"""Pass each claim to the judge for its kind, and gather the verdicts."""

from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, ClassVar

from otsolve.answers.remarks import with_remarks
from otsolve.answers.results import Result
from otsolve.core.problems import Problem
from otsolve.core.tableaux import Tableau
from otsolve.grammars.ranking_values import USUAL_NOISE
from otsolve.restrictive.objectives import Objective, choose_objective
from otsolve.utils.errors import InputError, Stopped
from otsolve.verification.basis_verdicts import judge_basis, with_share
from otsolve.verification.claims import BasisClaim, Claim, CountClaim, GrammarClaim, LanguagesClaim
from otsolve.verification.grammar_verdicts import GrammarJudge, GrammarVerdict
from otsolve.verification.restrictiveness import Criteria
from otsolve.verification.verdicts import Verdict, judge_count, judge_languages, judge_no_ranking

_TOLERANCE = 0.05


@dataclass(frozen=True)
class Comparison(Result):
    """The verdicts on several claims. It is refuted if any of them is."""

    view: ClassVar[str] = "verify"
    json_fields = "consistent claims"

    verdicts: tuple[Verdict, ...]
    """A verdict for each claim, in the order given."""

    @property
    def proved(self) -> bool:
        """Whether every claim was judged, and every verdict is proved."""
        return not self.stopped and all(verdict.proved for verdict in self.verdicts)

    @property
    def refuted(self) -> bool:
        """Whether some claim is rejected."""
        return any(verdict.refuted for verdict in self.verdicts)

    @property
    def consistent(self) -> bool:
        """Whether every claim is true of the data."""
        return all(verdict.consistent for verdict in self.verdicts)

    def to_dataframe(self) -> Any:
        """A pandas table with a row for each claim, and the fields of its JSON as columns."""
        import pandas as pd

        return pd.DataFrame([verdict.to_json() for verdict in self.verdicts])

    claims = property(attrgetter("verdicts"), doc="The same as ``verdicts``.")


def with_noise(claim: Claim, noise: float | None, seed: int | None, varies: bool) -> Claim:
    """The claim as it is to be evaluated: with this noise, or the usual one if it needs some."""
    if not isinstance(claim, GrammarClaim):
        return claim
    grammar = claim.for_data(varies).grammar
    if noise is None:
        needs_noise = grammar.as_values() is not None and (claim.stochastic or varies)
        noise = grammar.noise or USUAL_NOISE * needs_noise
    return replace(claim, grammar=grammar.with_noise(noise, seed))


def judge_claims(
    problem: Problem,
    claims: list[Claim],
    objective: Objective | None,
    restrictive: bool,
    tolerance: float | None,
) -> Verdict | Comparison:
    """The verdict on one claim, or the comparison of as many as could be judged in time."""
    grammars = [each.grammar for each in claims if isinstance(each, GrammarClaim)]
    for grammar in grammars:
        problem = problem.with_candidates(grammar.needs)
    if any(isinstance(each, LanguagesClaim) and not all(each.in_ot) for each in claims):
        problem = problem.with_candidates("hg")
    if restrictive:
        problem.require_classes()
    criteria = Criteria(
        "mu" if problem.varies else choose_objective(problem, objective),
        restrictive,
        _TOLERANCE if tolerance is None else tolerance,
        ties_first=objective is None,
    )
    judge, stopped = GrammarJudge(problem, criteria), None
    verdicts: list[Verdict] = []
    try:
        for each in claims:
            verdicts.append(_judge_claim(each, judge))
    except Stopped as stop:
        if not verdicts:
            raise
        stopped = stop.reason
    result: Verdict | Comparison = verdicts[0]
    if len(claims) > 1:
        result = Comparison(
            tuple(verdicts),
            conflict=next((v.conflict for v in verdicts if v.conflict), None),
            stopped=stopped or next((v.stopped for v in verdicts if v.stopped), None),
            notes=tuple(note for verdict in verdicts for note in verdict.notes),
        )
    return with_remarks(
        result,
        problem,
        uses_winners=not problem.varies and any(each.uses_winners for each in claims),
        uses_classes=any(isinstance(v, GrammarVerdict) and v.ranking for v in verdicts),
        grammars=grammars,
    )


def _judge_claim(claim: Claim, judge: GrammarJudge) -> Verdict:
    """The verdict on a claim of any kind, against the judge's problem."""
    problem, notes = judge.problem, claim.notes
    verdict: Verdict
    match claim:
        case GrammarClaim(outputs=tuple(outputs)):
            listed = _with_winners(problem, outputs, claim.label)
            verdict = GrammarJudge(listed, judge.criteria)(claim)
            notes += ("Each output set is judged by the winners that it lists.",)
        case GrammarClaim():
            verdict = judge(claim)
        case BasisClaim():
            verdict = judge_basis(problem, claim.ercs, claim.label, claim.partial)
            verdict = with_share(verdict, problem) if claim.partial else verdict
        case CountClaim():
            verdict = judge_count(problem, claim)
        case LanguagesClaim():
            verdict = judge_languages(problem, claim)
        case _:
            verdict = judge_no_ranking(problem, claim.label)
    return replace(verdict, notes=notes + verdict.notes, has_given=bool(problem.given))


def _with_winners(problem: Problem, outputs: tuple[str, ...], label: str) -> Problem:
    """The problem with these outputs, one for each input, in place of the observed winners."""
    tableaux = problem.tableaux
    if len(outputs) != len(tableaux):
        raise InputError(f"{len(outputs)} outputs for {len(tableaux)} inputs", file=label)
    marked = []
    for tableau, output in zip(tableaux, outputs, strict=True):
        if output not in tableau.candidates:
            raise InputError(f"{tableau.input!r} has no candidate {output!r}", file=label)
        winner = tableau.candidates.index(output)
        frequencies = (row == winner for row in range(len(tableau.candidates)))
        marked.append(Tableau(tableau.input, tableau.candidates, tableau.violations, frequencies))
    return replace(problem, data=replace(tableaux, tableaux=tuple(marked)))
