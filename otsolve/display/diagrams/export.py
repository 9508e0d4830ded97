"""Encode a graph as the contents of an SVG, PNG, PDF, DOT or GraphML file."""

import io
from typing import Any

import networkx as nx

from otsolve.display.diagrams.diagram import diagram_of, given_caption

# Graphviz reads a backslash in a label as an escape, and an ampersand as the start of an entity.
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n"})


def encode(digraph: nx.DiGraph, kind: str, format: str) -> bytes:
    """Return a graph of one of the kinds of :func:`otsolve.graph` as a file's contents."""
    if format == "dot":
        return _dot(digraph, kind).encode()
    if format == "graphml":
        return _graphml(digraph)
    from otsolve.display.diagrams.pictures import picture  # matplotlib is slow to import.

    return picture(diagram_of(digraph, kind), format)


def _dot(digraph: nx.DiGraph, kind: str) -> str:
    numbers = {node: number for number, node in enumerate(digraph)}
    lines = [f"digraph {kind} {{", "  node [shape=box, style=rounded];"]
    if caption := given_caption(digraph):
        lines.append(f'  label="{caption.translate(_DOT_ESCAPES)}";')
    if kind == "typohedron":
        lines.append("  edge [arrowhead=none];")
    for node, attributes in digraph.nodes.items():
        label = f'label="{attributes["label"].translate(_DOT_ESCAPES)}"'
        if "disjunction" in attributes:
            label = 'label="or", shape=circle, style=dashed, margin=0, width=0.3'
        lines.append(f"  n{numbers[node]} [{label}];")
    for (tail, head), attributes in digraph.edges.items():
        style = " [style=dashed, arrowhead=none]" if "disjunction" in attributes else ""
        lines.append(f"  n{numbers[tail]} -> n{numbers[head]}{style};")
    return "\n".join([*lines, "}", ""])


def _graphml(digraph: nx.DiGraph) -> bytes:
    """Name the nodes by their labels, and keep the attributes for which GraphML has a type."""

    def plain(attributes: dict[str, Any]) -> dict[str, Any]:
        return {key: v for key, v in attributes.items() if isinstance(v, str | int | float)}

    labels = dict(digraph.nodes(data="label"))
    copy: nx.DiGraph = nx.DiGraph(**plain(digraph.graph))
    copy.add_nodes_from((labels[node], plain(data)) for node, data in digraph.nodes.data())
    copy.add_edges_from((labels[a], labels[b], plain(data)) for a, b, data in digraph.edges.data())
    document = io.BytesIO()
    nx.write_graphml(copy, document)
    return document.getvalue()
