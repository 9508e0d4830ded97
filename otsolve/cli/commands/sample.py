from typing import Any

import click

import otsolve
from otsolve.cli import options


@click.command("sample", epilog="Try: otsolve sample -e WeeL -e WLWL -n 5")
@options.answer
@options.source
@click.option("-n", type=click.IntRange(min=0), default=1, metavar="N", help="How many rankings.")
@click.option(
    "--method",
    type=click.Choice(["exact", "walk"]),
    help="Exactly uniform, or by random walk. By default exact, unless the set is too large.",
)
@click.option("--burn-in", type=click.IntRange(min=0), metavar="N", help="The walk's first steps.")
@click.option("--steps", type=click.IntRange(min=1), metavar="N", help="Its steps per ranking.")
@options.given
@options.variation
@options.seed
def command(**arguments: Any) -> object:
    """Draw random rankings that fit."""
    return otsolve.sample(**arguments)
