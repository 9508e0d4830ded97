"""Seeded random problems. Each hides a ranking that satisfies all its rows."""

import random
from itertools import combinations

from otsolve import ERC, Constraint, Constraints, ERCSet
from otsolve.utils.bits import mask_of


def _dominations(pairs, size):
    return ERCSet([ERC(1 << high, 1 << low) for high, low in pairs], Constraints.numbered(size))


def poset(size, degree, seed):
    """Each pair of constraints is ordered with probability ``degree / (size - 1)``."""
    rng = random.Random(seed)
    pairs = combinations(rng.sample(range(size), size), 2)
    return _dominations([pair for pair in pairs if rng.random() < degree / (size - 1)], size)


def bipartite(size, density, seed):
    """Each constraint of one half dominates each of the other with probability ``density``."""
    rng = random.Random(seed)
    hidden = rng.sample(range(size), size)
    pairs = [(high, low) for high in hidden[: size // 2] for low in hidden[size // 2 :]]
    return _dominations([pair for pair in pairs if rng.random() < density], size)


def _fitting_rows(draw, count, size, rng):
    depth = rng.sample(range(size), size)
    rows = []
    while len(rows) < count:
        ws, ls = draw()
        if min(depth[w] for w in ws) < min(depth[l] for l in ls):
            rows.append(ERC(mask_of(ws), mask_of(ls)))
    return rows


def disjunctive(size, count, seed):
    """``count`` rows with one to three Ws and one or two Ls."""
    rng = random.Random(seed)

    def draw():
        ws = rng.randint(1, 3)
        marked = rng.sample(range(size), ws + rng.randint(1, 2))
        return marked[:ws], marked[ws:]

    return ERCSet(_fitting_rows(draw, count, size, rng), Constraints.numbered(size))


def phonotactic(size, seed):
    """Half F and half M; rows with two Fs and at most one M as Ws, and one or two Ms as Ls."""
    rng = random.Random(seed)
    half = size // 2

    def draw():
        ls = rng.randint(1, 2)
        markedness = rng.sample(range(half, size), ls + rng.randint(0, 1))
        return rng.sample(range(half), 2) + markedness[ls:], markedness[:ls]

    kinds = "F" * half + "M" * (size - half)
    constraints = [Constraint(f"{kind}{i}", kind=kind) for i, kind in enumerate(kinds)]
    return ERCSet(_fitting_rows(draw, 3 * half, size, rng), constraints)
