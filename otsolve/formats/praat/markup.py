r"""Convert between Praat's markup and plain text.

Praat draws ``M\s{AX}`` as Max in small capitals, and ``n\swp`` as nəp. Labels are shown and
matched as plain text. Praat itself compares them as typed, so each label remembers its markup
and is written back unchanged.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Set
from typing import Any

from otsolve.formats.praat.trigraphs import TRIGRAPHS

# Praat also takes a single %, ^, _ or # for a style. In tableaux these are nearly always meant
# literally, as boundaries or parts of names, and removing them could make two forms equal.
_MARKUP = re.compile(
    r"\\s\{(?P<small>[^{}]*)\}|\\(?P<trigraph>..)"
    r"|%%(?P<italic>[^%]+)%|\^\^(?P<raised>[^^]+)\^|__(?P<lowered>[^_]+)_|\n"
)
_ESCAPES = str.maketrans({"\\": r"\bs", "%": r"\% ", "^": r"\^ ", "_": r"\_ "})


class MarkedUpLabel(str):
    """A label as plain text, which remembers how its Praat file spelled it."""

    markup: str


def plain_text(markup: str) -> str:
    r"""The text that Praat would draw, without styles.

    >>> plain_text(r"N\s{O}C\s{ODA}"), plain_text(r"n\swp#")
    ('NoCoda', 'nəp#')
    """
    text, changes = _MARKUP.subn(_replacement, markup)
    return unicodedata.normalize("NFC", text) if changes else markup


def _replacement(match: re.Match[str]) -> str:
    if match.lastgroup is None:
        return "" if match.string.endswith("-", 0, match.start()) else " "  # A line break.
    if match.lastgroup == "trigraph":
        return TRIGRAPHS.get(match["trigraph"], match[0])
    text = plain_text(match[match.lastgroup])
    # Small capitals after a full capital stand for the rest of a capitalised word.
    follows_capital = match.string[match.start() - 1 : match.start()].isupper()
    return text.lower() if match.lastgroup == "small" and follows_capital else text


def read_label(markup: str) -> str:
    """The plain text of a label, as a :class:`MarkedUpLabel` if it had any markup."""
    if not _MARKUP.search(markup) or (text := plain_text(markup)) == markup:
        return markup
    label = MarkedUpLabel(text)
    label.markup = markup
    return label


def without_markup(typed: Any, labels: Iterable[str]) -> Any:
    r"""Replace the raw spellings of these labels in a text, or in the texts of a list or dict.

    >>> without_markup([r"M\s{AX} >> Dep"], [read_label(r"M\s{AX}")])
    ['Max >> Dep']
    """
    marked = [label for label in labels if isinstance(label, MarkedUpLabel)]
    marked.sort(key=lambda label: -len(label.markup))

    def plain(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {plain(key): plain(item) for key, item in value.items()}
        if isinstance(value, list | tuple | Set):
            return list(map(plain, value))
        for label in marked if isinstance(value, str) else ():
            for spelling in (label.markup, label.markup.replace("\n", " ")):
                value = value.replace(spelling, label)
        return value

    return plain(typed) if marked else typed


def escaped(text: str) -> str:
    r"""Plain text, spelled so that it is not taken for markup.

    >>> print(escaped(r"a\sw"), escaped("Max_IO"))
    a\bssw Max_IO
    """
    return text if plain_text(text) == text else text.translate(_ESCAPES)
