"""Languages or inventories as CSV or JSON Lines, a batch at a time."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from otsolve.core.errors import InputError
from otsolve.core.rankings import quoted
from otsolve.formats.files import FilePath, write_file
from otsolve.formats.table_writing import Cells, comma_text
from otsolve.languages.inventories import Inventory
from otsolve.languages.listing import Language, Space

Entries = Sequence[Language] | Sequence[Inventory]


def stream_format(path: FilePath) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in (".csv", ".jsonl"):
        raise InputError("languages are written to .csv or .jsonl", file=os.fspath(path))
    return suffix


def write_entries(
    path: FilePath, batches: Iterable[Entries], space: Space, by: str, inputs: Iterable[FilePath]
) -> None:
    """Write each batch as it comes. The file takes its name only after the last."""
    as_csv = stream_format(path) == ".csv"
    write_file(path, _csv_chunks(batches, space, by) if as_csv else _json_chunks(batches), inputs)


def _json_chunks(batches: Iterable[Entries]) -> Iterator[str]:
    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
    for entries in batches:
        yield "".join([encode(entry.to_json()) + "\n" for entry in entries])


def _csv_chunks(batches: Iterable[Entries], space: Space, by: str) -> Iterator[str]:
    outputs = [mapping.output for mapping in space.system.mappings]
    name = cache(quoted)

    def cells(entry: Language | Inventory) -> Cells:
        if isinstance(entry, Inventory):
            language, own = entry.largest, [", ".join(map(name, entry.forms)), str(entry.languages)]
        else:
            language, own = entry, []
        strata = [", ".join(map(name, stratum)) for stratum in language.strata]
        return [
            *own,
            str(entry.rankings),
            # A spreadsheet would take a fraction for a date.
            entry.rankings / space.rankings,
            *map(outputs.__getitem__, language.outcomes),
            " >> ".join([f"{{{stratum}}}" for stratum in strata]),
            " ".join(language.texts),
        ]

    titles = ["inventory", "languages"] if by == "inventory" else []
    header = [*titles, "rankings", "volume", *space.system.inputs, "ranking", "ercs"]
    yield "\ufeff" + comma_text([header])  # The mark tells Excel that this is UTF-8.
    for entries in batches:
        yield comma_text([cells(entry) for entry in entries])
