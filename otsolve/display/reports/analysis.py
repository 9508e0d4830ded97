"""What a report says: the other commands' answers, each given a bounded effort."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from otsolve.api.basis import basis
from otsolve.api.solve import Solution, solve
from otsolve.core.budgets import Patience
from otsolve.core.errors import InputError, Stopped
from otsolve.core.limits import checkpoint
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.results import Result
from otsolve.core.tableaux import Tableaux
from otsolve.display.blocks import Block, Table
from otsolve.display.render import blocks_of
from otsolve.logic.entailment import fitting_ranking
from otsolve.logic.repairs import diagnose
from otsolve.restrictive import heuristics, inventories
from otsolve.restrictive.objectives import Objective, choose_objective

_SECONDS_TO_SOLVE = 15
_SECONDS_FOR_A_SECTION = 5
_MOST_LANGUAGES = 20_000
_LANGUAGES_SHOWN_IN_FULL = 60
_LANGUAGES_SHOWN_OF_MANY = 20


@dataclass
class Section:
    name: str
    title: str
    blocks: list[Block] = field(default_factory=list)
    picture: str = ""
    """An ``<svg>`` element."""
    finished: bool = True

    def leave_out(self, why: str) -> None:
        self.blocks.append(why)
        self.finished = False

    def show(self, result: Result) -> None:
        """Add a command's view, less its notes, which the page gives once for all."""
        self.blocks += blocks_of(replace(result, notes=(), warnings=(), read=None, stopped=None))
        if result.stopped:
            raise Stopped(result.stopped)


class Analysis:
    """Runs the commands on one problem. ``ranking`` is what the tableaux are shown under."""

    def __init__(self, problem: Problem, objective: Objective | None, seed: int | None) -> None:
        self.problem, self.seed = problem, seed
        self.objective = choose_objective(problem, objective)
        data = problem.data
        self.data = replace(data, given=()) if isinstance(data, Tableaux) else data
        self.options: dict[str, Any] = {"given": problem.given, "variation": problem.variation}
        self.patience = Patience()
        self.solution: Solution | None = None
        self.inconsistency = diagnose(problem)
        fitting = (self.inconsistency and self.inconsistency.ranking) or fitting_ranking(
            problem.ercs
        )
        self.ranking = fitting or Ranking((problem.constraints.everything,), problem.constraints)

    @property
    def status(self) -> str:
        if self.inconsistency:
            return "inconsistent"
        return self.solution.status if self.solution else "unknown"

    def sections(self) -> list[Section]:
        """In the order of the page. The tableaux are an empty section, for the page to fill."""
        tableaux = Section("tableaux", "Tableaux")
        if self.inconsistency:
            sections = [Section("conflict", "Conflict", blocks_of(self.inconsistency)), tableaux]
            if self.inconsistency.ranking:
                tableaux.blocks.append("These are under a ranking that fits the rest of the data.")
        else:
            sections = [
                self._section("solve", "Ranking", self._solve, _SECONDS_TO_SOLVE),
                self._section("graph", "Hasse diagram", self._graph),
                self._section("basis", "Basis", self._basis),
                tableaux,
                self._section("count", "r-volume", self._count),
                self._section("learn", "BCD and LFCD", self._heuristics),
            ]
        if isinstance(self.data, Tableaux):
            sections.append(self._section("typology", "Typology", self._typology))
        return sections

    def _section(
        self,
        command: str,
        title: str,
        fill: Callable[[Section], None],
        seconds: float = _SECONDS_FOR_A_SECTION,
    ) -> Section:
        section = Section(command, title)
        with self.patience.asking(command, seconds, share=0.5):
            try:
                checkpoint(f"Making the section {title!r}")
                fill(section)
            except Stopped as stop:
                known = "This is what is known, unproved" if section.blocks else "Left out"
                section.leave_out(f"{known} ({stop}). otsolve {command} can take it further.")
                raise
            except InputError as refusal:  # The data are good, but past this command's limits.
                section.leave_out(f"Left out, as otsolve {command} refuses it: {refusal.cause}.")
        return section

    def _solve(self, section: Section) -> None:
        self.solution = solve(self.data, objective=self.objective, seed=self.seed, **self.options)
        self.ranking = self.solution.ranking or self.ranking
        section.show(self.solution)

    def _graph(self, section: Section) -> None:
        from otsolve.api.graph import graph

        hasse = graph(self.data, **self.options)
        if not hasse.edges:
            section.blocks.append("The data force no constraint above another.")
            return
        section.picture = hasse.to_svg()

    def _basis(self, section: Section) -> None:
        section.show(basis(self.data, **self.options))

    def _count(self, section: Section) -> None:
        from otsolve.api.count import count

        section.show(replace(count(self.data, **self.options), example=None))

    def _heuristics(self, section: Section) -> None:
        language = bool(self.solution and self.solution.language)
        header = ["Method", *["Surface forms"] * language, "μ_PT", "Ranking"]
        rows: list[list[object]] = []
        for name, ranking in self._rivals():
            forms = [len(inventories.admitted_forms(self.problem, ranking))] if language else []
            rows.append([name, *forms, ranking.worst_mu, ranking])
            section.blocks[:] = [Table(header, rows, labels=len(header))]
        section.blocks.append(
            "Biased Constraint Demotion and Low Faithfulness Constraint Demotion fit the data, but "
            "need not be the most restrictive. The figures allow for any way of breaking ties."
        )

    def _rivals(self) -> Iterator[tuple[str, Ranking]]:
        if self.solution:
            yield "Optimum" if self.status == "optimal" else "Best found", self.ranking
        for name, learner in (("BCD", heuristics.bcd), ("LFCD", heuristics.lfcd)):
            ranking = learner(self.problem)
            assert ranking
            yield name, ranking

    def _typology(self, section: Section) -> None:
        from otsolve.api.typology import typology
        from otsolve.languages import all_winners

        given = self.problem.given
        found = sum(1 for _ in islice(all_winners(self.data, given=given), _MOST_LANGUAGES + 1))
        if found > _MOST_LANGUAGES:
            section.leave_out(
                f"Left out: there are more than {_MOST_LANGUAGES:,} languages. "
                "otsolve typology lists or counts them."
            )
            return
        top = _LANGUAGES_SHOWN_IN_FULL
        if found > top:
            top = _LANGUAGES_SHOWN_OF_MANY
        result = typology(self.data, top=top, given=given)
        total = Ranking.from_order(self.ranking.order, self.problem.constraints)
        section.show(result)
        for number, language in enumerate(result.languages, 1):
            if not self.inconsistency and not total.failures(language.ercs):
                section.blocks.insert(1, f"The ranking of the tableaux gives language #{number}.")
