"""Numbers that print however long they are.

Python refuses to write an integer of more than 4,300 digits, and 1,600 constraints have more
rankings than that. The limit belongs to the whole interpreter, so otsolve leaves it alone.
"""

from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeVar, cast

N = TypeVar("N")

_ALWAYS_PRINTED = 10**640
"""The least limit that Python can be given is 640 digits."""


class _LongInteger(int):
    def __repr__(self) -> str:
        return str(Decimal(self))

    def __format__(self, specification: str) -> str:
        return format(Decimal(self), specification.removesuffix("d"))


class _LongFraction(Fraction):
    def __repr__(self) -> str:
        return f"Fraction({printable(self.numerator)}, {printable(self.denominator)})"

    def __str__(self) -> str:
        return f"{printable(self.numerator)}/{printable(self.denominator)}".removesuffix("/1")

    def __format__(self, specification: str) -> str:
        return super().__format__(specification) if specification else str(self)


def printable(value: N) -> N:
    """An equal integer or fraction that ``str``, ``repr`` and f-strings accept at any length.

    Any other value is returned as it is.

    >>> len(f"{printable(10**5000)}"), printable(10**5000) == 10**5000
    (5001, True)
    """
    number: Any = value
    if isinstance(value, int) and abs(value) >= _ALWAYS_PRINTED:
        number = _LongInteger(value)
    elif type(value) is Fraction and max(map(abs, number.as_integer_ratio())) >= _ALWAYS_PRINTED:
        number = _LongFraction(number)
    return cast(N, number)
