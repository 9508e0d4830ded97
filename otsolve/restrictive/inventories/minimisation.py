"""Minimise the number of surface forms, and then μ_PT.

A SAT solver finds an inclusion-minimal inventory to start from, and CP-SAT proves the optimum.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from otsolve.core.candidates import Indices
from otsolve.core.rankings import Ranking
from otsolve.encoding.sat import SATSolver
from otsolve.restrictive.heuristics import bcd
from otsolve.restrictive.inventories.exclusions import Exclusions
from otsolve.restrictive.inventories.formula import InventoryFormula
from otsolve.restrictive.inventories.rich_base import FormSet, Order
from otsolve.restrictive.measures import Measure
from otsolve.restrictive.optima import minimise
from otsolve.runtime.limits import checkpoint, cores

_BCD_EFFORT = 200
# The model is only clauses, so linear programs just cost time.
_SETTINGS: dict[str, Any] = {"linearization_level": 0, "core_minimization_level": 1}
# One worker gives the same ranking on every run, but gives none until it has a proof.
_ONE_WORKER: dict[str, Any] = {
    "num_workers": 1,
    "optimize_with_core": True,
    "max_deterministic_time": 3.0,
}
# If that is too slow, several workers improve the ranking and the bound side by side.
_PORTFOLIO: dict[str, Any] = {"subsolvers": ["core", "no_lp"]}


class EvaluatedOrder(NamedTuple):
    """A ranking that fits, and the forms that surface under it."""

    order: Order
    forms: FormSet

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.forms))


def _evaluate_model(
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
            found, missed = _evaluate_model(self._exclusions, self.formula, true)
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


class InventorySearch:
    """The best ranking so far that admits no ``banned`` form, and lower bounds on the optimum.

    Any method may raise ``Stopped``, after which the ranking and the bounds are still valid.
    """

    def __init__(
        self, exclusions: Exclusions, banned: FormSet | None = None, seed: int | None = None
    ) -> None:
        self.exclusions, self._seed = exclusions, seed
        self._banned = np.zeros_like(exclusions.unavoidable) if banned is None else banned
        self.best: EvaluatedOrder | None = None
        self._size_bound = self.mu_bound = 0
        self._strategy, self._measure = _ONE_WORKER, Measure.of(exclusions.base.tableaux)
        guess = bcd(exclusions.basis, effort=_BCD_EFFORT)
        assert guess
        self._evaluate(guess.order)

    def __str__(self) -> str:
        assert self.best
        size, mu, _ = self._cost(self.best)
        if self.size_bound < size:
            return f"Fewest forms: between {self.size_bound} and {size}"
        return f"Least μ_PT with {size} forms: between {self.mu_bound} and {mu}"

    @property
    def size_bound(self) -> int:
        return max(self._size_bound, int(self.exclusions.unavoidable.sum()))

    def _cost(self, found: EvaluatedOrder) -> tuple[int, int, int]:
        """The number of forms, μ_PT and the specific count."""
        ranking = Ranking.from_order(found.order, self.exclusions.basis.constraints)
        return found.size, *self._measure.cost(self._measure.score(ranking))

    def _keep_if_better(self, found: EvaluatedOrder) -> None:
        if not (self._banned & found.forms).any():
            self.best = min(found, self.best or found, key=self._cost)

    def _evaluate(self, order: Order) -> None:
        base = self.exclusions.base
        self._keep_if_better(EvaluatedOrder(order, base.forms_of(base.winners(order))))

    def descend(self) -> None:
        """Reach an inclusion-minimal inventory. ``best`` stays None only if there is none."""
        if self.best and self.best.size == self.size_bound:
            return
        sat = SATSearch(self.exclusions)
        for found in sat.shrink(self.best or sat.without(self._banned)):
            self._keep_if_better(found)
            checkpoint(str(self))

    def find_unavoidable(self) -> None:
        """Complete ``exclusions.unavoidable``, by trying to exclude each form of ``best``."""
        assert self.best
        unavoidable = self.exclusions.unavoidable
        undecided = self.best.forms & ~unavoidable
        sat = SATSearch(self.exclusions) if undecided.any() else None
        while sat and (undecided := undecided & ~unavoidable).any():
            checkpoint(f"{self}; finding those that no ranking excludes")
            form = undecided.argmax()
            if found := sat.without(np.arange(len(undecided)) == form):
                undecided &= found.forms
                self._keep_if_better(found)
            else:  # The same proof holds for every form that shares this one's literal.
                unavoidable |= sat.formula.excluded == sat.formula.excluded[form]

    def minimise_size(self, goal: int | None = None) -> None:
        """Find the fewest forms or, with a ``goal``, only decide whether so many are enough."""
        while self.best and self.size_bound < self.best.size:
            if goal is not None and not self.size_bound <= goal < self.best.size:
                return
            self._run_cpsat(for_mu=False, goal=goal)

    def minimise_mu(self) -> None:
        """Find the least μ_PT among the rankings with as few forms as ``best``.

        Of such rankings with the same winners, the one kept has the least specific count.
        """
        self._bound_mu()
        while self.best and self.mu_bound < self._cost(self.best)[1]:
            self._run_cpsat(for_mu=True)
            self._minimise_within_language()

    def _bound_mu(self) -> None:
        """Bound μ_PT below by the data alone, and above by the best language. Often they meet."""
        lower = minimise(self.exclusions.basis, self._measure)
        assert lower
        assert self.best
        self.mu_bound = lower.bound.value
        self._evaluate(order := lower.value.order)
        if self.best.order != order:
            self._minimise_within_language()

    def _minimise_within_language(self) -> None:
        assert self.best
        if upper := minimise(self.exclusions.base.language(self.best.order), self._measure):
            self._keep_if_better(EvaluatedOrder(upper.value.order, self.best.forms))

    def _run_cpsat(self, for_mu: bool, goal: int | None = None) -> None:
        """Minimise the number of forms or, with no more of them than ``best`` has, μ_PT.

        The formula is a relaxation, so callers repeat this until the bound meets ``best``.
        """
        from ortools.sat.python.cp_model import CpModel, LinearExpr

        from otsolve.encoding.solving import NO_PRESOLVE, Values, minimize

        assert self.best
        formula, model = InventoryFormula(self.exclusions, with_mu=for_mu), CpModel()
        variables = [model.new_bool_var("") for _ in range(formula.variables)]
        # A negative literal indexes this list from its end.
        literals: list[Any] = [None, *variables, *(~v for v in reversed(variables))]

        def total(weights: Counter[int]) -> Any:
            return LinearExpr.weighted_sum([literals[i] for i in weights], list(weights.values()))

        for number, clause in enumerate(formula.clauses):
            if not number % 4096:
                checkpoint(str(self))
            model.add_bool_or([literals[i] for i in clause])
        model.add_bool_and(literals[i] for i in formula.excluding(self._banned))
        size = total(formula.size) + int(self.exclusions.unavoidable.sum())
        if for_mu:
            model.add(size <= self.best.size)
        for literal in formula.literals_of(self.best.order):
            model.add_hint(variables[abs(literal) - 1], literal > 0)
        model.minimize(total(formula.mu) if for_mu else size)
        missed = np.empty(0, np.int64)

        def follow(values: Values | None, bound: int) -> str:
            nonlocal missed
            if values:
                true = {v if value else -v for v, value in enumerate(values, 1)}
                found, missed = _evaluate_model(self.exclusions, formula, true)
                self._keep_if_better(found)
            if for_mu:
                self.mu_bound = max(self.mu_bound, bound)
            else:
                self._size_bound = max(self._size_bound, bound)
            return str(self)

        settings = NO_PRESOLVE | _SETTINGS | self._strategy
        if not minimize(model, follow, seed=self._seed, goal=goal, **settings):
            self._strategy = _PORTFOLIO | {"num_workers": max(4, cores())}
        if len(missed):
            self.exclusions.refine(missed)
