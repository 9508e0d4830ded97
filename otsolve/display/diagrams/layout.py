"""Lay a diagram out with Graphviz's ``dot``. Lengths are in points."""

import json
from collections.abc import Sequence
from itertools import groupby
from math import sqrt
from typing import NamedTuple, TypeAlias

import numpy as np

from otsolve.display.diagrams.diagram import Diagram
from otsolve.runtime.processes import ChildFailed, run_python
from otsolve.utils.errors import Stop, Stopped

Point: TypeAlias = tuple[float, float]

POINTS_PER_INCH = 72
_FEW_EDGES = 120
_GAP = 27.0
_FLATTEST_LATTICE = 0.45
# pygraphviz holds the GIL while it works, so only a process of its own can be stopped at a limit.
_DOT = """import sys, pygraphviz
sys.stdout.buffer.write(pygraphviz.AGraph(string=input()).draw(format="json0", prog="dot"))
"""


class Route(NamedTuple):
    """The course of an edge."""

    curve: list[Point]
    """A start, then three points for each cubic Bézier piece."""
    tip: Point | None
    """Where the arrow that continues the curve ends."""


class Placement(NamedTuple):
    """The size of a picture, and the places of a diagram's nodes and edges in their order."""

    width: float
    height: float
    centres: list[Point]
    routes: list[Route]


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
    if diagram.is_lattice:
        return _lattice_layout(centres, diagram, sizes)
    edges = sorted(answer.get("edges", ()), key=lambda edge: int(edge["id"]))
    return Placement(width, height, centres, [_route(edge["pos"]) for edge in edges])


def _dot_source(diagram: Diagram, sizes: Sequence[Point]) -> str:
    gap = _GAP * max(1, sqrt(len(diagram.edges) / _FEW_EDGES))
    statements = [
        f"nodesep=0.16; ranksep={gap / POINTS_PER_INCH:.3f}; splines={not diagram.is_lattice}",
        'node [label="", fixedsize=true]; edge [arrowsize=0.55]',
    ]
    if len(diagram.edges) > _FEW_EDGES:
        statements.append("mclimit=0.3; nslimit=2")  # Fewer iterations, to save time.
    for number, (node, size) in enumerate(zip(diagram.nodes, sizes, strict=True)):
        width, height = (length / POINTS_PER_INCH for length in size)
        shape = "circle" if node.is_disjunction else "box"
        statements.append(f"{number} [shape={shape}, width={width:.3f}, height={height:.3f}]")
    for number, edge in enumerate(diagram.edges):
        arrow = "forward" if edge.arrow else "none"
        statements.append(f"{edge.upper} -> {edge.lower} [id={number}, dir={arrow}]")
    return f"digraph {{ {'; '.join(statements)} }}"


def _point(text: str) -> Point:
    x, y = text.split(",")
    return float(x), float(y)


def _route(text: str) -> Route:
    points = text.split()
    tip = _point(points.pop(0).removeprefix("e,")) if text.startswith("e,") else None
    return Route([_point(point) for point in points], tip)


def _lattice_layout(centres: list[Point], diagram: Diagram, sizes: Sequence[Point]) -> Placement:
    """Keep the order within each of ``dot``'s levels, but centre them and straighten the edges."""
    ordered = sorted(range(len(sizes)), key=lambda node: centres[node][::-1])
    levels = [list(level) for _, level in groupby(ordered, lambda node: centres[node][1])]
    ends = [np.cumsum([sizes[node][0] + _GAP / 3 for node in level]) for level in levels]
    width, box = max(end[-1] for end in ends), max(height for _, height in sizes)
    step = max(box + _GAP, _FLATTEST_LATTICE * width / len(levels))
    for number, (level, end) in enumerate(zip(levels, ends, strict=True)):
        for node, right in zip(level, end + (width - end[-1]) / 2, strict=True):
            centres[node] = right - (sizes[node][0] + _GAP / 3) / 2, number * step + box / 2
    routes = []
    for edge in diagram.edges:
        (x0, y0), (x1, y1) = centres[edge.upper], centres[edge.lower]
        start, finish = (x0, y0 - box / 2), (x1, y1 + box / 2)
        routes.append(Route([start, start, finish, finish], None))
    return Placement(width, (len(levels) - 1) * step + box, centres, routes)
