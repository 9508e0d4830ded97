"""The conditions under which a ranking keeps each form from surfacing."""

from collections import defaultdict
from functools import cache
from typing import TypeAlias

import numpy as np

from otsolve.core.candidates import Indices
from otsolve.core.ercs import ERC
from otsolve.core.problems import Problem
from otsolve.core.rcd import run_rcd
from otsolve.logic.bases import skeletal_basis
from otsolve.restrictive.inventories.rich_base import RichBase
from otsolve.runtime.limits import checkpoint

LossCondition: TypeAlias = frozenset[ERC]
"""A candidate loses exactly when a ranking satisfies at least one of these ERCs."""

_ALWAYS_LOSES = frozenset({ERC(0, 0)})
_SMALL_TABLEAU = 32
_FIRST_BATCH = 1000
"""How many ERCs of long loss conditions are added at once. It doubles whenever it runs out."""


class Exclusions:
    """The loss conditions known so far for each form, which are generated lazily.

    A form is excluded when it loses for every input. Under most constraint sets a form that
    surfaces at all also maps to itself, so only faithful candidates are considered at first.
    :meth:`refine` adds others when a ranking shows that they matter. Until then the conditions
    are a relaxation, so lower bounds drawn from them hold.
    """

    def __init__(self, problem: Problem) -> None:
        self.base = base = RichBase(problem)
        self.basis = basis = skeletal_basis(problem.ercs)
        self.unavoidable = base.required.copy()
        """The forms known to surface under every ranking that fits."""
        self._conditions: dict[int, set[LossCondition]] = defaultdict(set)
        self._pending = base.unobserved[base.table.input_of]
        """For each row, whether its loss condition may still have to be added."""
        self._computed: dict[int, LossCondition] = {}
        self._batch = _FIRST_BATCH
        everything = basis.constraints.everything
        self._can_outrank = cache(lambda lows: run_rcd(basis, everything & ~lows).placed)
        starts = base.table.starts.tolist()
        faithful = [
            start + row
            for start, t in zip(starts, base.tableaux, strict=False)
            # A plain match is far quicker to find, and in a generated base it is the usual case.
            for row in ([t.overt.index(t.input)] if t.overt.count(t.input) == 1 else t.faithful)
        ]
        self._add(np.array(faithful, np.int64))

    def forms_by_conditions(self) -> dict[frozenset[LossCondition], list[int]]:
        """Group the forms that might be excluded by the known conditions for excluding them."""
        groups = defaultdict(list)
        for form in np.flatnonzero(~self.unavoidable).tolist():
            groups[frozenset(self._conditions.get(form, ()))].append(form)
        return groups

    def refine(self, rows: Indices) -> None:
        """Add the conditions of rows that won though their forms were thought to be excluded.

        The rows of small tableaux are cheap, so they are all added too.
        """
        table = self.base.table
        # One row for each form is enough. Prefer one whose condition is already computed.
        computed = np.isin(self.base.distinct_row[rows], list(self._computed))
        rows = np.concatenate([rows[computed], rows[~computed]])
        self._add(rows[np.unique(table.form_of[rows], return_index=True)[1]])
        self._add(np.flatnonzero((np.diff(table.starts) <= _SMALL_TABLEAU)[table.input_of]))

    def _add(self, rows: Indices) -> None:
        """Add loss conditions, shortest first. A long one usually holds without being required."""
        form_of = self.base.table.form_of
        rows = rows[self._pending[rows] & ~self.unavoidable[form_of[rows]]]
        distinct, index = np.unique(self.base.distinct_row[rows], return_inverse=True)
        for row in set(distinct.tolist()) - self._computed.keys():
            self._computed[row] = self._loss_condition(row)
        conditions = [self._computed[row] for row in distinct.tolist()]
        lengths = np.array(list(map(len, conditions)), np.int64)[index]
        self.unavoidable[form_of[rows[lengths == 0]]] = True
        queue = np.lexsort((rows, lengths))
        queue = queue[~self.unavoidable[form_of[rows[queue]]]]
        before = lengths[queue].cumsum() - lengths[queue]
        taken = queue[(before < self._batch) | (lengths[queue] < _SMALL_TABLEAU)]
        if len(taken) < len(queue):
            self._batch *= 2
        self._pending[rows[taken]] = False
        for form, at in zip(form_of[rows[taken]].tolist(), index[taken].tolist(), strict=True):
            self._conditions[form].add(conditions[at])

    def _loss_condition(self, distinct_row: int) -> LossCondition:
        """Negate each ERC that a row needs, keeping the Ws that a fitting ranking can use."""
        checkpoint()
        needed = self.base.ercs_to_win(distinct_row)
        if not all(erc.w for erc in needed):
            return _ALWAYS_LOSES
        negated = (ERC(erc.l & self._can_outrank(erc.w), erc.w) for erc in needed)
        return frozenset(erc for erc in negated if erc.w)
