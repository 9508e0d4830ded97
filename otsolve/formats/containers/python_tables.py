"""Tables as Python objects: a pandas DataFrame, or lists and dicts."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from otsolve.formats.cells import Memo, unambiguous_text
from otsolve.formats.files import normalised
from otsolve.formats.grids import Grid, Row, filled_rows
from otsolve.utils.errors import InputError


def _cell_text(value: object) -> str:
    """A cell as it would be typed. None and NaN are empty, and True is 1."""
    if isinstance(value, str):
        return normalised(value).strip()
    if isinstance(value, Real | np.bool_):
        number = float(value)
        if np.isfinite(number):
            return unambiguous_text(number)
        return "" if np.isnan(number) else str(value)
    return "" if value is None else str(value).strip()


def value_rows(records: Iterable[Iterable[object]]) -> list[Row]:
    """Rows of numbers, strings and blanks as rows of text."""
    text = Memo(_cell_text).__getitem__
    return filled_rows(enumerate((list(map(text, record)) for record in records), 1))


def object_grid(table: Any) -> Grid:
    """A DataFrame, a list of rows or of dicts, a dict of columns, or nested dicts by input."""
    try:
        return Grid(value_rows(_records(table)))
    except (TypeError, AttributeError) as error:
        raise InputError(
            "expected a path, ERC strings, or a table: a DataFrame, a list of rows or of dicts, "
            f"or {{input: {{candidate: {{constraint: violations}}}}}} ({error})"
        ) from None


def _records(table: Any) -> Iterable[Iterable[object]]:
    if hasattr(table, "reset_index"):
        if any(table.index.names) or table.index.dtype.kind not in "iu":
            unnamed = not any(table.index.names) and table.index.nlevels == 1
            table = table.reset_index(names="" if unnamed else None, allow_duplicates=True)
        return [table.columns, *table.astype(object).where(table.notna(), None).to_numpy().tolist()]
    if isinstance(table, Mapping):
        if not any(isinstance(value, Mapping) for value in table.values()):
            if len({len(column) for column in table.values()}) > 1:
                raise InputError("the table's columns differ in length")
            return [table.keys(), *zip(*table.values(), strict=True)]
        table = [
            _candidate(input, form, marks)
            for input, candidates in table.items()
            for form, marks in candidates.items()
        ]
        if not any(str(key).casefold() in ("frequency", "winner") for row in table for key in row):
            table = [{"input": "", "output": "", "frequency": 0} | row for row in table]
    rows = list(table)
    if rows and isinstance(rows[0], Mapping):
        titles = dict.fromkeys(title for row in rows for title in row)
        return [titles, *([row.get(title) for title in titles] for row in rows)]
    return rows


def _candidate(input: str, form: str, marks: Any) -> dict[str, object]:
    if not isinstance(marks, Mapping):
        marks = {f"C{number}": count for number, count in enumerate(marks, 1)}
    return {"input": input, "output": form, **marks}
