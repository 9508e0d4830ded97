"""The command line of ``otsolve count``."""

from typing import Any

import click

import otsolve
from otsolve.cli.options import SEED, SOURCE, VARIATION, choice, command


@command(*SOURCE, VARIATION, SEED, example="otsolve count -e WeeL -e WLWL")
@choice("--method", ["recursive", "sat"], "Decompose the ERC set, or count the models of its CNF.")
@click.option("--check", is_flag=True, help="Count by both methods, and fail if they disagree.")
@click.option("--approximate", is_flag=True, help="Estimate, with a 95% confidence interval.")
@click.option("--error", type=float, metavar="SHARE", help="Its relative error; by default 0.05.")
def count(**options: Any) -> object:
    """Count the rankings that fit: the r-volume."""
    return otsolve.count(**options)
