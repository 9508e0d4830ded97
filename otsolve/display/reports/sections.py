"""Turn the results in a report's sections into blocks."""

from collections.abc import Iterator
from dataclasses import replace

from otsolve.api.report import Comparison, Report, Section
from otsolve.core.rankings import Ranking
from otsolve.core.results import Result
from otsolve.display.blocks import Block, Table
from otsolve.display.render import blocks_of

_OBJECTIVE_COLUMNS = {"language": ["Surface forms"], "specific": ["Specific count"], "mu": []}


def warning_blocks(report: Report) -> Iterator[Block]:
    """Yield each likely slip in the data, with the rows that show it."""
    for slip in report.warnings:
        yield str(slip)
        yield from blocks_of(slip.rows) if slip.rows else ()


def section_blocks(section: Section, report: Report) -> Iterator[Block]:
    """Yield a section's text and tables. The page itself adds the picture and the tableaux."""
    content, found = section.content, report.inconsistency
    if isinstance(content, Result):
        # The page gives the warnings, what was read and the data's notes once for all sections.
        notes = tuple(note for note in content.notes if note not in report.notes)
        yield from blocks_of(replace(content, notes=notes, warnings=(), read=None, stopped=None))
    match section.command:
        case "graph" if content == "":
            yield "The data force no constraint above another."
        case "graph" if content and report.problem.has_hidden_structure:
            yield "These rankings hold under every analysis of the hidden structure."
        case "tableaux" if found and found.ranking:
            yield "These are under a ranking that fits the rest of the data."
        case "learn" if content:
            yield from _comparison(content)
        case "typology" if content and not found:
            total = Ranking.from_order(report.ranking.order, report.problem.constraints)
            for number, language in enumerate(content.languages, 1):
                if not total.failures(language.ercs):
                    yield f"The ranking of the tableaux gives language #{number}."
    if section.unfinished:
        yield section.unfinished


def _comparison(comparison: Comparison) -> Iterator[Block]:
    objective = _OBJECTIVE_COLUMNS[comparison.objective]
    header = ["Method", *objective, "μ_PT", "Ranking"]
    rows = [
        [method, *[value] * len(objective), ranking.worst_mu, ranking]
        for method, (ranking, value) in comparison.scored.items()
    ]
    yield Table(header, rows, labels=len(header))
    yield (
        "Biased Constraint Demotion and Low Faithfulness Constraint Demotion fit the data, but "
        "need not be the most restrictive. The figures are for the worst way of breaking ties."
    )
