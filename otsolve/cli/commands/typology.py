from typing import Any

import click

import otsolve
from otsolve.cli import options


def _copies(context: click.Context, option: click.Parameter, values: list[str]) -> dict[str, int]:
    copies = {}
    for value in values:
        name, _, count = value.rpartition("=")
        if not name.strip() or not count.strip().isdecimal():
            raise click.BadParameter(f"write NAME=NUMBER, not {value!r}")
        copies[name.strip()] = int(count)
    return copies


@click.command("typology", epilog="Try: otsolve example gordon | otsolve typology -")
@options.answer
@options.source
@click.option(
    "--by",
    type=click.Choice(["language", "inventory"]),
    default="language",
    help="Keep languages apart, or gather those with the same overt forms.",
)
@click.option("--count-only", is_flag=True, help="Only count them, which is far quicker.")
@click.option("--top", type=click.IntRange(min=1), metavar="N", help="Show the N largest.")
@click.option("-o", "--output", metavar="OUT", help="Write them all to a .csv or .jsonl file.")
@click.option(
    "--attested",
    metavar="TABLE",
    help="Compare the volumes with a table of overt forms by input, and 'attested' counts.",
)
@click.option("--plot", metavar="OUT", help="Draw the volumes to a .svg, .png or .pdf file.")
@click.option(
    "--copies",
    metavar="NAME=N",
    multiple=True,
    callback=_copies,
    help="Let a constraint come in N copies. Repeatable.",
)
@click.option(
    "--fit-copies",
    type=click.IntRange(min=1),
    metavar="N",
    help="Find the copies, up to N of each constraint, that best fit the attested frequencies.",
)
@click.option("--formulas", is_flag=True, help="Give each volume as a formula in the copies.")
@options.given
@options.seed
def command(**arguments: Any) -> object:
    """List the predicted languages, with their r-volumes."""
    return otsolve.typology(**arguments)
