"""Which end of a partial order to count from: the one with fewer states, as estimated."""

import numpy as np
from numpy.typing import NDArray

from otsolve.core.bits import to_matrix
from otsolve.counting.presolve import System

_PARTICLES = 1500


def estimated_states(order: System) -> float:
    """About how many states the search meets from the top, by sequential Monte Carlo.

    A state is a connected set that holds all below each of its members, and that lacks a source
    only if it lacks one of the source's children.
    """
    rng = np.random.default_rng(0)
    size = len(order.weights)
    parents = to_matrix(order.parents, size)
    is_source, is_sink = to_matrix([order.sources()], size)[0], np.asarray(~parents.any(axis=0))
    inside = np.repeat(is_source[:, None], _PARTICLES, axis=1)
    weights, placed = np.ones(_PARTICLES), np.zeros(_PARTICLES, np.int64)
    for element in order.top_down():
        if is_source[element]:
            continue
        sources = parents[element] & is_source
        forced = inside[parents[element] & ~is_source].any(axis=0)
        # A sink that waits for nothing has dropped out.
        optional = ~forced & (inside[sources].any(axis=0) | ~is_sink[element])
        inside[element] = forced | optional & (rng.random(_PARTICLES) < 0.5)
        inside[sources] &= inside[element]
        weights *= 1 + optional
        for sink in np.flatnonzero(is_sink & parents[:, sources].any(axis=1)):
            weights *= ~inside[sink] | inside[parents[sink]].any(axis=0)
        placed += ~inside[element]
        if not weights.any():
            break
        # Each number of placed elements gets its share of particles, however light it is so far:
        # those that have placed most have the most choices ahead.
        chances = np.divide(
            weights, np.bincount(placed, weights)[placed], where=weights > 0, out=0 * weights
        )
        steps = np.cumsum(chances) * (_PARTICLES / chances.sum())
        chosen = np.searchsorted(steps, np.arange(_PARTICLES) + rng.uniform(0.001, 0.999))
        inside, placed = inside.take(chosen, axis=1), placed[chosen]
        weights = weights[chosen] / chances[chosen] * (chances.sum() / _PARTICLES)
    return float(weights[_is_connected(inside, parents | parents.T)].sum()) / _PARTICLES


def _is_connected(inside: NDArray[np.bool_], adjacent: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each column of ``inside``, whether its elements form one piece."""
    reached = np.zeros_like(inside)
    reached[inside.argmax(axis=0), np.arange(inside.shape[1])] = True
    known = 0
    while known < (known := int(reached.sum())):
        for element in [*range(len(inside)), *reversed(range(len(inside)))]:
            reached[element] |= inside[element] & reached[adjacent[element]].any(axis=0)
    return (reached == inside).all(axis=0)
