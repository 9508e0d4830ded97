"""Praat's text files: OTGrammar, PairDistribution, and a Collection of the two."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from otsolve.core.errors import InputError
from otsolve.core.limits import checkpoint
from otsolve.core.tableaux import Tableau, Tableaux
from otsolve.formats import cells
from otsolve.formats.grids import check_size
from otsolve.formats.labels import constraints_of, overt_form
from otsolve.formats.side_files import fixed_rankings
from otsolve.formats.winners import Observation

BINARY_SIGNATURE = b"ooBinaryFile"
_HEADER = re.compile(r'\s*(?:File type\s*=\s*)?"ooTextFile[^"]*"', re.IGNORECASE)
# Praat reads strings, <choices> and numbers, and passes over comments and all other words.
_VALUE = re.compile(
    r'(?:\s++|![^\n]*+|[^\s"<!\d+-]\S*+)*+'
    r'(?:"(?P<string>(?:[^"]++|"")*+)"|<(?P<choice>[^>\n]*+)>'
    r"|(?P<number>[\d+-][^\s!]*+(?:\s++[\d+-][^\s!]*+)*+)|(?P<end>))"
)
# Jarosz's learner leaves the class unquoted, and adds an id and the bare input to each pair.
_JAROSZ_HEADER = re.compile(_HEADER.pattern + r"\s*PairDistribution\s+(\d{1,9})[^\n]*")
_JAROSZ_PAIR = re.compile(r'\s*"[^"]*"\s+"([^"]*)"\s+(\S+)\s+\S+\s+(\S.*?)\s*')


@dataclass(frozen=True)
class Grammar:
    """An OTGrammar. Its numbers are a ranking only if ``strategy`` is ``OptimalityTheory``."""

    tableaux: Tableaux
    strategy: str
    rankings: tuple[float, ...]
    disharmonies: tuple[float, ...]


@dataclass(frozen=True)
class PraatFile:
    grammar: Grammar | None = None
    pairs: list[Observation] | None = None


def is_praat(text: str) -> bool:
    return bool(_HEADER.match(text))


def parse_praat(text: str) -> PraatFile:
    """The grammar and the pairs of a file, which may have either or both.

    >>> parse_praat('"ooTextFile" "PairDistribution" 1 pairs "pat" "pa" 0.5').pairs
    [Observation(input='pat', output='pa', weight=0.5)]
    """
    if header := _JAROSZ_HEADER.match(text):
        return PraatFile(pairs=_jarosz_pairs(text, header))
    values = _Values(text)
    values.string("the file type")
    kind = values.string("the object's class")
    collection = kind == "Collection"
    grammars, distributions = [], []
    for _ in range(values.count("the number of objects") if collection else 1):
        if collection:
            kind = values.string("an object's class")
            values.string("the object's name")
        if match := re.fullmatch(r"OTGrammar(?: ([012]))?", kind):
            grammars.append(_grammar(values, int(match[1] or 0)))
        elif kind == "PairDistribution":
            distributions.append(_pairs(values))
        else:
            raise values.error(f"a Praat {kind} is not an OTGrammar or a PairDistribution")
    values.finish()
    if len(grammars) > 1 or len(distributions) > 1:
        raise InputError("the Collection has several grammars or distributions; save one of each")
    return PraatFile(next(iter(grammars), None), next(iter(distributions), None))


def _grammar(values: "_Values", version: int) -> Grammar:
    strategy = values.choice("the decision strategy") if version >= 1 else "OptimalityTheory"
    if version >= 2:
        values.numbers(1, "the leak")
    names, numbers = [], []
    for _ in range(values.count("the number of constraints", least=1)):
        names.append(values.string("a constraint's name"))
        numbers.append(values.numbers(3 if version >= 2 else 2, "the constraint's ranking"))
    notes: list[str] = []
    constraints = constraints_of(names, notes)
    fixed = []
    for _ in range(values.count("the number of fixed rankings")):
        high, low = (values.count("a constraint's number", 1, len(names)) for _ in "hl")
        fixed.append((high - 1, low - 1))
    tableaux, rows = [], 0
    for _ in range(values.count("the number of tableaux")):
        input = values.string("an input")
        forms, marks = [], []
        for _ in range(values.count(f"the number of candidates of {input!r}", least=1)):
            forms.append(values.string("a candidate"))
            marks.append(values.numbers(len(names), "a violation count for each constraint"))
        tableaux.append(Tableau(input, forms, marks, overt=map(overt_form, forms)))
        check_size(rows := rows + len(forms), len(names))
        checkpoint()
    rankings, disharmonies, *_ = zip(*numbers, strict=True)
    data = Tableaux(tableaux, constraints, fixed_rankings(fixed, constraints), notes)
    return Grammar(data, strategy, rankings, disharmonies)


def _pairs(values: "_Values") -> list[Observation]:
    return [
        Observation(
            values.string("a pair's input"),
            values.string("a pair's output"),
            values.numbers(1, "a pair's weight")[0],
        )
        for _ in range(values.count("the number of pairs"))
    ]


def _jarosz_pairs(text: str, header: re.Match[str]) -> list[Observation]:
    pairs = []
    for number, line in enumerate(text[header.end() :].split("\n"), header[0].count("\n") + 1):
        if match := _JAROSZ_PAIR.fullmatch(line):
            pairs.append(Observation(match[3], match[1], cells.frequency(match[2])))
        elif line.strip():
            raise InputError("expected two strings, a count, an id and the input", row=number)
    if len(pairs) != int(header[1]):
        raise InputError(f"the file announces {header[1]} pairs but has {len(pairs)}")
    return pairs


def _real(word: str) -> float:
    numerator, _, denominator = word.partition("/")
    value = cells.number(numerator, "a number")
    if not denominator:
        return value
    if not (divisor := cells.number(denominator, "a number")):
        raise InputError(f"{word!r} is not a number")
    return value / divisor


class _Values:
    """A file as Praat sees it: a stream of values, whatever its lines and labels."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._matches: Iterator[re.Match[str]] = _VALUE.finditer(text)
        self._position = 0
        self._words: list[str] = []
        """What is left of the latest run of numbers."""
        self._value: Callable[[str], float] = cells.Memo(_real).__getitem__

    def error(self, cause: str) -> InputError:
        return InputError(cause, row=self._text.count("\n", 0, self._position) + 1)

    def _next(self, kind: str, what: str) -> str:
        if self._words:
            raise self.error(f"expected {what}, not the further number {self._words[0]}")
        match = next(self._matches)
        found = str(match.lastgroup)
        self._position = match.start(found)
        if found == kind and (kind != "end" or match.end() == len(self._text)):
            return match[kind]
        if found == "end":
            raise self.error(f"the file is cut off, or a quotation mark is missing, before {what}")
        raise self.error(f"expected {what}, not {match[found][:40]!r}")

    def string(self, what: str) -> str:
        return self._next("string", what).replace('""', '"')

    def choice(self, what: str) -> str:
        return self._next("choice", what)

    def numbers(self, count: int, what: str) -> list[float]:
        words, self._words = self._words, []
        while len(words) < count:
            words += self._next("number", what).split()
        self._words = words[count:]
        try:
            return list(map(self._value, words[:count]))
        except InputError as error:
            raise self.error(error.cause) from None

    def count(self, what: str, least: int = 0, most: float = float("inf")) -> int:
        (value,) = self.numbers(1, what)
        if value != int(value) or not least <= value <= most:
            raise self.error(f"{value:g} cannot be {what}")
        return int(value)

    def finish(self) -> None:
        self._next("end", "the end, by the counts that the file gives")
