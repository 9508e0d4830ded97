"""The command line of ``otsolve learn``."""

import click

from otsolve.cli import flags
from otsolve.cli.flags import FAITH, SEED, SOURCE, VARIATION, command

_EXAMPLE = "otsolve example riggle-steps | otsolve learn - -l rvl --trace"


@command(*SOURCE, FAITH, VARIATION, SEED, example=_EXAMPLE)
@click.option("-l", "--learner", metavar="NAME", help="One of those above; by default rcd.")
@flags.switch("--trace", "List each mistake and the state after it.")
@flags.switch("--shuffle", "Show each pass of the data in a new order.")
@flags.repeatable(
    "--initial",
    metavar="M,P,F|NAME=VALUE",
    help="The first ranking values of markedness, positional and other faithfulness, or of one "
    "constraint. By default all are equal.",
)
@flags.number(
    "--max-mistakes", "Give up after so many. By default only the GLA does, at about 10,000."
)
@flags.value(
    "--noise",
    "SD",
    "Draw data by frequency, and evaluate with this noise. For the GLA, 2 is usual.",
    type=float,
)
@flags.value(
    "--plasticity",
    "X,Y,...",
    "The size of an update in each stage of drawn data; for the GLA, 1,0.1,0.01,0.001.",
)
@flags.number("--tableaux", "How many data to draw; by default 400,000.")
def learn() -> None:
    """Run a learner on the data.

    \b
    rcd, bcd, lfcd                    Recursive, Biased and Low Faithfulness
                                      Constraint Demotion, on all the data at once
    edcd, edcd-lots                   Error-Driven Constraint Demotion; a tie is
                                      a mistake, or is settled by lot
    rvl                               Pick what most fitting rankings pick
    rvl0, rvl1, rvl2, ...             Let 1, k, k², ... random fitting rankings
                                      vote, for k constraints
    strata-constant, strata-error     Draw a ranking from the strata, each time
                                      or after a mistake
    ercs-constant, ercs-error         Draw one that fits the past mistakes, by a
                                      random walk
    uniform-constant, uniform-error   The same, with all equally likely
    demotion, magri, calibrated, gla  Update rules for ranking values

    The Gradual Learning Algorithm (gla) learns Stochastic OT from data that vary. On hidden
    structure, it and edcd take the parse that their present grammar likes best.

    The answer is in strata: groups of tied constraints, highest first. Its μ_PT counts the pairs
    of a faithfulness constraint above a markedness constraint. An ERC is a row of W and L.
    """
