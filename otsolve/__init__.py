"""Exact answers to ranking questions in Optimality Theory.

Each command of the ``otsolve`` program is a function of the same name here. It takes a
file's path, ERC strings or data from :func:`read`, and returns an immutable result.

>>> import otsolve
>>> otsolve.count(["WeeL", "WLWL"]).rankings
9

The public names are listed in ``__init__.pyi`` and imported on first use, because Numba,
OR-Tools and SymPy each take longer to import than most questions take to answer.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
