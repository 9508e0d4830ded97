"""ERC sets as CNF formulas and CP-SAT models, and linear programs."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
