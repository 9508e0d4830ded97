"""The command line of ``otsolve typology``."""

from typing import Any

import click

import otsolve
from otsolve.cli.flags import SEED, SOURCE, choice, command, framework, number, output, repeatable


def _copies(context: click.Context, option: click.Parameter, values: list[str]) -> dict[str, int]:
    copies = {}
    for value in values:
        name, _, count = value.rpartition("=")
        if not name.strip() or not count.strip().isdecimal():
            raise click.BadParameter(f"write NAME=NUMBER, not {value!r}")
        copies[name.strip()] = int(count)
    return copies


@command(*SOURCE, SEED, example="otsolve example gordon | otsolve typology -")
@framework("typology", "The languages of rankings, or of Harmonic Grammar's weights.")
@choice(
    "--by",
    ["language", "inventory"],
    "Keep languages apart (the default), or gather those with the same surface forms.",
)
@click.option("--count-only", is_flag=True, help="Only count them, which is far quicker.")
@number("--top", "Show the N largest.")
@click.option("--exhaustive", is_flag=True, help="Visit every language, however many there are.")
@number(
    "--language", "Show language N in full: its rankings, its tableaux and, by --plot, its diagram."
)
@click.option(
    "--support", is_flag=True, help="Find the fewest inputs that tell the languages apart."
)
@output("Write them all to a .csv or .jsonl file.")
@click.option(
    "--attested",
    metavar="TABLE",
    help="Compare the volumes with counts of real languages: a table with a column for each input "
    "and one titled 'attested'.",
)
@click.option("--plot", metavar="OUT", help="Draw the volumes to a .svg, .png or .pdf file.")
@repeatable(
    "--copies",
    metavar="NAME=N",
    callback=_copies,
    help="Give a constraint N copies, which changes only the volumes.",
)
@number("--fit-copies", "Find the copies, up to N of each, that best fit the attested frequencies.")
@click.option("--formulas", is_flag=True, help="Give each volume as a formula in the copies.")
def typology(**options: Any) -> object:
    """List the languages that the constraints predict.

    A language is a winner for each input. Its volume (r-volume) is the share of all rankings
    that give it.
    """
    return otsolve.typology(**options)
