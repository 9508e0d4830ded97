"""Turn the results in a report's sections into blocks."""

from collections.abc import Iterator
from dataclasses import replace

from otsolve.answers.results import Result
from otsolve.api.report import Report, ScoredRankings, Section
from otsolve.display.blocks import Block, Table
from otsolve.display.render import blocks_of
from otsolve.display.table_sizes import column_groups, texts, widths
from otsolve.display.views.shares import counted, share_text
from otsolve.display.views.typology import inputs_to_show
from otsolve.languages.typologies import Typology
from otsolve.utils.messages import evidence

_OBJECTIVE_COLUMNS = {"language": ["Surface forms"], "specific": ["Specific count"], "mu": []}
# In characters, so that a table of languages is legible on paper. Longer cells wrap.
_WIDEST_TABLE = 130
_WIDEST_CELL = 40


def warning_blocks(report: Report) -> Iterator[Block]:
    """Yield each likely slip in the data, with the rows that show it."""
    for slip in report.warnings:
        yield str(slip)
        yield from blocks_of(slip.rows) if slip.rows else ()


def section_blocks(section: Section, report: Report) -> Iterator[Block]:
    """Yield a section's text and tables. The page itself adds the picture and the tableaux."""
    content = section.content
    if isinstance(content, Result):
        # The page gives the warnings, what was read and the data's notes once for all sections.
        notes = tuple(note for note in content.notes if note not in report.notes)
        content = replace(content, notes=notes, warnings=(), read=None, stopped=None)
    if isinstance(content, Typology) and content.languages:
        facts, *rest = blocks_of(replace(content, languages=()))
        yield from (facts, *_languages(content), *rest)
    elif isinstance(content, Result):
        yield from blocks_of(content)
    elif isinstance(content, ScoredRankings):
        yield from _comparison(content)
    elif content == "":
        source = evidence(bool(report.problem.given))
        yield f"{source.capitalize()} force no constraint above another."
    elif content and section.name == "graph" and report.problem.has_hidden_structure:
        yield "These rankings hold under every analysis of the hidden structure."
    if section.unfinished:
        yield section.unfinished


def _languages(typology: Typology) -> Iterator[Block]:
    """Yield the languages side by side, and what each needs."""
    languages, system = typology.languages, typology.system
    winners = list(zip(*(language.groups for language in languages), strict=True))
    inputs, caption = inputs_to_show(winners), "The winners in each language"
    if len(languages) < typology.count or not typology.exact:
        among = "" if typology.largest_proved else " among those found"
        caption = f"The largest {len(languages)}{among}, with their winners"
    if len(inputs) < len(winners):
        caption += f" for {len(inputs)} of {counted(len(winners), 'input')}"
        caption += ", enough to tell these languages apart" * (len(languages) > 1)

    def row(input: int) -> list[str]:
        forms = {group: system.mappings[group].output for group in winners[input]}
        if len(set(forms.values())) < len(forms):  # Different candidates have the same label.
            rows, start = system.table.group_rows, system.table.starts[input]
            for group in forms:
                forms[group] += f" (candidate {rows[group][0] - start + 1})"
        return [system.inputs[input], *(forms[group] for group in winners[input])]

    header = ["Input", *(f"#{number}" for number, _ in enumerate(languages, 1))]
    table = Table(header, list(map(row, inputs)), caption=f"{caption}:")
    sizes = [min(width, _WIDEST_CELL) + 2 for width in widths(texts(table))]
    yield from column_groups(table, sizes, _WIDEST_TABLE)
    needs = [
        [f"#{n}", share_text(each.volume), "; ".join(each.readings) or "nothing"]
        for n, each in enumerate(languages, 1)
    ]
    yield Table(
        ["Language", "r-volume", "Needs"], needs, 3, "The rankings that give each language:"
    )


def _comparison(comparison: ScoredRankings) -> Iterator[Block]:
    objective = _OBJECTIVE_COLUMNS[comparison.objective]
    header = ["Method", *objective, "μ_PT", "Ranking"]
    rows = [
        [method, *[value] * len(objective), ranking.worst_mu, ranking]
        for method, (ranking, value) in comparison.scored.items()
    ]
    yield Table(header, rows, labels=len(header))
    yield "The figures are for the worst way of ordering the constraints within each stratum."
