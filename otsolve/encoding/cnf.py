"""Encode ERC sets as CNF, with one variable for each pair of constraints."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING

from otsolve.core.bits import members
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.errors import InputError

if TYPE_CHECKING:
    from pysat.formula import CNF

MAX_CONSTRAINTS = 300
"""Transitivity takes k³/3 clauses: nine million at this size."""


@dataclass(frozen=True)
class OrderEncoding:
    """A SAT encoding of the total orders of ``size`` constraints, with one model for each.

    >>> encoding = OrderEncoding(3)
    >>> list(encoding.clauses(ERC.parse("WLW")))
    [[1, -3]]
    >>> encoding.order([-1, 2, 3])
    (1, 0, 2)
    """

    size: int
    """The number of constraints."""

    def __post_init__(self) -> None:
        if self.size > MAX_CONSTRAINTS:
            raise InputError(f"CNF is limited to {MAX_CONSTRAINTS} constraints, not {self.size}")

    @property
    def variables(self) -> int:
        """The number of variables."""
        return self.size * (self.size - 1) // 2

    def above(self, high: int, low: int) -> int:
        """Return the literal that says that column ``high`` outranks column ``low``."""
        return low * (low - 1) // 2 + high + 1 if high < low else -self.above(low, high)

    def transitivity(self) -> Iterator[list[int]]:
        """Yield the clauses that forbid a cycle among any three constraints."""
        for a, b, c in combinations(range(self.size), 3):
            cycle = [self.above(a, b), self.above(b, c), self.above(c, a)]
            yield cycle
            yield [-literal for literal in cycle]

    def clauses(self, erc: ERC) -> Iterator[list[int]]:
        """Yield a clause for each L of the ERC, which puts some W above it."""
        for low in members(erc.l):
            yield [self.above(high, low) for high in members(erc.w)]

    def formula(self, ercs: Iterable[ERC]) -> Iterator[list[int]]:
        """Yield the clauses whose models are the rankings that satisfy the ERCs."""
        yield from self.transitivity()
        for erc in ercs:
            yield from self.clauses(erc)

    def order(self, model: Iterable[int]) -> tuple[int, ...]:
        """Return the ranking of a model, as column positions from the top."""
        true = set(model)
        outranked_by = [0] * self.size
        for a, b in combinations(range(self.size), 2):
            outranked_by[b if self.above(a, b) in true else a] += 1
        return tuple(sorted(range(self.size), key=outranked_by.__getitem__))


def to_cnf(ercs: ERCSet) -> "CNF":
    """Return a formula with one model for each ranking that fits.

    Parameters
    ----------
    ercs : ERCSet

    Returns
    -------
    pysat.formula.CNF
        Its variables are those of :class:`OrderEncoding`.

    Examples
    --------
    >>> to_cnf(ERCSet(["WLW"])).clauses
    [[1, 3, -2], [-1, -3, 2], [1, -3]]
    """
    from pysat.formula import CNF

    encoding = OrderEncoding(ercs.size)
    formula = CNF()
    # Set directly, as the constructor would miss a variable that stands in no clause.
    formula.clauses, formula.nv = list(encoding.formula(ercs.informative())), encoding.variables
    return formula


def dimacs(ercs: ERCSet) -> str:
    """Return the formula of :func:`to_cnf` as DIMACS text.

    Parameters
    ----------
    ercs : ERCSet

    Returns
    -------
    str
        Comments at the top say what each variable means.
    """
    encoding = OrderEncoding(ercs.size)
    names = [json.dumps(name) for name in ercs.constraints.names]
    legend = [
        f"c {encoding.above(a, b)}: {names[a]} >> {names[b]}\n"
        for b in range(ercs.size)
        for a in range(b)
    ]
    clauses = [
        " ".join(map(str, [*clause, 0])) + "\n" for clause in encoding.formula(ercs.informative())
    ]
    return "".join([*legend, f"p cnf {encoding.variables} {len(clauses)}\n", *clauses])
