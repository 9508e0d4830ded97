"""Measure a table's cells, and split or shorten a table that is too wide or too long."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from rich.cells import cell_len

from otsolve.display.blocks import Block, Blocks, SmallCaps, Table

WIDEST_UNTURNED = 90

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_WORD_OR_BRACKETS = re.compile(r"\([^)]*\)|\[[^]]*]|[_^]\{[^}]*}|(?<![^\W\d_])([A-Z][A-Za-z]*)")
_SEGMENTS = re.compile(r"[A-Z]+|(?!No$)(?:[CVN]+[a-z]?)+")
_ROWS_IN_BRIEF = 60
_CELLS_IN_BRIEF = 5_000
_TEXTS_REMEMBERED = 4096

_width = lru_cache(_TEXTS_REMEMBERED)(cell_len)


def one_line(value: object) -> str:
    """Return text with spaces in place of line breaks and control codes."""
    return _CONTROLS.sub(" ", str(value))


def small_cap_runs(cell: object) -> list[tuple[str, bool]]:
    """Split a cell's text into runs, and say of each whether it is in small capitals.

    Only a name's capitalised words are. Features in brackets and segments keep their case, since
    a small capital is a different sound in the IPA.

    >>> small_cap_runs(SmallCaps("Ident(Voice)")), small_cap_runs(SmallCaps("*VbV"))
    ([('Ident', True), ('(Voice)', False)], [('*VbV', False)])
    """
    text, runs, end = str(cell), [], 0
    for match in _WORD_OR_BRACKETS.finditer(text) if isinstance(cell, SmallCaps) else ():
        if match[1] and not _SEGMENTS.fullmatch(match[1]):
            runs += [(text[end : match.start()], False), (match[1], True)]
            end = match.end()
    return [run for run in (*runs, (text[end:], False)) if run[0]]


def texts(table: Table) -> list[list[str]]:
    """Return the header and then the rows, with each cell as one line of text."""
    rows = [list(map(str, row)) for row in (table.header, *table.rows)]
    return [row if "".join(row).isprintable() else list(map(one_line, row)) for row in rows]


def widths(rows: Sequence[Sequence[str]]) -> list[int]:
    """Return the width of each column, in terminal cells."""
    return [max(map(_width, column)) for column in zip(*rows, strict=True)]


@lru_cache(_TEXTS_REMEMBERED)
def padded(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def wrapped(words: str, width: int) -> list[str]:
    """Wrap text without breaking names or numbers, so that they can be copied."""
    return textwrap.wrap(words, width, break_long_words=False, break_on_hyphens=False) or [""]


def has_turned_header(table: Table) -> bool:
    """Return whether the column names should be rotated, as they make the table too wide."""
    header, *rows = (row[table.labels :] for row in texts(table))
    across = sum(widths([header]))
    return across > WIDEST_UNTURNED and across > 2 * sum(widths(rows))


def column_groups(table: Table, sizes: Sequence[int], room: int) -> Iterator[Table]:
    """Split a table into parts no wider than ``room``, each of which repeats the labels."""
    labels = range(table.labels)
    room -= sum(sizes[: table.labels])
    groups: list[list[int]] = [[]]
    for column in range(table.labels, len(sizes)):
        if groups[-1] and sum(sizes[c] for c in (*groups[-1], column)) > room:
            groups.append([])
        groups[-1].append(column)
    for number, group in enumerate(groups):
        kept = [*labels, *group]
        yield replace(
            table,
            header=[table.header[column] for column in kept],
            rows=[[row[column] for column in kept] for row in table.rows],
            caption="" if number else table.caption,
            tied={place for place, c in enumerate(group[1:], table.labels + 1) if c in table.tied},
        )


def abridged(blocks: Iterable[Block], remedy: str = "print() shows everything") -> Blocks:
    """Yield the blocks, with long tables cut short so that a notebook or browser stays fast."""
    cells = 0
    for block in blocks:
        if cells > _CELLS_IN_BRIEF:
            yield f"More follows, which is left out here; {remedy}."
            return
        if not isinstance(block, Table):
            yield block
            continue
        most = min(_ROWS_IN_BRIEF, _CELLS_IN_BRIEF // max(1, len(block.header)) + 1)
        rows = block.rows[:most]
        cells += len(rows) * len(block.header)
        yield replace(block, rows=rows)
        if len(block.rows) > most:
            yield f"The first {most} of {len(block.rows):,} rows; {remedy}."
