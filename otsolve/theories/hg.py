"""Harmonic Grammar: the candidate with the least weighted sum of violations wins."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from otsolve.answers.remarks import with_remarks
from otsolve.answers.results import Result
from otsolve.core.constraints import Constraints
from otsolve.core.problems import Problem
from otsolve.core.rcd import is_consistent
from otsolve.grammars import HarmonicGrammar
from otsolve.restrictive.inventories import has_rich_base
from otsolve.theories.theory import Theory
from otsolve.utils.displayed import dataframe
from otsolve.weights.least_weights import WeightConflict, least_weights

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

    grammar: HarmonicGrammar | None
    """The least weights."""
    proof: WeightConflict | None
    """If there are none, the differences and multipliers of the pairs in ``conflict``."""
    in_ot: bool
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

    @property
    def multipliers(self) -> Sequence[Any] | None:
        """How many times each pair of ``conflict`` counts in the proof."""
        return self.proof.multipliers if self.proof else None

    def to_dataframe(self) -> Any:
        """A pandas table of each constraint's weight; empty if no weights fit."""
        weights = self.grammar.by_name() if self.grammar else {}
        return dataframe(weights.items(), ["constraint", "weight"])

    def _json_fields(self) -> dict[str, Any]:
        total = self.total and float(self.total)
        return {"weights": self.grammar and self.grammar.by_name(), "total": total}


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
            solution = HarmonicSolution(
                grammar=None, proof=found, conflict=found.pairs, in_ot=False
            )
        else:
            solution = HarmonicSolution(
                grammar=found, proof=None, in_ot=is_consistent(problem.ercs)
            )
            notes += [_LEAD] * bool(problem.tableaux.pruned_to)
            notes += [_NOT_RESTRICTIVE] * has_rich_base(problem)
        return with_remarks(solution._noting(*notes), problem)
