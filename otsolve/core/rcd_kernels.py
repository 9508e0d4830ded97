"""The steps of Recursive Constraint Demotion (Tesar and Smolensky 1998), for use inside kernels.

A set of rows is an array of 64-bit words. The steps share these arrays:

``w``, ``l``
    For each constraint, the rows that mark it W, and those that mark it L.
``satisfied``
    The rows in which some placed constraint is W. It starts as zeros.
``order``
    Constraints. Those in ``order[start:end]`` are still waiting, and any others are left alone.

A constraint is *free* if every row that marks it L is satisfied. Compile a kernel that calls these
steps with the decorators of :data:`compiler`, so that its cache notices a change to this file.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from otsolve.runtime.jit import Compiler
from otsolve.utils.arrays import Words as Words

compiler = Compiler([Path(__file__)])


@compiler.inlined
def is_free(l: Words, constraint: int, satisfied: Words) -> bool:
    """Whether a constraint may be placed next."""
    blocking = np.uint64(0)
    for word in range(len(satisfied)):
        blocking |= l[constraint, word] & ~satisfied[word]
    return not blocking


@compiler.inlined
def place(w: Words, constraint: int, satisfied: Words) -> None:
    """Add the rows that mark a constraint W to ``satisfied``."""
    for word in range(len(satisfied)):
        satisfied[word] |= w[constraint, word]


@compiler.inlined
def next_stratum(l: Words, order: NDArray[Any], start: int, end: int, satisfied: Words) -> int:
    """Move the free constraints to the front, without placing them; return where they end."""
    for position in range(start, end):
        constraint = order[position]
        if is_free(l, constraint, satisfied):
            order[position], order[start] = order[start], constraint
            start += 1
    return start


@compiler.inlined
def place_free(
    w: Words, l: Words, order: NDArray[Any], start: int, end: int, satisfied: Words
) -> int:
    """As :func:`next_stratum`, but place each at once, which may free later ones in the same pass.

    Repeating it until it returns ``start`` places all that RCD would.
    """
    for position in range(start, end):
        constraint = order[position]
        if is_free(l, constraint, satisfied):
            order[position], order[start] = order[start], constraint
            place(w, constraint, satisfied)
            start += 1
    return start
