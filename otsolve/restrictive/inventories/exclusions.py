"""What a ranking must do to fit the data, and to keep each form from surfacing."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeAlias

from otsolve.core.ercs import ERC
from otsolve.core.limits import checkpoint
from otsolve.core.problems import Problem
from otsolve.core.rcd import closure
from otsolve.logic.reduction import skeletal_basis
from otsolve.restrictive.inventories.rich_base import RichBase, is_faithful

Defeats: TypeAlias = tuple[ERC, ...]
"""The ways for one candidate to lose, any of which will do."""

_SMALL_TABLEAU = 32
_FIRST_ALLOWANCE = 1000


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
        self._waiting: dict[int, Defeats] = {}
        self._allowance = _FIRST_ALLOWANCE
        self._can_outrank: dict[int, int] = {}
        self._add(
            row
            for input in base.unobserved
            for row in base.rows[input]
            if is_faithful(base.inputs[input], base.forms[row])
        )

    def refine(self, rows: Iterable[int]) -> None:
        """Learn from rows that won though their forms were to be excluded, and from cheap ones."""
        # One row for each form is enough, and by preference one that is already worked out.
        chosen = {self.base.forms[row]: row for row in sorted(rows, key=self._waiting.__contains__)}
        self._add(chosen.values())
        tableaux = (self.base.rows[input] for input in self.base.unobserved)
        self._add(row for rivals in tableaux if len(rivals) <= _SMALL_TABLEAU for row in rivals)

    def _add(self, rows: Iterable[int]) -> None:
        """Take in the rows with fewest defeats; one with hundreds nearly always loses unasked."""
        forms = self.base.forms
        for row in (rows := [row for row in rows if row not in self._known]):
            if row not in self._waiting and forms[row] not in self.certain:
                self._examine(row)
        allowance = self._allowance
        for row in sorted(self._waiting.keys() & rows, key=lambda r: (len(self._waiting[r]), r)):
            if allowance <= 0 and len(self._waiting[row]) >= _SMALL_TABLEAU:
                self._allowance *= 2
                break
            self._known.add(row)
            if forms[row] not in self.certain:
                allowance -= len(self._waiting[row])
                self.defeats[forms[row]][self._waiting.pop(row)] = None

    def _examine(self, row: int) -> None:
        checkpoint()
        requirements = self.base.requirements(row)
        reversals = (ERC(erc.l & self._may_outrank(erc.w), erc.w) for erc in requirements)
        if not all(erc.w for erc in requirements):
            self._known.add(row)  # It is harmonically bounded, and loses under any ranking.
        elif defeats := tuple(defeat for defeat in reversals if defeat.w):
            self._waiting[row] = defeats
        else:
            self.make_certain(self.base.forms[row])

    def make_certain(self, form: str) -> None:
        self.certain.add(form)
        self.defeats.pop(form, None)

    def _may_outrank(self, lows: int) -> int:
        """The constraints that some fitting ranking puts above all of ``lows``."""
        if lows not in self._can_outrank:
            allowed = self.fit.constraints.everything & ~lows
            self._can_outrank[lows] = closure(self.fit, allowed).placed
        return self._can_outrank[lows]
