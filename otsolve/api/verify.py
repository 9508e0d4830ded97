"""The ``verify`` command: a verdict on what another learner, or a paper, says of some data."""

from dataclasses import dataclass, replace
from math import inf
from typing import Any, ClassVar

from otsolve.core.errors import InputError, Stopped
from otsolve.core.limits import limits
from otsolve.core.problems import Problem, Variation
from otsolve.core.results import Result
from otsolve.core.tableaux import Tableau
from otsolve.formats.claims import ClaimSource, read_claims
from otsolve.formats.claims.kinds import BasisClaim, Claim, CountClaim, RankingClaim
from otsolve.formats.loading import Faith, Given, Source, load
from otsolve.restrictive.objectives import Objective, choose_objective
from otsolve.verification.rankings import RankingJudge, Standard
from otsolve.verification.statements import Verdict, judge_basis, judge_count, judge_no_ranking

USUAL_NOISE = 2.0


@dataclass(frozen=True)
class Comparison(Result):
    """The verdicts on several claims. It is refuted if any of them is."""

    view: ClassVar[str] = "verify"

    verdicts: tuple[Verdict, ...]

    @property
    def refuted(self) -> bool:
        return any(verdict.refuted for verdict in self.verdicts)

    @property
    def consistent(self) -> bool:
        return all(verdict.consistent for verdict in self.verdicts)

    def _json_fields(self) -> dict[str, Any]:
        return {"consistent": self.consistent, "claims": [v.to_json() for v in self.verdicts]}


def verify(
    source: Source,
    claim: ClaimSource,
    *more: ClaimSource,
    restrictive: bool = False,
    objective: Objective | None = None,
    noise: float | None = None,
    tolerance: float = 0.05,
    faith: Faith = None,
    given: Given = None,
    variation: Variation = "refuse",
    time_limit: float | None = None,
    memory_limit: float | None = None,
    seed: int | None = None,
) -> Verdict | Comparison:
    """Judge a claimed ranking, count or basis against the data.

    Parameters
    ----------
    source : path, Tableaux, ERCSet or list of ERC strings
    claim, *more
        Ranking text; the path of OTSoft's results, a list of strata, a table of ranking values,
        a Praat OTGrammar or otsolve's JSON; a Ranking, a list of strata or a dict of ranking
        values; a count or an r-volume; ERCs said to be a basis; or a result of otsolve.
    restrictive : bool
        Also refute a ranking whose worst refinement can be bettered.
    objective : {"mu", "language"}, optional
        What "bettered" means, as in :func:`~otsolve.solve` and with the same default.
    noise : float, optional
        Also evaluate ranking values under Stochastic OT [1]_, with this standard deviation.
        The default is 2 for the output of a GLA, and otherwise 0, for no such evaluation.
    tolerance : float
        With noise, how far a winner's rate may fall below its share in the data.
    faith, given, variation
        Which constraints are faithfulness, rankings fixed beforehand, and what to do where an
        input has several winners.
    time_limit, memory_limit : float, optional
        Seconds and gigabytes. Without a time limit, the share of refinements and the searches
        for a better ranking get a few seconds each, and the verdict lists under ``unproved``
        any that needed more.
    seed : int, optional
        For the noise. The default is 0, so that a verdict can be repeated.

    Returns
    -------
    Verdict or Comparison
        A verdict of the claim's kind or, for several claims, one for each in ``verdicts``.

    Raises
    ------
    InputError
        If a claim cannot be read, names an unknown constraint or leaves one out.

    Examples
    --------
    >>> from otsolve import ERCSet
    >>> data = ERCSet(["WeL"], ["Max", "Dep", "NoCoda"])
    >>> verdict = verify(data, "{Max, Dep} >> NoCoda")
    >>> verdict.consistent, verdict.mu, verdict.best_mu, verdict.unforced
    (True, 2, 1, {'Dep': ('NoCoda',)})
    >>> verify(data, "Dep >> {Max, NoCoda}").share
    Fraction(1, 2)

    References
    ----------
    .. [1] Paul Boersma and Bruce Hayes (2001). Empirical tests of the Gradual Learning
       Algorithm. Linguistic Inquiry 32.
    """
    if noise is not None and not 0 <= noise < inf:
        raise InputError(f"the noise is a standard deviation from 0 up, not {noise}")
    if not 0 <= tolerance <= 1:
        raise InputError(f"the tolerance is a share from 0 to 1, not {tolerance}")
    with limits(time_limit, memory_limit):
        problem = load(source, faith=faith, given=given, variation=variation)
        claims = [each for one in (claim, *more) for each in read_claims(one, problem.constraints)]
        if noise and not any(isinstance(c, RankingClaim) and c.values for c in claims):
            raise InputError("noise needs ranking values, and no claim has any")
        standard = Standard(choose_objective(problem, objective), restrictive, tolerance, seed or 0)
        judge = RankingJudge(problem, standard)
        verdicts: list[Verdict] = []
        stopped = None
        try:
            for each in claims:
                verdicts.append(_verdict(each, judge, noise))
        except Stopped as stop:
            if not verdicts:
                raise
            stopped = stop.reason
    if len(claims) == 1:
        return verdicts[0]
    stopped = stopped or next((verdict.stopped for verdict in verdicts if verdict.stopped), None)
    notes = tuple(dict.fromkeys(note for verdict in verdicts for note in verdict.notes))
    return Comparison(tuple(verdicts), notes=notes, stopped=stopped)


def _verdict(claim: Claim, judge: RankingJudge, noise: float | None) -> Verdict:
    problem = judge.problem
    verdict: Verdict
    match claim:
        case RankingClaim(outputs=tuple(outputs)):
            judge = RankingJudge(_with_winners(problem, outputs, claim.label), judge.standard)
            note = "Each output set is judged by the winners that it lists."
            return _verdict(replace(claim, outputs=None, notes=(note,)), judge, noise)
        case RankingClaim():
            verdict = judge(claim, USUAL_NOISE * claim.stochastic if noise is None else noise)
        case BasisClaim():
            verdict = judge_basis(problem, claim.ercs, claim.label)
        case CountClaim() if claim.figures.keys() <= {"languages", "inventories"}:
            return judge_count(problem, claim)  # A typology does not depend on the winners.
        case CountClaim():
            verdict = judge_count(problem, claim)
        case _:
            verdict = judge_no_ranking(problem, claim.label)
    return replace(verdict, notes=claim.notes + problem.notes)


def _with_winners(problem: Problem, outputs: tuple[str, ...], label: str) -> Problem:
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
