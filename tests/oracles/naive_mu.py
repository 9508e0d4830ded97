"""Least μ_PT straight from its definition, and by a plain table over the sets of Fs."""

from functools import cache
from itertools import permutations, product

from tests.oracles import naive


def least_mu(ercs):
    return min((naive.mu(order, ercs.constraints) for order in naive.fitting(ercs)), default=None)


def refinements(ranking):
    strata = [[c for c in ranking.order if level >> c & 1] for level in ranking.levels]
    return [sum(parts, ()) for parts in product(*map(permutations, strata))]


def arrangement(order, constraints):
    """The pairs of an F above an M."""
    return frozenset(
        (above, below)
        for i, above in enumerate(order)
        for below in order[i:]
        if constraints[above].is_faithfulness and not constraints[below].is_faithfulness
    )


def optimal_arrangements(ercs):
    found = {arrangement(order, ercs.constraints) for order in naive.fitting(ercs)}
    least = min(map(len, found))
    return {pairs for pairs in found if len(pairs) == least}


def least_mu_by_sets(ercs):
    """For consistent problems with too many constraints to try every order."""
    everything = frozenset(range(ercs.size))
    faith = {c for c in everything if ercs.constraints[c].is_faithfulness}
    rows = [[{c for c in everything if marks >> c & 1} for marks in (e.w, e.l)] for e in ercs]

    @cache
    def least(placed):
        free = everything.difference(placed, *(ls for ws, ls in rows if not ws & placed))
        if free - faith:
            return least(placed | free - faith)
        waiting = len(everything - faith - placed)
        return waiting and waiting + min(least(placed | {f}) for f in free)

    return least(frozenset())


def costs(tableaux, orders, objective):
    """For each total order, its specific count and its μ_PT, the objective's own first."""
    constraints = tableaux.constraints
    marks = [row for tableau in tableaux for row in tableau.violations.tolist()]
    fs = [c for c, constraint in enumerate(constraints) if constraint.is_faithfulness]
    counted = {
        g: {g}
        | {
            s
            for s in fs
            if any(row[s] for row in marks)
            and all(row[g] >= row[s] for row in marks)
            and any(row[g] > row[s] for row in marks)
        }
        for g in fs
    }
    found = {}
    for order in orders:
        pairs = arrangement(order, constraints)
        specific = len({(s, m) for g, m in pairs for s in counted[g]})
        found[order] = (specific, len(pairs)) if objective == "specific" else (len(pairs), specific)
    return found
