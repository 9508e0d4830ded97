"""Diagnose overt forms that no ranking gives, by SAT with a selector for each parse."""

from collections.abc import Iterable
from contextlib import suppress

from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.problems import Problem, distinct_parses
from otsolve.core.rcd import rcd_strata
from otsolve.core.tableaux import Observation
from otsolve.encoding.cnf import SelectorEncoding
from otsolve.encoding.sat import SATSolver, best_model
from otsolve.utils.errors import CheckFailed, Stopped


def label(observation: Observation) -> str:
    """Name an observation by its overt form, or by its parse if only one is marked."""
    is_overt = len(observation.parses) > 1
    return f"{observation.input}: {observation.overt}" if is_overt else str(observation)


class OvertConflict(ERCSet):
    """Observed forms that no ranking gives together, though one gives any fewer.

    The rows are the ERCs of all their parses, and ``origins`` names the forms.
    """

    observations: tuple[Observation, ...]
    given: ERCSet
    is_minimal: bool
    """False if a limit ended the search for a smaller conflict."""

    @classmethod
    def of(
        cls, observations: Iterable[Observation], given: ERCSet, is_minimal: bool = True
    ) -> "OvertConflict":
        observations = tuple(observations)
        parses = ((each.tableau, row) for each in observations for row in distinct_parses(each))
        rows = [erc for tableau, row in parses for erc in tableau.ercs(row) if erc.l]
        conflict = cls(rows, given.constraints)
        vars(conflict).update(observations=observations, given=given, is_minimal=is_minimal)
        return conflict

    @property
    def origins(self) -> tuple[str, ...]:
        return tuple(map(label, self.observations))

    def with_rows(self, rows: Iterable[ERC | str]) -> ERCSet:  # type: ignore[override]
        return self.given.with_rows(rows)

    def to_dataframe(self) -> object:
        return self.with_rows(self.rows).to_dataframe()


class OvertDiagnosis:
    """The conflict and the fewest forms to give up, where the given rankings are consistent.

    The search for the fewest can be stopped at any time, with its ``best`` and a ``lower_bound``.
    """

    def __init__(self, problem: Problem) -> None:
        self._problem, self._encoding = problem, SelectorEncoding(problem)
        first = self._encoding.variables + 1
        self._switches = range(first, first + len(problem.observations))
        """For each observation, the variable that makes it hold."""
        self._clauses = list(self._encoding.clauses())
        for switch, selectors in zip(self._switches, self._encoding.selectors, strict=True):
            self._clauses.append([-switch, *selectors])
        self._solver = SATSolver(self._clauses, prefer=self._switches)
        self.lower_bound = 1
        self._winners = self._winning_parses(rcd_strata(problem.given).order)

    def conflict(self) -> OvertConflict:
        """Return a minimal conflict, by trying to delete each form. Small tableaux are kept.

        At a limit, return the forms that are left.
        """
        observations = dict(zip(self._switches, self._problem.observations, strict=True))
        waiting = sorted(observations, key=lambda s: len(observations[s].tableau.candidates))
        needed: list[int] = []
        with suppress(Stopped):
            if self._solver.model(waiting) is not None:
                raise CheckFailed("the search finds no analysis, but a SAT solver finds a ranking")
            while waiting:
                if self._solver.model(needed + waiting[:-1]) is not None:
                    needed.append(waiting[-1])
                waiting.pop()
        forms = map(observations.__getitem__, sorted(needed + waiting))
        return OvertConflict.of(forms, self._problem.given, is_minimal=not waiting)

    @property
    def best(self) -> set[int]:
        """The positions in ``problem.observations`` of the fewest forms found so far."""
        return {position for position, row in enumerate(self._winners) if row is None}

    @property
    def kept(self) -> list[ERC]:
        """The ERCs of a parse of each of the other forms, which some ranking satisfies."""
        pairs = zip(self._problem.observations, self._winners, strict=True)
        return [erc for each, row in pairs if row is not None for erc in each.tableau.ercs(row)]

    def minimize(self) -> None:
        """Keep forms greedily for an upper bound, and then solve the MaxSAT problem."""
        from pysat.examples.rc2 import RC2
        from pysat.formula import WCNF

        kept: list[int] = []
        for switch in self._switches:
            if (model := self._solver.model([*kept, switch])) is not None:
                kept.append(switch)
                self._offer(model)
        if len(self.best) == self.lower_bound:
            return
        formula = WCNF()
        formula.hard, formula.nv = self._clauses, self._switches[-1]
        for switch in self._switches:
            formula.append([switch], weight=1)
        solver = RC2(formula, minz=True)
        try:
            self._offer(best_model(solver, "Finding the fewest forms to give up"))
        finally:
            self.lower_bound = max(self.lower_bound, solver.cost)

    def _offer(self, model: Iterable[int]) -> None:
        winners = self._winning_parses(self._encoding.pairs.order(model))
        if winners.count(None) < self._winners.count(None):
            self._winners = winners

    def _winning_parses(self, order: Iterable[int]) -> list[int | None]:
        """For each observation, the row of a parse that is optimal under the order, if any is."""
        table = self._problem.observed_table
        optimal = set(table.optimal(order).tolist())
        return [
            next((row for row in each.parses if start + row in optimal), None)
            for each, start in zip(self._problem.observations, table.starts.tolist(), strict=False)
        ]
