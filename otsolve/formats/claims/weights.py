"""Refuse weights, which would give a wrong verdict if they were read as an order."""

import re
from collections.abc import Iterable
from typing import NoReturn, cast

import numpy as np

from otsolve.core.constraints import Constraints
from otsolve.core.errors import InputError
from otsolve.core.problems import Problem
from otsolve.core.tableaux import Tableaux
from otsolve.formats.claims.kinds import GrammarClaim
from otsolve.grammars import RankingValues

_SAYS_WEIGHTS = re.compile(
    r"(?<![a-z])(weights?|maxent|maximum entropy|harmonic grammar|n?hg)(?![a-z])|^wt?s?$",
    re.IGNORECASE,
)


def refuse_weights(what: str) -> NoReturn:
    """Raise the error for a claim that holds weights. ``what`` names the claim's kind."""
    raise InputError(
        f"{what} has weights, not a ranking. Weights add up, so their order does not say who "
        "wins, and otsolve cannot judge Harmonic Grammar or MaxEnt"
    )


def says_weights(labels: Iterable[str], constraints: Constraints) -> bool:
    """Whether some label, other than a constraint's name, speaks of weights.

    >>> [says_weights([label], Constraints(["Weight-to-Stress"]))
    ...  for label in ("final_weights", "weight-to-stress")]
    [True, False]
    """
    names = {name.casefold() for c in constraints for name in (c.name, c.abbreviation)}
    return any(_SAYS_WEIGHTS.search(text) and text.casefold() not in names for text in labels)


def refuse_if_ambiguous(problem: Problem, claim: GrammarClaim, remedy: str = "") -> None:
    """Refuse unlabelled numbers that fit the data as ranking values or as weights, but not both.

    ERCs have no violations to weigh, so for them numbers are always ranking values.
    ``remedy`` names an option that says so too, if the command has one.
    """
    if not (claim.unlabelled and isinstance(problem.data, Tableaux)):
        return
    numbers = cast(RankingValues, claim.grammar)
    weights = np.array(numbers.values, float)
    if (weights <= 0).all():  # Some write weights as negative numbers.
        weights = -weights
    as_weights = True
    for each in problem.observations:
        margins = each.tableau.violations - each.tableau.violations[each.winner]
        as_weights &= bool((margins[margins.any(axis=1)] @ weights > 1e-9).all())
    if as_weights == bool(numbers.as_ranking().failures(problem.observed)):
        readings = ["weights", "ranking values"]
        fits, fails = readings if as_weights else reversed(readings)
        raise InputError(
            f"these numbers do not say what they are, and they fit the data as {fits} but not as "
            f"{fails}. If they are ranking values, head them 'ranking value'"
            f"{remedy and ' or say '}{remedy}; otsolve cannot judge weights",
            file=claim.label,
        )
