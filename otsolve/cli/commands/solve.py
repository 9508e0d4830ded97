"""The command line of ``otsolve solve``."""

from typing import Any

import click

import otsolve
from otsolve.cli.flags import FAITH, OBJECTIVE, SEED, SOURCE, VARIATION, choice, command, framework

_EXAMPLE = "otsolve example dutch -o dutch.txt\notsolve solve dutch.txt"


@command(*SOURCE, FAITH, VARIATION, SEED, example=_EXAMPLE)
@framework("solve", "Rank the constraints, or weight them as in Harmonic Grammar.")
@OBJECTIVE
@click.option(
    "--all",
    is_flag=True,
    help="List each best way to rank faithfulness among markedness or, for the objective language, "
    "each set of surface forms with no smaller one inside it.",
)
@choice("--method", ["auto", "search", "cpsat"], "The solver for specific and mu; all are exact.")
@click.option("--check", is_flag=True, help="Solve by a second route, and fail if they disagree.")
def solve(**options: Any) -> object:
    """Find the most restrictive ranking, with proof.

    A ranking is restrictive if it gives the observed forms and admits few others. The answer is
    in strata: groups of constraints, highest first, that can go in any order within a group.
    """
    return otsolve.solve(**options)
