"""How the verdicts of ``verify`` print, singly and in a table that compares them."""

from collections.abc import Sequence
from math import inf

from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import in_words
from otsolve.display.blocks import Blocks, FactPairs, Facts, Table, describe
from otsolve.display.render import call_view
from otsolve.display.views.data import strata_table
from otsolve.display.views.harmonic import weights_table
from otsolve.display.views.inconsistency import inconsistency_blocks
from otsolve.display.views.wording import faithfulness_text, names_text, volume_text
from otsolve.grammars.ranking_values import TRIALS
from otsolve.restrictive.optima import Optimum
from otsolve.utils.bits import mask_of
from otsolve.utils.messages import evidence
from otsolve.utils.options import option
from otsolve.verification.basis_verdicts import BasisVerdict
from otsolve.verification.grammar_verdicts import GrammarVerdict
from otsolve.verification.judging import Comparison
from otsolve.verification.verdicts import CountVerdict, NoRankingVerdict, Verdict

_NEGLIGIBLE_LIKELIHOOD = 0.01
_ROWS_SHOWN = 12
_NAMES_SHOWN = 8
_FORMS_SHOWN = 40
_COLUMNS = (
    *("Claim", "Verdict", "Framework", "Failing pairs", "Wrong forms"),
    *("Refinements that fit", "Completions that fit", "Lowest rate", "Log-likelihood"),
    *("Below the best by", "Specific count", "Least specific count", "μ_PT", "Worst μ_PT"),
    *("Least μ_PT", "Overgenerated", "Counted"),
)
_PARTIAL_OUTCOMES = {
    "all": "fits, however it is completed",
    "some": "incomplete: some completions fit, and some do not",
    "none": "fails, however it is completed",
}
_GAINS = {
    "mu": "less μ_PT",
    "specific": "a lower specific count, or the same and less μ_PT",
    "language": "fewer surface forms, or as few and less μ_PT",
}


def _some(names: Sequence[str], shown: int = _NAMES_SHOWN) -> str:
    return names_text(names, shown + 1, shown)


def _first_rows(header: list[str], rows: Sequence[Sequence[object]], caption: str) -> Blocks:
    if len(rows) > _ROWS_SHOWN:
        caption += f" (the first {_ROWS_SHOWN} of {len(rows):,} rows; the JSON has all)"
    if rows:
        yield Table(header, rows[:_ROWS_SHOWN], labels=len(header), caption=f"{caption}:")


def _data(verdict: Verdict) -> str:
    return evidence(verdict.has_given)


def _outcome(verdict: Verdict) -> str:
    if isinstance(verdict, BasisVerdict) and verdict.partial:
        return _PARTIAL_OUTCOMES[verdict.completions]
    if not isinstance(verdict, GrammarVerdict):
        return "right" if verdict.consistent else "wrong"
    if not verdict.consistent:
        own, best = verdict.log_likelihood, verdict.best_log_likelihood
        if own is not None and best is not None and best - own < _NEGLIGIBLE_LIKELIHOOD:
            return (
                f"fails, though its log-likelihood is within {_NEGLIGIBLE_LIKELIHOOD} of the best"
            )
        if verdict.share == 1:
            return "fails under noise"
        return "fails in some refinements" if verdict.refinement else "fails"
    if verdict.too_rare_at_best:
        rival = "the best values found" if verdict.noise else "these constraints allow"
        return f"fits as well as {rival}"
    if verdict.better and not verdict.remark_only:
        return "fits, but can be bettered"
    if verdict.best_refinement and not verdict.remark_only:
        return "fits, but its ties allow less restrictive rankings"
    return "fits"


def _proof(verdict: GrammarVerdict) -> str:
    """What was proved of a claim's strata, in plain words."""
    fits = f"refinement of it fits {_data(verdict)}"
    if verdict.share != 1:
        return f"{'not every' if verdict.refinement else 'no'} {fits}"
    proof = f"every {fits}" + " without noise" * bool(verdict.noise)
    beaten = verdict.better or verdict.best_refinement
    if beaten or verdict.remark_only or "better" in verdict.unproved:
        return proof
    gain = _GAINS[verdict.criteria.objective]
    if verdict.fewest_ties:
        gain = f"more observed forms that win alone, or as many and {gain}"
    return f"{proof}, and no ranking that fits has {gain}"


def _failures(verdict: Verdict, caption: str) -> Blocks:
    return _first_rows(["Pair", "Why"], [[f.pair, f.reason] for f in verdict.failures], caption)


@describe.register
def _(verdict: GrammarVerdict) -> Blocks:
    yield Facts(_facts(verdict))
    yield from _failures(verdict, "Pairs that fail")
    rates = sorted(verdict.rates, key=lambda rate: rate.rate - rate.observed)
    rows = [[rate.winner, f"{rate.observed:.1%}", f"{rate.rate:.1%}"] for rate in rates]
    yield from _first_rows(
        ["Winner", "Observed", "Rate"], rows, "Rates of the winners, worst first"
    )
    if verdict.too_rare_at_best:
        best = "values found" if verdict.noise else "weights"
        yield f"Even the best {best} make {_some(verdict.too_rare_at_best)} about as rare."
    if verdict.inconsistency:
        yield from inconsistency_blocks(verdict.inconsistency)
    if verdict.solution and verdict.solution.refuted:
        yield from call_view(verdict.solution, "describe")
    elif verdict.least_weights and verdict.least_weights.as_weights() is not None:
        yield weights_table(verdict.least_weights, "The least weights that fit:")
    if verdict.refinement:
        yield strata_table(verdict.refinement, "A refinement that fits:")
    yield from _rivals(verdict)
    yield from _dominations(verdict, True, f"Dominations that {_data(verdict)} force")
    yield from _dominations(verdict, False, f"Dominations that {_data(verdict)} do not force")
    if verdict.arguments and not verdict.arguments.consistent:
        yield from _basis_faults(verdict.arguments)
    if verdict.unproved and not verdict.stopped:
        limit = option("time_limit")
        yield f"What is marked unproved needs a longer search; allow one with {limit}."
    yield from _terms([verdict])


def _terms(verdicts: Sequence[GrammarVerdict]) -> Blocks:
    """Define the terms that verdicts on rankings use."""
    ranked = [verdict for verdict in verdicts if verdict.ranking]
    terms = (
        "A refinement is one way to break a ranking's ties. μ_PT counts the pairs of a "
        "faithfulness constraint above a markedness constraint; fewer tends to be more restrictive."
    )
    if any(verdict.least_specific for verdict in ranked):
        terms += " The specific count also charges general faithfulness for its specific versions."
    if any(verdict.overgenerated for verdict in ranked):
        terms += (
            " Overgenerated forms surface under the claim, but not under a more "
            "restrictive ranking that fits."
        )
    if ranked:
        yield terms


def _rivals(verdict: GrammarVerdict) -> Blocks:
    """The rankings that the claim is compared with."""
    if rival := verdict.better or verdict.best_refinement:
        caption = "A ranking that fits"
        if verdict.share == 1:
            if verdict.remark_only:
                yield f"Restrictiveness is only a remark here, as {verdict.remark_only}."
            if verdict.best_refinement:
                caption = "Its own ties, broken more restrictively"
            elif not verdict.remark_only:
                caption = "A better ranking"
        counts = f"μ_PT {rival.mu}"
        if (specific := verdict.specific_count(rival)) is not None:
            counts = f"specific count {specific} and {counts}"
        yield strata_table(rival, f"{caption}, with {counts}:")
    if verdict.witness and not (rival and verdict.criteria.objective == "language"):
        yield strata_table(verdict.witness, "A ranking that fits without the overgenerated forms:")


def _facts(verdict: GrammarVerdict) -> FactPairs:
    ranking = verdict.ranking
    yield "Claim", verdict.claim
    yield "Verdict", _outcome(verdict)
    if ranking:
        yield "Proved", _proof(verdict)
    if verdict.weights_theory:
        yield "Framework", verdict.weights_theory.title
    yield "Pairs that fail", f"{len(verdict.failures):,} of {verdict.pairs:,}"
    if verdict.failures and verdict.forms is not None:
        yield "Wrong forms", f"{verdict.wrong_forms:,} of {verdict.forms:,}"
    if verdict.rates:
        short = sum(rate.falls_short(verdict.criteria.tolerance) for rate in verdict.rates)
        trials = f", {TRIALS:,} trials" * verdict.grammar.is_estimated
        setting = f" (noise {verdict.noise:g}{trials})" if verdict.noise else ""
        yield "Winners too rare", f"{short:,} of {len(verdict.rates):,}{setting}"
    elif verdict.grammar.as_values() is not None:
        yield "Ranking values", f"read as an order; {option('noise', 2)} tries Stochastic OT"
    yield from _likelihood(verdict)
    if not ranking:
        return
    yield "Refinements that fit", _share(verdict)
    if verdict.least_specific:
        yield "Specific count", verdict.specific
        yield "Least specific count", _least(verdict.least_specific)
    tied = f"; its worst refinement has {verdict.worst_mu}" * (verdict.worst_mu != verdict.mu)
    yield "μ_PT", f"{verdict.mu}{tied}"
    if verdict.least_mu:
        yield "Least μ_PT", _least(verdict.least_mu)
    if verdict.admitted is not None:
        yield "Surface forms", len(verdict.admitted)
        yield "Overgenerated", _overgenerated(verdict)
    if "better" in verdict.unproved:
        yield "Better ranking", "none found (unproved)"
    yield "Faithfulness", faithfulness_text(ranking.constraints)
    if verdict.forced is not None:
        forced, unforced = (
            sum(map(int.bit_count, verdict.dominations(kind).values())) for kind in (True, False)
        )
        yield "Dominations", f"{forced:,} forced by {_data(verdict)}, {unforced:,} not"
    if verdict.arguments:
        relation = "equivalent to" if verdict.arguments.consistent else "differ from"
        yield "Ranking arguments", f"{relation} {_data(verdict)}"


def _likelihood(verdict: GrammarVerdict) -> FactPairs:
    own, best = verdict.log_likelihood, verdict.best_log_likelihood
    if own is None or not verdict.rates:  # Without rates, it only repeats the verdict.
        return
    yield "Log-likelihood", f"{own:z.6f}" if own > -inf else "-inf (an observed form has no chance)"
    if best is not None and best > -inf:
        proof = "proved" if verdict.best_is_proved else "the best found"
        yield "Best log-likelihood", f"{best:z.6f} ({proof})"
        yield "Below the best by", f"{best - own:z.6f}"


def _share(verdict: GrammarVerdict | BasisVerdict) -> str:
    if verdict.share is None:
        return "some but not all (the share is unproved)"
    if verdict.share.denominator == 1:
        return "all" if verdict.share else "none"
    return volume_text(verdict.share)


def _least(optimum: Optimum) -> str:
    if optimum.cost.value == optimum.bound.value:
        return f"{optimum.bound.value} (proved)"
    return f"from {optimum.bound.value} to {optimum.cost.value} (unproved)"


def _overgenerated(verdict: GrammarVerdict) -> str:
    if "overgenerated" in verdict.unproved and not verdict.overgenerated:
        return "none found (unproved)"
    forms = _some(verdict.overgenerated, _FORMS_SHOWN)
    admitted, surplus = verdict.admitted, verdict.overgeneration
    if admitted and surplus.witness and not surplus.subset:
        others = [form for form in surplus.witness.forms if form not in admitted]
        return f"{forms} (the ranking without them has fewer forms, but admits {_some(others)})"
    return forms


def _dominations(verdict: GrammarVerdict, forced: bool, caption: str) -> Blocks:
    alike: dict[int, list[int]] = {}
    for above, below in verdict.dominations(forced).items():
        alike.setdefault(below, []).append(above)
    names_of = verdict.grammar.constraints.names_of
    rows = [
        [_some(names_of(mask_of(above)), 4), _some(names_of(below), 4)]
        for below, above in alike.items()
    ]
    return _first_rows(["Each of", "Outranks"], rows, caption)


@describe.register
def _(verdict: NoRankingVerdict) -> Blocks:
    yield Facts([("Claim", f"no ranking fits ({verdict.claim})"), ("Verdict", _outcome(verdict))])
    if verdict.inconsistency:
        yield from inconsistency_blocks(verdict.inconsistency)
    if verdict.better:
        yield strata_table(verdict.better, "A ranking that fits:")


@describe.register
def _(verdict: CountVerdict) -> Blocks:
    yield Facts([("Claim", verdict.claim), ("Verdict", _outcome(verdict))])
    rows = [[what.capitalize(), n, verdict.actual[what]] for what, n in verdict.claimed.items()]
    yield Table(["", "Claimed", "Counted"], rows)


@describe.register
def _(verdict: BasisVerdict) -> Blocks:
    if verdict.partial:
        yield from _partial_ranking(verdict)
        return
    relation = "equivalent" if verdict.consistent else "not equivalent"
    outcome = f"{_outcome(verdict)}: as a basis, it is {relation} to {_data(verdict)}"
    yield Facts([("Claim", verdict.claim), ("Verdict", outcome), ("Rows", len(verdict.ercs))])
    yield from _basis_faults(verdict)
    yield from _readings(verdict.redundant, "Claimed rows that the others entail")


def _partial_ranking(verdict: BasisVerdict) -> Blocks:
    share = {"Completions that fit": _share(verdict)}
    yield Facts({"Claim": verdict.claim, "Verdict": _outcome(verdict), **share})
    yield "A completion is a ranking of all the constraints that agrees with the claim."
    missing = "What is missing" if verdict.is_only_repair else "What is missing, under one analysis"
    yield from _readings(verdict.missing, missing, "Add")
    yield from _failures(verdict, "Winner ~ loser pairs that some completion gets wrong")
    if clash := verdict.conflict or verdict.contradiction:
        caption = f"No ranking fits {_data(verdict)}, as these conflict" if verdict.conflict else ""
        rows = [[origin] for origin in clash.origins]
        yield from _first_rows(["Pair or ranking"], rows, caption or "These cannot all hold")
    if verdict.completion and verdict.failures:
        yield strata_table(verdict.completion, "A completion that fits, with ties broken any way:")
    yield from _readings(
        verdict.unsupported, f"Claimed, but not forced by {_data(verdict)}", "Ranking"
    )
    if verdict.equivalent and verdict.consistent:
        yield f"The claim says exactly what {_data(verdict)} force."


def _basis_faults(verdict: BasisVerdict) -> Blocks:
    yield from _readings(verdict.unsupported, f"Claimed rows that {_data(verdict)} do not entail")
    yield from _failures(verdict, "Pairs that the claimed rows miss")
    if verdict.counterexample:
        fits = f"{_data(verdict)} but not the first such row"
        if not verdict.unsupported:
            fits = "the claimed rows but not the first such pair"
        yield strata_table(verdict.counterexample, f"A ranking that fits {fits}:")


def _readings(ercs: ERCSet, caption: str, title: str = "Row") -> Blocks:
    return _first_rows([title], [[in_words(row, ercs.constraints)] for row in ercs], caption)


@describe.register
def _(comparison: Comparison) -> Blocks:
    cells = [_cells(verdict) for verdict in comparison.verdicts]
    header = [title for title in _COLUMNS if any(title in row for row in cells)]
    yield Table(header, [[row.get(title, "") for title in header] for row in cells], labels=2)
    grammars = [v for v in comparison.verdicts if isinstance(v, GrammarVerdict)]
    if ranking := next((v.ranking for v in grammars if v.ranking), None):
        yield Facts({"Faithfulness": faithfulness_text(ranking.constraints)})
    if found := next((v.inconsistency for v in grammars if v.inconsistency), None):
        yield from inconsistency_blocks(found)
    yield from _terms(grammars)


def _cells(verdict: Verdict) -> dict[str, object]:
    """A claim's row in a comparison, by column title."""
    cells: dict[str, object] = {"Claim": verdict.claim, "Verdict": _outcome(verdict)}
    if isinstance(verdict, CountVerdict):
        cells["Counted"] = ", ".join(f"{what} {n}" for what, n in verdict.actual.items())
    if isinstance(verdict, BasisVerdict) and verdict.partial:
        cells |= {"Failing pairs": len(verdict.failures), "Completions that fit": _share(verdict)}
    if not isinstance(verdict, GrammarVerdict):
        return cells
    cells |= _facts(verdict)
    cells["Failing pairs"] = len(verdict.failures)
    if verdict.forms is not None:
        cells["Wrong forms"] = verdict.wrong_forms
    if verdict.rates:
        cells["Lowest rate"] = f"{min(rate.rate for rate in verdict.rates):.1%}"
    if verdict.ranking:
        cells["μ_PT"], cells["Worst μ_PT"] = verdict.mu, verdict.worst_mu
    if verdict.admitted is not None:
        mark = " (unproved)" * ("overgenerated" in verdict.unproved)
        cells["Overgenerated"] = f"{len(verdict.overgenerated)}{mark}"
    return cells
