"""The ``report`` command: run the other commands on one problem, for one web page."""

import os
from collections.abc import Callable, Iterator
from contextvars import Context
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from itertools import islice
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

from otsolve.answers.remarks import with_remarks
from otsolve.answers.results import Result
from otsolve.api.basis import basis
from otsolve.api.command import check_output, command
from otsolve.api.solve import solve
from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem, Variation
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Tableaux
from otsolve.formats.files import STANDARD_STREAM, FilePath, write_file
from otsolve.formats.loading import Source, load
from otsolve.grammars import StrictRanking
from otsolve.logic.entailment import fitting_ranking
from otsolve.logic.repairs import DiagnosedResult, diagnose
from otsolve.restrictive import heuristics, inventories
from otsolve.restrictive.objectives import Objective, choose_objective, cost
from otsolve.runtime.limits import checkpoint
from otsolve.runtime.time_budgets import TimeBudget
from otsolve.utils.errors import InputError, Stopped
from otsolve.utils.options import Whole, as_flags, option, refuse_options

# The diagram, the basis and the learners are nearly always quick, so their limit is only a guard.
_SECONDS = {"solve": 15, "typology": 12, "graph": 30, "basis": 30, "learn": 30}
_SECONDS_FOR_OTHERS = 5
_CONSTRAINTS_OF_SMALL_DATA = 12
_ROWS_OF_SMALL_DATA = 1_000
_EDGES_OF_A_SMALL_DIAGRAM = 150
_LANGUAGES_SHOWN_IN_FULL = 60
_LANGUAGES_SHOWN_OF_MANY = 10


class ScoredRankings(NamedTuple):
    """The rankings of several methods, each with its worst refinement's value of an objective."""

    objective: Objective
    scored: dict[str, tuple[Ranking, int]]


@dataclass
class Section:
    """What one command contributes to a report."""

    name: str
    title: str
    command: str = ""
    """The command that gives this content by itself."""
    content: Any = None
    """The command's result; but for ``graph`` an SVG element, for ``learn`` a comparison, and for
    ``tableaux`` the set of constraints that the data force below each one."""
    unfinished: str = ""
    """Why the content is missing or unproved, if it is."""


@dataclass(frozen=True, kw_only=True)
class Report(DiagnosedResult):
    """The result of :func:`report`. A notebook shows its page in a frame."""

    view = "report"
    json_fields = "status unfinished written analyses"

    title: str
    """The heading of the page."""
    problem: Problem = field(repr=False)
    """The data, and the given rankings."""
    sections: tuple[Section, ...] = field(repr=False)
    """The results of the commands, in the order of the page."""
    written: str | None = None
    """The file that :func:`report` wrote."""

    def content(self, name: str) -> Any:
        """Return the content of the section with this name, or None if there is none."""
        return next((each.content for each in self.sections if each.name == name), None)

    @property
    def status(self) -> str:
        """That of :func:`otsolve.solve`; ``no winners`` if there are none for a ranking to fit;
        or ``unknown`` if a limit came before any ranking."""
        if self.inconsistency:
            return "inconsistent"
        if not _has_winners(self.problem):
            return "no winners"
        return solution.status if (solution := self.content("solve")) else "unknown"

    @property
    def analyses(self) -> int | None:
        """That of :func:`otsolve.solve`, or None if no ranking was sought or found."""
        if self.inconsistency:
            return 0
        return solution.analyses if (solution := self.content("solve")) else None

    @property
    def ranking(self) -> Ranking:
        """The ranking under which the tableaux are shown."""
        typology = self.content("typology")
        if found := self.inconsistency or self.content("solve"):
            ranking = found.ranking
        elif self.status == "no winners" and typology and typology.languages:
            ranking = typology.languages[0].ranking
        else:
            ranking = fitting_ranking(self.problem)
        return ranking or Ranking((self.problem.constraints.everything,), self.problem.constraints)

    @property
    def unfinished(self) -> tuple[str, ...]:
        """The titles of the sections that are unproved or left out, for want of time or room."""
        return tuple(section.title for section in self.sections if section.unfinished)

    @property
    def proved(self) -> bool:
        """Whether every section is complete."""
        return not self.stopped and not self.unfinished

    @cached_property
    def html(self) -> str:
        """The whole page."""
        return self._call_view("page")

    def _repr_html_(self) -> str:
        frame = (
            'title="Report" sandbox="allow-scripts" style="width: 100%; height: 40em; border: 0"'
        )
        return f'<iframe {frame} srcdoc="{escape(self.html)}"></iframe>'


@command
def report(
    source: Source,
    output: FilePath | None = None,
    *,
    title: str | None = None,
    objective: Objective | None = None,
    variation: Variation = "skip",
    seed: Whole | None = None,
    **options: Any,
) -> Report:
    """Return the whole analysis as one web page, which needs no other file and no network.

    The sections share any ``time_limit``. Without one, and unless the data are small, each hard
    section gets a few seconds, and one that needs more says so on the page.

    Parameters
    ----------
    source : path, Tableaux, ERCSet or list of ERC strings
    output : path, optional
        The ``.html`` file to write. It is written for inconsistent data too.
    title : str, optional
        By default the name of the data's file.
    objective, seed
        As for :func:`otsolve.solve`. A constraint whose class is in doubt is taken as
        markedness, with a warning on the page.
    variation : {"skip", "top", "refuse"}
        What the ranking does with an input that has several winners: leave it out, or give the
        most frequent. Either way the page fits the frequencies too. ``"refuse"`` is an error.

    Returns
    -------
    Report

    Examples
    --------
    >>> made = report(["WLe", "LWe"])
    >>> made.status, made.html[:15]
    ('inconsistent', '<!DOCTYPE html>')
    """
    problem = load(source, variation=variation, **options)
    check_output(output, ("html", "htm"), problem.data.paths)
    if not _has_winners(problem):
        refuse_options("needs winners for a ranking to fit", objective=objective)
    if objective:
        choose_objective(problem, objective)  # Refuse one that does not apply.
    inconsistency, budget = diagnose(problem), TimeBudget()
    sections = tuple(_sections(problem, objective, seed, budget, not inconsistency))
    named = [Path(path).name for path in problem.data.paths[:1] if path != STANDARD_STREAM]
    result = Report(
        title=title or "".join(named) or "Ranking report",
        problem=problem,
        sections=sections,
        inconsistency=inconsistency,
        written=None if output is None else os.fspath(output),
        stopped=budget.stopped,
    )
    is_ranked = _has_winners(problem) and not inconsistency
    uses_winners = isinstance(problem.data, ERCSet) or bool(problem.data.observations)
    shown = [StrictRanking(result.ranking)] if is_ranked else []
    result = with_remarks(
        result, problem, uses_winners=uses_winners, uses_classes=is_ranked, grammars=shown
    )
    if output is not None:
        write_file(output, result.html, problem.data.paths)
    return result


def _has_winners(problem: Problem) -> bool:
    return isinstance(problem.data, ERCSet) or bool(problem.observations)


def _sections(
    problem: Problem,
    objective: Objective | None,
    seed: int | None,
    budget: TimeBudget,
    consistent: bool,
) -> Iterator[Section]:
    """Run each command within its share of the time."""
    from otsolve.api.count import count  # These import Numba and NetworkX.
    from otsolve.api.fit import fit
    from otsolve.api.graph import graph
    from otsolve.verification.solid_lines import forced_within

    # Declaring the classes as they were inferred keeps solve from refusing a doubtful one.
    kinds = (replace(c, kind="F" if c.is_faithfulness else "M") for c in problem.constraints)
    data = replace(problem.data, constraints=Constraints(kinds))
    declared = replace(problem, data=data, given=ERCSet(problem.given, data.constraints))

    # Small data take little work, so a slow or busy machine is left to finish it.
    rows = len(data.table if isinstance(data, Tableaux) else data)
    is_small = len(data.constraints) <= _CONSTRAINTS_OF_SMALL_DATA and rows <= _ROWS_OF_SMALL_DATA

    def run(name: str, title: str, compute: Callable[[], Any], command: str = "") -> Section:
        section = Section(name, title, command or name)
        seconds = inf if is_small else _SECONDS.get(name, _SECONDS_FOR_OTHERS)
        with budget.allot(name, seconds, share=0.5):
            try:
                checkpoint(f"Making the section {title!r}")
                section.content = content = compute()
                if isinstance(content, Result) and content.stopped:
                    raise Stopped(content.stopped)
            except Stopped as stop:
                known = "This is what is known, unproved" if section.content else "Left out"
                more = f"The command otsolve {section.command} can take it further."
                section.unfinished = f"{known} ({stop}). {more}"
                raise
            except InputError as refusal:  # The data are good, but past a limit on size.
                section.unfinished = f"Left out: {refusal.cause}."
        return section

    def picture() -> str:
        hasse = graph(declared)
        if len(hasse.edges) > _EDGES_OF_A_SMALL_DIAGRAM:
            return hasse.to_svg()
        # An empty context has no limits, which the first import of matplotlib could use up.
        return Context().run(hasse.to_svg) if hasse.edges else ""

    def variation() -> Iterator[Section]:
        if problem.varying and consistent:
            yield run("variation", "Variation", lambda: fit(declared, seed=seed), "fit")
        if problem.varying and not problem.tableaux.pruned_to:  # MaxEnt needs every candidate.
            with as_flags():
                typed = f"fit {option('grammar', 'maxent')}"
            yield run("maxent", "MaxEnt weights", lambda: fit(declared, grammar="maxent"), typed)

    if not _has_winners(problem):
        yield from variation()
        yield run("typology", "Typology", lambda: _typology(declared))
        yield Section("tableaux", "Tableaux")
        return
    if consistent:
        best = run("solve", "Ranking", lambda: solve(declared, objective=objective, seed=seed))
        yield best
        yield run("graph", "Hasse diagram", picture)
        yield run("basis", "Basis", lambda: basis(declared))
        lines = run(
            "tableaux",
            "Tableaux",
            lambda: best.content and forced_within(best.content.ranking, problem),
            "show",
        )
        yield replace(lines, unfinished="")  # Without them, the lines follow the strata.
    else:
        yield Section("tableaux", "Tableaux")
    yield from variation()
    if consistent:
        yield run("count", "r-volume", lambda: replace(count(declared), example=None))
    if consistent and not problem.has_hidden_structure:  # These learners need the parses.
        yield run("learn", "BCD and LFCD", lambda: _comparison(problem, objective, best.content))
    if isinstance(data, Tableaux):
        yield run("typology", "Typology", lambda: _typology(declared))


def _comparison(problem: Problem, asked: Objective | None, solution: Any) -> ScoredRankings:
    """Score the solution, if there is one, and the rankings of BCD and LFCD."""
    objective = choose_objective(problem, asked)
    rankings = {"BCD": heuristics.bcd(problem), "LFCD": heuristics.lfcd(problem)}
    if solution:
        label = "Optimum" if solution.status == "optimal" else "Best found"
        rankings = {label: solution.ranking, **rankings}

    def value(ranking: Ranking) -> int:
        if objective == "language":
            return len(inventories.admitted_forms(problem, ranking))
        return cost(problem, ranking, objective).value

    return ScoredRankings(objective, {name: (r, value(r)) for name, r in rankings.items() if r})


def _typology(problem: Problem) -> Result:
    """Return a small typology in full, or the largest languages of a larger one."""
    from otsolve.api.typology import typology
    from otsolve.languages.typology_problem import all_winners

    found = sum(1 for _ in islice(all_winners(problem), _LANGUAGES_SHOWN_IN_FULL + 1))
    top = _LANGUAGES_SHOWN_OF_MANY if found > _LANGUAGES_SHOWN_IN_FULL else _LANGUAGES_SHOWN_IN_FULL
    return typology(problem, top=top)
