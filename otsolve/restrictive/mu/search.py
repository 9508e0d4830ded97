"""Least μ_PT by search: ever wider beams under ever tighter bounds, until one drops nothing."""

from collections.abc import Iterator
from itertools import pairwise

from otsolve.core.bits import members
from otsolve.restrictive.mu.blocks import SIZE
from otsolve.restrictive.mu.knowledge import Knowledge
from otsolve.restrictive.mu.layers import Beam, Layers
from otsolve.restrictive.mu.network import Network
from otsolve.restrictive.mu.outlook import Outlook

_FIRST_WIDTH = 16
_GROWTH = 3


def searches(known: Knowledge) -> Iterator[Layers]:
    """Searches for a μ_PT below ``known.upper``, each a few times the work of the last."""
    net, width = Network.of(known.reduced), _FIRST_WIDTH
    outlook = Outlook(net)
    while True:
        layers = Beam(net, outlook.table(), known.upper, width, str(known)).run()
        yield layers
        if len(ends := layers.finished()):
            outlook.end_before(int(ends[:, SIZE].min()))
        width *= _GROWTH
        try:
            outlook.deepen(width, str(known))
        finally:
            known.prove(outlook.bound)


def solve_by_search(known: Knowledge) -> None:
    """Improve ``known`` until it is settled, or raise ``Stopped``."""
    for layers in searches(known):
        for end in layers.finished()[:1]:
            blocks = (after & ~before for before, after in pairwise(layers.path(end)))
            known.offer(f for block in blocks for f in members(block))
        known.prove(min(layers.bound, known.upper))
        if known.settled:
            return
