"""Observed against predicted frequencies."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from math import fsum, inf
from typing import NamedTuple

from otsolve.languages.systems import System


class Prediction(NamedTuple):
    """One variant: its ``observed`` tokens among the ``tokens`` of its input, and its chance."""

    input: str
    output: str
    observed: float
    tokens: float
    probability: Fraction

    @property
    def expected(self) -> float:
        return self.tokens * float(self.probability)


@dataclass(frozen=True)
class Goodness:
    chi_square: float
    """Pearson's, over all variants. Infinite if one that is observed has no chance."""
    degrees_of_freedom: int
    """For each observed input, one less than its variants that have some chance."""
    p_value: float
    r_squared: float | None
    """The share of the variance in the observed rates that is explained; None if they have none.

    Inputs with one variant, both observed and predicted, are left out.
    """


def observed_counts(system: System) -> list[float]:
    return [
        fsum(system.tableaux[tableau].frequencies[row] for row in rows)
        for tableau, rows in system.outcomes
    ]


def predictions(system: System, shares: Sequence[Fraction]) -> tuple[Prediction, ...]:
    tokens = [fsum(tableau.frequencies) for tableau in system.tableaux]
    return tuple(
        Prediction(*mapping, observed, tokens[outcome.tableau], share)
        for mapping, outcome, observed, share in zip(
            system.mappings, system.outcomes, observed_counts(system), shares, strict=True
        )
    )


def goodness_of(predicted: Sequence[Prediction]) -> Goodness | None:
    """None if nothing is observed."""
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
