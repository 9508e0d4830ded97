"""Encode ERC sets as CNF, with one variable for each pair of constraints."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, count
from typing import TYPE_CHECKING

from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.problems import Problem, distinct_parses
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import members
from otsolve.utils.errors import InputError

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


class SelectorEncoding:
    """A SAT encoding of tableaux in which an observed form may have several parses.

    Each parse has a *selector*, a variable that switches its ERCs on, and each form needs one of
    its selectors. Parses with equal violations share theirs. Two others cannot both be optimal,
    so there is still one model for each ranking that fits.

    Attributes
    ----------
    pairs : OrderEncoding
        The first variables, which give the ranking.
    selectors : list of list of int
        For each of the problem's observations, the variables of its distinct parses.
    variables : int
        The number of variables.
    """

    def __init__(self, problem: Problem) -> None:
        self._problem, self.pairs = problem, OrderEncoding(len(problem.constraints))
        fresh = count(self.pairs.variables + 1)
        self.selectors = [[next(fresh) for _ in distinct_parses(o)] for o in problem.observations]
        self.variables = next(fresh) - 1

    def clauses(self) -> Iterator[list[int]]:
        """Yield the clauses for the order, the given rankings and what each selector implies."""
        yield from self.pairs.formula(self._problem.given)
        for selectors, parses in zip(self.selectors, needs_of_parses(self._problem), strict=True):
            for selector, needs in zip(selectors, parses, strict=True):
                for low, ws in needs:
                    yield [-selector, *(self.pairs.above(high, low) for high in members(ws))]

    def formula(self) -> Iterator[list[int]]:
        """Yield the clauses whose models are the rankings that give every observed form."""
        yield from self.clauses()
        yield from self.selectors


def needs_of(ercs: Iterable[ERC]) -> list[tuple[int, int]]:
    """Return each L of the ERCs with the set of its Ws, without repeats."""
    return list(dict.fromkeys((low, row.w) for row in ercs for low in members(row.l)))


def needs_of_parses(problem: Problem) -> Iterator[list[list[tuple[int, int]]]]:
    """For each observation, yield :func:`needs_of` the ERCs of each of its distinct parses."""
    for each in problem.observations:
        checkpoint("Encoding the parses")
        yield [needs_of(each.tableau.ercs(row)) for row in distinct_parses(each)]


def _encoded(problem: Problem) -> tuple[int, Iterator[list[int]]]:
    """Return the number of variables and the clauses. Without choices there are no selectors."""
    if problem.choices:
        selected = SelectorEncoding(problem)
        return selected.variables, selected.formula()
    encoding = OrderEncoding(len(problem.constraints))
    return encoding.variables, encoding.formula(problem.certain.informative())


def to_cnf(ercs: ERCSet | Problem | list[str]) -> "CNF":
    """Return a formula with one model for each ranking that fits.

    Its variables are those of :class:`OrderEncoding` or, for hidden structure, of
    :class:`SelectorEncoding`.

    Examples
    --------
    >>> to_cnf(["WLW"]).clauses
    [[1, 3, -2], [-1, -3, 2], [1, -3]]
    """
    from pysat.formula import CNF

    variables, clauses = _encoded(Problem.of(ERCSet(ercs) if isinstance(ercs, list) else ercs))
    formula = CNF()
    # Set directly, as the constructor would miss a variable that stands in no clause.
    formula.clauses, formula.nv = list(clauses), variables
    return formula


def dimacs(ercs: ERCSet | Problem) -> str:
    """Return the formula of :func:`to_cnf` as DIMACS text, with a comment on each variable."""
    problem, names = Problem.of(ercs), [json.dumps(name) for name in ercs.constraints.names]
    encoding, (variables, formula) = OrderEncoding(len(names)), _encoded(problem)
    legend = [
        f"c {encoding.above(a, b)}: {names[a]} >> {names[b]}\n"
        for b in range(len(names))
        for a in range(b)
    ]
    if problem.choices:
        parses = ((o.input, row) for o in problem.observations for row in distinct_parses(o))
        legend += [
            f"c {selector}: candidate {row + 1} of {json.dumps(input)} is optimal\n"
            for selector, (input, row) in enumerate(parses, encoding.variables + 1)
        ]
    clauses = [" ".join(map(str, [*clause, 0])) + "\n" for clause in formula]
    return "".join([*legend, f"p cnf {variables} {len(clauses)}\n", *clauses])
