"""Classical Optimality Theory: one ranking of the constraints, under strict domination."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from otsolve.core.constraints import Constraints
from otsolve.core.problems import Problem
from otsolve.grammars import RankingValues
from otsolve.languages.typology_problem import By, EntryWriter, TypologyProblem
from otsolve.restrictive.objectives import Objective
from otsolve.restrictive.optima import Method
from otsolve.restrictive.solutions import Solution, most_restrictive
from otsolve.runtime.limits import limits
from otsolve.theories.theory import Theory, ask, theory_named
from otsolve.utils.errors import InputError, Stopped
from otsolve.utils.options import AtLeastOne, option, refuse_options

if TYPE_CHECKING:
    from otsolve.languages.attestation import Attestation
    from otsolve.languages.typologies import Typology

_SECONDS_FOR_A_REMARK = 2.0


class OptimalityTheory(Theory):
    """Optimality Theory (Prince and Smolensky 1993)."""

    name, title, needs, numbers = "ot", "OT", "ot", "ranking values"

    def grammar(self, numbers: Sequence[Any], constraints: Constraints) -> RankingValues:
        return RankingValues(tuple(map(float, numbers)), constraints)

    def solve(
        self,
        problem: Problem,
        *,
        objective: Objective | None = None,
        all: bool = False,
        method: Method = "auto",
        check: bool = False,
        seed: int | None = None,
    ) -> Solution:
        """The most restrictive ranking. If none fits, also whether weights would."""
        solution = most_restrictive(problem, objective, all, method, check, seed)
        if solution.refuted:
            with suppress(InputError, Stopped), limits(working_limit=_SECONDS_FOR_A_REMARK):
                weighted = ask(theory_named("hg", "solve"), "solve", problem, {})
                return replace(solution, weights_fit=not weighted.refuted)
        return solution

    def typology(
        self,
        problem: Problem,
        *,
        by: By = "language",
        count_only: bool = False,
        top: AtLeastOne | None = None,
        exhaustive: bool = False,
        language: AtLeastOne | None = None,
        support: bool = False,
        output: EntryWriter | None = None,
        plot: "Callable[[Typology], Typology] | None" = None,
        attested: "Callable[[TypologyProblem, By], Attestation] | None" = None,
        copies: Mapping[str, int] | None = None,
        fit_copies: int | None = None,
        formulas: bool = False,
        seed: int | None = None,
    ) -> "Typology":
        """The languages of rankings with their volumes, as :func:`otsolve.typology` describes."""
        from otsolve.languages import attestation, typologies  # These import Numba.

        if count_only and (language or support):
            raise InputError(
                f"{option('count_only', True)} finds no languages to show or tell apart"
            )
        if count_only and (output or plot or attested or copies or fit_copies or formulas):
            raise InputError(
                f"{option('count_only', True)} finds no volumes to write, plot or compare"
            )
        if copies and fit_copies:
            raise InputError(f"give {option('copies')} or {option('fit_copies')}, not both")
        if by == "inventory":
            reason = "is for languages, not inventories"
            refuse_options(reason, formulas=formulas, language=language, support=support)

        result = typologies.begin(problem, by, count_only)
        if result.refuted or count_only:
            return result
        system = result.system
        counts = attested(system, by) if attested else attestation.own_frequencies(system)
        if fit_copies is not None:
            result = typologies.with_fitted_copies(result, counts, fit_copies, seed)
        elif copies:
            result = typologies.with_copies(result, copies)
        if result.stopped:
            return result
        kept = max(top or typologies.LARGEST, language) if language else top
        result = replace(result, shown=top)
        result = typologies.with_entries(result, kept, exhaustive, counts, output, formulas)
        if language:
            result = typologies.with_language(result, language)
        if support and not result.stopped:
            result = typologies.with_support(result)
        can_plot = result.listed and (result.number or not language)
        return plot(result) if plot and can_plot else result
