"""The data as tableaux, evaluated by a grammar if there is one."""

from otsolve.core.ercs import ERCSet
from otsolve.display.blocks import Blocks, Facts, describe
from otsolve.display.render import call_view
from otsolve.display.tableau_blocks import Layout, erc_table, tableau_table
from otsolve.verification.refinements import depends_on_ties
from otsolve.verification.shown_tableaux import ShowResult


@describe.register
def _(result: ShowResult) -> Blocks:
    data, ranking = result.data, result.ranking
    layout = Layout(
        result.columns, result.dominations, result.combination, result.letters, result.small_caps
    )
    if result.written:
        yield Facts({"Wrote": result.written})
    elif result.solution and result.solution.refuted:
        yield from call_view(result.solution, "describe")
    elif isinstance(data, ERCSet):
        yield erc_table(data, result.arrangement or ranking, result.brief, layout)
    else:
        grammar = result.arrangement or result.grammar
        is_strict = result.grammar and result.grammar.is_categorical
        for position, tableau in enumerate(data):
            losers = result.rows.get(position)
            yield tableau_table(tableau, data.constraints, grammar, result.brief, layout, losers)
            if ranking and is_strict and depends_on_ties(tableau, ranking):
                yield f"The winner of {tableau.input} changes if the ties are broken another way."
    if result.remark:
        yield f"{result.remark}."
