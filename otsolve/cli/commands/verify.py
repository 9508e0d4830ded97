"""The command line of ``otsolve verify``."""

from typing import Any

import click

import otsolve
from otsolve.cli import options


@click.command("verify", epilog='Try: otsolve verify -e WeL -e eWL --claim "{C1, C2} >> C3"')
@options.answer
@options.source
@click.option(
    "--claim",
    "claims",
    metavar="TEXT_OR_FILE",
    multiple=True,
    required=True,
    help='A ranking such as "A >> {B, C}", a count, or ERCs; or a file: OTSoft\'s results, strata, '
    "ranking values, a Praat OTGrammar, an ERC table or otsolve's JSON. Repeat it to compare.",
)
@click.option(
    "--restrictive",
    is_flag=True,
    help="Also fail a ranking that is less restrictive than another that fits.",
)
@click.option(
    "--objective",
    type=click.Choice(["specific", "mu", "language"]),
    help="The measure of restrictiveness. The default is that of solve.",
)
@click.option(
    "--noise",
    type=float,
    is_flag=False,
    flag_value=2.0,
    default=None,
    metavar="[SD]",
    help="Also evaluate ranking values under Stochastic OT. SD is 2 if left out. "
    "On by default for GLA output; 0 turns it off.",
)
@click.option(
    "--tolerance",
    type=float,
    default=0.05,
    show_default=True,
    metavar="SHARE",
    help="With noise, how far a winner's rate may fall below its share in the data.",
)
@options.faith
@options.given
@options.variation
@options.seed
def command(source: Any, claims: tuple[str, ...], **arguments: Any) -> object:
    """Judge whether a ranking fits, and is restrictive."""
    return otsolve.verify(source, *claims, **arguments)
