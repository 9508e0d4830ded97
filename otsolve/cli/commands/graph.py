"""The command line of ``otsolve graph``."""

from otsolve.cli import flags
from otsolve.cli.flags import ANALYSIS, SOURCE, VARIATION, command


@command(*SOURCE, VARIATION, example="otsolve graph -e WWLe -e eeWL -o hasse.svg")
@flags.choice(
    "--kind",
    ["hasse", "antimatroid", "torder", "typohedron"],
    "hasse (the default): the rankings that the data force. antimatroid: the sets of constraints "
    "that can be on top (up to 20,000, or 1,000 in a picture). torder: which mappings imply which. "
    "typohedron: the languages that are one swap of constraints apart.",
)
@flags.output("Write a .svg, .png, .pdf, .dot or .graphml file.")
@flags.switch("--ranked-only", "Leave out constraints that can go anywhere.")
@ANALYSIS
def graph() -> None:
    """Draw the Hasse diagram, or another graph of the data."""
