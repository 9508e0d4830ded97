"""Make a grammar of a claim's numbers, under the theory that the user, file or data imply."""

import re
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from sys import float_info
from typing import Any, NoReturn

from otsolve.core.constraints import Constraints
from otsolve.core.problems import Problem
from otsolve.core.tableaux import Tableaux
from otsolve.formats.claims.r_names import names_by_r_spelling
from otsolve.grammars import RankingValues
from otsolve.theories.theory import Theory, theories_for, theory_named
from otsolve.utils.errors import InputError
from otsolve.utils.options import option
from otsolve.verification.claims import Claim, GrammarClaim
from otsolve.verification.refinements import lost_by
from otsolve.verification.winner_rates import lost_forms


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{pattern.replace(' ', '[-_ ]?')})(?![a-z])", re.IGNORECASE)


_LACKING = {
    "Noisy Harmonic Grammar": _words("noisy (harmonic grammar|hg)|nhg"),
    "Harmonic Serialism": _words("harmonic serialism|serial (harmonic grammar|hg|maxent)"),
}
_ALSO_CALLED = {"maxent": "maximum entropy"}
# The theories of weights that name none: where each input has one winner, and where data vary.
_CATEGORICAL, _VARIABLE = "hg", "maxent"
_WEIGHTS = _words("weights?|^wt?s?$")
_LEAST_TOP_VALUE = 50  # A GLA's ranking values start at 100, and its weights at 0.


def refuse_theory(name: str) -> NoReturn:
    """Raise the error for a theory that otsolve cannot evaluate."""
    *others, last = (theory.title for theory in theories_for("grammar"))
    raise InputError(f"otsolve has {', '.join(others)} and {last}, but not {name}")


def chosen_theory(framework: str | None) -> Theory | None:
    """The theory that the option ``framework`` names, if it is set."""
    if framework is None:
        return None
    _refuse_lacking(str(framework))
    return theory_named(framework, "grammar")


def _refuse_lacking(text: str) -> None:
    for title, pattern in _LACKING.items():
        if pattern.search(text) and all(each.title != title for each in theories_for("grammar")):
            refuse_theory(title)


def _theories_of_weights() -> list[type[Theory]]:
    return [theory for theory in theories_for("grammar") if theory.numbers == "weights"]


def _other_than_names(labels: Iterable[str], constraints: Constraints) -> list[str]:
    names = {name.casefold() for c in constraints for name in (c.name, c.abbreviation)}
    return [label for label in labels if label.casefold() not in names]


def framework_named(labels: Iterable[str], constraints: Constraints) -> str | None:
    """The theory of weights that some label names. One that otsolve lacks is refused.

    >>> framework_named(["MaxEnt Harmonic Grammar"], Constraints(["Max"]))
    'maxent'
    """
    text = "\n".join(_other_than_names(labels, constraints))
    _refuse_lacking(text)
    named = []
    for theory in _theories_of_weights():
        spellings = theory.name, theory.title, _ALSO_CALLED.get(theory.name, theory.name)
        if _words("|".join(map(re.escape, spellings)).replace("\\ ", " ")).search(text):
            named.append(theory.name)
    # Other theories are often called kinds of Harmonic Grammar.
    return min(named, key=lambda name: name == _CATEGORICAL, default=None)


def says_weights(labels: Iterable[str], constraints: Constraints) -> bool:
    """Whether some label, other than a constraint's name, speaks of weights.

    >>> [says_weights([label], Constraints(["Weight-to-Stress"]))
    ...  for label in ("final_weights", "weight-to-stress")]
    [True, False]
    """
    labels = _other_than_names(labels, constraints)
    return bool(framework_named(labels, constraints)) or any(map(_WEIGHTS.search, labels))


def _by_column(
    named: Iterable[tuple[str, Any]], constraints: Constraints, what: str
) -> tuple[Any, ...]:
    """Named numbers in column order. Every constraint needs exactly one of ``what`` they are."""
    numbers: dict[int, Any] = {}
    from_r = names_by_r_spelling(constraints)
    for name, number in named:
        if (position := constraints.position(from_r.get(str(name), str(name)))) in numbers:
            raise InputError(f"{name!r} has two {what}")
        if not abs(number) <= float_info.max:
            cause = number if isinstance(number, float) else "too large"
            raise InputError(f"the number for {name!r} is {cause}")
        numbers[position] = number if isinstance(number, Fraction) else float(number)
    if missing := [name for c, name in enumerate(constraints.names) if c not in numbers]:
        raise InputError(f"the list of {what} leaves out {', '.join(map(repr, missing))}")
    return tuple(numbers[c] for c in range(len(constraints)))


def values_claim(
    named: Iterable[tuple[str, float]], constraints: Constraints, noise: float = 0, **fields: Any
) -> GrammarClaim:
    """The claim that these ranking values fit. ``fields`` are those of the claim."""
    what = "numbers" if fields.get("unlabelled") else "ranking values"
    values = tuple(map(float, _by_column(named, constraints, what)))
    return GrammarClaim(RankingValues(values, constraints, noise), **fields)


def weights_claim(
    named: Iterable[tuple[str, Any]],
    constraints: Constraints,
    framework: str | None,
    *,
    signed: bool = False,
) -> GrammarClaim:
    """The claim that these weights fit, under a theory that may not yet be known.

    Some write every weight as a negative number. Such signs are reversed unless ``signed`` says
    that the source is known to reward violations with them.
    """
    weights = _by_column(named, constraints, "weights")
    notes: tuple[str, ...] = ()
    if not signed and min(weights, default=0) < 0 >= max(weights):
        weights = tuple(abs(weight) for weight in weights)
        notes = ("No weight is positive, so their signs were reversed.",)
    theory = theory_named(framework or _CATEGORICAL, "grammar")
    grammar = theory.grammar(weights, constraints)
    return GrammarClaim(grammar, weights, theory.name, unlabelled=not framework, notes=notes)


def under_theory(claim: Claim, problem: Problem, theory: Theory | None) -> Claim:
    """The claim with its numbers under this theory, or else the one that it or the data imply."""
    if theory and theory.numbers == "weights":
        return _as_weights(claim, theory.name)
    if not isinstance(claim, GrammarClaim):
        return claim
    if claim.weights is None:
        if not theory:
            _refuse_if_ambiguous(problem, claim)
        elif (values := claim.grammar.as_values()) is not None and not claim.grammar.noise:
            return replace(claim, grammar=theory.grammar(values, problem.constraints))
        return claim
    if theory:
        cause = "this has weights, not a ranking, and their order does not say who wins"
        raise InputError(f"{cause}; leave out {option('framework', theory.name)}", file=claim.label)
    if not claim.unlabelled:
        return claim
    taken, other = (_VARIABLE, _CATEGORICAL) if problem.varies else (_CATEGORICAL, _VARIABLE)
    note = (
        f"Weights that name no theory are taken as those of {theory_named(taken, 'grammar').title}"
        f"; {option('framework', other)} takes them otherwise."
    )
    return _as_weights(replace(claim, notes=(*claim.notes, note)), taken)


def _as_weights(claim: Claim, framework: str) -> GrammarClaim:
    """The claim with its weights, or its unlabelled numbers, as the weights of this theory."""
    if not (isinstance(claim, GrammarClaim) and (claim.weights or claim.unlabelled)):
        raise InputError(f"{option('framework', framework)} needs weights", file=claim.label)
    constraints = claim.grammar.constraints
    named = zip(constraints.names, claim.weights or claim.grammar.as_values() or (), strict=True)
    made = weights_claim(named, constraints, framework, signed=bool(claim.weights))
    return replace(made, label=claim.label, notes=claim.notes + made.notes)


def _refuse_if_ambiguous(problem: Problem, claim: GrammarClaim) -> None:
    """Refuse unlabelled numbers that fit the data as ranking values or as weights, but not both.

    ERCs have no violations to weigh, so for them numbers are always ranking values.
    """
    values, ranking = claim.grammar.as_values(), claim.grammar.as_ranking()
    if not (claim.unlabelled and values and ranking and isinstance(problem.data, Tableaux)):
        return
    if claim.stochastic and max(values) >= _LEAST_TOP_VALUE:
        return
    doubt = "the data vary"
    if not problem.varies:
        as_weights = not lost_forms(problem, _as_weights(claim, _CATEGORICAL).grammar)
        as_ranking = not lost_by(ranking, problem)[1]
        if as_weights == as_ranking:
            return
        readings = ["weights", "ranking values"]
        fits, fails = readings if as_weights else reversed(readings)
        doubt = f"they fit the data as {fits} but not as {fails}"
    weighted = " or ".join(option("framework", each.name) for each in _theories_of_weights())
    raise InputError(
        f"these numbers do not say what they are, and {doubt}. Say {option('framework', 'ot')} "
        f"for ranking values, and {weighted} for weights",
        file=claim.label,
    )
