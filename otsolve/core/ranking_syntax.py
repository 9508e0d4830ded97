"""The parser for rankings as people type them: ``A >> {B, C} >> D``."""

import re
from typing import NamedTuple

from otsolve.core.constraints import Constraints
from otsolve.utils.errors import InputError

DOMINATES = re.compile(r"\s*(?:>>|[>≫»⪢])\s*")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"|“([^”]*)”')
_OR = re.compile(r"\s+or\s+")
_END_OF_NAME = re.compile(r"[,;{}>≫»⪢\n]|\Z")
_OPEN, _CLOSE = re.compile(r"\{\s*"), re.compile(r"\s*\}")
_COMMA = re.compile(r"[^\S\n]*,\s*")
_END_OF_CHAIN = re.compile(r"[^\S\n]*(?:[;\n][;\s]*|\Z)")


class Statement(NamedTuple):
    """Strata joined by ``>>``, as sets from the top."""

    strata: list[int]
    either: bool
    """Whether the first set is joined by ``or``, so that any one of it need outrank the next."""


def parse_statements(text: str, constraints: Constraints) -> list[Statement]:
    """As :func:`parse_chains`, but a statement may begin with alternatives.

    >>> parse_statements("a or b >> c", Constraints("ABC"))
    [Statement(strata=[3, 4], either=True)]
    """
    return _Parser(text.strip(), constraints).statements()


def parse_chains(text: str, constraints: Constraints) -> list[list[int]]:
    """The strata of each statement, as sets from the top. A new line or ``;`` ends a statement.

    >>> parse_chains("a >> {b, c}; c ≫ d", Constraints("ABCD"))
    [[1, 6], [4, 8]]
    """
    statements = parse_statements(text, constraints)
    if any(statement.either for statement in statements):
        raise InputError("strata cannot have 'or'; name the one constraint that is ranked higher")
    return [statement.strata for statement in statements]


class _Parser:
    """Recursive descent. A statement is strata joined by ``>>``; a stratum is a list of names."""

    def __init__(self, text: str, constraints: Constraints) -> None:
        self._text, self._at, self._constraints = text, 0, constraints
        self._labels = {
            label.casefold() for c in constraints for label in (c.name, c.abbreviation) if label
        }
        self._longest = max(map(len, self._labels), default=0)

    def statements(self) -> list[Statement]:
        statements = [self._statement()]
        while self._at < len(self._text):
            statements.append(self._statement())
        return statements

    def _statement(self) -> Statement:
        strata, either = [self._stratum()], False
        while (either or strata[0][0].bit_count() == 1) and self._take(_OR):
            strata[0] = strata[0][0] | 1 << self._constraints.position(self._name()), False
            either = True
        while self._take(DOMINATES):
            strata.append(self._stratum())
        if _OR.match(self._text, self._at):
            raise InputError(
                "'or' can only join the names before the first '>>', as in A or B >> C"
            )
        if not self._take(_END_OF_CHAIN):
            raise self._expected("'>>'")
        if any(level.bit_count() > 1 and not braced for level, braced in strata[1:-1]):
            raise InputError(
                "a comma between two '>>' is ambiguous: put a stratum in braces, as in "
                "A >> {B, C} >> D, or separate two statements with ';'"
            )
        return Statement([level for level, _ in strata], either)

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
        # An unquoted name ends at the first punctuation or "or", unless a longer text is a name.
        ends = []
        for end in _END_OF_NAME.finditer(self._text, self._at):
            ends.append(end.start())
            if end.start() > self._at + self._longest:
                break
        ors = [match.start() for match in _OR.finditer(self._text, self._at, ends[-1])]
        known = [e for e in ends + ors if self._is_name(self._text[self._at : e])]
        stop = known[0] if known else min(ends + ors)
        parts = _OR.split(self._text[self._at : stop])
        if parts[1:] and all(map(self._is_name, parts)):
            raise InputError(
                f"{self._text[self._at : stop].strip()!r} may be one constraint or several: "
                "put each name in quotation marks"
            )
        if not (name := self._text[self._at : stop].strip()):
            raise self._expected("a constraint's name")
        self._at = stop
        return name

    def _is_name(self, text: str) -> bool:
        return text.strip().casefold() in self._labels

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self._text, self._at):
            self._at = match.end()
        return match

    def _expected(self, what: str) -> InputError:
        rest = self._text[self._at : self._at + 30]
        return InputError(
            f"the ranking needs {what} {f'before {rest!r}' if rest else 'at its end'}"
        )
