"""The symbols of a system, and how forms are split into them and spelled."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from otsolve.utils.errors import InputError
from otsolve.utils.messages import listed

Form = tuple[str, ...]
"""A form as its symbols."""
Features = Mapping[str, bool]
"""A segment's features, true for plus. A feature that is left out is neither plus nor minus."""

NOTHING = ""
"""The input of an insertion, or the output of a deletion."""
EDGE = " "
"""The edge of a word. No declared symbol contains a space."""
_TIE_BARS = "\u0361\u035c"
_KEYBOARD = str.maketrans("ɡ", "g", _TIE_BARS)
_DOT = re.compile(r"(?<!\d)\.|\.(?!\d)")  # Not a decimal point.


def nfc(text: str) -> str:
    """Text in the one Unicode form in which symbols are compared."""
    return unicodedata.normalize("NFC", text)


def keyboard_spelling(segment: str) -> str:
    """A segment without tie bars, and with the letter g for the IPA's ɡ.

    >>> keyboard_spelling("ɡ͡b")
    'gb'
    """
    return nfc(segment.translate(_KEYBOARD))


def longest_match(names: Iterable[str]) -> str:
    """A regular expression that matches the longest of these names that it can."""
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


def _other_spellings(segments: Iterable[str], symbols: frozenset[str]) -> dict[str, str]:
    """The segments by their spellings with either g, and with or without a tie bar.

    A spelling that could mean something else is left out, as ``ts`` is beside ``t`` and ``s``.
    """
    plain = {segment: keyboard_spelling(segment) for segment in segments}
    uses, declared = Counter(plain.values()), re.compile(f"^(?:{longest_match(symbols)})*")
    starts = {symbol[:cut] for symbol in symbols for cut in range(len(symbol))}
    spellings = {}
    for segment, bare in plain.items():
        tied = [bare[:cut] + bar + bare[cut:] for cut in range(1, len(bare)) for bar in _TIE_BARS]
        for spelling in (text.replace("g", g) for text in (bare, *tied) for g in "gɡ"):
            if uses[bare] == 1 and declared.sub("", spelling) not in starts:
                spellings[spelling] = segment
    return spellings


class Alphabet:
    """Segments, groups of structural marks, and morpheme boundaries.

    >>> alphabet = Alphabet({"t": {}, "s": {}, "ts": {}, "a": {}})
    >>> alphabet.split("/tsa-ta/")
    ('ts', 'a', '-', 't', 'a')
    >>> alphabet.spell(("ts", "a")), alphabet.spell(("t", "s", "a"))
    ('tsa', 't s a')
    """

    def __init__(
        self, segments: Mapping[str, Features], mark_groups: Iterable[Sequence[str]] = ()
    ) -> None:
        self.segments = segments
        self.mark_groups = [frozenset(group) for group in mark_groups]
        self.marks = tuple(mark for group in mark_groups for mark in group)
        declared = [*segments, *self.marks]
        for symbol in declared:
            if symbol.split() != [symbol] or not symbol.isprintable():
                raise InputError(f"{symbol!r} cannot be a symbol: it must be printable, unspaced")
        if twice := [mark for mark in self.marks if declared.count(mark) > 1]:
            raise InputError(f"the mark {twice[0]!r} is declared twice, or is also a segment")
        self.boundaries = tuple(boundary for boundary in "-+=" if boundary not in declared)
        self.symbols = frozenset([*declared, *self.boundaries])
        self.features = frozenset(name for values in segments.values() for name in values)
        self.spellings = _other_spellings(segments, self.symbols)
        self._symbol = re.compile(longest_match([*self.symbols, *self.spellings]) + r"|\S")
        self._enclosing = "".join(set("/[]|# ") - set("".join(declared)))
        self._has_dot = "." in "".join(declared)
        rests = {
            symbol[cut:]
            for symbol in declared
            for cut in range(1, len(symbol))
            if symbol[:cut] in self.symbols
        }
        self.is_ambiguous = any(
            rest.startswith(symbol) or symbol.startswith(rest)
            for rest in rests
            for symbol in self.symbols
        ) or any(unicodedata.combining(symbol[0]) for symbol in declared)
        """Whether symbols that are written together may be read as others."""

    def split(self, text: str) -> Form:
        """The symbols of a form, by longest match, without the slashes, brackets or # around it.

        Spaces part symbols, and so do dots unless the system declares them. Without segments, any
        text is one symbol.
        """
        if not isinstance(text, str):
            raise InputError(f"a form must be text, not {text!r}")
        if not self.segments:
            return (text,)
        bare = nfc(text).strip().strip(self._enclosing)
        if "." in bare and bare.strip(". ") and not self._has_dot:
            bare = _DOT.sub(" ", bare)
        form = tuple(self._symbol.findall(bare))
        if self.symbols.issuperset(form):
            return form
        form = tuple(self.spellings.get(symbol, symbol) for symbol in form)
        if unknown := next((symbol for symbol in form if symbol not in self.symbols), None):
            known = listed(self.segments, most=12)
            raise InputError(f"{text!r} has {unknown!r}, which is none of the segments {known}")
        return form

    def spell(self, form: Sequence[str]) -> str:
        """A form as text, with spaces only if it would otherwise be split wrongly."""
        text = "".join(form)
        if self.is_ambiguous and self._symbol.findall(nfc(text)) != list(form):
            return " ".join(form)
        return text

    def overt(self, form: Form) -> str:
        """What is heard of a form: its segments, without marks and boundaries."""
        return self.spell([s for s in form if s in self.segments] if self.segments else form)

    def split_input(self, text: str) -> Form:
        """The symbols of an input, which may have no marks."""
        form = self.split(text)
        if marks := [mark for mark in self.marks if mark in form]:
            raise InputError(
                f"the input {text!r} has the mark {marks[0]!r}, but only outputs have marks"
            )
        return form
