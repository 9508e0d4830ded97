"""Verdicts by listing every refinement and every ranking."""

from fractions import Fraction
from itertools import chain, permutations, product

from otsolve.utils.bits import members
from tests.oracles import naive


def refinements(ranking):
    orders = product(*(permutations(members(level)) for level in ranking.levels))
    return [tuple(chain(*parts)) for parts in orders]


def share(ranking, ercs):
    orders = refinements(ranking)
    fitting = sum(all(naive.satisfies(order, erc) for erc in ercs) for order in orders)
    return Fraction(fitting, len(orders))


def unforced(ranking, ercs):
    names = ercs.constraints.names

    def always(orders, a, b):
        return all(order.index(a) < order.index(b) for order in orders)

    claimed, fitting = refinements(ranking), naive.fitting(ercs)
    return {
        (names[a], names[b])
        for a, b in permutations(range(ercs.size), 2)
        if always(claimed, a, b) and not always(fitting, a, b)
    }


def inventory(tableaux, order):
    return {t.candidates[row] for t in tableaux for row in naive.winners(t, order)}


def specific_count(order, specific, general):
    """With just these two Fs: each M counts 2 below the general one, or 1 below only the other."""
    markedness = [place for place, c in enumerate(order) if c not in (specific, general)]
    return sum(
        2 if order.index(general) < place else order.index(specific) < place for place in markedness
    )
