"""Names of constraints and candidates as files write them, and rows that declare classes."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, zip_longest
from typing import Literal

from otsolve.core.constraints import Constraint, Constraints
from otsolve.core.tableaux import OVERT_ARROW
from otsolve.formats.cells import is_mark
from otsolve.formats.grids import Row
from otsolve.utils.errors import InputError
from otsolve.utils.messages import distinct, listed

DITTOS = ('"', "”", "“", "〃")
"""In place of an input, these repeat the one above."""
# A minus after a bracket is a feature's value, as in [-voice].
_PUNCTUATION = re.compile(r"(?<![\[(,])-|[\s_.,:;/()\[\]*–‐‑]")
_CLASSES: dict[str, Literal["F", "M"]] = {
    **dict.fromkeys(["f", "faith", "faithfulness", "posf", "oof"], "F"),
    **dict.fromkeys(["m", "mark", "markedness"], "M"),
}


@lru_cache(maxsize=4096)
def folded(title: str) -> str:
    """A title in small letters, with no spacing and no punctuation but stars."""
    return re.sub(r"[^\w*]|_", "", title.casefold())


def spelling(name: str) -> str:
    """A name in small letters for matching, unless it is as short as *N, where case matters."""
    return name.casefold() if sum(map(str.isalpha, name)) > 2 else name


def matched_names(headers: Sequence[Sequence[str]]) -> list[list[str]]:
    """Keys for the names of several headers, equal where they mean the same constraint.

    Two names that differ only in punctuation or spacing, and share no header, are refused.

    >>> matched_names([["Max", "Dep"], ["DEP"]])
    [['max', 'dep'], ['dep']]
    """
    case_matters = any(len(set(map(spelling, names))) < len(names) for names in headers)
    keys = [[name if case_matters else spelling(name) for name in names] for names in headers]
    names = dict(zip(chain(*keys), chain(*headers), strict=True))
    seen: dict[str, str] = {}
    for key, name in names.items():
        other = seen.setdefault(_PUNCTUATION.sub("", key) or key, key)
        if other != key and not any(key in own and other in own for own in keys):
            raise InputError(
                f"{name!r} and {names[other]!r} look like one constraint; spell them alike, or "
                "put both in one header if they are two"
            )
    return keys


def class_of(cell: str) -> Literal["F", "M"] | None:
    """F or M, if the cell names faithfulness or markedness."""
    return _CLASSES.get(folded(cell))


def is_class_row(row: Row, header: Row) -> bool:
    """Whether a row is labelled ``class`` and marks constraints F or M."""
    return (
        row.cell(row.first_filled).casefold() in ("class", "classes")
        and len(row.cells) > 1
        and (class_of(row.cells[-1]) is not None or not is_mark(row.cell(len(header.cells) - 1)))
    )


def class_cells(row: Row, columns: Sequence[int]) -> list[str]:
    """The cells of these columns, each of which must be a class or blank."""
    for column in columns:
        if row.cell(column) and not class_of(row.cell(column)):
            raise InputError(
                f"the class {row.cell(column)!r} is not F or M", row=row.number, column=column + 1
            )
    return [row.cell(column) for column in columns]


def overt_form(candidate: str) -> str:
    r"""What is heard of a candidate.

    >>> overt_form(r"[L1 L] \-> (L1) L")
    '[L1 L]'
    """
    return candidate.partition(OVERT_ARROW.strip())[0].strip() or candidate


def changed(before: Iterable[str], after: Iterable[str]) -> list[str]:
    """The labels of ``after`` that differ from their counterparts in ``before``."""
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
