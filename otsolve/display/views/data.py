"""Tableaux, ERC sets and rankings, and the parts that other views build from them."""

from collections.abc import Iterator
from decimal import Context
from fractions import Fraction

from otsolve.core.bits import members
from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import Ranking
from otsolve.core.results import fraction_text
from otsolve.display.blocks import Block, Table, describe

_APPROXIMATE = Context(prec=4)


def volume_text(volume: Fraction) -> str:
    """A fraction beside its decimal value, which may be too small for a float."""
    if volume.denominator == 1:
        return str(volume)
    decimal = _APPROXIMATE.divide(volume.numerator, volume.denominator)
    return f"{fraction_text(volume)} ({decimal:g})"


def comparative_tableau(ercs: ERCSet, caption: str = "", *, every_column: bool = False) -> Table:
    """The rows under their own labels, by default without the columns that are all e."""
    used = ercs.constraints.everything if every_column else 0
    for row in ercs:
        used |= row.w | row.l
    columns = list(members(used))
    rows = [
        [origin, *(text[column].replace("e", "") for column in columns)]
        for origin, text in zip(ercs.origins, ercs.texts, strict=True)
    ]
    return Table(["", *ercs.constraints.names_of(used)], rows, caption=caption)


def conflict_table(conflict: ERCSet) -> Table:
    return comparative_tableau(conflict, "No ranking fits the data. A minimal conflict:")


def strata_table(ranking: Ranking, caption: str = "") -> Table:
    rows = [[number, ", ".join(stratum)] for number, stratum in enumerate(ranking.strata, 1)]
    return Table(["Stratum", "Constraints"], rows, labels=2, caption=caption)


@describe.register
def _(ercs: ERCSet) -> Iterator[Block]:
    yield comparative_tableau(ercs, every_column=True)


@describe.register
def _(ranking: Ranking) -> Iterator[Block]:
    yield strata_table(ranking)
