"""Tables of W, L and e: ours, Tesar's, comparative tableaux, and reports in several blocks."""

import re
from collections.abc import Sequence

from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERC, ERCSet, Pair
from otsolve.core.errors import InputError
from otsolve.formats.cells import ERC_MARKS, is_mark
from otsolve.formats.columns import NUMBERED_NAME, class_cells, is_class_row, named_columns
from otsolve.formats.grids import Grid, Row
from otsolve.formats.labels import constraints_of, folded

_LABEL_TITLES = {"erc", "erclabel", "input", "winner", "loser"}
_BARE_ROW = re.compile(r"[WLe\s]+", re.IGNORECASE)
_ROWS_SAMPLED = 200


def has_bare_rows(grid: Grid) -> bool:
    """Whether the first row is already an ERC, such as ``WeeL``, and not a header."""
    first = grid.rows[0].cells
    return all(_BARE_ROW.fullmatch(cell) for cell in first) and (
        set(first) <= ERC_MARKS or all(len(row.cells) == 1 for row in grid.rows)
    )


def read_bare_rows(grid: Grid) -> ERCSet:
    ercs, size = [], len(_letters(grid.rows[0]))
    for row in grid.rows:
        letters = _letters(row)
        if len(letters) != size:
            raise InputError(f"this ERC has {len(letters)} letters, not {size}", row=row.number)
        ercs.append(_erc(Row(row.number, letters), range(size), range(size), f"row {row.number}"))
    return ERCSet(ercs, Constraints.numbered(size), grid.notes)


def _letters(row: Row) -> list[str]:
    return list("".join("".join(cell.split()) or "e" for cell in row.cells))


def label_count(header: Row, body: Sequence[Row]) -> int:
    """How many columns stand before the constraints, if this is a table of ERCs."""
    sample = [row for row in body[:_ROWS_SAMPLED] if not is_class_row(row, header)]
    for column, title in enumerate(header.cells):
        cells = [row.cell(column) for row in sample]
        texts = sum(bool(cell) and cell not in ERC_MARKS for cell in cells)
        if column == 0:
            holds_labels = texts > sum(cell in ERC_MARKS for cell in cells)
        else:
            holds_labels = len(cells) > 1 and not any(map(is_mark, cells))
        if title and folded(title) not in _LABEL_TITLES and not holds_labels:
            return column
    return len(header.cells)


def read_erc_table(header: Row, body: Sequence[Row], notes: list[str]) -> ERCSet:
    labels = label_count(header, body)
    columns = named_columns(header, body, labels)
    classes = [row for row in body if is_class_row(row, header)]
    constraints = constraints_of(
        [header.cells[column] for column in columns],
        notes,
        classes=class_cells(classes[-1], columns) if classes else (),
    )
    titles = [folded(title) for title in header.cells[:labels]]
    ercs = [
        _erc(row, columns, range(len(columns)), _origin(row, titles))
        for row in body
        if row not in classes and row.cells[labels:] != header.cells[labels:]
    ]
    return ERCSet(ercs, constraints, notes)


def _origin(row: Row, titles: list[str]) -> Pair | str:
    if set(Pair._fields) <= set(titles):
        return Pair(*(row.cell(titles.index(part)) for part in Pair._fields))
    return " ".join(filter(None, row.cells[: len(titles)])) or f"row {row.number}"


def _erc(row: Row, columns: Sequence[int], positions: Sequence[int], origin: Pair | str) -> ERC:
    w = l = 0
    cells = row.cells
    for column, position in zip(columns, positions, strict=True):
        if column >= len(cells):
            break
        cell = cells[column]
        if not cell or cell == "e":
            continue
        if cell not in ERC_MARKS:
            raise InputError(
                f"{cell[:40]!r} is not W, L, e or empty", row=row.number, column=column + 1
            )
        w |= (cell in "Ww") << position
        l |= (cell in "Ll") << position
    return ERC(w, l, origin)


def is_report(header: Row) -> bool:
    """Whether the constraints are numbered, as ``2:WSP``, in the way of reordered blocks."""
    numbers = sorted(int(match[1]) for match in _numbered(header).values())
    return len(numbers) > 1 and numbers == list(range(1, len(numbers) + 1))


def _numbered(row: Row) -> dict[int, re.Match[str]]:
    return {i: match for i, cell in enumerate(row.cells) if (match := NUMBERED_NAME.match(cell))}


def read_report(rows: Sequence[Row], notes: list[str]) -> ERCSet:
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
        positions = [int(match[1]) - 1 for match in numbered.values()]
        titles = [folded(title) for title in header.cells[: min(numbered)]]
        for row in body:
            ercs.setdefault(_erc(row, list(numbered), positions, _origin(row, titles)))
    if len(blocks) > 1:
        notes.append(f"The {len(blocks)} blocks of ERCs are read as one set, without repeats.")
    return ERCSet(ercs, constraints_of([names[n] for n in sorted(names)], notes), notes)
