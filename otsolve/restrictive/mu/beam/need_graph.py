"""A reduced problem as flat arrays, and the decorators for the kernels that take them."""

from itertools import accumulate, chain
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from otsolve.restrictive.mu.presolve import ReducedProblem
from otsolve.runtime import simd, wide_words
from otsolve.runtime.jit import Compiler
from otsolve.utils.arrays import Integers
from otsolve.utils.bits import members

# The layout of a NeedGraph and the vector operations are compiled into the kernels, so their cache
# must follow these files.
_compiler = Compiler([Path(__file__), Path(simd.__file__), Path(wide_words.__file__)])
kernel, bare_kernel, inlined = _compiler.kernel, _compiler.bare_kernel, _compiler.inlined

Unsigned = NDArray[np.uint32]
"""Indices for which Numba need not allow for negative values."""


class NeedGraph(NamedTuple):
    """The constraints as nodes, Fs first, and their needs as adjacency lists.

    A *need* is an ERC with a single L: one of its Ws must be placed before that L.
    """

    fs: int
    """The number of Fs."""
    weights: Integers
    """For each node, the number of Ms that it stands for."""
    low: Unsigned
    """For each need, its L."""
    first_need: Unsigned
    """The needs of a node run from its entry here up to the next node's."""
    first_w: Unsigned
    """For each need, where its part of ``ws`` begins."""
    ws: Unsigned
    """The Ws of each need in turn, in ascending order."""
    first_use: Unsigned
    """For each node, where its part of ``uses`` begins."""
    uses: Unsigned
    """For each node in turn, the needs that it meets."""

    @classmethod
    def of(cls, reduced: ReducedProblem) -> Self:
        ws = [list(members(need)) for needs in reduced.needs for need in needs]
        uses = [list(members(needs)) for needs in reduced.ercs.w_rows]
        lists = (
            (node for node, needs in enumerate(reduced.needs) for _ in needs),
            accumulate(map(len, reduced.needs), initial=0),
            accumulate(map(len, ws), initial=0),
            chain.from_iterable(ws),
            accumulate(map(len, uses), initial=0),
            chain.from_iterable(uses),
        )
        weights = np.array(reduced.weights, np.int64)
        return cls(reduced.fs, weights, *(np.fromiter(items, np.uint32) for items in lists))
