"""Languages as lines of JSON or CSV, many at a time.

Nearly all of a line is names, which are escaped once. NumPy picks them out for a whole batch.
"""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from math import gcd

import numpy as np
from numpy.typing import NDArray

from otsolve.core.numerals import printable
from otsolve.core.rankings import quoted
from otsolve.formats.cells import number_text
from otsolve.formats.writers.tables import comma_text
from otsolve.languages.listing import Language, RankingSpace, language_arrays

Formatter = Callable[[Sequence[Language]], str]

_SIZES_KEPT = 4096


def json_formatter(space: RankingSpace, end: str, ensure_ascii: bool) -> Formatter:
    """A function that gives the text of each language's ``to_json()``, followed by ``end``."""
    system, encode = space.system, json.JSONEncoder(ensure_ascii=ensure_ascii).encode
    winners = [
        f"{', ' * (input > 0)}{encode(system.inputs[input])}: {encode(labels)}"
        for input, labels in zip(system.input_of, system.labels, strict=True)
    ]
    names = list(map(encode, system.given.constraints.names))
    winner_texts, strata_texts = np.array(winners, object), _strata_texts(names, "[", "], [")
    total, last = space.rankings, "]" * bool(names) + "]}" + end

    @lru_cache(_SIZES_KEPT)
    def size_text(rankings: int) -> str:
        divisor = gcd(rankings, total)
        volume = f"{printable(rankings // divisor)}/{printable(total // divisor)}"
        return f'}}, "rankings": "{rankings}", "volume": "{volume}", "ercs": ['

    def ercs_text(letters: str) -> str:
        return '"' + letters[:-1].replace(" ", '", "') + '"' if letters else ""

    def format_all(languages: Sequence[Language]) -> str:
        rankings, groups, depths, letters = language_arrays(languages)
        sizes, ercs = list(map(size_text, rankings)), list(map(ercs_text, letters))
        parts = winner_texts[groups], sizes, ercs, '], "strata": [', _strata(strata_texts, depths)
        return _joined(len(languages), '{"winners": {', *parts, last)

    return format_all


def csv_formatter(space: RankingSpace) -> Formatter:
    """A function that gives each language's row, as ``writing.table_layout`` lays it out."""
    system, total = space.system, space.rankings
    winners = [comma_text([["", mapping.output]])[:-2] for mapping in system.mappings]
    names = [quoted(name).replace('"', '""') for name in system.given.constraints.names]
    winner_texts, strata_texts = np.array(winners, object), _strata_texts(names, "{", "} >> {")

    @lru_cache(_SIZES_KEPT)
    def size_text(rankings: int) -> str:
        return f"{rankings},{number_text(rankings / total)}"

    def format_all(languages: Sequence[Language]) -> str:
        rankings, groups, depths, letters = language_arrays(languages)
        figures = list(map(size_text, rankings))
        ercs = [f'}}",{rows[:-1]}\r\n' for rows in letters]
        strata = _strata(strata_texts, depths)
        return _joined(len(languages), figures, winner_texts[groups], ',"', strata, ercs)

    return format_all


def _strata_texts(names: list[str], opening: str, boundary: str) -> NDArray[np.object_]:
    """Each name as it is written within a stratum, first in a stratum, and first of all."""
    return np.array([mark + name for mark in (", ", boundary, opening) for name in names], object)


def _strata(texts: NDArray[np.object_], depths: NDArray[np.ushort]) -> NDArray[np.object_]:
    """For each language, the text of each of its constraints, from the top."""
    order = depths.argsort(axis=1, kind="stable")
    ordered, size = np.take_along_axis(depths, order, axis=1), depths.shape[1]
    order[:, 1:] += size * (ordered[:, 1:] != ordered[:, :-1])
    order[:, :1] += 2 * size
    return texts[order]


def _joined(lines: int, *parts: str | list[str] | NDArray[np.object_]) -> str:
    """Join lines whose parts are the same for all, one string for each, or a row for each."""
    columns = [np.array(part, object, copy=None, ndmin=1) for part in parts]
    columns = [c if c.ndim == 2 else np.broadcast_to(c[:, None], (lines, 1)) for c in columns]
    return "".join(np.hstack(columns).ravel().tolist())
