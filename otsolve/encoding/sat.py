"""SAT and MaxSAT solving that stops at the time and memory limits and at Ctrl-C."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from otsolve.runtime.limits import checkpoint, supervise

_PROPAGATIONS_BETWEEN_CHECKS = 1_000_000
_CLAUSES_BETWEEN_CHECKS = 50_000


class SATSolver:
    """Solves a growing set of clauses many times, under different assumptions.

    The solver first tries to make the literals of ``prefer`` true.

    >>> solver = SATSolver([[1, 2], [-1]])
    >>> solver.model() == {-1, 2}, solver.model([-2])
    (True, None)
    """

    def __init__(self, clauses: Iterable[Sequence[int]], prefer: Sequence[int] = ()) -> None:
        from pysat.solvers import Glucose42

        self._solver = Glucose42()
        for number, clause in enumerate(clauses):
            if not number % _CLAUSES_BETWEEN_CHECKS:
                checkpoint()
            self._solver.add_clause(clause)
        self._solver.set_phases(prefer)

    def add(self, clause: Sequence[int]) -> None:
        self._solver.add_clause(clause)

    def model(self, assumptions: Sequence[int] = ()) -> set[int] | None:
        """Return the true literals of some model, or None if there is none."""
        # Glucose has room for one decision level per variable, and repeats would overrun it.
        distinct = list(dict.fromkeys(assumptions))
        while True:
            checkpoint()
            self._solver.prop_budget(_PROPAGATIONS_BETWEEN_CHECKS)
            # Without expect_interrupt, PySAT would take Ctrl-C for itself.
            answer = self._solver.solve_limited(distinct, expect_interrupt=True)
            if answer is not None:
                return set(self._solver.get_model()) if answer else None


def best_model(solver: Any, progress: str) -> list[int]:
    """Return an optimal model from PySAT's MaxSAT solver RC2, or raise ``Stopped``."""
    job = partial(solver.compute, expect_interrupt=True)
    return list(supervise([job], solver.interrupt, lambda: progress)[0])
