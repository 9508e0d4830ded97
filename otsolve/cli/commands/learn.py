from typing import Any

import click

import otsolve
from otsolve.cli import options


@click.command("learn", epilog="Try: otsolve example riggle-steps | otsolve learn - -l rvl --trace")
@options.answer
@options.source
@click.option("-l", "--learner", metavar="NAME", default="rcd", help="By default rcd.")
@click.option("--trace", is_flag=True, help="List each mistake and the state after it.")
@click.option("--shuffle", is_flag=True, help="Show each pass of the data in a new order.")
@click.option(
    "--initial",
    metavar="M,P,F|NAME=VALUE",
    multiple=True,
    help="Where an update rule starts: markedness, positional and other faithfulness, or one "
    "constraint. Repeatable. By default all are 0.",
)
@click.option(
    "--max-mistakes",
    type=click.IntRange(min=1),
    metavar="N",
    help="Give up after so many. By default only the GLA does, after about 10,000.",
)
@options.faith
@options.given
@options.variation
@options.seed
def command(**arguments: Any) -> object:
    """Run a learner on the data.

    \b
    rcd, bcd, lfcd                    Batch constraint demotion
    edcd, edcd-lots                   Pool violations; ties err, or are random
    rvl                               The r-volume learner
    rvl0, rvl1, rvl2, ...             RVL^n: a majority vote of k^n rankings
    strata-constant, strata-error     Sample strata always, or after mistakes
    ercs-constant, ercs-error         Sample stored ERCs by Riggle's walk
    uniform-constant, uniform-error   Sample stored ERCs exactly uniformly
    demotion, magri, calibrated, gla  Update rules for ranking values
    """
    return otsolve.learn(**arguments)
