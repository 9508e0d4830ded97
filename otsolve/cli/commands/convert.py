"""The arguments of ``otsolve convert``."""

from typing import Any

import click

import otsolve
from otsolve.cli import options

_FORMATS = [
    "otsoft",
    "maxent",
    "xlsx",
    "otworkplace",
    "praat",
    "pairs",
    "collection",
    "erc",
    "apriori",
    "dimacs",
]


@click.command("convert", epilog="Try: otsolve example korean | otsolve convert - -o korean.xlsx")
@options.answer
@options.source
@click.option(
    "-o", "--output", required=True, metavar="OUT", help="The file to write, or - to print it."
)
@click.option(
    "--to",
    type=click.Choice(_FORMATS, case_sensitive=False),
    metavar="FORMAT",
    help=f"One of {', '.join(_FORMATS)}.",
)
@click.option("--ranking", metavar="TEXT", help='The ranking of a Praat grammar: "A >> B >> C".')
@options.faith
@options.given
@options.variation
def command(**arguments: Any) -> object:
    """Write the same data for another program.

    Without --to, the suffix of OUT decides: .txt or .tsv (OTSoft), .csv (maxent.ot), .xlsx,
    .OTGrammar, .PairDistribution or .Collection (Praat), .erc, or .cnf (DIMACS).
    """
    conversion = otsolve.convert(**arguments)
    if conversion.path != "-":
        return conversion
    for note in conversion.notes:
        click.echo(f"Note: {note}", err=True)
    return None
