"""The command line of ``otsolve convert``."""

from typing import Any

import click

import otsolve
from otsolve.cli import flags
from otsolve.cli.flags import FAITH, SOURCE, VARIATION, command

_FORMATS_OF_TABLEAUX = ["otsoft", "maxent", "xlsx", "otworkplace", "praat", "pairs", "collection"]
_FORMATS = [*_FORMATS_OF_TABLEAUX, "erc", "apriori", "dimacs"]

_EXAMPLE = "otsolve example korean -o korean.txt\notsolve convert korean.txt -o korean.xlsx"


@command(*SOURCE, FAITH, VARIATION, example=_EXAMPLE)
@flags.output("The file to write, or - to print it.", required=True)
@flags.value(
    "--to",
    "FORMAT",
    f"One of {', '.join(_FORMATS)}.",
    type=click.Choice(_FORMATS, case_sensitive=False),
)
@flags.value(
    "--ranking",
    "TEXT_OR_FILE",
    'A Praat grammar\'s ranking, as "A >> B >> C", or values or weights that verify reads.',
)
@flags.framework(
    "grammar",
    "What --ranking's numbers are: ranking values, or weights of Harmonic Grammar (hg) or MaxEnt. "
    "Without --ranking, hg finds weights.",
)
def convert(**options: Any) -> object:
    """Write the same data for another program.

    Without --to, the suffix of OUT decides: .txt or .tsv (OTSoft), .csv (maxent.ot), .xlsx,
    .OTGrammar, .PairDistribution or .Collection (Praat), .erc (rows of W and L), or .cnf
    (for SAT solvers). For Word or LaTeX, use show.
    """
    conversion = otsolve.convert(**options)
    if conversion.path != "-":
        return conversion
    for note in conversion.notes:
        click.echo(f"Note: {note}", err=True)
    return None
