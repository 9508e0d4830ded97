"""What a ranking must do to fit the data, and to keep each form from surfacing."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeAlias

from otsolve.core.bits import members
from otsolve.core.ercs import ERC
from otsolve.core.limits import checkpoint
from otsolve.core.problems import Problem
from otsolve.logic.closure import closure
from otsolve.logic.reduction import skeletal_basis
from otsolve.restrictive.inventories.rich_base import RichBase, is_faithful

Defeats: TypeAlias = tuple[ERC, ...]
"""The ways for one candidate to lose, any of which will do. Each has a single W."""

_SMALL_TABLEAU = 32


class Exclusions:
    """A form is excluded when it loses for every input; this holds that for some of the inputs.

    Under most constraint sets a form that surfaces at all also maps to itself, so the faithful
    mappings are all that matter. They come first, and any others are added when a ranking shows
    the need. Until then the conditions are too weak, never too strong, so bounds drawn from them
    hold.
    """

    def __init__(self, problem: Problem) -> None:
        self.base = base = RichBase(problem)
        self.fit = skeletal_basis(problem.ercs)
        self.certain = base.forms_of(row for rows in base.observed.values() for row in rows)
        """Forms known to surface under every ranking that fits."""
        self.defeats: dict[str, dict[Defeats, None]] = defaultdict(dict)
        """For each other form, an ordered set with an entry for each of its known rows."""
        self._known: set[int] = set()
        self._can_outrank: dict[int, int] = {}
        self._add(
            row
            for input in base.unobserved
            for row in base.rows[input]
            if is_faithful(base.inputs[input], base.forms[row])
        )

    def refine(self, rows: Iterable[int]) -> None:
        """Learn of rows that won though their forms were to be excluded, and of all cheap ones."""
        self._add(rows)
        for input in self.base.unobserved:
            if len(self.base.rows[input]) <= _SMALL_TABLEAU:
                self._add(self.base.rows[input])

    def _add(self, rows: Iterable[int]) -> None:
        for row in rows:
            form = self.base.forms[row]
            if row in self._known or form in self.certain:
                continue
            checkpoint()
            self._known.add(row)
            requirements = self.base.requirements(row)
            if not all(erc.w for erc in requirements):
                continue  # It is harmonically bounded, and loses under any ranking.
            defeats = tuple(
                ERC(1 << high, erc.w)
                for erc in requirements
                for high in members(erc.l & self._may_outrank(erc.w))
            )
            if defeats:
                self.defeats[form][defeats] = None
            else:
                self.make_certain(form)

    def make_certain(self, form: str) -> None:
        self.certain.add(form)
        self.defeats.pop(form, None)

    def _may_outrank(self, lows: int) -> int:
        """The constraints that some fitting ranking puts above all of ``lows``."""
        if lows not in self._can_outrank:
            allowed = self.fit.constraints.everything & ~lows
            self._can_outrank[lows] = closure(self.fit, allowed).placed
        return self._can_outrank[lows]
