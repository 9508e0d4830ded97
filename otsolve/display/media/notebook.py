"""HTML for a notebook's output cell, cut short where it would slow the notebook."""

from collections.abc import Iterable

from otsolve.display.blocks import Block
from otsolve.display.media import html
from otsolve.display.table_sizes import abridged

# Without these classes, Jupyter would typeset whatever stands between two dollar signs.
_CLASSES = "otsolve tex2jax_ignore mathjax_ignore"


def lay_out(blocks: Iterable[Block]) -> str:
    """Return the blocks as HTML for a notebook cell, shortened if long."""
    body = html.fragment(abridged(blocks))
    return f'<style>{html.style()}</style>\n<div class="{_CLASSES}">\n{body}\n</div>'
