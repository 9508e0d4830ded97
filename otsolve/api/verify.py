"""The ``verify`` command: check a grammar, a count or a basis against the data."""

from typing import Unpack

from otsolve.api.command import command
from otsolve.formats.claims.claim_sources import ClaimSource, claims_about
from otsolve.formats.claims.number_claims import chosen_theory, refuse_theory
from otsolve.formats.loading import LoadOptions, Source, load
from otsolve.restrictive.objectives import Objective
from otsolve.utils.errors import InputError
from otsolve.utils.options import NonNegative, Share, Whole, refuse_options
from otsolve.verification.claims import BasisClaim, Claim, GrammarClaim
from otsolve.verification.judging import Comparison, judge_claims, with_noise
from otsolve.verification.verdicts import Verdict


@command
def verify(
    source: Source,
    claim: ClaimSource,
    *more: ClaimSource,
    framework: str | None = None,
    restrictive: bool = False,
    objective: Objective | None = None,
    noise: NonNegative | None = None,
    tolerance: Share | None = None,
    seed: Whole | None = None,
    **options: Unpack[LoadOptions],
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
    framework : str, optional
        The theory of the claim's numbers, such as ``ot``, ``hg`` or ``maxent``. By default the
        claim says. Weights that name no theory are MaxEnt's if the data vary.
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
    seed : int, optional
        For the noise. The default is 0, so that a verdict can be repeated.

    Returns
    -------
    Verdict or Comparison
        A verdict of the claim's kind or, for several claims, one for each in ``verdicts``.
        Without a time limit, each slow search gets a few seconds, and ``unproved`` lists any that
        needed more.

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
    theory = chosen_theory(framework)
    problem = load(source, framework=theory.needs if theory else "ot", **options)
    claims = [
        with_noise(each, noise, seed, problem.varies)
        for one in (claim, *more)
        for each in claims_about(problem, one, theory, ranked=noise is not None)
    ]
    _refuse_unused(
        claims, problem.varies, noise, restrictive, objective, tolerance, options.get("given")
    )
    return judge_claims(problem, claims, objective, restrictive, tolerance)


def _refuse_unused(
    claims: list[Claim],
    varies: bool,
    noise: float | None,
    restrictive: bool,
    objective: Objective | None,
    tolerance: float | None,
    given: object,
) -> None:
    """Refuse an option that bears on none of the claims."""
    grammars = [each.grammar for each in claims if isinstance(each, GrammarClaim)]
    weighted = any(isinstance(each, GrammarClaim) and each.weights for each in claims)
    if noise and not any(grammar.noise for grammar in grammars):
        if weighted:
            refuse_theory("Noisy Harmonic Grammar")
        raise InputError("noise needs ranking values, and no claim has any")
    if varies or weighted:
        reason = "is for a ranking, not weights, and for data that do not vary"
        refuse_options(reason, restrictive=restrictive)
    if any(isinstance(each, BasisClaim) and each.partial for each in claims):
        reason = "needs a ranking of all the constraints, in one chain such as A >> {B, C} >> D"
        refuse_options(reason, restrictive=restrictive)
    if varies or not any(grammar.as_ranking() for grammar in grammars):
        reason = "is for a ranking of all the constraints, on data that do not vary"
        refuse_options(reason, restrictive=restrictive, objective=objective)
        if len(grammars) == len(claims) and not any(g.is_categorical for g in grammars):
            refuse_options("cannot be checked, as the claim has no one ranking", given=given)
    if all(grammar.is_categorical for grammar in grammars):
        refuse_options("is for probabilities, and no claim has any", tolerance=tolerance)
