"""The command line of ``otsolve sample``."""

from typing import Any

import otsolve
from otsolve.cli.flags import SEED, SOURCE, VARIATION, choice, command, number


@command(*SOURCE, VARIATION, SEED, example="otsolve sample -e WeeL -e WLWL -n 5")
@number("-n", "How many rankings.", least=0)
@choice(
    "--method",
    ["exact", "walk"],
    "exact makes all equally likely, and is the default if feasible; a random walk comes close.",
)
@number("--burn-in", "The walk's steps before the first ranking.", least=0)
@number("--steps", "The walk's steps between rankings.")
def sample(**options: Any) -> object:
    """Draw random rankings that fit the data."""
    return otsolve.sample(**options)
