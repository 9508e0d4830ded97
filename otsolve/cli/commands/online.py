from typing import Any

import click

import otsolve
from otsolve.cli import options
from otsolve.learning.names import RULES


@click.command("online", epilog="Try: otsolve example korean | otsolve online -")
@options.answer
@click.argument("file", type=click.Path(allow_dash=True))
@click.option("--prove", is_flag=True, help="Decide correctness for every order of the data.")
@click.option(
    "--search",
    type=click.IntRange(min=0),
    metavar="N",
    help="Prove, trying every restrictive initial vector with values from 0 to N.",
)
@click.option(
    "--initial",
    metavar="M,P,F|NAME=VALUE",
    multiple=True,
    help="Start markedness, positional and other faithfulness, or one constraint, here. "
    "Repeatable. By default 1000,500,0, and 4,2,0 for a proof.",
)
@click.option(
    "--rule", type=click.Choice(RULES), default="magri", help="The update rule; by default magri."
)
@click.option(
    "--losers",
    type=click.Choice(["all", "min"]),
    default="all",
    help="Draw from all the rows of a form (the default), or from min(A_x).",
)
@click.option(
    "--runs",
    type=click.IntRange(min=1),
    default=5,
    metavar="N",
    help="Random runs that each inventory must pass; by default 5.",
)
@click.option(
    "--positional",
    metavar="NAME",
    multiple=True,
    help="Declare the positional faithfulness constraints, or with '' none. Repeatable.",
)
@click.option("--describe", is_flag=True, help="Only show the feature typology that FILE gives.")
@options.faith
@options.given
@options.seed
@options.READING["classes"]
@options.READING["sheet"]
@options.READING["sign"]
@options.READING["encoding"]
@options.READING["column"]
@options.READING["ignore"]
def command(file: str, describe: bool, positional: tuple[str, ...], **arguments: Any) -> object:
    """Train Magri's online model on every inventory of a typology.

    FILE holds tableaux with an input for every form, or describes a feature typology in TOML.
    """
    if describe:
        return otsolve.learning.read_features(file, encoding=arguments["encoding"])
    return otsolve.online(file, positional=positional or None, **arguments)
