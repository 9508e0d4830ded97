"""Read instances of the Cyclic Ordering problem, which have three names on each line."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from otsolve.formats.files import in_row
from otsolve.utils.errors import InputError

_CELL = re.compile(r'"([^"]+)"(?= *(?:[,;\t]|$))|([^\s,;][^\t,;]*)')
_WORD = re.compile(r'"([^"]+)"|(\S+)')


class Triples(NamedTuple):
    """Elements to put on a circle, so that each triple of their positions runs clockwise."""

    elements: tuple[str, ...]
    triples: tuple[tuple[int, int, int], ...]

    @classmethod
    def from_names(cls, rows: Iterable[Sequence[str]], elements: Iterable[str] = ()) -> Self:
        """Build an instance from triples of names. New names are numbered as they appear."""
        number = {name: i for i, name in enumerate(dict.fromkeys(elements))}
        triples = []
        for row in rows:
            _check(row)
            a, b, c = (number.setdefault(str(name), len(number)) for name in row)
            triples.append((a, b, c))
        return cls(tuple(number), tuple(triples))

    @property
    def names(self) -> list[list[str]]:
        """The triples, with names in place of positions."""
        return [[self.elements[element] for element in triple] for triple in self.triples]


def _check(names: Sequence[str]) -> None:
    """Refuse anything but three different names."""
    if len(names) != 3:
        cause = f"a triple has three names, as in 'a b c', but this has {len(names)}"
        raise InputError(f"{cause}: {names!r:.80}")
    if len(set(map(str, names))) != 3:
        raise InputError(f"the names of a triple must differ: {names!r:.80}")


def parse_triples(text: str) -> Triples:
    r"""Read names separated by tabs, commas or semicolons or, in a line without those, by spaces.

    Double quotes protect a name, and a line that starts with ``#`` is a comment.

    >>> parse_triples("a b c\n(a, c, d)\n")
    Triples(elements=('a', 'b', 'c', 'd'), triples=((0, 1, 2), (0, 2, 3)))
    """
    rows = []
    for row, line in enumerate(unicodedata.normalize("NFC", text).splitlines(), 1):
        line = line.replace('""', "").strip().strip(",;\t ")
        if not line or line.startswith("#"):
            continue
        if line[0] + line[-1] == "()":
            line = line[1:-1]
        names = _names(_CELL, line)
        if len(names) == 1:
            names = _names(_WORD, line)
        with in_row(row):
            _check(names)
        rows.append(names)
    return Triples.from_names(rows)


def _names(pattern: re.Pattern[str], line: str) -> list[str]:
    return [(quoted or bare).strip() for quoted, bare in pattern.findall(line)]
