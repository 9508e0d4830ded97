from typing import Any

import click

import otsolve
from otsolve.cli import options


@click.command("count", epilog="Try: otsolve count -e WeeL -e WLWL")
@options.answer
@options.source
@click.option(
    "--method",
    type=click.Choice(["recursive", "sat"]),
    default="recursive",
    help="Decompose the ERC set, or count the models of its CNF.",
)
@click.option("--check", is_flag=True, help="Count by both methods, and fail if they disagree.")
@click.option("--approximate", is_flag=True, help="Estimate, with a 95% confidence interval.")
@click.option(
    "--error",
    type=float,
    default=0.05,
    show_default=True,
    metavar="SHARE",
    help="The relative error at which an estimate is good enough.",
)
@options.given
@options.variation
@options.seed
def command(**arguments: Any) -> object:
    """Count the rankings that fit: the r-volume."""
    return otsolve.count(**arguments)
