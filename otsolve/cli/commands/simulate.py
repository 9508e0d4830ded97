"""The command line of ``otsolve simulate``."""

from typing import Any

import click

import otsolve
from otsolve.cli.options import FILE, READING, SEED, command, number, output, repeatable


@command(*READING, SEED, example="otsolve simulate -l edcd,rvl0 --constraints 2-8 --trials 100")
@click.argument("file", required=False, type=FILE)
@repeatable("-l", "--learner", metavar="NAME", help="Online learners of learn, as edcd,rvl0.")
@click.option("-k", "--constraints", metavar="K", help="Such as 12, 2-12 or 4,8,16.")
@number("--trials", "By default 1,000.")
@number("--tableaux", "In each trial; by default 100k².")
@number("--figure", "Riggle's figure 1, 2 or 3 supplies the default learners and constraints.")
@output("Save a plot, as .svg, .png or .pdf.")
@click.option("--journal", metavar="FILE", help="Keep finished trials here, and resume from them.")
@number("--workers", "Use at most so many cores.")
@click.option("--scheduler", metavar="ADDRESS", help="Send the trials to this Dask scheduler.")
def simulate(file: str | None = None, **options: Any) -> object:
    """Count the mistakes of online learners on random target rankings.

    The tableaux are drawn from FILE, or without one are pairs of random binary candidates.
    """
    return otsolve.simulate(file, **options)
