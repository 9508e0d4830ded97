"""Show the result of ``graph``: as a summary, a figure or a file."""

from collections.abc import Iterator
from typing import Any

from otsolve.api.graph import Graph
from otsolve.display.blocks import Block, Facts, Table, describe
from otsolve.display.diagrams import files
from otsolve.display.diagrams.diagram import diagram_of
from otsolve.display.views.basis import grammar_text, unranked_names
from otsolve.display.views.inconsistency import inconsistency_blocks
from otsolve.logic.antimatroids import order_type
from otsolve.logic.wording import in_words

_SHOWN = 60
_TITLES = {"hasse": "Hasse diagram", "antimatroid": "Lattice of feasible sets", "torder": "T-order"}


@describe.register
def _(graph: Graph) -> Iterator[Block]:
    if graph.inconsistency:
        yield from inconsistency_blocks(graph.inconsistency)
        return
    nodes, edges = graph.digraph.number_of_nodes(), graph.digraph.number_of_edges()
    facts = [("Graph", _TITLES[graph.kind]), ("Nodes", f"{nodes:,}"), ("Edges", f"{edges:,}")]
    if graph.basis is not None:
        facts.append(("Grammar", grammar_text(order_type(graph.basis))))
        if unranked := unranked_names(graph.basis):
            facts.append(("Unranked", ", ".join(unranked)))
    if graph.written:
        yield Facts([*facts, ("Wrote", graph.written)])
        return
    yield Facts(facts)
    header, rows = _listing(graph)
    if rows:
        yield Table(header, rows[:_SHOWN], labels=len(header))
    if len(rows) > _SHOWN:
        yield f"The other {len(rows) - _SHOWN:,} are in the JSON."


def _listing(graph: Graph) -> tuple[list[str], list[list[str]]]:
    if graph.basis is None:
        return ["If", "Then"], [[end.replace("\n", " = ") for end in edge] for edge in graph.edges]
    if graph.kind == "antimatroid":
        return ["Feasible set"], [[label] for label in graph.nodes]
    return ["Ranking"], [[in_words(row, graph.basis.constraints)] for row in graph.basis]


def plot(graph: Graph) -> Any:
    from otsolve.display.diagrams.pictures import draw  # matplotlib is slow to import.

    return draw(diagram_of(graph.digraph, graph.kind))


def encode(graph: Graph, format: str) -> bytes:
    return files.encode(graph.digraph, graph.kind, format)
