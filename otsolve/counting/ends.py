"""Which end of a partial order to count from: the one with fewer states, as estimated."""

import numpy as np
from numpy.typing import NDArray

from otsolve.core.bits import to_matrix
from otsolve.counting.systems import System

_PARTICLES = 1500


def estimated_states(order: System) -> float:
    """About how many states the search meets from the top, by sequential Monte Carlo.

    A state is a connected set that holds all below each of its members, and that lacks a source
    only if it lacks one of the source's children.
    """
    rng = np.random.default_rng(0)
    size = len(order.weights)
    parents = to_matrix(order.parents, size)
    is_source, is_sink = to_matrix([order.sources()], size)[0], ~parents.any(axis=0)
    inside = np.zeros((size, _PARTICLES), np.bool_)
    weights, total = np.ones(_PARTICLES), 1.0
    for element in order.top_down():
        if is_source[element]:
            continue
        forced = inside[parents[element]].any(axis=0)
        # A sink that waits for nothing has dropped out.
        may_stay = not is_sink[element] or (parents[element] & is_source).any()
        inside[element] = forced | (may_stay & (rng.random(_PARTICLES) < 0.5))
        weights *= np.where(forced | (not may_stay), 1, 2)
        if weights.sum() ** 2 < 0.6 * _PARTICLES * (weights**2).sum():
            total *= weights.mean()
            inside = inside[:, rng.choice(_PARTICLES, _PARTICLES, p=weights / weights.sum())]
            weights = np.ones(_PARTICLES)
    for source in np.flatnonzero(is_source):
        inside[source] = inside[parents[:, source]].all(axis=0)
    # The half particle keeps two ends comparable where none is connected.
    return total * (weights @ _is_connected(inside, parents | parents.T) + 0.5) / _PARTICLES


def _is_connected(inside: NDArray[np.bool_], adjacent: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each column of ``inside``, whether its elements form one piece."""
    reached = np.zeros_like(inside)
    reached[inside.argmax(axis=0), np.arange(inside.shape[1])] = True
    known = 0
    while known < (known := int(reached.sum())):
        for element in [*range(len(inside)), *reversed(range(len(inside)))]:
            reached[element] |= inside[element] & reached[adjacent[element]].any(axis=0)
    return (reached == inside).all(axis=0)
