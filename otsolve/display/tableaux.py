"""Violation tableaux and comparative tableaux as phonologists print them."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from otsolve.core.bits import members
from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Tableau
from otsolve.display.blocks import Cell
from otsolve.display.cells import FROWN, HAND, Ruled

MOST_STARS = 5


def tableau_table(
    tableau: Tableau, constraints: Constraints, ranking: Ranking | None = None, brief: bool = False
) -> Ruled:
    """A tableau whose hand marks the observed winners or, under a ranking, the optimal ones.

    A ranking is read from left to right, ties too. It orders the columns, puts ``!`` after each
    fatal violation, shades what comes too late to matter, and frowns at an observed winner that
    loses. ``brief`` keeps the columns that are fatal to some candidate or, without a ranking,
    that tell two apart.
    """
    marks = tableau.violations
    if ranking is None:
        columns = [c for c in range(len(constraints)) if not brief or np.ptp(marks[:, c])]
        pointers = [HAND * (frequency > 0) for frequency in tableau.frequencies]
        cells: list[Sequence[object]] = [list(map(_stars, marks[:, c].tolist())) for c in columns]
    else:
        lost_at = _eliminations(tableau, ranking.order)
        last = int(lost_at[lost_at < len(constraints)].max(initial=-1))
        places = [p for p in range(len(constraints)) if not brief or p in lost_at]
        columns = [ranking.order[place] for place in places]
        pointers = [
            HAND if place == len(constraints) else FROWN * (frequency > 0)
            for place, frequency in zip(lost_at.tolist(), tableau.frequencies, strict=True)
        ]
        cells = [_column(marks[:, ranking.order[p]], p, lost_at, p > last) for p in places]
    labels: list[Sequence[object]] = [pointers, tableau.candidates]
    header = ["", tableau.input]
    if has_frequencies(tableau):
        labels.append(
            [f"{frequency:.10g}" if frequency else "" for frequency in tableau.frequencies]
        )
        header.append("Frequency")
    names = [constraints.names[column] for column in columns]
    rows = list(zip(*labels, *cells, strict=True))
    return Ruled([*header, *names], rows, len(header), tied=_ties(columns, ranking, len(header)))


def has_frequencies(tableau: Tableau) -> bool:
    """Whether the frequencies say more than a hand can."""
    return not set(tableau.frequencies) <= {0, 1}


def erc_table(ercs: ERCSet, ranking: Ranking | None = None, brief: bool = False) -> Ruled:
    """A comparative tableau, which ``brief`` rids of the columns that are all e.

    A ranking orders the columns, shades what follows each row's first W or L, and frowns at the
    rows that some refinement of it breaks.
    """
    used = 0 if brief else ercs.constraints.everything
    for row in ercs:
        used |= row.w | row.l
    columns = [c for c in ranking.order if used >> c & 1] if ranking else list(members(used))
    rows: list[Sequence[object]] = []
    for row, origin, text in zip(ercs, ercs.origins, ercs.texts, strict=True):
        letters = [text[column].replace("e", "") for column in columns]
        if ranking is None:
            rows.append([origin, *letters])
        else:
            first = next((place for place, letter in enumerate(letters) if letter), -1)
            cells = (Cell(letter, place > first) for place, letter in enumerate(letters))
            rows.append(["" if ranking.satisfies(row) else FROWN, origin, *cells])
    labels = 2 if ranking else 1
    header = [""] * labels + [ercs.constraints.names[column] for column in columns]
    return Ruled(header, rows, labels, tied=_ties(columns, ranking, labels))


def _eliminations(tableau: Tableau, order: Sequence[int]) -> NDArray[np.intp]:
    """For each candidate, the first place at which it differs from the winner, or else k."""
    marks = tableau.violations[:, list(order)]
    differs = marks != marks[tableau.optimal(order)[0]]
    return np.column_stack([differs, np.ones(len(marks), bool)]).argmax(axis=1)


def _column(marks: NDArray, place: int, lost_at: NDArray[np.intp], decided: bool) -> list[Cell]:
    best = marks[lost_at.argmax()].item()
    return [
        Cell(_stars(count, best if lost == place else None), decided or lost < place)
        for count, lost in zip(marks.tolist(), lost_at.tolist(), strict=True)
    ]


def _stars(count: float, beaten_by: float | None = None) -> str:
    """Few violations as stars and others as a number, with ``!`` after the one that is fatal."""
    few = range(MOST_STARS + 1)
    if count not in few or (beaten_by or 0) not in few:
        return f"{count:.15g}" + "!" * (beaten_by is not None)
    if beaten_by is None:
        return "*" * int(count)
    return "*" * int(beaten_by + 1) + "!" + "*" * int(count - beaten_by - 1)


def _ties(columns: Sequence[int], ranking: Ranking | None, labels: int) -> set[int]:
    """Where a column is not known to rank below the one before it."""
    strata = {
        c: n for n, level in enumerate(ranking.levels if ranking else ()) for c in members(level)
    }
    pairs = enumerate(pairwise(columns), labels + 1)
    return {place for place, (left, right) in pairs if strata.get(left) == strata.get(right)}
