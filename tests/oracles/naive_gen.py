"""Random systems, and their candidates by listing alignments and matching every stretch.

A pattern is a tree of tuples, which is written in the notation and matched without being parsed.
"""

from itertools import permutations, product

import numpy as np

SEGMENTS = {
    "a": {"f": True, "g": True},
    "b": {"f": False, "g": True},
    "c": {"f": False},
    "d": {"f": False},  # No feature tells it from c.
}
NOTHING = ("name", "0")
_SPACED = str.maketrans("{},!", "    ")


def written(node):
    match node:
        case ("name", name):
            return name
        case ("feature", sign, name):
            return f"[{sign}{name}]"
        case ("not", item):
            return f"!{written(item)}"
        case (">", input, output):
            return f"{written(input)} > {written(output)}"
        case ("or", items):
            return "{" + ", ".join(map(written, items)) + "}"
        case ("then", items):
            return " ".join(map(written, items))
        case (repetition, item):
            return f"{{{written(item)}}}{repetition}"


def _unlike(one, other):
    return {name for name in "fg" if SEGMENTS[one].get(name) != SEGMENTS[other].get(name)}


def _is(node, symbol, alpha, in_context):
    match node:
        case ("name", "[]"):
            return symbol in SEGMENTS
        case ("name", name):
            return symbol == name
        case ("feature", sign, name):
            value = {"+": True, "-": False, "α": alpha, "-α": not alpha}[sign]
            return SEGMENTS.get(symbol, {}).get(name) is value
        case ("not", item):
            return (in_context or symbol != "#") and not _is(item, symbol, alpha, in_context)


def _ends(node, word, start, side, alpha, in_context):
    """Where the matches that begin at ``start`` end."""

    def after(item, starts):
        return {end for at in starts for end in _ends(item, word, at, side, alpha, in_context)}

    match node:
        case ("name", "..."):
            return _ends(("*", ("not", NOTHING)), word, start, side, alpha, False)
        case ("or", items):
            return {end for item in items for end in after(item, {start})}
        case ("then", items):
            ends = {start}
            for item in items:
                ends = after(item, ends)
            return ends
        case ("?", item):
            return {start} | after(item, {start})
        case ("*" | "+" as sign, item):
            ends = after(item, {start})
            while more := after(item, ends) - ends:
                ends |= more
            return ends | ({start} if sign == "*" else set())
    if start == len(word):
        return set()
    if node[0] == ">":
        matched = all(_is(n, s, alpha, False) for n, s in zip(node[1:], word[start], strict=True))
    else:
        matched = _is(node, word[start][side], alpha, in_context)
    return {start + 1} if matched else set()


def _text(constraint):
    left, focus, right = map(written, constraint["rule"])
    return f"{focus} / {left} _ {right}"


def marks(constraint, alignment):
    left, focus, right = constraint["rule"]
    side = 0 if constraint["reads"] == "input" else 1
    visible = {*constraint["tier"], *({"."} & set(_text(constraint).translate(_SPACED).split()))}
    word = [("#", "#"), *(pair for pair in alignment if pair[side] in visible), ("#", "#")]
    stretches = set()
    for alpha in [True, False] if "α" in _text(constraint) else [True]:
        starts = {e for at in range(len(word)) for e in _ends(left, word, at, side, alpha, True)}
        for start in starts:
            for end in _ends(focus, word, start, side, alpha, False):
                if _ends(right, word, end, side, alpha, True):
                    stretches.add((start, end))
    return len(stretches)


class RandomSystem:
    """Its first constraint counts the insertions, marks among them."""

    def __init__(self, rng):
        self.rng = rng
        self.changes = rng.random() < 0.7
        self.deleted = rng.choice(["", "", "a", "abcd"])
        self.inserted = rng.choice(["", "a", "c", "ab", ".", "b."])
        self.shape = ("name", "...")
        if rng.random() < 0.3:
            self.shape = (
                "*",
                ("or", [("name", "a"), ("then", [("not", ("name", "a")), ("name", "[]")])]),
            )
        elif rng.random() < 0.3:
            others = ("*", ("not", ("name", "b")))
            self.shape = ("then", [others, ("?", ("name", "b")), others])
        self.constraints = [self._constraint() for _ in range(rng.randint(2, 4))]

    def _single(self, reads):
        names = ["a", "b", "c", "[]"] + ["."] * ("." in self.inserted and reads == "output")
        if self.rng.random() < 0.6:
            return ("name", self.rng.choice(names))
        return ("feature", self.rng.choice(["+", "-", "α", "-α"]), self.rng.choice("fg"))

    def _solid(self, reads):
        """An item that is never empty."""
        single, other = self._single(reads), self._single(reads)
        change = (">", single, NOTHING) if reads == "input" else (">", NOTHING, single)
        choices = [single] * 5 + [change, change, ("not", single), ("+", single), ("name", "#")]
        choices += [
            ("or", [single, ("then", [other, single])]),
            (">", self._single("input"), other),
        ]
        return self.rng.choice(choices)

    def _items(self, reads, counts):
        def item():
            solid = self._solid(reads)
            return self.rng.choice(
                [solid] * 3 + [("name", "...")] * 2 + [("*", solid), ("?", solid)]
            )

        return [item() for _ in range(self.rng.choice(counts))]

    def _constraint(self):
        reads = self.rng.choice(["input", "output", "output"])
        focus = [*self._items(reads, [0, 0, 1, 2]), self._solid(reads)]
        parts = self._items(reads, [0, 0, 1, 2]), focus, self._items(reads, [0, 0, 1, 2])
        tier = self.rng.choice(["abcd", "abcd", "ab"])
        return {"rule": [("then", items) for items in parts], "reads": reads, "tier": tier}

    def declared(self):
        """The system as its file would give it."""
        constraints = {"Dep": ["0 > []", *["."] * ("." in self.inserted)]}
        for number, each in enumerate(self.constraints):
            tier = "{" + ", ".join(each["tier"]) + "}"
            constraints[f"C{number}"] = {"ban": _text(each), "reads": each["reads"], "tier": tier}
        gen = {
            "change": ["f"] * self.changes,
            "delete": list(self.deleted),
            "insert": list(self.inserted.strip(".")),
            "marks": ["."] * ("." in self.inserted),
            "shape": written(self.shape),
        }
        segments = {"a": "+f +g", "b": "-f +g", "c": "-f", "d": "-f"}
        return {"segments": segments, "gen": gen, "constraints": constraints}

    def _alignments(self, input, insertions):
        if not input:
            yield ()
        for symbol in self.inserted if insertions else "":
            yield from ((("0", symbol), *rest) for rest in self._alignments(input, insertions - 1))
        if input:
            changed = {"f"} if self.changes else None
            outputs = input[0] + "".join(s for s in SEGMENTS if _unlike(s, input[0]) == changed)
            outputs += "0" * (input[0] in self.deleted)
            for rest, output in product(self._alignments(input[1:], insertions), outputs):
                yield ((input[0], output), *rest)

    def candidates(self, input, insertions):
        """The outputs of each violation vector, with at most so many insertions."""
        outputs = {}
        for alignment in self._alignments(input, insertions):
            word = [pair for pair in alignment if pair[1] in SEGMENTS]
            if len(word) in _ends(self.shape, word, 0, 1, True, False):
                inserted = sum(before == "0" for before, _ in alignment)
                vector = (inserted, *(marks(each, alignment) for each in self.constraints))
                text = "".join(after for _, after in alignment if after != "0")
                outputs.setdefault(vector, set()).add(text)
        return outputs


def ot_contenders(vectors):
    orders = permutations(range(len(next(iter(vectors)))))
    return {min(vectors, key=lambda vector: [vector[c] for c in order]) for order in orders}


def hg_contenders(vectors):
    from scipy.optimize import linprog

    vectors = list(vectors)
    found = set()
    for row, vector in enumerate(vectors):
        rivals = np.delete(np.array(vectors), row, axis=0)
        if not (rivals <= vector).all(axis=1).any():
            margins = -np.ones(len(rivals))
            if linprog(np.ones(len(vector)), vector - rivals, margins, bounds=(1, None)).success:
                found.add(vector)
    return found
