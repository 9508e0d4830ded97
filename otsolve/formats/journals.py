"""The journal of ``simulate``: a log of finished trials, from which a run can resume.

The file is JSON Lines: a header with the format's version and the settings, then a line for each
trial. Lines are only appended. A last line with no line end was cut short, and is dropped.
"""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, BinaryIO

from otsolve.formats.files import STANDARD_STREAM, FilePath, check_target, naming
from otsolve.learning.simulations.trials import Trial
from otsolve.utils.errors import InputError

_FORMAT = "otsolve trials"
_VERSION = 1


def open_journal(
    path: FilePath, settings: Mapping[str, Any], inputs: Iterable[FilePath]
) -> dict[Trial, int]:
    """The mistakes in each trial of a journal with these settings, which is begun if it is new."""
    if path == STANDARD_STREAM or (os.path.exists(path) and not os.path.isfile(path)):
        raise InputError("a journal must be an ordinary file", file=os.fspath(path))
    check_target(path, inputs)
    header = {"format": _FORMAT, "version": _VERSION, **settings}
    mistakes = {}
    with _appending(path) as stream:
        stream.seek(0)
        if not (first := stream.readline()):
            stream.write(first := _line(header))
        _check_header(first, header)
        for row, line in enumerate(stream.readlines(), 2):
            match _parsed(line):
                case _ if not line.endswith(b"\n"):
                    stream.truncate(stream.tell() - len(line))
                case {
                    "learner": str(name),
                    "constraints": int(size),
                    "trial": int(number),
                    "mistakes": int(count),
                }:
                    mistakes[Trial(name, size, number)] = count
                case _ if line.strip():
                    raise InputError("this line is not a trial; mend or delete it", row=row)
    return mistakes


def add_trials(path: FilePath, finished: Mapping[Trial, int]) -> None:
    """Append a line for each trial to a journal."""
    with _appending(path) as stream:
        stream.writelines(
            _line({**trial._asdict(), "mistakes": n}) for trial, n in finished.items()
        )


@contextmanager
def _appending(path: FilePath) -> Iterator[BinaryIO]:
    with naming(os.fspath(path)):
        try:
            with open(path, "a+b") as stream:
                yield stream
        except OSError as error:
            raise InputError(f"cannot keep a journal there: {error.strerror}") from None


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
