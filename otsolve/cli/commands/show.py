"""The command line of ``otsolve show``."""

from otsolve.cli import flags
from otsolve.cli.flags import FAITH, SOURCE, VARIATION, command

_EXAMPLE = "otsolve example dutch -o dutch.txt\notsolve show dutch.txt --solve"


@command(*SOURCE, FAITH, VARIATION, example=_EXAMPLE)
@flags.output("Write the tableaux to a .docx, .tex, .md or .html file.")
@flags.value(
    "--ranking",
    "TEXT_OR_FILE",
    'Evaluate under a whole or partial ranking, such as "A >> {B, C}; D >> E", or under the '
    "ranking or weights in a file.",
)
@flags.switch("--solve", "Evaluate under the grammar that solve finds.")
@flags.framework(
    "grammar", "The theory for --ranking's numbers or for --solve; hg is Harmonic Grammar."
)
@flags.switch("--comparative", "Give a row of W and L for each loser.")
@flags.switch("--combination", "Give W and L beside each loser's stars.")
@flags.repeatable("--input", "inputs", metavar="FORM", help="Show only this input.")
@flags.repeatable(
    "--candidate", "candidates", metavar="FORM", help="Show only this and the winner."
)
@flags.repeatable("--constraint", "constraints", metavar="NAME", help="Show only this constraint.")
@flags.switch("--brief", "Show only constraints that rule out a loser or prefer one.")
@flags.switch("--letters", "Letter the candidates a., b., c.")
@flags.switch("--small-caps", "Set constraint names in small capitals.")
def show() -> None:
    """Print tableaux, or write them for Word or LaTeX.

    Under a ranking they have the pointing hand, fatal marks and shading, and a solid
    line between two constraints that the data rank. Under weights they have harmony
    and, in MaxEnt, probabilities. W marks a constraint that prefers the winner, and L
    one that prefers the loser.
    """
