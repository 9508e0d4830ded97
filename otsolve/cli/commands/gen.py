"""The command line of ``otsolve gen``."""

from typing import Any

import otsolve
from otsolve.cli import flags
from otsolve.cli.flags import ENCODING, GENERATING, TABLE, command


@command(
    *GENERATING, ENCODING, *TABLE, example="otsolve example cv-system | otsolve gen - --input VC"
)
@flags.source("SYSTEM")
@flags.switch("--all", "Give every candidate of a finite Gen.")
@flags.framework(
    "grammar",
    "Give what can win under a ranking (the default), or under another theory, such as hg.",
)
@flags.output("Write the tableaux to this file, in any format that convert writes.")
@flags.value("--to", "FORMAT", "The format of OUT, as for convert.")
def gen(**options: Any) -> object:
    """Generate tableaux with every candidate that can win.

    SYSTEM is a .toml file that defines Gen and the constraints.
    """
    found = otsolve.gen(**options)
    return None if found.path == "-" else found
