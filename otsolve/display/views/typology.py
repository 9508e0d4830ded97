"""A typology: its largest languages with their grammars, and its fit to attested frequencies."""

from collections.abc import Iterator, Sequence
from math import isfinite
from typing import Any

from otsolve.api.typology import Typology
from otsolve.core.options import option
from otsolve.display.blocks import Block, Facts, Heading, Table, describe
from otsolve.display.views.data import comparative_tableau
from otsolve.display.views.shares import rankings_text, share_text
from otsolve.formats.files import FilePath
from otsolve.languages.attestation import Comparison
from otsolve.languages.inventories import Inventory
from otsolve.languages.listing import Language
from otsolve.languages.redundant_constraints import formula_text
from otsolve.languages.systems import Mapping, OTSystem

_SHOWN_IN_FULL = 20
_SHOWN_OF_MANY = 10
_WIDEST_WINNERS = 70
_LANGUAGES_ABREAST = 5
_MOST_INPUTS = 40
_MOST_NAMED = 30


@describe.register
def _(typology: Typology) -> Iterator[Block]:
    if typology.conflict is not None:
        caption = "There is no language, for the given rankings contradict each other:"
        yield comparative_tableau(typology.conflict, caption)
        return
    yield Facts(list(_facts(typology)))
    kept = len(typology.languages or typology.inventories)
    shown = typology.shown or (kept if kept <= _SHOWN_IN_FULL else _SHOWN_OF_MANY)
    languages, inventories = typology.languages[:shown], typology.inventories[:shown]
    caption = ""
    if min(shown, kept) < typology.count or typology.stopped:
        among = " among those found" if typology.stopped else ""
        more = f"{option('top')} shows more, and {option('output')} writes all"
        caption = f"The largest {min(shown, kept)}{among} ({more}):"
    if languages:
        yield from _winners(languages, typology.system, caption)
        yield from _grammars(languages, "Strata that give each language:")
    if inventories:
        rows = [
            [number, ", ".join(entry.forms), f"{entry.languages:,}", *_size(entry)]
            for number, entry in enumerate(inventories, 1)
        ]
        yield Table(["#", "Inventory", "Languages", "Rankings", "Volume"], rows, 2, caption)
        largest = [inventory.largest for inventory in inventories]
        yield from _grammars(largest, "Strata that give each inventory's largest language:")
    if typology.formulas:
        constraints = typology.constraints
        formulas = [formula_text(formula, constraints) for formula in typology.formulas[:shown]]
        key = ", ".join(f"n{n} of {name}" for n, name in enumerate(constraints.names, 1))
        yield Table(["#", "Volume"], list(enumerate(formulas, 1)), 2, f"With copies {key}:")
    yield from _named("Merged, for their equal violations", typology.merged)
    yield from _named("Harmonically bounded", typology.bounded)
    yield from _named("Excluded by the given rankings", typology.excluded)
    if typology.comparison:
        yield from _comparison(typology.comparison)


def plot(typology: Typology, path: FilePath | None) -> Any:
    from otsolve.display import plotting, volume_plots  # matplotlib is slow to import.

    inputs = typology.system.problem.data.paths
    return plotting.saved(volume_plots.plot_volumes(typology), path, inputs)


def _facts(typology: Typology) -> Iterator[tuple[str, object]]:
    title = "Languages" if typology.by == "language" else "Inventories"
    yield title, f"{'' if typology.exact else 'at least '}{typology.count:,}"
    if typology.rankings is not None:
        if typology.stopped or typology.by == "inventory":
            yield "Languages found" if typology.stopped else "Languages", f"{typology.listed:,}"
        yield "Rankings", rankings_text(typology.rankings)
    if typology.copies:
        yield "Copies", ", ".join(f"{name} × {count}" for name, count in typology.copies.items())
    if typology.copies_proved is not None:
        proof = "proved best within the limit" if typology.copies_proved else "the best found"
        yield "Fit of the copies", proof + ", not proved best" * (not typology.copies_proved)
    if typology.written:
        yield "Wrote", typology.written


def _size(entry: Language | Inventory) -> list[str]:
    return [rankings_text(entry.rankings), share_text(entry.volume)]


def _winners(languages: Sequence[Language], system: OTSystem, caption: str) -> Iterator[Block]:
    outputs = [[system.mappings[o].output for o in language.groups] for language in languages]
    by_input = list(zip(system.inputs, *outputs, strict=True))
    narrow = sum(max(map(len, cells)) + 2 for cells in by_input) <= _WIDEST_WINNERS
    rows = [
        [number, *(winners if narrow else []), *_size(language)]
        for number, (language, winners) in enumerate(zip(languages, outputs, strict=True), 1)
    ]
    yield Table(["#", *(system.inputs if narrow else []), "Rankings", "Volume"], rows, 1, caption)
    if narrow:
        return
    if len(by_input) > _MOST_INPUTS:
        differing = [cells for cells in by_input if len(set(cells[1:])) > 1] or by_input
        by_input = differing[:_MOST_INPUTS]
        yield f"The winners of {len(by_input)} of the {len(system.inputs):,} inputs:"
    for first in range(1, len(languages) + 1, _LANGUAGES_ABREAST):
        numbers = range(first, min(first + _LANGUAGES_ABREAST, len(languages) + 1))
        table = [[cells[0], *(cells[number] for number in numbers)] for cells in by_input]
        yield Table(["Input", *(f"#{number}" for number in numbers)], table)


def _grammars(languages: Sequence[Language], caption: str) -> Iterator[Block]:
    numbered = list(enumerate(languages, 1))
    yield Table(["#", "Ranking"], [[n, str(each.ranking)] for n, each in numbered], 2, caption)
    columns = ", ".join(languages[0].ercs.constraints.names)
    bases = [[n, " ".join(each.texts) or "none"] for n, each in numbered]
    yield Table(["#", "ERCs"], bases, 2, f"Most informative bases, over {columns}:")


def _named(title: str, mappings: Sequence[Mapping]) -> Iterator[Block]:
    outputs: dict[str, list[str]] = {}
    for input, output in mappings[:_MOST_NAMED]:
        outputs.setdefault(input, []).append(output)
    if len(mappings) > _MOST_NAMED:
        title += f" (the first {_MOST_NAMED} of {len(mappings):,}; the JSON has all)"
    if outputs:
        rows = [[input, ", ".join(forms)] for input, forms in outputs.items()]
        yield Table(["Input", "Forms"], rows, labels=2, caption=f"{title}:")


def _comparison(comparison: Comparison) -> Iterator[Block]:
    attested = [pattern for pattern in comparison.patterns if pattern.attested]
    tokens = sum(pattern.attested for pattern in attested)
    unpredicted = sum(not pattern.volume for pattern in attested)
    divergence = f"{comparison.divergence:.4f} bits"
    if not isfinite(comparison.divergence):
        divergence = f"infinite, since no ranking gives {unpredicted} of the attested patterns"
    facts = {
        "Patterns": f"{len(attested):,} attested, {comparison.predicted:,} predicted",
        "KL divergence": divergence,
        "Correlation": _correlation(comparison.correlation),
        "Correlation of logs": _correlation(comparison.log_correlation),
    }
    yield Heading("Attested frequencies")
    yield Facts.of(facts)
    rows = [
        [name, f"{count:,.10g}", f"{count / tokens:.3f}", share_text(volume)]
        for name, count, volume in attested
    ]
    yield Table(["Pattern", "Attested", "Share", "Volume"], rows)


def _correlation(r: float | None) -> str:
    return "undefined" if r is None else f"{r:.3f}"
