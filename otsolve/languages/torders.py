"""T-orders: the implicational universals of a typology (Anttila and Andrus 2006).

One mapping implies another if its ERCs entail the other's, so no language need be listed.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, reduce
from operator import and_, or_

import networkx as nx
import numpy as np

from otsolve.core.bits import from_matrix, members, transpose
from otsolve.core.ercs import ERCSet
from otsolve.core.errors import InputError
from otsolve.core.limits import checkpoint
from otsolve.core.rcd import all_rows, closure, is_consistent
from otsolve.formats.loading import Given, Source, load
from otsolve.languages.systems import Mapping, System
from otsolve.logic.bounding import contenders
from otsolve.logic.rcd import columns_of, unplaced
from otsolve.logic.reduction import skeletal_basis


def torder(source: Source, *, given: Given = None) -> nx.DiGraph:
    """The T-order as a Hasse diagram: each edge runs from a cause to what it implies.

    Parameters
    ----------
    source : tableaux or path
    given : ranking text, ERCs or path, optional
        Only the rankings that satisfy it count.

    Returns
    -------
    networkx.DiGraph
        A node is a tuple of ``(input, output)`` mappings that imply each other, and has a
        ``label``. Mappings that never win are left out, and so are edges that follow from others.

    Examples
    --------
    >>> import otsolve
    >>> for cause, effect in torder(otsolve.example("finnish")).edges:
    ...     print(*cause, "implies", *effect)
    ruotsi-a → ruotsi-i implies suome-a → suome-e
    suome-a → suome-a implies ruotsi-a → ruotsi-a
    """
    classes, implied = _classes_and_implications(source, given)
    graph: nx.DiGraph = nx.DiGraph()
    graph.add_nodes_from((node, {"label": "\n".join(map(str, node))}) for node in classes)
    for cause, effects in zip(classes, implied, strict=True):
        indirect = reduce(or_, (implied[effect] for effect in members(effects)), 0)
        graph.add_edges_from((cause, classes[effect]) for effect in members(effects & ~indirect))
    return graph


def implications(source: Source, *, given: Given = None) -> nx.DiGraph:
    """The T-order in full, as OTSoft lists it: a node for each mapping, an edge for each pair.

    >>> import otsolve
    >>> graph = implications(otsolve.example("finnish"))
    >>> graph.has_edge(("ruotsi-a", "ruotsi-i"), ("suome-a", "suome-e"))
    True
    """
    classes, implied = _classes_and_implications(source, given)
    graph: nx.DiGraph = nx.DiGraph()
    graph.add_nodes_from((node, {"label": str(node)}) for nodes in classes for node in nodes)
    for position, causes in enumerate(classes):
        checkpoint()
        effects = [node for i in members(implied[position] | 1 << position) for node in classes[i]]
        graph.add_edges_from((a, b) for a in causes for b in effects if a != b)
    return graph


def _classes_and_implications(
    source: Source, given: Given
) -> tuple[list[tuple[Mapping, ...]], list[int]]:
    """The mappings that win under the same rankings, and the other classes that each implies."""
    system = System.of(load(source, given=given))
    if not is_consistent(system.given):
        raise InputError("no ranking satisfies the given rankings, so there is no T-order")
    classes: dict[ERCSet, list[Mapping]] = defaultdict(list)
    for position, tableau in enumerate(system.tableaux):
        checkpoint(f"Finding the ERCs of input {position + 1:,} of {len(system.tableaux):,}")
        winning = set(contenders(tableau, system.given))
        for outcome in system.span(position):
            if system.outcomes[outcome].rows[0] in winning:
                basis = skeletal_basis(system.given + system.ercs(outcome))
                classes[basis].append(system.mappings[outcome])
    return list(map(tuple, classes.values())), _entailments(list(classes))


def _entailments(bases: Sequence[ERCSet]) -> list[int]:
    """Test only the pairs that no set's own ranking refutes."""
    fitting = _fitting_witnesses(bases)
    implied = []
    for cause, suspects in enumerate(transpose(fitting, len(bases))):
        checkpoint(f"Finding what mapping {cause + 1:,} of {len(bases):,} implies")
        columns, live, witnesses = columns_of(bases[cause]), all_rows(bases[cause]), fitting[cause]
        below: dict[int, int] = {}
        effects = 0
        for effect in members(suspects ^ 1 << cause):
            if witnesses & fitting[effect] == witnesses:
                for row in bases[effect]:
                    if row.w not in below:
                        below[row.w] = unplaced(columns, row.w, live)
                    if row.l & ~below[row.w]:
                        break
                else:
                    effects |= 1 << effect
        implied.append(effects)
    return implied


def _fitting_witnesses(bases: Sequence[ERCSet]) -> list[int]:
    """Give each set a ranking that fits it, and say for each which of those rankings fit it."""
    depths = np.random.default_rng(0).random((bases[0].size if bases else 0, len(bases)))
    for witness, basis in enumerate(bases):
        for depth, level in enumerate(closure(basis).rounds):
            depths[list(members(level)), witness] += depth

    @cache
    def satisfying(w: int, l: int) -> int:
        highest_w, highest_l = (depths[list(members(side))].min(axis=0) for side in (w, l))
        return from_matrix((highest_w < highest_l)[None])[0]

    everyone = (1 << len(bases)) - 1
    return [reduce(and_, (satisfying(row.w, row.l) for row in basis), everyone) for basis in bases]
