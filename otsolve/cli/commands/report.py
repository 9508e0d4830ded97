"""The options of ``otsolve report``."""

from typing import Any

import click

import otsolve
from otsolve.cli import options


@click.command("report", epilog="Try: otsolve example dutch | otsolve report - -o dutch.html")
@options.answer
@options.source
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False),
    metavar="OUT.html",
    help="The page to write.",
)
@click.option("--title", metavar="TEXT", help="The page's heading; by default the file's name.")
@click.option(
    "--objective",
    type=click.Choice(["specific", "mu", "language"]),
    help="As for solve, with its default.",
)
@options.faith
@options.given
@options.variation
@options.seed
def command(**arguments: Any) -> object:
    """Put the whole analysis on one web page.

    It works offline, and lets a reader reorder the constraints. Each hard section gets a few
    seconds, or its share of --time-limit.
    """
    return otsolve.report(**arguments)
