"""The command line of ``otsolve count``."""

from typing import Any

import click

import otsolve
from otsolve.cli.flags import SEED, SOURCE, VARIATION, choice, command


@command(*SOURCE, VARIATION, SEED, example="otsolve count -e WeeL -e WLWL")
@choice(
    "--method",
    ["recursive", "sat"],
    "Two independent ways to the same count: split the problem up, or count the solutions of a "
    "logical formula.",
)
@click.option("--check", is_flag=True, help="Count by both methods, and fail if they disagree.")
@click.option("--approximate", is_flag=True, help="Estimate, with a 95% confidence interval.")
@click.option(
    "--error", type=float, metavar="SHARE", help="The estimate's relative error; by default 0.05."
)
def count(**options: Any) -> object:
    """Count the rankings that fit the data.

    Their share of all rankings is the r-volume.
    """
    return otsolve.count(**options)
