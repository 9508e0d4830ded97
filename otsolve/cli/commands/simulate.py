import os
from dataclasses import replace
from typing import Any

import click

import otsolve
from otsolve.cli import options

_READING = ("sheet", "sign", "encoding")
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
def command(file: str | None, output: str | None, **arguments: Any) -> object:
    """Count the mistakes of online learners on random target rankings.

    The tableaux are drawn from FILE, or without one are pairs of random binary candidates.
    """
    reading = {name: arguments.pop(name) for name in _READING}
    data = None if file is None else otsolve.read(file, **reading)
    if output is None:
        return otsolve.simulate(data, **arguments)

    from otsolve.display import plotting
    from otsolve.display.mistake_plots import plot_mistakes
    from otsolve.formats.files import check_target

    journal = arguments["journal"]
    if journal and os.path.realpath(journal) == os.path.realpath(output):
        raise click.UsageError("the plot and the journal need different names")
    inputs = [path for path in (file, journal, *arguments["given"]) if path]
    plotting.image_format(output)
    check_target(output, inputs)
    simulation = otsolve.simulate(data, **arguments)
    if not simulation.results:
        return simulation
    plotting.save(plot_mistakes(simulation), output, inputs)
    return replace(simulation, plot=output)
