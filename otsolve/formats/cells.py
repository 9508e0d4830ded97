"""What one cell of a table says: a count of violations, a frequency, or a winner's mark."""

import re
import unicodedata
from collections.abc import Callable, Hashable
from functools import lru_cache
from math import isfinite, nan
from typing import TypeVar

from otsolve.utils.errors import InputError

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

HANDS = "☞☛👉→⇒⇨➔➜➢➤▶►✓✔☺\uf046"  # The last is the hand of Wingdings.
HAND = rf"(?:[{HANDS}][\ufe0e\ufe0f]?|->|=>|>(?!\S))"
HANDS_AFTER = tuple("☞☜☚👈✓✔")
"""What marks a winner when it follows the form."""
ITEM = r"(?:\(?(?:[a-zA-Z]|[ivx]{2,4}|\d{1,3})[.)])"
"""What numbers a candidate in print: ``a.``, ``(ii)`` or ``3.``."""
SLASHED = re.compile(r"/[^/]+/")
INPUT = re.compile(rf"{ITEM}?\s*/[^/]+/")
HAND_FIRST = re.compile(rf"\s*+{ITEM}?\s*+{HAND}\s*")
ERC_MARKS = frozenset("WLEwle")
_LARGEST_EXACT = 2**53
_NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:(?: \d{3})+|([,.'])\d{3}(?:\1\d{3})+)")
_DECIMAL_OR_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,.])\d{3}")
_STARS = re.compile(r"[!\s]*+\*[*!\s]*|[✓✔√]")  # A tick is no star at all.
_HYBRID = re.compile(r"([WL])\s*([\d*!\s]*)|([\d*!\s]+?)\s*([WL])")
_WINS = re.compile(rf"{HAND}|x|y|yes|true|w|win|winner|opt|optimal", re.IGNORECASE)
_LOSES = re.compile(r"n|no|false|l|loser", re.IGNORECASE)
_ERROR = re.compile(r"#(?:N/A|[A-Z][A-Z/0_]+[!?])|Err:\d+|#{3,}")
_MISSING = "NA"  # R writes this for a blank, and maxent.ot reads it as 0.
_RAISED_OR_LOWERED = re.compile("[¹²³⁰-₉]+")
_LOOKALIKES = str.maketrans("−–∗⁎✱", "--***")


class Memo(dict[K, V]):
    """A function's results by argument, computed on first use. It is faster than ``cache``."""

    def __init__(self, function: Callable[[K], V]) -> None:
        self._function = function

    def __missing__(self, key: K) -> V:
        self[key] = value = self._function(key)
        return value


def _plain(cell: str) -> str:
    cell = _RAISED_OR_LOWERED.sub(r"^\g<0>", cell)  # The note mark in 1² must not make it 12.
    return unicodedata.normalize("NFKC", cell).translate(_LOOKALIKES).strip()


@lru_cache(maxsize=4096)
def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(_plain(cell)))


@lru_cache(maxsize=4096)
def is_count(cell: str) -> bool:
    """Whether a cell holds a number or stars."""
    cell = _plain(cell)
    return bool(_NUMBER.fullmatch(cell.rstrip("! ")) or _STARS.fullmatch(cell))


@lru_cache(maxsize=4096)
def is_mark(cell: str) -> bool:
    """Whether a cell could stand under a constraint's name, in a table of any kind."""
    return not cell or cell in ERC_MARKS or is_count(cell) or bool(_HYBRID.fullmatch(cell))


@lru_cache(maxsize=4096)
def is_text(cell: str) -> bool:
    """Whether a cell holds a word, as against a mark, a number in any style or an error."""
    number = cell.rstrip("% ")
    is_numeric = is_mark(number) or _GROUPED.fullmatch(number) or _ERROR.fullmatch(cell)
    return not is_numeric and cell not in (_MISSING, "NaN", "nan", "Inf", "-Inf")


def is_winner_mark(cell: str) -> bool:
    """Whether a cell says that a candidate wins or loses, as ``x``, ``yes`` and ``no`` do."""
    return bool(_WINS.fullmatch(cell) or _LOSES.fullmatch(cell))


def split_hybrid(cell: str) -> tuple[str, str]:
    """The W or L of a cell, if it has one, and the rest.

    >>> split_hybrid("W **"), split_hybrid("2")
    (('W', '**'), ('', '2'))
    """
    if match := _HYBRID.fullmatch(cell):
        return match[1] or match[4], match[2] or match[3] or ""
    return "", cell


def number(cell: str, what: str, separators: str = ",") -> float:
    """A decimal number. ``separators`` are those that might as well group thousands."""
    if _GROUPED.fullmatch(cell):
        cell = re.sub(r"\D", "", cell)
    if not _NUMBER.fullmatch(cell):
        cause = ", but a formula's error" if _ERROR.fullmatch(cell) else ""
        raise InputError(f"{cell[:40]!r} is not {what}{cause}")
    if (match := _DECIMAL_OR_GROUPED.fullmatch(cell)) and match[1] in separators:
        whole, decimal = cell.replace(match[1], ""), cell.replace(",", ".")
        raise InputError(f"{cell!r} is ambiguous: write {whole} or {decimal}0")
    value = float(cell.replace(",", "."))
    if not isfinite(value) or abs(value) >= _LARGEST_EXACT:
        raise InputError(f"{cell[:40]!r} is too large to be kept exactly")
    return value


def violations(cell: str, separators: str = ",") -> float:
    """A number or a count of stars.

    >>> [violations(cell) for cell in ("", "2", "**!*", "0,5")]
    [0.0, 2.0, 3.0, 0.5]
    """
    cell = _plain(split_hybrid(cell)[1])
    if cell in ("", _MISSING) or _STARS.fullmatch(cell):
        return float(cell.count("*"))
    return number(
        cell.rstrip("! ") if is_count(cell) else cell, "a number of violations", separators
    )


def or_nan(parse: Callable[..., float], *arguments: str) -> float:
    """What ``parse`` makes of a cell, or NaN if it refuses the cell."""
    try:
        return parse(*arguments)
    except InputError:
        return nan


def value_of(cell: str) -> float | None:
    """The number in a row of weights or the like, if the cell has one."""
    return float(_plain(cell).replace(",", ".")) if is_number(cell) else None


def frequency(cell: str, separators: str = ",") -> float:
    """A number from 0 up, or 1 for a winner's mark.

    >>> [frequency(cell) for cell in ("", "0.3", "☞", "25%")]
    [0.0, 0.3, 1.0, 0.25]
    """
    cell = _plain(cell)
    if cell in ("", _MISSING) or _LOSES.fullmatch(cell):
        return 0.0
    if _WINS.fullmatch(cell):
        return 1.0
    value = number(cell.rstrip("% ") or cell, "a frequency or a winner's mark", separators)
    if value < 0:
        raise InputError(f"the frequency {cell} is negative")
    return value / 100 if cell.endswith("%") else value


def number_text(value: float) -> str:
    """The shortest text that reads back as this number, without a point if it is whole."""
    return str(int(value)) if value == int(value) else repr(value)


def unambiguous_text(value: float) -> str:
    """The number with a further 0 where its point could be taken to group thousands.

    >>> unambiguous_text(1.234), unambiguous_text(0.125)
    ('1.2340', '0.125')
    """
    text = number_text(value)
    return f"{text}0" if _DECIMAL_OR_GROUPED.fullmatch(text) else text
