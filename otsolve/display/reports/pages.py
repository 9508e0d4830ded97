"""A report's sections as HTML, with the data that its script evaluates."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from otsolve.core.bits import members
from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking, quoted
from otsolve.display.blocks import Block
from otsolve.display.cells import WIDEST_UNTURNED, abridged
from otsolve.display.media import html
from otsolve.display.reports.analysis import Section
from otsolve.display.tableaux import MOST_STARS, erc_table, has_frequencies, tableau_table

_MOST_CELLS = 5_000_000
_MOST_COLUMNS_IN_FULL = 20
_ERCS_TO_A_TABLE = 40


def page(title: str, problem: Problem, ranking: Ranking, sections: Sequence[Section]) -> str:
    environment = Environment(
        loader=PackageLoader("otsolve.display.reports", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters["laid_out"] = html.fragment
    brief = len(problem.constraints) > _MOST_COLUMNS_IN_FULL
    still = abridged(_tables(problem, ranking, brief), "the page's script shows the rest")
    return environment.get_template("report.html").render(
        title=title,
        sizes=_sizes(problem),
        notes=problem.notes,
        sections=sections,
        still=still,
        data=_for_the_script(problem, ranking) | {"brief": brief},
        block_style=html.style(),
        version=version("otsolve"),
    )


def _sizes(problem: Problem) -> list[str]:
    data = problem.data
    sizes = {"constraint": len(data.constraints)}
    if isinstance(data, ERCSet):
        sizes["ERC"] = len(data)
    else:
        sizes |= {"input": len(data), "candidate": sum(len(t.candidates) for t in data)}
    sizes["given ranking"] = len(problem.given)
    return [f"{size:,} {unit}{'s' * (size > 1)}" for unit, size in sizes.items() if size]


def _tables(problem: Problem, ranking: Ranking, brief: bool) -> Iterator[Block]:
    """What a reader without scripts sees."""
    if isinstance(problem.data, ERCSet):
        yield erc_table(problem.data, ranking, brief)
    else:
        for tableau in problem.data:
            yield tableau_table(tableau, problem.constraints, ranking, brief)


def _for_the_script(problem: Problem, ranking: Ranking) -> dict[str, Any]:
    constraints, room = problem.constraints, _MOST_CELLS
    tables, left_out = [], 0
    for size, table in _sources(problem):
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


def _sources(problem: Problem) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each table's number of rows, and the table."""
    if isinstance(problem.data, ERCSet):
        labels, texts = problem.data.origins, problem.data.texts
        for first in range(0, len(texts), _ERCS_TO_A_TABLE):
            part = slice(first, first + _ERCS_TO_A_TABLE)
            yield len(texts[part]), {"input": "", "labels": labels[part], "rows": texts[part]}
        return
    for tableau in problem.data:
        table = {
            "input": tableau.input,
            "labels": tableau.candidates,
            "rows": tableau.violations.tolist(),
            "frequencies": tableau.frequencies,
            "counted": has_frequencies(tableau),
        }
        yield len(tableau.candidates), table
