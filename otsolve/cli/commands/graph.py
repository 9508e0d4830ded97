"""The command line of ``otsolve graph``."""

from typing import Any

import click

import otsolve
from otsolve.cli.flags import ANALYSIS, SOURCE, VARIATION, choice, command, output


@command(*SOURCE, VARIATION, example="otsolve graph -e WWLe -e eeWL -o hasse.svg")
@choice(
    "--kind",
    ["hasse", "antimatroid", "torder", "typohedron"],
    "hasse (the default): the rankings that the data force. antimatroid: the sets of constraints "
    "that can be on top (up to 20,000, or 1,000 in a picture). torder: which mappings imply which. "
    "typohedron: the languages that are one swap of constraints apart.",
)
@output("Write a .svg, .png, .pdf, .dot or .graphml file.")
@click.option("--ranked-only", is_flag=True, help="Leave out constraints that can go anywhere.")
@ANALYSIS
def graph(**options: Any) -> object:
    """Draw the Hasse diagram, or another graph of the data."""
    return otsolve.graph(**options)
