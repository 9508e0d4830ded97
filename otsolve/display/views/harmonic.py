"""The least weights of Harmonic Grammar, the proof that there are none, and its typology."""

from collections.abc import Iterator, Sequence

from otsolve.display.blocks import Block, Facts, Table, describe
from otsolve.display.views.data import comparative_tableau
from otsolve.grammars.weighted import WeightedGrammar
from otsolve.languages.typology_problem import tie_name
from otsolve.languages.weighted_typologies import HarmonicLanguage, HarmonicTypology
from otsolve.theories.hg import HarmonicGrammarTheory, HarmonicSolution
from otsolve.utils.options import option
from otsolve.weights.least_weights import WeightConflict

_SHOWN_IN_FULL = 20
_SHOWN_OF_MANY = 10
_LANGUAGES_ABREAST = 5
_MOST_INPUTS = 40


def weights_table(grammar: WeightedGrammar, caption: str = "") -> Table:
    """The constraints from the heaviest down."""
    names, weights = grammar.constraints.names, grammar.weights
    rows = [(names[c], weights[c]) for c in sorted(range(len(names)), key=lambda c: -weights[c])]
    return Table(["Constraint", "Weight"], rows, caption=caption)


def conflict_blocks(proof: WeightConflict) -> Iterator[Block]:
    """The pairs that no weights satisfy, and their weighted sum."""
    columns = [c for c, column in enumerate(zip(*proof.differences, strict=True)) if any(column)]
    labels = [*zip(proof.pairs.origins, proof.multipliers, strict=True), ("Sum", "")]
    rows = [
        [
            *label,
            *(f"+{row[c]}" if row[c] > 0 else row[c] or "0" * (label[1] == "") for c in columns),
        ]
        for label, row in zip(labels, [*proof.differences, proof.totals], strict=True)
    ]
    names = [proof.pairs.constraints.names[c] for c in columns]
    caption = (
        "No weights fit the data. A minimal conflict, as the loser's violations less the winner's:"
    )
    yield Table(["Pair", "Times", *names], rows, labels=2, caption=caption)
    yield "No constraint favours the winners in the sum, so under any weights one of them fails."


@describe.register
def _(solution: HarmonicSolution) -> Iterator[Block]:
    if solution.proof:
        yield from conflict_blocks(solution.proof)
    if solution.grammar:
        yield weights_table(solution.grammar)
        facts = {
            "Framework": HarmonicGrammarTheory.title,
            "Sum": solution.total,
            "Proved": "each winner leads by at least 1, and no weights from 1 up do that with less",
            "A ranking fits": "yes" if solution.in_ot else "no",
        }
        yield Facts.of(facts)


@describe.register
def _(typology: HarmonicTypology) -> Iterator[Block]:
    if typology.conflict is not None:
        caption = "There is no language, for the given rankings contradict each other:"
        yield comparative_tableau(typology.conflict, caption)
        return
    at_least = "" if typology.exact else "at least "
    facts = {
        "Framework": typology.title,
        "Languages": f"{at_least}{typology.count:,}",
        "Also in OT": f"{'' if typology.ot_exact else at_least}{typology.ot_count:,}",
        "Only with weights": f"{at_least}{typology.count - typology.ot_count:,}",
        "Wrote": typology.written,
    }
    yield Facts.of(facts)
    most = _SHOWN_IN_FULL if typology.count <= _SHOWN_IN_FULL else _SHOWN_OF_MANY
    if languages := typology.languages[: typology.shown or most]:
        if len(languages) < typology.count:
            more = f"{option('top')} shows more, and {option('output')} writes all"
            yield f"The first {len(languages)} ({more}):"
        yield from _languages(languages)


def _languages(languages: Sequence[HarmonicLanguage]) -> Iterator[Block]:
    """A column for each language, with its winners over its weights."""
    winners = [language.winners for language in languages]
    inputs = list(winners[0])
    if len(inputs) > _MOST_INPUTS:
        differing = [input for input in inputs if len({own[input] for own in winners}) > 1]
        inputs = (differing or inputs)[:_MOST_INPUTS]
        yield f"The winners of {len(inputs)} of the {len(winners[0]):,} inputs:"
    titles = ["In OT", *inputs, *(f"Weight of {name}" for name in languages[0].weights)]
    columns = [
        [
            "yes" if each.in_ot else "no",
            *(tie_name(own[i]) for i in inputs),
            *each.weights.values(),
        ]
        for each, own in zip(languages, winners, strict=True)
    ]
    for first in range(0, len(columns), _LANGUAGES_ABREAST):
        part = columns[first : first + _LANGUAGES_ABREAST]
        header = ["", *(f"#{first + number + 1}" for number in range(len(part)))]
        yield Table(header, list(zip(titles, *part, strict=True)))
