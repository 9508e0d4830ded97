"""Seeded rich bases, with part of a hidden ranking's inventory observed."""

import random
from itertools import combinations, product

import numpy as np

from otsolve import Constraint, Tableau, Tableaux

_HEAD_START = 0.4


def _observed(inputs, faithfulness, markedness, share, rng):
    """``inputs`` holds each input's name, candidates and violations."""
    constraints = [Constraint(f"F:{i}", kind="F") for i in range(faithfulness)]
    constraints += [Constraint(f"*M{i}", kind="M") for i in range(markedness)]
    # Under a uniformly random ranking hardly a form survives, so faithfulness gets a head start.
    depths = [rng.random() - _HEAD_START * c.is_faithfulness for c in constraints]
    hidden = sorted(range(len(constraints)), key=depths.__getitem__)
    tableaux = []
    for name, candidates, violations in inputs:
        winner = candidates[Tableau(name, candidates, violations).optimal(hidden)[0]]
        heard = winner == name and rng.random() < share
        frequencies = [heard and form == name for form in candidates]
        tableaux.append(Tableau(name, candidates, violations, frequencies))
    return Tableaux(tableaux, constraints)


def featural(features, size, seed, share=0.05):
    """Magri's framework: every form of so many binary features is a candidate for every other.

    Each feature has an Ident and a ban on its marked value. Each three features, as if one
    feature in three positions, also have a general Ident. The other constraints each ban one
    combination of two features.
    """
    rng = random.Random(seed)
    values = np.arange(2**features)[:, None] >> np.arange(features) & 1
    general = np.arange(features)[:, None] // 3 == np.arange(features // 3)
    scopes = np.hstack([np.eye(features, dtype=int), general])
    faithfulness = scopes.shape[1]
    bans = list(product(combinations(range(features), 2), [(0, 1), (1, 0), (1, 1)]))
    chosen = rng.sample(bans, size - faithfulness - features)
    marks = np.column_stack([values, *((values[:, at] == ban).all(axis=1) for at, ban in chosen)])
    forms = ["".join(map(str, row)) for row in values.tolist()]
    inputs = (
        (form, forms, np.hstack([(values ^ row) @ scopes, marks]))
        for form, row in zip(forms, values, strict=True)
    )
    return _observed(inputs, faithfulness, size - faithfulness, share, rng)


def unstructured(inputs, size, seed, share=0.2, rivals=5):
    """Forms in groups that compete among themselves, with violations at random.

    Each form violates up to three Ms and each unfaithful mapping two Fs. A form may well surface
    without mapping to itself.
    """
    rng = random.Random(seed)
    half = size // 2

    def marks(count, columns):
        violated = rng.sample(range(columns), count)
        return [int(column in violated) for column in range(columns)]

    drawn = []
    for start in range(0, inputs, rivals):
        group = {
            f"x{i}": marks(min(3, half - 1), size - half) for i in range(start, start + rivals)
        }
        for name in group:
            rows = [marks(2 * (form != name), half) + group[form] for form in group]
            drawn.append((name, list(group), rows))
    return _observed(drawn, half, size - half, share, rng)


def strings(length):
    """Every string of up to so many of the segments a, p, b, d and h, with eight constraints.

    The candidates devoice the final stop, or all stops, and turn h into p, in each combination.
    The language has final devoicing and no h, and its words of up to three segments are observed.
    """
    names = ["Ident(voice)", "Ident(voice)/Onset", "Ident(place)", "*Voice", "*Voice#", "*h"]
    devoiced = str.maketrans("bd", "pp")

    def marks(input, form):
        changed = [a in "bd" and a != b for a, b in zip(input, form, strict=True)]
        faithfulness = [sum(changed), sum(changed[:-1]), input.count("h") - form.count("h")]
        voiced = form.count("b") + form.count("d")
        return [
            *faithfulness,
            voiced,
            form[-1] in "bd",
            form.count("h"),
            form.count("ab"),
            form[0] == "p",
        ]

    tableaux = []
    for size in range(1, length + 1):
        for input in map("".join, product("apbdh", repeat=size)):
            voicings = input, input[:-1] + input[-1].translate(devoiced), input.translate(devoiced)
            forms = list(dict.fromkeys(f.replace("h", h) for h in "hp" for f in voicings))
            heard = size <= 3 and input[-1] not in "bd" and "h" not in input
            rows = [marks(input, form) for form in forms]
            tableaux.append(Tableau(input, forms, rows, [heard and f == input for f in forms]))
    constraints = [Constraint(n, kind="M" if n[0] == "*" else "F") for n in [*names, "*ab", "*#p"]]
    return Tableaux(tableaux, constraints)
