"""The summary of ``sample``."""

from otsolve.core.rankings import quoted
from otsolve.counting.samples import Sample
from otsolve.display.blocks import Blocks, Table, describe
from otsolve.display.views.data import conflict_table


@describe.register
def _(result: Sample) -> Blocks:
    if result.conflict:
        yield conflict_table(result.conflict)
    elif result.method == "exact":
        fitting = "ranking that fits" if result.population == 1 else "rankings that fit"
        yield f"Exactly uniform draws from the {result.population} {fitting}."
    elif result.method == "walk":
        yield (
            f"Draws by random walk, which only tends to uniform: {result.burn_in:,} steps of "
            f"burn-in, and {result.steps:,} between rankings."
        )
    if result.rankings:
        texts = {name: quoted(name) for name in result.rankings[0]}
        rows = [[" >> ".join(map(texts.__getitem__, ranking))] for ranking in result.rankings]
        yield Table(["Ranking"], rows)
