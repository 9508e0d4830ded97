"""The data as tableaux, under a ranking if there is one."""

from collections.abc import Iterator

from otsolve.api.show import Exhibit
from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Tableau
from otsolve.display.blocks import Block, describe
from otsolve.display.tableaux import erc_table, tableau_table
from otsolve.display.views.data import conflict_table


@describe.register
def _(exhibit: Exhibit) -> Iterator[Block]:
    data, ranking = exhibit.data, exhibit.ranking
    if exhibit.conflict:
        yield conflict_table(exhibit.conflict)
    elif isinstance(data, ERCSet):
        yield erc_table(data, ranking, exhibit.brief)
    else:
        for tableau in data:
            yield tableau_table(tableau, data.constraints, ranking, exhibit.brief)
            if ranking and _hangs_on_a_tie(tableau, ranking):
                yield f"The winner of {tableau.input} changes if the ties are broken another way."


def _hangs_on_a_tie(tableau: Tableau, ranking: Ranking) -> bool:
    return bool(ranking.failures(tableau.ercs(tableau.optimal(ranking.order)[0])))
