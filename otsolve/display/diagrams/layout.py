"""Lay a diagram out with Graphviz's ``dot``. Lengths are in points."""

import json
from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple, TypeAlias

from otsolve.display.diagrams.diagram import Diagram
from otsolve.runtime.processes import ChildFailed, run_python
from otsolve.utils.errors import Stop, Stopped

Point: TypeAlias = tuple[float, float]

POINTS_PER_INCH = 72
_FEW_EDGES = 120
_FEW_STRAIGHT_EDGES = 25
_GAP = 27.0
# pygraphviz holds the GIL while it works, so only a process of its own can be stopped at a limit.
_DOT = """import sys, pygraphviz
sys.stdout.buffer.write(pygraphviz.AGraph(string=input()).draw(format="json0", prog="dot"))
"""


class Placement(NamedTuple):
    """The size of a picture, and the places of a diagram's nodes and edges in their order."""

    width: float
    height: float
    centres: list[Point]
    curves: list[list[Point]]
    """For each edge a start, then three points for each cubic Bézier piece."""


def lay_out(diagram: Diagram, sizes: Sequence[Point]) -> Placement:
    """Lay out nodes of these sizes. Graphviz sees no text, so the system's fonts play no part."""
    if not diagram.nodes:
        return Placement(0, 0, [], [])
    request = _dot_source(diagram, sizes).encode()
    try:
        answer = json.loads(run_python(_DOT, request, "Laying out the picture"))
    except ChildFailed as failure:
        raise Stopped(Stop.GAVE_UP, f"Graphviz could not lay the picture out: {failure}") from None
    _, _, width, height = map(float, answer["bb"].split(","))
    centres = [_point(node["pos"]) for node in answer["objects"]]
    edges = sorted(answer.get("edges", ()), key=lambda edge: int(edge["id"]))
    curves = [list(map(_point, edge["pos"].split())) for edge in edges]
    return Placement(width, height, centres, curves)


def _dot_source(diagram: Diagram, sizes: Sequence[Point]) -> str:
    few = _FEW_STRAIGHT_EDGES if diagram.is_lattice else _FEW_EDGES
    gap = _GAP * max(1, sqrt(len(diagram.edges) / few))
    statements = [
        f"nodesep=0.16; ranksep={gap / POINTS_PER_INCH:.3f}",
        'node [label="", fixedsize=true]; edge [dir=none]',
    ]
    if diagram.is_lattice:
        statements.append("splines=false; edge [tailport=s, headport=n]")
    if len(diagram.edges) > _FEW_EDGES:
        statements.append("mclimit=0.3; nslimit=2")  # Fewer iterations, to save time.
    for number, (node, size) in enumerate(zip(diagram.nodes, sizes, strict=True)):
        width, height = (length / POINTS_PER_INCH for length in size)
        shape = "circle" if node.is_disjunction else "box"
        statements.append(f"{number} [shape={shape}, width={width:.3f}, height={height:.3f}]")
    for number, edge in enumerate(diagram.edges):
        statements.append(f"{edge.upper} -> {edge.lower} [id={number}]")
    return f"digraph {{ {'; '.join(statements)} }}"


def _point(text: str) -> Point:
    x, y = text.split(",")
    return float(x), float(y)
