"""A graph in the format that a file's suffix names."""

import io
import os
from pathlib import Path
from typing import Any

import networkx as nx

from otsolve.api.graph import Graph
from otsolve.core.errors import InputError
from otsolve.formats.files import write_file

_FORMATS = ("svg", "png", "pdf", "dot", "graphml")
# Graphviz reads a backslash in a label as an escape, and an ampersand as the start of an entity.
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n"})


def format_of(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix.lower()[1:]
    if suffix not in _FORMATS:
        endings = ", ".join(f".{name}" for name in _FORMATS)
        raise InputError(f"a graph's file name must end in one of {endings}", file=os.fspath(path))
    return suffix


def save(graph: Graph, path: str | os.PathLike[str]) -> None:
    write_file(path, _encoded(graph, format_of(path)), graph.inputs)


def inline_svg(graph: Graph) -> str:
    document = _encoded(graph, "svg").decode()
    return document[document.index("<svg") :]


def _encoded(graph: Graph, form: str) -> bytes:
    if graph.refuted:
        raise InputError("no ranking fits the data, so they have no graph")
    if form == "dot":
        return _dot(graph).encode()
    if form == "graphml":
        return _graphml(graph.digraph)
    from otsolve.display.diagrams.pictures import picture
    from otsolve.display.diagrams.sketches import sketch

    return picture(sketch(graph), form)


def _dot(graph: Graph) -> str:
    digraph = graph.digraph
    numbers = {node: number for number, node in enumerate(digraph)}
    lines = [f"digraph {graph.kind} {{", "  node [shape=box, style=rounded];"]
    for node, facts in digraph.nodes.items():
        label = f'label="{facts["label"].translate(_DOT_ESCAPES)}"'
        if "disjunction" in facts:
            label = 'label="or", shape=circle, style=dashed, margin=0, width=0.3'
        lines.append(f"  n{numbers[node]} [{label}];")
    for (tail, head), facts in digraph.edges.items():
        style = " [style=dashed, arrowhead=none]" if "disjunction" in facts else ""
        lines.append(f"  n{numbers[tail]} -> n{numbers[head]}{style};")
    return "\n".join([*lines, "}", ""])


def _graphml(digraph: nx.DiGraph) -> bytes:
    """Nodes go by their labels, and keep those attributes for which GraphML has a type."""

    def plain(facts: dict[str, Any]) -> dict[str, Any]:
        return {key: fact for key, fact in facts.items() if isinstance(fact, str | int | float)}

    labels = dict(digraph.nodes(data="label"))
    copy: nx.DiGraph = nx.DiGraph()
    copy.add_nodes_from((labels[node], plain(facts)) for node, facts in digraph.nodes.items())
    copy.add_edges_from(
        (labels[a], labels[b], plain(facts)) for a, b, facts in digraph.edges.data()
    )
    document = io.BytesIO()
    nx.write_graphml(copy, document)
    return document.getvalue()
