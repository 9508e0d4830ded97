"""Spell as plain text what Word and spreadsheets format: raised, lowered and struck-out text."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from typing import NamedTuple

_SIGNS = {"superscript": "^", "subscript": "_"}
_BRACED = re.compile(r"([_^]\{[^{}]+\})")
_SCRIPT_CODES = (*range(0xB2, 0x2E5), *range(0x1D2C, 0x1DC0), *range(0x2070, 0x209D), 0x2C7C)
_STROKE = "\u0336"


class Run(NamedTuple):
    """A stretch of text with one format."""

    text: str
    position: str | None = None
    """``"superscript"`` or ``"subscript"``. Any other value means on the line."""
    is_struck: bool = False

    @property
    def is_plain(self) -> bool:
        return self.position not in _SIGNS and not self.is_struck


def plain_text(runs: Iterable[Run]) -> str:
    """The text of a cell, with Unicode's raised and lowered letters, or else ``^{…}`` and ``_{…}``.

    Struck-out text is left out, except that letters beside other letters keep their stroke.

    >>> plain_text([Run("t"), Run("h", "superscript"), Run("a"), Run("Stem", "subscript")])
    'tʰa_{Stem}'
    """
    runs = list(runs)
    is_form = any(_has_letters(run.text) for run in runs if not run.is_struck)
    kept = [
        Run(_STROKE.join([*run.text, ""]), run.position) if run.is_struck else run
        for run in runs
        if run.text and (not run.is_struck or (is_form and _has_letters(run.text)))
    ]
    return "".join(
        _spelled("".join(run.text for run in group), position)
        for position, group in groupby(kept, lambda run: run.position)
    )


def script_runs(text: str) -> list[Run]:
    """Split text at each ``^{…}`` and ``_{…}``, for a medium that can raise and lower text.

    >>> [run[:2] for run in script_runs("Max_{IO}")]
    [('Max', None), ('IO', 'subscript')]
    """
    positions = {sign: position for position, sign in _SIGNS.items()}
    parts = enumerate(_BRACED.split(text))
    return [Run(p[2:-1], positions[p[0]]) if i % 2 else Run(p) for i, p in parts if p]


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _spelled(text: str, position: str | None) -> str:
    if position not in _SIGNS or not (core := text.strip()):
        return text
    letters, small = _small_letters(position), ""
    for letter in unicodedata.normalize("NFD", core):
        if letter in letters.values() or unicodedata.combining(letter):
            small += letter
        elif letter in letters:
            small += letters[letter]
        else:
            return text.replace(core, f"{_SIGNS[position]}{{{core}}}")
    return text.replace(core, small)


@cache
def _small_letters(position: str) -> dict[str, str]:
    """Unicode's raised or lowered form of each character that has one."""
    tag = f"<{position.removesuffix('script')}>"
    letters = {
        unicodedata.normalize("NFKC", small): small
        for small in map(chr, _SCRIPT_CODES)
        if unicodedata.decomposition(small).startswith(tag)
    }
    letters |= {"-": letters["−"], ",": ","}
    return letters | {"ʔ": "ˀ"} if position == "superscript" else letters
