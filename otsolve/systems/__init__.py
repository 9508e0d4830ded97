"""Systems: Gen and the constraints as patterns, and the contenders of any input.

``definitions`` checks what a system declares, with ``features`` for its segments and ``patterns``
for its notation. ``alphabet`` splits and spells forms, and ``columns`` lists what Gen may do to
a symbol. ``automata`` count marks, and ``contender_search`` runs them over inputs.
``pruning`` picks the contenders among candidates, and ``ties`` counts the outputs that share their
violations. ``generators`` join these to give an input's candidates and an output's parses, from
which ``tableau_building`` makes tableaux. ``base`` lists the rich base. ``system`` is the way in.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
