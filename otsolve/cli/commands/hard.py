"""The command line of ``otsolve hard``."""

from typing import Any

import click

import otsolve
from otsolve.cli import flags
from otsolve.cli.flags import ENCODING, FILE, SEED, command, to_try

_EXAMPLE = "otsolve hard make --random 5 6 --seed 1 -o h\notsolve hard check h"


@command(ENCODING, SEED, example=_EXAMPLE)
@flags.value("--triples", "FILE", "Cyclic Ordering: three names a line.", type=FILE)
@flags.value("--cnf", "FILE", "A formula in the DIMACS format.", type=FILE)
@flags.value(
    "--random",
    "N M",
    "Draw M triples on N elements, or M clauses on N variables.",
    type=(click.IntRange(min=0), click.IntRange(min=0)),
)
@flags.choice("--of", ["triples", "clauses"], "What --random draws; by default triples.")
@flags.choice(
    "--kind",
    ["planted", "unsolvable", "free"],
    "Whether the random source has a solution (the default), has none, or is left to chance.",
)
@flags.choice(
    "--to",
    ["mu", "language", "minimal"],
    "Ask for the fewest pairs of faithfulness above markedness (μ_PT, the default), the fewest "
    "surface forms, or a set of surface forms with no smaller one inside it.",
)
@flags.output("The folder for problem.txt and manifest.json.", "DIR", required=True)
@flags.switch("--force", "Replace those two files if they are there.")
def make(**options: Any) -> object:
    """Turn a formula or triples into a ranking problem."""
    return otsolve.hardness.make(**options)


@command(SEED, example=_EXAMPLE)
@click.argument("instance", metavar="DIR")
@flags.value("--claim", "TEXT_OR_FILE", "A ranking to judge in place of ours.")
def check(**options: Any) -> object:
    """Check that the tableaux and their source have the same answer."""
    return otsolve.hardness.check(**options)


@click.group(commands=[make, check], epilog=to_try(_EXAMPLE))
def hard() -> None:
    """Build hard ranking problems with known answers.

    They turn a logical formula, or a puzzle of ordering triples on a circle (Cyclic Ordering),
    into tableaux, and so show that finding the most restrictive ranking is NP-hard.
    """
