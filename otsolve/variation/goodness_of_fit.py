"""Goodness of fit: χ² and R² between the observed and predicted frequencies of variants."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from math import fsum, inf
from typing import NamedTuple

from otsolve.languages.systems import OTSystem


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
    probability: Fraction
    """Its probability under the grammar."""

    @property
    def expected(self) -> float:
        """The number of tokens that the grammar predicts."""
        return self.tokens * float(self.probability)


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


def observed_counts(system: OTSystem) -> list[float]:
    """For each group of equal candidates, the number of its observed tokens."""
    table, counts = system.table, [0.0] * len(system.input_of)
    for each in system.problem.tableaux.observations:
        counts[table.group_of[table.starts[each.position] + each.winner]] += each.frequency
    return counts


def predictions(system: OTSystem, shares: Sequence[Fraction]) -> tuple[Prediction, ...]:
    """A prediction for each group, from its probability."""
    counts = observed_counts(system)
    tokens = [fsum(counts[g] for g in system.groups_of(i)) for i in range(len(system.inputs))]
    columns = zip(system.mappings, counts, system.input_of, shares, strict=True)
    return tuple(Prediction(*name, count, tokens[i], share) for name, count, i, share in columns)


def goodness_of(predicted: Sequence[Prediction]) -> Goodness | None:
    """The statistics of these predictions, or None if nothing is observed."""
    from scipy.special import chdtrc

    cells = [cell for cell in predicted if cell.tokens and (cell.observed or cell.probability)]
    if not cells:
        return None
    chi_square = fsum(
        (cell.observed - cell.expected) ** 2 / cell.expected if cell.expected else inf
        for cell in cells
    )
    inputs = [list(variants) for _, variants in groupby(cells, lambda cell: cell.input)]
    freedom = sum(bool(cell.probability) for cell in cells) - len(inputs)
    p_value = float(chdtrc(freedom, chi_square)) if freedom else float(chi_square < inf)

    varying = [cell for variants in inputs if len(variants) > 1 for cell in variants]
    rates = [cell.observed / cell.tokens for cell in varying]
    r_squared = None
    if len(set(rates)) > 1:
        mean = fsum(rates) / len(rates)
        residual = fsum((cell.observed / cell.tokens - cell.probability) ** 2 for cell in varying)
        r_squared = 1 - residual / fsum((rate - mean) ** 2 for rate in rates)
    return Goodness(chi_square, freedom, p_value, r_squared)
