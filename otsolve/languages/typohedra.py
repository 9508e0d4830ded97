"""The typohedron: the graph of the languages that are one swap of constraints apart.

Two languages are neighbours if a ranking of one, ``P X Y Q``, becomes a ranking of the other,
``P Y X Q``, when two adjacent constraints are swapped. Placing more constraints in ``P`` never
hurts. So ``P`` can be all that RCD places for both languages at once, and it is enough to try each
``X`` and ``Y`` after that, and to see whether RCD then places the rest.
"""

from itertools import islice

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from otsolve.core.candidates import Indices
from otsolve.core.problems import Problem
from otsolve.core.rcd_kernels import compiler, is_free, place, place_free
from otsolve.languages.listing import all_languages, largest_first
from otsolve.languages.typology_problem import TIE, all_winners
from otsolve.runtime.limits import checkpoint
from otsolve.utils.arrays import Words
from otsolve.utils.bits import to_words
from otsolve.utils.errors import InputError

MOST_LANGUAGES = 5000


def typohedron(problem: Problem) -> nx.DiGraph:
    """The graph of the languages, numbered from the largest, with the swaps on its edges."""
    if any(True for _ in islice(all_winners(problem), MOST_LANGUAGES, MOST_LANGUAGES + 1)):
        raise InputError(f"a typohedron is limited to {MOST_LANGUAGES:,} languages")
    languages = largest_first(all_languages(problem))
    graph: nx.DiGraph = nx.DiGraph()
    for number, language in enumerate(languages, 1):
        winners = ", ".join(map(TIE.join, language.winners.values()))
        volume = float(language.volume)
        graph.add_node(
            number, label=f"#{number}", winners=winners, volume=volume, language=language
        )
    bases, names = [language.ercs for language in languages], problem.constraints.names
    rows = max(map(len, bases), default=0)
    ws = np.array([to_words(basis.w_rows, rows) for basis in bases])
    ls = np.array([to_words(basis.l_rows, rows) for basis in bases])
    for first in range(len(languages) - 1):
        checkpoint(f"Finding the neighbours of language {first + 1:,} of {len(languages):,}")
        w, l = (np.dstack([np.broadcast_to(s[first], s.shape), s])[first + 1 :] for s in (ws, ls))
        swaps = np.zeros((len(w), len(names), len(names)), np.bool_)
        orders, satisfied = (
            np.empty((2, len(names)), np.int64),
            np.empty((2, w.shape[2]), np.uint64),
        )
        _find_swaps(w, l, ls[first], ls[first + 1 :], orders, satisfied, swaps)
        for other in np.flatnonzero(swaps.any(axis=(1, 2))).tolist():
            pairs = tuple((names[x], names[y]) for x, y in np.argwhere(swaps[other]))
            graph.add_edge(first + 1, first + other + 2, swaps=pairs)
    return graph


@compiler.inlined
def _rcd(w: Words, l: Words, order: Indices, start: int, satisfied: Words) -> int:
    """Place all that can be placed from ``start`` on, and return where they end."""
    while True:
        end = place_free(w, l, order, start, len(order), satisfied)
        if end == start:
            return end
        start = end


@compiler.bare_kernel
def _find_swaps(
    ws: Words,
    ls: Words,
    first_l: Words,
    other_ls: Words,
    orders: Indices,
    satisfied: Words,
    swaps: NDArray[np.bool_],
) -> None:
    """Set ``swaps[i, x, y]`` if swapping x and y turns the first language into the i-th other.

    ``ws[i]`` and ``ls[i]`` are the columns of both, with the first one's rows in the first half.
    Row 0 of ``orders`` and ``satisfied`` is for the top of the ranking, and row 1 for the rest.
    """
    size, half = first_l.shape
    top, rest = satisfied[0], satisfied[1]
    for other in range(len(ws)):
        w, l, other_l = ws[other], ls[other], other_ls[other]
        for constraint in range(size):
            orders[0, constraint] = constraint
        top[:] = 0
        placed = _rcd(w, l, orders[0], 0, top)
        for x in orders[0, placed:]:
            if not is_free(first_l, x, top[:half]):
                continue
            for y in orders[0, placed:]:
                if not is_free(other_l, y, top[half:]):
                    continue
                for word in range(len(top)):
                    rest[word] = top[word]
                place(w, x, rest)
                place(w, y, rest)
                # Each is free in one language already, and has no W in a row where it is L.
                if is_free(l, x, rest) and is_free(l, y, rest):
                    for position in range(placed, size):
                        orders[1, position] = orders[0, position]
                    swaps[other, x, y] = _rcd(w, l, orders[1], placed, rest) == size
