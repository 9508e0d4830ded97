"""The options of ``otsolve basis``."""

from typing import Any

import click

import otsolve
from otsolve.cli import options


@click.command("basis", epilog="Try: otsolve basis -e WeeeL -e WWWeL -e WLeWL -e WLWWe")
@options.answer
@options.source
@click.option("--skeletal", is_flag=True, help="Leave out the Ls that follow from other rows.")
@click.option(
    "--repair-time",
    type=click.FloatRange(min=0, min_open=True),
    default=2.0,
    show_default=True,
    metavar="SECONDS",
    help="If no ranking fits, how long to look for the fewest winners to give up.",
)
@options.given
@options.variation
def command(**arguments: Any) -> object:
    """Reduce the data to the fewest equivalent ERCs."""
    return otsolve.basis(**arguments)
