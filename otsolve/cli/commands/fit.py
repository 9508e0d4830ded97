from typing import Any

import click

import otsolve
from otsolve.cli import options


@click.command("fit", epilog="Try: otsolve example td-aave | otsolve fit - --grammar ercs:2")
@options.answer
@options.source
@click.option(
    "--grammar",
    metavar="KIND",
    help="categorical (the default): the ERCs of the inputs that do not vary. strata, partial "
    "or ercs:N: the best grammar of that kind. given: just what --given says.",
)
@click.option(
    "--ranking",
    "rankings",
    metavar="TEXT",
    multiple=True,
    help="Draw from these total orders instead. Repeatable, and repeats count.",
)
@click.option(
    "--effort",
    type=click.FloatRange(min=0, min_open=True),
    default=1.0,
    metavar="TIMES",
    help="Allow the search so many times its usual work.",
)
@click.option(
    "--plot",
    metavar="OUT",
    help="Draw the rates that each kind of grammar can reach to a .svg, .png or .pdf file.",
)
@click.option(
    "--axis",
    "axes",
    nargs=2,
    multiple=True,
    metavar="INPUT OUTPUT",
    help="A variant to plot: first the one across, then the one up.",
)
@options.given
@options.seed
def command(rankings: list[str], **arguments: Any) -> object:
    """Explain the frequencies of variants by a sampling grammar."""
    return otsolve.fit(rankings=rankings or None, **arguments)
