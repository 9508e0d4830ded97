"""Show any result or data in a medium: text, HTML, Markdown or LaTeX."""

from importlib import import_module

from otsolve.core.results import Displayed, Result
from otsolve.display.blocks import Block, describe

_NOTES_SHOWN = 8


def blocks_of(subject: Displayed) -> list[Block]:
    """A subject's view, followed for a result by its notes and why it stopped."""
    import_module(f"otsolve.display.views.{subject.view}")
    blocks = list(describe(subject))
    if isinstance(subject, Result):
        blocks += [f"Note: {note}" for note in subject.notes[:_NOTES_SHOWN]]
        if (more := len(subject.notes) - _NOTES_SHOWN) > 0:
            blocks.append(f"There are {more} more notes in the JSON.")
        if subject.stopped:
            blocks.append(f"Stopped early ({subject.stopped}): this is what is known, unproved.")
    return blocks


def render(subject: Displayed, medium: str = "text") -> str:
    module = import_module(f"otsolve.display.media.{medium}")
    return module.lay_out(blocks_of(subject))
