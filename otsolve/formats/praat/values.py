"""Read a Praat text file as Praat does: as a stream of strings, choices and numbers."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import CandidateTable, Indices
from otsolve.formats import bulk, cells
from otsolve.formats.grids import check_size
from otsolve.runtime.limits import checkpoint
from otsolve.utils.errors import InputError

# Most strings are words like any other. This matches the rest, which have spaces or the like.
_PHRASE = re.compile(r'"(?<!\S")(?![^"!\s]*+"\s)([^"]*+(?:""[^"]*+)*+)"')
_PHRASE_OR_COMMENT = re.compile(rf'{_PHRASE.pattern}|!(?<![^\s\d."]!).*')
_SPACES = "\t\v\f\x1c\x1d\x1e\x1f\x85\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)
_END = "\0"
"""Stands for the end of the file, and for a string or choice that is never closed."""
_KINDS = {'"': "string", "<": "choice", _END: "end"} | dict.fromkeys("+-0123456789", "number")
"""The kind of a value, by its first character."""


class ValueStream:
    """The values of a file, in order. Each ``what`` describes a value for error messages."""

    def __init__(self, text: str) -> None:
        self._text, self._position = text, 0
        texts = list(bulk.COMMON_TEXTS)
        blocks = [codes[codes > 0] for codes, _ in _split(text, texts)]
        self._codes, self._texts = np.concatenate(blocks), np.array(texts, object)
        (others,) = (self._codes >= len(bulk.COMMON_TEXTS)).nonzero()
        is_string = np.array([text[:1] == '"' for text in texts])
        self._strings = others[is_string[self._codes[others]]]
        """The position of each string."""

    def error(self, cause: str) -> InputError:
        """An error on the line of the latest value."""
        blocks = _split(self._text, list(bulk.COMMON_TEXTS))
        by_line = [np.diff(np.cumsum(codes > 0)[ends - 1], prepend=0) for codes, ends in blocks]
        line = int(np.concatenate(by_line).cumsum().searchsorted(self._position))
        return InputError(cause, row=1 + min(line, self._text.count("\n")))

    @property
    def _upcoming(self) -> str:
        is_left = self._position < len(self._codes)
        return self._texts[self._codes.item(self._position)] if is_left else _END

    def _take(self, kind: str, what: str) -> str:
        word = self._upcoming
        found = _KINDS[word[0]]
        self._position += 1
        if found == kind and (kind != "end" or self._position > len(self._codes)):
            return word
        if found == "end":
            raise self.error(f"the file is cut off, or a quotation mark is missing, before {what}")
        shown = word[1:] if found == "string" else word.strip("<>")
        raise self.error(f"expected {what}, not {shown[:40]!r}")

    def string(self, what: str) -> str:
        """The next value, which must be a quoted string."""
        return self._take("string", what)[1:]

    def choice(self, what: str) -> str:
        """The next value, which must be a word in angle brackets."""
        return self._take("choice", what).strip("<>")

    def number(self, what: str) -> float:
        """The next value, which must be a decimal number or a fraction."""
        word = self._take("number", what)
        try:
            return _number(word)
        except InputError as error:
            raise self.error(error.cause) from None

    def count(self, what: str, least: int = 0, most: float = float("inf")) -> int:
        """The next value, which must be a whole number within these bounds."""
        value = self.number(what)
        if value != int(value) or not least <= value <= most:
            raise self.error(f"{value:g} cannot be {what}")
        return int(value)

    def tableaux(self, width: int) -> tuple[list[str], CandidateTable]:
        """The inputs and the candidates of a grammar with ``width`` constraints.

        An input is a string and a count. So many candidates follow, each a string and its marks.
        """
        total = self.count("the number of tableaux")
        strings = self._strings[self._strings.searchsorted(self._position) :]
        heads = self._heads(strings, total if self._upcoming[0] == '"' else 0, width)
        inputs, rows = strings[heads[:-1]], np.delete(strings[: heads[-1]], heads[:-1])
        check_size(len(rows), width)
        marks = self._matrix(rows + 1, width)
        if marks.dtype.kind == "f" and (is_bad := np.isnan(marks).any(axis=1)).any():
            self._position = int(inputs[inputs < rows[is_bad.argmax()]][-1])
            self._refuse_tableau(width)
        self._position += 2 * len(inputs) + len(rows) * (width + 1)
        if len(inputs) < total:
            self._refuse_tableau(width)
        starts = np.array(heads) - np.arange(len(heads))
        labels = np.array([text[1:] for text in self._texts.tolist()], object)
        forms = labels[self._codes[rows]].tolist()
        return labels[self._codes[inputs]].tolist(), CandidateTable(marks, starts, forms)

    def _heads(self, strings: Indices, total: int, width: int) -> list[int]:
        """Which of these strings open a tableau, up to the first that is faulty or past the end."""
        lengths = np.diff(strings, append=len(self._codes)) - 1
        counts = np.zeros(len(strings) + 1)
        counts[:-1][lengths == 1] = self._matrix(strings[lengths == 1] + 1, 1)[:, 0]
        sizes = np.where(counts % 1 == 0, counts, 0).astype(np.int64).tolist()
        heads, is_row = [0], (lengths == width).tobytes()
        for _ in range(total):
            size, first = sizes[heads[-1]], heads[-1] + 1
            if size < 1 or is_row.count(True, first, first + size) < size:
                break
            heads.append(first + size)
        return heads

    def _matrix(self, starts: Indices, width: int) -> NDArray[Any]:
        """So many values from each of these positions, with NaN for any that is no number."""
        step = 1 + bulk.CELLS_PER_BLOCK // width
        blocks = (
            bulk.windows(self._codes, starts[row : row + step], width)
            for row in range(0, len(starts) or 1, step)
        )
        return bulk.numbers(blocks, self._texts, lambda word: cells.or_nan(_number, word or "0"))

    def _refuse_tableau(self, width: int) -> NoReturn:
        """Raise the error for the first fault of the next tableau."""
        input = self.string("an input")
        for _ in range(self.count(f"the number of candidates of {input!r}", least=1)):
            self.string("a candidate")
            found = 0
            while not found or _KINDS[self._upcoming[0]] in ("number", "choice"):
                self.number("the candidate's violations")
                found += 1
            if found != width:
                raise self.error(f"expected {width} violation counts, not {found}")
        self.string("the next value")  # It is not closed, and so was counted with the last row.
        raise AssertionError("a tableau without a fault was not read")

    @property
    def at_end(self) -> bool:
        """Whether no further value can be read."""
        return self._upcoming == _END

    def skip_to(self, string: re.Pattern[str]) -> None:
        """Skip all values before the next string that matches, or else to the end."""
        while (word := self._upcoming) != _END:
            if word[0] == '"' and string.fullmatch(word, 1):
                break
            self._position += 1

    def finish(self) -> None:
        """Check that no value is left."""
        self._take("end", "the end, by the counts that the file gives")


def _split(text: str, texts: list[str]) -> Iterator[tuple[bulk.Codes, Indices]]:
    """``bulk.split`` for a few lines at a time, with words such as ``candidate`` left blank.

    A string keeps its opening quotation mark only.
    """
    phrases: list[str] = []

    def value(word: str) -> str:
        if (first := word[0]) == '"':
            return word[:-1] if word.find('"', 1) == len(word) - 1 else _END
        if first == "<" and word[-1] != ">":
            return _END
        return phrases[int(word[1:])] if first == "\0" else word * (first in _KINDS)

    for words in _blocks(text, phrases):
        checkpoint()
        for space in _SPACES:
            words = words.replace(space, " ")
        yield bulk.split(words, " ", texts, value)


def _blocks(text: str, phrases: list[str]) -> Iterator[str]:
    """A few lines at a time, with no comments, and NUL and a number for each of ``phrases``."""
    done, last_comment = 0, text.rfind("!")
    match = _PHRASE_OR_COMMENT.search(text)
    while done < len(text):
        parts, stop = [], bulk.line_end(text, done + 2 * bulk.CELLS_PER_BLOCK)
        while match and match.start() < stop:
            parts.append(text[done : match.start()])
            if (phrase := match[1]) is not None:
                parts.append(f"\0{len(phrases)} " + "\n" * phrase.count("\n"))
                phrases.append('"' + phrase.replace('""', '"'))
            if (done := match.end()) > stop:
                stop = bulk.line_end(text, done)
            # A search for one opening character is several times as fast as one for two.
            match = (_PHRASE if done > last_comment else _PHRASE_OR_COMMENT).search(text, done)
        yield "".join([*parts, text[done:stop]])
        done = stop + 1


@lru_cache(maxsize=4096)
def _number(word: str) -> float:
    numerator, _, denominator = word.partition("/")
    value = cells.number(numerator, "a number")
    if denominator and not cells.number(denominator, "a number"):
        raise InputError(f"{word!r} is not a number")
    return value / cells.number(denominator, "a number") if denominator else value
