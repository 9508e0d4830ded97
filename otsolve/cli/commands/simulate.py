import os
from dataclasses import replace
from typing import Any

import click

import otsolve
from otsolve.cli import options

_COUNT = click.IntRange(min=1)


@click.command(
    "simulate", epilog="Try: otsolve simulate --learner edcd,rvl0 --constraints 2-8 --trials 100"
)
@options.answer
@click.argument("file", required=False, type=click.Path(allow_dash=True))
@click.option(
    "-l",
    "--learner",
    metavar="NAME",
    multiple=True,
    help="An online learner of `otsolve learn`. Repeat it, or list several with commas.",
)
@click.option("-k", "--constraints", metavar="K", help="Such as 12, 2-12 or 4,8,16.")
@click.option("--trials", type=_COUNT, default=1000, metavar="N", help="By default 1,000.")
@click.option("--tableaux", type=_COUNT, metavar="N", help="In each trial; by default 100k².")
@click.option(
    "--figure",
    type=click.IntRange(1, 3),
    default=1,
    metavar="1|2|3",
    help="The figure of Riggle's that supplies the default learners and constraints.",
)
@click.option("-o", "--output", metavar="OUT", help="Save a plot, as .svg, .png or .pdf.")
@click.option("--journal", metavar="FILE", help="Keep finished trials here, and resume from them.")
@click.option("--workers", type=_COUNT, metavar="N", help="Use at most so many cores.")
@click.option("--scheduler", metavar="ADDRESS", help="Send the trials to this Dask scheduler.")
@options.given
@options.seed
@options.READING["sheet"]
@options.READING["sign"]
@options.READING["encoding"]
@options.READING["column"]
@options.READING["ignore"]
def command(file: str | None, output: str | None, **arguments: Any) -> object:
    """Count the mistakes of online learners on random target rankings.

    The tableaux are drawn from FILE, or without one are pairs of random binary candidates.
    """
    if output is not None:  # Refuse a bad name before the long work.
        from otsolve.display.plotting import image_format
        from otsolve.formats.files import check_target

        journal = arguments["journal"]
        if journal and os.path.realpath(journal) == os.path.realpath(output):
            raise click.UsageError("the plot and the journal need different names")
        image_format(output)
        check_target(output, filter(None, (file, journal, *arguments["given"])))
    simulation = otsolve.simulate(file, **arguments)
    if output is None or not simulation.results:
        return simulation
    simulation.plot(output)
    return replace(simulation, output=output)
