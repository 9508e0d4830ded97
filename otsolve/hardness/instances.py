"""A hardness instance: a formula or triples, and the ranking problem that they reduce to."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, cast

from otsolve.answers.results import Result
from otsolve.core.tableaux import Tableaux
from otsolve.encoding.cnf import MAX_CONSTRAINTS
from otsolve.hardness.cyclic_ordering import CyclicReduction
from otsolve.hardness.random_sources import RandomSource
from otsolve.hardness.reductions import REDUCTIONS, Reduction, TargetName
from otsolve.hardness.sources import Formula, Triples
from otsolve.utils.errors import InputError
from otsolve.utils.options import check_choice, option
from otsolve.utils.records import Forwarded

MAX_CELLS = 30_000_000
MAX_CANDIDATES = 200_000


@dataclass(frozen=True)
class Instance(Result):
    """Tableaux that some ranking fits within ``threshold`` exactly if ``source`` is solvable.

    An instance that would be too large raises ``InputError`` before any tableau is built.
    """

    view: ClassVar[str] = "hard"
    json_fields = "to threshold folder constraints elements triples.size seed"

    origin: Formula | Triples | RandomSource
    """The formula or triples, or the description of random ones."""
    to: TargetName = "mu"
    """The ranking problem: ``mu``, ``language`` or ``minimal``."""
    folder: str | None = None
    """The folder that holds its files, if they were written."""

    def __post_init__(self) -> None:
        check_choice("the target", self.to, TargetName)
        n, m = self._elements_and_triples()
        if not m:
            raise InputError("there is no triple, or no clause that could be false, to reduce")
        rows, columns = REDUCTIONS[self.to].shape(n, m)
        if rows > MAX_CANDIDATES or rows * columns > MAX_CELLS:
            hint = "" if self.to == "minimal" else f"; {option('to', 'minimal')} is smallest"
            raise InputError(
                f"{n:,} elements and {m:,} triples would make {rows:,} candidates on {columns:,} "
                f"constraints, past the limit of {MAX_CANDIDATES:,} candidates and "
                f"{MAX_CELLS:,} cells{hint}"
            )
        if n > MAX_CONSTRAINTS and isinstance(self.source, Triples):
            raise InputError(f"triples may have up to {MAX_CONSTRAINTS} elements, not {n:,}")

    def _elements_and_triples(self) -> tuple[int, int]:
        """The size of the ordering problem, worked out without building it."""
        match self.origin:
            case Triples(elements, triples):
                return len(elements), len(triples)
            case RandomSource(n, m, "triples"):
                return n, m
            case RandomSource(variables, clauses):
                pass
            case _:
                assert self.reduction
                variables, clauses = self.reduction.variables, len(self.reduction.clauses)
        return 3 * variables + 5 * clauses, 10 * clauses

    @cached_property
    def source(self) -> Formula | Triples:
        """The formula or triples that were reduced."""
        return self.origin.source() if isinstance(self.origin, RandomSource) else self.origin

    @cached_property
    def reduction(self) -> CyclicReduction | None:
        """The step from a formula to triples, if the source is one."""
        return CyclicReduction(self.source) if isinstance(self.source, Formula) else None

    @property
    def triples(self) -> Triples:
        """The Cyclic Ordering problem: the source, or what the formula reduces to."""
        return self.reduction.triples if self.reduction else cast(Triples, self.source)

    @cached_property
    def target(self) -> Reduction:
        """The step from the triples to tableaux."""
        return REDUCTIONS[self.to](self.triples)

    threshold = Forwarded[int]("target.threshold")
    """The greatest μ_PT, or number of forms, that means the answer yes."""
    tableaux = Forwarded[Tableaux]("target.tableaux")
    """The ranking problem."""

    @property
    def constraints(self) -> int:
        """The number of constraints in the tableaux."""
        return len(self.target.constraints)

    @property
    def elements(self) -> int:
        """The number of elements that the triples order."""
        return len(self.triples.elements)

    @property
    def seed(self) -> int | None:
        """The seed of a random source."""
        return self.origin.seed if isinstance(self.origin, RandomSource) else None

    def as_data(self) -> Tableaux:
        """The tableaux, so that every command takes an instance as its source."""
        return self.tableaux
