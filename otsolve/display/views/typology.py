"""A typology: its largest languages with their grammars, and its fit to attested frequencies."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from math import isfinite
from typing import Any

import otsolve
from otsolve.display.blocks import Aside, Blocks, FactPairs, Facts, Heading, Table, describe
from otsolve.display.tableau_blocks import Layout, tableau_table
from otsolve.display.views import wording
from otsolve.display.views.data import comparative_tableau, numbered_tableau, winners_abreast
from otsolve.display.views.wording import counted, names_text, rankings_text, share_text
from otsolve.formats.files import FilePath
from otsolve.grammars import StrictRanking
from otsolve.languages.attestation import AttestedFit
from otsolve.languages.inventory_volumes import Inventory
from otsolve.languages.listing import Language
from otsolve.languages.typologies import Typology
from otsolve.languages.typology_problem import IOMapping, TypologyProblem
from otsolve.logic.bases import skeletal_basis
from otsolve.utils.options import option
from otsolve.verification.refinements import forced_dominations

_WIDEST_WINNERS = 70
_MOST_NAMED = 30
_MOST_COLUMNS = 16


@describe.register
def _(typology: Typology) -> Blocks:
    if typology.conflict is not None:
        yield comparative_tableau(typology.conflict, wording.NO_LANGUAGE)
        return
    yield Facts(_facts(typology))
    if typology.support is not None:
        yield from _support(typology)
    if typology.language:
        yield from _one_language(typology, typology.language)
        return
    kept = len(typology.languages or typology.inventories)
    shown = typology.shown or wording.languages_to_show(kept)
    languages, inventories = typology.languages[:shown], typology.inventories[:shown]
    caption = ""
    if min(shown, kept) < typology.count or typology.stopped:
        among = "" if typology.largest_proved else " among those found"
        more = f"{option('top')} shows more, and {option('output')} writes all"
        caption = f"The largest {min(shown, kept)}{among} ({more}):"
    if languages:
        yield from _winners(languages, typology.system, caption)
        if typology.rest_at_most and not typology.largest_proved:
            yield f"No other language has a volume above {share_text(typology.rest_at_most)}."
        yield from _grammars(languages, "each language")
    if inventories:
        rows = [
            [number, names_text(entry.forms), f"{entry.languages:,}", *_size(entry)]
            for number, entry in enumerate(inventories, 1)
        ]
        yield Table(["#", "Inventory", "Languages", "Rankings", "Volume"], rows, 2, caption)
        largest = [inventory.largest for inventory in inventories]
        yield from _grammars(largest, "each inventory's largest language")
    if typology.formulas:
        formulas = [language.formula for language in languages if language.formula]
        key = ", ".join(f"n{n} of {name}" for n, name in enumerate(typology.constraints.names, 1))
        yield Table(["#", "Volume"], list(enumerate(formulas, 1)), 2, f"With copies {key}:")
    yield from _named("Merged, for their equal violations", typology.merged)
    yield from _named("Harmonically bounded", typology.bounded)
    yield from _named("Excluded by the given rankings", typology.excluded)
    if typology.comparison:
        yield from _comparison(typology.comparison, typology.shown or wording.LANGUAGES_IN_FULL)


def plot(typology: Typology, path: FilePath | None) -> Any:
    from otsolve.display import plotting, volume_plots  # matplotlib is slow to import.

    inputs = typology.system.problem.data.paths
    if typology.language is None:
        return plotting.saved(volume_plots.plot_volumes(typology), path, inputs)
    return plotting.saved(otsolve.graph(typology.language.ercs).plot(), path, inputs)


def diagram_svg(typology: Typology) -> str:
    """The Hasse diagram of the chosen language, for a notebook."""
    return otsolve.graph(typology.language.ercs).to_svg() if typology.language else ""


def _support(typology: Typology) -> Blocks:
    if not (support := typology.support):
        yield "With only one language, no input is needed to tell the languages apart."
        return
    caption = (
        f"The winners of {len(support):,} of the {len(typology.system.inputs):,} inputs tell all "
        "the languages apart, and it is proved that no fewer do:"
    )
    yield Table(["Support"], [[input] for input in support], caption=caption)


def _one_language(typology: Typology, language: Language) -> Blocks:
    """A language's size, basis and tableaux."""
    ranking, problem = language.ranking, typology.system.problem
    rankings, volume = _size(language)
    among = "" if typology.largest_proved else " among those found"
    yield Heading(f"Language {typology.number}{among}")
    yield Facts({"Rankings": rankings, "Volume": volume, "Strata": ranking})
    if readings := language.readings:
        rows = list(enumerate(readings, 1))
        yield Table(["Row", "Reading"], rows, 2, "It needs exactly these rankings:")
        basis = skeletal_basis(language.ercs)
        if basis.without_idle_columns().size <= _MOST_COLUMNS:
            yield numbered_tableau(basis)
        yield Aside(f"{option('plot')} draws them as a Hasse diagram.")
    layout = Layout(dominations=forced_dominations(language.ercs))
    for tableau in problem.tableaux:
        unobserved = replace(tableau, frequencies=(0.0,) * len(tableau.candidates))
        yield tableau_table(unobserved, problem.constraints, StrictRanking(ranking), layout=layout)


def _facts(typology: Typology) -> FactPairs:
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
    yield "Wrote", typology.written


def _size(entry: Language | Inventory) -> list[str]:
    return [rankings_text(entry.rankings), share_text(entry.volume)]


def _winners(languages: Sequence[Language], system: TypologyProblem, caption: str) -> Blocks:
    """Each language's size, with its winners beside it if they are short, and otherwise below."""
    outputs = [[system.mappings[g].output for g in language.groups] for language in languages]
    by_input = list(zip(system.inputs, *outputs, strict=True))
    is_narrow = sum(max(map(len, cells)) + 2 for cells in by_input) <= _WIDEST_WINNERS
    beside = by_input if is_narrow else []
    rows = [
        [number, *(cells[number] for cells in beside), *_size(language)]
        for number, language in enumerate(languages, 1)
    ]
    yield Table(["#", *(cells[0] for cells in beside), "Rankings", "Volume"], rows, 1, caption)
    if not is_narrow:
        yield from winners_abreast("Input", by_input)


def _grammars(languages: Sequence[Language], whose: str) -> Blocks:
    """One reading to a row, with the ``;`` that lets a language's rows be pasted as one text."""
    numbered = list(enumerate(languages, 1))
    rows = [
        ["" if place else number, reading + ";" * (place < len(readings) - 1)]
        for number, language in numbered
        for readings in [language.readings]
        for place, reading in enumerate(readings)
    ]
    if not rows:
        yield "Every ranking gives this language."
        return
    yield Table(["#", "Needs"], rows, 2, f"The rankings that {whose} needs:")
    strata = [[number, str(language.ranking)] for number, language in numbered]
    yield Table(["#", "Ranking"], strata, 2, f"Strata that give {whose}:")


def _named(title: str, mappings: Sequence[IOMapping]) -> Blocks:
    outputs: dict[str, list[str]] = {}
    for input, output in mappings[:_MOST_NAMED]:
        outputs.setdefault(input, []).append(output)
    if len(mappings) > _MOST_NAMED:
        title += f" (the first {_MOST_NAMED} of {len(mappings):,}; the JSON has all)"
    if outputs:
        rows = [[input, ", ".join(forms)] for input, forms in outputs.items()]
        yield Table(["Input", "Forms"], rows, labels=2, caption=f"{title}:")


def _comparison(comparison: AttestedFit, shown: int) -> Blocks:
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
    yield Facts(facts)
    rows = [
        [name, f"{count:,.10g}", f"{count / tokens:.3f}", share_text(volume)]
        for name, count, volume in attested
    ]
    yield Table(["Pattern", "Attested", "Share", "Volume"], rows)
    if unseen := comparison.predicted - len(attested) + unpredicted:
        rest = share_text(1 - sum((pattern.volume for pattern in attested), Fraction()))
        caption = f"Predicted and never seen: {counted(unseen, 'pattern')}, with a volume of {rest}"
        if unseen > shown:
            caption += f". The largest {shown} ({option('top')} shows more)"
        rows = [[name, share_text(volume)] for name, _, volume in comparison.unattested[:shown]]
        yield Table(["Pattern", "Volume"], rows, caption=f"{caption}:")


def _correlation(r: float | None) -> str:
    return "undefined" if r is None else f"{r:.3f}"
