"""Count the rankings that satisfy an ERC set, and draw them at random.

``counts`` and ``samples`` build the commands' answers, and ``fitting_rankings`` and
``overt_search`` allow for hidden structure. ``exact`` counts: ``simplification`` and ``densities``
shrink the problem, ``memo_search`` runs the ``kernels``, and ``layered`` speeds up large counts.
``many_counts`` counts many small sets, and ``model_counting`` is an independent check.
``estimates`` and ``particles`` give an approximate count. ``uniform`` samples exactly, and ``walk``
approximately.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
