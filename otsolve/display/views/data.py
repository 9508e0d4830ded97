"""How tableaux, ERC sets and rankings print, and the tables that other views share."""

from collections.abc import Sequence, Sized
from dataclasses import replace
from typing import Any

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Tableau, Tableaux
from otsolve.display.blocks import Block, Blocks, Table, describe
from otsolve.display.table_sizes import column_groups
from otsolve.display.tableau_blocks import erc_table, tableau_table
from otsolve.logic.analyses import Parse, disputed
from otsolve.logic.overt_conflicts import OvertConflict

ANALYSES_SHOWN = 8

_LANGUAGES_ABREAST = 5
_MOST_INPUTS = 40
_DISPUTED_FORMS_SHOWN = 10


def comparative_tableau(ercs: ERCSet, caption: str = "", *, every_column: bool = False) -> Table:
    """The rows under their own labels, by default without the columns that are all e."""
    return replace(erc_table(ercs, brief=not every_column), caption=caption, ruled=False, tied=())


def numbered_tableau(ercs: ERCSet) -> Table:
    """A comparative tableau whose rows are labelled 1, 2 and so on."""
    numbered = (replace(row, origin=str(number)) for number, row in enumerate(ercs, 1))
    return comparative_tableau(ercs.with_rows(numbered))


def the_rest(items: Sized, shown: int) -> list[Block]:
    """A sentence on where to find the items past those shown, if there are any."""
    return [f"The other {len(items) - shown:,} are in the JSON."] if len(items) > shown else []


def first_rows(table: Table, shown: int) -> list[Block]:
    """A table's first rows, and a sentence on the others. A table without rows gives nothing."""
    first = replace(table, rows=table.rows[:shown])
    return [first, *the_rest(table.rows, shown)] if table.rows else []


def conflict_table(conflict: ERCSet) -> Table:
    """A minimal conflict as a comparative tableau, or as a list of overt forms."""
    if isinstance(conflict, OvertConflict):
        rows = [[each.input, each.overt, len(each.parses)] for each in conflict.observations]
        given = ", under the given rankings" * bool(conflict.given.informative())
        forms = "A minimal set of" if conflict.is_minimal else "Perhaps more than the fewest"
        caption = f"No ranking fits the data. {forms} forms that conflict{given}:"
        return Table(["Input", "Overt form", "Parses"], rows, labels=2, caption=caption)
    return comparative_tableau(conflict, "No ranking fits the data. A minimal conflict:")


def strata_table(ranking: Ranking, caption: str = "") -> Table:
    """A ranking with a numbered row for each stratum."""
    rows = [[number, ", ".join(stratum)] for number, stratum in enumerate(ranking.strata, 1)]
    return Table(["Stratum", "Constraints"], rows, labels=2, caption=caption)


def difference_blocks(parses: Sequence[Sequence[Parse]]) -> Blocks:
    """The forms that the first few analyses parse differently, with a column for each analysis."""
    if forms := list(zip(*disputed(parses[:ANALYSES_SHOWN]), strict=True)):
        header = ["Overt form", *(f"Analysis {n}" for n in range(1, len(forms[0]) + 1))]
        rows = [[own[0].overt, *own] for own in forms]
        table = Table(header, rows, labels=len(header), caption="Where the analyses differ:")
        yield from first_rows(table, _DISPUTED_FORMS_SHOWN)


def winners_abreast(
    title: str,
    winners: Sequence[Sequence[str]],
    above: Sequence[Any] = (),
    below: Sequence[Any] = (),
) -> Blocks:
    """Tables with a column for each language. A row of ``winners`` begins with its input."""
    shown = [winners[input] for input in _inputs_to_show([row[1:] for row in winners])]
    if len(shown) < len(winners):
        yield f"The winners of {len(shown)} of the {len(winners):,} inputs:"
    rows = [*above, *shown, *below]
    numbers = [f"#{number}" for number in range(1, len(rows[0]))]
    sizes = [0, *(1 for _ in numbers)]
    yield from column_groups(Table([title, *numbers], rows), sizes, _LANGUAGES_ABREAST)


def _inputs_to_show(winners: Sequence[Sequence[object]]) -> list[int]:
    """Return a few inputs, with enough among them to tell every two languages apart.

    ``winners`` has, for each input, its winner in each language.

    >>> _inputs_to_show([(0, 1, 1)] * 99 + [(2, 2, 3)])[-2:]
    [38, 99]
    """
    if len(winners) <= _MOST_INPUTS:
        return list(range(len(winners)))
    needed = []
    seen: list[tuple[object, ...]] = [()] * len(winners[0])
    for input, own in enumerate(winners):
        longer = [(*so_far, winner) for so_far, winner in zip(seen, own, strict=True)]
        if len(set(longer)) > len(set(seen)):
            needed.append(input)
            seen = longer
    rest = sorted(
        set(range(len(winners))) - set(needed), key=lambda i: (len(set(winners[i])) == 1, i)
    )
    return sorted([*needed, *rest][: max(len(needed), _MOST_INPUTS)])


@describe.register
def _(tableaux: Tableaux) -> Blocks:
    for tableau in tableaux:
        yield tableau_table(tableau, tableaux.constraints)


@describe.register
def _(tableau: Tableau) -> Blocks:
    yield tableau_table(tableau, Constraints.numbered(tableau.violations.shape[1]))


@describe.register
def _(ercs: ERCSet) -> Blocks:
    yield comparative_tableau(ercs, every_column=True)


@describe.register
def _(conflict: OvertConflict) -> Blocks:
    yield conflict_table(conflict)


@describe.register
def _(ranking: Ranking) -> Blocks:
    yield strata_table(ranking)
