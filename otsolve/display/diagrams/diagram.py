"""Decide what the picture of a graph shows: its boxes, edges and captions."""

from collections import defaultdict
from collections.abc import Hashable
from math import ceil, sqrt
from typing import NamedTuple

import networkx as nx

_MAX_SEPARATE_BOXES = 12
_TALLEST_COLUMN = 6
_LONGEST_SET_BY_NAME = 20
_LONGEST_WINNERS = 40
_ONE_SWAP = "A line joins languages that are one swap apart."
_SHARED_BOXES = "A line at a shared box stands for one at each of its constraints."


class Box(NamedTuple):
    """A box with lines of text, or the circle marked "or"."""

    lines: tuple[str, ...]
    is_disjunction: bool = False


class Edge(NamedTuple):
    """A line between two nodes, which are given by their positions."""

    upper: int
    lower: int
    dashed: bool = False
    arrow: bool = True


class Diagram(NamedTuple):
    """The contents of a picture, before it is laid out."""

    nodes: list[Box]
    edges: list[Edge]
    captions: list[str]
    is_lattice: bool = False
    """Whether every edge joins one level to the next."""


def diagram_of(digraph: nx.DiGraph, kind: str) -> Diagram:
    """Return the diagram of a Hasse graph, a lattice, a T-order or a typohedron."""
    kinds = {"hasse": _hasse, "antimatroid": _lattice, "torder": _torder, "typohedron": _typohedron}
    diagram = kinds[kind](digraph)
    return diagram._replace(captions=diagram.captions + given_caption(digraph))


def given_caption(digraph: nx.DiGraph) -> list[str]:
    """Return a list with the caption of the given rankings, which is empty if there are none."""
    return [f"Given rankings: {digraph.graph['given']}"] if "given" in digraph.graph else []


def _hasse(digraph: nx.DiGraph) -> Diagram:
    """Name unranked constraints in a caption. In a large graph, merge nodes with equal edges."""
    by_neighbours = defaultdict(list)
    for node in digraph:
        by_neighbours[frozenset(digraph.pred[node]), frozenset(digraph.succ[node])].append(node)
    unranked = by_neighbours.pop((frozenset(), frozenset()), [])
    is_large = len(digraph) - len(unranked) > _MAX_SEPARATE_BOXES
    boxes = [*by_neighbours.values()] if is_large else [[n] for n in digraph if digraph.degree[n]]
    positions = {node: position for position, box in enumerate(boxes) for node in box}
    nodes = [
        Box(("or",), True) if "disjunction" in digraph.nodes[box[0]] else Box(_lines(box))
        for box in boxes
    ]
    upward = _upward_edges(digraph)
    edges = []
    for edge, attributes in digraph.edges.items():
        upper, lower = edge[::-1] if edge in upward else edge
        dashed = "disjunction" in attributes
        edges.append(Edge(positions[upper], positions[lower], dashed, arrow=not dashed))
    captions = _caption("Unranked", unranked)
    if len(nodes) < len(positions):
        captions.append(_SHARED_BOXES)
    return Diagram(nodes, list(dict.fromkeys(edges)), captions)


def _upward_edges(digraph: nx.DiGraph) -> set[tuple[Hashable, Hashable]]:
    """Return dashed edges to reverse, so that cycles are broken and all arrows point down."""
    strata = digraph.graph["strata"]
    depth = {name: number for number, stratum in enumerate(strata) for name in stratum}
    return {
        (w, disjunction)
        for cycle in nx.strongly_connected_components(digraph)
        for disjunction in cycle - depth.keys()
        for w in cycle & disjunction
        if depth[w] >= min(depth[l] for l in digraph.succ[disjunction])
    }


def _lines(names: list[str]) -> tuple[str, ...]:
    """Put one name on each line, or several if the box would otherwise be very tall."""
    across = ceil(sqrt(len(names) / _TALLEST_COLUMN))
    rows = (", ".join(names[at : at + across]) for at in range(0, len(names), across))
    return tuple(line for row in rows for line in row.split("\n"))


def _caption(title: str, items: list[str]) -> list[str]:
    """Return a list with the caption of these items, which is empty if there are none."""
    return [f"{title}: {', '.join(items)}"] if items else []


def _lattice(digraph: nx.DiGraph) -> Diagram:
    """Label a set with its names if those are short, and otherwise with column numbers."""
    names = digraph.graph["constraints"]
    by_name = len(" ".join(names)) <= _LONGEST_SET_BY_NAME and not any(" " in n for n in names)
    marks = {name: name if by_name else str(number) for number, name in enumerate(names, 1)}
    positions = {node: position for position, node in enumerate(digraph)}
    nodes = [Box((" ".join(marks[n] for n in names if n in node) or "∅",)) for node in digraph]
    edges = [Edge(positions[a], positions[b], arrow=False) for a, b in digraph.edges]
    key = [] if by_name else [f"{marks[name]}={name}" for name in names]
    return Diagram(nodes, edges, _caption("Key", key), is_lattice=True)


def _torder(digraph: nx.DiGraph) -> Diagram:
    """Name the mappings that have no edge in a caption."""
    lines = {node: tuple(data["label"].split("\n")) for node, data in digraph.nodes.items()}
    alone = dict.fromkeys(n for n in digraph if len(lines[n]) == 1 and not digraph.degree[n])
    drawn = [node for node in digraph if node not in alone]
    positions = {node: position for position, node in enumerate(drawn)}
    edges = [Edge(positions[a], positions[b]) for a, b in digraph.edges]
    captions = _caption("In no implication", [lines[node][0] for node in alone])
    return Diagram([Box(lines[node]) for node in drawn], edges, captions)


def _typohedron(digraph: nx.DiGraph) -> Diagram:
    """Put the largest language on top, and show the winners if they are short."""
    data = digraph.nodes.values()
    short = all(len(node["winners"]) <= _LONGEST_WINNERS for node in data)
    nodes = [Box((node["label"], *node["winners"].split("\n") * short)) for node in data]
    depth = nx.shortest_path_length(digraph.to_undirected(as_view=True), 1)
    ends = (sorted(edge, key=depth.__getitem__) for edge in digraph.edges)
    edges = [Edge(upper - 1, lower - 1, arrow=False) for upper, lower in ends]
    return Diagram(nodes, edges, [_ONE_SWAP])
