"""Read a Praat text file as Praat does: as a stream of strings, choices and numbers."""

import re
from collections.abc import Sequence
from math import isnan, nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from otsolve.core.errors import InputError
from otsolve.formats import bulk, cells

# Comments and all other words are skipped. A run of numbers is one match, converted in bulk.
_SKIPPED = r'\s*+(?:(?:[^\s"<!\d+-]\S*+|![^\n]*+)\s*+)*+'
_STRING = r'"(?P<string>[^"]*+(?:""[^"]*+)*+)"'
_NUMBERS = r"[\d+-](?:[ 0-9]*[0-9]|[^\s!]++|\s++(?=[\d+-]))*+"
_VALUE = re.compile(
    rf"{_SKIPPED}(?:{_STRING}|<(?P<choice>[^>\n]*+)>|(?P<numbers>{_NUMBERS})|(?P<end>))"
)
_ROW = re.compile(
    rf"{_SKIPPED}{_STRING}{_SKIPPED}(?P<numbers>{_NUMBERS}){_SKIPPED}"
    rf"(?P<further>(?:{_NUMBERS}{_SKIPPED})*+)"
)
_END_OF_ROW = " ! "  # No run of numbers has this.


class ValueStream:
    """The values of a file, in order. Each ``what`` describes a value for error messages."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._position = 0
        self._offset = 0  # Where the latest value starts.
        self._unused: list[str] = []  # What is left of the latest run of numbers.
        self._numbers = cells.Memo(_number_or_nan)

    def error(self, cause: str) -> InputError:
        """An error on the line of the latest value."""
        return InputError(cause, row=self._text.count("\n", 0, self._offset) + 1)

    @property
    def _upcoming(self) -> re.Match[str]:
        match = _VALUE.match(self._text, self._position)
        assert match
        return match

    def _take(self, kind: str, what: str) -> str:
        if self._unused:
            raise self.error(f"expected {what}, not the further number {self._unused[0]}")
        match = self._upcoming
        found = match.lastgroup or "end"
        self._offset = match.start(found)
        if found == kind and (kind != "end" or match.end() == len(self._text)):
            self._position = match.end()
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
        word = self._unused.pop()
        return self._converted(word) if isnan(value := self._numbers[word]) else value

    def count(self, what: str, least: int = 0, most: float = float("inf")) -> int:
        """The next value, which must be a whole number within these bounds."""
        value = self.number(what)
        if value != int(value) or not least <= value <= most:
            raise self.error(f"{value:g} cannot be {what}")
        return int(value)

    def rows(self, count: int, label: str, numbers: str) -> list[re.Match[str]]:
        """So many strings, each with all the numbers after it. See :func:`labels_of`."""
        rows, text, position = [], self._text, self._position
        for _ in range(count):
            if self._unused or not (row := _ROW.match(text, position)):
                self._position = position
                self.string(label)
                self._take("numbers", numbers)  # One of the two is missing.
                raise AssertionError("a row that does not match was read")
            rows.append(row)
            position = row.end()
        self._position = position
        return rows

    def matrix(self, rows: Sequence[re.Match[str]], width: int, what: str) -> NDArray[Any]:
        """The numbers of :meth:`rows` that must each have ``width``; integers if all are whole."""
        runs = [" ".join(r for r, _ in _runs(row)) if row[3] else row[2] for row in rows]
        text = _END_OF_ROW.join(["", *runs, ""])[2:]
        octets = bulk.encoded(text)
        if octets[: -bulk.PADDING].view(np.int8).min() < ord(" "):  # There may be other spaces.
            octets = bulk.encoded(" ".join(["", *text.split(), ""]))
        is_space = octets[: -bulk.PADDING] == ord(" ")
        edges = (is_space[1:] != is_space[:-1]).nonzero()[0] + 1
        starts, lengths = edges[::2].copy(), edges[1::2] - edges[::2]
        values = bulk.cell_values(octets, starts, lengths, self._numbers.__getitem__)
        if len(values) == len(rows) * (width + 1):
            matrix = values.reshape(-1, width + 1)[:, :-1]
            if not np.isnan(matrix).any():
                whole = matrix.astype(np.int64)
                return whole if (whole == matrix).all() else matrix
        for row in rows:  # Find the first fault.
            found = _runs(row)
            self._offset = found[-1][1]
            if len(words := " ".join(run for run, _ in found).split()) != width:
                raise self.error(f"expected {width} {what}, not {len(words)}")
            for word in words:
                self._converted(word)
        raise AssertionError("rows without a fault were not converted")

    def _converted(self, word: str) -> float:
        try:
            return _number(word)
        except InputError as error:
            raise self.error(error.cause) from None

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


def labels_of(rows: Sequence[re.Match[str]]) -> list[str]:
    """The string of each of :meth:`ValueStream.rows`."""
    return [row[1].replace('""', '"') for row in rows]


def _runs(row: re.Match[str]) -> list[tuple[str, int]]:
    """Each run of numbers in a row, with its offset. Comments and other words part them."""
    values = _VALUE.finditer(row.string, row.start("numbers"), row.end())
    return [(value["numbers"], value.start("numbers")) for value in values if value["numbers"]]


def _number(word: str) -> float:
    numerator, _, denominator = word.partition("/")
    value = cells.number(numerator, "a number")
    if denominator and not cells.number(denominator, "a number"):
        raise InputError(f"{word!r} is not a number")
    return value / cells.number(denominator, "a number") if denominator else value


def _number_or_nan(word: str) -> float:
    try:
        return _number(word)
    except InputError:
        return nan
