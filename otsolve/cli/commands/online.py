"""The command line of ``otsolve online``."""

from typing import Any

import click

import otsolve
from otsolve.cli.options import FAITH, FILE, READING, SEED, choice, command, number, repeatable
from otsolve.learning.names import RULES


@command(*READING, FAITH, SEED, example="otsolve example korean | otsolve online -")
@click.argument("file", type=FILE)
@click.option("--prove", is_flag=True, help="Decide correctness for every order of the data.")
@number("--search", "Prove, trying every restrictive initial vector with values 0 to N.", least=0)
@repeatable(
    "--initial",
    metavar="M,P,F|NAME=VALUE",
    help="Start markedness, positional and other faithfulness, or one constraint, here. "
    "By default 1000,500,0, and 4,2,0 for a proof.",
)
@choice("--rule", RULES, "The update rule; by default magri.")
@choice("--losers", ["all", "min"], "Draw from all the rows of a form (the default), or min(A_x).")
@number("--runs", "Random runs that each inventory must pass; by default 5.")
@repeatable("--positional", metavar="NAME", help="Positional faithfulness; '' declares none.")
@click.option("--describe", is_flag=True, help="Only show the feature typology that FILE gives.")
def online(file: str, describe: bool = False, **options: Any) -> object:
    """Train Magri's online model on every inventory of a typology.

    FILE holds tableaux with an input for every form, a feature typology in TOML, or a system
    to use with --length.
    """
    if describe:
        return otsolve.learning.read_features(file, encoding=options.get("encoding"))
    return otsolve.online(file, **options)
