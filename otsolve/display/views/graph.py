"""Show the result of ``graph``: as a summary, a figure or a file."""

import io
from typing import Any

import networkx as nx

from otsolve.api.graph import Graph
from otsolve.core.rankings import in_words, quoted
from otsolve.display.blocks import Blocks, Facts, Table
from otsolve.display.diagrams.diagram import diagram_of, given_caption
from otsolve.display.views.basis import agreement_blocks, grammar_facts
from otsolve.display.views.data import first_rows
from otsolve.display.views.inconsistency import describe_if_consistent
from otsolve.display.views.wording import analyses_text
from otsolve.logic.antimatroids import order_type

_SHOWN = 60
_TITLES = {
    "hasse": "Hasse diagram",
    "antimatroid": "Lattice of feasible sets",
    "torder": "T-order",
    "typohedron": "Typohedron",
}
# Graphviz reads a backslash in a label as an escape, and an ampersand as the start of an entity.
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n"})


@describe_if_consistent
def _(graph: Graph) -> Blocks:
    nodes, edges = graph.digraph.number_of_nodes(), graph.digraph.number_of_edges()
    facts = {"Graph": _TITLES[graph.kind], "Nodes": f"{nodes:,}", "Edges": f"{edges:,}"}
    grammar = {} if graph.basis is None else grammar_facts(graph.basis, order_type(graph.basis))
    is_shared = graph.basis is not None and graph.analyses != 1 and not graph.parses
    if is_shared:
        facts["Analyses"] = f"{analyses_text(graph.analyses)}; this is what they all agree on"
    given = graph.digraph.graph.get("given")
    yield Facts({**facts, **grammar, "Given rankings": given, "Wrote": graph.written})
    if graph.written:
        return
    if is_shared and graph.kind == "hasse":
        yield from agreement_blocks(graph.basis, [(g.basis, g.parses) for g in graph.by_analysis])
    else:
        header, rows = _listing(graph)
        yield from first_rows(Table(header, rows, labels=len(header)), _SHOWN)


def _listing(graph: Graph) -> tuple[list[str], list[list[str]]]:
    if graph.kind == "typohedron":
        rows = []
        for (first, second), edge in graph.digraph.edges.items():
            swaps = "; or ".join(f"{quoted(x)} ≫ {quoted(y)}" for x, y in edge["swaps"])
            rows.append([f"#{first}", f"#{second}", swaps])
        return ["Language", "Becomes", "By reversing"], rows
    if graph.basis is None:
        return ["If", "Then"], [[end.replace("\n", " = ") for end in edge] for edge in graph.edges]
    if graph.kind == "antimatroid":
        return ["Feasible set"], [[label] for label in graph.nodes]
    return ["Ranking"], [[in_words(row, graph.basis.constraints)] for row in graph.basis]


def plot(graph: Graph) -> Any:
    from otsolve.display.diagrams.pictures import draw  # matplotlib is slow to import.

    return draw(diagram_of(graph.digraph, graph.kind))


def encode(graph: Graph, format: str) -> bytes:
    """Return the contents of an SVG, PNG, PDF, DOT or GraphML file."""
    if format == "dot":
        return _dot(graph.digraph, graph.kind).encode()
    if format == "graphml":
        return _graphml(graph.digraph)
    from otsolve.display.diagrams.pictures import picture

    return picture(diagram_of(graph.digraph, graph.kind), format)


def _dot(digraph: nx.DiGraph, kind: str) -> str:
    """Return Graphviz source, with a node for each of the graph's."""
    numbers = {node: number for number, node in enumerate(digraph)}
    lines = [f"digraph {kind} {{", "  node [shape=box, style=rounded];"]
    for caption in given_caption(digraph):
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
