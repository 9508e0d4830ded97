"""Show any result or data in a medium: text, HTML, Markdown or LaTeX."""

from importlib import import_module
from typing import Any

from otsolve.answers.results import Result
from otsolve.display.blocks import Aside, Block, describe
from otsolve.utils.displayed import Displayed


def blocks_of(subject: Displayed) -> list[Block]:
    """A subject's view. A result's warnings go before it, and its notes after."""
    import_module(f"otsolve.display.views.{subject.view}")
    if not isinstance(subject, Result):
        return list(describe(subject))
    blocks: list[Block] = []
    for slip in subject.warnings:
        blocks += [f"Warning: {slip}", *(blocks_of(slip.rows) if slip.rows else ())]
    blocks += describe(subject)
    if subject.notes:
        blocks.append(Aside(f"Note: {' '.join(subject.notes)}"))
    if subject.stopped:
        blocks.append(f"Stopped early ({subject.stopped}): this is what is known, unproved.")
    if subject.read:
        blocks.append(Aside(f"Read: {subject.read}."))
    return blocks


def render(subject: Displayed, medium: str = "text") -> str:
    """Return a subject as text, in the medium that a module of ``media`` is named for."""
    module = import_module(f"otsolve.display.media.{medium}")
    return module.lay_out(blocks_of(subject))


def call_view(subject: Displayed, function: str, *arguments: Any, **options: Any) -> Any:
    """Call a function that the subject's view defines, such as ``plot``."""
    view = import_module(f"otsolve.display.views.{subject.view}")
    return getattr(view, function)(subject, *arguments, **options)
