"""Convert ERC sets to NetworkX graphs, in which every node has a distinct ``label``."""

import networkx as nx

from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import quoted, set_text
from otsolve.core.rcd import rcd_strata
from otsolve.logic.antimatroids import MAX_FEASIBLE_SETS, continuations
from otsolve.logic.bases import skeletal_basis
from otsolve.utils.bits import members


def hasse_graph(ercs: ERCSet) -> nx.DiGraph:
    """Return the skeletal basis as a graph, with edges from dominating to dominated constraints.

    An ERC with several Ws gets a node of its own, the frozenset of their names, with edges from
    each W and to each L. That node and the edges into it have the attribute ``disjunction``.
    Without such ERCs, this is the Hasse diagram of the partial order.

    Returns
    -------
    networkx.DiGraph
        Its graph attribute ``strata`` holds a ranking that fits.

    Examples
    --------
    >>> list(hasse_graph(ERCSet(["WLL", "eWL"])).edges)
    [('C1', 'C2'), ('C2', 'C3')]
    """
    basis = skeletal_basis(ercs)
    graph: nx.DiGraph = nx.DiGraph(strata=rcd_strata(basis).strata)
    graph.add_nodes_from((name, {"label": name}) for name in basis.constraints.names)
    for row in basis:
        ws = basis.constraints.names_of(row.w)
        above = ws[0] if len(ws) == 1 else frozenset(ws)
        if len(ws) > 1:
            graph.add_node(above, label=f"({' or '.join(map(quoted, ws))})", disjunction=True)
            graph.add_edges_from(((w, above) for w in ws), disjunction=True)
        graph.add_edges_from((above, l) for l in basis.constraints.names_of(row.l))
    return graph


def lattice_graph(ercs: ERCSet, *, limit: int = MAX_FEASIBLE_SETS) -> nx.DiGraph:
    """Return the lattice of feasible sets, whose maximal paths are the rankings that fit.

    Parameters
    ----------
    limit : int
        More feasible sets than this raise ``InputError`` before any graph is built.

    Returns
    -------
    networkx.DiGraph
        Nodes are frozensets of names, and each edge has the ``constraint`` that it adds. The
        graph attribute ``constraints`` has all the names in order.

    Examples
    --------
    >>> lattice = lattice_graph(ERCSet(["WWL"]))
    >>> len(lattice), sorted(lattice[frozenset()][n]["constraint"] for n in lattice[frozenset()])
    (7, ['C1', 'C2'])
    """
    basis = skeletal_basis(ercs)
    constraints, steps = basis.constraints, continuations(basis, limit)
    nodes = {placed: frozenset(constraints.names_of(placed)) for placed in steps}
    graph: nx.DiGraph = nx.DiGraph(constraints=constraints.names)
    graph.add_nodes_from((node, {"label": set_text(s, constraints)}) for s, node in nodes.items())
    graph.add_edges_from(
        (nodes[placed], nodes[placed | 1 << c], {"constraint": constraints.names[c]})
        for placed, free in steps.items()
        for c in members(free)
    )
    return graph
