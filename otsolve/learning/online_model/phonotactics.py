"""Magri's online model of phonotactics, trained on one inventory by a random run or exhaustively.

Numbers in brackets refer to Magri, "The OT online model of the acquisition of phonotactics",
class 4.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import Any, Literal, NamedTuple

import numpy as np

from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rcd import is_consistent
from otsolve.languages.typology_problem import all_winners
from otsolve.learning.initial_vectors import mistake_limit
from otsolve.learning.learners.update_rules import (
    FormRows,
    Signs,
    from_units,
    in_units,
    search_vectors,
    signs_of,
    train_vector,
)
from otsolve.logic.entailment import irredundant
from otsolve.runtime.limits import checkpoint
from otsolve.utils.arrays import Integers
from otsolve.utils.bits import mask_of, members
from otsolve.utils.errors import InputError
from otsolve.utils.options import option
from otsolve.utils.records import Record

Losers = Literal["all", "min"]
InventoryVerdict = Literal["learned", "overgenerates", "unfaithful", "undecided"]

_ROWS_SHOWN_AT_ONCE = 1 << 13
_MAX_GLA_VECTORS = 1_000_000


@dataclass(frozen=True)
class InventoryResult(Record):
    """The result of training the model on one inventory.

    The verdict is ``unfaithful`` if no ranking maps all the inventory's forms to themselves, so
    that the training data are inconsistent. It is ``undecided`` if the GLA reached its limit.
    """

    json_fields = "target reached verdict"

    verdict: InventoryVerdict
    """``learned``, ``overgenerates``, ``unfaithful`` or ``undecided``."""
    target: tuple[str, ...]
    """The forms of the inventory."""
    constraints: tuple[str, ...]
    """The names of the constraints."""
    vector: tuple[float, ...]
    """The model's final ranking values, in the order of ``constraints``."""
    reached: tuple[str, ...]
    """The forms that this vector admits."""
    sequence: tuple[ERC, ...] | None = None
    """From a proof: a shortest sequence of rows that leads there."""

    @property
    def extra(self) -> tuple[str, ...]:
        """The forms admitted outside the target."""
        return tuple(form for form in self.reached if form not in self.target)

    def to_json(self) -> dict[str, Any]:
        size = len(self.constraints)
        rows = [{"pair": str(row.origin), "erc": row.text(size)} for row in self.sequence or ()]
        vector = dict(zip(self.constraints, self.vector, strict=True))
        return super().to_json() | {
            "vector": vector,
            "sequence": None if self.sequence is None else rows,
        }


class TargetInventory(NamedTuple):
    """An inventory to be learned, with the distinct ERCs that are its training data."""

    forms: int
    """A bit set over the model's forms."""
    ercs: ERCSet
    rows: Signs
    repeats: list[int]
    """How often each ERC occurs among the forms, which sets its chance of being drawn."""
    consistent: bool
    forbidden: FormRows
    """The ERCs of the forms outside the inventory."""


class OnlineModel:
    """The model for one rich base. Each form's data are the ERCs of its faithful mapping."""

    def __init__(self, problem: Problem, rule: str, losers: Losers) -> None:
        self._problem, self.rule, self.losers = problem, rule, losers
        self.constraints = problem.constraints
        by_form: dict[str, list[ERC]] = {}
        for tableau in problem.tableaux:
            checkpoint()
            for row in tableau.faithful[:1]:
                informative = [erc for erc in tableau.ercs(row) if erc.l]
                by_form.setdefault(tableau.candidates[row], []).extend(informative)
        self.forms = tuple(by_form)
        # A vector admits the same forms whether or not redundant ERCs are kept.
        every = [problem.given.with_rows(rows) for rows in by_form.values()]
        self._ercs = every if losers == "all" else [irredundant(ercs) for ercs in every]
        self._rows = [signs_of(ercs.informative().rows, ercs.size) for ercs in self._ercs]
        self._all_rows = self._rows_of(range(len(by_form)))
        self.vectors = 0
        """How many vectors the proofs have reached so far."""

    def _rows_of(self, forms: Iterable[int]) -> FormRows:
        chosen = [np.empty((0, len(self.constraints)), np.int8), *(self._rows[f] for f in forms)]
        return FormRows(np.concatenate(chosen), np.cumsum([len(rows) for rows in chosen]))

    @cached_property
    def inventories(self) -> list[int]:
        """The typology's distinct inventories, as bit sets of forms, smallest first."""
        tableaux, positions = self._problem.tableaux, {f: i for i, f in enumerate(self.forms)}
        found = set()
        tableaux.require_all_outputs()
        for winners in all_winners(self._problem):
            pairs = zip(tableaux, winners, strict=True)
            forms = [tableau.candidates[row] for tableau, rows in pairs for row in rows]
            if stray := [form for form in forms if form not in positions]:
                advice = f"; a system needs {option('length')}, and a Gen that keeps the length"
                raise InputError(
                    f"the model takes each form as its own input, but {stray[0] or '∅'!r} can "
                    "surface and no input of that name has it as a candidate"
                    f"{advice if tableaux.pruned_to else ''}",
                    file=self._problem.file,
                )
            found.add(mask_of(positions[form] for form in forms))
            checkpoint(f"Found {len(found):,} inventories")
        return sorted(found, key=lambda forms: (forms.bit_count(), list(members(forms))))

    def targets(self) -> Iterator[TargetInventory]:
        """Each inventory, with its training data."""
        everything = (1 << len(self.forms)) - 1
        for forms in self.inventories:
            repeats = Counter(erc for form in members(forms) for erc in self._ercs[form])
            ercs = self._problem.given.with_rows(repeats)
            rows = signs_of(ercs.rows, ercs.size)
            forbidden = self._rows_of(members(everything ^ forms))
            yield TargetInventory(
                forms, ercs, rows, list(repeats.values()), is_consistent(ercs), forbidden
            )

    def run(
        self, target: TargetInventory, initial: Sequence[float], rng: np.random.Generator
    ) -> InventoryResult:
        """Train on randomly drawn ERCs until none is an error, then look for overgeneration."""
        values = in_units(initial)
        if not target.consistent:
            return self._outcome("unfaithful", target, values)
        pool = np.repeat(np.arange(len(target.rows)), target.repeats)
        whole = FormRows(target.rows, np.array([0, len(target.rows)]))
        mistakes, most = 0, mistake_limit(initial) if self.rule == "gla" else inf
        while not whole.admitted(values):
            checkpoint()
            if mistakes >= most:
                return self._outcome("undecided", target, values)
            shown = rng.choice(pool, _ROWS_SHOWN_AT_ONCE)
            mistakes += train_vector(values, target.rows, shown, self.rule)
        wrong = target.forbidden.admitted(values)
        return self._outcome("overgenerates" if wrong else "learned", target, values)

    def prove(self, target: TargetInventory, initial: Sequence[float]) -> InventoryResult:
        """Decide whether any sequence of rows ever leads to a form outside the target: (23)."""
        values = in_units(initial)
        if not target.consistent:
            return self._outcome("unfaithful", target, values)
        if target.forms.bit_count() == len(self.forms):  # No form is forbidden.
            return self._outcome("learned", target, values)
        most = _MAX_GLA_VECTORS if self.rule == "gla" else inf
        found = search_vectors(values, target.rows, self.rule, target.forbidden, most)
        self.vectors += found.vectors
        if (path := found.sequence) is None:
            return self._outcome("learned" if found.complete else "undecided", target, values)
        train_vector(values, target.rows, np.array(path, np.int64), self.rule)
        sequence = tuple(target.ercs.rows[row] for row in path)
        return replace(self._outcome("overgenerates", target, values), sequence=sequence)

    def _outcome(
        self, verdict: InventoryVerdict, target: TargetInventory, values: Integers
    ) -> InventoryResult:
        return InventoryResult(
            verdict,
            tuple(self.forms[form] for form in members(target.forms)),
            self.constraints.names,
            from_units(values),
            tuple(self.forms[form] for form in self._all_rows.admitted(values)),
        )
