"""Repeated RCD with some constraints or rows left out, for entailment and for searches.

RCD proper finds strata, so a deep ranking takes it many passes. Here only the constraints that
stay unplaced matter. Each constraint therefore satisfies its rows as soon as it is placed, and
with the columns in the order of a fitting ranking one pass places nearly all that can be placed.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from numpy.typing import NDArray

from otsolve.core.ercs import ERCSet
from otsolve.core.rcd import all_rows, run_rcd
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import members

ERCColumn: TypeAlias = tuple[int, int, int]
"""Three bit sets: one constraint, the rows that mark it L, and the rows that do not mark it W."""


def columns_of(ercs: ERCSet) -> list[ERCColumn]:
    """Return the columns in the order in which RCD places them, and then any that it cannot."""
    rounds, placed, _ = run_rcd(ercs)
    every_row = all_rows(ercs)
    return [
        (1 << c, ercs.l_rows[c], every_row ^ ercs.w_rows[c])
        for level in (*rounds, ercs.constraints.everything ^ placed)
        for c in members(level)
    ]


def rcd_without(
    columns: Sequence[ERCColumn], excluded: int, live: int
) -> tuple[list[ERCColumn], int]:
    """Run RCD without placing ``excluded``. Return the unplaced columns and the live rows."""
    while True:
        waiting, before = [], live
        for column in columns:
            constraint, l_rows, non_w_rows = column
            if constraint & excluded or l_rows & live:
                waiting.append(column)
            else:
                live &= non_w_rows
        if live == before:
            return waiting, live
        columns = waiting


def dominated_by(columns: Sequence[ERCColumn], excluded: int, live: int) -> int:
    """Return the set ``excluded``, and every constraint that must be below one of its members.

    >>> ercs = ERCSet(["WLee", "eWLe"])
    >>> bin(dominated_by(columns_of(ercs), 0b0010, all_rows(ercs)))
    '0b110'
    """
    return sum([column[0] for column in rcd_without(columns, excluded, live)[0]])


def broken_by(order: Iterable[ERCColumn], live: int) -> int:
    """Return those of the rows ``live`` that fail if the columns are ranked in this order."""
    broken = 0
    for _, l_rows, non_w_rows in order:
        broken |= l_rows & live
        live &= non_w_rows
    return broken


def contending_rows(violations: NDArray[Any], given: ERCSet) -> tuple[int, ...]:
    """Return the rows of a tableau that win under some ranking that satisfies ``given``."""
    count = len(violations)
    every_row = (1 << count + len(given)) - 1
    # A candidate's ERCs have a row per candidate, then the given rows. Their column for a
    # constraint depends only on its own marks there, so candidates share their columns.
    by_marks: dict[int, dict[float, ERCColumn]] = {}
    for c, column in enumerate(violations.T.tolist()):
        if len(set(column)) == 1 and not given.l_rows[c] | given.w_rows[c]:
            continue
        rows_with: dict[float, int] = defaultdict(int)
        for row, marks in enumerate(column):
            rows_with[marks] |= 1 << row
        l_rows, by_marks[c] = given.l_rows[c] << count, {}
        non_w_rows = (all_rows(given) ^ given.w_rows[c]) << count
        for marks in sorted(rows_with):
            non_w_rows |= rows_with[marks]
            by_marks[c][marks] = 1 << c, l_rows, non_w_rows
            l_rows |= rows_with[marks]
    winning = []
    for row, profile in enumerate(violations.tolist()):
        checkpoint()
        columns = [own[profile[c]] for c, own in by_marks.items()]
        if not rcd_without(columns, 0, every_row)[0]:
            winning.append(row)
    return tuple(winning)
