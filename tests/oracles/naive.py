"""Slow, obvious versions of the definitions, to hold the engines to."""

from itertools import permutations


def satisfies(order, erc):
    for constraint in order:
        if erc.l >> constraint & 1:
            return False
        if erc.w >> constraint & 1:
            return True
    return True


def fitting(ercs):
    """Every total order, as column positions from the top, that satisfies all the rows."""
    orders = permutations(range(ercs.size))
    return [order for order in orders if all(satisfies(order, erc) for erc in ercs)]


def mu(order, constraints):
    faithful = [constraints[position].is_faithfulness for position in order]
    return sum(above and not below for i, above in enumerate(faithful) for below in faithful[i:])


def winners(tableau, order):
    """The rows that are best under a total order."""
    profiles = [
        [marks[constraint] for constraint in order] for marks in tableau.violations.tolist()
    ]
    return tuple(row for row, profile in enumerate(profiles) if profile == min(profiles))
