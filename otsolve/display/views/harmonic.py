"""The least weights of Harmonic Grammar, the proof that there are none, and its typology."""

from collections.abc import Sequence

from otsolve.display.blocks import Blocks, Facts, Table, describe
from otsolve.display.views import wording
from otsolve.display.views.data import comparative_tableau, winners_abreast
from otsolve.grammars.weighted import WeightedGrammar
from otsolve.languages.typology_problem import tie_name
from otsolve.languages.weighted_typologies import HarmonicLanguage, HarmonicTypology
from otsolve.theories.hg import HarmonicGrammarTheory, HarmonicSolution
from otsolve.utils.options import option
from otsolve.weights.least_weights import WeightConflict


def weights_table(grammar: WeightedGrammar, caption: str = "") -> Table:
    """The constraints from the heaviest down."""
    names, weights = grammar.constraints.names, grammar.weights
    rows = [(names[c], weights[c]) for c in sorted(range(len(names)), key=lambda c: -weights[c])]
    return Table(["Constraint", "Weight"], rows, caption=caption)


def conflict_blocks(proof: WeightConflict) -> Blocks:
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
def _(solution: HarmonicSolution) -> Blocks:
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
        yield Facts(facts)


@describe.register
def _(typology: HarmonicTypology) -> Blocks:
    if typology.conflict is not None:
        yield comparative_tableau(typology.conflict, wording.NO_LANGUAGE)
        return
    at_least = "" if typology.exact else "at least "
    facts = {
        "Framework": typology.title,
        "Languages": f"{at_least}{typology.count:,}",
        "Also in OT": f"{'' if typology.ot_exact else at_least}{typology.ot_count:,}",
        "Only with weights": f"{at_least}{typology.count - typology.ot_count:,}",
        "Wrote": typology.written,
    }
    yield Facts(facts)
    if languages := typology.languages[
        : typology.shown or wording.languages_to_show(typology.count)
    ]:
        if len(languages) < typology.count:
            more = f"{option('top')} shows more, and {option('output')} writes all"
            yield f"The first {len(languages)} ({more}):"
        yield from _languages(languages)


def _languages(languages: Sequence[HarmonicLanguage]) -> Blocks:
    """A column for each language, with its winners over its weights."""
    winners = [language.winners for language in languages]
    by_input = [[input, *(tie_name(own[input]) for own in winners)] for input in winners[0]]
    in_ot = ["In OT", *("yes" if language.in_ot else "no" for language in languages)]
    weights = [
        [f"Weight of {name}", *(language.weights[name] for language in languages)]
        for name in languages[0].weights
    ]
    return winners_abreast("", by_input, [in_ot], weights)
