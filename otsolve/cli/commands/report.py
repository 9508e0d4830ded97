"""The command line of ``otsolve report``."""

from typing import Any

import click

import otsolve
from otsolve.cli.flags import FAITH, OBJECTIVE, SEED, SOURCE, choice, command, output

_EXAMPLE = "otsolve example dutch -o dutch.txt\notsolve report dutch.txt -o dutch.html"


@command(*SOURCE, FAITH, SEED, example=_EXAMPLE)
@output("The page to write.", "OUT.html", required=True)
@click.option("--title", metavar="TEXT", help="The page's heading; by default the file's name.")
@OBJECTIVE
@choice(
    "--variation",
    ["skip", "top", "refuse"],
    "Where an input has several winners, the ranking leaves it out (the default) or gives the "
    "most frequent.",
)
def report(**options: Any) -> object:
    """Put the whole analysis on one web page.

    It works offline, and lets a reader reorder the constraints. With large data, each hard
    section gets a few seconds, or its share of --time-limit.
    """
    return otsolve.report(**options)
