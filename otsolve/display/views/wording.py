"""Short text for counts, r-volumes and lists of names."""

from collections.abc import Sequence
from decimal import Context, Decimal
from fractions import Fraction
from math import inf

from otsolve.core.constraints import Constraints
from otsolve.logic.analyses import MOST_LISTED
from otsolve.utils.records import fraction_text

MU_MEANING = "the pairs with faithfulness above markedness"
LANGUAGES_IN_FULL = 20
NO_LANGUAGE = "There is no language, for the given rankings contradict each other:"

_LANGUAGES_OF_MANY = 10
_APPROXIMATE = Context(prec=4)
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


def volume_text(volume: Fraction) -> str:
    """A fraction beside its decimal value, which may be too small for a float."""
    if volume.denominator == 1:
        return str(volume)
    decimal = _APPROXIMATE.divide(volume.numerator, volume.denominator)
    return f"{fraction_text(volume)} ({decimal:g})"


def faithfulness_text(constraints: Constraints) -> str:
    """The constraints that count as faithfulness."""
    return names_text(constraints.names_of(constraints.faithfulness))


def names_text(names: Sequence[str], most: float = inf, shown: int = 0) -> str:
    """The names, or "none". Of more than ``most``, only the first few and the number of others."""
    if len(names) > most:
        return f"{names_text(names[:shown])} and {len(names) - shown:,} more"
    return ", ".join(name or "∅" for name in names) or "none"


def analyses_text(count: int | None, stopped: object = None) -> str | None:
    """The number of analyses, or None for the single one that ordinary data have too."""
    if count is None:
        return "not counted" if stopped else f"more than {MOST_LISTED:,}"
    return f"{count:,}" if count > 1 else None


def languages_to_show(count: int) -> int:
    """How many of so many languages a summary has by default."""
    return count if count <= LANGUAGES_IN_FULL else _LANGUAGES_OF_MANY
