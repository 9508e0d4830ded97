"""The arguments of ``otsolve solve``."""

from typing import Any

import click

import otsolve
from otsolve.cli import options


@click.command("solve", epilog="Try: otsolve example dutch | otsolve solve -")
@options.answer
@options.source
@click.option(
    "--objective",
    type=click.Choice(["specific", "mu", "language"]),
    help="Keep faithfulness low, and general faithfulness lowest; least μ_PT; or fewest surface "
    "forms. By default the data decide.",
)
@click.option(
    "--all",
    is_flag=True,
    help="List every optimal arrangement of Fs among Ms, or every inclusion-minimal inventory.",
)
@click.option(
    "--method",
    type=click.Choice(["auto", "search", "cpsat"]),
    default="auto",
    help="The exact engine for specific and mu; by default the one that suits the problem.",
)
@click.option("--check", is_flag=True, help="Solve by a second route, and fail if they disagree.")
@options.faith
@options.given
@options.variation
@options.seed
def command(**arguments: Any) -> object:
    """Find the most restrictive ranking, with proof."""
    return otsolve.solve(**arguments)
