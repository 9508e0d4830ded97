"""Pass each claim to the judge for its kind."""

from dataclasses import replace

from otsolve.core.problems import Problem
from otsolve.core.tableaux import Tableau
from otsolve.formats.claims.kinds import BasisClaim, Claim, CountClaim, GrammarClaim, LanguagesClaim
from otsolve.utils.errors import InputError
from otsolve.verification.basis_verdicts import judge_basis, with_share
from otsolve.verification.grammar_verdicts import GrammarJudge
from otsolve.verification.language_lists import judge_languages
from otsolve.verification.verdicts import Verdict, judge_count, judge_no_ranking


def judge_claim(claim: Claim, judge: GrammarJudge) -> Verdict:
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


def uses_winners(claim: Claim) -> bool:
    """Whether the verdict on a claim depends on the observed winners."""
    if isinstance(claim, GrammarClaim):
        return claim.outputs is None
    if isinstance(claim, CountClaim):
        return not claim.is_typological
    return not isinstance(claim, LanguagesClaim)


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
