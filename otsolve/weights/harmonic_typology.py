"""The languages of Harmonic Grammar, by depth-first search over the inputs.

Each step picks a winner for one input and imposes its requirements on the least weights so far.
Weights that give some winners can always be nudged to decide the other inputs, so no branch that
is still feasible ends without a language.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from otsolve.core.bits import from_matrix
from otsolve.core.candidates import CandidateTable
from otsolve.core.ercs import ERC, ERCSet
from otsolve.core.limits import checkpoint
from otsolve.core.rcd import is_consistent
from otsolve.grammars.weighted import as_integers
from otsolve.weights.harmonic import binding, given_differences, requirements_of
from otsolve.weights.harmonic_simplex import Integers, Vertex


class Found(NamedTuple):
    """A language, or the part of one that the search has chosen."""

    groups: tuple[int, ...]
    """Each input's winner, as the number of its group in the candidate table."""
    vertex: Vertex
    """The least weights that give these winners."""
    in_ot: bool
    """Whether some ranking gives them too."""


class _Contender(NamedTuple):
    group: int
    requirements: Integers
    ercs: int
    """Its ERCs, as a set of rows of the search's one ERC set."""


def harmonic_languages(table: CandidateTable, given: ERCSet) -> Iterator[Found]:
    """Yield each choice of winners that some weights give.

    Examples
    --------
    Only weights can tolerate one violation of B, but not two.

    >>> table = CandidateTable.stack([[[1, 0], [0, 1]], [[1, 0], [0, 2]]], 2)
    >>> [(found.groups, found.in_ot) for found in harmonic_languages(table, ERCSet([], "AB"))]
    [((1, 3), True), ((1, 2), False), ((0, 2), True)]
    """
    fixed = requirements_of(given_differences(given)[0], 1)
    if not (root := Vertex.start(given.size).impose(fixed)).feasible:
        return
    numbers = {erc: number for number, erc in enumerate(given.informative())}
    given_rows = (1 << len(numbers)) - 1
    contenders = list(_contenders(table.merged, root, fixed, numbers))
    ercs = given.with_rows(numbers)
    # A search path's requirements lie one after another here, and later paths overwrite them.
    longest = (max((each.requirements for each in own), key=len) for own in contenders)
    path = np.concatenate([fixed, *longest])
    path = path.astype(np.result_type(path, *{c.requirements.dtype for o in contenders for c in o}))
    stack = [(Found((), root, True), len(fixed), given_rows, fixed[:0])]
    while stack:
        found, end, live, added = stack.pop()
        checkpoint()
        path[end - len(added) : end] = added
        if len(found.groups) == len(contenders):
            yield found
            continue
        own = contenders[len(found.groups)]
        for group, rows, its_ercs in own:
            path[end : end + len(rows)] = rows
            if (vertex := found.vertex.impose(path[: end + len(rows)])).feasible:
                both = live | its_ercs
                in_ot = found.in_ot and (both == live or is_consistent(ercs, both))
                longer = Found((*found.groups, group), vertex, in_ot)
                stack.append((longer, end + len(rows), both, rows))


def _contenders(
    groups: CandidateTable, root: Vertex, fixed: Integers, numbers: dict[ERC, int]
) -> Iterator[list[_Contender]]:
    """For each input, the groups that some weights let win. New ERCs are added to ``numbers``."""
    marks, scale = as_integers(groups.violations)
    for start, end in pairwise(groups.starts.tolist()):
        own = []
        for group in range(start, end):
            checkpoint("Finding the candidates that can win")
            rows = requirements_of(marks[start:end] - marks[group], scale)
            rows = rows[binding(rows)]
            ws, ls = rows[:, :-1] > 0, rows[:, :-1] < 0
            if ws.any(axis=1).all() and root.impose(np.concatenate([fixed, rows])).feasible:
                ercs = {
                    ERC(w, l) for w, l in zip(from_matrix(ws), from_matrix(ls), strict=True) if l
                }
                mask = sum(1 << numbers.setdefault(erc, len(numbers)) for erc in ercs)
                own.append(_Contender(group, rows, mask))
        yield own
