"""The command line of ``otsolve count``."""

from otsolve.cli import flags
from otsolve.cli.flags import SEED, SOURCE, VARIATION, command


@command(*SOURCE, VARIATION, SEED, example="otsolve count -e WeeL -e WLWL")
@flags.choice(
    "--method",
    ["recursive", "sat"],
    "Two independent ways to the same count: split the problem up, or count the solutions of a "
    "logical formula.",
)
@flags.switch("--check", "Count by both methods, and fail if they disagree.")
@flags.switch("--approximate", "Estimate, with a 95% confidence interval.")
@flags.value("--error", "SHARE", "The estimate's relative error; by default 0.05.", type=float)
def count() -> None:
    """Count the rankings that fit the data.

    Their share of all rankings is the r-volume.
    """
