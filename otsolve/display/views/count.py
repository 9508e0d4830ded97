"""The summary of ``count``."""

from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal

from otsolve.counting.counts import Count
from otsolve.display.blocks import Blocks, FactPairs, Facts, Table, describe
from otsolve.display.views.data import ANALYSES_SHOWN, conflict_table, difference_blocks, first_rows
from otsolve.display.views.wording import analyses_text, rankings_text, share_text, volume_text

_THREE_DIGITS = Context(prec=3, Emin=MIN_EMIN, Emax=MAX_EMAX)


def _from_log(log: float) -> str:
    return f"{_THREE_DIGITS.exp(Decimal(log)):g}"


@describe.register
def _(result: Count) -> Blocks:
    yield Facts(_facts(result))
    if result.conflict:
        yield conflict_table(result.conflict)
    if len(shares := result.by_analysis) > 1:
        rows = [
            [number, rankings_text(each.rankings), share_text(each.share)]
            for number, each in enumerate(shares, 1)
        ]
        yield from first_rows(Table(["Analysis", "Rankings", "Share"], rows), ANALYSES_SHOWN)
        yield from difference_blocks([each.parses for each in shares])


def _facts(result: Count) -> FactPairs:
    if estimate := result.estimate:
        yield "Rankings", f"about {_from_log(estimate.log)}"
        yield "95% interval", f"{_from_log(estimate.low)} to {_from_log(estimate.high)}"
    elif result.bounds:
        low, high = (_THREE_DIGITS.create_decimal(bound) for bound in result.bounds)
        yield "Rankings", f"between about {low:g} and {high:g}"
    else:
        yield "Rankings", result.rankings
    if result.out_of is not None:
        yield "Out of", f"{result.out_of}{' that satisfy the given rankings' * result.conditional}"
    volume = "Conditional r-volume" if result.conditional else "r-volume"
    meaning = f"the share of {'those' if result.conditional else 'all'} rankings that fit"
    if result.log_volume is not None:
        yield volume, f"about {_from_log(result.log_volume)}, {meaning}"
    elif result.volume is not None:
        yield volume, f"{volume_text(result.volume)}, {meaning}"
    if analyses := analyses_text(result.analyses, result.stopped) or len(result.by_analysis):
        yield "Analyses", analyses
    if result.checked:
        yield "Checked", "the recursive and SAT counts agree"
    yield "For example", result.example
