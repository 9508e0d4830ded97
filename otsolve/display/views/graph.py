"""Show the result of ``graph``: as a summary, a figure or a file."""

from collections.abc import Iterator
from typing import Any

from otsolve.api.graph import Graph
from otsolve.core.ercs import ERCSet
from otsolve.core.rankings import in_words, quoted
from otsolve.display.blocks import Block, Facts, Table
from otsolve.display.diagrams import export
from otsolve.display.diagrams.diagram import diagram_of
from otsolve.display.views.analysis_tables import analyses_text
from otsolve.display.views.basis import agreement_blocks, grammar_facts
from otsolve.display.views.data import the_rest
from otsolve.display.views.inconsistency import describe_if_consistent
from otsolve.logic.antimatroids import order_type

_SHOWN = 60
_TITLES = {
    "hasse": "Hasse diagram",
    "antimatroid": "Lattice of feasible sets",
    "torder": "T-order",
    "typohedron": "Typohedron",
}


@describe_if_consistent
def _(graph: Graph) -> Iterator[Block]:
    nodes, edges = graph.digraph.number_of_nodes(), graph.digraph.number_of_edges()
    facts = {"Graph": _TITLES[graph.kind], "Nodes": f"{nodes:,}", "Edges": f"{edges:,}"}
    grammar = {} if graph.basis is None else grammar_facts(graph.basis, order_type(graph.basis))
    is_shared = graph.basis is not None and graph.analyses != 1 and not graph.parses
    if is_shared:
        facts["Analyses"] = f"{analyses_text(graph.analyses)}; this is what they all agree on"
    given = graph.digraph.graph.get("given")
    yield Facts.of({**facts, **grammar, "Given rankings": given, "Wrote": graph.written})
    if graph.written:
        return
    if is_shared and graph.kind == "hasse":
        yield from _agreement(graph)
        return
    header, rows = _listing(graph)
    if rows:
        yield Table(header, rows[:_SHOWN], labels=len(header))
    yield from the_rest(rows, _SHOWN)


def _agreement(graph: Graph) -> Iterator[Block]:
    own = [(each.basis or ERCSet(), each.parses) for each in graph.by_analysis]
    return agreement_blocks(graph.basis or ERCSet(), own)


def _listing(graph: Graph) -> tuple[list[str], list[list[str]]]:
    if graph.kind == "typohedron":
        return ["Language", "Becomes", "By reversing"], [
            [
                f"#{first}",
                f"#{second}",
                "; or ".join(f"{quoted(x)} ≫ {quoted(y)}" for x, y in edge["swaps"]),
            ]
            for (first, second), edge in graph.digraph.edges.items()
        ]
    if graph.basis is None:
        return ["If", "Then"], [[end.replace("\n", " = ") for end in edge] for edge in graph.edges]
    if graph.kind == "antimatroid":
        return ["Feasible set"], [[label] for label in graph.nodes]
    return ["Ranking"], [[in_words(row, graph.basis.constraints)] for row in graph.basis]


def plot(graph: Graph) -> Any:
    from otsolve.display.diagrams.pictures import draw  # matplotlib is slow to import.

    return draw(diagram_of(graph.digraph, graph.kind))


def encode(graph: Graph, format: str) -> bytes:
    return export.encode(graph.digraph, graph.kind, format)
