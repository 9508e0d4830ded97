"""Check a list of languages against the typology."""

from collections.abc import Mapping
from fractions import Fraction

from otsolve.core.problems import Problem
from otsolve.languages.typology_problem import TypologyProblem, all_winners
from otsolve.utils.errors import InputError
from otsolve.utils.messages import listed
from otsolve.verification.claims import LanguagesClaim
from otsolve.verification.verdicts import CountVerdict


def judge_languages(problem: Problem, claim: LanguagesClaim) -> CountVerdict:
    """Compare the list with OT's typology or, if it has some language of weights only, HG's."""
    from otsolve.weights.harmonic_typology import harmonic_languages  # This imports Numba.

    system, table = TypologyProblem(problem), problem.tableaux.table
    languages = [_groups(system, outputs, claim.label) for outputs in claim.languages]
    claimed = dict.fromkeys(zip(languages, claim.in_ot, strict=True))
    if all(claim.in_ot):
        starts = table.starts[:-1].tolist()
        winners = (
            [s + rows[0] for s, rows in zip(starts, each, strict=True)]
            for each in all_winners(problem)
        )
        actual = [(tuple(table.group_of[rows].tolist()), True) for rows in winners]
    else:
        actual = [(each.groups, each.in_ot) for each in harmonic_languages(table, problem.given)]
    faults = {
        "Listed, but not predicted": claimed.keys() - actual,
        "Predicted, but not listed": actual - claimed.keys(),
    }

    def name(groups: tuple[int, ...], in_ot: bool) -> str:
        return ", ".join(system.mappings[g].output for g in groups) + " (HG only)" * (not in_ot)

    notes = [
        f"{fault}: {listed(name(*language) for language in sorted(found))}."
        for fault, found in faults.items()
        if found
    ]
    return CountVerdict(
        claim=claim.label,
        consistent=not notes,
        claimed={"languages": Fraction(len(claimed))},
        actual={"languages": Fraction(len(actual))},
        notes=tuple(notes),
    )


def _groups(system: TypologyProblem, outputs: Mapping[str, str], file: str) -> tuple[int, ...]:
    """For each input, the group of equal candidates that has the listed output."""
    groups = []
    for number, input in enumerate(system.inputs):
        if (output := outputs.get(input)) is None:
            raise InputError(
                f"the list of languages has no column for the input {input!r}", file=file
            )
        found = [group for group in system.groups_of(number) if output in system.labels[group]]
        if len(found) != 1:
            raise InputError(
                f"{input!r} has {len(found) or 'no'} candidates named {output!r}", file=file
            )
        groups += found
    return tuple(groups)
