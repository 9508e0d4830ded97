"""Fusional Reduction as published, and the logic of ERCs by trying every ranking."""

from functools import reduce
from itertools import combinations, permutations
from operator import or_

from otsolve import ERC
from otsolve.utils.bits import mask_of, members
from tests.oracles import naive


def entails(ercs, rows):
    return all(naive.satisfies(order, row) for order in naive.fitting(ercs) for row in rows)


def _fusion(rows):
    l = reduce(or_, (row.l for row in rows), 0)
    return ERC(reduce(or_, (row.w for row in rows), 0) & ~l, l)


def fred(rows):
    """Pairs of a most informative and a skeletal row, by the recursion over residues."""
    if not rows:
        return set()
    whole = _fusion(rows)
    residues = [[row for row in rows if not row.w >> w & 1] for w in members(whole.w)]
    lost = _fusion([row for residue in residues for row in residue]).l
    found = {(whole, ERC(whole.w, whole.l & ~lost))} if whole.l & ~lost else set()
    return found.union(*map(fred, residues))


def fewest_to_drop(groups, given):
    """The least number of groups that a ranking of the given rows breaks."""
    return min(
        sum(not all(naive.satisfies(order, row) for row in rows) for rows in groups)
        for order in naive.fitting(given)
    )


def prefixes(ercs):
    return {mask_of(order[:n]) for order in naive.fitting(ercs) for n in range(ercs.size + 1)}


def circuits(ercs):
    """Pairs of a least set of Ws and one L that every fitting ranking satisfies."""
    orders, found = naive.fitting(ercs), set()
    for root in range(ercs.size):
        others = [c for c in range(ercs.size) if c != root]
        for ws in (ws for n in range(ercs.size) for ws in combinations(others, n)):
            row = ERC(mask_of(ws), 1 << root)
            holds = all(naive.satisfies(order, row) for order in orders)
            if holds and not any(c.l == row.l and not c.w & ~row.w for c in found):
                found.add(row)
    return found


def order_type(ercs):
    orders, size = set(naive.fitting(ercs)), ercs.size
    pairs = permutations(range(size), 2)
    above = {(a, b) for a, b in pairs if all(o.index(a) < o.index(b) for o in orders)}
    extensions = {
        o for o in permutations(range(size)) if all(o.index(a) < o.index(b) for a, b in above)
    }
    if extensions != orders:
        return "antimatroid"
    if len(orders) == 1:
        return "total order"
    ranked = all((a, c) in above or (c, b) in above for a, b in above for c in range(size))
    return "weak order" if ranked else "partial order"
