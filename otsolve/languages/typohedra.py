"""The typohedron: the graph of the languages that are one swap of constraints apart.

Two languages are neighbours if a ranking of one, ``P X Y Q``, becomes a ranking of the other,
``P Y X Q``, when two adjacent constraints are swapped. Placing more constraints in ``P`` never
hurts. So ``P`` can be all that RCD places for both languages at once, and it is enough to try each
``X`` and ``Y`` after that, and to see whether RCD then places the rest.
"""

from collections.abc import Iterator
from itertools import islice

import networkx as nx
import numpy as np

from otsolve.core.candidates import Indices
from otsolve.core.ercs import ERCSet
from otsolve.core.problems import Problem
from otsolve.languages.listing import all_languages, largest_first
from otsolve.languages.typology_problem import TIE, all_winners
from otsolve.runtime.limits import checkpoint
from otsolve.utils.arrays import Words
from otsolve.utils.bits import members, to_words
from otsolve.utils.errors import InputError

MOST_LANGUAGES = 5000


def typohedron(problem: Problem) -> nx.DiGraph:
    """Return the graph of the languages that are one swap of adjacent constraints apart.

    Returns
    -------
    networkx.DiGraph
        The nodes are the numbers that :func:`otsolve.typology` gives the languages. Each has a
        ``label``, its ``winners`` as text, its ``volume`` and its ``language``. An edge runs from
        the lower number to the higher. Its ``swaps`` are the pairs of constraints that join the
        two, each in the order that it has in the first.

    Raises
    ------
    InputError
        If there are more than 5,000 languages.

    Examples
    --------
    >>> import otsolve
    >>> otsolve.languages.typohedron(otsolve.example("finnish")).edges[1, 3]["swaps"]
    (('Ident(low)', '*Diphthong'),)
    """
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
    for first, second, swaps in _neighbours(bases, len(names)):
        graph.add_edge(first + 1, second + 1, swaps=tuple((names[x], names[y]) for x, y in swaps))
    return graph


def _neighbours(bases: list[ERCSet], size: int) -> Iterator[tuple[int, int, Indices]]:
    """Yield the positions of each two neighbours, with the pairs of constraints to swap."""
    rows = max(map(len, bases), default=0)
    ws = np.array([to_words(basis.w_rows, rows) for basis in bases])
    ls = np.array([to_words(basis.l_rows, rows) for basis in bases])
    above = np.zeros((len(bases), size, size), np.float32)
    for own, basis in zip(above, bases, strict=True):
        for row in basis:
            own[row.w.bit_length() - 1, list(members(row.l))] += row.w.bit_count() == 1
    for first in range(len(bases) - 1):
        checkpoint(f"Finding the neighbours of language {first + 1:,} of {len(bases):,}")
        # Neighbours cannot demand opposite orders of more than one pair of constraints.
        opposed = np.tensordot(above[first + 1 :], above[first].T)
        others = first + 1 + np.flatnonzero(opposed <= 1)
        w, l = (np.dstack([side[np.full_like(others, first)], side[others]]) for side in (ws, ls))
        found = _swaps(w, l)
        for other in np.unique(found[:, 0]):
            yield first, int(others[other]), found[found[:, 0] == other, 1:]


def _swaps(w: Words, l: Words) -> Indices:
    """Return a row ``i, x, y`` wherever swapping x and y joins the i-th two languages.

    ``w[i]`` and ``l[i]`` are the columns of both, with the first one's rows in the first half.
    """
    l = _unsatisfied(w, l)
    in_first, in_second = np.any(np.split(l, 2, axis=2), axis=3)
    i, x, y = np.nonzero((in_second & ~in_first)[:, :, None] & (in_first & ~in_second)[:, None])
    left = ~(w[i, x] | w[i, y])
    # Each is free in one language already, and has no W in a row where it is L.
    are_free = ~((l[i, x] | l[i, y]) & left).any(axis=1)
    found, i = np.column_stack([i, x, y])[are_free], i[are_free]
    return found[~_unsatisfied(w[i], l[i] & left[are_free, None]).any(axis=(1, 2))]


def _unsatisfied(w: Words, l: Words) -> Words:
    """Run RCD on many ERC sets, and return ``l`` without the rows that get satisfied."""
    while True:
        satisfied = np.bitwise_or.reduce(w * ~l.any(axis=2, keepdims=True), axis=1, keepdims=True)
        if not (l & satisfied).any():
            return l
        l = l & ~satisfied
