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
from otsolve.grammars import Grammar, StrictRanking, WeightedGrammar
from otsolve.grammars.grammar import table_of

MOST_STARS = 5


def tableau_table(
    tableau: Tableau,
    constraints: Constraints,
    grammar: Grammar | Ranking | None = None,
    brief: bool = False,
) -> Ruled:
    """A tableau whose hand marks the observed winners or, under a grammar, the most probable.

    An observed form that the grammar never gives gets a frown. The grammar's strata or weights
    order the columns. Under strict ranking, ``!`` follows each fatal violation and cells that no
    longer matter are shaded. ``brief`` keeps the columns with a fatal violation or, without
    strict ranking, those that tell two candidates apart.
    """
    grammar = StrictRanking(grammar) if isinstance(grammar, Ranking) else grammar
    ranking = grammar.as_ranking() if grammar else None
    marks, table = tableau.violations, table_of(tableau)
    order = ranking.order if ranking else range(len(constraints))
    if isinstance(grammar, WeightedGrammar):
        order = Ranking.from_values(map(float, grammar.weights), constraints).order
    winners = grammar.most_probable(table).tolist() if grammar else tableau.observed
    cells: list[Sequence[object]]
    if grammar and ranking and grammar.is_categorical:
        lost_at = _eliminations(marks[:, list(order)], winners[0])
        last = int(lost_at[lost_at < len(order)].max(initial=-1))
        places = [p for p in range(len(order)) if not brief or p in lost_at]
        columns = [order[place] for place in places]
        cells = [_column(marks[:, order[p]], p, lost_at, p > last) for p in places]
    else:
        columns = [c for c in order if not brief or np.ptp(marks[:, c])]
        cells = [list(map(_stars, marks[:, c].tolist())) for c in columns]

    numbers = dict(grammar.candidate_values(table)) if grammar else {}
    if grammar and not grammar.is_categorical:
        numbers["Probability"] = list(map(float, grammar.probabilities(table)))
    chances = numbers.get("Probability", [0.0] * len(marks))
    given = {tableau.overt[row] for row in tableau.observed if chances[row] or row in winners}
    pointers = [
        FROWN * (frequency > 0 and form not in given)
        for frequency, form in zip(tableau.frequencies, tableau.overt, strict=True)
    ]
    for row in winners:
        pointers[row] = HAND
    header, labels = ["", tableau.input], [pointers, list(tableau.candidates)]
    if has_frequencies(tableau):
        header.append("Frequency")
        labels.append([f"{f:.10g}" if f else "" for f in tableau.frequencies])
    for title, column in numbers.items():
        cells.append([f"{number:.{4 if title == 'Probability' else 7}g}" for number in column])
    rows: list[Sequence[object]] = []
    for title, values in (grammar.constraint_values() if grammar else {}).items():
        before, after = [""] * (len(header) - 2), [""] * len(numbers)
        rows.append(["", title, *before, *(f"{values[c]:.6g}" for c in columns), *after])
    rows += zip(*labels, *cells, strict=True)
    titles = [*header, *(constraints.names[column] for column in columns), *numbers]
    tied = set() if isinstance(grammar, WeightedGrammar) else _ties(columns, ranking, len(header))
    return Ruled(titles, rows, len(header), tied=tied)


def has_frequencies(tableau: Tableau) -> bool:
    """Whether some frequency is neither 0 nor 1, so that they need a column."""
    return not set(tableau.frequencies) <= {0, 1}


def erc_table(ercs: ERCSet, ranking: Ranking | None = None, brief: bool = False) -> Ruled:
    """A comparative tableau. ``brief`` leaves out the columns that are all e.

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


def _eliminations(marks: NDArray, winner: int) -> NDArray[np.intp]:
    """For each candidate, the first column in which it differs from the winner, or the width."""
    differs = marks != marks[winner]
    return np.column_stack([differs, np.ones(len(marks), bool)]).argmax(axis=1)


def _column(marks: NDArray, place: int, lost_at: NDArray[np.intp], decided: bool) -> list[Cell]:
    """One constraint's cells, shaded for candidates already eliminated, or all if ``decided``."""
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
    """The columns that get a dashed rule, as they are not ranked below the one before."""
    strata = {
        c: n for n, level in enumerate(ranking.levels if ranking else ()) for c in members(level)
    }
    pairs = enumerate(pairwise(columns), labels + 1)
    return {place for place, (left, right) in pairs if strata.get(left) == strata.get(right)}
