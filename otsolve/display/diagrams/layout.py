"""Where the boxes and edges of a sketch go, according to Graphviz's ``dot``. Lengths are points."""

import json
import random
import subprocess
import sys
from collections.abc import Sequence
from itertools import groupby
from math import sqrt
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from otsolve.core.errors import InputError
from otsolve.core.limits import checkpoint, supervise
from otsolve.display.diagrams.sketches import Sketch

Point: TypeAlias = tuple[float, float]

POINTS_PER_INCH = 72
_FEW_EDGES = 120
_ATTEMPTS = 30
_GAP = 27.0
_FLATTEST_LATTICE = 0.45
_LENGTH_AS_BAD_AS_A_CROSSING = 150
# pygraphviz holds the GIL while it works, so only a process of its own can be stopped at a limit.
_DOT = """import json, sys, pygraphviz
answers = [pygraphviz.AGraph(string=line).draw(format="json0", prog="dot") for line in sys.stdin]
json.dump([json.loads(answer) for answer in answers], sys.stdout)
"""


class Route(NamedTuple):
    curve: list[Point]
    """A start, then three points for each cubic Bézier piece."""
    tip: Point | None
    """Where the arrow that continues the curve ends."""


class Layout(NamedTuple):
    width: float
    height: float
    centres: list[Point]
    routes: list[Route]


def lay_out(sketch: Sketch, sizes: Sequence[Point]) -> Layout:
    """The clearest of several layouts, for ``dot``'s depends much on the order of its input.

    Graphviz is given sizes and no text, so the system's fonts play no part.
    """
    if not sketch.nodes:
        return Layout(0, 0, [], [])
    statements = _statements(sketch, sizes)
    few = len(sketch.edges) <= _FEW_EDGES
    orders = [statements]
    if few and not sketch.graded:
        shuffled, attempts = random.Random(0).sample, min(_ATTEMPTS, len(sketch.edges))
        orders += [shuffled(statements, len(statements)) for _ in range(attempts)]
    gap = _GAP * max(1, sqrt(len(sketch.edges) / _FEW_EDGES))
    settings = (
        f"nodesep=0.16; ranksep={gap / POINTS_PER_INCH:.3f}; splines={not sketch.graded}; "
        f"{'' if few else 'mclimit=0.3; nslimit=2;'} "
        'node [label="", fixedsize=true]; edge [arrowsize=0.55];'
    )
    answers = _run_dot([f"digraph {{ {settings} {'; '.join(order)} }}" for order in orders])
    layouts = [_layout(answer) for answer in answers]
    if sketch.graded:
        return _centred(layouts[0], sketch, sizes)
    return min(layouts, key=_clutter) if few else layouts[0]


def _statements(sketch: Sketch, sizes: Sequence[Point]) -> list[str]:
    statements = []
    for number, (node, size) in enumerate(zip(sketch.nodes, sizes, strict=True)):
        width, height = (length / POINTS_PER_INCH for length in size)
        shape = "circle" if node.is_junction else "box"
        statements.append(f"{number} [shape={shape}, width={width:.3f}, height={height:.3f}]")
    for number, edge in enumerate(sketch.edges):
        arrow = "forward" if edge.arrow else "none"
        statements.append(f"{edge.upper} -> {edge.lower} [id={number}, dir={arrow}]")
    return statements


def _run_dot(graphs: list[str]) -> list[dict[str, Any]]:
    pipe = subprocess.PIPE
    dot = subprocess.Popen([sys.executable, "-P", "-c", _DOT], stdin=pipe, stdout=pipe, stderr=pipe)
    request = "\n".join(graphs).encode()
    try:
        ((answer, complaint),) = supervise(
            [lambda: dot.communicate(request)], dot.kill, lambda: "Laying out the picture"
        )
    finally:
        dot.kill()
    if dot.returncode:
        checkpoint()  # Ctrl-C in a terminal reaches Graphviz too.
        cause = complaint.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"Graphviz could not lay out the picture ({cause}); try .dot or .graphml")
    return json.loads(answer)


def _layout(answer: dict[str, Any]) -> Layout:
    _, _, width, height = map(float, answer["bb"].split(","))
    nodes = sorted(answer["objects"], key=lambda node: int(node["name"]))
    edges = sorted(answer.get("edges", ()), key=lambda edge: int(edge["id"]))
    centres = [_point(node["pos"]) for node in nodes]
    return Layout(width, height, centres, [_route(edge["pos"]) for edge in edges])


def _point(text: str) -> Point:
    x, y = text.split(",")
    return float(x), float(y)


def _route(text: str) -> Route:
    points = text.split()
    tip = _point(points.pop(0).removeprefix("e,")) if text.startswith("e,") else None
    return Route([_point(point) for point in points], tip)


def _centred(layout: Layout, sketch: Sketch, sizes: Sequence[Point]) -> Layout:
    """The same levels in the same order, each centred, with straight edges that cross no box."""
    ordered = sorted(range(len(sizes)), key=lambda node: layout.centres[node][::-1])
    levels = [list(level) for _, level in groupby(ordered, lambda node: layout.centres[node][1])]
    ends = [np.cumsum([sizes[node][0] + _GAP / 3 for node in level]) for level in levels]
    width, box = max(end[-1] for end in ends), max(height for _, height in sizes)
    step = max(box + _GAP, _FLATTEST_LATTICE * width / len(levels))
    centres = list(layout.centres)
    for number, (level, end) in enumerate(zip(levels, ends, strict=True)):
        for node, right in zip(level, end + (width - end[-1]) / 2, strict=True):
            centres[node] = right - (sizes[node][0] + _GAP / 3) / 2, number * step + box / 2
    routes = []
    for edge in sketch.edges:
        (x0, y0), (x1, y1) = centres[edge.upper], centres[edge.lower]
        start, finish = (x0, y0 - box / 2), (x1, y1 + box / 2)
        routes.append(Route([start, start, finish, finish], None))
    return Layout(width, (len(levels) - 1) * step + box, centres, routes)


def _clutter(layout: Layout) -> int:
    """Crossings, and the length of the edges, each taken as the polygon of its control points."""
    if not layout.routes:
        return 0
    knots = [np.array(route.curve) @ [1, 1j] for route in layout.routes]
    starts = np.concatenate([points[:-1] for points in knots])
    ends = np.concatenate([points[1:] for points in knots])
    turn = (ends - starts).conj()[:, None]
    sides = [(turn * (points - starts[:, None])).imag for points in (starts, ends)]
    parts = sides[0] * sides[1] < -1e-6  # The line of one side parts the ends of the other.
    crossings = (parts & parts.T).sum() / 2
    length = np.abs(ends - starts).sum() + layout.width
    return round(crossings + length / _LENGTH_AS_BAD_AS_A_CROSSING)  # Near ties keep file order.
