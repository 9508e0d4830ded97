"""The command line of ``otsolve fit``."""

from typing import Any

import click

import otsolve
from otsolve.cli.options import POSITIVE, SEED, SOURCE, command, repeatable


@command(*SOURCE, SEED, example="otsolve example td-aave | otsolve fit - --grammar ercs:2")
@click.option(
    "--grammar",
    metavar="KIND",
    help="categorical (the default): the ERCs of the inputs that do not vary. strata, partial "
    "or ercs:N: the best grammar of that kind. given: just what --given says.",
)
@repeatable(
    "--ranking",
    "rankings",
    metavar="TEXT",
    help="Draw from these total orders instead. Repeats count.",
)
@click.option("--effort", type=POSITIVE, metavar="TIMES", help="Scale the search's usual work.")
@click.option("--plot", metavar="OUT", help="Draw the reachable rates as .svg, .png or .pdf.")
@repeatable(
    "--axis", "axes", nargs=2, metavar="INPUT OUTPUT", help="A variant to plot: across, then up."
)
def fit(**options: Any) -> object:
    """Explain the frequencies of variants by a sampling grammar."""
    return otsolve.fit(**options)
