"""The pipe tables of a Markdown page. Cells stay as typed, since their stars are not emphasis."""

import html
import re
from itertools import groupby

from otsolve.formats.grids import Grid, filled_rows

_RULE = re.compile(r"^[ |]*+:?-++:?(?: *+\| *+:?-++:?)++[ |]*$", re.MULTILINE)
_BAR = re.compile(r"(?<!\\)\|")
_ESCAPE = re.compile(r"\\([*|_\[\]<>~#!&`\\])|&#?\w+;|<br ?/?>")
_BOLD_OR_CODE = re.compile(r"\*\*(.*[^*!\s].*)\*\*|`(.+)`")


def markdown_grids(text: str) -> list[Grid]:
    r"""A grid for each table, with the line numbers of the page.

    >>> list(markdown_grids("Text\n\n| /ta/ | \\*a |\n|---|---|\n| &#9758; ta | **! |")[0].rows)
    [Row(number=3, cells=['/ta/', '*a']), Row(number=5, cells=['☞ ta', '**!'])]
    """
    if "|" not in text or not _RULE.search(text):
        return []
    grids = []
    for _, run in groupby(enumerate(text.split("\n"), 1), key=lambda line: "|" in line[1]):
        numbers, lines = zip(*run, strict=True)
        if any(map(_RULE.match, lines[1:2])):
            grids.append(Grid(filled_rows(enumerate(map(_cells, lines), numbers[0]))))
    return grids


def _cells(line: str) -> list[str]:
    if _RULE.match(line):
        return []
    return [_text(cell.strip()).strip() for cell in _BAR.split(line.strip().removeprefix("|"))]


def _text(cell: str) -> str:
    if match := _BOLD_OR_CODE.fullmatch(cell):
        cell = match[1] or match[2]
    return _ESCAPE.sub(lambda m: m[1] or (" " if m[0][0] == "<" else html.unescape(m[0])), cell)
