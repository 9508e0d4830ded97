"""The base class of verdicts, and those on counts, lists of languages and inconsistency."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar

from otsolve import languages
from otsolve.core.ercs import ERC, Pair, compare
from otsolve.core.problems import Problem
from otsolve.core.rankings import Ranking
from otsolve.core.tableaux import Tableau
from otsolve.counting.exact import count_rankings
from otsolve.counting.fitting_rankings import count_fitting
from otsolve.languages.typology_problem import TypologyProblem, all_winners
from otsolve.logic.conflicts import conflict_of, minimal_conflict
from otsolve.logic.entailment import fitting_ranking
from otsolve.logic.repairs import DiagnosedResult, diagnose
from otsolve.utils.displayed import dataframe
from otsolve.utils.errors import InputError, Stopped
from otsolve.utils.messages import listed
from otsolve.utils.records import fraction_text
from otsolve.verification.claims import CountClaim, LanguagesClaim, Quantity


@dataclass(frozen=True)
class Failure:
    """A winner–loser pair, or a row of an ERC table, that a claim gets wrong."""

    pair: str
    """Its label."""
    reason: str
    """Why the claim gets it wrong."""
    erc: ERC
    """The ranking condition that it stands for."""

    def __str__(self) -> str:
        return self.pair

    to_json = __str__


def comparison(tableau: Tableau, winner: int, loser: int) -> ERC:
    """The ERC of one row of a tableau against another."""
    ((w, l),) = compare(tableau.violations[winner], tableau.violations[[loser]])
    return ERC(w, l, Pair(tableau.input, tableau.candidates[winner], tableau.candidates[loser]))


@dataclass(frozen=True, kw_only=True)
class Verdict(DiagnosedResult):
    """The answer of ``verify`` for one claim."""

    view: ClassVar[str] = "verify"
    json_fields = "claim consistent failures reasons"

    claim: str
    """The claim's file or text."""
    consistent: bool
    """Whether the claim is true of the data."""
    failures: tuple[Failure, ...] = ()
    """The pairs that it gets wrong."""
    has_given: bool = False
    """Whether it was judged by given rankings too."""
    unproved: tuple[str, ...] = ()
    """The fields whose search was cut short."""

    @property
    def proved(self) -> bool:
        """Whether every search ended."""
        return not (self.stopped or self.unproved)

    @property
    def refuted(self) -> bool:
        """Whether the claim is rejected, which gives the exit code 1."""
        return not self.consistent

    @property
    def reasons(self) -> tuple[str, ...]:
        """Why it gets each of ``failures`` wrong."""
        return tuple(failure.reason for failure in self.failures)

    def to_dataframe(self) -> Any:
        """A pandas table of the pairs that fail, with the reasons."""
        return dataframe([(each.pair, each.reason) for each in self.failures], ["pair", "reason"])


@dataclass(frozen=True, kw_only=True)
class NoRankingVerdict(Verdict):
    """The verdict on the claim that no ranking fits. If it is right, ``conflict`` shows why."""

    json_fields = "better.names"

    better: Ranking | None
    """A ranking that fits, if the claim is wrong."""


def judge_no_ranking(problem: Problem, label: str) -> NoRankingVerdict:
    """Check the claim that no ranking fits the data."""
    found, fitting = diagnose(problem), fitting_ranking(problem)
    return NoRankingVerdict(
        claim=label, consistent=not fitting, inconsistency=found, better=fitting
    )


@dataclass(frozen=True, kw_only=True)
class CountVerdict(Verdict):
    """The verdict on a number of rankings, languages or inventories, or on an r-volume."""

    claimed: Mapping[Quantity, Fraction]
    """The claimed figures."""
    actual: Mapping[Quantity, Fraction]
    """The true figures."""

    def to_json(self) -> dict[str, Any]:
        def texts(figures: Mapping[Quantity, Fraction]) -> dict[Quantity, str]:
            return {q: fraction_text(n) if q == "volume" else str(n) for q, n in figures.items()}

        return super().to_json() | {"claimed": texts(self.claimed), "actual": texts(self.actual)}


def judge_count(problem: Problem, claim: CountClaim) -> CountVerdict:
    """Count exactly what the claim counts, and compare."""
    counts: dict[Quantity, Fraction]
    if not claim.uses_winners:
        (what,) = claim.figures
        counter = languages.count_languages if what == "languages" else languages.count_inventories
        conflict = minimal_conflict(problem.given)
        count, stopped = (0, None) if conflict else counter(problem)
        if stopped:
            raise Stopped(stopped)
        counts = {what: Fraction(count)}
    else:
        conflict, rankings = conflict_of(problem), count_fitting(problem).rankings
        volume = Fraction(rankings, count_rankings(problem.given) or 1)
        counts = {"rankings": Fraction(rankings), "volume": volume}
    actual = {what: counts[what] for what in claim.figures}
    return CountVerdict(
        claim=claim.label,
        consistent=actual == claim.figures,
        claimed=claim.figures,
        actual=actual,
        conflict=conflict,
    )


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
            cause = f"the list of languages has no column for the input {input!r}"
            raise InputError(cause, file=file)
        found = [group for group in system.groups_of(number) if output in system.labels[group]]
        if len(found) != 1:
            cause = f"{input!r} has {len(found) or 'no'} candidates named {output!r}"
            raise InputError(cause, file=file)
        groups += found
    return tuple(groups)
