"""The learners and the online model, straight from their definitions."""

from fractions import Fraction
from itertools import permutations

from otsolve import ERC
from otsolve.learning import FeatureSystem, Interaction
from tests.oracles import naive


def erc(winner, loser):
    pairs = list(enumerate(zip(winner, loser, strict=True)))
    return ERC(
        sum(1 << c for c, (w, l) in pairs if w < l), sum(1 << c for c, (w, l) in pairs if w > l)
    )


def best(marks, order):
    return min(range(len(marks)), key=lambda row: [marks[row][c] for c in order])


class Halving:
    """RVL with a list of the viable rankings."""

    def __init__(self, size):
        self.viable, self.rows = list(permutations(range(size))), []

    def _support(self, one, other):
        return [order for order in self.viable if naive.satisfies(order, erc(one, other))]

    def _holds(self, one, other):
        return len(self._support(one, other)) >= len(self._support(other, one))

    def _favourite(self, marks):
        return next((i for i, x in enumerate(marks) if all(self._holds(x, y) for y in marks)), None)

    def predict(self, marks):
        if (favourite := self._favourite(marks)) is not None:
            return favourite
        winners = [best(marks, order) for order in self.viable]
        return max(range(len(marks)), key=winners.count)

    def update(self, marks, winner):
        while (rival := self._favourite(marks)) is None or marks[rival] != marks[winner]:
            if rival is None:
                rival = next(i for i, z in enumerate(marks) if not self._holds(marks[winner], z))
            self.rows.append(erc(marks[winner], marks[rival]))
            self.viable = self._support(marks[winner], marks[rival])


def pooled_best(marks, values):
    levels = sorted(set(values), reverse=True)
    sums = [
        [sum(n for n, value in zip(row, values, strict=True) if value == level) for level in levels]
        for row in marks
    ]
    return [row for row, own in enumerate(sums) if own == min(sums)]


def updated(values, row, rule):
    """The vector after a row of letters, which is the same vector if the row is no error."""
    ws = [c for c, mark in enumerate(row) if mark == "W"]
    ls = [c for c, mark in enumerate(row) if mark == "L"]
    undominated = [l for l in ls if all(values[l] >= values[w] for w in ws)]
    if not undominated:
        return values
    up, down = {
        "demotion": (0, 1),
        "magri": (len(undominated), len(ws)),
        "calibrated": (Fraction(len(undominated), len(ws) + 1), 1),
        "gla": (1, 1),
    }[rule]
    demoted = ls if rule == "gla" else undominated
    return tuple(v + up * (c in ws) - down * (c in demoted) for c, v in enumerate(values))


def blocks(tableaux):
    size = len(tableaux.constraints)
    return {
        t.input: [row.text(size) for row in t.ercs(t.candidates.index(t.input))] for t in tableaux
    }


def language(values, rows_of):
    return {
        form
        for form, rows in rows_of.items()
        if all(updated(values, row, "gla") == values for row in rows)
    }


def inventories(tableaux):
    return {
        frozenset(t.candidates[row] for t in tableaux for row in naive.winners(t, order))
        for order in permutations(range(len(tableaux.constraints)))
    }


def shortest_failures(tableaux, initial, rule):
    """For each inventory that some sequence of its rows overshoots, the least such length."""
    rows_of, found = blocks(tableaux), {}
    for target in inventories(tableaux):
        rows = {row for form in target for row in rows_of[form]}
        seen = level = {tuple(initial)}
        length = 0
        while level and all(language(values, rows_of) <= target for values in level):
            level = {updated(values, row, rule) for values in level for row in rows} - seen
            seen, length = seen | level, length + 1
        if level:
            found[target] = length
    return found


def pair(pattern, *others, **options):
    """Two features that interact, and any that do not."""
    interaction = Interaction("M", ("a", "b"), tuple(pattern.split()))
    return FeatureSystem(["a", "b", *others], interactions=[interaction], **options)
