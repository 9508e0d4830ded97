"""The command line of ``otsolve gen``."""

from typing import Any

import click

import otsolve
from otsolve.cli.flags import ENCODING, FILE, GENERATING, TABLE, command, framework, output


@command(
    *GENERATING, ENCODING, *TABLE, example="otsolve example cv-system | otsolve gen - --input VC"
)
@click.argument("source", metavar="SYSTEM", type=FILE)
@click.option("--all", is_flag=True, help="Give every candidate of a finite Gen.")
@framework(
    "grammar",
    "Give what can win under a ranking (the default), or under another theory, such as hg.",
)
@output("Write the tableaux to this file, in any format that convert writes.")
@click.option("--to", metavar="FORMAT", help="The format of OUT, as for convert.")
def gen(**options: Any) -> object:
    """Generate tableaux with every candidate that can win.

    SYSTEM is a .toml file that defines Gen and the constraints.
    """
    found = otsolve.gen(**options)
    return None if found.path == "-" else found
