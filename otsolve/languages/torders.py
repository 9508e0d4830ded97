"""T-orders: the implicational universals of a typology (Anttila and Andrus 2006).

One mapping implies another if its ERCs let no rival of the other win, so no language need be
listed. Mappings go by overt form. One that has several parses holds where any of them wins, so it
implies whatever each of its parses implies.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

import networkx as nx
import numpy as np

from otsolve.core.candidates import Indices
from otsolve.core.problems import Problem
from otsolve.core.rcd import is_consistent
from otsolve.languages.typology_problem import IOMapping, TypologyProblem
from otsolve.logic.basis_kernel import compute_bases
from otsolve.runtime.limits import checkpoint
from otsolve.utils.arrays import Words
from otsolve.utils.bits import from_matrix, mask_of, members, packed, union
from otsolve.utils.errors import InputError


def torder(problem: Problem) -> nx.DiGraph:
    """The T-order as a Hasse diagram: each edge runs from a cause to what it implies.

    Returns
    -------
    networkx.DiGraph
        A node is a tuple of ``(input, output)`` mappings that imply each other, and has a
        ``label``. Mappings that never win are left out, and so are edges that follow from others.

    Examples
    --------
    >>> import otsolve
    >>> for cause, effect in otsolve.languages.torder(otsolve.example("finnish")).edges:
    ...     print(*cause, "implies", *effect)
    ruotsi-a → ruotsi-i implies suome-a → suome-e
    suome-a → suome-a implies ruotsi-a → ruotsi-a
    """
    classes, implied = _classes_and_implications(problem)
    graph: nx.DiGraph = nx.DiGraph()
    graph.add_nodes_from((node, {"label": "\n".join(map(str, node))}) for node in classes.values())
    for position, cause in classes.items():
        effects = implied[position]
        indirect = union(implied[effect] for effect in members(effects))
        graph.add_edges_from((cause, classes[effect]) for effect in members(effects & ~indirect))
    return graph


def implications(problem: Problem) -> nx.DiGraph:
    """The T-order in full, as OTSoft lists it: a node for each mapping, an edge for each pair.

    Returns
    -------
    networkx.DiGraph
        A node is an ``(input, output)`` mapping. Mappings that never win are left out.

    Examples
    --------
    >>> import otsolve
    >>> graph = otsolve.languages.implications(otsolve.example("finnish"))
    >>> graph.has_edge(("ruotsi-a", "ruotsi-i"), ("suome-a", "suome-e"))
    True
    """
    classes, implied = _classes_and_implications(problem)
    graph: nx.DiGraph = nx.DiGraph()
    graph.add_nodes_from((node, {"label": str(node)}) for node in chain(*classes.values()))
    for position, causes in classes.items():
        checkpoint()
        effects = [node for i in members(implied[position] | 1 << position) for node in classes[i]]
        graph.add_edges_from((a, b) for a in causes for b in effects if a != b)
    return graph


def _classes_and_implications(
    problem: Problem,
) -> tuple[dict[int, tuple[IOMapping, ...]], list[int]]:
    """Numbered classes of equivalent mappings, and for each the bit set of others it implies."""
    system = TypologyProblem(problem)
    if not is_consistent(system.given):
        raise InputError("no ranking satisfies the given rankings, so there is no T-order")
    implied = _implied(system)
    # Every mapping implies itself, so two are equivalent just if they imply the same mappings.
    equivalent: dict[int, dict[int, IOMapping]] = defaultdict(dict)
    for number, (mapping, effects) in enumerate(implied.items()):
        equivalent[effects][number] = mapping
    classes = {min(each): tuple(each.values()) for each in equivalent.values()}
    kept = mask_of(classes)
    return classes, [own & kept & ~(1 << cause) for cause, own in enumerate(implied.values())]


def _implied(system: TypologyProblem) -> dict[IOMapping, int]:
    """For each mapping that can win, the bit set of the positions of those that it implies."""
    search, input_of = system.search(), system.table.merged.input_of
    groups = np.flatnonzero(search.possible)
    mappings = list(map(system.overt_mapping, groups.tolist()))
    numbers = {mapping: number for number, mapping in enumerate(dict.fromkeys(mappings))}
    number_of = np.array([numbers[mapping] for mapping in mappings], np.int64)
    inputs = input_of[groups[np.unique(number_of, return_index=True)[1]]]
    implied, by_basis = dict.fromkeys(numbers, -1), {}
    for mapping, (ws, ls) in zip(mappings, _bases(system, groups), strict=True):
        checkpoint(f"Finding what mapping {numbers[mapping] + 1:,} of {len(numbers):,} implies")
        if (key := ws.tobytes() + ls.tobytes()) not in by_basis:
            live = search.restart(search.possible, ws, ls)[groups]
            can_win = np.bincount(number_of[live], minlength=len(numbers)) > 0
            has_no_rival = np.bincount(inputs[can_win])[inputs] == 1
            (by_basis[key],) = from_matrix((can_win & has_no_rival)[None])
        implied[mapping] &= by_basis[key]
    return implied


def _bases(system: TypologyProblem, groups: Indices) -> Iterator[tuple[Words, Words]]:
    """For each of the groups that can win, yield the Ws and the Ls of the basis of its ERCs."""
    table, (given_ws, given_ls) = system.table.merged, system.given.words
    ranks, inputs = table.ranks[groups], table.input_of[groups]
    for own, input in zip(ranks, inputs, strict=True):
        rivals = ranks[inputs == input]
        ws = np.concatenate([given_ws, packed(rivals > own)])
        ls = np.concatenate([given_ls, packed(rivals < own)])
        basis = compute_bases(system.given.size, ws, ls, np.array([0, len(ws)], np.int64))
        yield basis.ws, basis.ls
