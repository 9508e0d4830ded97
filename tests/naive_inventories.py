"""Inventories by trying every ranking."""

from itertools import permutations, product

from otsolve import Tableau, Tableaux
from otsolve.core.bits import members
from tests import naive


def inventory(tableaux, order):
    return frozenset(t.candidates[row] for t in tableaux for row in naive.winners(t, order))


def least_mu_of_each(problem):
    """Each inventory of a fitting ranking, with the least μ_PT that gives it."""
    found = {}
    for order in naive.fitting(problem.ercs):
        forms, mu = inventory(problem.tableaux, order), naive.mu(order, problem.constraints)
        found[forms] = min(mu, found.get(forms, mu))
    return found


def minimal(inventories):
    return {forms for forms in inventories if not any(other < forms for other in inventories)}


def refinements(ranking):
    for strata in product(*(permutations(members(level)) for level in ranking.levels)):
        yield tuple(constraint for stratum in strata for constraint in stratum)


def observing(tableaux, forms):
    """The same tableaux with these forms, and no others, observed as mapping to themselves."""
    return Tableaux(
        [
            Tableau(
                t.input,
                t.candidates,
                t.violations,
                [form == t.input and form in forms for form in t.candidates],
            )
            for t in tableaux
        ],
        tableaux.constraints,
    )
