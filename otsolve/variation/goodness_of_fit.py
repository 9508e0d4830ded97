"""Goodness of fit: a grammar's predictions for some tableaux, beside the observed frequencies."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from math import erfc, exp, fsum, inf, lgamma, log, sqrt
from typing import Any, NamedTuple, Self

import numpy as np

from otsolve.core.tableaux import Tableau, Tableaux
from otsolve.grammars import Grammar
from otsolve.utils.displayed import dataframe
from otsolve.utils.messages import distinct
from otsolve.utils.numerals import printable
from otsolve.utils.records import Record
from otsolve.weights.likelihood import Frequencies


class Prediction(NamedTuple):
    """The observed and predicted frequency of one variant."""

    input: str
    """The name of its input."""
    output: str
    """Its label."""
    observed: float
    """The number of its tokens."""
    tokens: float
    """The number of tokens of all the variants of its input."""
    probability: Fraction | float
    """Its probability under the grammar, which is exact for a sampling grammar."""

    @property
    def expected(self) -> float:
        """The number of tokens that the grammar predicts."""
        return self.tokens * float(self.probability)

    @property
    def exact_probability(self) -> Fraction | None:
        """Its probability, if that is exact."""
        return self.probability if isinstance(self.probability, Fraction) else None

    def to_json(self) -> dict[str, Any]:
        names = "input", "output", "probability", "exact_probability", "observed", "expected"
        found = {name: getattr(self, name) for name in names}
        return found | {"probability": float(self.probability)}


@dataclass(frozen=True)
class Goodness:
    """Statistics of how well predicted frequencies match observed ones."""

    chi_square: float
    """Pearson's, over all variants. Infinite if one that is observed has no chance."""
    degrees_of_freedom: int
    """For each observed input, one less than its variants that have some chance."""
    p_value: float
    """The chance of so large a χ², with no allowance for the grammar's having been fitted."""
    r_squared: float | None
    """The share of the variance in the observed rates that is explained; None if they have none.

    Inputs with one variant, both observed and predicted, are left out.
    """


@dataclass(frozen=True, eq=False)
class Evaluation(Record):
    """What a grammar predicts for some tableaux, and how well that matches their frequencies."""

    json_fields = "predicted log_likelihood mean_error"

    tableaux: Tableaux = field(repr=False)
    frequencies: Frequencies = field(repr=False)
    probabilities: Sequence[Any] = field(repr=False)
    """For each candidate, its probability."""
    log_likelihood: float | None
    """The natural log of the chance of the observed tokens, or None if there are none."""

    @classmethod
    def of(
        cls, grammar: Grammar, tableaux: Tableaux, probabilities: Sequence[Any] | None = None
    ) -> Self:
        """Evaluate a grammar. Pass its ``probabilities`` for the tableaux if they are known."""
        frequencies = Frequencies.of(tableaux)
        if probabilities is None:
            probabilities = grammar.probabilities(tableaux.table)
        heard = frequencies.counts.any()
        likelihood = frequencies.log_likelihood(grammar, probabilities) if heard else None
        return cls(tableaux, frequencies, probabilities, likelihood)

    @cached_property
    def _shares(self) -> Any:
        return self.frequencies.by_outcome(self.probabilities)

    @cached_property
    def mean_error(self) -> float | None:
        """The mean distance between an outcome's observed rate and its probability."""
        return self.frequencies.mean_error(self.probabilities)

    def __iter__(self) -> Iterator[Prediction]:
        """Yield a prediction for each variant, input by input."""
        variants, hidden = self.frequencies, len(self.frequencies.hidden_inputs) > 0
        counts, shares = variants.counts.tolist(), self._shares.tolist()
        if shares and isinstance(shares[0], Fraction):
            shares = list(map(printable, shares))
        outcomes = iter(variants.outcome_of.tolist())
        inputs = distinct([tableau.input for tableau in self.tableaux])
        for tableau, input, tokens in zip(
            self.tableaux, inputs, variants.tokens.tolist(), strict=True
        ):
            rows: dict[int, list[int]] = {}
            for row in range(len(tableau.overt)):
                rows.setdefault(next(outcomes), []).append(row)
            outputs = _names(tableau, list(rows.values()), hidden)
            for outcome, output in zip(rows, outputs, strict=True):
                yield Prediction(input, output, counts[outcome], tokens, shares[outcome])

    @cached_property
    def predicted(self) -> tuple[Prediction, ...]:
        """The observed and predicted frequency of each variant."""
        return tuple(self)

    @cached_property
    def goodness(self) -> Goodness | None:
        """χ² and R², or None if nothing is observed."""
        variants = self.frequencies
        tokens, possible = variants.tokens[variants.input_of], self._shares > 0
        used = (tokens > 0) & (possible | (variants.counts > 0))
        if not used.any():
            return None
        observed, tokens, inputs = variants.counts[used], tokens[used], variants.input_of[used]
        shares = self._shares[used].astype(float)
        expected = tokens * shares
        with np.errstate(divide="ignore", over="ignore"):
            terms = (observed - expected) ** 2 / np.where(observed == expected, 1, expected)
            chi_square = float(terms.sum())
        sizes = np.bincount(inputs)
        freedom = int(possible[used].sum() - np.count_nonzero(sizes))

        varying, r_squared = sizes[inputs] > 1, None
        rates = (observed / tokens)[varying]
        if len(rates) and np.ptp(rates):
            residual = ((rates - shares[varying]) ** 2).sum()
            r_squared = float(1 - residual / ((rates - rates.mean()) ** 2).sum())
        return Goodness(chi_square, freedom, chi_square_tail(chi_square, freedom), r_squared)

    def to_dataframe(self) -> Any:
        """A pandas table of :attr:`predicted`, with the expected number of tokens."""
        return prediction_table(self.predicted)


def _names(tableau: Tableau, outcomes: list[list[int]], hidden: bool) -> Sequence[str]:
    """A name for each outcome, given as its rows: its form, or if need be its parses' labels."""
    sizes = Counter(tableau.overt)
    return distinct(
        [
            tableau.overt[rows[0]]
            if len(rows) == sizes[tableau.overt[rows[0]]] and (hidden or rows[1:])
            else " or ".join(sorted({tableau.candidates[row] for row in rows}))
            for rows in outcomes
        ]
    )


def prediction_table(predicted: Sequence[Prediction]) -> Any:
    """A pandas table of predictions, with the expected number of tokens."""
    rows = [(*cell, cell.expected) for cell in predicted]
    return dataframe(rows, [*Prediction._fields, "expected"]).astype({"probability": float})


def chi_square_tail(statistic: float, freedom: int) -> float:
    """The chance that χ² with so many degrees of freedom is at least this large.

    For whole degrees it is a finite sum, which spares the import of SciPy.

    >>> round(chi_square_tail(3.841, 1), 3), round(chi_square_tail(9.488, 4), 3)
    (0.05, 0.05)
    """
    if not (freedom and 0 < (half := statistic / 2) < inf):
        return float(statistic < inf)
    powers = (freedom / 2 - step for step in range(1, freedom // 2 + 1))
    terms = fsum(exp(power * log(half) - half - lgamma(power + 1)) for power in powers)
    return min(terms + freedom % 2 * erfc(sqrt(half)), 1.0)
