"""The command line of ``otsolve report``."""

from typing import Any

import click

import otsolve
from otsolve.cli.options import FAITH, OBJECTIVES, SEED, SOURCE, VARIATION, choice, command, output

_EXAMPLE = "otsolve example dutch | otsolve report - -o dutch.html"


@command(*SOURCE, FAITH, VARIATION, SEED, example=_EXAMPLE)
@output("The page to write.", "OUT.html", required=True)
@click.option("--title", metavar="TEXT", help="The page's heading; by default the file's name.")
@choice("--objective", OBJECTIVES, "As for solve, with its default.")
def report(**options: Any) -> object:
    """Put the whole analysis on one web page.

    It works offline, and lets a reader reorder the constraints. Each hard section gets a few
    seconds, or its share of --time-limit.
    """
    return otsolve.report(**options)
