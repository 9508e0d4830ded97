"""The ``verify`` command: check a grammar, a count or a basis against the data."""

from dataclasses import dataclass, replace
from math import inf
from typing import Any, ClassVar, Unpack

from otsolve.answers.remarks import with_remarks
from otsolve.answers.results import Result
from otsolve.core.candidates import CandidateSet
from otsolve.core.problems import Variation
from otsolve.formats.claims.claim_sources import ClaimSource, claims_about
from otsolve.formats.claims.kinds import BasisClaim, Claim, GrammarClaim, LanguagesClaim
from otsolve.formats.claims.weight_claims import check_framework, refuse_theory
from otsolve.formats.loading import Faith, Given, Source, load
from otsolve.formats.reading import ReadOptions
from otsolve.grammars import RankingValues, WeightedGrammar
from otsolve.grammars.ranking_values import USUAL_NOISE
from otsolve.restrictive.objectives import Objective, choose_objective
from otsolve.runtime.limits import limits
from otsolve.utils.errors import InputError, Stopped
from otsolve.utils.options import check_seed, option, refuse_options
from otsolve.variation.stored_grammars import grammar_from_json
from otsolve.verification.grammar_verdicts import Criteria, GrammarJudge, GrammarVerdict
from otsolve.verification.judging import judge_claim, uses_winners
from otsolve.verification.verdicts import Verdict


@dataclass(frozen=True)
class Comparison(Result):
    """The verdicts on several claims. It is refuted if any of them is."""

    view: ClassVar[str] = "verify"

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

    def _json_fields(self) -> dict[str, Any]:
        return {"consistent": self.consistent, "claims": self.verdicts}


def verify(
    source: Source,
    claim: ClaimSource,
    *more: ClaimSource,
    framework: CandidateSet | None = None,
    restrictive: bool = False,
    objective: Objective | None = None,
    noise: float | None = None,
    tolerance: float | None = None,
    faith: Faith = None,
    given: Given = None,
    variation: Variation = "refuse",
    time_limit: float | None = None,
    memory_limit: float | None = None,
    seed: int | None = None,
    **reading: Unpack[ReadOptions],
) -> Verdict | Comparison:
    """Judge a claimed grammar, count or basis against the data.

    Parameters
    ----------
    source : path, Tableaux, ERCSet, table or list of ERC strings
        The data, in any form that :func:`~otsolve.read` takes.
    claim, *more
        Ranking text, whole or partial; the path of a list of strata, a table of ranking values or
        weights, or the output of OTSoft, Praat, the MaxEnt Grammar Tool, maxent.ot or otsolve; a
        Ranking, a list of strata or a dict of numbers; any :class:`~otsolve.grammars.Grammar`; a
        count or an r-volume; a list of languages; ERCs said to be a basis; or a result of otsolve.
    framework : {"ot", "hg", "maxent"}, optional
        Whether numbers are ranking values, or weights of Harmonic Grammar or of MaxEnt. By
        default the claim says. Weights that name no theory are MaxEnt's if the data vary.
    restrictive : bool
        Also refute a ranking unless all its refinements are as restrictive as any that fits.
    objective : {"specific", "mu", "language"}, optional
        The measure of restrictiveness, as in :func:`~otsolve.solve` and with the same default.
    noise : float, optional
        Also evaluate ranking values under Stochastic OT [1]_, with this standard deviation.
        The default is 2 for the output of a GLA and for data that vary, and otherwise
        0, for no such evaluation.
    tolerance : float, optional
        How far a winner's probability may fall below its share in the data; by default 0.05.
    faith, given, variation
        Which constraints are faithfulness, rankings fixed beforehand, and what to do where an
        input has several winners. A probabilistic grammar is by default held to them all.
    time_limit, memory_limit : float, optional
        Seconds and gigabytes. Without a time limit, the share of refinements and the searches
        for a better ranking get a few seconds each, and the verdict lists under ``unproved``
        any that needed more.
    seed : int, optional
        For the noise. The default is 0, so that a verdict can be repeated.
    **reading
        Options of :func:`~otsolve.read`, for the source.

    Returns
    -------
    Verdict or Comparison
        A verdict of the claim's kind or, for several claims, one for each in ``verdicts``.

    Raises
    ------
    InputError
        If a claim cannot be read, names an unknown constraint or contradicts itself. Also if it
        is of a theory that otsolve lacks, or has unlabelled numbers whose verdict depends on
        ``framework``, or if an option bears on none of the claims.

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
    check_seed(seed)
    if noise is not None and not 0 <= noise < inf:
        raise InputError(f"the noise is a standard deviation from 0 up, not {noise}")
    if tolerance is not None and not 0 <= tolerance <= 1:
        raise InputError(f"the tolerance is a share from 0 to 1, not {tolerance}")
    check_framework(framework)
    with limits(time_limit, memory_limit):
        problem = load(
            source,
            framework=framework or "ot",
            faith=faith,
            given=given,
            variation=variation,
            **reading,
        )
        ranked = noise is not None  # Any noise says that unlabelled numbers are ranking values.
        read = [
            c
            for one in (claim, *more)
            for c in claims_about(problem, one, framework, ranked, sampler=grammar_from_json)
        ]
        grammars = [each.grammar for each in read if isinstance(each, GrammarClaim)]
        if noise and not any(isinstance(grammar, RankingValues) for grammar in grammars):
            if any(isinstance(grammar, WeightedGrammar) for grammar in grammars):
                refuse_theory("Noisy Harmonic Grammar")
            raise InputError("noise needs ranking values, and no claim has any")
        for grammar in grammars:
            problem = problem.with_candidates(grammar.needs)
        if any(isinstance(each, LanguagesClaim) and not all(each.in_ot) for each in read):
            problem = problem.with_candidates("hg")
        varies = bool(problem.varying) and problem.variation == "refuse"
        claims = [_with_noise(each, noise, seed, varies) for each in read]
        if restrictive:
            if varies or any(isinstance(grammar, WeightedGrammar) for grammar in grammars):
                raise InputError(
                    f"{option('restrictive', True)} is for a ranking, not weights, and for data "
                    "that do not vary"
                )
            if any(isinstance(each, BasisClaim) and each.partial for each in claims):
                raise InputError(
                    f"{option('restrictive', True)} needs a ranking of all the constraints, "
                    "in one chain such as A >> {B, C} >> D"
                )
        _refuse_unused(claims, varies, restrictive, objective, tolerance, given)
        if restrictive:
            problem.require_classes()
        tolerance = 0.05 if tolerance is None else tolerance
        ties_first = objective is None
        objective = "mu" if varies else choose_objective(problem, objective)
        judge = GrammarJudge(problem, Criteria(objective, restrictive, tolerance, ties_first))
        verdicts: list[Verdict] = []
        stopped = None
        try:
            for each in claims:
                verdicts.append(judge_claim(each, judge))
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
    ranked = any(isinstance(v, GrammarVerdict) and v.ranking for v in verdicts)
    winners = not varies and any(map(uses_winners, claims))
    grammars = [each.grammar for each in claims if isinstance(each, GrammarClaim)]
    return with_remarks(
        result, problem, uses_winners=winners, uses_classes=ranked, grammars=grammars
    )


def _refuse_unused(
    claims: list[Claim],
    varies: bool,
    restrictive: bool,
    objective: Objective | None,
    tolerance: float | None,
    given: Given,
) -> None:
    """Refuse an option that bears on none of the claims."""
    grammars = [each.grammar for each in claims if isinstance(each, GrammarClaim)]
    if varies or not any(grammar.as_ranking() for grammar in grammars):
        reason = "is for a ranking of all the constraints, on data that do not vary"
        refuse_options(reason, restrictive=restrictive, objective=objective)
        if len(grammars) == len(claims) and not any(g.is_categorical for g in grammars):
            refuse_options("cannot be checked, as the claim has no one ranking", given=given)
    if all(grammar.is_categorical for grammar in grammars):
        refuse_options("is for probabilities, and no claim has any", tolerance=tolerance)


def _with_noise(claim: Claim, noise: float | None, seed: int | None, varies: bool) -> Claim:
    """Apply ``noise`` and ``seed`` to ranking values."""
    if not (isinstance(claim, GrammarClaim) and isinstance(values := claim.grammar, RankingValues)):
        return claim
    if noise is None:
        noise = values.noise or USUAL_NOISE * (claim.stochastic or varies)
    seed = values.seed if seed is None else seed
    return replace(claim, grammar=replace(values, noise=noise, seed=seed))
