"""The command line of ``otsolve sample``."""

from otsolve.cli import flags
from otsolve.cli.flags import SEED, SOURCE, VARIATION, command


@command(*SOURCE, VARIATION, SEED, example="otsolve sample -e WeeL -e WLWL -n 5")
@flags.number("-n", "How many rankings.", least=0)
@flags.choice(
    "--method",
    ["exact", "walk"],
    "exact makes all equally likely, and is the default if feasible; a random walk comes close.",
)
@flags.number("--burn-in", "The walk's steps before the first ranking.", least=0)
@flags.number("--steps", "The walk's steps between rankings.")
def sample() -> None:
    """Draw random rankings that fit the data."""
