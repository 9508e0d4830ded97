"""Violation tableaux and comparative tableaux as phonologists print them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from string import ascii_lowercase

import numpy as np
from numpy.typing import NDArray

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Tableau
from otsolve.display.blocks import FROWN, HAND, Shaded, SmallCaps, Table
from otsolve.formats.cells import unambiguous_text
from otsolve.grammars import Grammar, StrictRanking
from otsolve.utils.bits import members

MOST_STARS = 5
_LAST_NUMBER = 999  # A longer number would be read back as part of the form.


@dataclass(frozen=True)
class Layout:
    """Choices about how a tableau looks. None of them changes which candidate wins."""

    columns: Sequence[int] | None = None
    """The only constraints to show. Without a grammar, they stand in this order."""
    dominations: Sequence[int] | None = None
    """For each constraint, the set from which a solid line may part it; by default, any."""
    combination: bool = False
    """Whether the losers' cells have W and L beside their stars."""
    letters: bool = False
    """Whether the rows are lettered."""
    small_caps: bool = False
    """Whether the constraints' names are in small capitals."""


PLAIN = Layout()


def tableau_table(
    tableau: Tableau,
    constraints: Constraints,
    grammar: Grammar | Ranking | None = None,
    brief: bool = False,
    layout: Layout = PLAIN,
    losers: Collection[int] | None = None,
) -> Table:
    """A tableau whose hand marks the observed winners or, under a grammar, the most probable.

    An observed form that the grammar never gives gets a frown. The grammar's strata or weights
    order the columns. Under strict ranking, ``!`` follows each fatal violation and cells that no
    longer matter are shaded. ``brief`` keeps the columns that have a fatal violation or prefer a
    loser; without strict ranking, those that tell two candidates apart. ``losers`` are the only
    rows to show besides the winners, though all take part in the evaluation.
    """
    grammar = StrictRanking(grammar) if isinstance(grammar, Ranking) else grammar
    ranking, table = grammar.as_ranking() if grammar else None, tableau.table
    order = list(ranking.order if ranking else layout.columns or range(len(constraints)))
    if (weights := grammar.as_weights() if grammar else None) is not None:
        order = list(Ranking.from_values(map(float, weights), constraints).order)
    winners = grammar.most_probable(table).tolist() if grammar else list(tableau.observed)
    shown = sorted(range(len(table)) if losers is None else {*losers, *winners, *tableau.observed})
    marks = tableau.violations[shown][:, order]
    places = [p for p, c in enumerate(order) if layout.columns is None or c in layout.columns]
    if grammar and ranking and grammar.is_categorical:
        best = shown.index(winners[0])
        lost_at = _eliminations(marks, best)
        last = int(lost_at[lost_at < len(order)].max(initial=-1))
        prefers_loser = (marks < marks[best]).any(axis=0)
        counts, least, lost = marks.T.tolist(), marks[best].tolist(), lost_at.tolist()
        places = [p for p in places if not brief or p in lost or prefers_loser[p]]
        cells = [_column(counts[p], least[p], p, lost, p > last) for p in places]
    else:
        places = [p for p in places if not brief or np.ptp(marks[:, p])]
        cells = [list(map(_cell, column)) for column in marks.T[places].tolist()]
    if layout.combination and (wanted := tableau.observed or winners):
        winner = shown.index(max(wanted, key=lambda r: (tableau.frequencies[r], r in winners)))
        cells = [_compared(c, marks[:, p], winner) for c, p in zip(cells, places, strict=True)]

    numbers = dict(grammar.candidate_values(table)) if grammar else {}
    if grammar and not grammar.is_categorical:
        numbers["Probability"] = list(map(float, grammar.probabilities(table)))
    pointers = _pointers(tableau, winners, numbers.get("Probability"))
    header = ["", tableau.input]
    forms = _lettered([tableau.candidates[row] or "∅" for row in shown], layout)
    labels = [[pointers[row] for row in shown], forms]
    if has_frequencies(tableau):
        header.append("Frequency")
        labels.append([_figure(f, 15) if (f := tableau.frequencies[row]) else "" for row in shown])
    for title, column in numbers.items():
        own = [column[row] for row in shown]
        cells.append([f"{p:.4g}" for p in own] if title == "Probability" else _aligned_figures(own))
    columns = [order[place] for place in places]
    rows: list[Sequence[object]] = []
    for title, values in (grammar.constraint_values() if grammar else {}).items():
        before, after = [""] * (len(header) - 2), [""] * len(numbers)
        rows.append(["", title, *before, *(f"{values[c]:.6g}" for c in columns), *after])
    rows += zip(*labels, *cells, strict=True)
    titles = [*header, *_names(columns, constraints, layout), *numbers]
    tied = _ties(columns, ranking, len(header), layout) if weights is None else ()
    return Table(titles, rows, len(header), ruled=True, tied=tied)


def has_frequencies(tableau: Tableau) -> bool:
    """Whether some frequency is neither 0 nor 1, so that they need a column."""
    return not set(tableau.frequencies) <= {0, 1}


def erc_table(
    ercs: ERCSet, ranking: Ranking | None = None, brief: bool = False, layout: Layout = PLAIN
) -> Table:
    """A comparative tableau. ``brief`` leaves out the columns that are all e.

    A ranking orders the columns, shades what follows each row's first W or L, and frowns at the
    rows that some refinement of it breaks.
    """
    used = 0 if brief else ercs.constraints.everything
    for row in ercs:
        used |= row.w | row.l
    order = ranking.order if ranking else layout.columns or range(ercs.size)
    order = [c for c in order if used >> c & 1]
    columns = [c for c in order if layout.columns is None or c in layout.columns]
    place_of = {column: place for place, column in enumerate(order)}
    rows: list[Sequence[object]] = []
    for row, origin, text in zip(ercs, _lettered(ercs.origins, layout), ercs.texts, strict=True):
        letters = {column: text[column].replace("e", "") for column in columns}
        if ranking is None:
            rows.append([origin, *letters.values()])
        else:
            first = next((place for place, c in enumerate(order) if text[c] != "e"), -1)
            cells = (
                Shaded(letter) if place_of[c] > first else letter for c, letter in letters.items()
            )
            rows.append(["" if ranking.satisfies(row) else FROWN, origin, *cells])
    labels = 2 if ranking else 1
    header = [""] * labels + _names(columns, ercs.constraints, layout)
    return Table(header, rows, labels, ruled=True, tied=_ties(columns, ranking, labels, layout))


def _names(columns: Sequence[int], constraints: Constraints, layout: Layout) -> list[str]:
    names = [constraints.names[column] for column in columns]
    return list(map(SmallCaps, names)) if layout.small_caps else names


def _pointers(tableau: Tableau, winners: list[int], chances: Sequence[float] | None) -> list[str]:
    """A hand for each winner, and a frown for each observed form that has no chance."""
    possible = (row for row in tableau.observed if row in winners or (chances and chances[row]))
    given = {tableau.overt[row] for row in possible}
    pointers = [
        FROWN * (frequency > 0 and form not in given)
        for frequency, form in zip(tableau.frequencies, tableau.overt, strict=True)
    ]
    for row in winners:
        pointers[row] = HAND
    return pointers


def _lettered(labels: Sequence[str], layout: Layout) -> Sequence[str]:
    """The labels after ``a.``, ``b.`` and so on, or after numbers if the letters are too few."""
    if not layout.letters:
        return labels
    items = ascii_lowercase if len(labels) <= len(ascii_lowercase) else range(1, _LAST_NUMBER + 1)
    lettered = [f"{item}. {label}" for item, label in zip(items, labels, strict=False)]
    return [*lettered, *labels[len(lettered) :]]


def _figure(number: float, digits: int) -> str:
    """A rounded number, in a form that cannot be read as thousands."""
    text = f"{number:.{digits}g}"
    return unambiguous_text(float(text)) if "." in text and "e" not in text else text


def _aligned_figures(numbers: list[float]) -> list[str]:
    """Rounded numbers with equally many decimal places, unless some need an exponent."""
    texts = [_figure(number, 7) for number in numbers]
    if any("e" in text for text in texts):
        return texts
    places = max(len(text.partition(".")[2]) for text in texts)
    places += places == 3  # In some countries, 1.000 is a thousand.
    return [f"{number + 0.0:.{places}f}" for number in numbers]


def _eliminations(marks: NDArray, winner: int) -> NDArray[np.intp]:
    """For each candidate, the first column in which it differs from the winner, or the width."""
    differs = marks != marks[winner]
    return np.column_stack([differs, np.ones(len(marks), bool)]).argmax(axis=1)


def _column(
    counts: list[float], best: float, place: int, lost_at: list[int], decided: bool
) -> list[str]:
    """One constraint's cells, shaded for candidates already eliminated, or all if ``decided``."""
    return [
        _cell(count, best if lost == place else None, decided or lost < place)
        for count, lost in zip(counts, lost_at, strict=True)
    ]


def _compared(cells: list[str], marks: NDArray, winner: int) -> list[str]:
    """One constraint's cells, with W where it prefers the winner and L where the loser."""
    letters = np.select([marks > marks[winner], marks < marks[winner]], [" W", " L"], "")
    return [
        type(cell)((cell + letter).strip()) for cell, letter in zip(cells, letters, strict=True)
    ]


@lru_cache(1024)
def _cell(count: float, beaten_by: float | None = None, shaded: bool = False) -> str:
    stars = _stars(count, beaten_by)
    return Shaded(stars) if shaded else stars


def _stars(count: float, beaten_by: float | None = None) -> str:
    """Few violations as stars and others as a number, with ``!`` after the one that is fatal."""
    few = range(MOST_STARS + 1)
    if count not in few or (beaten_by or 0) not in few:
        return _figure(count, 15) + "!" * (beaten_by is not None)
    if beaten_by is None:
        return "*" * int(count)
    return "*" * int(beaten_by + 1) + "!" + "*" * int(count - beaten_by - 1)


def _ties(columns: Sequence[int], ranking: Ranking | None, labels: int, layout: Layout) -> set[int]:
    """The columns that get a dashed rule, as they need not be ranked below the one before."""
    strata = {
        c: n for n, level in enumerate(ranking.levels if ranking else ()) for c in members(level)
    }
    if not ranking and layout.dominations:
        strata = {c: c for c in columns}
    return {
        place
        for place, (left, right) in enumerate(pairwise(columns), labels + 1)
        if strata.get(left) == strata.get(right)
        or (layout.dominations is not None and not layout.dominations[left] >> right & 1)
    }
