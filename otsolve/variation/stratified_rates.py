"""The rates at which strata give each variant, without counting rankings.

Among any constraints, those in the highest stratum are equally likely to rank first. So a rate is
a volume recursion over the variant's own ERCs, with weight 1 on those constraints and 0 on others.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import factorial, prod

import numpy as np
from numpy.typing import NDArray

from otsolve.core.ercs import ERC, ERCSet
from otsolve.logic.volume_recursion import VolumeRecursion
from otsolve.runtime.limits import checkpoint
from otsolve.utils.bits import mask_of
from otsolve.variation.counted_rates import Grammars


class StratifiedRates:
    """As :class:`.CountedRates`, for strata and variants that can win.

    A constraint's height is its number of Ls, since its row marks all that it dominates.
    """

    fewest_at_once = 256
    """Below this batch size, the overhead of each NumPy call outweighs its work."""

    def __init__(self, conditions: Iterable[Iterable[ERC]], given: ERCSet) -> None:
        self._recursions = [VolumeRecursion.of_ercs(given + rows) for rows in [(), *conditions]]
        marks = sum(len(marked) for r in self._recursions for marked, _ in r.steps)
        self.microseconds = 1 + given.size / 10 + marks / 100

    def rates(self, grammars: Grammars) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The log of each grammar's number of rankings, and their shares by variant."""
        heights = np.ascontiguousarray(np.bitwise_count(grammars[:, :, 1]).T, np.int16)

        def topmost(marked: list[int]) -> NDArray[np.bool_]:
            own = heights[marked]
            return own == own.max(axis=0)

        volumes = np.empty((len(self._recursions), len(grammars)))
        for volume, recursion in zip(volumes, self._recursions, strict=True):
            checkpoint()
            volume[:] = recursion.volume(topmost)
        # The nth member of a stratum multiplies the refinements by n.
        places = [(heights[: c + 1] == own).sum(axis=0) for c, own in enumerate(heights)]
        with np.errstate(divide="ignore"):
            sizes = np.log([volumes[0], *places]).sum(axis=0)
        return sizes, (volumes[1:] / np.where(volumes[0] > 0, volumes[0], 1)).T

    def counts(self, levels: Sequence[int]) -> list[int]:
        """The number of rankings of these strata, and then the number that give each variant."""

        def topmost(marked: list[int]) -> list[Fraction]:
            top = next(level for level in levels if level & mask_of(marked))
            return [Fraction(top >> constraint & 1) for constraint in marked]

        refinements = prod(factorial(level.bit_count()) for level in levels)
        return [int(refinements * recursion.volume(topmost)) for recursion in self._recursions]
