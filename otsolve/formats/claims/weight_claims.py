"""Tell weights from ranking values, and decide which theory evaluates a claim's numbers."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NoReturn

from otsolve.core.candidates import CandidateSet
from otsolve.core.constraints import Constraints
from otsolve.core.problems import Problem
from otsolve.core.tableaux import Tableaux
from otsolve.formats.claims.kinds import GrammarClaim, by_column
from otsolve.grammars import Grammar, HarmonicGrammar, MaxEnt, RankingValues, WeightedGrammar
from otsolve.grammars.weighted import THEORIES
from otsolve.utils.errors import InputError
from otsolve.utils.options import check_choice, option


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{pattern.replace(' ', '[-_ ]?')})(?![a-z])", re.IGNORECASE)


_LACKING = {
    "Noisy Harmonic Grammar": _words("noisy (harmonic grammar|hg)|nhg"),
    "Harmonic Serialism": _words("harmonic serialism|serial (harmonic grammar|hg|maxent)"),
}
_NAMES: dict[CandidateSet, re.Pattern[str]] = {
    "maxent": _words("maxent|maximum entropy"),
    "hg": _words("harmonic grammar|hg"),
}
_WEIGHTS = _words("weights?|^wt?s?$")
_LEAST_TOP_VALUE = 50  # A GLA's ranking values start at 100, and its weights at 0.


def refuse_theory(name: str) -> NoReturn:
    """Raise the error for a theory that otsolve cannot evaluate."""
    raise InputError(f"otsolve has OT, Stochastic OT, Harmonic Grammar and MaxEnt, but not {name}")


def check_framework(framework: object) -> None:
    """Refuse a value of the option ``framework`` that is no theory of otsolve's."""
    if framework is not None and framework not in THEORIES:
        framework_named([str(framework)], Constraints(()))
        check_choice("framework", framework, CandidateSet)


def _other_than_names(labels: Iterable[str], constraints: Constraints) -> list[str]:
    names = {name.casefold() for c in constraints for name in (c.name, c.abbreviation)}
    return [label for label in labels if label.casefold() not in names]


def framework_named(labels: Iterable[str], constraints: Constraints) -> CandidateSet | None:
    """The theory of weights that some label names. One that otsolve lacks is refused.

    >>> framework_named(["MaxEnt Harmonic Grammar"], Constraints(["Max"]))
    'maxent'
    """
    text = "\n".join(_other_than_names(labels, constraints))
    for name, pattern in _LACKING.items():
        if pattern.search(text):
            refuse_theory(name)
    return next((framework for framework, name in _NAMES.items() if name.search(text)), None)


def says_weights(labels: Iterable[str], constraints: Constraints) -> bool:
    """Whether some label, other than a constraint's name, speaks of weights.

    >>> [says_weights([label], Constraints(["Weight-to-Stress"]))
    ...  for label in ("final_weights", "weight-to-stress")]
    [True, False]
    """
    labels = _other_than_names(labels, constraints)
    return bool(framework_named(labels, constraints)) or any(map(_WEIGHTS.search, labels))


def weights_claim(
    named: Iterable[tuple[str, Any]],
    constraints: Constraints,
    framework: CandidateSet | None,
    *,
    signed: bool = False,
) -> GrammarClaim:
    """The claim that these weights fit, under a theory that may not yet be known.

    Some write every weight as a negative number. Such signs are reversed unless ``signed`` says
    that the source is known to reward violations with them.
    """
    weights = by_column(named, constraints, "weights")
    notes: tuple[str, ...] = ()
    if not signed and min(weights, default=0) < 0 >= max(weights):
        weights = tuple(abs(weight) for weight in weights)
        notes = ("No weight is positive, so their signs were reversed.",)
    kind = MaxEnt if framework == "maxent" else HarmonicGrammar
    return GrammarClaim(kind(weights, constraints), unlabelled=not framework, notes=notes)


def in_framework(
    claim: GrammarClaim, problem: Problem, framework: CandidateSet | None
) -> GrammarClaim:
    """The claim with its numbers under the theory that the user, its file or the data imply.

    Weights that name no theory are MaxEnt's if the data vary, and otherwise Harmonic Grammar's.
    """
    grammar, notes = claim.grammar, claim.notes
    if isinstance(grammar, WeightedGrammar):
        if framework == "ot":
            cause = "this has weights, not a ranking, and their order does not say who wins"
            raise InputError(f"{cause}; leave out {option('framework', 'ot')}", file=claim.label)
        if not (framework or claim.unlabelled):
            return claim
        if not framework:
            varies = problem.varying and problem.variation == "refuse"
            framework, other = ("maxent", "hg") if varies else ("hg", "maxent")
            notes += (
                f"Weights that name no theory are taken as those of {THEORIES[framework]}; "
                f"{option('framework', other)} takes them otherwise.",
            )
        numbers, signed = grammar.weights, True
    elif framework in (None, "ot"):
        if not framework:
            _refuse_if_ambiguous(problem, claim)
        return claim
    elif claim.unlabelled and isinstance(grammar, RankingValues):
        numbers, signed = grammar.values, False
    else:
        raise InputError(f"{option('framework', framework)} needs weights", file=claim.label)
    named = zip(grammar.constraints.names, numbers, strict=True)
    made = weights_claim(named, grammar.constraints, framework, signed=signed)
    return replace(made, label=claim.label, notes=notes + made.notes)


def _refuse_if_ambiguous(problem: Problem, claim: GrammarClaim) -> None:
    """Refuse unlabelled numbers that fit the data as ranking values or as weights, but not both.

    ERCs have no violations to weigh, so for them numbers are always ranking values.
    """
    numbers = claim.grammar
    if not (
        claim.unlabelled
        and isinstance(numbers, RankingValues)
        and isinstance(problem.data, Tableaux)
        and not (claim.stochastic and max(numbers.values) >= _LEAST_TOP_VALUE)
    ):
        return
    if problem.varying and problem.variation == "refuse":
        doubt = "the data vary"
    else:
        named = zip(numbers.constraints.names, numbers.values, strict=True)
        as_weights = _gives_winners(
            weights_claim(named, numbers.constraints, "hg").grammar, problem
        )
        if problem.has_hidden_structure:
            as_ranking = _gives_winners(numbers, problem)
        else:
            as_ranking = not numbers.as_ranking().failures(problem.observed)
        if as_weights == as_ranking:
            return
        readings = ["weights", "ranking values"]
        fits, fails = readings if as_weights else reversed(readings)
        doubt = f"they fit the data as {fits} but not as {fails}"
    ot, hg, maxent = (option("framework", each) for each in THEORIES)
    raise InputError(
        f"these numbers do not say what they are, and {doubt}. Say {ot} for ranking values, and "
        f"{hg} or {maxent} for weights",
        file=claim.label,
    )


def _gives_winners(grammar: Grammar, problem: Problem) -> bool:
    table = problem.observed_table
    starts = zip(problem.observations, table.starts.tolist(), strict=False)
    parses = [start + row for each, start in starts for row in each.parses]
    return {*table.group_of[grammar.most_probable(table)]} <= {*table.group_of[parses]}
