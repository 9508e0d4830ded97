"""The columns that Gen may put in an alignment: pairs of an input and an output symbol."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import permutations

from otsolve.systems.alphabet import EDGE, NOTHING, Alphabet
from otsolve.systems.patterns import Change, Choice, Other, Pattern, Side, Symbols, Term
from otsolve.utils.bits import mask_of, union

STAY, START, END = range(3)
"""The columns of every system: one that nothing sees, and the two edges of the word."""


class GenColumns:
    """The columns of a Gen, by number. A set of columns is an int with a bit for each.

    ``change`` names the features in which a segment may change, and a change must alter one.
    ``delete`` and ``insert`` are the segments that may go and come; marks may always come.

    >>> columns = GenColumns(Alphabet({"t": {}, "a": {}}), delete={"t"}, insert={"a"})
    >>> [columns.pairs[column] for column in columns.reading["t"] + columns.reading[""]]
    [('t', 't'), ('t', ''), ('', 'a')]
    """

    def __init__(
        self,
        alphabet: Alphabet,
        change: Iterable[str] = (),
        delete: Iterable[str] = (),
        insert: Iterable[str] = (),
    ) -> None:
        self.alphabet = alphabet
        segments, change, delete, insert = alphabet.segments, set(change), set(delete), set(insert)
        fixed = {
            segment: {name: value for name, value in features.items() if name not in change}
            for segment, features in segments.items()
        }
        self.pairs = [(NOTHING, NOTHING), (EDGE, EDGE), (EDGE, EDGE)]
        self.pairs += [(symbol, symbol) for symbol in (*segments, *alphabet.boundaries)]
        self.pairs += [
            (a, b)
            for a, b in permutations(segments, 2)
            if fixed[a] == fixed[b] and segments[a] != segments[b]
        ]
        self.pairs += [(segment, NOTHING) for segment in segments if segment in delete]
        self.pairs += [(NOTHING, segment) for segment in segments if segment in insert]
        self.pairs += [(NOTHING, mark) for mark in alphabet.marks]
        self.reading: dict[str, list[int]] = defaultdict(list)
        """The columns that read each input symbol, the faithful one first."""
        writing = defaultdict(list)
        for column, (input, output) in enumerate(self.pairs[START:], START):
            self.reading[input].append(column)
            writing[output].append(column)
        self._masks = {
            side: {symbol: mask_of(columns) for symbol, columns in by_symbol.items()}
            for side, by_symbol in (("input", self.reading), ("output", writing))
        }

    def with_symbols(self, symbols: Iterable[str], side: Side) -> int:
        """The columns that have one of these distinct symbols on one side."""
        return sum(self._masks[side].get(symbol, 0) for symbol in symbols)

    def visible_to(self, pattern: Pattern) -> int:
        """The columns that a pattern does not skip."""
        segments = self.alphabet.segments if pattern.tier is None else pattern.tier
        return self.with_symbols([EDGE, *segments, *pattern.named], pattern.side or "output")

    def matching(self, node: Term, side: Side) -> int:
        """The columns that a node for a single symbol matches."""
        match node:
            case Symbols(symbols):
                return self.with_symbols(symbols, side)
            case Change(input, output):
                edges = self.with_symbols([EDGE], side)
                return self.matching(input, "input") & self.matching(output, "output") & ~edges
            case Other(item, or_edge):
                symbols = self.alphabet.symbols | ({EDGE} if or_edge else set())
                return self.with_symbols(symbols, side) & ~self.matching(item, side)
        assert isinstance(node, Choice)
        return union(self.matching(item, side) for item in node.items)

    def describe(self, alignment: Iterable[int]) -> str:
        """An alignment as text, such as ``t>0 a 0>t``."""
        words = []
        for input, output in (self.pairs[column] for column in alignment):
            unchanged = input == output or output in self.alphabet.marks
            words.append(output if unchanged else f"{input or 0}>{output or 0}")
        return " ".join(words)
