"""The command line of ``otsolve learn``."""

from typing import Any

import click

import otsolve
from otsolve.cli.options import FAITH, SEED, SOURCE, VARIATION, command, number, repeatable

_EXAMPLE = "otsolve example riggle-steps | otsolve learn - -l rvl --trace"


@command(*SOURCE, FAITH, VARIATION, SEED, example=_EXAMPLE)
@click.option("-l", "--learner", metavar="NAME", help="By default rcd.")
@click.option("--trace", is_flag=True, help="List each mistake and the state after it.")
@click.option("--shuffle", is_flag=True, help="Show each pass of the data in a new order.")
@repeatable(
    "--initial",
    metavar="M,P,F|NAME=VALUE",
    help="Where an update rule starts: markedness, positional and other faithfulness, or one "
    "constraint. By default all are equal.",
)
@number("--max-mistakes", "Give up after so many. By default only the GLA does, at about 10,000.")
@click.option(
    "--noise",
    type=float,
    metavar="SD",
    help="Draw data by frequency, and evaluate with this noise. For the GLA, 2 is usual.",
)
@click.option(
    "--plasticity",
    metavar="X,Y,...",
    help="The size of an update in each stage of drawn data; for the GLA, 1,0.1,0.01,0.001.",
)
@number("--tableaux", "How many data to draw; by default 400,000.")
def learn(**options: Any) -> object:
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

    The GLA learns Stochastic OT from data that vary. On hidden structure, the GLA and EDCD use
    robust interpretive parsing.
    """
    return otsolve.learn(**options)
