"""The command line of ``otsolve report``."""

from otsolve.cli import flags
from otsolve.cli.flags import FAITH, OBJECTIVE, SEED, SOURCE, command

_EXAMPLE = "otsolve example dutch -o dutch.txt\notsolve report dutch.txt -o dutch.html"


@command(*SOURCE, FAITH, SEED, example=_EXAMPLE)
@flags.output("The page to write.", "OUT.html", required=True)
@flags.value("--title", "TEXT", "The page's heading; by default the file's name.")
@OBJECTIVE
@flags.choice(
    "--variation",
    ["skip", "top", "refuse"],
    "Where an input has several winners, the ranking leaves it out (the default) or gives the "
    "most frequent.",
)
def report() -> None:
    """Put the whole analysis on one web page.

    It works offline, and lets a reader reorder the constraints. With large data, each hard
    section gets a few seconds, or its share of --time-limit.
    """
