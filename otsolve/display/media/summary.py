"""Plain text for an interactive prompt, cut short where it would flood the screen."""

from collections.abc import Iterable

from otsolve.display.blocks import Block
from otsolve.display.cells import abridged
from otsolve.display.media import text


def lay_out(blocks: Iterable[Block]) -> str:
    return text.lay_out(abridged(blocks))
