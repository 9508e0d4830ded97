"""Find the differences between stored files and the instance that is built from their source."""

import json
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

import numpy as np

from otsolve.core.ercs import ERCSet
from otsolve.core.tableaux import Tableaux
from otsolve.hardness.manifests import MANIFEST, PROBLEM


def manifest_differences(stored: dict[str, Any], derived: dict[str, Any]) -> Iterator[str]:
    """A message for each field that differs."""
    for field, expected in derived.items():
        found, place = stored.get(field), repr(field)
        if found == expected:
            continue
        if isinstance(found, list) and isinstance(expected, list):
            number, found, expected = _first_difference(found, expected)
            place = f"item {number} of {place}"
        yield f"{MANIFEST}: {place} is {json.dumps(found):.200}, not {json.dumps(expected):.200}"


def problem_differences(stored: Tableaux | ERCSet, derived: Tableaux) -> Iterator[str]:
    """A message for each difference in the data. Line ends and quoting do not count."""
    if not isinstance(stored, Tableaux):
        yield f"{PROBLEM}: it holds ERCs, not tableaux"
        return
    for what, labels in (("constraint", _constraint_labels), ("candidate", _candidate_labels)):
        found, expected = labels(stored), labels(derived)
        if found != expected:
            number, has, needs = _first_difference(found, expected)
            yield f"{PROBLEM}: {what} {number} is {has or 'missing'}, not {needs or 'absent'}"
            return
    if stored.given:
        yield f"{PROBLEM}: it fixes rankings beforehand"
    names = derived.constraints.names
    for stored_tableau, tableau in zip(stored, derived, strict=True):
        for row, column in np.argwhere(stored_tableau.violations != tableau.violations):
            yield (
                f"{PROBLEM}: candidate {tableau.candidates[row]} of {tableau.input} has "
                f"{stored_tableau.violations[row, column]} violations of {names[column]}, "
                f"not {tableau.violations[row, column]}"
            )


def _constraint_labels(tableaux: Tableaux) -> list[str]:
    return [f"{c.name} ({'F' if c.is_faithfulness else 'M'})" for c in tableaux.constraints]


def _candidate_labels(tableaux: Tableaux) -> list[str]:
    return [
        f"{tableau.input if row == 0 else '…'} → {form}{' (winner)' * (row in tableau.observed)}"
        for tableau in tableaux
        for row, form in enumerate(tableau.candidates)
    ]


def _first_difference(found: list[Any], expected: list[Any]) -> tuple[int, Any, Any]:
    pairs = enumerate(zip_longest(found, expected), 1)
    last = (len(expected) + 1, None, None)
    return next(((number, has, needs) for number, (has, needs) in pairs if has != needs), last)
