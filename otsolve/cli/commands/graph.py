"""The command line of ``otsolve graph``."""

from typing import Any

import click

import otsolve
from otsolve.cli.options import SOURCE, VARIATION, choice, command, output


@command(*SOURCE, VARIATION, example="otsolve graph -e WWLe -e eeWL -o hasse.svg")
@choice(
    "--kind",
    ["hasse", "antimatroid", "torder", "typohedron"],
    "The rankings that the data force, the lattice of feasible sets (up to 20,000, or 1,000 "
    "in a picture), the implications between mappings, or the languages that are one swap apart.",
)
@output("Write a .svg, .png, .pdf, .dot or .graphml file.")
@click.option("--ranked-only", is_flag=True, help="Leave out constraints that can go anywhere.")
@click.option("--analysis", type=int, metavar="N", help="Only this analysis of hidden structure.")
def graph(**options: Any) -> object:
    """Draw the Hasse diagram, antimatroid, T-order or typohedron."""
    return otsolve.graph(**options)
