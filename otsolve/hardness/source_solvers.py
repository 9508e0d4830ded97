"""Solve a formula or a Cyclic Ordering problem directly by SAT, independently of the reductions."""

from collections.abc import Collection
from itertools import chain

from otsolve.encoding.cnf import OrderEncoding
from otsolve.encoding.sat import SATSolver
from otsolve.formats.dimacs import Formula
from otsolve.formats.triples import Triples


def satisfies(assignment: Collection[int], formula: Formula) -> bool:
    true = set(assignment)
    return not any(true.isdisjoint(clause) for clause in formula.clauses)


def satisfying_assignment(formula: Formula) -> tuple[int, ...] | None:
    """The true literal of each variable, or None if the formula cannot be satisfied.

    >>> satisfying_assignment(Formula(2, ((1, 2), (-1,))))
    (-1, 2)
    """
    true = SATSolver(formula.clauses).model()
    if true is None:
        return None
    return tuple(v if v in true else -v for v in range(1, formula.variables + 1))


def cyclic_order(source: Triples) -> tuple[int, ...] | None:
    """An order that respects the triples, or None if there is none."""
    encoding = OrderEncoding(len(source.elements))
    # Two of a < b, b < c and c < a must hold, so at least one of each pair of them does.
    respect = (
        [encoding.above(x, y), encoding.above(y, z)]
        for a, b, c in source.triples
        for x, y, z in ((a, b, c), (b, c, a), (c, a, b))
    )
    # Rotating an order changes nothing, so put element 0 first.
    cut = ([encoding.above(0, other)] for other in range(1, encoding.size))
    true = SATSolver(chain(cut, respect, encoding.transitivity())).model()
    return None if true is None else encoding.order(true)
