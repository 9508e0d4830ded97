"""Estimate how many states a count would visit, to choose its method and its direction.

A row is *live* until one of its Ws is placed, and a state is the elements of the live rows. Each
*particle* builds a state by deciding, row after row, whether the row is live. It tosses a coin and
doubles its weight wherever both answers are possible, so the mean weight estimates the number of
states (Knuth 1975, "Estimating the efficiency of backtrack programs").

A set of particles is the bits of an int, so one operation serves them all.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from otsolve.counting.simplification import ReducedERCs
from otsolve.runtime.limits import checkpoint
from otsolve.utils.arrays import Floats
from otsolve.utils.bits import from_matrix, mask_of, members, to_matrix, transpose, union

_PARTICLES = 1024
_EVERY_PARTICLE = (1 << _PARTICLES) - 1
_ROWS_BETWEEN_RESAMPLING = 3
_HIGHEST_WEIGHT = 1e100
"""Far more states than can be counted, and far from overflowing a float."""

_Implication = tuple[list[int], list[int]]
"""While all of the first elements are unplaced, so are the second."""


class StateCounts(NamedTuple):
    """The estimated number of states, and of those whose live rows are connected."""

    total: float
    connected: float


def estimated_states(reduced: ReducedERCs, sources: int = 0) -> StateCounts:
    """Estimate the states of a search that does not branch on ``sources``.

    The elements should be numbered in topological order.

    >>> from otsolve import ERCSet
    >>> round(estimated_states(ReducedERCs.of(ERCSet(["WeL", "eWL"]))).total)
    4
    """
    rng, size = np.random.default_rng(0), len(reduced.densities)
    rows = [(list(members(w)), list(members(l))) for w, l in sorted(reduced.rows)]
    # A source is placed only along with an element that waits for it.
    rules = rows + [
        (list(members(union(l for w, l in reduced.rows if w >> source & 1))), [source])
        for source in members(sources)
    ]
    triggers = transpose([mask_of(premises) for premises, _ in rules], size)
    last_wins = np.array([(rules_of % (1 << len(rows))).bit_length() - 1 for rules_of in triggers])
    unplaced, weights = [0] * size, np.ones(_PARTICLES)
    for row, (ws, _) in enumerate(rows):
        undecided = _EVERY_PARTICLE & ~_holding(unplaced, ws)
        if_live, conflicting = _with_live_row(unplaced, undecided, row, rules, triggers)
        optional = undecided & ~conflicting
        live = optional & int.from_bytes(rng.bytes(_PARTICLES // 8))
        for element, particles in if_live.items():
            unplaced[element] |= particles & live
        weights *= 1 + to_matrix([optional], _PARTICLES)[0]
        if row % _ROWS_BETWEEN_RESAMPLING == 0:
            checkpoint()
            # Only the Ws of later rows can still be chosen.
            matrix = to_matrix(unplaced, _PARTICLES)
            choices = (~matrix[last_wins > row]).view(np.uint8).sum(axis=0, dtype=np.uint16)
            chosen, weights = _resample(weights, choices, rng)
            unplaced = from_matrix(matrix.take(chosen, axis=1))
    connected = to_matrix([_connected(unplaced, rows)], _PARTICLES)[0]
    return StateCounts(float(weights.mean()), float((weights * connected).mean()))


def _holding(unplaced: list[int], elements: Iterable[int]) -> int:
    """The particles in which all these elements are unplaced."""
    particles = _EVERY_PARTICLE
    for element in elements:
        particles &= unplaced[element]
    return particles


def _with_live_row(
    unplaced: list[int], particles: int, row: int, rules: list[_Implication], triggers: list[int]
) -> tuple[dict[int, int], int]:
    """Suppose that a row is live in these particles, and apply the rules until nothing changes.

    ``triggers`` gives, for each element, the rules that have it as a premise. Return the changed
    items of ``unplaced``, and the particles in which an earlier row would come back to life.
    """
    after, changed, conflicting = list(unplaced), {}, 0
    conclusions, pending = rules[row][0], 0
    while True:
        for element in conclusions:
            if (more := after[element] | particles) != after[element]:
                after[element] = changed[element] = more
                pending |= triggers[element]
        if not pending:
            return changed, conflicting
        rule = (pending & -pending).bit_length() - 1
        pending &= pending - 1
        premises, conclusions = rules[rule]
        particles = _holding(after, premises)
        if rule < row:
            conflicting |= particles & ~_holding(unplaced, premises)


def _resample(
    weights: Floats, choices: NDArray[np.uint16], rng: np.random.Generator
) -> tuple[NDArray[np.intp], Floats]:
    """Choose particles and their new weights, given how many elements each may yet choose.

    The square root of that number predicts the log of the states ahead, but only roughly. So each
    whole value of it gets an equal share of the particles (Chen 1992, "Heuristic sampling").
    """
    roots = np.sqrt(choices, dtype=float)
    chances, strata = weights * 4**roots, roots.astype(int)
    chances /= np.bincount(strata, chances)[strata]
    chances *= _PARTICLES / chances.sum()
    chosen = np.searchsorted(np.cumsum(chances), np.arange(_PARTICLES) + rng.uniform(0.001, 0.999))
    return chosen, np.minimum(weights / chances, _HIGHEST_WEIGHT)[chosen]


def _connected(unplaced: list[int], rows: list[_Implication]) -> int:
    """The particles whose live rows are connected."""
    edges = [(_holding(unplaced, ws), ws + ls) for ws, ls in rows]
    reached, started, before = [0] * len(unplaced), 0, None
    for live, elements in edges:
        reached[elements[0]] |= live & ~started
        started |= live
    while reached != before:
        before = list(reached)
        for live, elements in edges + edges[::-1]:
            particles = live & union(reached[element] for element in elements)
            for element in elements:
                reached[element] |= particles
    return _EVERY_PARTICLE & ~union(live & ~reached[elements[0]] for live, elements in edges)
