"""The log of finished trials (the ``journal`` of ``simulate``), from which a run can resume.

The file is JSON Lines: a header with the format's version and the settings, then a line for each
trial. Lines are only appended. A last line with no line end was cut short, and is dropped.
"""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from otsolve.formats.files import STANDARD_STREAM, FilePath, check_target, naming
from otsolve.utils.errors import InputError

_FORMAT = "otsolve trials"
_VERSION = 1


class Trial(NamedTuple):
    """Identifies one learner's run in one numbered trial at one number of constraints."""

    learner: str
    constraints: int
    trial: int


class TrialLog:
    """The mistakes in each finished trial, kept in memory and, if ``path`` is given, on disk."""

    def __init__(
        self, path: FilePath | None, settings: Mapping[str, Any], inputs: Iterable[FilePath] = ()
    ) -> None:
        self.mistakes: dict[Trial, int] = {}
        self._path = path
        if path is None:
            return
        if path == STANDARD_STREAM or (os.path.exists(path) and not os.path.isfile(path)):
            raise InputError("a journal must be an ordinary file", file=os.fspath(path))
        check_target(path, inputs)
        header = {"format": _FORMAT, "version": _VERSION, **settings}
        with self._opened() as stream:
            stream.seek(0)
            if first := stream.readline():
                _check_header(first, header)
                stream.truncate(len(first) + self._read(stream))
            else:
                stream.write(_line(header))

    def add(self, finished: Mapping[Trial, int]) -> None:
        self.mistakes.update(finished)
        if self._path is not None:
            entries = ({**trial._asdict(), "mistakes": n} for trial, n in finished.items())
            with self._opened() as stream:
                stream.write(b"".join(map(_line, entries)))

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        assert self._path is not None
        with naming(os.fspath(self._path)):
            try:
                with open(self._path, "a+b") as stream:
                    yield stream
            except OSError as error:
                raise InputError(f"cannot keep a journal there: {error.strerror}") from None

    def _read(self, lines: Iterable[bytes]) -> int:
        """Load the complete lines, and return their total length in bytes."""
        length = 0
        for row, line in enumerate(lines, 2):
            if not line.endswith(b"\n"):
                break
            length += len(line)
            match _parsed(line):
                case {
                    "learner": str(name),
                    "constraints": int(size),
                    "trial": int(number),
                    "mistakes": int(mistakes),
                }:
                    self.mistakes[Trial(name, size, number)] = mistakes
                case _ if line.strip():
                    raise InputError("this line is not a trial; mend or delete it", row=row)
        return length


def _check_header(line: bytes, header: Mapping[str, Any]) -> None:
    found = _parsed(line)
    if not isinstance(found, dict) or found.get("format") != _FORMAT or line[-1:] != b"\n":
        raise InputError("this file is not a journal of trials, so it is left as it is")
    if found.get("version") != _VERSION:
        raise InputError(f"this journal has version {found.get('version')}, not {_VERSION}")
    for name, value in header.items():
        if found.get(name) != value:
            raise InputError(
                f"its trials had other settings ({name}: {json.dumps(found.get(name))}, now "
                f"{json.dumps(value)}); repeat those, or name a new journal"
            )


def _parsed(line: bytes) -> object:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _line(entry: Mapping[str, Any]) -> bytes:
    return json.dumps(entry).encode() + b"\n"
