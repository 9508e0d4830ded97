"""The command line of ``otsolve typology``."""

from otsolve.cli import flags
from otsolve.cli.flags import SEED, SOURCE, command


@command(*SOURCE, SEED, example="otsolve example gordon | otsolve typology -")
@flags.framework("typology", "The languages of rankings, or of Harmonic Grammar's weights.")
@flags.choice(
    "--by",
    ["language", "inventory"],
    "Keep languages apart (the default), or gather those with the same surface forms.",
)
@flags.switch("--count-only", "Only count them, which is far quicker.")
@flags.number("--top", "Show the N largest.")
@flags.switch("--exhaustive", "Visit every language, however many there are.")
@flags.number(
    "--language", "Show language N in full: its rankings, its tableaux and, by --plot, its diagram."
)
@flags.switch("--support", "Find the fewest inputs that tell the languages apart.")
@flags.output("Write them all to a .csv or .jsonl file.")
@flags.value(
    "--attested",
    "TABLE",
    "Compare the volumes with counts of real languages: a table with a column for each input "
    "and one titled 'attested'.",
)
@flags.value("--plot", "OUT", "Draw the volumes to a .svg, .png or .pdf file.")
@flags.by_constraint(
    "--copies", "NAME=N", int, "Give a constraint N copies, which changes only the volumes."
)
@flags.number(
    "--fit-copies", "Find the copies, up to N of each, that best fit the attested frequencies."
)
@flags.switch("--formulas", "Give each volume as a formula in the copies.")
def typology() -> None:
    """List the languages that the constraints predict.

    A language is a winner for each input. Its volume (r-volume) is the share of all rankings
    that give it.
    """
