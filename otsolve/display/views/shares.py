"""Short text for counts and r-volumes."""

from decimal import Decimal
from fractions import Fraction

from otsolve.display.views.data import volume_text

_LONGEST_NUMBER = 10**30
_LONGEST_FRACTION = 10**6


def counted(number: int, noun: str) -> str:
    """A number of things, as in "1 row" and "1,024 rows"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def rankings_text(rankings: int) -> str:
    """The exact number if it is short enough to read, and otherwise an approximation."""
    return f"{rankings:,}" if rankings < _LONGEST_NUMBER else f"about {Decimal(rankings):.4e}"


def share_text(volume: Fraction) -> str:
    """The fraction and its decimal or, if the fraction is too long to read, only the decimal."""
    text = volume_text(volume)
    return text if volume.denominator < _LONGEST_FRACTION else text.partition("(")[2][:-1]
