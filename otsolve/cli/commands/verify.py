"""The command line of ``otsolve verify``."""

from typing import Any

import click

import otsolve
from otsolve.cli import flags
from otsolve.cli.flags import FAITH, OBJECTIVE, SEED, SOURCE, VARIATION, command

_EXAMPLE = 'otsolve verify -e WeL -e eWL --claim "{C1, C2} >> C3"'


@command(*SOURCE, FAITH, VARIATION, SEED, example=_EXAMPLE)
@flags.repeatable(
    "--claim",
    metavar="TEXT_OR_FILE",
    required=True,
    help='A ranking, whole or partial, such as "A >> {B, C}; D >> E"; a count; or rows of W, L '
    "and e. Or a file: OTSoft's results, strata, "
    "ranking values, weights, a Praat OTGrammar, an ERC table or otsolve's JSON.",
)
@flags.framework(
    "grammar",
    "What the claim's numbers are, if it does not say: ranking values, or weights of Harmonic "
    "Grammar (hg) or MaxEnt.",
)
@flags.switch("--restrictive", "Also require the most restrictive ranking.")
@OBJECTIVE
@click.option(
    "--noise",
    type=float,
    is_flag=False,
    flag_value=2.0,
    metavar="[SD]",
    help="Also evaluate ranking values under Stochastic OT, with this standard deviation or 2. "
    "On by default for varying data and for the Gradual Learning Algorithm; 0 turns it off.",
)
@flags.value(
    "--tolerance",
    "SHARE",
    "How far a winner's probability may fall below its observed share; by default 0.05.",
    type=float,
)
def verify(source: Any, claim: tuple[str, ...], **options: Any) -> object:
    """Judge whether a ranking or weights fit the data.

    A ranking with ties fits only if every refinement (way of breaking them) does.
    For a partial ranking, the verdict says whether all, some or none of the ways to
    complete it fit, and which rankings are missing.
    """
    return otsolve.verify(source, *claim, **options)
