"""Write languages or inventories to a CSV or JSON Lines file as they are found."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path

from otsolve.core.rankings import quoted
from otsolve.formats.files import FilePath, write_file
from otsolve.formats.writers.table_rows import Cells, comma_text
from otsolve.languages.inventory_volumes import Inventory
from otsolve.languages.lines import csv_formatter, json_formatter
from otsolve.languages.listing import Language, RankingSpace
from otsolve.languages.top_languages import TopLanguages
from otsolve.utils.errors import InputError


def partial_path(path: FilePath) -> Path:
    """An unused name for an unfinished version of a file, such as ``all.partial.csv``."""
    path = Path(path)
    marks = (f".partial{f'-{number}' if number > 1 else ''}" for number in count(1))
    names = (path.with_stem(path.stem + mark) for mark in marks)
    return next(name for name in names if not os.path.lexists(name))


def write_entries(path: FilePath, found: TopLanguages, space: RankingSpace, by: str) -> str:
    """Run the pass over the languages, write its entries, and return the name of the file.

    The file gets the name ``path`` only if it is complete, and otherwise keeps a partial name.
    """
    as_csv = Path(path).suffix.lower() == ".csv"
    chunks = (_csv_chunks if as_csv else _json_chunks)(found, space, by)
    if os.path.exists(path) and not os.path.isfile(path):  # A pipe has no content to protect.
        write_file(path, chunks)
        return os.fspath(path)
    target = os.path.realpath(path) if os.path.islink(path) else path
    partial = partial_path(target)
    try:
        partial.touch(exist_ok=False)
        with suppress(FileNotFoundError):
            shutil.copymode(target, partial)
        write_file(partial, chunks)
        if not found.stopped:
            os.replace(partial, target)
    except OSError as error:
        kept = f"; the languages are in {partial}" if _has_content(partial) else ""
        raise InputError(f"cannot write it: {error.strerror}{kept}", file=os.fspath(path)) from None
    finally:
        if partial.exists() and not _has_content(partial) and not found.stopped:
            partial.unlink()
    return os.fspath(partial if found.stopped else path)


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _json_chunks(found: TopLanguages, space: RankingSpace, by: str) -> Iterator[str | memoryview]:
    if by == "language":
        yield from found.run(json_formatter(space, "\n", ensure_ascii=False))
        return
    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
    for inventories in found.inventory_batches():
        yield "".join([encode(inventory.to_json()) + "\n" for inventory in inventories])


def _csv_chunks(found: TopLanguages, space: RankingSpace, by: str) -> Iterator[str | memoryview]:
    header, cells = table_layout(space, by)
    yield "\ufeff" + comma_text([header])  # The byte order mark tells Excel that this is UTF-8.
    if by == "language":
        yield from found.run(csv_formatter(space))
        return
    for inventories in found.inventory_batches():
        yield comma_text(map(cells, inventories))


def table_layout(space: RankingSpace, by: str) -> tuple[list[str], Callable[..., Cells]]:
    """The header of a table of languages or inventories, and a function for an entry's row."""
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
            *map(outputs.__getitem__, language.groups),
            " >> ".join([f"{{{stratum}}}" for stratum in strata]),
            " ".join(language.texts),
        ]

    titles = ["inventory", "languages"] if by == "inventory" else []
    return [*titles, "rankings", "volume", *space.system.inputs, "ranking", "ercs"], cells
