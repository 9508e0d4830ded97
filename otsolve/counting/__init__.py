"""Count the rankings that satisfy an ERC set, and draw them at random.

``exact`` counts: ``presolve`` and ``densities`` shrink the problem, ``state_counts`` helps to
choose a method, and ``searches`` or ``layers`` runs the ``kernels``. ``batches`` counts many small
sets, and ``model_counting`` is an independent check. ``estimates`` and ``particles`` give an
approximate count. ``uniform`` samples exactly, and ``walk`` approximately.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
