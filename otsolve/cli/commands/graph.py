"""The options of ``otsolve graph``."""

from typing import Any

import click

import otsolve
from otsolve.cli import options


@click.command("graph", epilog="Try: otsolve graph -e WWLe -e eeWL -o hasse.svg")
@options.answer
@options.source
@click.option(
    "--kind",
    type=click.Choice(["hasse", "antimatroid", "torder"]),
    default="hasse",
    help="The rankings that the data force, the lattice of feasible sets (up to 20,000, or 1,000 "
    "in a picture), or the implications between mappings.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False),
    metavar="OUT",
    help="Write a .svg, .png, .pdf, .dot or .graphml file.",
)
@click.option("--ranked-only", is_flag=True, help="Leave out constraints that can go anywhere.")
@options.given
@options.variation
def command(**arguments: Any) -> object:
    """Draw the Hasse diagram, the antimatroid or the T-order."""
    return otsolve.graph(**arguments)
