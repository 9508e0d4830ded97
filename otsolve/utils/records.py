"""Write objects as JSON whose fields are their attributes."""

import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from fractions import Fraction
from math import isfinite
from typing import Any, ClassVar, Generic, TypeVar

from otsolve.utils.numerals import printable

T = TypeVar("T")

_FIELD = re.compile(r"(\w+)(?:\.(\w+))?(:text)?(\?)?")


class Record:
    """An object whose JSON has the attributes that its class and its bases list in ``json_fields``.

    After an attribute's name, ``.names`` writes that part of it, ``:text`` writes a count in a
    string, as it may be too large for a reader's numbers, and ``?`` leaves it out if it is None.

    >>> class Share(Record):
    ...     json_fields = "part.numerator whole:text note?"
    ...     part, whole, note = Fraction(2, 3), 3, None
    >>> Share().to_json()
    {'part': 2, 'whole': '3'}
    """

    json_fields: ClassVar[str] = ""

    def to_json(self) -> dict[str, Any]:
        """The object as a dict of JSON's types, as ``--json`` prints it."""
        declared = " ".join(vars(each).get("json_fields", "") for each in type(self).__mro__)
        found: dict[str, Any] = {}
        for name, part, as_text, is_optional in _FIELD.findall(declared):
            if (value := getattr(self, name)) is not None:
                value = getattr(value, part) if part else value
                found.setdefault(name, str(printable(value)) if as_text else json_value(value))
            elif not is_optional:
                found.setdefault(name, None)
        return found


class Forwarded(Generic[T]):
    """A read-only attribute that is another's, or the default where the path to that meets None.

    >>> class Share:
    ...     part, tokens = Fraction(2, 3), Forwarded[int]("part.denominator")
    >>> Share().tokens
    3
    """

    def __init__(self, path: str, default: Any = None) -> None:
        self._names, self._default = path.split("."), default

    def __get__(self, value: Any, owner: type) -> T:
        if value is None:  # It is looked up on the class, as by `help`.
            return self  # type: ignore[return-value]
        for name in self._names:
            if (value := getattr(value, name)) is None:
                return self._default
        return value


def json_value(value: Any) -> Any:
    """A value in the types of JSON, which has no infinity. An object may have its own ``to_json``.

    >>> json_value({"shares": (Fraction(1, 3), Fraction(2)), "error": float("inf")})
    {'shares': ['1/3', '2/1'], 'error': None}
    """
    if isinstance(value, str):
        return str(value)
    if isinstance(value, float):
        return value if isfinite(value) else None
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, Fraction):
        return fraction_text(value)
    if hasattr(value, "to_json"):
        return value.to_json() if isinstance(value, Record) else json_value(value.to_json())
    if is_dataclass(value):
        value = {each.name: getattr(value, each.name) for each in fields(value)}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {key: json_value(item) for key, item in value.items()}
    return [json_value(item) for item in value]


def fraction_text(fraction: Fraction) -> str:
    """A fraction as ``p/q``, even where it is whole."""
    return f"{printable(fraction.numerator)}/{printable(fraction.denominator)}"
