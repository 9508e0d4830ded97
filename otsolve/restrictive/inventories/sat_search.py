"""Find fitting rankings that exclude given forms, with an incremental SAT solver."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from otsolve.core.candidates import Indices
from otsolve.encoding.sat import SATSolver
from otsolve.restrictive.inventories.exclusions import Exclusions
from otsolve.restrictive.inventories.formula import InventoryFormula
from otsolve.restrictive.inventories.rich_base import FormSet, Order


class EvaluatedOrder(NamedTuple):
    """A ranking that fits, and the forms that surface under it."""

    order: Order
    forms: FormSet

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.forms))


def evaluate_model(
    exclusions: Exclusions, formula: InventoryFormula, true: set[int]
) -> tuple[EvaluatedOrder, Indices]:
    """Return a model's ranking, and the rows that win though the model excludes their forms."""
    base, order = exclusions.base, formula.order(true)
    winners = base.winners(order)
    missed = np.isin(formula.excluded[base.table.form_of[winners]], list(true))
    return EvaluatedOrder(order, base.forms_of(winners)), winners[missed]


class SATSearch:
    """Finds fitting rankings whose inventories contain none that :meth:`shrink` has yielded."""

    def __init__(self, exclusions: Exclusions) -> None:
        self._exclusions = exclusions
        self._blocked: list[FormSet] = []
        self._encode()

    def _encode(self) -> None:
        self.formula = formula = InventoryFormula(self._exclusions)
        self._solver = SATSolver(formula.clauses, formula.excluding(~self._exclusions.unavoidable))
        for forms in self._blocked:
            self._solver.add(formula.excluding(forms))

    def without(self, forms: FormSet) -> EvaluatedOrder | None:
        """Return a ranking under which none of these forms surfaces, or None if there is none."""
        while (true := self._solver.model(self.formula.excluding(forms))) is not None:
            found, missed = evaluate_model(self._exclusions, self.formula, true)
            if not len(missed) or (
                not (forms & found.forms).any()
                and all((blocked & ~found.forms).any() for blocked in self._blocked)
            ):
                return found
            self._exclusions.refine(missed)
            self._encode()
        return None

    def shrink(self, found: EvaluatedOrder | None) -> Iterator[EvaluatedOrder]:
        """Yield this inventory and ever smaller ones inside it, down to a minimal one."""
        while found:
            yield found
            self._blocked.append(found.forms)
            self._solver.add(self.formula.excluding(found.forms))
            found = self.without(~found.forms)
