"""The command line of ``otsolve sample``."""

from typing import Any

import otsolve
from otsolve.cli.options import SEED, SOURCE, VARIATION, choice, command, number


@command(*SOURCE, VARIATION, SEED, example="otsolve sample -e WeeL -e WLWL -n 5")
@number("-n", "How many rankings.", least=0)
@choice("--method", ["exact", "walk"], "Exactly uniform (the default if feasible), or by a walk.")
@number("--burn-in", "The random walk's first steps.", least=0)
@number("--steps", "Its steps per ranking.")
def sample(**options: Any) -> object:
    """Draw random rankings that fit."""
    return otsolve.sample(**options)
