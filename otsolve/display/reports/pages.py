"""Fill in the template of a report, with the data that its script needs for reranking."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from otsolve.answers.results import Result
from otsolve.api.report import Report, ScoredRankings, Section
from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rankings import in_words, quoted
from otsolve.display.blocks import FROWN, Blocks, Table
from otsolve.display.media import html
from otsolve.display.render import blocks_of
from otsolve.display.table_sizes import WIDEST_UNTURNED, abridged
from otsolve.display.tableau_blocks import (
    MOST_STARS,
    Layout,
    erc_table,
    has_frequencies,
    tableau_table,
)
from otsolve.utils.bits import members
from otsolve.utils.messages import evidence

_MAX_CELLS = 5_000_000
_MAX_COLUMNS_IN_FULL = 20
_ERCS_TO_A_TABLE = 40
_COLUMNS_HIDDEN = "Columns are hidden: each tableau has only the constraints that decide it."
_OBJECTIVE_COLUMNS = {"language": ["Surface forms"], "specific": ["Specific count"], "mu": []}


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
    introductions = explanations["introductions"]
    parts = [
        (section, introductions.get(section.name, ""), html.fragment(_blocks(section, report)))
        for section in _sections(report)
    ]
    text = " ".join(
        f"{section.title} {introduction} {body}" for section, introduction, body in parts
    )
    return environment.get_template("report.html").render(
        title=report.title,
        read=report.read,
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


def _sections(report: Report) -> Iterator[Section]:
    if report.warnings:
        yield Section("warnings", "Warnings")
    if report.inconsistency:
        yield Section("conflict", "Conflict", "solve")
    yield from report.sections


def _blocks(section: Section, report: Report) -> Blocks:
    """Yield a section's text and tables. The page itself adds the picture and the tableaux."""
    content = section.content
    if section.name == "warnings":
        for slip in report.warnings:
            yield str(slip)
            yield from blocks_of(slip.rows) if slip.rows else ()
    elif section.name == "conflict" and report.inconsistency:
        yield from blocks_of(report.inconsistency)
    elif isinstance(content, Result):
        # The page gives the warnings, what was read and the data's notes once for all sections.
        notes = tuple(note for note in content.notes if note not in report.notes)
        yield from blocks_of(replace(content, notes=notes, warnings=(), read=None, stopped=None))
    elif isinstance(content, ScoredRankings):
        yield from _comparison(content)
    elif content == "":
        source = evidence(bool(report.problem.given))
        yield f"{source.capitalize()} force no constraint above another."
    elif content and section.name == "graph" and report.problem.has_hidden_structure:
        yield "These rankings hold under every analysis of the hidden structure."
    if section.unfinished:
        yield section.unfinished


def _comparison(comparison: ScoredRankings) -> Blocks:
    objective = _OBJECTIVE_COLUMNS[comparison.objective]
    header = ["Method", *objective, "μ_PT", "Ranking"]
    rows = [
        [method, *[value] * len(objective), ranking.worst_mu, ranking]
        for method, (ranking, value) in comparison.scored.items()
    ]
    yield Table(header, rows, labels=len(header))
    yield "The figures are for the worst way of ordering the constraints within each stratum."


def _static_tables(report: Report, brief: bool) -> Blocks:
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
