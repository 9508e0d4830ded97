"""Check options, and name them in messages: as keywords in Python, or as flags in a shell."""

import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from numbers import Integral, Real
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

from otsolve.utils.errors import InputError

_on_command_line = ContextVar("on_command_line", default=False)
_FLAGS = {"inputs": "input", "axes": "axis", "rankings": "ranking"}

# The types of numerical options, each with its description and its test for `check_arguments`.
Whole = Annotated[int, "a whole number from 0 up", lambda n: isinstance(n, Integral) and n >= 0]
AtLeastOne = Annotated[int, "a whole number from 1 up", lambda n: isinstance(n, Integral) and n > 0]
Positive = Annotated[float, "a number above 0", lambda x: 0 < x < inf]
NonNegative = Annotated[float, "a number from 0 up", lambda x: 0 <= x < inf]
Share = Annotated[float, "a share from 0 to 1", lambda x: 0 <= x <= 1]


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


def check_arguments(function: Callable[..., Any], arguments: Mapping[str, Any]) -> None:
    """Raise ``InputError`` for a value that is not of its ``Literal`` or numerical option type.

    >>> def sample(n: AtLeastOne, method: Literal["exact", "walk"] | None = None): ...
    >>> check_arguments(sample, {"n": 0, "method": None})
    Traceback (most recent call last):
    otsolve.utils.errors.InputError: n is a whole number from 1 up, not 0
    """
    for keyword, value in arguments.items():
        kind = function.__annotations__.get(keyword)
        if value is not None and get_args(kind)[1:] == (NoneType,):
            kind = get_args(kind)[0]
        if get_origin(kind) is Literal:
            check_choice(keyword, value, kind)
        elif get_origin(kind) is Annotated:
            _, description, holds = get_args(kind)
            if not (isinstance(value, Real) and holds(value)):
                raise InputError(f"{keyword.replace('_', ' ')} is {description}, not {value!r}")


def check_choice(keyword: str, value: object, choices: Any) -> None:
    """Raise ``InputError`` unless an option has one of the values of a ``Literal`` type."""
    if value not in get_args(choices):
        *others, last = map(repr, get_args(choices))
        raise InputError(f"{keyword} is {', '.join(others)} or {last}, not {value!r}")


def refuse_options(reason: str, **options: object) -> None:
    """Raise ``InputError`` if any of these options is set, for a case in which it has no effect.

    >>> refuse_options("is for a walk", burn_in=None, steps=0)
    Traceback (most recent call last):
    otsolve.utils.errors.InputError: steps= is for a walk
    """
    for keyword, value in options.items():
        if value or (value == 0 and value is not False):
            raise InputError(f"{option(keyword)} {reason}")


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
