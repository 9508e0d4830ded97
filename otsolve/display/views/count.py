"""The summary of ``count``."""

from collections.abc import Iterator
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal

from otsolve.api.count import Count
from otsolve.core.options import option
from otsolve.display.blocks import Block, Facts, describe
from otsolve.display.views.data import conflict_table, volume_text

_THREE_DIGITS = Context(prec=3, Emin=MIN_EMIN, Emax=MAX_EMAX)


def _from_log(log: float) -> str:
    return f"{_THREE_DIGITS.exp(Decimal(log)):g}"


@describe.register
def _(result: Count) -> Iterator[Block]:
    facts: list[tuple[str, object]] = []
    volume = "Conditional r-volume" if result.conditional else "r-volume"
    if estimate := result.estimate:
        facts.append(("Rankings", f"about {_from_log(estimate.log)}"))
        facts.append(("95% interval", f"{_from_log(estimate.low)} to {_from_log(estimate.high)}"))
    elif result.bounds:
        low, high = (_THREE_DIGITS.create_decimal(bound) for bound in result.bounds)
        facts.append(("Rankings", f"between about {low:g} and {high:g}"))
    else:
        facts.append(("Rankings", result.rankings))
    if result.out_of is not None:
        given = " that satisfy the given rankings" if result.conditional else ""
        facts.append(("Out of", f"{result.out_of}{given}"))
    if result.log_volume is not None:
        facts.append((volume, f"about {_from_log(result.log_volume)}"))
    elif result.volume is not None:
        facts.append((volume, volume_text(result.volume)))
    if result.checked:
        facts.append(("Checked", "the recursive and SAT counts agree"))
    if result.example:
        facts.append(("For example", result.example))
    yield Facts(facts)
    if result.conflict:
        yield conflict_table(result.conflict)
    if result.bounds and result.method != "approximate":
        yield f"Try {option('approximate', True)} for an estimate."
