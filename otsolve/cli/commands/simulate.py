"""The command line of ``otsolve simulate``."""

from typing import Any

import click

import otsolve
from otsolve.cli.flags import FILE, READING, SEED, command, number, output, repeatable


@command(*READING, SEED, example="otsolve simulate -l edcd,rvl0 --constraints 2-8 --trials 100")
@click.argument("file", required=False, type=FILE)
@repeatable("-l", "--learner", metavar="NAME", help="Such as edcd,rvl0; see learn --help.")
@click.option(
    "-k", "--constraints", metavar="K", help="How many constraints, such as 12, 2-12 or 4,8,16."
)
@number("--trials", "How many target rankings; by default 1,000.")
@number("--tableaux", "How many in each trial; by default 100 × K × K.")
@number("--figure", "Take the learners and constraints of Riggle's figure 1, 2 or 3.")
@output("Save a plot, as .svg, .png or .pdf.")
@click.option("--journal", metavar="FILE", help="Keep finished trials here, and resume from them.")
@number("--workers", "Use at most so many cores.")
@click.option("--scheduler", metavar="ADDRESS", help="Send the trials to this Dask scheduler.")
def simulate(file: str | None = None, **options: Any) -> object:
    """Count learners' mistakes on random target rankings.

    The tableaux are drawn from FILE. Without one, each has two candidates with random
    violations of 0 or 1.
    """
    return otsolve.simulate(file, **options)
