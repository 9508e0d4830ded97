"""Draw a diagram with matplotlib, as SVG, PNG or PDF. Lengths are in points."""

import warnings
from collections.abc import Iterator, Sequence
from math import sqrt

import matplotlib
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Circle, FancyArrowPatch, FancyBboxPatch, PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from otsolve.display.diagrams.diagram import Box, Diagram, Edge
from otsolve.display.diagrams.layout import POINTS_PER_INCH, Point, lay_out
from otsolve.display.plotting import COLOURS, NotebookFigure, image
from otsolve.display.table_sizes import wrapped
from otsolve.runtime.limits import checkpoint
from otsolve.utils.errors import InputError

MAX_NODES = 1_000
MAX_EDGES = 3_000

# matplotlib ships both DejaVu fonts, which cover the IPA. A browser may fall back on the last.
_FAMILIES = ["DejaVu Serif", "DejaVu Sans", "serif"]
_FONT = FontProperties(family=_FAMILIES, size=10)
_SMALL_FONT = FontProperties(family=_FAMILIES, size=8.5)
# Text stays text in SVG and PDF.
_STYLE = {
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "text.usetex": False,
    "font.serif": _FAMILIES[:1],
}
_LEADING = 13.0
_PADDING = 5.0
_OR_DIAMETER = 17.0
_MARGIN = 6.0
_NARROWEST_CAPTION = 260.0
_LETTER_WIDTH = 4.7
_STROKE = 0.7
_DASHES = (0, (4, 2.5))
_ARROW = "-|>,head_length=4.5,head_width=1.3"
_OR_COLOUR = COLOURS[0]
_DPI = 300
_MAX_PIXELS = 30e6
_LONGEST_SIDE_IN_PIXELS = 30_000


def picture(diagram: Diagram, format: str) -> bytes:
    """Return the contents of an SVG, PNG or PDF file."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        # The viewer of an SVG chooses the glyphs. Elsewhere a missing one would be an empty box.
        warnings.filterwarnings("ignore" if format == "svg" else "error", "Glyph .* missing")
        try:
            figure = draw(diagram)
        except UserWarning as missing:
            cause = str(missing).partition(" from font")[0]
            raise InputError(f"{cause} from the fonts of PNG and PDF; write .svg") from None
        checkpoint("Drawing the picture")
        width, height = figure.get_size_inches()
        dpi = min(
            _DPI, sqrt(_MAX_PIXELS / width / height), _LONGEST_SIDE_IN_PIXELS / max(width, height)
        )
        return image(figure, format, dpi=dpi)


def draw(diagram: Diagram) -> Figure:
    """Lay the diagram out, and draw it on a figure of just the size that it needs."""
    if len(diagram.nodes) > MAX_NODES or len(diagram.edges) > MAX_EDGES:
        raise InputError(
            f"a picture holds up to {MAX_NODES:,} nodes and {MAX_EDGES:,} edges, and this has "
            f"{len(diagram.nodes):,} and {len(diagram.edges):,}; write it as .dot or .graphml"
        )
    sizes = [_size(node) for node in diagram.nodes]
    layout = lay_out(diagram, sizes)
    artists = list(map(_edge, diagram.edges, layout.curves))
    for node, centre, size in zip(diagram.nodes, layout.centres, sizes, strict=True):
        artists += _node(node, centre, size)

    room = int(max(layout.width, _NARROWEST_CAPTION) / _LETTER_WIDTH)
    lines = [line for caption in diagram.captions for line in wrapped(caption, room)]
    depth = _LEADING * (len(lines) + 1) if lines else 0
    artists += _centred(lines, (layout.width / 2, -(depth + _LEADING) / 2), _SMALL_FONT)

    width = max([layout.width, *(_width(line, _SMALL_FONT) for line in lines)]) + 2 * _MARGIN
    height = layout.height + depth + 2 * _MARGIN
    figure = NotebookFigure((width / POINTS_PER_INCH, height / POINTS_PER_INCH))
    origin = (width - layout.width) / 2, depth + _MARGIN
    to_page = Affine2D().translate(*origin).scale(1 / POINTS_PER_INCH) + figure.dpi_scale_trans
    for artist in artists:
        artist.set_transform(to_page)
        figure.add_artist(artist)
    return figure


def _width(line: str, font: FontProperties) -> float:
    return text_to_path.get_text_width_height_descent(line, font, ismath=False)[0]


def _size(node: Box) -> Point:
    if node.is_disjunction:
        return _OR_DIAMETER, _OR_DIAMETER
    width = max(_width(line, _FONT) for line in node.lines)
    return width + 2 * _PADDING, _LEADING * len(node.lines) + _PADDING


def _centred(lines: Sequence[str], centre: Point, font: FontProperties) -> Iterator[Artist]:
    x, y = centre
    baseline = y + _LEADING * (len(lines) - 1) / 2 - 0.33 * font.get_size_in_points()
    for number, line in enumerate(lines):
        at = x, baseline - _LEADING * number
        yield Text(*at, line, color="black", fontproperties=font, ha="center", parse_math=False)


def _node(node: Box, centre: Point, size: Point) -> Iterator[Artist]:
    (x, y), (width, height) = centre, size
    if node.is_disjunction:
        yield Circle(centre, width / 2, fc="#DDEBF5", ec=_OR_COLOUR, lw=_STROKE)
    else:
        corner = x - width / 2, y - height / 2
        rounded = "round,pad=0,rounding_size=2.5"
        yield FancyBboxPatch(corner, *size, rounded, fc="white", ec="black", lw=_STROKE)
    yield from _centred(node.lines, centre, _SMALL_FONT if node.is_disjunction else _FONT)


def _edge(edge: Edge, points: list[Point]) -> Artist:
    curve = Path(points, [Path.MOVETO, *[Path.CURVE4] * (len(points) - 1)])
    if edge.arrow:
        return FancyArrowPatch(path=curve, arrowstyle=_ARROW, color="black", lw=_STROKE)
    colour, style = (_OR_COLOUR, _DASHES) if edge.dashed else ("black", "-")
    return PathPatch(curve, fill=False, ec=colour, lw=_STROKE, ls=style)
