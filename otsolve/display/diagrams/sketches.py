"""What a picture of a graph shows: its words, which nodes share a box, and which way is down."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from math import ceil, sqrt
from typing import NamedTuple

import networkx as nx

from otsolve.api.graph import Graph
from otsolve.core.constraints import Constraints
from otsolve.core.ercs import ERCSet
from otsolve.core.rcd import closure

_MOST_NODES_KEPT_APART = 12
_TALLEST_COLUMN = 6
_LONGEST_SET_BY_NAME = 20
_SHARED_BOXES = "A line at a shared box stands for one at each of its constraints."


class Node(NamedTuple):
    lines: tuple[str, ...]
    is_junction: bool = False


class Edge(NamedTuple):
    upper: int
    lower: int
    dashed: bool = False
    arrow: bool = True


@dataclass(frozen=True)
class Sketch:
    """Nodes, edges between their positions, and captions as pieces that no line break parts."""

    nodes: list[Node]
    edges: list[Edge]
    captions: list[list[str]]
    graded: bool = False
    """Whether every edge joins one level to the next."""


def sketch(graph: Graph) -> Sketch:
    if graph.basis is None:
        return _torder(graph.digraph)
    if graph.kind == "hasse":
        return _hasse(graph.digraph, graph.basis)
    return _lattice(graph.digraph, graph.basis.constraints)


def _hasse(digraph: nx.DiGraph, basis: ERCSet) -> Sketch:
    """Unranked constraints go to a caption. In a crowd, those with the same edges share a box."""
    twins = defaultdict(list)
    for node in digraph:
        twins[frozenset(digraph.pred[node]), frozenset(digraph.succ[node])].append(node)
    unranked = twins.pop((frozenset(), frozenset()), [])
    crowded = len(digraph) - len(unranked) > _MOST_NODES_KEPT_APART
    boxes = list(twins.values()) if crowded else [[n] for n in digraph if digraph.degree[n]]
    places = {node: place for place, box in enumerate(boxes) for node in box}
    nodes = [
        Node(("or",), True) if "disjunction" in digraph.nodes[box[0]] else Node(_lines(box))
        for box in boxes
    ]
    rising = _rising(digraph, basis)
    edges = []
    for edge, facts in digraph.edges.items():
        upper, lower = edge[::-1] if edge in rising else edge
        dashed = "disjunction" in facts
        edges.append(Edge(places[upper], places[lower], dashed, arrow=not dashed))
    captions = _listed("Unranked", unranked) + [_SHARED_BOXES.split()] * (len(nodes) < len(places))
    return Sketch(nodes, list(dict.fromkeys(edges)), captions)


def _rising(digraph: nx.DiGraph, basis: ERCSet) -> set[tuple[Hashable, Hashable]]:
    """Disjunctions can close cycles. These dashed edges run upward, so that no arrow need."""
    strata = map(basis.constraints.names_of, closure(basis).rounds)
    depth = {name: number for number, stratum in enumerate(strata) for name in stratum}
    return {
        (w, junction)
        for cycle in nx.strongly_connected_components(digraph)
        for junction in cycle - depth.keys()
        for w in cycle & junction
        if depth[w] >= min(depth[l] for l in digraph.succ[junction])
    }


def _lines(names: list[str]) -> tuple[str, ...]:
    """One name to a line, unless that would make the box very tall."""
    across = ceil(sqrt(len(names) / _TALLEST_COLUMN))
    rows = (", ".join(names[at : at + across]) for at in range(0, len(names), across))
    return tuple(line for row in rows for line in row.split("\n"))


def _listed(title: str, items: list[str]) -> list[list[str]]:
    """A caption, or none if it would list nothing."""
    items = [item.replace("\n", " ") for item in items]
    return [[f"{title}:", *(f"{item}," for item in items[:-1]), items[-1]]] if items else []


def _lattice(digraph: nx.DiGraph, constraints: Constraints) -> Sketch:
    """Sets list their members by name where that is short, and otherwise by column number."""
    names = constraints.names
    by_name = len(" ".join(names)) <= _LONGEST_SET_BY_NAME and not any(" " in n for n in names)
    marks = {name: name if by_name else str(number) for number, name in enumerate(names, 1)}
    places = {node: place for place, node in enumerate(digraph)}
    nodes = [Node((" ".join(marks[n] for n in names if n in node) or "∅",)) for node in digraph]
    edges = [Edge(places[a], places[b], arrow=False) for a, b in digraph.edges]
    key = [] if by_name else [f"{marks[name]} = {name}" for name in names]
    return Sketch(nodes, edges, _listed("Key", key), graded=True)


def _torder(digraph: nx.DiGraph) -> Sketch:
    lines = {node: tuple(facts["label"].split("\n")) for node, facts in digraph.nodes.items()}
    alone = dict.fromkeys(n for n in digraph if len(lines[n]) == 1 and not digraph.degree[n])
    places = {node: place for place, node in enumerate(n for n in digraph if n not in alone)}
    edges = [Edge(places[a], places[b]) for a, b in digraph.edges]
    captions = _listed("In no implication", [lines[node][0] for node in alone])
    return Sketch([Node(lines[node]) for node in places], edges, captions)
