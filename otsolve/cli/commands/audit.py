"""The command line of ``otsolve audit``."""

from typing import Any

import click

import otsolve
from otsolve.cli.flags import FILE, READING, VARIATION, command

_EXAMPLE = "otsolve example -o all\notsolve audit all/azba.txt --system all/azba-system.toml"


@command(*READING, VARIATION, example=_EXAMPLE)
@click.argument("source", metavar="FILE", type=FILE)
@click.option(
    "--system",
    metavar="SYSTEM",
    required=True,
    help="A .toml file that defines Gen and the constraints.",
)
@click.option(
    "--ranking",
    metavar="TEXT_OR_FILE",
    help="The ranking of the analysis; by default the file's own, or the one that solve finds.",
)
def audit(**options: Any) -> object:
    """Check tableaux for miscounts and missing candidates.

    A candidate is missing if the system generates it and some ranking makes it win.
    The exit code is 1 if anything is miscounted or missing.
    """
    return otsolve.audit(**options)
