"""Hidden structure by trying every ranking."""

from itertools import permutations

from tests.oracles import naive


def gives(tableau, order):
    """Whether every observed overt form of the tableau has a marked parse among the winners."""
    winners = set(naive.winners(tableau, order)) & set(tableau.observed)
    return {tableau.overt[row] for row in tableau.observed} <= {tableau.overt[r] for r in winners}


def orders(problem):
    every = permutations(range(len(problem.constraints)))
    return [order for order in every if all(naive.satisfies(order, erc) for erc in problem.given)]


def analyses(problem):
    """The orders that fit, gathered by the first winner that they give each observed input."""
    observed = [tableau for tableau in problem.tableaux if tableau.observed]
    found = {}
    for order in orders(problem):
        if all(gives(tableau, order) for tableau in observed):
            key = tuple(naive.winners(tableau, order)[0] for tableau in observed)
            found.setdefault(key, []).append(order)
    return found


def fitting(problem):
    return [order for own in analyses(problem).values() for order in own]


def inventory(problem, order):
    return frozenset(t.overt[row] for t in problem.tableaux for row in naive.winners(t, order))
