"""Verdicts on claims, one by one and side by side."""

from collections.abc import Iterator, Sequence
from itertools import islice

from otsolve.api.verify import Comparison
from otsolve.core.bits import mask_of
from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import Ranking
from otsolve.display.blocks import Block, Facts, Table, describe
from otsolve.display.views.data import strata_table, volume_text
from otsolve.display.views.inconsistency import inconsistency_blocks
from otsolve.logic.wording import reading
from otsolve.verification.noise import TRIALS
from otsolve.verification.rankings import RankingVerdict
from otsolve.verification.statements import BasisVerdict, CountVerdict, NoRankingVerdict, Verdict

_ROWS_SHOWN = 12
_NAMES_SHOWN = 8
_FORMS_SHOWN = 40
_COLUMNS = (
    *("Claim", "Verdict", "Failing pairs", "Refinements that fit", "Lowest rate"),
    *("μ_PT", "Worst μ_PT", "Least μ_PT", "Overgenerated", "Counted"),
)


def _some(names: Sequence[str], shown: int = _NAMES_SHOWN) -> str:
    if len(names) > shown + 1:
        return f"{', '.join(names[:shown])} and {len(names) - shown:,} more"
    return ", ".join(names) or "none"


def _first_rows(header: list[str], rows: Sequence[Sequence[object]], caption: str) -> Table:
    if len(rows) > _ROWS_SHOWN:
        caption += f" (the first {_ROWS_SHOWN} of {len(rows):,} rows; the JSON has all)"
    return Table(header, rows[:_ROWS_SHOWN], labels=len(header), caption=f"{caption}:")


def _outcome(verdict: Verdict) -> str:
    if not isinstance(verdict, RankingVerdict):
        return "right" if verdict.consistent else "wrong"
    if verdict.consistent:
        return "fits, but can be bettered" if verdict.better else "fits"
    if verdict.share == 1:
        return "fails under noise"
    return "fails in some refinements" if verdict.refinement else "fails"


def _failures(verdict: Verdict, caption: str) -> Iterator[Block]:
    if verdict.failures:
        rows = [[failure.pair, failure.reason] for failure in verdict.failures]
        yield _first_rows(["Pair", "Why"], rows, caption)


@describe.register
def _(verdict: RankingVerdict) -> Iterator[Block]:
    yield Facts(list(_facts(verdict)))
    yield from _failures(verdict, "Pairs that fail")
    if verdict.rates:
        rates = sorted(verdict.rates, key=lambda rate: rate.rate - rate.observed)
        rows = [[rate.winner, f"{rate.observed:.1%}", f"{rate.rate:.1%}"] for rate in rates]
        yield _first_rows(["Winner", "Observed", "Rate"], rows, "Rates under noise, worst first")
    if verdict.inconsistency:
        yield from inconsistency_blocks(verdict.inconsistency)
    if verdict.refinement:
        yield _ranking(verdict.refinement, "A refinement that fits")
    if better := verdict.better:
        caption = "A better ranking" if verdict.consistent else "A ranking that fits"
        yield _ranking(better, f"{caption}, with μ_PT {better.mu}")
    if verdict.witness and verdict.witness != better:
        yield _ranking(verdict.witness, "A ranking that fits without the overgenerated forms")
    yield from _dominations(verdict, True, "Dominations that the data force")
    yield from _dominations(verdict, False, "Dominations that the data do not force")
    if verdict.arguments and not verdict.arguments.consistent:
        yield from _basis_faults(verdict.arguments)
    if verdict.unproved and not verdict.stopped:
        yield "What is marked unproved needs a longer search; allow one with --time-limit."


def _ranking(ranking: Ranking, caption: str) -> Table:
    return strata_table(ranking, f"{caption}:")


def _facts(verdict: RankingVerdict) -> Iterator[tuple[str, object]]:
    constraints, found = verdict.ranking.constraints, verdict.restrictiveness
    yield "Claim", verdict.claim
    yield "Verdict", _outcome(verdict)
    yield "Pairs that fail", f"{len(verdict.failures):,} of {verdict.pairs:,}"
    yield "Refinements that fit", _share(verdict)
    if verdict.noise:
        short = sum(rate.falls_short(verdict.standard.tolerance) for rate in verdict.rates)
        setting = f"(noise {verdict.noise:g}, {TRIALS:,} trials)"
        yield "Winners too rare", f"{short:,} of {len(verdict.rates):,} {setting}"
    elif verdict.values:
        yield "Ranking values", "read as an order; --noise evaluates them as Stochastic OT"
    tied = f"; its worst refinement has {verdict.worst_mu}" * (verdict.worst_mu != verdict.mu)
    yield "μ_PT", f"{verdict.mu}{tied}"
    if found:
        yield "Least μ_PT", _least(verdict)
    if found and found.admitted is not None:
        yield "Surface forms", len(found.admitted)
        yield "Overgenerated", _overgenerated(verdict)
    if "better" in verdict.unproved:
        yield "Better ranking", "none found (unproved)"
    yield "Faithfulness", _some(constraints.names_of(constraints.faithfulness), _FORMS_SHOWN)
    if verdict.forced is not None:
        forced, unforced = (_pairs(verdict, kind) for kind in (True, False))
        yield "Dominations", f"{forced:,} forced by the data, {unforced:,} not"
    if verdict.arguments:
        same = verdict.arguments.consistent
        yield "Ranking arguments", "equivalent to the data" if same else "differ from the data"


def _share(verdict: RankingVerdict) -> str:
    if verdict.share is None:
        return "some but not all (the share is unproved)"
    if verdict.share.denominator == 1:
        return "all" if verdict.share else "none"
    return volume_text(verdict.share)


def _least(verdict: RankingVerdict) -> str:
    if verdict.best_mu == verdict.lower_bound:
        return f"{verdict.best_mu} (proved)"
    return f"from {verdict.lower_bound} to {verdict.best_mu} (unproved)"


def _overgenerated(verdict: RankingVerdict) -> str:
    if "overgenerated" in verdict.unproved and not verdict.overgenerated:
        return "none found (unproved)"
    forms = _some(verdict.overgenerated, _FORMS_SHOWN)
    found = verdict.restrictiveness
    if found and found.admitted and found.surplus.witness and not found.surplus.subset:
        others = [form for form in found.surplus.witness.forms if form not in found.admitted]
        return f"{forms} (the witness has fewer forms, but admits {_some(others)})"
    return forms


def _pairs(verdict: RankingVerdict, forced: bool) -> int:
    return sum(below.bit_count() for below in verdict.dominations(forced).values())


def _dominations(verdict: RankingVerdict, forced: bool, caption: str) -> Iterator[Block]:
    alike: dict[int, list[int]] = {}
    for above, below in verdict.dominations(forced).items():
        alike.setdefault(below, []).append(above)
    names_of = verdict.ranking.constraints.names_of
    rows = [
        [_some(names_of(mask_of(above)), 4), _some(names_of(below), 4)]
        for below, above in islice(alike.items(), _ROWS_SHOWN)
    ]
    if len(alike) > _ROWS_SHOWN:
        rows.append([f"and {len(alike) - _ROWS_SHOWN:,} more rows", ""])
    if rows:
        yield Table(["Each of", "Outranks"], rows, labels=2, caption=f"{caption}:")


@describe.register
def _(verdict: NoRankingVerdict) -> Iterator[Block]:
    yield Facts([("Claim", f"no ranking fits ({verdict.claim})"), ("Verdict", _outcome(verdict))])
    if verdict.inconsistency:
        yield from inconsistency_blocks(verdict.inconsistency)
    if verdict.better:
        yield _ranking(verdict.better, "A ranking that fits")


@describe.register
def _(verdict: CountVerdict) -> Iterator[Block]:
    yield Facts([("Claim", verdict.claim), ("Verdict", _outcome(verdict))])
    rows = [[what.capitalize(), n, verdict.actual[what]] for what, n in verdict.claimed.items()]
    yield Table(["", "Claimed", "Counted"], rows)


@describe.register
def _(verdict: BasisVerdict) -> Iterator[Block]:
    relation = "equivalent" if verdict.consistent else "not equivalent"
    outcome = f"{_outcome(verdict)}: as a basis, it is {relation} to the data"
    yield Facts([("Claim", verdict.claim), ("Verdict", outcome), ("Rows", len(verdict.ercs))])
    yield from _basis_faults(verdict)
    yield from _readings(verdict.redundant, "Claimed rows that the others entail")


def _basis_faults(verdict: BasisVerdict) -> Iterator[Block]:
    yield from _readings(verdict.unsupported, "Claimed rows that the data do not entail")
    yield from _failures(verdict, "Pairs that the claimed rows miss")
    if verdict.counterexample:
        fits = "the data but not the first such row"
        if not verdict.unsupported:
            fits = "the claimed rows but not the first such pair"
        yield _ranking(verdict.counterexample, f"A ranking that fits {fits}")


def _readings(ercs: ERCSet, caption: str) -> Iterator[Block]:
    if ercs:
        yield _first_rows(["Row"], [[reading(row, ercs.constraints)] for row in ercs], caption)


@describe.register
def _(comparison: Comparison) -> Iterator[Block]:
    rankings = [v for v in comparison.verdicts if isinstance(v, RankingVerdict)]
    cells = [_cells(verdict) for verdict in comparison.verdicts]
    header = [title for title in _COLUMNS if any(title in row for row in cells)]
    yield Table(header, [[row.get(title, "") for title in header] for row in cells], labels=2)
    if rankings:
        constraints = rankings[0].ranking.constraints
        names = constraints.names_of(constraints.faithfulness)
        yield Facts([("Faithfulness", _some(names, _FORMS_SHOWN))])
    if found := next((v.inconsistency for v in rankings if v.inconsistency), None):
        yield from inconsistency_blocks(found)


def _cells(verdict: Verdict) -> dict[str, object]:
    cells: dict[str, object] = {"Claim": verdict.claim, "Verdict": _outcome(verdict)}
    if isinstance(verdict, CountVerdict):
        cells["Counted"] = ", ".join(f"{what} {n}" for what, n in verdict.actual.items())
    if not isinstance(verdict, RankingVerdict):
        return cells
    cells["Failing pairs"], cells["Refinements that fit"] = len(verdict.failures), _share(verdict)
    cells["μ_PT"], cells["Worst μ_PT"] = verdict.mu, verdict.worst_mu
    if verdict.rates:
        cells["Lowest rate"] = f"{min(rate.rate for rate in verdict.rates):.1%}"
    if found := verdict.restrictiveness:
        cells["Least μ_PT"] = _least(verdict)
        if found.admitted is not None:
            mark = " (unproved)" * ("overgenerated" in verdict.unproved)
            cells["Overgenerated"] = f"{len(verdict.overgenerated)}{mark}"
    return cells
