"""Read lists of strata: under headings, on numbered lines, or one to a line."""

import re
from collections.abc import Iterable, Iterator

from otsolve.core.constraints import Constraints
from otsolve.core.ranking_syntax import parse_chains
from otsolve.core.rankings import Ranking
from otsolve.formats.files import in_row
from otsolve.utils.errors import InputError

HEADING = re.compile(r'^[\s"]*Stratum[\s,;]*#?\s*(\d+)[.:)"]*(.*)$', re.IGNORECASE | re.MULTILINE)
_NUMBERED = re.compile(r'[\s"]*(\d+)[.:)"]*[\s,;]+(.*\S)\s*')
_BETWEEN_NAMES = re.compile(r'((?:"[^"]*"|(?!\s\s)[^\t;])+)')
_ABBREVIATION = re.compile(r"\[= (.*)\]\s*$")
_RULE = re.compile(r"[-=_\s,;]*")


def stratum_of(text: str, constraints: Constraints) -> int:
    """The set of constraints whose names are separated by commas, semicolons, tabs or gaps.

    >>> stratum_of("a, b;d", Constraints("ABCD"))
    11
    """
    if text.strip() in constraints.names:
        return 1 << constraints.position(text.strip())
    level = 0
    for part in _BETWEEN_NAMES.findall(text):
        if names := part.strip(", "):
            chain = parse_chains(names, constraints)[0]
            if len(chain) > 1:
                raise InputError(f"expected the names of one stratum, not {names!r}")
            level |= chain[0]
    return level


def from_numbered(levels: Iterable[tuple[float, int]], constraints: Constraints) -> Ranking:
    """A ranking from pairs of a stratum's number and a set of constraints, lowest on top."""
    strata: dict[float, int] = {}
    for number, level in levels:
        strata[number] = strata.get(number, 0) | level
    return Ranking(tuple(strata[number] for number in sorted(strata)), constraints)


def headed_strata(text: str, constraints: Constraints) -> Ranking:
    r"""Names after or under ``Stratum #1`` and so on. OTSoft gives each one's abbreviation too.

    >>> print(headed_strata("Stratum #1\nb\nc\nStratum 2: a", Constraints("ABC")))
    {B, C} >> A
    """
    # Both labels together tell apart constraints that share one of them.
    in_full = {_joined(c.name + (c.abbreviation or c.name)): i for i, c in enumerate(constraints)}
    levels, current = [], None
    for number, line in _lines(text):
        if heading := HEADING.match(line):
            current, line = int(heading[1]), heading[2]
        if current is None:
            continue
        line = _ABBREVIATION.sub(r"  \1", line)
        with in_row(number):
            if _joined(line) in in_full and len(line.split()) > 1:
                levels.append((current, 1 << in_full[_joined(line)]))
            else:
                levels.append((current, _either_label(line, constraints)))
    return from_numbered(levels, constraints)


def _either_label(line: str, constraints: Constraints) -> int:
    """Match a line by its full name or by its abbreviation, as the data may have only one."""
    labels = re.split(r" {6,}", line.strip())
    if len(labels) != 2:
        return stratum_of(line, constraints)
    return 1 << constraints.position(labels[labels[1] in constraints.names])


def listed_strata(text: str, constraints: Constraints) -> Ranking:
    r"""A stratum on each line, from the top. If some lines are numbered, only those count.

    >>> print(listed_strata("1. b, c\n2. a", Constraints("ABC")))
    {B, C} >> A
    """
    levels = []
    for row, stratum, names in numbered_lines(text) or ((n, n, line) for n, line in _lines(text)):
        with in_row(row):
            levels.append((stratum, stratum_of(names, constraints)))
    return from_numbered(levels, constraints)


def numbered_lines(text: str) -> list[tuple[int, int, str]]:
    """The row, number and remaining text of each numbered line, if the numbers count from 1."""
    matches = ((row, _NUMBERED.fullmatch(line)) for row, line in _lines(text))
    found = [(row, int(match[1]), match[2]) for row, match in matches if match]
    return found if counts_from_one([number for _, number, _ in found]) else []


def excerpt(text: str, start: int, end: int) -> str:
    """A part of a text, after blank lines that keep its row numbers."""
    return "\n" * text.count("\n", 0, start) + text[start:end]


def counts_from_one(numbers: list[float]) -> bool:
    """Whether these run like the numbers of strata: 1, 1, 2, 3."""
    distinct = len(set(numbers))
    return bool(numbers) and numbers == sorted(numbers) and {*numbers} == {*range(1, distinct + 1)}


def _lines(text: str) -> Iterator[tuple[int, str]]:
    return ((n, line) for n, line in enumerate(text.split("\n"), 1) if not _RULE.fullmatch(line))


def _joined(text: str) -> str:
    return "".join(text.split())
