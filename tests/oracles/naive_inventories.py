"""Inventories by trying every ranking."""

from functools import cache
from itertools import permutations, product

from otsolve import Tableau, Tableaux
from otsolve.utils.bits import members
from tests.oracles import naive


def inventory(tableaux, order):
    return frozenset(t.overt[row] for t in tableaux for row in naive.winners(t, order))


def typology(tableaux):
    """Every inventory. Each constraint in turn strikes out the candidates that it disprefers."""

    @cache
    def inventories(alive):
        struck = set()
        for constraint in range(len(tableaux.constraints)):
            least = [min(marks[constraint] for _, marks in rivals) for rivals in alive]
            struck.add(
                tuple(
                    tuple(rival for rival in rivals if rival[1][constraint] == fewest)
                    for rivals, fewest in zip(alive, least, strict=True)
                )
            )
        found = set().union(*map(inventories, struck - {alive}))
        return found or {frozenset(form for rivals in alive for form, _ in rivals)}

    rows = (zip(t.overt, map(tuple, t.violations.tolist()), strict=True) for t in tableaux)
    return inventories(tuple(map(tuple, rows)))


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
