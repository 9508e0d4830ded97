from typing import Any

import click

import otsolve
from otsolve.cli import options

_EXAMPLE = "Try: otsolve hard make --random 5 6 --seed 1 -o h && otsolve hard check h"
_FILE = click.Path(allow_dash=True)


@click.group("hard", epilog=_EXAMPLE)
def command() -> None:
    """Make and check instances that show the problem NP-hard."""


@command.command("make", epilog=_EXAMPLE)
@options.answer
@click.option("--triples", type=_FILE, metavar="FILE", help="Cyclic Ordering: three names a line.")
@click.option("--cnf", type=_FILE, metavar="FILE", help="A formula in the DIMACS format.")
@click.option(
    "--random",
    type=(click.IntRange(min=0), click.IntRange(min=0)),
    metavar="N M",
    help="Draw M triples on N elements, or M clauses on N variables.",
)
@click.option(
    "--of",
    type=click.Choice(["triples", "clauses"]),
    help="What --random draws; by default triples.",
)
@click.option(
    "--kind",
    type=click.Choice(["planted", "unsolvable", "free"]),
    help="Whether the random source has a solution (the default), has none, or is left to chance.",
)
@options.seed
@click.option(
    "--to",
    type=click.Choice(["mu", "language", "minimal"]),
    default="mu",
    help="The least μ_PT (the default), the smallest inventory, or an inclusion-minimal one.",
)
@click.option(
    "-o", "--output", required=True, metavar="DIR", help="For problem.txt and manifest.json."
)
@click.option("--force", is_flag=True, help="Replace those two files if they are there.")
@click.option("--encoding", metavar="NAME", help="The source's text encoding, such as cp1252.")
def make(**arguments: Any) -> object:
    """Reduce a formula or triples to a ranking problem."""
    return otsolve.hardness.make(**arguments)


@command.command("check", epilog=_EXAMPLE)
@options.answer
@click.argument("instance", metavar="DIR")
@click.option(
    "--claim", metavar="TEXT_OR_FILE", help="Another learner's ranking, to judge in place of ours."
)
@options.seed
def check(**arguments: Any) -> object:
    """Check the reduction, and decide both its ends."""
    return otsolve.hardness.check(**arguments)
