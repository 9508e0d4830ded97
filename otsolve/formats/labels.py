"""Names of constraints, inputs and candidates, and how messages list them."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Literal

from otsolve.core.constraints import Constraint, Constraints
from otsolve.core.messages import listed

OVERT_ARROW = " \\-> "
"""Praat's arrow, between what is heard of a candidate and its full structure."""
DITTOS = ('"', "”", "“", "〃")
"""In place of an input, these repeat the one above."""
_CLASSES: dict[str, Literal["F", "M"]] = {
    **dict.fromkeys(["f", "faith", "faithfulness", "posf", "oof"], "F"),
    **dict.fromkeys(["m", "mark", "markedness"], "M"),
}


def folded(title: str) -> str:
    """A column's title without case, spacing or punctuation; a star still marks a constraint."""
    return re.sub(r"[^\w*]|_", "", title.casefold())


def class_of(cell: str) -> Literal["F", "M"] | None:
    return _CLASSES.get(folded(cell))


def overt_form(candidate: str) -> str:
    r"""What is heard of a candidate.

    >>> overt_form(r"[L1 L] \-> (L1) L")
    '[L1 L]'
    """
    return candidate.partition(OVERT_ARROW.strip())[0].strip() or candidate


def distinct(labels: Sequence[str]) -> list[str]:
    """The labels, with a number after each repeat.

    >>> distinct(["Max", "Dep", "Max"])
    ['Max', 'Dep', 'Max (2)']
    """
    taken = set(labels)
    copies: dict[str, int] = {}
    result = []
    for label in labels:
        name = label
        while label in copies and name in taken:
            copies[label] += 1
            name = f"{label} ({copies[label]})"
        copies.setdefault(label, 1)
        taken.add(name)
        result.append(name)
    return result


def changed(before: Iterable[str], after: Iterable[str]) -> list[str]:
    return [new for old, new in zip(before, after, strict=True) if old != new]


def constraints_of(
    names: Sequence[str],
    notes: list[str],
    abbreviations: Sequence[str] = (),
    classes: Sequence[str] = (),
) -> Constraints:
    """The constraints of a file. Repeated names are numbered, with a note."""
    unique = distinct(names)
    if renamed := changed(names, unique):
        notes.append(f"Constraints that repeat a name are kept apart as {listed(renamed)}.")
    return Constraints(
        Constraint(name, "" if short == name else short, class_of(kind))
        for name, short, kind in zip_longest(unique, abbreviations, classes, fillvalue="")
    )
