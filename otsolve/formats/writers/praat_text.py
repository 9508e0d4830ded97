"""Write tableaux as Praat text files, in the layout that Praat itself saves."""

from collections.abc import Iterator, Sequence
from typing import Literal

from otsolve.core.tableaux import OVERT_ARROW, Tableau, Tableaux
from otsolve.formats.cells import Memo, number_text
from otsolve.formats.generated.pruning_records import pruning_record
from otsolve.formats.labels import changed
from otsolve.formats.praat.markup import MarkedUpLabel, escaped
from otsolve.formats.writers.table_rows import candidate_labels, input_labels
from otsolve.grammars import Grammar
from otsolve.utils.bits import members
from otsolve.utils.errors import InputError
from otsolve.utils.messages import distinct, listed

_LEAST_MARK, _GREATEST_MARK = -32768, 32767
_STRATEGIES = {"hg": "HarmonicGrammar", "maxent": "MaximumEntropy"}
_UNRANKED = 100
_RANKING_STEP = 20  # Ten times Praat's usual evaluation noise, so that noise keeps the order.
_Spelled = tuple[Tableau, str, list[str]]
"""A tableau with its input and its candidates as quoted Praat strings."""


def praat_text(
    tableaux: Tableaux,
    objects: Literal["praat", "pairs", "collection"],
    evaluator: Grammar | None,
    notes: list[str],
) -> str:
    """An OTGrammar, a PairDistribution of the frequencies, or a Collection of both."""
    inputs = input_labels(tableaux, notes)
    labelled = [
        (t, _string(t.input if input == t.input else input), _forms(t, notes))
        for t, input in zip(tableaux, inputs, strict=True)
    ]
    grammar, pairs = _grammar(tableaux, labelled, evaluator, notes), _pairs(labelled)
    if objects == "collection":
        kind = "Collection"
        lines = ["size = 2", "item []:"]
        lines += ["item [1]:", 'class = "OTGrammar 2"', 'name = "grammar"', *grammar]
        lines += ["item [2]:", 'class = "PairDistribution"', 'name = "winners"', *pairs]
    elif objects == "pairs":
        kind, lines = "PairDistribution", list(pairs)
    else:
        kind, lines = "OTGrammar 2", list(grammar)
    return "\n".join(['File type = "ooTextFile"', f'Object class = "{kind}"', "", *lines, ""])


def _string(label: str) -> str:
    """A label in quotes, spelled as in the Praat file that it came from, if there is one."""
    if isinstance(label, MarkedUpLabel):
        text = label.markup
    else:
        text = OVERT_ARROW.join(map(escaped, label.split(OVERT_ARROW)))
    return '"' + text.replace('"', '""') + '"'


def _forms(tableau: Tableau, notes: list[str]) -> list[str]:
    """The candidates as strings. Pairs refer to them by label, so repeats are numbered if their
    frequencies differ.
    """
    forms = candidate_labels(tableau)
    kinds = dict.fromkeys(zip(forms, tableau.frequencies, strict=True))
    names = dict(zip(kinds, distinct([form for form, _ in kinds]), strict=True))
    labels = [names[kind] for kind in zip(forms, tableau.frequencies, strict=True)]
    if renamed := changed(forms, labels):
        notes.append(f"{tableau.input}: repeated candidates are renamed {listed(renamed)}.")
    return [
        _string(candidate if label == form and isinstance(candidate, MarkedUpLabel) else label)
        for candidate, form, label in zip(tableau.candidates, forms, labels, strict=True)
    ]


def _numbers(grammar: Grammar | None, size: int, notes: list[str]) -> tuple[str, Sequence[float]]:
    """The decision strategy, and each constraint's ranking value or weight."""
    if grammar and (weights := grammar.as_weights()) is not None:
        if grammar.theory not in _STRATEGIES:
            raise InputError("Praat has no decision strategy for the theory of these weights")
        notes.append("In Praat, evaluate these weights with a noise of 0.")
        return _STRATEGIES[grammar.theory], list(map(float, weights))
    if grammar and (own := grammar.as_values()) is not None:
        if grammar.noise:
            notes.append(f"In Praat, evaluate these values with a noise of {grammar.noise:g}.")
        if grammar.noise or len(set(own)) == size:
            return "OptimalityTheory", list(map(float, own))
        notes.append("Praat adds up the marks of tied constraints, so the values were spaced out.")
    values, ranking = [_UNRANKED] * size, grammar.as_ranking() if grammar else None
    # Praat adds up the marks of tied constraints, so a stratum is written in column order.
    for height, position in enumerate(reversed(ranking.order if ranking else ())):
        values[position] += height * _RANKING_STEP
    return "OptimalityTheory", values


def _grammar(
    tableaux: Tableaux, labelled: list[_Spelled], grammar: Grammar | None, notes: list[str]
) -> Iterator[str]:
    names = tableaux.constraints.names
    strategy, values = _numbers(grammar, len(names), notes)
    yield from (f"<{strategy}>", "0 ! leak", f"{len(names)} constraints")
    for number, (name, value) in enumerate(zip(names, values, strict=True), 1):
        yield f"constraint [{number}]: {_string(name)} {value!r} {value!r} 1"
    simple = (erc for erc in tableaux.given if erc.w.bit_count() == 1)
    fixed = dict.fromkeys((erc.w.bit_length(), low + 1) for erc in simple for low in members(erc.l))
    yield f"\n{len(fixed)} fixed rankings"
    yield from (f"   {high} {low}" for high, low in fixed)
    record = pruning_record(tableaux)
    yield f"\n{len(tableaux)} tableaus" + f" ! {record}" * bool(record)
    text = Memo(number_text).__getitem__
    for number, (tableau, input, forms) in enumerate(labelled, 1):
        marks = tableau.violations
        if marks.dtype.kind == "f" or marks.min() < _LEAST_MARK or marks.max() > _GREATEST_MARK:
            raise InputError(
                f"Praat cannot hold the violations of {tableau.input!r}: it takes whole numbers "
                f"from {_LEAST_MARK} to {_GREATEST_MARK}"
            )
        yield f"input [{number}]: {input} {len(forms)}"
        for row, (form, counts) in enumerate(zip(forms, marks.tolist(), strict=True), 1):
            yield " ".join([f"   candidate [{row}]:", form, *map(text, counts)])


def _pairs(labelled: list[_Spelled]) -> Iterator[str]:
    weights = {
        (input, form): frequency
        for tableau, input, forms in labelled
        for form, frequency in zip(forms, tableau.frequencies, strict=True)
    }
    yield f"{len(weights)} pairs"
    for (input, form), weight in weights.items():
        yield f"{input} {form} {number_text(weight)}"
