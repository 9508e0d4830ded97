"""Exactly uniform rankings, drawn by walking down the counter's memo."""

from math import inf

import numpy as np
from numpy.typing import NDArray

from otsolve.core.ercs import ERCSet
from otsolve.core.errors import InputError
from otsolve.core.limits import checkpoint
from otsolve.core.rcd import is_consistent
from otsolve.counting.presolve import System
from otsolve.counting.searches import Search
from otsolve.logic.reduction import skeletal_basis

_PLACES_PER_CALL = 1 << 16


class UniformSampler:
    """Draws rankings that satisfy an ERC set, each with exactly the same probability.

    Every choice of the next constraint is made in proportion to the exact number of rankings
    that it leaves. ``most_states`` is as in :func:`~otsolve.counting.count_rankings`.

    >>> sampler = UniformSampler(ERCSet(["WLe", "eWL"]))
    >>> sampler.rankings, sampler.draw(2, np.random.default_rng(0)).tolist()
    (1, [[0, 1, 2], [0, 1, 2]])
    """

    def __init__(self, ercs: ERCSet, *, most_states: float = inf) -> None:
        if not is_consistent(ercs):
            raise InputError("no ranking satisfies these ERCs, so there is none to sample")
        plain = System.of(skeletal_basis(ercs))
        system, groups = plain.merged(), plain.copies
        order = system.top_down()
        self._element_of = np.empty(ercs.size, np.int64)
        for element, group in enumerate(order):
            self._element_of[groups[group]] = element
        self._search = Search(system.restricted(order), system.bound())
        self._radix_inverses = self._search.residues.radix_inverses()
        self.rankings = self._search.count(most_states=most_states)

    def draw(self, n: int, rng: np.random.Generator) -> NDArray[np.int64]:
        """``n`` rankings, each a row of column positions from the top."""
        search, size = self._search, len(self._element_of)
        orders, drawn = np.empty((n, size), np.int64), 0
        while drawn < n:
            checkpoint(f"Sampling: {drawn:,} of {n:,} rankings")
            batch = orders[drawn : drawn + 1 + _PLACES_PER_CALL // (size + 1)]
            # Ample for the batch; what the noise does not reach is left for the next.
            words = 2 * (batch.size + size) * (search.residues.lanes + 2)
            drawn += search.draw(
                self._radix_inverses, self._element_of, rng.integers(2**63, size=words), batch
            )
        return orders
