"""The command line of ``otsolve hard``."""

from typing import Any

import click

import otsolve
from otsolve.cli.options import FILE, SEED, choice, command, output

_EXAMPLE = "otsolve hard make --random 5 6 --seed 1 -o h && otsolve hard check h"


@click.group(epilog=f"Try: {_EXAMPLE}")
def hard() -> None:
    """Make and check instances that show the problem NP-hard."""


@command(SEED, example=_EXAMPLE)
@click.option("--triples", type=FILE, metavar="FILE", help="Cyclic Ordering: three names a line.")
@click.option("--cnf", type=FILE, metavar="FILE", help="A formula in the DIMACS format.")
@click.option(
    "--random",
    type=(click.IntRange(min=0), click.IntRange(min=0)),
    metavar="N M",
    help="Draw M triples on N elements, or M clauses on N variables.",
)
@choice("--of", ["triples", "clauses"], "What --random draws; by default triples.")
@choice(
    "--kind",
    ["planted", "unsolvable", "free"],
    "Whether the random source has a solution (the default), has none, or is left to chance.",
)
@choice(
    "--to",
    ["mu", "language", "minimal"],
    "The least μ_PT (the default), the smallest inventory, or an inclusion-minimal one.",
)
@output("For problem.txt and manifest.json.", "DIR", required=True)
@click.option("--force", is_flag=True, help="Replace those two files if they are there.")
@click.option("--encoding", metavar="NAME", help="The source's text encoding, such as cp1252.")
def make(**options: Any) -> object:
    """Reduce a formula or triples to a ranking problem."""
    return otsolve.hardness.make(**options)


@command(SEED, example=_EXAMPLE)
@click.argument("instance", metavar="DIR")
@click.option("--claim", metavar="TEXT_OR_FILE", help="A ranking to judge in place of ours.")
def check(**options: Any) -> object:
    """Check the reduction, and decide both its ends."""
    return otsolve.hardness.check(**options)


hard.add_command(make)
hard.add_command(check)
