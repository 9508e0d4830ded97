"""What every command's function shares: its limits, and the checks of its options and outputs."""

import inspect
import os
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

from otsolve.formats.files import FilePath, check_target
from otsolve.formats.loading import LoadOptions
from otsolve.runtime.limits import limits
from otsolve.utils.errors import InputError
from otsolve.utils.options import check_arguments

R = TypeVar("R")

IMAGE_FORMATS = ("svg", "png", "pdf")
DOCUMENT_FORMATS = {"docx": "word", "tex": "latex", "md": "markdown", "html": "html"}
"""The medium of each suffix that ``show`` writes."""

_LIMITS_DOC = """
Other Parameters
----------------
time_limit, memory_limit : float, optional
    Seconds and gigabytes. At a limit, the result holds what is known and says so in ``stopped``.
"""
_LOADING_DOC = """\
given : str, path, ERCs, Ranking or list, optional
    What every ranking must satisfy besides the data, such as ``"A >> B"``.
faith : str or list of str, optional
    The names or prefixes of all the faithfulness constraints.
variation : {"refuse", "top", "skip"}
    What to do with an input that has several winners.
**options
    How to read the source, as for :func:`~otsolve.read`.
"""


def command(function: Callable[..., R]) -> Callable[..., R]:
    """Run a function under ``time_limit`` and ``memory_limit``, once its arguments are checked.

    Its docstring gains those keywords and, if it takes ``**options``, the ones of ``load``.
    """
    signature = inspect.signature(function)

    @wraps(function)
    def run(
        *args: Any,
        time_limit: float | None = None,
        memory_limit: float | None = None,
        **kwargs: Any,
    ) -> R:
        check_arguments(function, signature.bind(*args, **kwargs).arguments)
        with limits(time_limit, memory_limit):
            return function(*args, **kwargs)

    shared = list(inspect.signature(run, follow_wrapped=False).parameters.values())[1:-1]
    parameters = sorted([*signature.parameters.values(), *shared], key=lambda p: p.kind)
    vars(run)["__signature__"] = signature.replace(parameters=parameters)
    loading = _LOADING_DOC * ("options" in signature.parameters)
    run.__doc__ = f"{inspect.getdoc(function)}\n{_LIMITS_DOC}{loading}"
    return run


def take_load_options(options: dict[str, Any]) -> dict[str, Any]:
    """Remove the keywords of ``load`` from a command's options, which leaves the theory's."""
    return {key: options.pop(key) for key in LoadOptions.__annotations__ if key in options}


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
