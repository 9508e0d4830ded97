"""What a picture of a graph shows: its words, and which nodes share a box."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from math import ceil, sqrt
from typing import NamedTuple

import networkx as nx

from otsolve.core.constraints import Constraints
from otsolve.languages.graphs import Graph

_MOST_NODES_KEPT_APART = 12
_SHARED_BOXES = "A line at a shared box stands for one at each of its constraints."
_TALLEST_COLUMN = 6
_LONGEST_SET_BY_NAME = 20


class Node(NamedTuple):
    lines: tuple[str, ...]
    is_junction: bool = False


class Edge(NamedTuple):
    tail: int
    head: int
    dashed: bool = False
    arrow: bool = True


@dataclass(frozen=True)
class Sketch:
    """Nodes, edges between their positions, and captions as pieces that no line break parts."""

    nodes: list[Node]
    edges: list[Edge]
    captions: list[list[str]]
    straight: bool = False


def sketch(graph: Graph) -> Sketch:
    if graph.kind == "antimatroid" and graph.basis is not None:
        return _lattice(graph.digraph, graph.basis.constraints)
    if graph.kind == "hasse":
        return _order(graph.digraph, "Unranked", share_boxes=True)
    return _order(graph.digraph, "No implications", share_boxes=False)


def _order(digraph: nx.DiGraph, unconnected: str, *, share_boxes: bool) -> Sketch:
    """Unconnected nodes go to a caption. In a crowd, nodes with the same edges share a box."""
    labels = dict(digraph.nodes(data="label"))
    twins = defaultdict(list)
    for node in digraph:
        twins[frozenset(digraph.pred[node]), frozenset(digraph.succ[node])].append(node)
    alone = [labels[node] for node in twins.pop((frozenset(), frozenset()), [])]
    crowded = share_boxes and len(digraph) - len(alone) > _MOST_NODES_KEPT_APART
    nodes: list[Node] = []
    places: dict[Hashable, int] = {}
    for group in twins.values():
        is_junction = "disjunction" in digraph.nodes[group[0]]
        for box in [group] if crowded else ([node] for node in group):
            places.update(dict.fromkeys(box, len(nodes)))
            lines = ("or",) if is_junction else _lines([labels[node] for node in box])
            nodes.append(Node(lines, is_junction))
    edges = dict.fromkeys(
        Edge(places[tail], places[head], dashed, not dashed)
        for tail, head, dashed in digraph.edges(data="disjunction", default=False)
    )
    captions = [_listed(unconnected, alone)] if alone else []
    if len(nodes) < len(places):
        captions.append(_SHARED_BOXES.split())
    return Sketch(nodes, list(edges), captions)


def _listed(title: str, items: list[str]) -> list[str]:
    items = [item.replace("\n", " = ") for item in items]
    return [f"{title}:", *(f"{item}," for item in items[:-1]), *items[-1:]]


def _lines(labels: list[str]) -> tuple[str, ...]:
    """One label to a line, unless that would make the box very tall."""
    across = ceil(sqrt(len(labels) / _TALLEST_COLUMN))
    rows = (", ".join(labels[at : at + across]) for at in range(0, len(labels), across))
    return tuple(line for row in rows for line in row.split("\n"))


def _lattice(digraph: nx.DiGraph, constraints: Constraints) -> Sketch:
    """Sets list their members by name where that is short, and otherwise by column number."""
    names = constraints.names
    by_name = len(" ".join(names)) <= _LONGEST_SET_BY_NAME and not any(" " in n for n in names)
    marks = {name: name if by_name else str(number) for number, name in enumerate(names, 1)}
    places = {node: place for place, node in enumerate(digraph)}
    nodes = [Node((" ".join(marks[n] for n in names if n in node) or "∅",)) for node in digraph]
    edges = [Edge(places[tail], places[head], arrow=False) for tail, head in digraph.edges]
    key = [] if by_name else [_listed("Key", [f"{marks[name]} = {name}" for name in names])]
    return Sketch(nodes, edges, key, straight=True)
