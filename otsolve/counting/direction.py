"""Estimate the cost of counting a partial order, to choose between it and its dual.

The dual is the same order upside down. It has as many rankings, but the search may meet far fewer
states in one than in the other.
"""

import numpy as np
from numpy.typing import NDArray

from otsolve.core.bits import to_matrix
from otsolve.counting.presolve import ReducedERCs

_PARTICLES = 1500


def estimated_states(poset: ReducedERCs) -> float:
    """Estimate how many states the search meets from the top, by sequential Monte Carlo.

    A state is a connected set of elements that includes everything below its members. It can lack
    a source only if it also lacks one of that source's children. Each particle builds such a set
    from the top, tossing a coin wherever an element is optional, and doubles its weight at each
    toss. The mean weight then estimates the number of sets (Knuth 1975, "Estimating the efficiency
    of backtrack programs").
    """
    rng = np.random.default_rng(0)
    size = len(poset.densities)
    parents = to_matrix(poset.parents, size)
    is_source, is_sink = to_matrix([poset.sources()], size)[0], np.asarray(~parents.any(axis=0))
    inside = np.repeat(is_source[:, None], _PARTICLES, axis=1)
    weights, placed = np.ones(_PARTICLES), np.zeros(_PARTICLES, np.int64)
    for element in poset.topological_order():
        if is_source[element]:
            continue
        sources = parents[element] & is_source
        forced = inside[parents[element] & ~is_source].any(axis=0)
        # A sink whose parents are all placed is isolated, and so belongs to no state.
        optional = ~forced & (inside[sources].any(axis=0) | ~is_sink[element])
        inside[element] = forced | optional & (rng.random(_PARTICLES) < 0.5)
        inside[sources] &= inside[element]
        weights *= 1 + optional
        for sink in np.flatnonzero(is_sink & parents[:, sources].any(axis=1)):
            weights *= ~inside[sink] | inside[parents[sink]].any(axis=0)
        placed += ~inside[element]
        if not weights.any():
            break
        # Resample equally for each number of placed elements. Particles that have placed many
        # have small weights so far, but the most choices ahead.
        chances = np.divide(
            weights, np.bincount(placed, weights)[placed], where=weights > 0, out=0 * weights
        )
        steps = np.cumsum(chances) * (_PARTICLES / chances.sum())
        chosen = np.searchsorted(steps, np.arange(_PARTICLES) + rng.uniform(0.001, 0.999))
        inside, placed = inside.take(chosen, axis=1), placed[chosen]
        weights = weights[chosen] / chances[chosen] * (chances.sum() / _PARTICLES)
    return float(weights[_is_connected(inside, parents | parents.T)].sum()) / _PARTICLES


def _is_connected(inside: NDArray[np.bool_], adjacent: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each column of ``inside``, whether its elements are connected in ``adjacent``."""
    reached = np.zeros_like(inside)
    reached[inside.argmax(axis=0), np.arange(inside.shape[1])] = True
    known = 0
    while known < (known := int(reached.sum())):
        for element in [*range(len(inside)), *reversed(range(len(inside)))]:
            reached[element] |= inside[element] & reached[adjacent[element]].any(axis=0)
    return (reached == inside).all(axis=0)
