"""The command line of ``otsolve graph``."""

from typing import Any

import click

import otsolve
from otsolve.cli.options import SOURCE, VARIATION, choice, command, output


@command(*SOURCE, VARIATION, example="otsolve graph -e WWLe -e eeWL -o hasse.svg")
@choice(
    "--kind",
    ["hasse", "antimatroid", "torder"],
    "The rankings that the data force, the lattice of feasible sets (up to 20,000, or 1,000 "
    "in a picture), or the implications between mappings.",
)
@output("Write a .svg, .png, .pdf, .dot or .graphml file.")
@click.option("--ranked-only", is_flag=True, help="Leave out constraints that can go anywhere.")
@click.option("--analysis", type=int, metavar="N", help="Only this analysis of hidden structure.")
def graph(**options: Any) -> object:
    """Draw the Hasse diagram, the antimatroid or the T-order."""
    return otsolve.graph(**options)
