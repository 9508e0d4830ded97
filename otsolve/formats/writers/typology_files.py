"""Write the languages or inventories of any typology as CSV or JSON Lines, as they are found."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

from otsolve.formats.files import FilePath, write_file
from otsolve.formats.writers.table_rows import comma_text
from otsolve.languages.typology_problem import Entry
from otsolve.utils.errors import InputError, Stopped

_ENTRIES_AT_ONCE = 512


def partial_path(path: FilePath) -> Path:
    """An unused name for an unfinished version of a file, such as ``all.partial.csv``."""
    path = Path(path)
    marks = (f".partial{f'-{number}' if number > 1 else ''}" for number in count(1))
    names = (path.with_stem(path.stem + mark) for mark in marks)
    return next(name for name in names if not os.path.lexists(name))


@dataclass
class TypologyFile:
    """A file that gets the name ``path`` only once it is complete."""

    path: FilePath
    written: str | None = None
    """The file that was written: ``path``, or a partial file."""
    _stop: Stopped | None = None

    def write(self, header: Sequence[str], entries: Iterable[Entry]) -> None:
        """Write the entries. If they raise ``Stopped``, first save those so far."""
        path, chunks = os.fspath(self.path), self._chunks(header, self._until_stopped(entries))
        if os.path.exists(path) and not os.path.isfile(path):  # A pipe has no content to protect.
            write_file(path, chunks)
            self.written = path
        else:
            self.written = self._write_under_partial_name(path, chunks)
        if self._stop:
            raise self._stop

    def _until_stopped(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        try:
            yield from entries
        except Stopped as stop:
            self._stop = stop

    def _chunks(self, header: Sequence[str], entries: Iterator[Entry]) -> Iterator[str]:
        if Path(self.path).suffix.lower() == ".csv":
            yield "\ufeff" + comma_text([header])  # This mark tells Excel that the file is UTF-8.
            while rows := [entry.cells() for entry in islice(entries, _ENTRIES_AT_ONCE)]:
                yield comma_text(rows)
        else:
            encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
            yield from (encode(entry.to_json()) + "\n" for entry in entries)

    def _write_under_partial_name(self, path: str, chunks: Iterable[str]) -> str:
        """Write the file, rename it to ``path`` unless it is unfinished, and return its name."""
        target = os.path.realpath(path) if os.path.islink(path) else path
        partial = partial_path(target)
        try:
            partial.touch(exist_ok=False)
            with suppress(FileNotFoundError):
                shutil.copymode(target, partial)
            write_file(partial, chunks)
            if not self._stop:
                os.replace(partial, target)
        except OSError as error:
            kept = f"; the languages are in {partial}" if _has_content(partial) else ""
            raise InputError(f"cannot write it: {error.strerror}{kept}", file=path) from None
        finally:
            if partial.exists() and not _has_content(partial) and not self._stop:
                partial.unlink()
        return os.fspath(partial) if self._stop else path


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0
