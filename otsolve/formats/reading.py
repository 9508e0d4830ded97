"""Read a file of any supported format, chosen by its content."""

from dataclasses import replace

from otsolve.core.ercs import ERCSet
from otsolve.core.tableaux import Tableaux
from otsolve.formats.files import FilePath, located, name_of, naming, read_text
from otsolve.formats.grids import text_grid
from otsolve.formats.layouts import read_grid


def read(source: FilePath, *, encoding: str | None = None) -> Tableaux | ERCSet:
    """Read tableaux or ERCs from a file, or from standard input for ``-``."""
    with naming(name_of(source)):
        data = read_grid(text_grid(read_text(source, encoding)))
    return replace(data, file=name_of(source), paths=(located(source),))
