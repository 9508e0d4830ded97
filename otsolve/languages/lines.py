"""Languages as lines of JSON or CSV, many at a time.

Nearly all of a line is names, which are escaped once and then picked out for a whole batch.
"""

import json
from functools import lru_cache
from math import gcd

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import Indices
from otsolve.core.rankings import quoted
from otsolve.formats.cells import number_text
from otsolve.formats.writers.table_rows import comma_text
from otsolve.languages.listing import Formatter, LanguageBatch, RankingSpace
from otsolve.languages.text_arrays import Texts, joined
from otsolve.utils.numerals import printable

_SIZES_KEPT = 4096


def json_formatter(space: RankingSpace, end: str, ensure_ascii: bool) -> Formatter:
    """A function that gives the text of each language's ``to_json()``, followed by ``end``."""
    system, encode = space.system, json.JSONEncoder(ensure_ascii=ensure_ascii).encode
    winners = Texts.of(
        f"{', ' * (input > 0)}{encode(system.inputs[input])}: {encode(labels)}"
        for input, labels in zip(system.input_of, system.labels, strict=True)
    )
    names = list(map(encode, system.given.constraints.names))
    ranked = _ranked_names(names, "[", "], [")
    total, last = space.rankings, "]" * bool(names) + "]}" + end

    @lru_cache(_SIZES_KEPT)
    def size_text(rankings: int) -> str:
        divisor = gcd(rankings, total)
        volume = f"{printable(rankings // divisor)}/{printable(total // divisor)}"
        return f'}}, "rankings": "{rankings}", "volume": "{volume}", "ercs": ['

    def format_all(batch: LanguageBatch) -> memoryview:
        blank = np.frombuffer(f'"{"e" * len(names)}", '.encode(), np.uint8)
        rows = np.tile(blank, (len(batch.letters), 1))
        rows[:, 1:-3] = batch.letters[:, :-1]
        return joined(
            len(batch.rankings),
            '{"winners": {',
            winners.take(batch.groups),
            Texts.of(map(size_text, batch.rankings)),
            _ercs(rows, batch.starts, separator=", "),
            '], "strata": [',
            _strata(ranked, batch.depths),
            last,
        )

    return format_all


def csv_formatter(space: RankingSpace) -> Formatter:
    """A function that gives each language's row, as ``writing.table_layout`` lays it out."""
    system, total = space.system, space.rankings
    winners = Texts.of(comma_text([["", mapping.output]])[:-2] for mapping in system.mappings)
    names = [quoted(name).replace('"', '""') for name in system.given.constraints.names]
    ranked = _ranked_names(names, "{", "} >> {")

    @lru_cache(_SIZES_KEPT)
    def size_text(rankings: int) -> str:
        return f"{rankings},{number_text(rankings / total)}"

    def format_all(batch: LanguageBatch) -> memoryview:
        return joined(
            len(batch.rankings),
            Texts.of(map(size_text, batch.rankings)),
            winners.take(batch.groups),
            ',"',
            _strata(ranked, batch.depths),
            '}",',
            _ercs(batch.letters, batch.starts, separator=" "),
            "\r\n",
        )

    return format_all


def _ercs(rows: NDArray[np.uint8], starts: Indices, separator: str) -> Texts:
    """For each language, the text of its rows without the separator that ends the last."""
    cuts = starts * rows.shape[1]
    return Texts(rows.ravel(), cuts[:-1], np.maximum(np.diff(cuts) - len(separator), 0))


def _ranked_names(names: list[str], opening: str, boundary: str) -> Texts:
    """Each name as it is written within a stratum, first in a stratum, and first of all."""
    return Texts.of(mark + name for mark in (", ", boundary, opening) for name in names)


def _strata(ranked: Texts, depths: Indices) -> Texts:
    """For each language, the text of each of its constraints, from the top."""
    size = depths.shape[1]
    keys = np.sort(depths << 32 | np.arange(size), axis=1)
    ordered, order = keys >> 32, keys & 0xFFFFFFFF
    order[:, 1:] += size * (ordered[:, 1:] != ordered[:, :-1])
    order[:, :1] += 2 * size
    return ranked.take(order)
