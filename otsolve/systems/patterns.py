"""The parser for patterns, the notation in which constraints and Gen are written.

::

    pattern  = sequence ["/" sequence "_" sequence]
    sequence = (item ["*" | "+" | "?"])*
    item     = "..." | single [">" single]
    single   = "!" single | name | "[" features "]" | "{" sequence ("," sequence)* "}" | "#" | "0"

A pattern with variables is parsed once for each way to give them values.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Literal, NamedTuple

from otsolve.systems.alphabet import EDGE, NOTHING, Alphabet, longest_match, nfc
from otsolve.systems.features import SIGNS
from otsolve.utils.errors import InputError
from otsolve.utils.messages import listed

Side = Literal["input", "output"]

MOST_ITEMS = 5_000
"""The most items in a pattern, once its classes and variables are written out."""
_DEEPEST_NESTING = 50
_VARIABLES = "αβγδεζ"
_OPERATORS = frozenset(["...", "…", *'{},*+?#0∅>→!/_["'])
_ADVICE = {
    r"-+>": "a change is written x > y",
    r"^\*": "a pattern is what the constraint bans, without a star",
    r"[()]": "an optional item is written x?, a group {x y}, and marks are declared under [gen]",
    rf"[-+−]?[{_VARIABLES}+−-] [^\[]*\]": "a value is joined to its feature, as in [αvoice]",
}
"""For a fault in text that matches, what was probably meant."""


@dataclass(frozen=True)
class Symbols:
    """Any one of these symbols."""

    symbols: frozenset[str]


@dataclass(frozen=True)
class Other:
    """Any one visible symbol that ``item`` does not match, and perhaps the edge."""

    item: "Term"
    or_edge: bool = False


@dataclass(frozen=True)
class Change:
    """An input symbol and the output symbol that corresponds to it."""

    input: "Term"
    output: "Term"


@dataclass(frozen=True)
class Concatenation:
    items: tuple["Term", ...] = ()


@dataclass(frozen=True)
class Choice:
    items: tuple["Term", ...]


@dataclass(frozen=True)
class Repetition:
    item: "Term"
    optional: bool
    repeated: bool


Term = Symbols | Other | Change | Concatenation | Choice | Repetition

ANY_RUN = Repetition(Other(Symbols(frozenset())), optional=True, repeated=True)


class FocusRule(NamedTuple):
    """A focus between its left and right contexts."""

    left: Term
    focus: Term
    right: Term


@dataclass
class Pattern:
    """A parsed pattern."""

    rules: list[FocusRule] = field(default_factory=list)
    """One for each way to give values to the variables."""
    named: set[str] = field(default_factory=set)
    """The marks and boundaries that it can see."""
    side: Side | None = None
    """The side that it must read, if any."""
    has_change: bool = False
    tier: frozenset[str] | None = None
    """The segments that it can see, if not all."""


def can_be_empty(node: Term) -> bool:
    """Whether a node matches a stretch of no symbols."""
    match node:
        case Symbols(symbols):
            return NOTHING in symbols
        case Concatenation(items):
            return all(map(can_be_empty, items))
        case Choice(items):
            return any(map(can_be_empty, items))
        case Repetition(item, optional):
            return optional or can_be_empty(item)
    return False


def _is_single(node: Term) -> bool:
    if isinstance(node, Choice):
        return all(map(_is_single, node.items))
    return isinstance(node, Symbols | Other | Change)


def _symbols(node: Term, segments: frozenset[str]) -> frozenset[str] | None:
    """The symbols of which a node matches one, or None if it matches something else."""
    match node:
        case Symbols(symbols):
            return symbols
        case Other(item) if (excluded := _symbols(item, segments)) is not None:
            return segments - excluded
        case Choice(items):
            choices = [_symbols(item, segments) for item in items]
            return None if None in choices else frozenset().union(*filter(None, choices))
    return None


class Notation:
    """Parses patterns over an alphabet and named classes.

    >>> notation = Notation(Alphabet({"t": {"voice": False}, "d": {"voice": True}}), {})
    >>> len(notation.parse("[αvoice] > [-αvoice]").rules)
    2
    >>> notation.parse("t [+vioce]")
    Traceback (most recent call last):
    otsolve.utils.errors.InputError: at position 4 of 't [+vioce]', there is no feature 'vioce' \
among 'voice'
    """

    def __init__(self, alphabet: Alphabet, classes: Mapping[str, str]) -> None:
        self.alphabet, self.classes = alphabet, classes
        self.segments = frozenset(alphabet.segments)
        names = longest_match([*_OPERATORS, *alphabet.symbols, *alphabet.spellings, *classes])
        self.token = re.compile(rf'\[[^\[\]]*\]|"[^"]+"|{names}|\S')

    def parse(self, text: str, side: Side | None = None, *, whole: bool = False) -> Pattern:
        """Parse a constraint's pattern or, with ``whole``, one that whole forms must match."""
        first = _PatternParser(self, Pattern(side=side), {}, MOST_ITEMS)
        first.rule(text, whole)
        variables = sorted(first.values)
        pattern = Pattern(side=side)
        for values in product([True, False], repeat=len(variables)):
            assignment = dict(zip(variables, values, strict=True))
            parser = _PatternParser(self, pattern, assignment, MOST_ITEMS >> len(variables))
            pattern.rules.append(parser.rule(text, whole))
        return pattern

    def segment_set(self, text: str) -> frozenset[str]:
        """The segments that a pattern for one segment matches."""
        rules = self.parse(text, whole=True).rules
        symbols = _symbols(Choice(tuple(rule.focus for rule in rules)), self.segments)
        if symbols is None or not symbols <= self.segments:
            raise InputError(f"{text!r} must match single segments, as [+syl] or {{a, b}} does")
        return symbols


class _PatternParser:
    """Recursive descent over one pattern, with fixed values for its variables."""

    def __init__(
        self, notation: Notation, pattern: Pattern, values: dict[str, bool], items_left: int
    ) -> None:
        self.notation, self.pattern, self.values = notation, pattern, values
        self.items_left = items_left
        self.open_classes: list[str] = []
        self.depth = 0
        self.in_context = False

    def _begin(self, text: str) -> None:
        self.text = nfc(text)
        self.tokens: Iterator[re.Match[str]] = self.notation.token.finditer(self.text)
        self.token, self.position = "", 0
        self._take()

    def _take(self) -> str:
        taken, match = self.token, next(self.tokens, None)
        self.token, self.position = (match[0], match.start()) if match else ("", len(self.text))
        return taken

    def _fault(self, cause: str, position: int | None = None) -> InputError:
        position = self.position if position is None else position
        declared = *self.notation.segments, *self.notation.alphabet.marks
        for slip, advice in _ADVICE.items():
            if re.compile(slip).match(self.text, position) and self.text[position] not in declared:
                cause = advice
        within = f" (the class {self.open_classes[-1]})" if self.open_classes else ""
        return InputError(f"at position {position + 1} of {self.text!r}{within}, {cause}")

    def _expect(self, token: str) -> None:
        if self.token != token:
            wanted, found = (repr(each) if each else "the end" for each in (token, self.token))
            raise self._fault(f"expected {wanted} but found {found}")
        self._take()

    def rule(self, text: str, whole: bool) -> FocusRule:
        self._begin(text)
        left: Term = Concatenation()
        focus, right = self._sequence(), left
        if not whole and self.token == "/":
            self._take()
            self.in_context = True
            left = self._sequence()
            self._expect("_")
            right = self._sequence()
        self._expect("")
        if not whole and can_be_empty(focus):
            raise self._fault("the focus can be empty, so there is nothing to count", 0)
        return FocusRule(left, focus, right)

    def _sequence(self) -> Term:
        items = []
        while self.token not in ("", "}", ",", "/", "_"):
            item = self._item()
            if self.token in ("*", "+", "?"):
                sign = self._take()
                item = Repetition(item, optional=sign != "+", repeated=sign != "?")
            items.append(item)
        return items[0] if len(items) == 1 else Concatenation(tuple(items))

    def _item(self) -> Term:
        self.items_left -= 1
        if self.items_left < 0:
            raise self._fault(f"the pattern grows past the limit of {MOST_ITEMS:,} items")
        if self.token in ("...", "…"):
            self._take()
            return ANY_RUN
        input = self._single()
        if self.token not in (">", "→"):
            return input
        position = self.position
        self._take()
        output = self._single()
        before, after = (_symbols(node, self.notation.segments) for node in (input, output))
        if before is None or after is None or EDGE in before | after or self._joins(position):
            raise self._fault("each side of > must be one symbol or 0", position)
        if NOTHING in before & after:
            raise self._fault("both sides of > can be 0", position)
        if NOTHING in before | after:
            self._read("input" if NOTHING in after else "output", position)
        self.pattern.has_change = True
        return Change(input, output)

    def _joins(self, position: int) -> bool:
        """Whether a spaced > has a string on one side, as in ``td > dt``, and not one segment."""
        names, token = {*self.notation.segments, *self.notation.classes}, self.notation.token
        *_, left = re.split(r"[\s{,]", self.text[:position].removesuffix(" "))
        right, *_ = re.split(r"[\s},]", self.text[position + 1 :].removeprefix(" "))
        sides = token.findall(left)[-2:], token.findall(right)[:2]
        is_spaced = self.text[position - 1] == " " and "]" not in left + right
        return is_spaced and any(len(side) == 2 and names.issuperset(side) for side in sides)

    def _read(self, side: Side, position: int) -> None:
        if self.pattern.side not in (None, side):
            cause = f"this needs the {side}, but the pattern reads the {self.pattern.side}"
            raise self._fault(f"{cause}; a pattern reads one side only", position)
        self.pattern.side = side

    def _single(self) -> Term:
        token, position = self.token, self.position
        if token in ("!", "{") or token in self.notation.classes:
            self.depth += 1
            if self.depth > _DEEPEST_NESTING:
                raise self._fault(f"the pattern is nested more than {_DEEPEST_NESTING} deep")
            node = {"!": self._other, "{": self._choice}.get(token, self._class)()
            self.depth -= 1
            return node
        if token == "#":
            symbols = frozenset([EDGE])
        elif token in ("0", "∅"):
            symbols = frozenset([NOTHING])
        elif token in ("[", '"'):
            raise self._fault(f"{token} is not closed")
        elif token in _OPERATORS or not token:
            found = repr(token) if token else "the end"
            raise self._fault(f"expected a segment or a class but found {found}")
        elif token[0] + token[-1] == "[]":
            symbols = self._natural_class()
        else:
            symbols = frozenset([self._symbol(position)])
        self._take()
        return Symbols(symbols)

    def _other(self) -> Term:
        position = self.position
        self._take()
        item = self._single()
        if not _is_single(item):
            raise self._fault("! must come before a single symbol", position)
        return Other(item, or_edge=self.in_context)

    def _choice(self) -> Term:
        self._take()
        items = [self._sequence()]
        while self.token == ",":
            self._take()
            items.append(self._sequence())
        self._expect("}")
        return Choice(tuple(items))

    def _class(self) -> Term:
        name = self.token
        if name in self.open_classes:
            raise self._fault(f"the class {name} is defined by itself")
        outer = self.text, self.tokens
        self.open_classes.append(name)
        self._begin(self.notation.classes[name])
        node = self._sequence()
        self._expect("")
        self.open_classes.pop()
        self.text, self.tokens = outer
        self._take()
        return node

    def _symbol(self, position: int) -> str:
        alphabet = self.notation.alphabet
        quoted = self.token[0] == self.token[-1] == '"'
        symbol = self.token[1:-1] if quoted else self.token
        symbol = alphabet.spellings.get(symbol, symbol)
        if symbol not in alphabet.symbols:
            words = re.finditer(r"\w+", self.text)
            word = next((w[0] for w in words if w.start() <= position < w.end()), symbol)
            raise self._fault(f"{word!r} is not a segment, a class or a mark")
        if symbol in alphabet.boundaries:
            if not quoted:
                raise self._fault(f'a morpheme boundary is written in double quotes: "{symbol}"')
            self.pattern.named.add(symbol)
        for group in alphabet.mark_groups:
            if symbol in group:
                self._read("output", position)
                self.pattern.named |= group
        return symbol

    def _natural_class(self) -> frozenset[str]:
        alphabet, wanted = self.notation.alphabet, []
        for word in re.finditer(r"[^\s,\[\]]+", self.token):
            value = SIGNS.get(word[0][0], True)
            name = word[0][1:] if word[0][0] in SIGNS else word[0]
            if name[1:] and name[0] in _VARIABLES:
                value, name = value == self.values.setdefault(name[0], True), name[1:]
            if name not in alphabet.features:
                known = listed(sorted(alphabet.features), most=30)
                cause = f"there is no feature {name!r}" + (f" among {known}" if known else "")
                raise self._fault(cause, self.position + word.start())
            wanted.append((name, value))
        return frozenset(
            segment
            for segment, features in alphabet.segments.items()
            if all(features.get(name) is value for name, value in wanted)
        )
