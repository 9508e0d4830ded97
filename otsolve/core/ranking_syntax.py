"""The parser for rankings as people type them: ``A >> {B, C} >> D``."""

import re

from otsolve.core.constraints import Constraints
from otsolve.core.errors import InputError

DOMINATES = re.compile(r"\s*(?:>>|[>≫»⪢])\s*")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"|“([^”]*)”')
_END_OF_NAME = re.compile(r"[,;{}>≫»⪢\n]|\Z")
_OPEN, _CLOSE = re.compile(r"\{\s*"), re.compile(r"\s*\}")
_COMMA = re.compile(r"[^\S\n]*,\s*")
_END_OF_CHAIN = re.compile(r"[^\S\n]*(?:[;\n][;\s]*|\Z)")


def parse_chains(text: str, constraints: Constraints) -> list[list[int]]:
    """The strata of each statement, as sets from the top. A new line or ``;`` ends a statement.

    >>> parse_chains("a >> {b, c}; c ≫ d", Constraints("ABCD"))
    [[1, 6], [4, 8]]
    """
    return _Parser(text.strip(), constraints).chains()


class _Parser:
    """Recursive descent. A chain is strata joined by ``>>``; a stratum is a list of names."""

    def __init__(self, text: str, constraints: Constraints) -> None:
        self._text, self._at, self._constraints = text, 0, constraints
        self._labels = {
            label.casefold() for c in constraints for label in (c.name, c.abbreviation) if label
        }
        self._longest = max(map(len, self._labels), default=0)

    def chains(self) -> list[list[int]]:
        chains = [self._chain()]
        while self._at < len(self._text):
            chains.append(self._chain())
        return chains

    def _chain(self) -> list[int]:
        strata = [self._stratum()]
        while self._take(DOMINATES):
            strata.append(self._stratum())
        if not self._take(_END_OF_CHAIN):
            raise self._expected("'>>'")
        if any(level.bit_count() > 1 and not braced for level, braced in strata[1:-1]):
            raise InputError(
                "a comma between two '>>' is ambiguous: put a stratum in braces, as in "
                "A >> {B, C} >> D, or separate two statements with ';'"
            )
        return [level for level, _ in strata]

    def _stratum(self) -> tuple[int, bool]:
        braced = bool(self._take(_OPEN))
        level = 1 << self._constraints.position(self._name())
        while self._take(_COMMA):
            level |= 1 << self._constraints.position(self._name())
        if braced and not self._take(_CLOSE):
            raise self._expected("',' or '}'")
        return level, braced

    def _name(self) -> str:
        if match := self._take(_QUOTED):
            return match[2] if match[1] is None else match[1].replace('""', '"')
        # An unquoted name ends at the first punctuation, unless a longer text is a known name.
        ends = []
        for end in _END_OF_NAME.finditer(self._text, self._at):
            ends.append(end.start())
            if end.start() > self._at + self._longest:
                break
        known = (e for e in ends if self._text[self._at : e].strip().casefold() in self._labels)
        stop = next(known, ends[0])
        if not (name := self._text[self._at : stop].strip()):
            raise self._expected("a constraint's name")
        self._at = stop
        return name

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self._text, self._at):
            self._at = match.end()
        return match

    def _expected(self, what: str) -> InputError:
        rest = self._text[self._at : self._at + 30]
        return InputError(
            f"the ranking needs {what} {f'before {rest!r}' if rest else 'at its end'}"
        )
