"""Add up the frequencies of rows that share a form, as in a file with a row per trial or word."""

from collections import defaultdict
from dataclasses import replace

from otsolve.core.tableaux import Tableau
from otsolve.utils.messages import listed


def without_repeats(tableaux: list[Tableau], notes: list[str]) -> list[Tableau]:
    """The tableaux with identical rows made one, whose frequency is their sum.

    Parses of one form that have unequal frequencies each get their sum too.

    >>> trials = Tableau("pat", ["pa", "pa", "pat"], [[1], [1], [0]], [2, 3, 1])
    >>> without_repeats([trials], [])[0].frequencies
    (5.0, 1.0)
    """
    summed = [
        parses_summed(_merged(t)) if len(set(t.overt)) < len(t.overt) and t.observed else t
        for t in tableaux
    ]
    if inputs := [new.input for old, new in zip(tableaux, summed, strict=True) if new is not old]:
        notes.append(f"The frequencies of rows that share a form are added up: {listed(inputs)}.")
    return summed


def parses_summed(tableau: Tableau) -> Tableau:
    """The tableau in which every observed parse has the frequency of its overt form."""
    counts: dict[str, list[float]] = defaultdict(list)
    for row in tableau.observed:
        counts[tableau.overt[row]].append(tableau.frequencies[row])
    totals = {form: sum(own) for form, own in counts.items() if len(set(own)) > 1}
    pairs = zip(tableau.overt, tableau.frequencies, strict=True)
    frequencies = tuple(own and totals.get(form, own) for form, own in pairs)
    return replace(tableau, frequencies=frequencies) if totals else tableau


def _merged(tableau: Tableau) -> Tableau:
    """The tableau with identical rows merged, or itself if no observed candidate is repeated.

    Some files write a form's frequency beside each of its parses. So if all a form's rows have one
    frequency, and only some parses are repeated, the repeats are not added up.
    """
    by_form: dict[str, dict[tuple[str, bytes], list[int]]] = defaultdict(dict)
    for row, form in enumerate(tableau.overt):
        parse = tableau.candidates[row], tableau.violations[row].tobytes()
        by_form[form].setdefault(parse, []).append(row)
    groups: list[list[int]] = []
    for parses in by_form.values():
        rows = [row for own in parses.values() for row in own]
        is_even = len(set(map(len, parses.values()))) == 1
        are_repeats = is_even or len({tableau.frequencies[row] for row in rows}) > 1
        groups += parses.values() if are_repeats else ([row] for row in rows)
    groups.sort()
    if not any(len(rows) > 1 and tableau.frequencies[row] for rows in groups for row in rows):
        return tableau
    firsts = [rows[0] for rows in groups]
    return Tableau(
        tableau.input,
        [tableau.candidates[row] for row in firsts],
        tableau.violations[firsts],
        [sum(tableau.frequencies[row] for row in rows) for rows in groups],
        [tableau.overt[row] for row in firsts],
    )
