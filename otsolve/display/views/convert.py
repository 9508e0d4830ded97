"""The summary of a conversion: the file, its format and its sizes."""

from otsolve.core.tableaux import Tableaux
from otsolve.display.blocks import Blocks, Facts, describe
from otsolve.formats.writers.conversion import Conversion


@describe.register
def _(conversion: Conversion) -> Blocks:
    data = conversion.data
    sizes = {"Constraints": len(data.constraints)}
    if isinstance(data, Tableaux):
        sizes |= {"Inputs": len(data), "Candidates": sum(len(t.candidates) for t in data)}
    else:
        sizes["ERCs"] = len(data)
    written = [("Wrote", conversion.path), ("Format", conversion.format)]
    yield Facts([*written, *((label, f"{size:,}") for label, size in sizes.items())])
