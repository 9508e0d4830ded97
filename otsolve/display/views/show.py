"""The data as tableaux, evaluated by a grammar if there is one."""

from collections.abc import Iterator

from otsolve.api.harmonic import HarmonicSolution
from otsolve.api.show import ShowResult
from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Tableau
from otsolve.display.blocks import Block, describe
from otsolve.display.tableaux import erc_table, tableau_table
from otsolve.display.views.harmonic import conflict_blocks
from otsolve.display.views.inconsistency import inconsistency_blocks
from otsolve.logic.repairs import DiagnosedResult


@describe.register
def _(result: ShowResult) -> Iterator[Block]:
    data, grammar, ranking = result.data, result.grammar, result.ranking
    if isinstance(solution := result.solution, HarmonicSolution) and solution.proof:
        yield from conflict_blocks(solution.proof)
    elif isinstance(solution, DiagnosedResult) and solution.inconsistency:
        yield from inconsistency_blocks(solution.inconsistency)
    elif isinstance(data, ERCSet):
        yield erc_table(data, ranking, result.brief)
    else:
        is_strict = grammar and grammar.is_categorical
        for tableau in data:
            yield tableau_table(tableau, data.constraints, grammar, result.brief)
            if ranking and is_strict and _depends_on_ties(tableau, ranking):
                yield f"The winner of {tableau.input} changes if the ties are broken another way."


def _depends_on_ties(tableau: Tableau, ranking: Ranking) -> bool:
    return bool(ranking.failures(tableau.ercs(tableau.optimal(ranking.order)[0])))
