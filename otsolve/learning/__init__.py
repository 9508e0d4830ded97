"""Online learners, their simulation, and Magri's model of the acquisition of phonotactics."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
