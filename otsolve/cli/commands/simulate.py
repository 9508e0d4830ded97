"""The command line of ``otsolve simulate``."""

import click

from otsolve.cli import flags
from otsolve.cli.flags import READING, SEED, command


@command(*READING, SEED, example="otsolve simulate -l edcd,rvl0 --constraints 2-8 --trials 100")
@flags.source("[FILE]", required=False)
@flags.repeatable("-l", "--learner", metavar="NAME", help="Such as edcd,rvl0; see learn --help.")
@click.option(
    "-k", "--constraints", metavar="K", help="How many constraints, such as 12, 2-12 or 4,8,16."
)
@flags.number("--trials", "How many target rankings; by default 1,000.")
@flags.number("--tableaux", "How many in each trial; by default 100 × K × K.")
@flags.number("--figure", "Take the learners and constraints of Riggle's figure 1, 2 or 3.")
@flags.output("Save a plot, as .svg, .png or .pdf.")
@flags.value("--journal", "FILE", "Keep finished trials here, and resume from them.")
@flags.number("--workers", "Use at most so many cores.")
@flags.value("--scheduler", "ADDRESS", "Send the trials to this Dask scheduler.")
def simulate() -> None:
    """Count learners' mistakes on random target rankings.

    The tableaux are drawn from FILE. Without one, each has two candidates with random
    violations of 0 or 1.
    """
