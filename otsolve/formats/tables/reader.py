"""Build tableaux from blocks of rows whose roles are known."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from operator import itemgetter, ne
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.errors import InputError
from otsolve.core.limits import checkpoint
from otsolve.core.messages import listed
from otsolve.core.options import option
from otsolve.core.readings import Reading
from otsolve.core.tableaux import Tableau, Tableaux
from otsolve.formats import cells
from otsolve.formats.grids import ROWS_SAMPLED, Row
from otsolve.formats.labels import (
    DITTOS,
    class_cells,
    constraints_of,
    distinct,
    matched_names,
    overt_form,
)
from otsolve.formats.tables.derived import Numbers, NumericTable, classify
from otsolve.formats.tables.rows import Block
from otsolve.formats.tables.titles import (
    NUMBERED_NAME,
    ColumnOptions,
    ambiguous,
    column_name,
    kind_of_values,
)

_HAND_FIRST = re.compile(rf"{cells.ITEM}?\s*{cells.HAND}\s*")
_ITEM = re.compile(rf"^{cells.ITEM}\s+")
_TABLEAUX_PER_CHECKPOINT = 1024


class _Place(NamedTuple):
    """Where a numeric column stands in one block."""

    block: Block
    column: int
    rows: slice
    """The block's candidates, among those of all blocks."""


def read_tableaux(blocks: Sequence[Block], options: ColumnOptions, notes: list[str]) -> Tableaux:
    """The tableaux of all the blocks, whose columns are matched by name."""
    places = _numeric_columns(blocks, options)
    forms, overt, frequencies = _forms_and_frequencies(blocks)
    groups = _groups(blocks, notes)
    numbers = np.zeros((len(forms), len(places)))
    for block, rows, positions, columns in _by_block(places, range(len(places))):
        value = partial(cells.violations_or_nan, separators=block.separators)
        numbers[rows, positions] = _numbers(block.candidates, columns, value)
    values = _values(places, len(forms))
    kept, has_harmony = _constraint_columns(places, numbers, values, groups, frequencies, options)
    if not kept:
        raise InputError("the header names no constraint", row=blocks[0].header.number)
    for block, rows, positions, columns in _by_block(places, kept):
        _check_hybrid(block, columns, numbers[rows, positions], frequencies[rows])
    if "numbers" in values and (has_harmony or "weights" in values):
        values.setdefault("weights", values.pop("numbers"))
    marks: NDArray[Any] = numbers if len(kept) == len(places) else numbers[:, kept]
    marks = marks.astype(np.float64 if np.any(marks != np.rint(marks)) else np.int64, copy=False)
    tableaux = []
    for input, members in groups:
        labels, heard = [forms[row] for row in members], [overt[row] for row in members]
        is_run = members[-1] - members[0] < len(members)
        own = slice(members[0], members[-1] + 1) if is_run else members
        tableaux.append(Tableau(input, labels, marks[own], frequencies[own].tolist(), heard))
        if len(tableaux) % _TABLEAUX_PER_CHECKPOINT == 0:
            checkpoint()
    firsts = [places[position][0] for position in kept]
    names = [_name(block.header, column) for block, column, _ in firsts]
    constraints = constraints_of(
        names,
        notes,
        [block.abbreviations.cell(column) for block, column, _ in firsts],
        [class_cells(block.classes, [column])[0] for block, column, _ in firsts],
    )
    if absent := [n for n, p in zip(names, kept, strict=True) if len(places[p]) < len(blocks)]:
        notes.append(f"Tables that omit a constraint count as not violating it: {listed(absent)}.")
    derived = [found[0] for position, found in enumerate(places) if position not in kept]
    return Tableaux(
        tableaux,
        constraints,
        notes=dict.fromkeys(notes),
        read=_reading(blocks, derived, has_winners=bool(frequencies.any())),
        values={kind: row for kind, v in values.items() if (row := _one_value_each(v[:, kept]))},
    )


def _numeric_columns(blocks: Sequence[Block], options: ColumnOptions) -> list[list[_Place]]:
    """Each numeric column of the whole, with its place in every block that has it."""
    found, stop = [], 0
    for block in blocks:
        header, columns = block.header, block.columns
        first = next(b.header for b in blocks if b.columns is columns)
        rows = slice(stop, stop := stop + len(block.candidates))
        numeric = columns.numeric if header is first else _later_columns(block, first, options)
        used = [c for c in numeric if header.cell(c) or any(r.cell(c) for r in block.candidates)]
        if not any(map(header.cell, used)):
            raise InputError(
                f"the header names no constraint; a list of winners goes with {option('winners')}",
                row=header.number,
            )
        found.append([_Place(block, column, rows) for column in used])
    names = [distinct([_name(p.block.header, p.column) for p in own]) for own in found]
    places: dict[str, list[_Place]] = {}
    for own, keys in zip(found, matched_names(names), strict=True):
        for place, key in zip(own, keys, strict=True):
            places.setdefault(key, []).append(place)
    return list(places.values())


def _by_block(
    places: list[list[_Place]], positions: Iterable[int]
) -> Iterable[tuple[Block, slice, list[int], list[int]]]:
    """Each block and its rows, with those of the positions that it has, and their columns."""
    found: dict[int, tuple[Block, slice, list[int], list[int]]] = {}
    for position in positions:
        for block, column, rows in places[position]:
            _, _, own, columns = found.setdefault(rows.start, (block, rows, [], []))
            own.append(position)
            columns.append(column)
    return found.values()


def _later_columns(block: Block, first: Row, options: ColumnOptions) -> list[int]:
    """The numeric columns under a further header, which may order and choose them otherwise."""
    header, columns = block.header, block.columns
    if header.cells[columns.output + 1 :] == first.cells[columns.output + 1 :]:
        return columns.numeric
    fixed = (*range(columns.output + 1, columns.start), columns.frequency, columns.hidden)
    if any(header.cell(c).casefold() != first.cell(c).casefold() for c in fixed):
        raise InputError(f"this header lacks a column of row {first.number}", row=header.number)
    labels = {first.cell(c) for c in columns.left_out} - {""}
    ignored = [c for c, role in options.roles(header).items() if role == "ignore"]
    width = max(len(row.cells) for row in (header, *block.candidates))
    return [
        c
        for c in range(columns.start, width)
        if header.cell(c) not in labels and c not in (*ignored, *fixed)
        if header.cell(c) or c not in columns.left_out
    ]


def _name(header: Row, column: int) -> str:
    """A constraint's name, without the number that OTWorkplace's later sheets put before it."""
    match = NUMBERED_NAME.match(header.cell(column))
    return match[2] if match and "Cand#" in header.cells else header.cell(column)


def _numbers(rows: Sequence[Row], columns: Sequence[int], value: Callable[[str], float]) -> Numbers:
    """The values of a rectangle of cells, in one pass that parses each distinct text once."""
    values = cells.Memo(value)
    width = max(columns) + 1
    pick = itemgetter(*columns) if len(columns) > 1 else itemgetter(slice(columns[0], width))
    padded = (c if len(c) >= width else c + [""] * (width - len(c)) for _, c in rows)
    try:
        block = map(values.__getitem__, chain.from_iterable(map(pick, padded)))
        return np.fromiter(block, np.float64, len(rows) * len(columns)).reshape(len(rows), -1)
    except InputError as error:
        error.row, error.column = next(
            (row.number, c + 1) for row in rows for c in columns if row.cell(c) not in values
        )
        raise


def _forms_and_frequencies(blocks: Sequence[Block]) -> tuple[list[str], list[str], Numbers]:
    """Each candidate's label, overt form and frequency. A hand counts 1 if there is no other."""
    labels: list[str] = []
    overt: list[str] = []
    frequencies = []
    for block in blocks:
        rows, columns = block.candidates, block.columns
        typed = [row.cells[columns.output] for row in rows]
        forms = list(map(_without_hand, typed))
        hands = np.fromiter(map(ne, typed, forms), bool)
        for column in columns.pointers:
            hands |= [bool(_HAND_FIRST.match(row.cell(column))) for row in rows]
        if columns.input is None:
            forms = [_ITEM.sub("", form) for form in forms]
        overt += map(overt_form, forms)
        if columns.hidden is not None:
            forms = [
                row.cell(columns.hidden) or form for row, form in zip(rows, forms, strict=True)
            ]
        labels += forms
        counts = np.zeros(len(rows))
        if columns.frequency is not None:
            value = partial(cells.frequency, separators=block.separators)
            counts = _numbers(rows, [columns.frequency], value)[:, 0]
        frequencies.append(np.where(counts > 0, counts, hands))
    return labels, overt, np.concatenate(frequencies)


def _without_hand(form: str) -> str:
    if hand := _HAND_FIRST.match(form):
        return form[hand.end() :]
    return form[:-1].rstrip() if form.endswith(cells.HANDS_AFTER) else form


def _groups(blocks: Sequence[Block], notes: list[str]) -> list[tuple[str, list[int]]]:
    """Each input with the positions of its candidates, counted through all the blocks."""
    groups: list[tuple[str, list[int]]] = []
    pools: dict[tuple[str, str], list[int]] = {}
    joined, position = [], 0
    for block in blocks:
        columns, members, previous = block.columns, None, ("", "")
        is_printed, is_pooled = columns.input is None, _is_pooled(block)
        for row, input in zip(block.candidates, block.inputs, strict=True):
            key = (row.cell(columns.tableau) if input else "", input)
            if members is not None and (not input or input in DITTOS):
                key = ("", "")
            elif not input and not is_printed:
                raise InputError("the first candidate has no input", row=row.number, column=1)
            elif is_pooled and key in pools:
                members = pools[key]
            elif key == previous and members is not None and not is_printed:
                joined.append(input)
            else:
                members = pools[key] = []
                groups.append((input, members))
            members.append(position)
            previous, position = key, position + 1
    if joined:
        notes.append(f"Adjacent rows with one input form one tableau: {listed(joined)}.")
    counts = Counter(input for input, _ in groups)
    if len(counts) < len(groups) and columns.tableau is None and not is_printed:
        repeated = listed(input for input, count in counts.items() if count > 1)
        notes.append(f"An input that returns later heads a separate tableau: {repeated}.")
    return groups


def _is_pooled(block: Block) -> bool:
    """Whether all rows with one input form one tableau, as in maxent.ot and hgR.

    OTSoft, which has no titles or two rows of them, and OTWorkplace keep them apart.
    """
    header, columns = block.header, block.columns
    is_titled = columns.input is not None and bool(header.cell(columns.output))
    return is_titled and not block.abbreviations.cells and header.cell(columns.frequency) != "opt"


def _check_hybrid(block: Block, columns: list[int], marks: Numbers, frequencies: Numbers) -> None:
    """Check the W and L of a hybrid tableau, whose first row wins unless another is marked."""
    sample = {row.cell(c) for row in block.candidates[:ROWS_SAMPLED] for c in columns}
    if not any(cells.split_hybrid(cell)[0] for cell in sample):
        return
    starts = [
        row
        for row, input in enumerate(block.inputs)
        if not row or input not in ("", block.inputs[row - 1])
    ]
    for start, stop in zip(starts, [*starts[1:], len(marks)], strict=True):
        rows = block.candidates[start:stop]
        letters = np.array([[cells.split_hybrid(row.cell(c))[0] for c in columns] for row in rows])
        if (letters != "").any():
            winner = start + int(np.argmax(frequencies[start:stop]))
            frequencies[winner] = frequencies[winner] or 1
            signs = np.sign(np.nan_to_num(marks[start:stop] - marks[winner])).astype(int)
            for row, c in np.argwhere(
                (np.array(["", "W", "L"])[signs] != letters) & (letters != "")
            ):
                raise InputError(
                    f"this {letters[row, c]} disagrees with the violations of the winner",
                    row=rows[row].number,
                    column=columns[c] + 1,
                )


def _values(places: list[list[_Place]], height: int) -> dict[str, Numbers]:
    """Each kind of value, such as the weights, for every cell; NaN where the file gives none."""
    values: dict[str, Numbers] = {}
    for position, found in enumerate(places):
        for block, column, rows in found:
            for row in block.values:
                labels = (
                    c
                    for c in row.cells[block.columns.start - 1 :: -1]
                    if c and not cells.is_count(c)
                )
                kind = kind_of_values(next(labels, "")) or "numbers"
                if kind not in values:
                    values[kind] = np.full((height, len(places)), np.nan)
                if cells.is_number(text := row.cell(column)):
                    value = cells.violations_or_nan(text, separators="")
                    values[kind][rows, position] = value
    return values


def _one_value_each(values: Numbers) -> tuple[float, ...]:
    """A value for each constraint, 0 where it is blank; or nothing if the blocks disagree."""
    low, high = np.nan_to_num(np.fmin.reduce(values)), np.nan_to_num(np.fmax.reduce(values))
    return tuple(low.tolist()) if np.array_equal(low, high) and not np.isnan(values).all() else ()


def _constraint_columns(
    places: list[list[_Place]],
    numbers: Numbers,
    values: dict[str, Numbers],
    groups: list[tuple[str, list[int]]],
    frequencies: Numbers,
    options: ColumnOptions,
) -> tuple[list[int], bool]:
    """The numeric columns that are constraints, and whether one of the others is the harmony."""
    # Derived columns end each block, though a later block may bring more constraints.
    order = sorted(
        range(len(places)),
        key=lambda p: min(column - len(block.header.cells) for block, column, _ in places[p]),
    )
    firsts = [places[position][0] for position in order]
    tableau = np.zeros(len(numbers), dtype=np.int_)
    members = list(chain.from_iterable(rows for _, rows in groups))
    tableau[members] = np.repeat(np.arange(len(groups)), [len(rows) for _, rows in groups])
    weights = values.get("weights", values.get("numbers"))
    table = NumericTable(
        [block.header.cell(column) for block, column, _ in firsts],
        numbers if order == sorted(order) else numbers[:, order],
        None if weights is None else weights[:, order],
        tableau,
        frequencies,
        [any(cells.shows_decimals(r.cell(c)) for r in b.candidates[:20]) for b, c, _ in firsts],
    )
    declared = {
        position
        for position, (block, column, _) in enumerate(firsts)
        if options.roles(block.header).get(column) == "constraint"
        or any("*" in row.cell(column) for row in block.candidates[:100])
    }
    verdicts = dict(zip(order, classify(table, declared), strict=True))
    has_harmony = "harmony" in verdicts.values()
    for position, verdict in verdicts.items():
        block, column, _ = places[position][0]
        if not block.header.cell(column) and verdict in ("constraint", "doubtful"):
            row = next(row for row in block.candidates if row.cell(column))
            raise InputError(
                f"{row.cell(column)[:40]!r} stands under no constraint's name; to leave the "
                f"column out, say {option('ignore', column + 1)}",
                row=row.number,
                column=column + 1,
            )
        if verdict == "doubtful":
            readings = "a constraint or a figure worked out from the others"
            raise ambiguous(block.header, column, readings, "constraint", "ignore")
        if verdict == "probability" and not (has_harmony or frequencies.any()):
            readings = "observed or predicted probabilities"
            raise ambiguous(block.header, column, readings, "frequency", "ignore")
        if verdict == "constraint" and np.isnan(numbers[:, position]).any():
            for block, column, _ in places[position]:  # Raise the error of the first bad cell.
                _numbers(
                    block.candidates,
                    [column],
                    partial(cells.violations, separators=block.separators),
                )
    return sorted(p for p, verdict in verdicts.items() if verdict == "constraint"), has_harmony


def _reading(blocks: Sequence[Block], derived: Iterable[_Place], has_winners: bool) -> Reading:
    header, columns = blocks[0].header, blocks[0].columns
    if columns.input is None:
        layout = "printed tableaux"
    else:
        layout = "table with titles" if header.cell(columns.output) else "OTSoft table"
    winners = "the marks by the candidates"
    if columns.frequency is not None:
        winners = f"column {column_name(header, columns.frequency)}"
    others = [(c, column_name(block.header, c)) for block, c, _ in derived]
    others += [(c, column_name(b.header, c)) for b in blocks for c in b.columns.left_out]
    return Reading(
        layout,
        winners=winners if has_winners else "",
        left_out=(
            *several("column", (name for _, name in sorted(others))),
            *several("row", sorted(number for block in blocks for number in block.left_out)),
        ),
    )


def several(noun: str, names: Iterable[object], most: int = 6) -> tuple[str, ...]:
    """One entry for ``Reading.left_out``, or none.

    >>> several("row", [4]), several("row", range(1, 9)), several("row", [])
    (('row 4',), ('rows 1, 2, 3, 4, 5, 6 and 2 more',), ())
    """
    unique = list(dict.fromkeys(map(str, names)))
    more = f" and {len(unique) - most:,} more" * (len(unique) > most)
    return (f"{noun}{'s' * (len(unique) > 1)} {', '.join(unique[:most])}{more}",) * bool(unique)
