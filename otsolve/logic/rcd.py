"""The closure asked many times over: what cannot be placed while some constraints are held back.

The closure's rounds are strata, so a deep ranking takes it many passes. Where only the outcome
matters, a constraint can satisfy its rows at once, and with the columns in the order of a
fitting ranking one pass places nearly all that can be placed.
"""

from collections.abc import Sequence
from typing import TypeAlias

from otsolve.core.bits import members
from otsolve.core.ercs import ERCSet
from otsolve.core.rcd import all_rows, closure

Column: TypeAlias = tuple[int, int, int]
"""A constraint as a set of one, the rows that mark it L, and the rows that do not mark it W."""


def columns_of(ercs: ERCSet) -> list[Column]:
    """Every column, in the order of a fitting ranking as far as there is one."""
    rounds, placed, _ = closure(ercs)
    everywhere = all_rows(ercs)
    return [
        (1 << c, ercs.l_rows[c], everywhere ^ ercs.w_rows[c])
        for level in (*rounds, ercs.constraints.everything ^ placed)
        for c in members(level)
    ]


def withhold(columns: Sequence[Column], withheld: int, live: int) -> tuple[list[Column], int]:
    """Place all that the rows ``live`` allow but ``withheld``; the columns and rows then left."""
    while True:
        waiting, before = [], live
        for column in columns:
            constraint, losing, unsatisfied = column
            if constraint & withheld or losing & live:
                waiting.append(column)
            else:
                live &= unsatisfied
        if live == before:
            return waiting, live
        columns = waiting


def unplaced(columns: Sequence[Column], withheld: int, live: int) -> int:
    """The set ``withheld``, and every constraint that one of them must outrank."""
    return sum([column[0] for column in withhold(columns, withheld, live)[0]])
