"""The problems that are reduced: Boolean formulas, and the triples of Cyclic Ordering.

Each is solved here directly by SAT, independently of the reductions.
"""

import operator
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import NamedTuple, Self

from otsolve.encoding.cnf import OrderEncoding
from otsolve.encoding.sat import SATSolver
from otsolve.utils.errors import InputError


class Formula(NamedTuple):
    """Clauses of literals: ``3`` is the third variable and ``-3`` its negation."""

    variables: int
    clauses: tuple[tuple[int, ...], ...]

    @classmethod
    def from_clauses(cls, clauses: Iterable[Iterable[int]], variables: int = 0) -> Self:
        """Build a formula. It has at least ``variables`` variables, and all that it mentions."""
        literals = tuple(tuple(map(operator.index, clause)) for clause in clauses)
        mentioned = {abs(literal) for clause in literals for literal in clause}
        if 0 in mentioned:
            raise InputError("0 is not a literal; variables count from 1")
        return cls(max([operator.index(variables), *mentioned]), literals)


class Triples(NamedTuple):
    """Elements to put on a circle, so that each triple of their positions runs clockwise."""

    elements: tuple[str, ...]
    triples: tuple[tuple[int, int, int], ...]

    @classmethod
    def from_names(cls, rows: Iterable[Sequence[str]], elements: Iterable[str] = ()) -> Self:
        """Build an instance from triples of names. New names are numbered as they appear."""
        number = {name: i for i, name in enumerate(dict.fromkeys(elements))}
        triples = []
        for row in rows:
            check_triple(row)
            a, b, c = (number.setdefault(str(name), len(number)) for name in row)
            triples.append((a, b, c))
        return cls(tuple(number), tuple(triples))

    @property
    def names(self) -> list[list[str]]:
        """The triples, with names in place of positions."""
        return [[self.elements[element] for element in triple] for triple in self.triples]

    @property
    def size(self) -> int:
        """The number of triples."""
        return len(self.triples)


def check_triple(names: Sequence[str]) -> None:
    """Refuse anything but three different names."""
    if len(names) != 3:
        cause = f"a triple has three names, as in 'a b c', but this has {len(names)}"
        raise InputError(f"{cause}: {names!r:.80}")
    if len(set(map(str, names))) != 3:
        raise InputError(f"the names of a triple must differ: {names!r:.80}")


def satisfies(assignment: Collection[int], formula: Formula) -> bool:
    """Whether each clause has one of these true literals."""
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
