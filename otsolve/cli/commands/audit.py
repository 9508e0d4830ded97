"""The command line of ``otsolve audit``."""

from otsolve.cli import flags
from otsolve.cli.flags import READING, VARIATION, command

_EXAMPLE = "otsolve example -o all\notsolve audit all/azba.txt --system all/azba-system.toml"


@command(*READING, VARIATION, example=_EXAMPLE)
@flags.source("FILE")
@flags.value(
    "--system", "SYSTEM", "A .toml file that defines Gen and the constraints.", required=True
)
@flags.value(
    "--ranking",
    "TEXT_OR_FILE",
    "The ranking of the analysis; by default the file's own, or the one that solve finds.",
)
def audit() -> None:
    """Check tableaux for miscounts and missing candidates.

    A candidate is missing if the system generates it and some ranking makes it win.
    The exit code is 1 if anything is miscounted or missing.
    """
