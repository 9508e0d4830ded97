"""Display the result of ``online``: the inventories learned, and each failure."""

from collections.abc import Sequence

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import Ranking
from otsolve.display.blocks import Blocks, FactPairs, Facts, Heading, describe
from otsolve.display.views.data import comparative_tableau, the_rest
from otsolve.display.views.features import conditions_text
from otsolve.display.views.learn import value_texts
from otsolve.display.views.wording import faithfulness_text
from otsolve.learning.online_model.correctness import OnlineResult
from otsolve.learning.online_model.phonotactics import InventoryResult

_FAILURES_SHOWN = 5
_ROWS_SHOWN = 30


@describe.register
def _(result: OnlineResult) -> Blocks:
    yield Facts(_summary(result))
    missed = result.failures + result.undecided
    for number, outcome in enumerate(missed[:_FAILURES_SHOWN], 1):
        kind = "Undecided" if outcome.verdict == "undecided" else "Failure"
        yield Heading(f"{kind} {number}" + ", in one factor" * (result.factors > 1))
        yield from _outcome(outcome)
    yield from the_rest(missed, _FAILURES_SHOWN)
    yield (
        "An inventory is the set of forms that some ranking lets surface. It is learned if the "
        "model comes to admit just those. A vector is a ranking value for each constraint."
    )


def _summary(result: OnlineResult) -> FactPairs:
    yield "Inventories", f"{result.inventories:,}"
    if result.runs is None:
        how = f"under every order of the data ({result.vectors:,} vectors visited)"
    else:
        how = f"in {result.runs} of {result.runs} random runs (seed {result.seed})"
    yield "Learned", f"{'at least ' * bool(result.stopped)}{result.learned:,}, {how}"
    yield "Initial vector", _vector(list(result.initial), list(result.initial.values()))
    if result.search is not None:
        yield "Search", _search(result)
    yield "Rule", result.rule
    yield "Losers", "all rows" if result.losers == "all" else "rows with none to spare, min(A_x)"
    yield "Faithfulness", faithfulness_text(result.constraints)
    if result.features:
        yield "Conditions (124)", conditions_text(result.features.conditions)
    if result.factors > 1:
        yield "Factors", f"{result.factors}, each taken by itself"


def _search(result: OnlineResult) -> str:
    span = f"restrictive vectors with values 0 to {result.search}"
    if result.stopped:
        return f"stopped after {result.tried:,} {span}"
    if result.failures:
        return f"tried {result.tried:,} {span}; none is correct, though one beyond may be"
    return f"found after {result.tried:,} {span}" if result.tried else "not needed"


def _vector(names: Sequence[str], values: Sequence[float]) -> str:
    strata = Ranking.from_values(values, Constraints(names)).strata
    levels = value_texts(sorted(set(values), reverse=True))
    return "; ".join(f"{', '.join(s)} = {level}" for s, level in zip(strata, levels, strict=True))


def _outcome(outcome: InventoryResult) -> Blocks:
    target = ("Target", ", ".join(outcome.target))
    if outcome.verdict == "unfaithful":
        yield Facts([target, ("Cause", "no ranking maps all these forms to themselves")])
        return
    language = "Also admits", ", ".join(outcome.extra)
    if outcome.verdict == "undecided":
        language = "Admits", ", ".join(outcome.reached) or "nothing"
    yield Facts([target, language, ("At", _vector(outcome.constraints, outcome.vector))])
    if outcome.sequence:
        rows = ERCSet(outcome.sequence[:_ROWS_SHOWN], outcome.constraints)
        yield comparative_tableau(rows, "A shortest sequence of rows that leads there:")
        yield from the_rest(outcome.sequence, _ROWS_SHOWN)
    elif outcome.sequence is not None:
        yield "That is the initial vector, before any row."
