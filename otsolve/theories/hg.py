"""Harmonic Grammar: the candidate with the least weighted sum of violations wins."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal

from otsolve.answers.remarks import with_remarks
from otsolve.answers.results import Result
from otsolve.core.constraints import Constraints
from otsolve.core.problems import Problem
from otsolve.core.rcd import is_consistent
from otsolve.grammars import HarmonicGrammar
from otsolve.languages.weighted_typologies import HarmonicTypology, WeightedWinners
from otsolve.restrictive.inventories import has_rich_base
from otsolve.theories.theory import Theory
from otsolve.utils.displayed import dataframe
from otsolve.utils.errors import Stop
from otsolve.utils.records import Forwarded
from otsolve.weights.least_weights import WeightConflict, least_weights

_STEPS_TO_COUNT = 20
_GIVEN = "A given A >> B is taken to mean that A outweighs B by at least 1."
_LEAD = "The lead of 1 is over the other contenders. Other candidates lose too, perhaps by less."
_NOT_RESTRICTIVE = (
    "Inputs with no winner play no part: these are the least weights that give the winners, and "
    "not those that admit the fewest forms."
)


@dataclass(frozen=True, kw_only=True)
class HarmonicSolution(Result):
    """The answer of :func:`~otsolve.solve` under Harmonic Grammar.

    If no weights fit, ``conflict`` holds pairs that show it, though any fewer would not.
    """

    view = "harmonic"
    json_fields = "framework status in_ot exact_weights multipliers"
    framework = "hg"

    grammar: HarmonicGrammar | None = None
    """The least weights."""
    proof: WeightConflict | None = None
    """If there are none, the differences and multipliers of the pairs in ``conflict``."""
    in_ot: bool = False
    """Whether some ranking fits the data."""

    @property
    def status(self) -> Literal["optimal", "inconsistent"]:
        """Whether the weights are proved least, or do not exist."""
        return "optimal" if self.grammar else "inconsistent"

    @property
    def weights(self) -> dict[str, Fraction] | None:
        """Each constraint's weight, exactly. The JSON has them as decimals."""
        if not self.grammar:
            return None
        names, weights = self.grammar.constraints.names, self.grammar.weights
        return dict(zip(names, map(Fraction, weights), strict=True))

    exact_weights = weights

    @property
    def total(self) -> Fraction | None:
        """The sum of the weights."""
        return sum(self.weights.values(), Fraction()) if self.weights is not None else None

    multipliers = Forwarded[Sequence[Any] | None]("proof.multipliers")
    """How many times each pair of ``conflict`` counts in the proof."""

    def to_dataframe(self) -> Any:
        """A pandas table of each constraint's weight; empty if no weights fit."""
        weights = self.grammar.by_name() if self.grammar else {}
        return dataframe(weights.items(), ["constraint", "weight"])

    def to_json(self) -> dict[str, Any]:
        weights, total = self.grammar and self.grammar.by_name(), self.total
        return super().to_json() | {
            "weights": weights,
            "total": total if total is None else float(total),
        }


class HarmonicGrammarTheory(Theory):
    """Harmonic Grammar (Legendre, Miyata and Smolensky 1990; Pater 2009)."""

    name, title, needs = "hg", "Harmonic Grammar", "hg"

    def grammar(self, numbers: Sequence[Any], constraints: Constraints) -> HarmonicGrammar:
        return HarmonicGrammar(numbers, constraints)

    def solve(self, problem: Problem, *, check: bool = False) -> HarmonicSolution:
        """The least weights that give the winners. They are always checked exactly."""
        found = least_weights(problem)
        notes = [_GIVEN] * bool(problem.given)
        if isinstance(found, WeightConflict):
            solution = HarmonicSolution(proof=found, conflict=found.pairs)
        else:
            solution = HarmonicSolution(grammar=found, in_ot=is_consistent(problem.ercs))
            notes += [_LEAD] * bool(problem.tableaux.pruned_to)
            notes += [_NOT_RESTRICTIVE] * has_rich_base(problem)
        return with_remarks(solution._noting(*notes), problem)

    def languages(self, problem: Problem) -> Iterator[WeightedWinners]:
        from otsolve.weights.harmonic_typology import harmonic_languages  # It imports Numba.

        for groups, least, in_ot in harmonic_languages(problem.tableaux.table, problem.given):
            yield WeightedWinners(groups, least[:-1], least[-1], in_ot)

    def _completed(self, result: HarmonicTypology, problem: Problem) -> HarmonicTypology:
        """The listing, with any of OT's languages that it missed added to its counts."""
        from otsolve.languages.sizes.language_counts import count_languages  # It imports Numba.

        if not (result.exact or result.stopped):
            size, stopped = count_languages(problem, _STEPS_TO_COUNT)
            missed = max(size - result.ot_count, 0)
            result = replace(
                result,
                count=result.count + missed,
                ot_count=result.ot_count + missed,
                ot_exact=not stopped,
                stopped=None if stopped is Stop.GAVE_UP else stopped,
            )
        elif result.exact and not result.count:  # The given rankings contradict each other.
            unobserved = replace(problem, data=replace(problem.tableaux, tableaux=()))
            result = replace(result, conflict=self.solve(unobserved).conflict)
        return result._noting(*[_GIVEN] * bool(problem.given))
