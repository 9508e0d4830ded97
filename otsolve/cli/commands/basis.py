"""The command line of ``otsolve basis``."""

from otsolve.cli import flags
from otsolve.cli.flags import ANALYSIS, POSITIVE, SOURCE, VARIATION, command


@command(*SOURCE, VARIATION, example="otsolve basis -e WeeeL -e WWWeL -e WLeWL -e WLWWe")
@flags.switch("--skeletal", "Leave out the Ls that follow from other rows.")
@flags.value(
    "--repair-time",
    "SECONDS",
    "If no ranking fits, how long to look for the fewest winners to give up; by default 2.",
    type=POSITIVE,
)
@ANALYSIS
def basis() -> None:
    """List the ranking arguments, with none to spare.

    The basis is the fewest rows of W and L that say all that the data say. "A or B ≫ C" means
    that A or B outranks C. A row's support is the winner ~ loser pairs that prove it.
    """
