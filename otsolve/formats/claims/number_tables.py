"""Read tables of each constraint's ranking value, weight or stratum, and lists of languages."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from otsolve.core.constraints import Constraints
from otsolve.formats.cells import is_count, violations
from otsolve.formats.claims.number_claims import (
    framework_named,
    says_weights,
    values_claim,
    weights_claim,
)
from otsolve.formats.claims.r_names import names_by_r_spelling
from otsolve.formats.claims.strata_lists import counts_from_one, from_numbered
from otsolve.formats.containers.delimited import text_grid
from otsolve.formats.files import in_row
from otsolve.formats.grids import Row
from otsolve.utils.errors import InputError
from otsolve.verification.claims import GrammarClaim, LanguagesClaim

_TITLES = {
    "ranking value": re.compile(r"(final )?ranking values?|final ranking"),
    "value": re.compile(r"(final )?values?|final"),
    "stratum": re.compile(r"stratum|strata"),
    "ranking": re.compile(r"ranking"),
    "rank": re.compile(r"rank|level|tier|position|order"),
    "weight": re.compile(r"(.* )?weights?( .*)?|wt?s?"),
}
_NAME_TITLE = re.compile(r"constraints?( names?)?|names?|abbreviation|abbr")
_NAME_AND_NUMBER = re.compile(r"\s*(.*?[^\s,;|:=])(?:\s*[:=]\s*| +)([-+−]?\d[\d.,e+-]*?)[,;]?\s*")
_NEXT_ASSIGNMENT = re.compile(r"(?<=\d)[,;]\s*(?=[^=:]+[=:]\s*[-+−]?\d)")
STRATA_OR_VALUES = (
    "the numbers could be strata, with the lowest on top, or ranking values, with the highest "
    "on top; head their column 'stratum', 'ranking value' or 'weight'"
)


class Title(NamedTuple):
    """The position and meaning of the heading over a column of numbers."""

    row: int
    column: int
    kind: str
    """A key of ``_TITLES``."""


def rows_of(text: str) -> list[Row]:
    """The cells of a delimited table, or of lines such as ``Max  100.5`` or ``Max = 100.5``."""
    lines = text.split("\n") if "\n" in text.strip() else _NEXT_ASSIGNMENT.split(text)
    filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    matches = [_NAME_AND_NUMBER.fullmatch(line) for _, line in filled]
    if "\t" in text or 2 * sum(map(bool, matches)) < len(filled):
        return list(text_grid(text + "\n").rows)
    return [
        Row(number, list(match.groups()) if match else re.split(r"\s\s+", line.strip()))
        for (number, line), match in zip(filled, matches, strict=True)
    ]


def numbers_in(row: Row) -> list[int]:
    """The columns of a row that hold numbers."""
    return [column for column, cell in enumerate(row.cells) if "*" not in cell and is_count(cell)]


def find_title(rows: Sequence[Row]) -> Title | None:
    """The heading that says what a column of numbers means."""
    for position, row in enumerate(rows):
        if len(row.cells) < 2 or numbers_in(row):
            continue
        for kind, pattern in _TITLES.items():
            for column, cell in enumerate(row.cells):
                if pattern.fullmatch(_words(cell)) and any(
                    column in numbers_in(below) for below in rows[position + 1 :]
                ):
                    return Title(position, column, kind)
    return None


def read_table(rows: Sequence[Row], constraints: Constraints) -> GrammarClaim:
    r"""Ranking values, the highest on top; or, if a heading says so, weights or strata.

    >>> print(read_table(rows_of("a,90\nb,100.5\nc,90"), Constraints("ABC")).grammar)
    B >> {A, C}
    >>> print(read_table(rows_of("name,stratum\na,1\nb,2\nc,1"), Constraints("ABC")).grammar)
    {A, C} >> B
    """
    from_r = names_by_r_spelling(constraints)
    rows = [Row(row.number, [from_r.get(cell, cell) for cell in row.cells]) for row in rows]
    title = find_title(rows)
    if title and rows[title.row].cells[title.column] in constraints.names:
        title = None
    kind = title.kind if title else None
    cells = [cell for row in rows for cell in row.cells]
    weighted = kind not in ("ranking value", "stratum") and says_weights(cells, constraints)
    if weighted and title:
        title = _weights_title(rows[title.row], title)
    if title:
        header, body, column = rows[title.row], rows[title.row + 1 :], title.column
        named = (i for i, cell in enumerate(header.cells) if _NAME_TITLE.fullmatch(_words(cell)))
        names = next(named, None)
    else:
        body, names = list(_transposed(rows)), None
        column = _only_numbers(body)
    entries = [entry for row in body if (entry := _entry(row, column, names, constraints))]
    values = [(constraints.names[c], number) for c, number in entries]
    if weighted:
        return weights_claim(values, constraints, framework_named(cells, constraints))
    numbers = [number for _, number in entries]
    ordinal = len(set(numbers)) > 1 and counts_from_one(sorted(numbers))
    if kind == "stratum" or (kind == "rank" and ordinal):
        return GrammarClaim.from_ranking(
            from_numbered(((n, 1 << c) for c, n in entries), constraints)
        )
    if kind == "rank":
        raise InputError(STRATA_OR_VALUES)
    # A vague heading is trusted only if the numbers agree with it.
    in_doubt = kind in (None, "ranking") and ordinal and numbers != sorted(numbers, reverse=True)
    return values_claim(
        values, constraints, unlabelled="ranking" not in str(kind), may_be_strata=in_doubt
    )


def read_languages(rows: Sequence[Row], constraints: Constraints) -> LanguagesClaim | None:
    """A row for each language and a column for each input, as in OT-Help; None for other tables.

    A column ``solution`` says ``HG`` of a language that only weights give.
    """
    header = rows[0].cells if rows[1:] else []
    titles = list(map(_words, header))
    if {"language", "solution"}.isdisjoint(titles) or set(header) & set(constraints.names):
        return None
    solution = titles.index("solution") if "solution" in titles else None
    return LanguagesClaim(
        tuple({title: row.cell(i) for i, title in enumerate(header)} for row in rows[1:]),
        tuple(_words(row.cell(solution)) not in ("hg", "hg only") for row in rows[1:]),
    )


def _weights_title(header: Row, title: Title) -> Title:
    """The column of weights in a table that speaks of them, which may have other numbers too."""
    words = list(map(_words, header.cells))
    columns = [i for i, cell in enumerate(words) if _TITLES["weight"].fullmatch(cell)]
    plain = [i for i in columns if re.fullmatch("(final )?weights?", words[i])]
    if len(columns := plain or columns) > 1 or (not columns and title.kind == "rank"):
        raise InputError("head exactly one column 'weight'", row=header.number)
    return title._replace(column=columns[0]) if columns else title


def _words(cell: str) -> str:
    return " ".join(re.findall(r"[a-z]+", cell.casefold()))


def _transposed(rows: Sequence[Row]) -> Sequence[Row]:
    """A row of names over a row of numbers, turned so that each constraint has its own row."""
    numeric = [position for position, row in enumerate(rows) if numbers_in(row)]
    if len(numeric) != 1 or not numeric[0] or len(numbers_in(rows[numeric[0]])) < 2:
        return rows
    names, values = rows[numeric[0] - 1], rows[numeric[0]]
    columns = [column for column in numbers_in(values) if names.cell(column)]
    return [Row(names.number, [names.cells[column], values.cells[column]]) for column in columns]


def _only_numbers(rows: Sequence[Row]) -> int:
    row = next(row for row in reversed(rows) if len(row.cells) > 1 and numbers_in(row))
    if len(columns := numbers_in(row)) > 1:
        raise InputError(
            "several columns hold numbers; head one 'ranking value', 'stratum' or 'weight'",
            row=row.number,
        )
    return columns[0]


def _entry(
    row: Row, column: int, names: int | None, constraints: Constraints
) -> tuple[int, float] | None:
    """A row's constraint and its number; None for a title or a footer."""
    numeric = numbers_in(row)
    texts = [cell for i, cell in enumerate(row.cells) if cell and i != column and i not in numeric]
    if names is not None:
        texts = [cell for cell in row.cells[names : names + 1] if cell]
    if not texts:
        return None
    with in_row(row.number):
        if column in numeric:
            return constraints.position(texts[0]), violations(row.cells[column])
        if any(texts[0] in (c.name, c.abbreviation) for c in constraints):
            raise InputError(f"{texts[0]!r} needs a number, not {row.cell(column)!r}")
    return None
