"""Read instances of the Cyclic Ordering problem, which have three names on each line."""

import re
import unicodedata

from otsolve.formats.files import in_row
from otsolve.hardness.sources import Triples, check_triple

_CELL = re.compile(r'"([^"]+)"(?= *(?:[,;\t]|$))|([^\s,;][^\t,;]*)')
_WORD = re.compile(r'"([^"]+)"|(\S+)')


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
            check_triple(names)
        rows.append(names)
    return Triples.from_names(rows)


def _names(pattern: re.Pattern[str], line: str) -> list[str]:
    return [(quoted or bare).strip() for quoted, bare in pattern.findall(line)]
