"""The command line of ``otsolve fit``."""

from otsolve.cli import flags
from otsolve.cli.flags import POSITIVE, SEED, SOURCE, TheoryName, command


@command(*SOURCE, SEED, example="otsolve example td-aave | otsolve fit - --grammar ercs:2")
@flags.repeatable(
    "--grammar",
    type=TheoryName("fit"),
    help="maxent or stochastic: the best weights or ranking values. categorical (the default): "
    "the rankings that the inputs without variation require. strata: the best ranking with ties. "
    "partial: the best partial order. ercs:N: the best N rows of W and L. "
    "given: just what --given says. Several are compared.",
)
@flags.repeatable(
    "--ranking",
    "rankings",
    metavar="TEXT",
    help="Draw from these total orders instead. Repeats count.",
)
@flags.by_constraint("--mu", "[NAME=]X", float, "The weight that MaxEnt's prior prefers.")
@flags.by_constraint(
    "--sigma",
    "[NAME=]X",
    float,
    "The prior's standard deviation: smaller holds weights nearer to --mu; inf frees them.",
)
@flags.switch("--negative", "Let MaxEnt weights go below 0.")
@flags.value(
    "--predict",
    "FILE",
    "Apply the fitted grammar to these tableaux, or to those that a system gives for --input, "
    "--words and --length.",
)
@flags.repeatable(
    "--drop", metavar="NAME", help='Test the fit without this constraint; "*" for each.'
)
@flags.number(
    "--folds", "Cross-validate: predict each of N parts of the data from the rest.", least=2
)
@flags.value("--effort", "TIMES", "Search so many times as long as usual.", type=POSITIVE)
@flags.value("--plot", "OUT", "Draw the fit as .svg, .png or .pdf.")
@flags.repeatable(
    "--axis", "axes", nargs=2, metavar="INPUT OUTPUT", help="A variant to plot: across, then up."
)
def fit() -> None:
    """Fit a grammar to the frequencies of variants.

    It can be MaxEnt, Stochastic OT or a sampling grammar, which draws one of the rankings
    that it allows each time it is used. χ² measures the misfit, so less is better; for
    the log-likelihood, nearer to 0 is better.
    """
