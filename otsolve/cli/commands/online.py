"""The command line of ``otsolve online``."""

from typing import Any

import otsolve
from otsolve.cli import flags
from otsolve.cli.flags import FAITH, READING, SEED, command
from otsolve.learning.learners.names import RULES

_EXAMPLE = "otsolve example korean -o korean.txt\notsolve online korean.txt"


@command(*READING, FAITH, SEED, example=_EXAMPLE)
@flags.source("FILE")
@flags.switch("--prove", "Try every order of the data, not just a few.")
@flags.number(
    "--search",
    "As --prove, from every start with values 0 to N that has markedness above positional "
    "faithfulness, and that above the rest.",
    least=0,
)
@flags.repeatable(
    "--initial",
    metavar="M,P,F|NAME=VALUE",
    help="The first ranking values of markedness, positional and other faithfulness, or of one "
    "constraint. By default 1000,500,0, and 4,2,0 for a proof.",
)
@flags.choice("--rule", RULES, "How an error changes the values; by default magri.")
@flags.choice(
    "--losers",
    ["all", "min"],
    "Compare a form with all its losers (the default), or only with a set that has none to spare.",
)
@flags.number("--runs", "Random runs that each inventory must pass; by default 5.")
@flags.repeatable(
    "--positional", metavar="NAME", help="A positional faithfulness constraint; '' declares none."
)
@flags.switch("--describe", "Only show the feature typology that FILE gives.")
def online(source: str, describe: bool = False, **options: Any) -> object:
    """Test which inventories a gradual learner of phonotactics gets.

    Magri's online model hears the forms of an inventory one at a time, and should end up
    admitting no others. It is trained on every inventory that some ranking gives.

    FILE holds tableaux with an input for every form, a feature typology in TOML, or a system
    to use with --length. For a feature typology, "Conditions (124)" are Magri's conditions on
    constraints over two features: none punishes two unmarked values (simple), no two share a
    feature (limited), and the forms have all four pairs of values (rich).
    """
    if describe:
        return otsolve.learning.read_features(source, encoding=options.get("encoding"))
    return otsolve.online(source, **options)
