"""The style that all plots share, and saving a plot as SVG, PNG or PDF."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from otsolve.api.command import IMAGE_FORMATS, format_of
from otsolve.formats.files import FilePath, write_file

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
"""Okabe and Ito's palette, which colour-blind readers can tell apart."""

_STYLE = {
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 10,
    "grid.color": "#E6E6E6",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "otsolve",
    "text.usetex": False,
}
# Without a date, the same plot is the same file.
_METADATA = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


class NotebookFigure(Figure):
    """A figure that draws itself in a notebook, as a plain one does only once pyplot is in use."""

    def _repr_png_(self) -> bytes:
        return image(self, "png", dpi=self.dpi)


@contextmanager
def new_figure(width: float = 7.0, height: float = 4.2) -> Iterator[Figure]:
    """Make a figure of so many inches, outside pyplot. The style holds inside the block."""
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        yield NotebookFigure((width, height), layout="constrained")


def literal(text: str) -> str:
    r"""Escape a label, so that matplotlib does not read it as a formula.

    >>> print(literal("$a$"))
    \$a\$
    """
    return text.replace("$", r"\$")


def image(figure: Figure, kind: str = "svg", dpi: float = 150) -> bytes:
    """Return the figure as the contents of an SVG, PNG or PDF file."""
    buffer = io.BytesIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        if kind == "svg":  # Its text stays text, and the viewer supplies the glyphs.
            warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(buffer, format=kind, dpi=dpi, metadata=_METADATA[kind])
    return buffer.getvalue()


def save(figure: Figure, path: FilePath, inputs: Iterable[FilePath] = ()) -> None:
    """Write the figure whole or not at all, and never over one of the ``inputs``."""
    write_file(path, image(figure, format_of(path, IMAGE_FORMATS)), inputs)


def saved(figure: Figure, path: FilePath | None, inputs: Iterable[FilePath]) -> Figure:
    """Return the figure, having saved it if there is a ``path``."""
    if path is not None:
        save(figure, path, inputs)
    return figure
