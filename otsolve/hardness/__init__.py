"""The reductions that show restrictive ranking NP-hard, as instances that can be checked.

>>> from otsolve import hardness
>>> instance = hardness.make(triples=["abc", "acd"])
>>> instance.threshold, hardness.check(instance).answer
(26, 'yes')
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
