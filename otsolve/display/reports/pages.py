"""Fill in the template of a report, with the data that its script needs for reranking."""

from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from otsolve.api.report import Report
from otsolve.core.bits import members
from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking, quoted
from otsolve.core.readings import Reading
from otsolve.display.blocks import Block
from otsolve.display.cells import WIDEST_UNTURNED, abridged
from otsolve.display.media import html
from otsolve.display.render import blocks_of
from otsolve.display.reports.sections import section_blocks, warning_blocks
from otsolve.display.tableaux import MOST_STARS, erc_table, has_frequencies, tableau_table

_MAX_CELLS = 5_000_000
_MAX_COLUMNS_IN_FULL = 20
_ERCS_TO_A_TABLE = 40


def page(report: Report) -> str:
    """Return the report as one HTML document."""
    problem, ranking = report.problem, report.ranking
    environment = Environment(
        loader=PackageLoader("otsolve.display.reports", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters["laid_out"] = html.fragment
    brief = len(problem.constraints) > _MAX_COLUMNS_IN_FULL
    static = abridged(_static_tables(problem, ranking, brief), "the page's script shows the rest")
    sections = [
        (s.command, s.title, s.command == "graph" and s.content, section_blocks(s, report))
        for s in report.sections
    ]
    if report.inconsistency:
        sections.insert(0, ("conflict", "Conflict", "", iter(blocks_of(report.inconsistency))))
    if report.warnings:
        sections.insert(0, ("warnings", "Warnings", "", warning_blocks(report)))
    return environment.get_template("report.html").render(
        title=report.title,
        read=f"Read: {report.read}" if report.read else _sizes(problem),
        given=len(problem.given),
        notes=report.notes,
        sections=sections,
        static_tables=static,
        data=_script_data(problem, ranking) | {"brief": brief},
        block_style=html.style(),
        version=version("otsolve"),
    )


def _sizes(problem: Problem) -> Reading:
    """Count data that were not read from a file."""
    data, size = problem.data, len(problem.constraints)
    if isinstance(data, ERCSet):
        return Reading(constraints=size, ercs=len(data))
    winners = "the tableaux" * bool(data.observations)
    return Reading("", len(data), len(data.table), size, winners=winners)


def _static_tables(problem: Problem, ranking: Ranking, brief: bool) -> Iterator[Block]:
    """Yield the tableaux that a browser shows if it runs no scripts."""
    if isinstance(problem.data, ERCSet):
        yield erc_table(problem.data, ranking, brief)
    else:
        for tableau in problem.data:
            yield tableau_table(tableau, problem.constraints, ranking, brief)


def _script_data(problem: Problem, ranking: Ranking) -> dict[str, Any]:
    constraints, room = problem.constraints, _MAX_CELLS
    tables, left_out = [], 0
    for size, table in _script_tables(problem):
        if size * len(constraints) > room:
            left_out += 1
        else:
            room -= size * len(constraints)
            tables.append(table)
    return {
        "names": constraints.names,
        "quoted": [quoted(name) for name in constraints.names],
        "faithfulness": list(members(constraints.faithfulness)),
        "strata": [list(members(level)) for level in ranking.levels],
        "given": problem.given.texts,
        "comparative": isinstance(problem.data, ERCSet),
        "tables": tables,
        "leftOut": left_out,
        "mostStars": MOST_STARS,
        "widestUnturned": WIDEST_UNTURNED,
    }


def _script_tables(problem: Problem) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each tableau, or each part of an ERC table, after its number of rows."""
    if isinstance(problem.data, ERCSet):
        labels, texts = problem.data.origins, problem.data.texts
        for first in range(0, len(texts), _ERCS_TO_A_TABLE):
            part = slice(first, first + _ERCS_TO_A_TABLE)
            yield len(texts[part]), {"input": "", "labels": labels[part], "rows": texts[part]}
        return
    forms: dict[int, list[tuple[int, ...]]] = {}
    for each in problem.data.observations:
        forms.setdefault(each.position, []).append(each.parses)
    for position, tableau in enumerate(problem.data):
        table = {
            "input": tableau.input,
            "labels": tableau.candidates,
            "rows": tableau.violations.tolist(),
            "frequencies": tableau.frequencies,
            "forms": forms.get(position, []),
            "counted": has_frequencies(tableau),
        }
        yield len(tableau.candidates), table
