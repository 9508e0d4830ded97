"""The view of ``gen``: a tableau of contenders for each input."""

from otsolve.core.candidates import ALL
from otsolve.core.tableaux import Tableau
from otsolve.display.blocks import Aside, Blocks, Facts, describe
from otsolve.display.tableau_blocks import tableau_table
from otsolve.systems.contenders import Contenders
from otsolve.utils.options import option

_TABLEAUX_SHOWN = 200
_TIES_SHOWN = 3
_COMPLETE = {
    "ot": "Every candidate that some ranking lets win has the violations of one of these rows.",
    "hg": "Every candidate that some weights let win has the violations of one of these rows.",
    ALL: "These are all the candidates.",
}


@describe.register
def _(found: Contenders) -> Blocks:
    if found.path is not None:
        yield Facts({"Wrote": found.path})
        return
    for tableau in found.tableaux.tableaux[:_TABLEAUX_SHOWN]:
        merged = _merged(tableau, found.groups(tableau), tableau.input in found.tableaux.unlisted)
        yield tableau_table(merged, found.constraints)
    yield Aside(_COMPLETE[found.framework])
    if (others := len(found.tableaux) - _TABLEAUX_SHOWN) > 0:
        yield f"The other {others:,} inputs are in the JSON, and {option('output')} saves them all."


def _merged(tableau: Tableau, groups: tuple[tuple[int, ...], ...], has_more: bool) -> Tableau:
    """The tableau with a row for each group, labelled with its first few outputs."""
    labels, frequencies = [], []
    for group in groups:
        rows = sorted(group, key=lambda row: -tableau.frequencies[row])
        label = " = ".join(tableau.candidates[row] or "∅" for row in rows[:_TIES_SHOWN])
        count = f" = … ({'at least ' * has_more}{len(rows):,} outputs)"
        labels.append(label + count * (len(rows) > _TIES_SHOWN))
        frequencies.append(tableau.frequencies[rows[0]])
    violations = tableau.violations[[group[0] for group in groups]]
    return Tableau(tableau.input, labels, violations, frequencies)
