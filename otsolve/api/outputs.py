"""Check the name of a file that a command is to write, before any long work."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from otsolve.formats.files import FilePath, check_target
from otsolve.utils.errors import InputError

IMAGE_FORMATS = ("svg", "png", "pdf")
DOCUMENT_FORMATS = {"docx": "word", "tex": "latex", "md": "markdown", "html": "html"}
"""The medium of each suffix that ``show`` writes."""


def format_of(path: FilePath, formats: Sequence[str]) -> str:
    """Return the one of ``formats`` that a file's suffix names, or raise ``InputError``.

    >>> format_of("Hasse.SVG", IMAGE_FORMATS)
    'svg'
    """
    suffix = Path(path).suffix.lower()[1:]
    if suffix not in formats:
        endings = " or ".join(f".{name}" for name in formats)
        raise InputError(f"its name must end in {endings}", file=os.fspath(path))
    return suffix


def check_output(path: FilePath | None, formats: Sequence[str], inputs: Iterable[FilePath]) -> None:
    """Refuse a path that names none of ``formats``, cannot be written, or leads to an input."""
    if path is not None:
        format_of(path, formats)
        check_target(path, inputs)
