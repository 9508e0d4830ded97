"""The command line of ``otsolve show``."""

from typing import Any

import click

import otsolve
from otsolve.cli.options import FAITH, SOURCE, VARIATION, choice, command, repeatable


@command(*SOURCE, FAITH, VARIATION, example="otsolve example dutch | otsolve show - --solve")
@click.option(
    "--ranking",
    metavar="TEXT_OR_FILE",
    help='Evaluate under "A >> {B, C}", or the ranking or weights in a file that verify reads.',
)
@click.option("--solve", is_flag=True, help="Evaluate under the grammar that solve finds.")
@choice("--framework", ["ot", "hg", "maxent"], "The theory of the numbers, or the one to solve.")
@click.option("--comparative", is_flag=True, help="Give W and L for each winner and loser.")
@repeatable("--input", "inputs", metavar="FORM", help="Show only this input.")
@click.option("--brief", is_flag=True, help="Leave out the constraints that decide nothing.")
def show(**options: Any) -> object:
    """Print tableaux, also as LaTeX, Markdown or HTML.

    Under a ranking they have the pointing hand, fatal marks and shading. Under weights
    they have harmony and, in MaxEnt, probabilities.
    """
    return otsolve.show(**options)
