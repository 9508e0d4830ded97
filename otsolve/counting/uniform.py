"""Draw exactly uniform rankings, using the counts in the counter's memo."""

from math import inf

import numpy as np

from otsolve.core.ercs import ERCSet
from otsolve.core.rcd import is_consistent
from otsolve.counting.memo_search import MemoSearch
from otsolve.counting.simplification import ReducedERCs
from otsolve.logic.bases import skeletal_basis
from otsolve.runtime.limits import checkpoint
from otsolve.utils.arrays import Integers
from otsolve.utils.errors import InputError
from otsolve.utils.numerals import printable

_PLACES_PER_CALL = 1 << 16


class UniformSampler:
    """Draws rankings that satisfy an ERC set, each with exactly the same probability.

    Each next constraint is chosen in proportion to the exact number of ways to finish the ranking.

    Parameters
    ----------
    ercs : ERCSet
    most_states : float, optional
        As in :func:`~otsolve.counting.count_rankings`.

    Attributes
    ----------
    rankings : int
        The number of rankings that satisfy the rows.

    Raises
    ------
    InputError
        If there are none.

    Examples
    --------
    >>> sampler = UniformSampler(ERCSet(["WLe", "eWL"]))
    >>> sampler.rankings, sampler.draw(2, np.random.default_rng(0)).tolist()
    (1, [[0, 1, 2], [0, 1, 2]])
    """

    def __init__(self, ercs: ERCSet, *, most_states: float = inf) -> None:
        if not is_consistent(ercs):
            raise InputError("no ranking satisfies these ERCs, so there is none to sample")
        unmerged = ReducedERCs.of(skeletal_basis(ercs))
        reduced, groups = unmerged.merged(), unmerged.copies
        order = reduced.topological_order()
        self._element_of = np.empty(ercs.size, np.int64)
        for element, group in enumerate(order):
            self._element_of[groups[group]] = element
        self._search = MemoSearch(reduced.restricted(order), reduced.bound())
        self.rankings = printable(self._search.count(most_states=most_states))

    def draw(self, n: int, rng: np.random.Generator) -> Integers:
        """Return ``n`` rankings, each a row of column positions from the top."""
        search, size = self._search, len(self._element_of)
        orders, drawn = np.empty((n, size), np.int64), 0
        while drawn < n:
            checkpoint(f"Sampling: {drawn:,} of {n:,} rankings")
            batch = orders[drawn : drawn + 1 + _PLACES_PER_CALL // (size + 1)]
            # If these random words run out, the rest of the batch is drawn in the next round.
            words = 2 * (batch.size + size) * (search.residues.lanes + 2)
            drawn += search.draw(self._element_of, rng.integers(2**63, size=words), batch)
        return orders
