"""Fill in the template of a report, with the data that its script needs for reranking."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib.metadata import version
from importlib.resources import files
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from otsolve.api.report import Report
from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rankings import in_words, quoted
from otsolve.display.blocks import Block
from otsolve.display.media import html
from otsolve.display.render import blocks_of
from otsolve.display.reports.sections import section_blocks, warning_blocks
from otsolve.display.table_sizes import FROWN, WIDEST_UNTURNED, abridged
from otsolve.display.tableau_blocks import (
    MOST_STARS,
    Layout,
    erc_table,
    has_frequencies,
    tableau_table,
)
from otsolve.utils.bits import members
from otsolve.utils.messages import evidence
from otsolve.utils.readings import Reading

_MAX_CELLS = 5_000_000
_MAX_COLUMNS_IN_FULL = 20
_ERCS_TO_A_TABLE = 40
_COLUMNS_HIDDEN = "Columns are hidden: each tableau has only the constraints that decide it."
_ADVICE = re.compile(r"\s--[a-z]|\(--[a-z]|[a-z]=|JSON")


class _PageSection(NamedTuple):
    """One section of the page. ``body`` and ``picture`` are markup."""

    name: str
    heading: str
    introduction: str
    body: str
    picture: str = ""
    command: str = ""

    @property
    def has_advice(self) -> bool:
        """Whether the text names an option or the JSON, which are its command's."""
        return any(map(_ADVICE.search, re.findall("<p.*?>(.*?)</p>", self.body)))


def page(report: Report) -> str:
    """Return the report as one HTML document."""
    problem = report.problem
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
    static = abridged(_static_tables(report, brief), "the page's script shows the rest")
    terms = files(__package__).joinpath("page/terms.toml").read_text("utf-8")
    source = evidence(bool(problem.given))
    explanations = tomllib.loads(terms.replace("{evidence}", source))
    parts = list(_parts(report, explanations["introductions"]))
    text = " ".join(f"{part.heading} {part.introduction} {part.body}" for part in parts)
    return environment.get_template("report.html").render(
        title=report.title,
        read=f"Read: {report.read}" if report.read else _sizes(problem),
        given=[in_words(row, problem.constraints) for row in problem.given.informative()],
        evidence=source,
        notes=report.notes,
        parts=parts,
        terms=[t for t in explanations["terms"] if re.search(t.get("if", ""), text, re.IGNORECASE)],
        static_tables=static,
        data=_script_data(report) | {"brief": brief},
        block_style=html.style(),
        version=version("otsolve"),
    )


def _parts(report: Report, introductions: dict[str, str]) -> Iterator[_PageSection]:
    def part(name: str, heading: str, blocks: Iterable[Block], *rest: str) -> _PageSection:
        return _PageSection(
            name, heading, introductions.get(name, ""), html.fragment(blocks), *rest
        )

    if report.warnings:
        yield part("warnings", "Warnings", warning_blocks(report))
    if report.inconsistency:
        yield part("conflict", "Conflict", blocks_of(report.inconsistency), "", "solve")
    for section in report.sections:
        picture = section.content if section.name == "graph" else ""
        blocks = section_blocks(section, report)
        yield part(section.name, section.title, blocks, picture, section.command)


def _sizes(problem: Problem) -> Reading:
    """Count data that were not read from a file."""
    data, size = problem.data, len(problem.constraints)
    if isinstance(data, ERCSet):
        return Reading(constraints=size, ercs=len(data))
    winners = "the tableaux" * bool(data.observations)
    return Reading("", len(data), len(data.table), size, winners=winners)


def _static_tables(report: Report, brief: bool) -> Iterator[Block]:
    """Yield the tableaux that a browser shows if it runs no scripts."""
    problem, ranking = report.problem, report.ranking
    layout = Layout(dominations=report.content("tableaux"))
    if brief:
        yield _COLUMNS_HIDDEN
    if isinstance(problem.data, ERCSet):
        yield erc_table(problem.data, ranking, brief, layout)
        return
    varying = set(problem.varying)
    for position, tableau in enumerate(problem.data):
        table = tableau_table(tableau, problem.constraints, ranking, brief, layout)
        if position in varying:  # The ranking was not asked to give every variant.
            rows = [["" if cell == FROWN else cell for cell in row] for row in table.rows]
            table = replace(table, rows=rows)
        yield table


def _origin(report: Report) -> str:
    """Say where the ranking of the tableaux comes from."""
    if report.inconsistency and report.inconsistency.ranking:
        return "A ranking that fits the rest of the data"
    if report.content("solve"):
        return "The ranking found above"
    if report.status in ("inconsistent", "no winners"):
        return "A ranking to start from"
    return "A ranking that fits the data"


def _script_data(report: Report) -> dict[str, Any]:
    problem, ranking, typology = report.problem, report.ranking, report.content("typology")
    forced = report.content("tableaux")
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
        "forced": forced and [list(members(below)) for below in forced],
        "ranking": str(ranking),
        "origin": _origin(report),
        "given": problem.given.texts,
        "languages": [language.texts for language in typology.languages] if typology else [],
        "allWin": f"Every observed winner wins{', apart from variation' * bool(problem.varying)}.",
        "columnsHidden": _COLUMNS_HIDDEN,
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
    for each in problem.observations:
        forms.setdefault(each.position, []).append(each.parses)
    is_top = problem.variation == "top"
    used = "only its most frequent form has to win" if is_top else "the ranking need not fit it"
    remarks = dict.fromkeys(problem.varying, f"This input varies, and {used}.")
    for position, tableau in enumerate(problem.data):
        table = {
            "input": tableau.input,
            "labels": tableau.candidates,
            "rows": tableau.violations.tolist(),
            "frequencies": tableau.frequencies,
            "forms": forms.get(position, []),
            "remark": remarks.get(position, ""),
            "counted": has_frequencies(tableau),
        }
        yield len(tableau.candidates), table
