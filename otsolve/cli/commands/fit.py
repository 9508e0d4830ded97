"""The command line of ``otsolve fit``."""

from typing import Any

import click

import otsolve
from otsolve.cli.flags import POSITIVE, SEED, SOURCE, TheoryName, command, number, repeatable


def _by_constraint(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> Any:
    """Values such as ``10`` and ``Max=2`` as numbers by name, the one for all coming first."""
    numbers = {}
    for text in sorted(texts, key=lambda text: "=" in text):
        name, _equals, value = text.rpartition("=")
        try:
            numbers[name.strip() or "*"] = float(value)
        except ValueError:
            raise click.BadParameter(f"{text!r} is neither a number nor NAME=NUMBER") from None
    return numbers


@command(*SOURCE, SEED, example="otsolve example td-aave | otsolve fit - --grammar ercs:2")
@repeatable(
    "--grammar",
    type=TheoryName("fit"),
    help="maxent or stochastic: the best weights or ranking values. categorical (the default): "
    "the rankings that the inputs without variation require. strata: the best ranking with ties. "
    "partial: the best partial order. ercs:N: the best N rows of W and L. "
    "given: just what --given says. Several are compared.",
)
@repeatable(
    "--ranking",
    "rankings",
    metavar="TEXT",
    help="Draw from these total orders instead. Repeats count.",
)
@repeatable(
    "--mu",
    metavar="[NAME=]X",
    callback=_by_constraint,
    help="The weight that MaxEnt's prior prefers.",
)
@repeatable(
    "--sigma",
    metavar="[NAME=]X",
    callback=_by_constraint,
    help="The prior's standard deviation: smaller holds weights nearer to --mu; inf frees them.",
)
@click.option("--negative", is_flag=True, help="Let MaxEnt weights go below 0.")
@click.option(
    "--predict",
    metavar="FILE",
    help="Apply the fitted grammar to these tableaux, or to those that a system gives for --input, "
    "--words and --length.",
)
@repeatable("--drop", metavar="NAME", help='Test the fit without this constraint; "*" for each.')
@number("--folds", "Cross-validate: predict each of N parts of the data from the rest.", least=2)
@click.option(
    "--effort", type=POSITIVE, metavar="TIMES", help="Search so many times as long as usual."
)
@click.option("--plot", metavar="OUT", help="Draw the fit as .svg, .png or .pdf.")
@repeatable(
    "--axis", "axes", nargs=2, metavar="INPUT OUTPUT", help="A variant to plot: across, then up."
)
def fit(**options: Any) -> object:
    """Fit a grammar to the frequencies of variants.

    It can be MaxEnt, Stochastic OT or a sampling grammar, which draws one of the rankings
    that it allows each time it is used. χ² measures the misfit, so less is better; for
    the log-likelihood, nearer to 0 is better.
    """
    return otsolve.fit(**options)
