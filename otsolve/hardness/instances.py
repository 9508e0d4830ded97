"""A source, and the ranking problem that it reduces to."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from otsolve.core.errors import InputError
from otsolve.core.results import Result
from otsolve.core.tableaux import Tableaux
from otsolve.encoding.cnf import MAX_CONSTRAINTS
from otsolve.formats.dimacs import Formula
from otsolve.formats.triples import Triples
from otsolve.hardness.cyclic import CyclicReduction
from otsolve.hardness.drawing import Draw
from otsolve.hardness.targets import TARGETS, Target, To

MAX_CELLS = 30_000_000
MAX_CANDIDATES = 200_000


@dataclass(frozen=True)
class Instance(Result):
    """Tableaux that some ranking fits within ``threshold`` exactly if ``source`` is solvable.

    One that is too large is refused on construction, before anything is built.
    """

    view: ClassVar[str] = "hard"

    origin: Formula | Triples | Draw
    to: To = "mu"
    folder: str | None = None
    """Where it is stored, if it is."""

    def __post_init__(self) -> None:
        if self.to not in TARGETS:
            raise InputError(f"the target is 'mu', 'language' or 'minimal', not {self.to!r}")
        n, m = self._elements_and_triples()
        if not m:
            raise InputError("there is no triple, or no clause that could be false, to reduce")
        rows, columns = TARGETS[self.to].shape(n, m)
        if rows > MAX_CANDIDATES or rows * columns > MAX_CELLS:
            hint = "" if self.to == "minimal" else "; --to minimal gives the smallest problem"
            raise InputError(
                f"{n:,} elements and {m:,} triples would make {rows:,} candidates on {columns:,} "
                f"constraints, past the limit of {MAX_CANDIDATES:,} candidates and "
                f"{MAX_CELLS:,} cells{hint}"
            )
        if n > MAX_CONSTRAINTS and isinstance(self.source, Triples):
            raise InputError(f"triples may have up to {MAX_CONSTRAINTS} elements, not {n:,}")

    def _elements_and_triples(self) -> tuple[int, int]:
        match self.origin:
            case Triples(elements, triples):
                return len(elements), len(triples)
            case Draw(n, m, "triples"):
                return n, m
            case Draw(variables, clauses):
                pass
            case _:
                assert self.reduction
                variables, clauses = self.reduction.variables, len(self.reduction.clauses)
        return 3 * variables + 5 * clauses, 10 * clauses

    @cached_property
    def source(self) -> Formula | Triples:
        return self.origin.source() if isinstance(self.origin, Draw) else self.origin

    @cached_property
    def reduction(self) -> CyclicReduction | None:
        """The step from a formula to triples, if the source is one."""
        return CyclicReduction(self.source) if isinstance(self.source, Formula) else None

    @property
    def triples(self) -> Triples:
        if isinstance(self.source, Triples):
            return self.source
        assert self.reduction
        return self.reduction.triples

    @cached_property
    def target(self) -> Target:
        return TARGETS[self.to](self.triples)

    @property
    def threshold(self) -> int:
        return self.target.threshold

    @property
    def tableaux(self) -> Tableaux:
        return self.target.tableaux

    def _json_fields(self) -> dict[str, Any]:
        return {
            "to": self.to,
            "threshold": self.threshold,
            "constraints": len(self.target.constraints),
            "elements": len(self.triples.elements),
            "triples": len(self.triples.triples),
            "seed": self.origin.seed if isinstance(self.origin, Draw) else None,
            "folder": self.folder,
        }
