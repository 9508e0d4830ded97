"""Read tables of W, L and e: comparative tableaux, bare ERCs, and reports in several blocks."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, compress
from math import nan

import numpy as np

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERC, ERCSet, Pair, compare
from otsolve.formats.cells import ERC_MARKS, is_count, is_mark, split_hybrid
from otsolve.formats.grids import ROWS_SAMPLED, Grid, Row, cell_values, column_cells
from otsolve.formats.labels import class_cells, constraints_of, folded, is_class_row
from otsolve.formats.tables.titles import NUMBERED_NAME, role_of
from otsolve.utils.errors import InputError
from otsolve.utils.readings import Reading

_LABEL_TITLES = {"erc", "erclabel", "input", "winner", "loser"}
_PREFERENCES = {"W": 1, "w": 1, "L": -1, "l": -1, "E": 0, "e": 0, "": 0}
_BARE_ROW = re.compile(r"[WLe\s]+", re.IGNORECASE)


def has_bare_rows(grid: Grid) -> bool:
    """Whether the first row is already an ERC, such as ``WeeL``, and not a header."""
    first = grid.rows[0].cells
    return all(_BARE_ROW.fullmatch(cell) for cell in first) and (
        set(first) <= ERC_MARKS or all(len(row.cells) == 1 for row in grid.rows)
    )


def read_bare_rows(grid: Grid) -> ERCSet:
    """ERCs without a header, over constraints that are named C1, C2 and so on."""
    texts = {number: "".join(cell or "e" for cell in cells) for number, cells in grid.rows}
    rows = [Row(number, re.findall(r"\S", text)) for number, text in texts.items()]
    size = len(rows[0].cells)
    for number, letters in rows:
        if len(letters) != size:
            raise InputError(f"this ERC has {len(letters)} letters, not {size}", row=number)
    ercs = _ercs(rows, range(size), (f"row {row.number}" for row in rows))
    return ERCSet(ercs, Constraints.numbered(size), read=Reading("bare ERCs"))


def holds_ercs(header: Row, body: Sequence[Row]) -> bool:
    """Whether the marks under a header are letters, and not violations."""
    labels = _label_count(header, body)
    sample = [row for row in body[:60] if not is_class_row(row, header)]
    marks = set().union(*(row.cells[labels:] for row in sample)) - {""}
    counts = set(filter(is_count, marks))
    if any(all(split_hybrid(cell)) for cell in marks):
        return False
    if counts and any(role_of(title) == "output" for title in header.cells):
        return False
    # Workings beside tableaux may hold letters too, but under no name.
    titles = header.cells[labels:]
    named = Counter(chain.from_iterable(compress(row.cells[labels:], titles) for row in sample))
    return not sample or sum(named[c] for c in ERC_MARKS) > sum(named[c] for c in counts)


def _label_count(header: Row, body: Sequence[Row]) -> int:
    """How many columns stand before the constraints, if this is a table of ERCs."""
    sample = [row for row in body[:ROWS_SAMPLED] if not is_class_row(row, header)]
    for column, title in enumerate(header.cells):
        cells = column_cells(sample, column)
        if column == 0:
            texts = sum(bool(cell) and cell not in ERC_MARKS for cell in cells)
            holds_labels = texts > sum(cell in ERC_MARKS for cell in cells)
        else:
            holds_labels = len(cells) > 1 and not any(map(is_mark, cells))
        if title and folded(title) not in _LABEL_TITLES and not holds_labels:
            return column
    return len(header.cells)


def read_ercs(rows: list[Row], ignored: Sequence[int] = ()) -> ERCSet:
    """The ERCs under the header that opens these rows, without the ignored columns."""
    header, body = rows[0], rows[1:]
    if ERC_MARKS.issuperset(filter(None, header.cells[1:])):
        raise InputError("expected the constraints' names above the ERCs", row=header.number)
    if is_report(header):
        return _read_report(rows)
    labels = _label_count(header, body)
    columns = _named_columns(header, body, labels, ignored)
    notes: list[str] = []
    classes = [row for row in body if is_class_row(row, header)]
    constraints = constraints_of(
        [header.cells[column] for column in columns],
        notes,
        classes=class_cells(classes[-1], columns) if classes else (),
    )
    titles = [folded(title) for title in header.cells[:labels]]
    body = [r for r in body if r.cells[labels:] != header.cells[labels:] and r not in classes]
    return ERCSet(_ercs(body, columns, (_origin(row, titles) for row in body)), constraints, notes)


def _named_columns(header: Row, body: list[Row], start: int, ignored: Sequence[int]) -> list[int]:
    """The constraints' columns, which leaves out remarks. A column with no name must be empty."""
    columns = []
    for column in range(start, max(len(row.cells) for row in (header, *body))):
        title = header.cell(column)
        if column in ignored:
            continue
        if not title and (row := next((r for r in body if r.cell(column)), None)):
            cause = f"{row.cell(column)[:40]!r} stands under no constraint's name"
            raise InputError(cause, row=row.number, column=column + 1)
        if role_of(title) == "remark":
            filled = set(column_cells(body, column)) - {""}
            columns += [column] * (bool(filled) and filled <= ERC_MARKS)
        elif title:
            columns.append(column)
    if not columns:
        raise InputError("the header names no constraint", row=header.number)
    return columns


def _origin(row: Row, titles: list[str]) -> Pair | str:
    if set(Pair._fields) <= set(titles):
        return Pair(*(row.cell(titles.index(part)) for part in Pair._fields))
    return " ".join(filter(None, row.cells[: len(titles)])) or f"row {row.number}"


def _ercs(rows: list[Row], columns: Sequence[int], origins: Iterable[Pair | str]) -> list[ERC]:
    """The ERC of each row, whose constraints are in these columns."""
    marks = cell_values(rows, columns, lambda cell: _PREFERENCES.get(cell, nan))
    for position, place in np.argwhere(np.isnan(marks))[:1].tolist():
        row, column = rows[position], columns[place]
        cause = f"{row.cell(column)[:40]!r} is not W, L, e or empty"
        raise InputError(cause, row=row.number, column=column + 1)
    sides = zip(compare(0, marks), origins, strict=True)
    return [ERC(w, l, origin, len(columns)) for (w, l), origin in sides]


def is_report(header: Row) -> bool:
    """Whether a header numbers its constraints, as in ``2:WSP``, as ranking reports do."""
    numbers = sorted(int(match[1]) for match in _numbered(header).values())
    return len(numbers) > 1 and numbers == list(range(1, len(numbers) + 1))


def _numbered(row: Row) -> dict[int, re.Match[str]]:
    return {i: match for i, cell in enumerate(row.cells) if (match := NUMBERED_NAME.match(cell))}


def _read_report(rows: list[Row]) -> ERCSet:
    """The distinct ERCs of all blocks. A block runs from its header to the next blank row."""
    names: dict[int, str] = {}
    blocks: list[tuple[Row, list[Row]]] = []
    next_in_block = 0
    for row in rows:
        if is_report(row):
            blocks.append((row, []))
            for match in _numbered(row).values():
                if names.setdefault(int(match[1]), match[2]) != match[2]:
                    raise InputError(f"constraint {match[1]} changes its name", row=row.number)
        elif row.number == next_in_block or (
            any(cell in ("W", "L") for cell in row.cells[min(_numbered(blocks[-1][0])) :])
        ):
            blocks[-1][1].append(row)
        else:
            continue
        next_in_block = row.number + 1
    ercs: dict[ERC, None] = {}
    for header, body in blocks:
        numbered = _numbered(header)
        columns = sorted(numbered, key=lambda column: int(numbered[column][1]))
        titles = [folded(title) for title in header.cells[: min(numbered)]]
        ercs |= dict.fromkeys(_ercs(body, columns, (_origin(row, titles) for row in body)))
    notes = []
    if len(blocks) > 1:
        notes.append(f"The {len(blocks)} blocks of ERCs are read as one set, without repeats.")
    return ERCSet(ercs, constraints_of([names[n] for n in sorted(names)], notes), notes)
