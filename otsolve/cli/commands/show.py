"""The command line of ``otsolve show``."""

from typing import Any

import click

import otsolve
from otsolve.cli.flags import FAITH, SOURCE, VARIATION, command, framework, output, repeatable

_EXAMPLE = "otsolve example dutch -o dutch.txt\notsolve show dutch.txt --solve"


@command(*SOURCE, FAITH, VARIATION, example=_EXAMPLE)
@output("Write the tableaux to a .docx, .tex, .md or .html file.")
@click.option(
    "--ranking",
    metavar="TEXT_OR_FILE",
    help='Evaluate under a whole or partial ranking, such as "A >> {B, C}; D >> E", or under the '
    "ranking or weights in a file.",
)
@click.option("--solve", is_flag=True, help="Evaluate under the grammar that solve finds.")
@framework(
    "grammar",
    "The theory for --ranking's numbers or for --solve; hg is Harmonic Grammar.",
)
@click.option("--comparative", is_flag=True, help="Give a row of W and L for each loser.")
@click.option("--combination", is_flag=True, help="Give W and L beside each loser's stars.")
@repeatable("--input", "inputs", metavar="FORM", help="Show only this input.")
@repeatable("--candidate", "candidates", metavar="FORM", help="Show only this and the winner.")
@repeatable("--constraint", "constraints", metavar="NAME", help="Show only this constraint.")
@click.option(
    "--brief", is_flag=True, help="Show only constraints that rule out a loser or prefer one."
)
@click.option("--letters", is_flag=True, help="Letter the candidates a., b., c.")
@click.option("--small-caps", is_flag=True, help="Set constraint names in small capitals.")
def show(**options: Any) -> object:
    """Print tableaux, or write them for Word or LaTeX.

    Under a ranking they have the pointing hand, fatal marks and shading, and a solid
    line between two constraints that the data rank. Under weights they have harmony
    and, in MaxEnt, probabilities. W marks a constraint that prefers the winner, and L
    one that prefers the loser.
    """
    return otsolve.show(**options)
