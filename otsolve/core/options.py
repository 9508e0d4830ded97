"""How a message names an option: as a keyword in Python, and as a flag on the command line."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral
from typing import Any, get_args

from otsolve.core.errors import InputError

_on_command_line = ContextVar("on_command_line", default=False)
_FLAGS = {"inputs": "input", "axes": "axis", "rankings": "ranking"}


def option(keyword: str, value: object = None) -> str:
    """An option, perhaps with a value, as the user would type it.

    >>> option("time_limit"), option("variation", "top"), option("column", {"input": "UR"})
    ('time_limit=', "variation='top'", "column={'input': 'UR'}")
    >>> with as_flags():
    ...     option("count_only", True), option("column", {"input": "UR"})
    ('--count-only', '--column input=UR')
    """
    if not _on_command_line.get():
        return f"{keyword}=" if value is None else f"{keyword}={value!r}"
    flag = "--" + _FLAGS.get(keyword, keyword).replace("_", "-")
    if value is None or value is True:
        return flag
    if isinstance(value, dict):
        value = [f"{key}={item}" for key, item in value.items()]
    values = value if isinstance(value, list) else [value]
    return " ".join(f"{flag} {_quoted(str(each))}" for each in values)


def check_choice(keyword: str, value: object, choices: Any) -> None:
    """Raise ``InputError`` unless an option has one of the values of a ``Literal`` type."""
    if value not in get_args(choices):
        *others, last = map(repr, get_args(choices))
        raise InputError(f"{keyword} is {', '.join(others)} or {last}, not {value!r}")


def refuse_options(reason: str, **options: object) -> None:
    """Raise ``InputError`` if any of these options is set, for a case in which it has no effect.

    >>> refuse_options("is for a walk", burn_in=None, steps=0)
    Traceback (most recent call last):
    otsolve.core.errors.InputError: steps= is for a walk
    """
    for keyword, value in options.items():
        if value or (value == 0 and value is not False):
            raise InputError(f"{option(keyword)} {reason}")


def check_seed(seed: object) -> None:
    """Raise ``InputError`` unless a seed is None or a whole number from 0 up."""
    if not (seed is None or (isinstance(seed, Integral) and int(seed) >= 0)):
        raise InputError(f"the seed is a whole number from 0 up, not {seed!r}")


def _quoted(word: str) -> str:
    """Double quotes, which the shells of Windows also understand."""
    return word if shlex.quote(word) == word else f'"{word}"'


@contextmanager
def as_flags() -> Iterator[None]:
    """Inside this block, :func:`option` gives the flags of the command line."""
    token = _on_command_line.set(True)
    try:
        yield
    finally:
        _on_command_line.reset(token)
