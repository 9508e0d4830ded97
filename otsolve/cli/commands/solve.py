"""The command line of ``otsolve solve``."""

from otsolve.cli import flags
from otsolve.cli.flags import FAITH, OBJECTIVE, SEED, SOURCE, VARIATION, command

_EXAMPLE = "otsolve example dutch -o dutch.txt\notsolve solve dutch.txt"


@command(*SOURCE, FAITH, VARIATION, SEED, example=_EXAMPLE)
@flags.framework("solve", "Rank the constraints, or weight them as in Harmonic Grammar.")
@OBJECTIVE
@flags.switch(
    "--all",
    "List each best way to rank faithfulness among markedness or, for the objective language, "
    "each set of surface forms with no smaller one inside it.",
)
@flags.choice(
    "--method", ["auto", "search", "cpsat"], "The solver for specific and mu; all are exact."
)
@flags.switch("--check", "Solve by a second route, and fail if they disagree.")
def solve() -> None:
    """Find the most restrictive ranking, with proof.

    A ranking is restrictive if it gives the observed forms and admits few others. The answer is
    in strata: groups of constraints, highest first, that can go in any order within a group.
    """
