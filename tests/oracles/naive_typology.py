"""Typologies and sampling grammars by trying every ranking."""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations, permutations, product
from math import inf

from otsolve import ERC, ERCSet, Tableau, Tableaux
from tests.oracles import naive


def languages(tableaux, given=()):
    """The orders that give each language, a language being the winning rows of each tableau."""
    found = defaultdict(list)
    for order in naive.fitting(ERCSet(given, tableaux.constraints)):
        found[tuple(naive.winners(tableau, order) for tableau in tableaux)].append(order)
    return dict(found)


def forms(tableaux, language):
    return tuple(
        tuple(tableau.candidates[row] for row in rows)
        for tableau, rows in zip(tableaux, language, strict=True)
    )


def mappings(tableaux, language):
    outputs = map(" = ".join, forms(tableaux, language))
    return {(tableau.input, output) for tableau, output in zip(tableaux, outputs, strict=True)}


def implications(tableaux, given=()):
    """The mappings that ever win, and the pairs in which the first brings the second."""
    each = [mappings(tableaux, language) for language in languages(tableaux, given)]
    nodes = set().union(*each)
    pairs = permutations(nodes, 2)
    return nodes, {(a, b) for a, b in pairs if all(b in has for has in each if a in has)}


def with_copies(tableaux, copies):
    widened = [Tableau(t.input, t.candidates, t.violations.repeat(copies, 1)) for t in tableaux]
    return Tableaux(widened, map(str, range(sum(copies))))


def probabilities(tableaux, orders):
    wins = Counter(
        mapping
        for order in orders
        for mapping in mappings(tableaux, [naive.winners(t, order) for t in tableaux])
    )
    return {mapping: Fraction(count, len(orders)) for mapping, count in wins.items()}


def chi_square(tableaux, orders):
    total = 0
    for tableau in tableaux:
        wins = Counter(naive.winners(tableau, order) for order in orders)
        for row, observed in enumerate(tableau.frequencies):
            share = sum(times / len(rows) for rows, times in wins.items() if row in rows)
            expected = sum(tableau.frequencies) * share / len(orders)
            if observed or expected:
                total += (observed - expected) ** 2 / expected if expected else inf
    return total


def grammars(kind, size):
    """Every grammar of a kind, as the set of its orders."""
    orders = list(permutations(range(size)))

    def satisfying(rows):
        return frozenset(o for o in orders if all(naive.satisfies(o, row) for row in rows))

    pairs = list(permutations(range(size), 2))
    if kind == "strata":
        depths = product(range(size), repeat=size)
        found = {satisfying([ERC(1 << a, 1 << b) for a, b in pairs if d[a] < d[b]]) for d in depths}
    elif kind == "partial":
        found = {frozenset(orders)}
        for a, b in pairs:
            found |= {grammar & satisfying([ERC(1 << a, 1 << b)]) for grammar in found}
    else:
        rows = {satisfying([ERC.parse("".join(row))]) for row in product("WLe", repeat=size)}
        found = rows | {a & b for a, b in combinations(rows, 2)} if kind == "ercs:2" else rows
    return found - {frozenset()}


def overt_patterns(tableaux, given=()):
    """The number of orders that give each pattern: a set of overt forms for each input."""
    found = Counter()
    for language, orders in languages(tableaux, given).items():
        pairs = zip(tableaux, language, strict=True)
        found[tuple(frozenset(t.overt[row] for row in rows) for t, rows in pairs)] += len(orders)
    return found


def smallest_support(tableaux, given=()):
    """The size of the smallest set of inputs on which all the languages differ."""
    found = languages(tableaux, given)
    for size in range(len(tableaux) + 1):
        for inputs in combinations(range(len(tableaux)), size):
            if len({tuple(language[i] for i in inputs) for language in found}) == len(found):
                return size


def swaps(tableaux, given=()):
    """Each (language, language, X, Y) in which a ranking with X just above Y is swapped."""
    found = languages(tableaux, given)
    owner = {tuple(o): forms(tableaux, key) for key, orders in found.items() for o in orders}
    return {
        (language, owner[swapped], order[at], order[at + 1])
        for order, language in owner.items()
        for at in range(len(order) - 1)
        for swapped in [(*order[:at], order[at + 1], order[at], *order[at + 2 :])]
        if owner.get(swapped, language) != language
    }
