"""The search for the fewest forms and then the least μ_PT.

SAT gives a start and CP-SAT the proof. Where that is slow to come, annealing and branch and bound
have their turn.
"""

from collections import Counter
from collections.abc import Callable, Set
from typing import Any

from otsolve.core.errors import CheckFailed, Stopped
from otsolve.core.limits import checkpoint, cores
from otsolve.core.rankings import Ranking
from otsolve.restrictive.heuristics import bcd
from otsolve.restrictive.inventories.exclusions import Exclusions
from otsolve.restrictive.inventories.formula import Formula
from otsolve.restrictive.inventories.oracle import Oracle, Witness, examine
from otsolve.restrictive.inventories.rich_base import Order
from otsolve.restrictive.optima import least_mu

_BCD_EFFORT = 200
# The model is clauses alone, and already presolved; CP-SAT's own preparations only cost time.
_LEAN: dict[str, Any] = {
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
    "linearization_level": 0,
    "core_minimization_level": 1,
}
# One worker gives the same ranking on every run, but none at all until it has a proof.
_FIRST_TRY: dict[str, Any] = {
    "num_workers": 1,
    "optimize_with_core": True,
    "max_deterministic_time": 3.0,
}
_PORTFOLIO: dict[str, Any] = {"subsolvers": ["core", "no_lp"]}
_FIRST_PATIENCE = 10**8
_PATIENCE_GROWTH = 30
"""Branch and bound is given up once a step of its bound takes so many times all the work before."""


class Search:
    """The best ranking so far that does without the forms ``banned``, and bounds on the best.

    Each step may be cut short by ``Stopped``, and leaves these true.
    """

    def __init__(
        self, exclusions: Exclusions, banned: Set[str] = frozenset(), seed: int | None = None
    ) -> None:
        self.exclusions, self._banned, self._seed = exclusions, set(banned), seed
        self.best: Witness | None = None
        self._size_bound = self.mu_bound = 0
        self._is_hard = False
        guess = bcd(exclusions.fit, effort=_BCD_EFFORT)
        assert guess
        self._try(guess.order)

    def __str__(self) -> str:
        assert self.best
        size, mu = self._cost(self.best)
        if self.size_bound < size:
            return f"Fewest forms: between {self.size_bound} and {size}"
        return f"Least μ_PT with {size} forms: between {self.mu_bound} and {mu}"

    @property
    def size_bound(self) -> int:
        return max(self._size_bound, len(self.exclusions.certain))

    def _cost(self, witness: Witness) -> tuple[int, int]:
        ranking = Ranking.from_order(witness.order, self.exclusions.base.constraints)
        return len(witness.forms), ranking.mu

    def _offer(self, witness: Witness) -> None:
        if self._banned.isdisjoint(witness.forms):
            self.best = min(self.best or witness, witness, key=self._cost)

    def _try(self, order: Order) -> None:
        self._offer(Witness(order, self.exclusions.base.forms_under(order)))

    def descend(self) -> None:
        """Reach some minimal inventory. ``best`` is None afterwards only if none exists."""
        if self.best and len(self.best.forms) == self.size_bound:
            return
        oracle = Oracle(self.exclusions)
        for witness in oracle.descend(self.best or oracle.without(self._banned)):
            self._offer(witness)
            checkpoint(str(self))

    def find_unavoidable(self) -> None:
        """Make ``exclusions.certain`` complete."""
        assert self.best
        suspects = self.best.forms - self.exclusions.certain
        if not suspects:
            return
        oracle = Oracle(self.exclusions)
        for form in self.exclusions.base.in_file_order(suspects):
            if form not in suspects:
                continue
            checkpoint(f"{self}; finding those that no ranking excludes")
            if witness := oracle.without({form}):
                suspects &= witness.forms
                self._offer(witness)
            else:
                self.exclusions.make_certain(form)

    def minimise_size(self, goal: int | None = None) -> None:
        """Prove ``best`` the smallest, or just that the smallest is within ``goal`` or is not."""
        while self.best and self.size_bound < (size := len(self.best.forms)):
            if goal is not None and not self.size_bound <= goal < size:
                return
            formula, certain = Formula(self.exclusions), len(self.exclusions.certain)
            self._minimise(formula, certain, formula.size, self._prove_size, goal=goal)

    def _prove_size(self, bound: int) -> None:
        self._size_bound = max(self._size_bound, bound)

    def _prove_mu(self, bound: int) -> None:
        self.mu_bound = max(self.mu_bound, bound)

    def _search_the_rankings(self) -> None:
        """Anneal, then raise the bound by branch and bound for as long as that keeps its pace."""
        from otsolve.restrictive.inventories.annealing import anneal
        from otsolve.restrictive.inventories.packing import Packed
        from otsolve.restrictive.inventories.prefixes import sweep

        assert self.best
        base = Packed.of(self.exclusions)
        self._try(anneal(base, self.best.order, self._seed or 0, str(self)))
        stride, spent = 1, 0
        while (self.size_bound, self.mu_bound) < (best := self._cost(self.best)):
            forms = self.size_bound + stride
            limit = (forms, 0) if forms < best[0] else best
            found = sweep(base, limit, _FIRST_PATIENCE + _PATIENCE_GROWTH * spent, str(self))
            if found.order:
                self._try(found.order)
            if found.complete:
                self._size_bound, self.mu_bound = min(limit, self._cost(self.best))
                # Each sweep starts afresh, so it should take a few times the work of the last.
                stride = 2 * stride if found.work < spent or not spent else stride
                spent += found.work
            elif stride == 1:
                return
            else:
                stride = 1

    def minimise_mu(self) -> None:
        """Among the inventories as small as ``best``, reach the least μ_PT."""
        self._bracket_mu()
        while self.best and self.mu_bound < self._cost(self.best)[1]:
            formula = Formula(self.exclusions, with_mu=True)
            spare = len(self.best.forms) - len(self.exclusions.certain)
            self._minimise(formula, 0, formula.mu, self._prove_mu, spare_forms=spare)

    def _bracket_mu(self) -> None:
        """The data alone bound μ_PT from below, and one language from above. Often they meet."""
        assert self.best
        if floor := least_mu(self.exclusions.fit):
            self._prove_mu(floor.lower_bound)
            self._try(floor.ranking.order)
        if self.mu_bound == self._cost(self.best)[1]:
            return
        if ceiling := least_mu(self.exclusions.base.language(self.best.order)):
            self._offer(Witness(ceiling.ranking.order, self.best.forms))

    def _minimise(
        self,
        formula: Formula,
        offset: int,
        costs: Counter[int],
        prove: Callable[[int], None],
        *,
        goal: int | None = None,
        spare_forms: int | None = None,
    ) -> None:
        from ortools.sat.python.cp_model import CpModel, LinearExpr

        from otsolve.encoding.solving import Outcome, minimize

        model = CpModel()
        variables = [model.new_bool_var("") for _ in range(formula.variables)]
        literals: list[Any] = [None, *variables, *(~v for v in reversed(variables))]

        def total(weights: Counter[int]) -> Any:
            return LinearExpr.weighted_sum([literals[i] for i in weights], list(weights.values()))

        for number, clause in enumerate(formula.clauses):
            if not number % 4096:
                checkpoint(str(self))
            model.add_bool_or([literals[i] for i in clause])
        model.add_bool_and(literals[i] for i in formula.excluding(self._banned))
        if spare_forms is not None:
            model.add(total(formula.size) <= spare_forms)
        assert self.best
        for literal in formula.literals_of(self.best.order):
            model.add_hint(variables[abs(literal) - 1], literal > 0)
        model.minimize(total(costs) + offset)
        strategy = _PORTFOLIO | {"num_workers": max(4, cores())} if self._is_hard else _FIRST_TRY
        surprises: list[int] = []

        def follow(outcome: Outcome) -> str:
            if outcome.values:
                true = {v if value else -v for v, value in enumerate(outcome.values, 1)}
                witness, surprises[:] = examine(self.exclusions, formula, true)
                self._offer(witness)
            prove(outcome.bound or 0)
            return str(self)

        outcome = minimize(model, seed=self._seed, goal=goal, follow=follow, **_LEAN, **strategy)
        if outcome.status == "infeasible":
            raise CheckFailed("CP-SAT found no ranking, though one is known")
        follow(outcome)
        if outcome.stopped:
            raise Stopped(outcome.stopped)
        if surprises:
            self.exclusions.refine(surprises)
        if outcome.status != "optimal" and not self._is_hard:
            self._is_hard = True
            if goal is None and not self._banned:
                self._search_the_rankings()
