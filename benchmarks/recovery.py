"""How often a learner recovers a language's inventory from the observed forms' tableaux alone."""

import random
from collections import Counter
from functools import cache
from itertools import pairwise, product

import otsolve
from otsolve import Ranking, Tableau, Tableaux
from otsolve.formats.loading import load
from otsolve.restrictive.heuristics import bcd, lfcd
from otsolve.utils.bits import members

LEARNERS = {
    "solve": lambda data: otsolve.solve(data).ranking,
    "solve --objective mu": lambda data: otsolve.solve(data, objective="mu").ranking,
    "BCD": lambda data: bcd(load(data)),
    "LFCD": lambda data: lfcd(load(data)),
}


def positional_system(segments, length, features, positions, markedness):
    """Every string as input and as candidate, with Ident for each feature in each position.

    A feature is the string of segments that have it, and a position a list of indices.
    """
    forms = ["".join(form) for form in product(segments, repeat=length)]
    idents = list(product(features, {"": range(length), **positions}.items()))

    def violations(input, output):
        changes = [
            sum((input[i] in features[name]) != (output[i] in features[name]) for i in where)
            for name, (_, where) in idents
        ]
        return changes + [int(count(output)) for count in markedness.values()]

    tableaux = [Tableau(x, forms, [violations(x, y) for y in forms]) for x in forms]
    return Tableaux(tableaux, [f"Ident({name}){at}" for name, (at, _) in idents] + [*markedness])


def _ban(segments):
    return lambda form: sum(segment in segments for segment in form)


def _agree(segments):
    return lambda form: sum((a in segments) != (b in segments) for a, b in pairwise(form))


SYSTEMS = {
    "Korean": lambda: otsolve.example("korean"),
    "Azba": lambda: otsolve.example("azba"),
    "Nasal vowels": lambda: positional_system(
        "ieIE", 2, {"mid": "eE", "nasal": "IE"}, {"/Stressed": [0]},
        {"*Mid": _ban("eE"), "*Nasal": _ban("IE"), "*NasalMid": _ban("E")},
    ),
    "Clusters": lambda: positional_system(
        "tdkg", 2, {"voice": "dg", "place": "kg"}, {"/Onset": [1]},
        {"*Voice": _ban("dg"), "*Dorsal": _ban("kg"), "Agree(voice)": _agree("dg"),
         "Agree(place)": _agree("kg")},
    ),
    "Rounding": lambda: positional_system(
        "iu", 4, {"round": "u"}, {"/Root": [0, 1, 2], "/Foot": [0, 1], "/Initial": [0]},
        {"*Round": _ban("u"), "Agree(round)": _agree("u")},
    ),
    "Length": lambda: positional_system(
        "aA", 3, {"long": "A"}, {"/Initial": [0], "/Stressed": [1]},
        {"*Long": _ban("A"), "*FinalLong": lambda form: form[-1] == "A",
         "*LongLong": lambda form: "AA" in form},
    ),
}  # fmt: skip
"""Magri's two systems, and four made up on their pattern."""


def random_system(seed):
    """Two features in two positions, four random markedness constraints, and shuffled columns."""
    rng = random.Random(seed)
    pool = {"*A": _ban("bd"), "*B": _ban("cd"), "*AB": _ban("d")}
    pool |= {"AgreeA": _agree("bd"), "AgreeB": _agree("cd")}
    for i in range(4):
        banned, at = rng.choice(["bd", "cd", "d", "ac", "ab"]), rng.randrange(2)
        pool[f"*P{i}"] = lambda form, banned=banned, at=at: form[at] in banned
    markedness = dict(rng.sample(list(pool.items()), 4))
    system = positional_system("abcd", 2, {"a": "bd", "b": "cd"}, {"/Onset": [0]}, markedness)
    order = rng.sample(range(8), 8)
    tableaux = [Tableau(t.input, t.candidates, t.violations[:, order]) for t in system]
    return Tableaux(tableaux, [system.constraints[c] for c in order])


def inventories(system, ranking=None):
    """The inventory of each refinement of a ranking, or by default of each ranking."""
    table = system.table
    columns = table.violations.T.tolist()

    @cache
    def below(survivors, levels):
        if not levels:
            return {frozenset(table.overt[row] for rows in survivors for row in rows)}
        found = set()
        for c in members(levels[0]):
            least = (min(columns[c][row] for row in rows) for rows in survivors)
            best = tuple(
                tuple(row for row in rows if columns[c][row] == marks)
                for rows, marks in zip(survivors, least, strict=True)
            )
            found |= below(best, tuple(filter(None, (levels[0] & ~(1 << c), *levels[1:]))))
        return found

    ranking = ranking or Ranking((system.constraints.everything,), system.constraints)
    return below(tuple(map(table.rows, range(len(system)))), ranking.levels)


def admitted(system, ranking):
    """The forms that surface under some refinement."""
    return frozenset().union(*inventories(system, ranking))


def observed_tableaux(system, inventory):
    """The tableaux of an inventory's forms, each won by its faithful candidate."""
    tableaux = [
        Tableau(t.input, t.candidates, t.violations, [form == t.input for form in t.candidates])
        for t in system
        if t.input in inventory
    ]
    return Tableaux(tableaux, system.constraints)


def recovery(system):
    """Count the inventories, each learner's recoveries, and the cases where solve is looser."""
    counts = Counter()
    for inventory in inventories(system):
        data = observed_tableaux(system, inventory)
        found = {name: admitted(system, learn(data)) for name, learn in LEARNERS.items()}
        counts.update(name for name in found if found[name] == inventory)
        counts["Inventories"] += 1
        counts["solve looser"] += any(found["solve"] > found[name] for name in ("BCD", "LFCD"))
    return counts
