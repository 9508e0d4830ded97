"""Read a Praat text file as Praat does: as a stream of strings, choices and numbers."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.core.errors import InputError
from otsolve.formats import cells

# Comments and all other words are skipped. A run of numbers is one match, converted in bulk.
_VALUE = re.compile(
    r'(?:\s++|![^\n]*+|[^\s"<!\d+-]\S*+)*+'
    r'(?:"(?P<string>(?:[^"]++|"")*+)"|<(?P<choice>[^>\n]*+)>'
    r"|(?P<numbers>[\d+-](?:[ 0-9]*[0-9]|[^\s!]++|\s++(?=[\d+-]))*+)|(?P<end>))"
)
_LARGEST_EXACT = 2**53


class NumberRow(NamedTuple):
    """Numbers that are not yet converted, and their offset in the file."""

    text: str
    offset: int


class ValueStream:
    """The values of a file, in order. Each ``what`` describes a value for error messages."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._matches = _VALUE.finditer(text)
        self._upcoming = next(self._matches)
        self._offset = 0
        self._unused: list[str] = []  # What is left of the latest run of numbers.

    def error(self, cause: str) -> InputError:
        """An error on the line of the latest value."""
        return InputError(cause, row=self._text.count("\n", 0, self._offset) + 1)

    def _take(self, kind: str, what: str) -> str:
        if self._unused:
            raise self.error(f"expected {what}, not the further number {self._unused[0]}")
        match = self._upcoming
        found = match.lastgroup or "end"
        self._offset = match.start(found)
        if found == kind and (kind != "end" or match.end() == len(self._text)):
            self._upcoming = next(self._matches, match)
            return match[kind]
        if found == "end":
            raise self.error(f"the file is cut off, or a quotation mark is missing, before {what}")
        raise self.error(f"expected {what}, not {match[found][:40]!r}")

    def string(self, what: str) -> str:
        """The next value, which must be a quoted string."""
        return self._take("string", what).replace('""', '"')

    def choice(self, what: str) -> str:
        """The next value, which must be a word in angle brackets."""
        return self._take("choice", what)

    def number(self, what: str) -> float:
        """The next value, which must be a decimal number or a fraction."""
        if not self._unused:
            self._unused = self._take("numbers", what).split()[::-1]
        return self._converted(self._unused.pop())

    def count(self, what: str, least: int = 0, most: float = float("inf")) -> int:
        """The next value, which must be a whole number within these bounds."""
        value = self.number(what)
        if value != int(value) or not least <= value <= most:
            raise self.error(f"{value:g} cannot be {what}")
        return int(value)

    def number_row(self, what: str) -> NumberRow:
        """All the numbers before the next string, for :meth:`matrix` to convert."""
        runs = [self._take("numbers", what)]
        while self._upcoming.lastgroup == "numbers":
            runs.append(self._take("numbers", what))
        return NumberRow(" ".join(runs).replace("\n", " "), self._offset)

    def matrix(self, rows: Sequence[NumberRow], width: int, what: str) -> NDArray[np.float64]:
        """Convert rows that must each have ``width`` numbers."""
        with suppress(ValueError):
            matrix = np.loadtxt([row.text for row in rows], comments=None, ndmin=2)
            if matrix.shape[1] == width and np.abs(matrix).max() < _LARGEST_EXACT:
                return matrix
        # NumPy neither reads fractions nor says on which line of the file a fault is.
        converted = []
        for row in rows:
            self._offset = row.offset
            if len(words := row.text.split()) != width:
                raise self.error(f"expected {width} {what}, not {len(words)}")
            converted.append(list(map(self._converted, words)))
        return np.array(converted)

    def _converted(self, word: str) -> float:
        numerator, _, denominator = word.partition("/")
        try:
            value = cells.number(numerator, "a number")
            return value / cells.number(denominator, "a number") if denominator else value
        except InputError as error:
            raise self.error(error.cause) from None
        except ZeroDivisionError:
            raise self.error(f"{word!r} is not a number") from None

    @property
    def at_end(self) -> bool:
        """Whether no further value can be read."""
        return self._upcoming.lastgroup == "end"

    def skip_to(self, string: re.Pattern[str]) -> None:
        """Skip all values before the next string that matches, or else to the end."""
        while not self.at_end and not string.fullmatch(self._upcoming["string"] or ""):
            self._take(str(self._upcoming.lastgroup), "a value")

    def finish(self) -> None:
        """Check that no value is left."""
        self._take("end", "the end, by the counts that the file gives")
