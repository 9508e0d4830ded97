"""The command line of ``otsolve hard``."""

from typing import Any

import click

import otsolve
from otsolve.cli.flags import FILE, SEED, choice, command, output, to_try

_EXAMPLE = "otsolve hard make --random 5 6 --seed 1 -o h\notsolve hard check h"


@click.group(epilog=to_try(_EXAMPLE))
def hard() -> None:
    """Build hard ranking problems with known answers.

    They turn a logical formula, or a puzzle of ordering triples on a circle (Cyclic Ordering),
    into tableaux, and so show that finding the most restrictive ranking is NP-hard.
    """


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
    "Ask for the fewest pairs of faithfulness above markedness (μ_PT, the default), the fewest "
    "surface forms, or a set of surface forms with no smaller one inside it.",
)
@output("The folder for problem.txt and manifest.json.", "DIR", required=True)
@click.option("--force", is_flag=True, help="Replace those two files if they are there.")
@click.option("--encoding", metavar="NAME", help="The source's text encoding, such as cp1252.")
def make(**options: Any) -> object:
    """Turn a formula or triples into a ranking problem."""
    return otsolve.hardness.make(**options)


@command(SEED, example=_EXAMPLE)
@click.argument("instance", metavar="DIR")
@click.option("--claim", metavar="TEXT_OR_FILE", help="A ranking to judge in place of ours.")
def check(**options: Any) -> object:
    """Check that the tableaux and their source have the same answer."""
    return otsolve.hardness.check(**options)


hard.add_command(make)
hard.add_command(check)
