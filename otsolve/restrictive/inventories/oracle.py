"""Many small questions to one SAT solver: can a fitting ranking do without these forms?"""

from collections.abc import Iterator
from typing import NamedTuple

from otsolve.encoding.sat import Satisfier
from otsolve.restrictive.inventories.exclusions import Exclusions
from otsolve.restrictive.inventories.formula import Formula
from otsolve.restrictive.inventories.rich_base import Order


class Witness(NamedTuple):
    """A ranking that fits, and the forms that evaluating it really gives."""

    order: Order
    forms: set[str]


def examine(exclusions: Exclusions, formula: Formula, true: set[int]) -> tuple[Witness, list[int]]:
    """The ranking of a model, and the rows that win though the model excludes their forms."""
    base, order = exclusions.base, formula.order(true)
    winners = base.winners(order)
    surprises = [row for row in winners if formula.excluded.get(base.forms[row]) in true]
    return Witness(order, base.forms_of(winners)), surprises


class Oracle:
    """Finds fitting rankings whose inventories include none of those set aside so far."""

    def __init__(self, exclusions: Exclusions) -> None:
        self._exclusions = exclusions
        self._set_aside: list[set[str]] = []
        self._encode()

    def _encode(self) -> None:
        self._formula = Formula(self._exclusions)
        self._solver = Satisfier(self._formula.clauses, list(self._formula.excluded.values()))
        for forms in self._set_aside:
            self._solver.add(self._formula.excluding(forms))

    def without(self, forms: set[str]) -> Witness | None:
        """A ranking under which none of these forms surfaces, or None if there is none."""
        while forms.isdisjoint(self._exclusions.certain):
            if (true := self._solver.model(self._formula.excluding(forms))) is None:
                break
            witness, surprises = examine(self._exclusions, self._formula, true)
            if not surprises or (
                forms.isdisjoint(witness.forms)
                and not any(known <= witness.forms for known in self._set_aside)
            ):
                return witness
            self._exclusions.refine(surprises)
            self._encode()
        return None

    def descend(self, witness: Witness | None) -> Iterator[Witness]:
        """This and ever smaller inventories inside it, down to a minimal one, each set aside."""
        every_form = set(self._exclusions.base.forms)
        while witness:
            yield witness
            self._set_aside.append(witness.forms)
            self._solver.add(self._formula.excluding(witness.forms))
            witness = self.without(every_form - witness.forms)
