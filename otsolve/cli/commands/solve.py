"""The command line of ``otsolve solve``."""

from typing import Any

import click

import otsolve
from otsolve.cli.options import FAITH, OBJECTIVES, SEED, SOURCE, VARIATION, choice, command


@command(*SOURCE, FAITH, VARIATION, SEED, example="otsolve example dutch | otsolve solve -")
@choice("--framework", ["ot", "hg"], "Rank the constraints, or weight them as in Harmonic Grammar.")
@choice(
    "--objective",
    OBJECTIVES,
    "Keep faithfulness low, and general faithfulness lowest; least μ_PT; or fewest surface "
    "forms. By default the data decide.",
)
@click.option("--all", is_flag=True, help="List every optimal arrangement, or minimal inventory.")
@choice("--method", ["auto", "search", "cpsat"], "The exact engine for specific and mu.")
@click.option("--check", is_flag=True, help="Solve by a second route, and fail if they disagree.")
def solve(**options: Any) -> object:
    """Find the most restrictive ranking, with proof."""
    return otsolve.solve(**options)
