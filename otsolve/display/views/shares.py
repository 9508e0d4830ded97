"""Numbers of rankings and shares of them, in tables too full for every digit."""

from decimal import Decimal
from fractions import Fraction

from otsolve.display.views.data import volume_text

_LONGEST_NUMBER = 10**30
_LONGEST_FRACTION = 10**6


def rankings_text(rankings: int) -> str:
    """The exact number, while it is short enough to read."""
    return f"{rankings:,}" if rankings < _LONGEST_NUMBER else f"about {Decimal(rankings):.4e}"


def share_text(volume: Fraction) -> str:
    """The exact fraction, while it is short enough to read."""
    text = volume_text(volume)
    return text if volume.denominator < _LONGEST_FRACTION else text.partition("(")[2][:-1]
