"""A compiled search for problems with many Fs. It finds the same optima as A*, but sooner.

:mod:`.rounds` runs :mod:`.beam_search` with the bounds of :mod:`.lower_bounds`, and
:mod:`.certificates` writes those bounds out for :mod:`.checker` to verify.
"""

from typing import TYPE_CHECKING

from otsolve.restrictive.mu import a_star
from otsolve.restrictive.mu.order_search import OrderSearch

if TYPE_CHECKING:
    from otsolve.restrictive.mu.beam.rounds import BeamEngine


def beam_engine(search: OrderSearch) -> "BeamEngine | None":
    """Return the beam search for a problem, or None if A* would finish before that had loaded.

    It is chosen when presolve leaves over 13 Fs, or over 16 if some F is more specific than
    another. Like A* it can ``solve`` and give the ``optimal_steps``; it also ``certifies`` a bound.
    """
    if a_star.is_small(search.reduced):
        return None
    from otsolve.restrictive.mu.beam.rounds import BeamEngine

    return BeamEngine(search)
