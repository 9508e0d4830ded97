"""How tableaux, ERC sets and rankings print, and tables of them that other views share."""

from collections.abc import Iterator, Sized
from dataclasses import replace
from decimal import Context
from fractions import Fraction

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Tableau, Tableaux
from otsolve.display.blocks import Block, Table, describe
from otsolve.display.tableau_blocks import erc_table, tableau_table
from otsolve.logic.overt_conflicts import OvertConflict
from otsolve.utils.records import fraction_text

MU_MEANING = "the pairs with faithfulness above markedness"

_APPROXIMATE = Context(prec=4)


def volume_text(volume: Fraction) -> str:
    """A fraction beside its decimal value, which may be too small for a float."""
    if volume.denominator == 1:
        return str(volume)
    decimal = _APPROXIMATE.divide(volume.numerator, volume.denominator)
    return f"{fraction_text(volume)} ({decimal:g})"


def comparative_tableau(ercs: ERCSet, caption: str = "", *, every_column: bool = False) -> Table:
    """The rows under their own labels, by default without the columns that are all e."""
    table = erc_table(ercs, brief=not every_column)
    return Table(table.header, table.rows, caption=caption)


def numbered_tableau(ercs: ERCSet) -> Table:
    """A comparative tableau whose rows are labelled 1, 2 and so on."""
    numbered = (replace(row, origin=str(number)) for number, row in enumerate(ercs, 1))
    return comparative_tableau(ercs.with_rows(numbered))


def faithfulness_text(constraints: Constraints) -> str:
    """The constraints that count as faithfulness."""
    return ", ".join(constraints.names_of(constraints.faithfulness)) or "none"


def the_rest(items: Sized, shown: int) -> list[Block]:
    """A sentence on where to find the items past those shown, if there are any."""
    return [f"The other {len(items) - shown:,} are in the JSON."] if len(items) > shown else []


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


@describe.register
def _(tableaux: Tableaux) -> Iterator[Block]:
    for tableau in tableaux:
        yield tableau_table(tableau, tableaux.constraints)


@describe.register
def _(tableau: Tableau) -> Iterator[Block]:
    yield tableau_table(tableau, Constraints.numbered(tableau.violations.shape[1]))


@describe.register
def _(ercs: ERCSet) -> Iterator[Block]:
    yield comparative_tableau(ercs, every_column=True)


@describe.register
def _(conflict: OvertConflict) -> Iterator[Block]:
    yield conflict_table(conflict)


@describe.register
def _(ranking: Ranking) -> Iterator[Block]:
    yield strata_table(ranking)
