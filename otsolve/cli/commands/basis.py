"""The command line of ``otsolve basis``."""

from typing import Any

import click

import otsolve
from otsolve.cli.options import POSITIVE, SOURCE, VARIATION, command


@command(*SOURCE, VARIATION, example="otsolve basis -e WeeeL -e WWWeL -e WLeWL -e WLWWe")
@click.option("--skeletal", is_flag=True, help="Leave out the Ls that follow from other rows.")
@click.option(
    "--repair-time",
    type=POSITIVE,
    metavar="SECONDS",
    help="If no ranking fits, how long to look for the fewest winners to give up; by default 2.",
)
@click.option("--analysis", type=int, metavar="N", help="Only this analysis of hidden structure.")
def basis(**options: Any) -> object:
    """Reduce the data to the fewest equivalent ERCs."""
    return otsolve.basis(**options)
