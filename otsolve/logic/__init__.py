"""Consistency, conflicts, entailment, bases and antimatroids.

>>> from otsolve import logic
>>> logic.entails(["WLe", "eWL"], "WeL")
True
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
