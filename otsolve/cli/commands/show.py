"""The command line of ``otsolve show``."""

from typing import Any

import click

import otsolve
from otsolve.cli import options


@click.command("show", epilog="Try: otsolve example dutch | otsolve show - --solve")
@options.answer
@options.source
@click.option(
    "--ranking",
    metavar="TEXT_OR_FILE",
    help='Evaluate under "A >> {B, C}", or under the ranking in a file that verify reads.',
)
@click.option("--solve", is_flag=True, help="Evaluate under the most restrictive ranking.")
@click.option("--comparative", is_flag=True, help="Give W and L for each winner and loser.")
@click.option(
    "--input", "inputs", metavar="FORM", multiple=True, help="Show only this input. Repeatable."
)
@click.option("--brief", is_flag=True, help="Leave out the constraints that decide nothing.")
@options.faith
@options.given
@options.variation
def command(**arguments: Any) -> object:
    """Print tableaux, also as LaTeX, Markdown or HTML.

    Under a ranking they have the pointing hand, fatal marks and shading.
    """
    return otsolve.show(**arguments)
